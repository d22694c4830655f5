#include "ext/chat/tokens/segments.h"

#include <strings.h>

#include "ext/chat/format/markers.h"
#include "runtime/scan.h"

/* Every byte's flags have this bit, since a scan cannot look for a NUL. */
enum {
    NOT_NUL = 0x40
};

/* The next byte from `at` that has `flag`, or that lacks it; or else `end`. The flag is
 * MARK_TEMPLATE or MARK_GENERATION. */
static size_t find_flag(const MarkedPrompt *prompt, size_t at, size_t end, unsigned flag,
                        bool is_set) {
    unsigned wanted = NOT_NUL | (is_set ? flag : 0),
             other = (MARK_TEMPLATE | MARK_GENERATION) & ~flag;
    const char set[] = {(char)wanted, (char)(wanted | other), '\0'};
    return at + ct_scan_any((const char *)prompt->flags + at, end - at, set);
}

void ct_add_first_bytes(ByteSet *set, ct_items texts) {
    for (const ct_value *text = texts.values; text < texts.values + texts.count; text++)
        if (size_of(*text) && !memchr(set->bytes, *text->as.bytes, set->count))
            set->bytes[set->count++] = *text->as.bytes;
}

size_t ct_find_first_byte(const MarkedPrompt *prompt, size_t at, const ByteSet *set) {
    size_t size = size_of(prompt->text);
    /* A scan cannot look for a NUL, so a set that has one skips nothing. */
    if (at >= size || strlen(set->bytes) < set->count)
        return at;
    return at + ct_scan_any(prompt->text.as.bytes + at, size - at, set->bytes);
}

static ct_value text_between(const MarkedPrompt *prompt, size_t start, size_t end) {
    return make_string(prompt->text.as.bytes + start, end - start, 0);
}

bool ct_render_marked(ct_run *run, const Request *request, ct_value messages,
                      MarkedPrompt *prompt) {
    *prompt = (MarkedPrompt){request, ct_render_request(run, request, messages, true), NULL};
    if (ct_failed(prompt->text) || !(prompt->flags = allocate(run, size_of(prompt->text) + 1)))
        return false;
    size_t at = 0, size = size_of(prompt->text);
    ct_value piece;
    Mark mark;
    memset(prompt->flags, NOT_NUL, size + 1);
    for (RangeReader reader = ct_read_result(run);
         at < size && ct_next_range(&reader, &piece, &mark); at += size_of(piece))
        memset(prompt->flags + at, (int)(mark.flags & (MARK_TEMPLATE | MARK_GENERATION)) | NOT_NUL,
               size_of(piece) < size - at ? size_of(piece) : size - at);
    return true;
}

static bool is_known_role(ct_value text) {
    static const char *const roles[] = {"system",   "user",    "assistant",   "tool", "developer",
                                        "function", "ipython", "observation", "model"};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strlen(roles[i]) == size_of(text) &&
            strncasecmp(text.as.bytes, roles[i], size_of(text)) == 0)
            return true;
    return false;
}

/* From the first byte of data between two positions to the last. */
static ct_value data_between(const MarkedPrompt *prompt, size_t first, size_t last) {
    while (first < last && prompt->flags[first] & MARK_TEMPLATE)
        first++;
    while (last > first && prompt->flags[last - 1] & MARK_TEMPLATE)
        last--;
    return text_between(prompt, first, last);
}

bool ct_is_own_text(const MarkedPrompt *prompt, size_t start, size_t end) {
    ct_value data = data_between(prompt, start, end);
    return size_of(data) == 0 ||
           (prompt->flags[start] & prompt->flags[end - 1] & MARK_TEMPLATE && is_known_role(data));
}

/* ---- What the assistant writes ---- */

static size_t own_text_at(const MarkedPrompt *prompt, size_t at, ct_value text) {
    size_t end = at + size_of(text);
    if (size_of(text) == 0 || end > size_of(prompt->text) ||
        prompt->text.as.bytes[at] != *text.as.bytes ||
        !same_string(text_between(prompt, at, end), text))
        return 0;
    ct_value data = data_between(prompt, at, end);
    return size_of(data) == 0 || (size_of(data) < size_of(text) && is_known_role(data)) ? end : 0;
}

static size_t any_own_text_at(const MarkedPrompt *prompt, size_t at, ct_items texts) {
    size_t end = 0;
    for (size_t i = 0; i < texts.count && !end; i++)
        end = own_text_at(prompt, at, texts.values[i]);
    return end;
}

/* The texts that may end what the assistant writes. */
typedef struct Endings {
    ct_items stops, separators;
    ct_value next;
    ByteSet firsts;
} Endings;

static Endings endings_of(ct_run *run, const Study *study) {
    Endings endings = {.stops = ct_items_of(run, study->stops),
                       .separators = ct_items_at(run, study->description, "separators"),
                       .next = ct_string_at(run, ct_get(run, study->description, "turns"), "next")};
    ct_add_first_bytes(&endings.firsts, endings.stops);
    ct_add_first_bytes(&endings.firsts, (ct_items){&endings.next, 1});
    return endings;
}

/* A stop that a separator follows only parts two messages of one answer. */
static size_t end_of_answer(const MarkedPrompt *prompt, const Endings *endings, size_t at) {
    for (; (at = ct_find_first_byte(prompt, at, &endings->firsts)) < size_of(prompt->text); at++) {
        size_t end = any_own_text_at(prompt, at, endings->stops);
        if (end && !any_own_text_at(prompt, end, endings->separators) &&
            any_own_text_at(prompt, at, endings->separators) <= end)
            return end;
        if (own_text_at(prompt, at, endings->next))
            break;
    }
    return at;
}

/* Where the assistant goes on after a result, unless another turn or result comes first; or else 0.
 */
static size_t resumed_at(ct_run *run, const MarkedPrompt *prompt, size_t at, ct_value resumption,
                         ct_value opener) {
    size_t end = own_text_at(prompt, at, resumption);
    ct_items tokens = end ? ct_items_of(run, prompt->request->study->turn_tokens) : (ct_items){0};
    return end && !any_own_text_at(prompt, end, tokens) && !own_text_at(prompt, end, opener) ? end
                                                                                             : 0;
}

void ct_mark_assistant(ct_run *run, const MarkedPrompt *prompt) {
    const Request *request = prompt->request;
    size_t size = size_of(prompt->text);
    if (find_flag(prompt, 0, size, MARK_GENERATION, true) < size)
        return;
    ct_value turns = ct_get(run, request->study->description, "turns"),
             header = ct_string_at(run, turns, "open");
    ct_value opener = trimmed(header), resumption = ct_string_at(run, turns, "resume");
    ct_value padding = from(header, end_of(opener));
    bool has_prompt = ct_truth(run, ct_get(run, request->variables, "add_generation_prompt"));
    Endings endings = endings_of(run, request->study);
    ByteSet firsts = {0};
    ct_add_first_bytes(&firsts, (ct_items){(ct_value[]){opener, resumption}, 2});
    for (size_t at = 0, start; (at = ct_find_first_byte(prompt, at, &firsts)) < size; at++) {
        if (!(start = own_text_at(prompt, at, opener)) &&
            !(start = resumed_at(run, prompt, at, resumption, opener)))
            continue;
        start = own_text_at(prompt, start, padding) ? start + size_of(padding) : start;
        size_t end = end_of_answer(prompt, &endings, start);
        /* What the generation prompt fills in ahead is not the model's. */
        if (end == size && has_prompt && ct_is_own_text(prompt, start, end))
            return;
        uint8_t *flags = prompt->flags;
        for (at = start; at < end; at++)
            flags[at] |= MARK_GENERATION;
        at--;
    }
}

/* ---- Segments ---- */

/* A field of a control token's record. */
ALWAYS_INLINE ct_value field_of(ct_run *run, ct_value token, ct_value name) {
    const ct_entry *entry = map_find_name(run, token.as.map, tagged(name));
    return entry ? entry->value : ct_none();
}

/* The longest control token that the template wrote at a position; its end is 0 if there is none.
 */
static Segment token_at(ct_run *run, const MarkedPrompt *prompt, size_t at) {
    const Study *study = prompt->request->study;
    for (size_t i = 0; i < study->control_sizes.count; i++) {
        size_t end = at + study->control_sizes.items[i];
        const ct_entry *entry =
            end <= size_of(prompt->text) && prompt->flags[end - 1] & MARK_TEMPLATE
                ? ct_map_find(run, study->control_tokens.as.map, text_between(prompt, at, end))
                : NULL;
        if (entry && ct_is_own_text(prompt, at, end))
            return (Segment){at, end, entry->value};
    }
    return (Segment){0};
}

Segments ct_find_segments(ct_run *run, const MarkedPrompt *prompt) {
    const bool *starts_control = prompt->request->study->starts_control;
    const char *text = prompt->text.as.bytes;
    Segments segments = {0};
    size_t start = 0, size = size_of(prompt->text);
    for (size_t at = 0; at < size && !run->failed; at++) {
        if (!(prompt->flags[at] & MARK_TEMPLATE))
            at = find_flag(prompt, at, size, MARK_TEMPLATE, true);
        if (at == size || !starts_control[(uint8_t)text[at]])
            continue;
        Segment token = token_at(run, prompt, at);
        if (!token.end)
            continue;
        /* Some tokens take the white space beside them. */
        if (is_given(field_of(run, token.token, LITERAL("lstrip"))))
            at = (size_t)(skip_space_back(text + start, text + at) - text);
        if (at > start)
            PUSH(run, segments, (Segment){.start = start, .end = at});
        PUSH(run, segments, token);
        start = is_given(field_of(run, token.token, LITERAL("rstrip")))
                    ? (size_t)(skip_space(text + token.end, text + size) - text)
                    : token.end;
        at = start - 1;
    }
    if (start < size)
        PUSH(run, segments, (Segment){.start = start, .end = size});
    return segments;
}

static bool is_assistant(const MarkedPrompt *prompt, size_t at) {
    return prompt->flags[at] & MARK_GENERATION;
}

/* Where the assistant next starts or stops writing, up to `end`. */
static size_t next_edge(const MarkedPrompt *prompt, size_t start, size_t end) {
    return find_flag(prompt, start, end, MARK_GENERATION, !is_assistant(prompt, start));
}

/* `token` is undefined for text. */
static void add_segment(ct_run *run, List *list, ct_value token, ct_value text,
                        bool is_assistants) {
    Map *record = map_new(run, is_given(token) ? 3 : 2);
    if (!record)
        return;
    if (is_given(token)) {
        add_field(record, LITERAL("token"), field_of(run, token, LITERAL("content")));
        add_field(record, LITERAL("id"), field_of(run, token, LITERAL("id")));
    } else {
        add_field(record, LITERAL("text"), text);
    }
    add_field(record, LITERAL("assistant"), ct_boolean(is_assistants));
    ct_list_push(run, list, map_value(record));
}

ct_value ct_list_segments(ct_run *run, const MarkedPrompt *prompt, Segments segments) {
    ct_value text = ct_copy_string(run, prompt->text.as.bytes, size_of(prompt->text)),
             list = ct_list(run);
    for (size_t i = 0; i < segments.count && !run->failed; i++) {
        Segment segment = segments.items[i];
        if (is_given(segment.token))
            add_segment(run, list.as.list, segment.token, text,
                        is_assistant(prompt, segment.end - 1));
        for (size_t start = segment.start, end; !is_given(segment.token) && start < segment.end;
             start = end) {
            end = next_edge(prompt, start, segment.end);
            add_segment(run, list.as.list, segment.token,
                        substring(text, text.as.bytes + start, text.as.bytes + end),
                        is_assistant(prompt, start));
        }
    }
    return list;
}

/* ---- Ids ---- */

enum {
    LONGEST_TOKEN = 32 /* in characters, of those that are looked for across an edge */
};

typedef struct Encoder {
    ct_run *run;
    const MarkedPrompt *prompt;
    ct_tokenizer *tokenizer;
    ct_value controls; /* the text of each control token that this prompt has, by its id */
} Encoder;

/* A vocabulary may have a control token as an ordinary word too. Cut in two, the text cannot give
 * it. */
static bool encode_stretch(const Encoder *encoder, ct_value text, bool is_start, Ids *ids) {
    ct_run *run = encoder->run;
    size_t start = ids->count;
    if (!ct_encode_text(run, encoder->tokenizer, text, is_start, ids))
        return false;
    const char *cut = NULL;
    const Map *controls = encoder->controls.as.map;
    for (const ct_entry *entry = controls->entries;
         entry < controls->entries + controls->count && !cut; entry++) {
        bool is_made = false;
        for (size_t i = start; i < ids->count; i++)
            is_made |= ids->items[i] == (uint32_t)entry->key.as.integer;
        cut = is_made ? find_text(text, entry->value) : NULL;
    }
    if (!cut || (utf8_next(&cut), cut == end_of(text)) || !nest(run))
        return !run->failed;
    ids->count = start;
    bool is_encoded = encode_stretch(encoder, up_to(text, cut), is_start, ids) &&
                      encode_stretch(encoder, from(text, cut), false, ids);
    unnest(run);
    return is_encoded;
}

/* How many of a stretch's ids the text up to `end` gives too. `*is_whole` says that it gives no
 * others. */
static size_t count_shared(const Encoder *encoder, Segment segment, size_t end, Ids ids,
                           bool *is_whole) {
    Ids prefix = {0};
    size_t shared = 0;
    encode_stretch(encoder, text_between(encoder->prompt, segment.start, end), segment.start == 0,
                   &prefix);
    while (shared < prefix.count && shared < ids.count && prefix.items[shared] == ids.items[shared])
        shared++;
    *is_whole = shared == prefix.count;
    return shared;
}

/* How many of a stretch's ids lie wholly before an edge. Where the next id lies across it, the text
 * before the edge may be cut into other ids than the stretch is, so shorter texts are tried. */
static size_t count_before(const Encoder *encoder, Segment segment, size_t edge, Ids ids,
                           bool *is_crossed) {
    const char *text = encoder->prompt->text.as.bytes, *at = text + edge;
    bool is_whole;
    size_t count = count_shared(encoder, segment, edge, ids, &is_whole);
    *is_crossed = !is_whole;
    for (int tries = 0; !is_whole && tries < LONGEST_TOKEN && !encoder->run->failed; tries++) {
        utf8_previous(&at);
        if (at == text + segment.start)
            break;
        size_t shared = count_shared(encoder, segment, (size_t)(at - text), ids, &is_whole);
        count = shared > count ? shared : count;
    }
    return count;
}

/* An id belongs to the assistant if any of its text does. */
static void mask_stretch(const Encoder *encoder, Segment segment, const Ids *ids, Ids *mask) {
    const MarkedPrompt *prompt = encoder->prompt;
    size_t first = mask->count;
    Ids own = {ids->items + first, ids->count - first, 0};
    for (size_t start = segment.start, end;
         start < segment.end && own.count > 0 && !encoder->run->failed; start = end) {
        end = next_edge(prompt, start, segment.end);
        bool is_crossed = false;
        size_t stop =
            first +
            (end < segment.end ? count_before(encoder, segment, end, own, &is_crossed) : own.count);
        stop += is_crossed && is_assistant(prompt, start);
        while (mask->count < stop && mask->count < ids->count &&
               PUSH(encoder->run, *mask, is_assistant(prompt, start)))
            continue;
    }
}

static ct_value controls_by_id(ct_run *run, const MarkedPrompt *prompt, Segments segments) {
    ct_items turn_tokens = ct_items_of(run, prompt->request->study->turn_tokens);
    ct_value controls = ct_map(run);
    for (size_t i = 0; i < segments.count + turn_tokens.count; i++) {
        ct_value token = i < segments.count ? segments.items[i].token
                                            : ct_item(run, prompt->request->study->control_tokens,
                                                      turn_tokens.values[i - segments.count]);
        if (is_given(ct_get(run, token, "id")))
            ct_put(run, controls, ct_get(run, token, "id"), ct_get(run, token, "content"));
    }
    return controls;
}

bool ct_encode_segments(ct_run *run, const MarkedPrompt *prompt, Segments segments,
                        ct_tokenizer *tokenizer, Ids *ids, Ids *mask) {
    Encoder encoder = {run, prompt, tokenizer, controls_by_id(run, prompt, segments)};
    for (size_t i = 0; i < segments.count && !run->failed; i++) {
        Segment segment = segments.items[i];
        if (is_given(segment.token) &&
            PUSH(run, *ids, (uint32_t)ct_get(run, segment.token, "id").as.integer) && mask)
            PUSH(run, *mask, is_assistant(prompt, segment.end - 1));
        if (!is_given(segment.token) &&
            encode_stretch(&encoder, text_between(prompt, segment.start, segment.end),
                           segment.start == 0, ids) &&
            mask)
            mask_stretch(&encoder, segment, ids, mask);
    }
    return !run->failed;
}
