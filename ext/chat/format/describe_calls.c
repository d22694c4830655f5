/* Describing how a template writes tool calls.
 *
 * The name, the id and the arguments are replaced by holes, and the text from the first hole to the
 * last is the call's core. Two calls are then `open head CORE foot between head CORE foot close`.
 * The head is what ends both stretches before a core, and the foot is what starts both after one.
 */
#include "ext/chat/format/describe.h"
#include "runtime/json.h"
#include "runtime/output.h"

typedef struct Describer {
    Prober *prober;
    ct_run *run;
    ct_value description;
} Describer;

bool ct_find_call_manner(Prober *prober) {
    static const unsigned manners[] = {0, WITH_NULL_CONTENT, WITH_TEXT_ARGUMENTS,
                                       WITH_TEXT_ARGUMENTS | WITH_NULL_CONTENT, WITH_PARTS};
    for (size_t i = 0; i < COUNT_OF(manners); i++) {
        prober->call_manner = manners[i];
        ct_value turn = ct_probe(prober, WITH_CALL);
        bool is_python = find_text(turn, LITERAL("'zqkeya': "));
        bool is_encoded_twice =
            manners[i] & WITH_TEXT_ARGUMENTS && find_text(turn, LITERAL("\\\"zqkeya"));
        if (find_text(turn, ct_probe_value(0)) && !is_python && !is_encoded_twice)
            return true;
    }
    prober->call_manner = 0;
    return false;
}

/* Puts holes for names and ids, and for the small numbers that count calls. */
static ct_value with_holes(ct_run *run, ct_value text) {
    text = ct_replace_text(run, text, PROBE_NAME, ct_hole(HOLE_NAME));
    text = ct_replace_text(run, text, PROBE_SECOND_NAME, ct_hole(HOLE_NAME));
    text = ct_replace_text(run, text, PROBE_ID, ct_hole(HOLE_ID));
    text = ct_replace_text(run, text, PROBE_SECOND_ID, ct_hole(HOLE_ID));
    char *bytes = (char *)text.as.bytes; /* a copy of our own */
    for (size_t i = 0; i < size_of(text); i++)
        if (bytes[i] >= '0' && bytes[i] <= '2' && (i == 0 || !is_ascii_digit(bytes[i - 1])) &&
            (i + 1 == size_of(text) || !is_ascii_digit(bytes[i + 1])))
            bytes[i] = HOLE_NUMBER;
    return text;
}

static void set_pattern(const Describer *describer, const char *key, ct_value pattern) {
    if (!is_blank(pattern))
        ct_set(describer->run, describer->description, key,
               ct_spell_holes(describer->run, pattern));
}

/* ---- Arguments as JSON ---- */

/* The innermost JSON object that holds both words, with its text in `*source`; or undefined. */
static ct_value object_around(ct_run *run, ct_value text, ct_value first, ct_value second,
                              ct_value *source) {
    const char *word = find_text(text, first);
    for (const char *start = word;
         word && start-- > text.as.bytes && word - start < 4 * LONGEST_HOLE;) {
        const char *end = start;
        for (JsonNesting nesting = {0}; *start == '{' && end < end_of(text);)
            if (closes_json(&nesting, *end++))
                break;
        *source = substring(text, start, end);
        if (!find_text(*source, first) || !find_text(*source, second))
            continue;
        ct_value object = ct_read_json(run, ct_text_of(*source), &(size_t){0});
        if (!ct_failed(object) || !is_recoverable(run))
            return object;
        ct_recover(run);
    }
    return ct_undefined();
}

/* Whether this is the probe's arguments, as a mapping or as JSON text. */
static bool is_arguments(ct_run *run, ct_value value) {
    return ct_is_mapping(value) ? is_given(ct_item(run, value, ct_probe_key(0)))
                                : find_text(value, ct_probe_key(0)) != NULL;
}

/* Notes what the template writes between two members of the arguments, and after a key. */
static void describe_json(const Describer *describer, ct_value arguments) {
    ct_value after_value = text_after(arguments, LITERAL("zqvala\""));
    ct_value after_key = text_after(arguments, LITERAL("zqkeya\""));
    const ct_value separators[] = {text_before(after_value, LITERAL("\"")),
                                   text_before(after_key, LITERAL("\""))};
    ct_set(describer->run, describer->description, "json_separators",
           ct_list_of(describer->run, separators, COUNT_OF(separators), FLAVOR_LIST));
}

/* The probe's arguments as a JSON object, with its text in `*source`; or undefined. */
static ct_value arguments_in(ct_run *run, ct_value text, ct_value *source) {
    return object_around(run, text, ct_probe_key(0), ct_probe_value(PROBE_ARGUMENT_COUNT - 1),
                         source);
}

/* Notes the exact text of a call's object, unless its arguments are a string there. */
static void describe_object(const Describer *describer) {
    ct_run *run = describer->run;
    ct_value object = describer->prober->body, arguments;
    if (!is_arguments(run, arguments_in(run, object, &arguments)))
        return;
    describe_json(describer, arguments);
    set_pattern(describer, "object",
                with_holes(run, ct_replace_text(run, object, arguments, ct_hole(HOLE_ARGUMENTS))));
}

static bool find_call_object(Describer *describer, ct_value answer) {
    ct_run *run = describer->run;
    ct_value object =
        object_around(run, answer, PROBE_NAME, ct_probe_key(0), &describer->prober->body);
    ct_entries members = ct_is_mapping(object) ? ct_entries_of(run, object) : (ct_entries){0};
    ct_value keys = ct_map(run);
    bool has_name = false, has_arguments = false;
    for (const ct_entry *member = members.values; member && member < members.values + members.count;
         member++) {
        bool is_name = ct_equal(run, member->value, PROBE_NAME),
             is_key = same_string(member->key, PROBE_NAME);
        has_name |= is_name || is_key;
        has_arguments |= is_arguments(run, member->value);
        if (is_name)
            ct_set(run, keys, "name", member->key);
        else if (is_arguments(run, member->value) && !is_key)
            ct_set(run, keys, "arguments", member->key);
        else if (ct_equal(run, member->value, PROBE_ID))
            ct_set(run, keys, "id", member->key);
    }
    if (!has_name || !has_arguments)
        return false;
    describe_object(describer);
    describer->prober->body_hole = HOLE_CALL;
    return ct_set(run, describer->description, "keys", keys);
}

static bool find_arguments_object(const Describer *describer, ct_value answer) {
    Prober *prober = describer->prober;
    if (!is_arguments(describer->run, arguments_in(describer->run, answer, &prober->body)))
        return false;
    prober->body_hole = HOLE_ARGUMENTS;
    describe_json(describer, prober->body);
    return true;
}

/* ---- Arguments one by one ---- */

/* The text around one argument. A key that is written twice is a hole in `after`. */
typedef struct Surroundings {
    ct_value middle, after;
} Surroundings;

static Surroundings surroundings_of(ct_run *run, ct_value answer, int position) {
    ct_value rest = text_after(answer, ct_probe_key(position)),
             after = text_after(rest, ct_probe_value(position));
    if (position + 1 < PROBE_ARGUMENT_COUNT)
        after = text_before(after, ct_probe_key(position + 1));
    return (Surroundings){text_before(rest, ct_probe_value(position)),
                          ct_replace_text(run, after, ct_probe_key(position), ct_hole(HOLE_KEY))};
}

/* Puts a hole for each word, such as the name of a type, that the other pattern does not have. */
static ct_value with_any_word(ct_run *run, ct_value pattern, ct_value other) {
    size_t start = output_size(run);
    for (const char *at = pattern.as.bytes, *end; at < end_of(pattern); at = end) {
        end = is_word_byte(*at) ? end_of(ct_first_unit(from(pattern, at))) : at + 1;
        ct_value word = substring(pattern, at, end);
        write_string(run, !is_word_byte(*at) || find_text(other, word) ? word : ct_hole(HOLE_WORD));
    }
    return JOIN(run, ct_capture(run, start, 0));
}

/* If strings have quotes that numbers lack, every value says itself where it ends. */
static bool describe_quotes(const Describer *describer, Surroundings string, Surroundings number) {
    ct_run *run = describer->run;
    if (size_of(string.middle) <= size_of(number.middle) ||
        size_of(string.after) <= size_of(number.after))
        return false;
    ct_value open = from(string.middle, string.middle.as.bytes + size_of(number.middle)),
             close = up_to(string.after, end_of(string.after) - size_of(number.after));
    if (!same_string(JOIN(run, number.middle, open), string.middle) ||
        !same_string(JOIN(run, close, number.after), string.after) || is_blank(open))
        return false;
    ct_value escaped = ct_probe_answer(describer->prober, WITH_CALL | WITH_BACKSLASH);
    ct_set(run, describer->description, "quotes",
           ct_list_of(run, (ct_value[]){open, close}, 2, FLAVOR_LIST));
    return ct_set(run, describer->description, "escapes",
                  ct_boolean(find_text(escaped, LITERAL("zqvala\\\\"))));
}

static bool find_argument_list(Describer *describer, ct_value answer) {
    ct_run *run = describer->run;
    enum {
        LAST = PROBE_ARGUMENT_COUNT - 1
    };
    ct_value rest = answer;
    for (int i = 0; i <= LAST; i++) {
        if (!find_text(rest = text_after(rest, ct_probe_key(i)), ct_probe_value(i)))
            return false;
        rest = text_after(rest, ct_probe_value(i));
    }
    Surroundings string = surroundings_of(run, answer, 0),
                 number = surroundings_of(run, answer, PROBE_NUMBER_POSITION);
    ct_value lead = text_before(answer, ct_probe_key(0));
    ct_value after_name = text_after(lead, find_text(lead, PROBE_NAME) ? PROBE_NAME : PROBE_ID);
    ct_value closer = ct_common_prefix(string.after, surroundings_of(run, answer, LAST).after),
             gap = from(string.after, end_of(closer)), opener = ct_common_suffix(gap, after_name),
             between = up_to(gap, opener.as.bytes);
    ct_value number_opener =
                 text_after(surroundings_of(run, answer, 1).after, JOIN(run, closer, between)),
             number_closer = same_string(number.after, string.after)
                                 ? closer
                                 : ct_without_suffix(number.after, gap);
    ct_value for_string =
                 JOIN(run, opener, ct_hole(HOLE_KEY), string.middle, ct_hole(HOLE_VALUE), closer),
             for_others = JOIN(run, number_opener, ct_hole(HOLE_KEY), number.middle,
                               ct_hole(HOLE_VALUE), number_closer);
    bool is_same = is_blank(ct_without_prefix(for_string, for_others));
    if (is_same || describe_quotes(describer, string, number)) {
        set_pattern(describer, "argument", is_same ? for_string : for_others);
    } else {
        set_pattern(describer, "string_argument", for_string);
        set_pattern(describer, "argument", with_any_word(run, for_others, for_string));
    }
    if (size_of(between))
        ct_set(run, describer->description, "between_arguments", between);
    ct_describe_values(describer->prober, describer->description);
    ct_value last_closer = ct_replace_text(run, closer, ct_hole(HOLE_KEY), ct_probe_key(LAST));
    const char *body_end = end_of(ct_common_prefix(rest, last_closer));
    describer->prober->body = substring(answer, end_of(lead) - size_of(opener), body_end);
    describer->prober->body_hole = HOLE_ARGUMENTS;
    return true;
}

/* ---- What stands around them ---- */

static ct_value after_last_hole(ct_value outline) {
    const char *start = end_of(outline);
    while (start > outline.as.bytes && (!is_hole(start[-1]) || start[-1] == HOLE_NUMBER))
        start--;
    return from(outline, start);
}

/* Cuts an answer where the end of the turn starts. */
static ct_value without_ending(const Describer *describer, ct_value answer) {
    for (ct_value rest = after_last_hole(answer), piece; size_of(piece = ct_take_piece(&rest));)
        if (ct_contains(describer->run, describer->prober->ends, piece))
            return up_to(answer, piece.as.bytes);
    return answer;
}

ct_value ct_outline_of(Prober *prober, unsigned bits) {
    ct_run *run = prober->run;
    ct_value answer = with_holes(run, ct_probe_answer(prober, WITH_CALL | bits));
    answer =
        ct_replace_text(run, answer, with_holes(run, prober->body), ct_hole(prober->body_hole));
    /* Some templates start another turn after the calls, with no token to end this one. */
    if (size_of(prober->turn_opener))
        return up_to(answer, end_of(text_before(after_last_hole(answer), prober->turn_opener)));
    return answer;
}

static ct_value outline_of(const Describer *describer, unsigned bits) {
    return without_ending(describer, ct_outline_of(describer->prober, bits));
}

static ct_value core_of(ct_value outline) {
    const char *start = outline.as.bytes, *end = end_of(outline);
    while (start < end && !is_hole(*start))
        start++;
    while (end > start && !is_hole(end[-1]))
        end--;
    return substring(outline, start, end);
}

/* What comes before the first call may differ after content or reasoning. What they share opens the
 * calls, and the rest only parts one message of the answer from the next. */
static ct_value shared_opening(const Describer *describer, ct_value opening, ct_value core,
                               unsigned bits) {
    Prober *prober = describer->prober;
    ct_value gap = text_after(outline_of(describer, bits),
                              bits == WITH_CONTENT ? PROBE_CONTENT : PROBE_REASONING);
    if (!find_text(gap, core))
        return opening;
    gap = text_before(gap, core);
    gap = bits == WITH_REASONING ? ct_without_prefix(gap, prober->reasoning_close) : gap;
    ct_value shared = ct_common_suffix(opening, gap);
    if (is_blank(shared) && !is_blank(opening))
        return opening;
    ct_add_once(describer->run, prober->separators, trimmed(up_to(opening, shared.as.bytes)));
    ct_add_once(describer->run, prober->separators, trimmed(ct_without_suffix(gap, shared)));
    return shared;
}

/* Where a header has words between two markers after the name, as in `to=NAME<a>words<b>`, models
 * vary those words, and also put the name among them. The same markers without a name open content.
 */
static void add_loose_header(const Describer *describer, ct_value patterns, ct_value call) {
    ct_run *run = describer->run;
    ct_value address = trimmed(text_before(call, ct_hole(HOLE_NAME))),
             rest = text_after(call, ct_hole(HOLE_NAME));
    ct_value first = ct_take_piece(&rest), words = ct_take_piece(&rest),
             second = ct_take_piece(&rest);
    if (is_blank(address) || !is_word_byte(*address.as.bytes) || !ct_is_marker(first) ||
        !ct_is_marker(second) || !is_word_byte(*words.as.bytes))
        return;
    ct_value name = ct_hole(HOLE_NAME), any = ct_hole(HOLE_ANY);
    ct_append(run, patterns, JOIN(run, address, name, first, any, second, rest));
    ct_append(run, patterns,
              JOIN(run, first, ct_hole(HOLE_WORD), LITERAL(" "), address, name, any, second, rest));
    ct_add_once(run, describer->prober->openers, JOIN(run, first, ct_first_unit(words), second));
}

/* Where two markers open a call, models often leave out the outer one. Gives its closer. */
static ct_value add_inner_call(ct_run *run, ct_value patterns, ct_value call) {
    ct_value inner = call, opener = ct_take_piece(&inner), closer = ct_last_piece(inner);
    inner = trimmed(up_to(inner, closer.as.bytes));
    if (!ct_is_marker(opener) || !ct_is_marker(closer) || is_blank(inner) ||
        *inner.as.bytes != '<' ||
        (find_text(call, ct_hole(HOLE_NAME)) &&
         !find_text(text_before(inner, ct_hole(HOLE_ARGUMENTS)), ct_hole(HOLE_NAME))) ||
        !ct_is_marker(ct_last_piece(inner)))
        return LITERAL("");
    ct_append(run, patterns, inner);
    return closer;
}

/* A call without arguments may leave out what stands around them. */
static void add_bare_call(const Describer *describer, ct_value patterns, ct_value open,
                          ct_value close) {
    ct_run *run = describer->run;
    ct_value outline = outline_of(describer, WITHOUT_ARGUMENTS),
             usual = ct_item(run, patterns, ct_integer(0));
    ct_value bare = ct_without_suffix(ct_without_prefix(outline, open), close);
    bool is_list = is_given(ct_get(run, describer->description, "argument"));
    usual =
        ct_replace_text(run, usual, ct_hole(HOLE_ARGUMENTS), is_list ? LITERAL("") : LITERAL("{}"));
    if (describer->prober->body_hole == HOLE_ARGUMENTS && find_text(bare, ct_hole(HOLE_NAME)) &&
        size_of(ct_without_suffix(bare, usual)) == size_of(bare))
        ct_append(run, patterns, trimmed(bare));
}

static void describe_frame(const Describer *describer, ct_value one, bool *is_parallel) {
    ct_run *run = describer->run;
    ct_value core = core_of(one), open = up_to(one, core.as.bytes), close = from(one, end_of(core));
    open = shared_opening(describer, open, core, WITH_CONTENT);
    open = shared_opening(describer, open, core, WITH_REASONING);
    ct_value second = text_after(outline_of(describer, WITH_SECOND_CALL), core),
             gap = text_before(second, core);
    *is_parallel = find_text(second, core);
    ct_value foot = *is_parallel ? ct_common_prefix(close, gap) : close;
    gap = *is_parallel ? from(gap, gap.as.bytes + size_of(foot)) : open;
    ct_value head = ct_common_suffix(open, gap), call = trimmed(JOIN(run, head, core, foot)),
             patterns = ct_list(run);
    open = up_to(open, head.as.bytes);
    close = from(close, end_of(foot));
    /* Some templates forget the closer after a single call, though their models write it. */
    if (*is_parallel && is_blank(close))
        close = ct_without_prefix(text_after(second, core), foot);
    set_pattern(describer, "open", trimmed(open));
    set_pattern(describer, "between", trimmed(up_to(gap, end_of(gap) - size_of(head))));
    describer->prober->call = call;
    ct_append(run, patterns, call);
    add_bare_call(describer, patterns, open, close);
    add_loose_header(describer, patterns, call);
    close = JOIN(run, add_inner_call(run, patterns, call), close);
    ct_items forms = ct_items_of(run, patterns);
    ct_value spelled = ct_list(run);
    for (size_t i = 0; i < forms.count; i++)
        ct_append(run, spelled, ct_spell_holes(run, forms.values[i]));
    ct_set(run, describer->description, "call", spelled);
    set_pattern(describer, "close", trimmed(close));
}

ct_value ct_describe_calls(Prober *prober, bool *is_parallel) {
    Describer describer = {
        .prober = prober, .run = prober->run, .description = ct_map(prober->run)};
    ct_value answer = ct_probe_answer(prober, WITH_CALL);
    if (!(find_text(answer, PROBE_NAME) || find_text(answer, PROBE_ID)) ||
        !(find_call_object(&describer, answer) || find_arguments_object(&describer, answer) ||
          find_argument_list(&describer, answer)))
        return ct_undefined();
    ct_value outline = outline_of(&describer, 0);
    ct_value head = text_before(outline, ct_hole(HOLE_ARGUMENTS));
    if (prober->body_hole != HOLE_CALL && !find_text(head, ct_hole(HOLE_NAME))) {
        if (!find_text(head, ct_hole(HOLE_ID)))
            return ct_undefined();
        /* No probe can show how the id holds the name. This is how OpenAI's models spell it. */
        ct_set(prober->run, describer.description, "id", LITERAL("functions.{name}:{number}"));
    }
    describe_frame(&describer, outline, is_parallel);
    return describer.description;
}
