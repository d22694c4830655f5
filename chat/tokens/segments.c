#include "chat/tokens/segments.h"

#include <strings.h>

#include "chat/format/markers.h"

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
    memset(prompt->flags, 0, size + 1);
    for (RangeReader reader = ct_read_result(run);
         at < size && ct_next_range(&reader, &piece, &mark); at += size_of(piece))
        memset(prompt->flags + at, (int)mark.flags,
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

/* A stop that a separator follows only parts two messages of one answer. */
static size_t end_of_answer(ct_run *run, const MarkedPrompt *prompt, size_t at) {
    const Study *study = prompt->request->study;
    ct_items stops = ct_items_of(run, study->stops),
             separators = ct_items_at(run, study->description, "separators");
    ct_value next = ct_string_at(run, ct_get(run, study->description, "turns"), "next");
    for (; at < size_of(prompt->text); at++) {
        size_t end = any_own_text_at(prompt, at, stops);
        if (end && !any_own_text_at(prompt, end, separators) &&
            any_own_text_at(prompt, at, separators) <= end)
            return end;
        if (own_text_at(prompt, at, next))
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
    for (size_t at = 0; at < size; at++)
        if (prompt->flags[at] & MARK_GENERATION)
            return;
    ct_value turns = ct_get(run, request->study->description, "turns"),
             header = ct_string_at(run, turns, "open");
    ct_value opener = trimmed(header), resumption = ct_string_at(run, turns, "resume");
    ct_value padding = from(header, end_of(opener));
    bool has_prompt = ct_truth(run, ct_get(run, request->variables, "add_generation_prompt"));
    for (size_t at = 0, start; at < size; at++) {
        if (!(start = own_text_at(prompt, at, opener)) &&
            !(start = resumed_at(run, prompt, at, resumption, opener)))
            continue;
        start = own_text_at(prompt, start, padding) ? start + size_of(padding) : start;
        size_t end = end_of_answer(run, prompt, start);
        /* What the generation prompt fills in ahead is not the model's. */
        if (end == size && has_prompt && ct_is_own_text(prompt, start, end))
            return;
        for (at = start; at < end; at++)
            prompt->flags[at] |= MARK_GENERATION;
        at--;
    }
}

/* ---- Segments ---- */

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
        Segment token = prompt->flags[at] & MARK_TEMPLATE && starts_control[(uint8_t)text[at]]
                            ? token_at(run, prompt, at)
                            : (Segment){0};
        if (!token.end)
            continue;
        /* Some tokens take the white space beside them. */
        if (is_given(ct_get(run, token.token, "lstrip")))
            at = (size_t)(skip_space_back(text + start, text + at) - text);
        if (at > start)
            PUSH(run, segments, (Segment){.start = start, .end = at});
        PUSH(run, segments, token);
        start = is_given(ct_get(run, token.token, "rstrip"))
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
    size_t at = start + 1;
    while (at < end && is_assistant(prompt, at) == is_assistant(prompt, start))
        at++;
    return at;
}

ct_value ct_list_segments(ct_run *run, const MarkedPrompt *prompt, Segments segments) {
    ct_value list = ct_list(run);
    for (size_t i = 0; i < segments.count; i++) {
        Segment segment = segments.items[i];
        ct_value id = ct_get(run, segment.token, "id");
        if (is_given(segment.token))
            ct_append(run, list,
                      RECORD(run, "token", ct_get(run, segment.token, "content"), "id",
                             is_given(id) ? id : ct_none(), "assistant",
                             ct_boolean(is_assistant(prompt, segment.end - 1))));
        for (size_t start = segment.start, end; !is_given(segment.token) && start < segment.end;
             start = end) {
            end = next_edge(prompt, start, segment.end);
            ct_append(run, list,
                      RECORD(run, "text",
                             ct_copy_string(run, prompt->text.as.bytes + start, end - start),
                             "assistant", ct_boolean(is_assistant(prompt, start))));
        }
    }
    return list;
}

/* ---- Ids ---- */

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

/* An id belongs to the assistant if any of its text does. Where an edge is among a stretch's ids
 * shows by encoding the text up to that edge. */
static void mask_stretch(const Encoder *encoder, Segment segment, const Ids *ids, Ids *mask) {
    const MarkedPrompt *prompt = encoder->prompt;
    size_t first = mask->count;
    for (size_t start = segment.start, end; start < segment.end && !encoder->run->failed;
         start = end) {
        Ids prefix = {0};
        size_t shared = 0;
        if ((end = next_edge(prompt, start, segment.end)) < segment.end)
            encode_stretch(encoder, text_between(prompt, segment.start, end), segment.start == 0,
                           &prefix);
        while (shared < prefix.count && first + shared < ids->count &&
               prefix.items[shared] == ids->items[first + shared])
            shared++;
        size_t stop = end == segment.end
                          ? ids->count
                          : first + shared + (shared < prefix.count && is_assistant(prompt, start));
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
