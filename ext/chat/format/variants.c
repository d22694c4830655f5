/* The ways in which models stray from a template's patterns. Each variant is made from the shape of
 * a pattern, and is one that can be read in only one way. */
#include "ext/chat/format/format.h"
#include "ext/chat/schema/schema.h"

static bool ends_in(ct_value text, char byte) {
    return size_of(text) && end_of(text)[-1] == byte;
}

ct_value ct_word_of_header(ct_value header) {
    ct_value first = ct_take_piece(&header), word = ct_take_piece(&header);
    bool is_framed = ct_is_marker(first) && ct_is_marker(ct_take_piece(&header));
    bool is_one_word = size_of(word) && is_word_byte(*word.as.bytes) &&
                       size_of(ct_first_unit(word)) == size_of(word);
    return is_framed && is_one_word && is_blank(header) ? word : LITERAL("");
}

/* After the token that ends one message, a model may write a header's word with no header. */
void ct_add_end_variants(ct_run *run, ct_value ends, ct_items openers) {
    for (int64_t i = 0, count = ct_length(run, ends); i < count; i++) {
        ct_value end = ct_item(run, ends, ct_integer(i));
        for (size_t j = 0; j < openers.count && ct_is_marker(end); j++) {
            ct_value word = ct_word_of_header(openers.values[j]);
            if (size_of(word))
                ct_append(run, ends, JOIN(run, end, word, LITERAL(" ")));
        }
    }
}

/* A header such as `<|channel|>final<|message|>` may get another word, or a token and a word. */
void ct_add_header_variants(ct_run *run, ct_value openers, bool is_content) {
    ct_value any_word = ct_hole(HOLE_WORD), space = LITERAL(" ");
    for (int64_t i = 0, count = ct_length(run, openers); i < count; i++) {
        ct_value header = ct_item(run, openers, ct_integer(i)), word = ct_word_of_header(header);
        if (size_of(word) == 0)
            continue;
        ct_value first = trimmed(up_to(header, word.as.bytes)), last = ct_last_piece(header);
        ct_append(run, openers, JOIN(run, first, word, space, any_word, last));
        ct_append(run, openers,
                  JOIN(run, first, word, LITERAL(" <|"), any_word, LITERAL("|>"), any_word, last));
        /* The content's header may also have an unknown word, or lack its last marker. */
        if (is_content && i == 0) {
            ct_append(run, openers, JOIN(run, first, any_word, last));
            ct_append(run, openers, JOIN(run, first, word, space));
        }
    }
}

/* A marker without its brackets and other signs. */
static ct_value name_of_marker(ct_value marker) {
    const char *start = marker.as.bytes, *end = end_of(marker);
    while (start < end && !is_word_byte(*start))
        start++;
    while (end > start && !is_word_byte(end[-1]))
        end--;
    return substring(marker, start, end);
}

/* Where a pair of markers holds the reasoning, as in `<|channel>thought…<channel|>`, a word after
 * the first may be left out. */
void ct_add_reasoning_variants(ct_run *run, ct_value openers, ct_value opener, ct_value closer) {
    ct_value marker = ct_first_unit(opener);
    ct_add_header_variants(run, openers, false);
    if (ct_is_marker(marker) && ct_is_marker(closer) &&
        same_string(name_of_marker(marker), name_of_marker(closer)))
        ct_add_once(run, openers, marker);
}

/* The start of a head such as `<tag name="HOLE" …>`, through that attribute. It is empty if the
 * head does not end with such a tag. */
static ct_value through_attribute(ct_value head, Hole hole) {
    ct_value before = text_before(head, ct_hole(hole)), after = text_after(head, ct_hole(hole));
    bool is_quoted = ends_in(before, '"') && size_of(after) && *after.as.bytes == '"';
    if (is_quoted) {
        before = up_to(before, end_of(before) - 1);
        after = from(after, after.as.bytes + 1);
    }
    if (!ends_in(before, '=') || !ends_in(trimmed(after), '>') || find_text(after, LITERAL("<")))
        return LITERAL("");
    return up_to(head, after.as.bytes);
}

/* ---- Calls ---- */

/* A tag may close itself, or have more attributes. */
static void add_tag_variants(ct_run *run, ct_value patterns, ct_value head, ct_value rest) {
    ct_value tag = through_attribute(head, HOLE_NAME);
    if (is_blank(tag))
        return;
    ct_append(run, patterns, JOIN(run, tag, LITERAL(" />")));
    ct_append(run, patterns, JOIN(run, tag, ct_hole(HOLE_ANY), LITERAL(">"), rest));
}

/* The word before a name may be left out, as the `functions.` of `functions.f`. */
static void add_without_prefix(ct_run *run, ct_value patterns, ct_value pattern) {
    ct_value before = text_before(pattern, ct_hole(HOLE_NAME));
    if (!ends_in(before, '.') && !ends_in(before, ':'))
        return;
    const char *sign = end_of(before) - 1, *word = sign;
    while (word > before.as.bytes && is_word_byte(word[-1]))
        word--;
    ct_value start = up_to(pattern, word);
    if (word == sign || is_blank(start) || !ct_has_marker(pattern))
        return;
    ct_append(run, patterns, JOIN(run, start, from(pattern, *sign == ':' ? sign : sign + 1)));
    if (*sign == ':')
        ct_append(run, patterns, JOIN(run, start, from(pattern, sign + 1)));
}

/* What stands between the name and a JSON object may be left out, wholly or but for its end. */
static void add_short_heads(ct_run *run, ct_value patterns, ct_value head, ct_value rest) {
    ct_value gap = text_after(head, ct_hole(HOLE_NAME)), last = ct_last_piece(gap);
    if (is_blank(gap) || !ct_has_marker(text_before(head, ct_hole(HOLE_NAME))) ||
        is_word_byte(*trimmed(gap).as.bytes) || *gap.as.bytes == ':')
        return;
    ct_value named = up_to(head, gap.as.bytes);
    ct_append(run, patterns, JOIN(run, named, rest));
    if (ct_is_marker(last) && size_of(last) < size_of(trimmed(gap)))
        ct_append(run, patterns, JOIN(run, named, last, rest));
}

/* Between the markers of any format, a model may write the whole call as a JSON object. */
static void add_object_variant(ct_run *run, ct_value patterns, ct_value head, ct_value rest) {
    ct_value opener = ct_take_piece(&head), closer = ct_last_piece(rest);
    if (ct_is_marker(opener))
        ct_add_once(
            run, patterns,
            JOIN(run, opener, ct_hole(HOLE_CALL), ct_is_marker(closer) ? closer : LITERAL("")));
}

void ct_add_call_variants(ct_run *run, ct_value patterns, ct_value opening,
                          bool has_argument_list) {
    for (int64_t i = 0, count = ct_length(run, patterns); i < count && !run->failed; i++) {
        ct_value pattern = ct_item(run, patterns, ct_integer(i));
        ct_value head = text_before(pattern, ct_hole(HOLE_ARGUMENTS));
        ct_value rest = from(pattern, end_of(head));
        if (is_blank(rest))
            continue;
        add_tag_variants(run, patterns, head, rest);
        add_without_prefix(run, patterns, pattern);
        if (!has_argument_list)
            add_short_heads(run, patterns, head, rest);
        if (i == 0)
            add_object_variant(run, patterns, head, rest);
        if (i == 0 && !ct_has_marker(head) && ct_has_marker(opening))
            ct_add_once(run, patterns, ct_hole(HOLE_CALL));
    }
}

/* ---- Arguments ---- */

/* A template that puts one quote on both sides of every value, numbers too, has a model that writes
 * a notation with that quote. */
static void add_unquoted_form(ct_run *run, Format *format, ArgumentForm form) {
    ct_value unquoted = ct_without_suffix(form.head, form.closer);
    if (is_blank(form.closer) || size_of(unquoted) == size_of(form.head) ||
        !find_text(unquoted, ct_hole(HOLE_KEY)) || is_hole(end_of(unquoted)[-1]))
        return;
    if (size_of(trimmed(form.closer)) > 1)
        format->open_quote = format->close_quote = trimmed(form.closer);
    form.head = unquoted;
    form.closer = LITERAL("");
    form.style = VALUE_NOTATION;
    PUSH(run, format->arguments, form);
}

static void add_quoted_key(ct_run *run, Format *format, ArgumentForm form, ct_value open,
                           ct_value close) {
    ct_value key = ct_hole(HOLE_KEY);
    form.head = ct_replace_text(run, form.head, key, JOIN(run, LITERAL(" "), open, key, close));
    PUSH(run, format->arguments, form);
}

void ct_add_argument_variants(ct_run *run, Format *format) {
    ArgumentForm form = format->arguments.items[format->arguments.count - 1];
    ct_value tag = through_attribute(form.head, HOLE_KEY);
    if (form.style == VALUE_RAW)
        add_unquoted_form(run, format, form);
    if (form.style == VALUE_NOTATION && has_bare_words(format)) {
        add_quoted_key(run, format, form, format->open_quote, format->close_quote);
        add_quoted_key(run, format, form, LITERAL("\""), LITERAL("\""));
    }
    /* A tag may have other attributes than the template's, and then it shows no type. */
    if (!is_blank(tag)) {
        form.head = JOIN(run, tag, ct_hole(HOLE_ANY), LITERAL(">"));
        form.types = JSON_ANY;
        PUSH(run, format->arguments, form);
    }
}
