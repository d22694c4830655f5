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

bool ct_render_marked(ct_run *run, const Request *request, ct_value messages,
                      MarkedPrompt *prompt) {
    *prompt = (MarkedPrompt){request, ct_render_request(run, request, messages, true), NULL};
    return !ct_failed(prompt->text) && ct_flag_bytes(run, prompt);
}

bool ct_flag_bytes(ct_run *run, MarkedPrompt *prompt) {
    if (!(prompt->flags = allocate(run, size_of(prompt->text) + 1)))
        return false;
    size_t at = 0, size = size_of(prompt->text);
    ct_value piece;
    Mark mark;
    for (RangeReader reader = ct_read_result(run);
         at < size && ct_next_range(&reader, &piece, &mark); at += size_of(piece))
        memset(prompt->flags + at, (int)(mark.flags & (MARK_TEMPLATE | MARK_GENERATION)) | NOT_NUL,
               size_of(piece) < size - at ? size_of(piece) : size - at);
    at = at < size ? at : size;
    memset(prompt->flags + at, NOT_NUL, size + 1 - at);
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

size_t ct_own_text_at(const MarkedPrompt *prompt, size_t at, ct_value text) {
    size_t end = at + size_of(text);
    if (size_of(text) == 0 || end > size_of(prompt->text) ||
        prompt->text.as.bytes[at] != *text.as.bytes ||
        !same_string(text_between(prompt, at, end), text))
        return 0;
    ct_value data = data_between(prompt, at, end);
    return size_of(data) == 0 || (size_of(data) < size_of(text) && is_known_role(data)) ? end : 0;
}

/* ---- Segments ---- */

static bool trusts_data(ct_run *run, const MarkedPrompt *prompt) {
    return ct_truth(run, ct_get(run, prompt->request->arguments, "trust_data"));
}

/* The longest control token at a position; its end is 0 if there is none. Unless `from_data`, it
 * must be one that the template wrote. */
static Segment token_at(ct_run *run, const MarkedPrompt *prompt, size_t at, bool from_data) {
    const Study *study = prompt->request->study;
    for (size_t i = 0; i < study->control_sizes.count; i++) {
        size_t end = at + study->control_sizes.items[i];
        if (end > size_of(prompt->text) ||
            !study->ends_control[(uint8_t)prompt->text.as.bytes[end - 1]] ||
            !(from_data || prompt->flags[end - 1] & MARK_TEMPLATE))
            continue;
        const ct_entry *entry =
            ct_map_find(run, study->control_tokens.as.map, text_between(prompt, at, end));
        if (entry && (from_data || ct_is_own_text(prompt, at, end)))
            return (Segment){at, end, entry->value};
    }
    return (Segment){0};
}

ct_value ct_control_strings_in_data(ct_run *run, const MarkedPrompt *prompt, Segments segments) {
    ByteSet starts = {0};
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        if (prompt->request->study->starts_control[byte])
            starts.bytes[starts.count++] = (char)byte;
    ct_value found = ct_list(run);
    for (size_t i = 0; i < segments.count; i++) {
        Segment segment = segments.items[i];
        for (size_t at = segment.start;
             !is_given(segment.token) &&
             (at = ct_find_first_byte(prompt, at, &starts)) < segment.end;
             at++) {
            Segment token = token_at(run, prompt, at, true);
            if (token.end)
                ct_add_once(run, found, token_field(run, token.token, LITERAL("content")));
        }
    }
    return found;
}

Segments ct_find_segments(ct_run *run, const MarkedPrompt *prompt) {
    const bool *starts_control = prompt->request->study->starts_control;
    const char *text = prompt->text.as.bytes;
    bool from_data = trusts_data(run, prompt);
    Segments segments = {0};
    size_t start = 0, size = size_of(prompt->text);
    for (size_t at = 0; at < size && !run->failed; at++) {
        if (!from_data && !(prompt->flags[at] & MARK_TEMPLATE))
            at = find_flag(prompt, at, size, MARK_TEMPLATE, true);
        if (at == size || !starts_control[(uint8_t)text[at]])
            continue;
        Segment token = token_at(run, prompt, at, from_data);
        if (!token.end)
            continue;
        /* Some tokens take the white space beside them. */
        if (is_given(token_field(run, token.token, LITERAL("lstrip"))))
            at = (size_t)(skip_space_back(text + start, text + at) - text);
        if (at > start)
            PUSH(run, segments, (Segment){.start = start, .end = at});
        PUSH(run, segments, token);
        start = is_given(token_field(run, token.token, LITERAL("rstrip")))
                    ? (size_t)(skip_space(text + token.end, text + size) - text)
                    : token.end;
        at = start - 1;
    }
    if (start < size)
        PUSH(run, segments, (Segment){.start = start, .end = size});
    return segments;
}

size_t ct_next_edge(const MarkedPrompt *prompt, size_t start, size_t end) {
    return find_flag(prompt, start, end, MARK_GENERATION, !is_assistant(prompt, start));
}

/* `token` is undefined for text. */
static void add_segment(ct_run *run, List *list, ct_value token, ct_value text,
                        bool is_assistants) {
    Map *record = map_new(run, is_given(token) ? 3 : 2);
    if (!record)
        return;
    if (is_given(token)) {
        add_field(record, LITERAL("token"), token_field(run, token, LITERAL("content")));
        add_field(record, LITERAL("id"), token_field(run, token, LITERAL("id")));
    } else {
        add_field(record, LITERAL("text"), text);
    }
    add_field(record, LITERAL("assistant"), ct_boolean(is_assistants));
    ct_list_push(run, list, map_value(record));
}

ct_value ct_list_segments(ct_run *run, const MarkedPrompt *prompt, Segments segments) {
    ct_value text = prompt->text, list = ct_list(run);
    for (size_t i = 0; i < segments.count && !run->failed; i++) {
        Segment segment = segments.items[i];
        if (is_given(segment.token))
            add_segment(run, list.as.list, segment.token, text,
                        is_assistant(prompt, segment.end - 1));
        for (size_t start = segment.start, end; !is_given(segment.token) && start < segment.end;
             start = end) {
            end = ct_next_edge(prompt, start, segment.end);
            add_segment(run, list.as.list, segment.token,
                        substring(text, text.as.bytes + start, text.as.bytes + end),
                        is_assistant(prompt, start));
        }
    }
    return list;
}
