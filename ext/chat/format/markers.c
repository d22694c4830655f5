#include "ext/chat/format/markers.h"

#include "runtime/output.h"

static bool opens(int32_t code) {
    utf8proc_category_t category = code < 0x80 ? UTF8PROC_CATEGORY_CN : utf8proc_category(code);
    return code == '<' || category == UTF8PROC_CATEGORY_PS || category == UTF8PROC_CATEGORY_PI;
}

static bool closes(int32_t code) {
    utf8proc_category_t category = code < 0x80 ? UTF8PROC_CATEGORY_CN : utf8proc_category(code);
    return code == '>' || category == UTF8PROC_CATEGORY_PE || category == UTF8PROC_CATEGORY_PF;
}

/* A marker that a hole has cut, such as `<function=`, is one unit too. */
static const char *end_of_marker(const char *at, const char *end) {
    for (const char *next = at; at < end; at = next) {
        int32_t code = utf8_next(&next);
        if (code <= ' ' || opens(code) || closes(code))
            return closes(code) ? next : at;
    }
    return at;
}

/* A square bracket is more often JSON's, so it opens a marker only around capitals. */
static const char *end_of_square_marker(const char *start, const char *end) {
    const char *at = start;
    while (at < end && ((*at >= 'A' && *at <= 'Z') || *at == '_' || *at == '/'))
        at++;
    return at > start && at < end && *at == ']' ? at + 1 : start;
}

ct_value ct_first_unit(ct_value text) {
    const char *at = text.as.bytes, *end = end_of(text);
    if (at == end)
        return text;
    int32_t code = utf8_next(&at);
    if (opens(code))
        return up_to(text, end_of_marker(at, end));
    if (code == '[')
        return up_to(text, end_of_square_marker(at, end));
    while (is_word_byte(*text.as.bytes) && at < end && is_word_byte(*at))
        at++;
    return up_to(text, at);
}

bool ct_is_marker(ct_value unit) {
    const char *start = unit.as.bytes, *end = end_of(unit);
    if (size_of(unit) < 3)
        return false;
    int32_t first = utf8_next(&start), last = utf8_previous(&end);
    return first == '[' ? last == ']' : opens(first) && closes(last);
}

ct_value ct_common_prefix(ct_value text, ct_value other) {
    ct_value rest = text;
    for (ct_value unit;
         size_of(unit = ct_first_unit(rest)) && same_string(unit, ct_first_unit(other));) {
        rest = from(rest, end_of(unit));
        other = from(other, other.as.bytes + size_of(unit));
    }
    return up_to(text, rest.as.bytes);
}

ct_value ct_common_suffix(ct_value text, ct_value other) {
    size_t shared = 0;
    while (shared < size_of(text) && shared < size_of(other) &&
           *(end_of(text) - shared - 1) == *(end_of(other) - shared - 1))
        shared++;
    while (size_of(text) > shared || size_of(text) != size_of(other)) {
        ct_value *longer = size_of(text) >= size_of(other) ? &text : &other;
        *longer = from(*longer, end_of(ct_first_unit(*longer)));
    }
    return text;
}

ct_value ct_take_piece(ct_value *text) {
    ct_value start = from(*text, skip_space(text->as.bytes, end_of(*text)));
    ct_value unit = ct_first_unit(start);
    bool is_marker = ct_is_marker(unit);
    *text = from(start, end_of(unit));
    while (!is_marker && size_of(unit = ct_first_unit(*text)) && *unit.as.bytes != '\n' &&
           !ct_is_marker(unit))
        *text = from(*text, end_of(unit));
    return trimmed(up_to(start, text->as.bytes));
}

ct_value ct_last_piece(ct_value text) {
    ct_value last = up_to(text, text.as.bytes);
    for (ct_value piece; size_of(piece = ct_take_piece(&text));)
        last = piece;
    return last;
}

ct_value ct_pieces(ct_run *run, ct_value text) {
    ct_value pieces = ct_list(run);
    for (ct_value piece; size_of(piece = ct_take_piece(&text));)
        ct_append(run, pieces, piece);
    return pieces;
}

ct_value ct_without_prefix(ct_value text, ct_value prefix) {
    const char *at = text.as.bytes;
    for (const char *wanted = prefix.as.bytes; wanted < end_of(prefix); wanted++) {
        if ((uint8_t)*wanted == ' ' || *wanted == '\n' || *wanted == '\t' || *wanted == '\r')
            continue;
        at = is_continuation(*wanted) ? at : skip_space(at, end_of(text));
        if (at == end_of(text) || *at++ != *wanted)
            return text;
    }
    return from(text, at);
}

ct_value ct_without_suffix(ct_value text, ct_value suffix) {
    const char *at = end_of(text);
    for (const char *wanted = end_of(suffix);
         (wanted = skip_space_back(suffix.as.bytes, wanted)) > suffix.as.bytes;) {
        at = skip_space_back(text.as.bytes, at);
        if (at == text.as.bytes || utf8_previous(&at) != utf8_previous(&wanted))
            return text;
    }
    return up_to(text, at);
}

ct_value ct_join_or_blank(ct_run *run, const ct_value *texts, size_t count) {
    size_t start = output_size(run);
    for (size_t i = 0; i < count; i++)
        write_string(run, texts[i]);
    ct_value joined = ct_capture(run, start, 0);
    return ct_failed(joined) ? LITERAL("") : joined;
}

ct_value ct_replace_text(ct_run *run, ct_value text, ct_value old, ct_value replacement) {
    size_t start = output_size(run);
    for (const char *found; size_of(old) && (found = find_text(text, old));
         text = from(text, found + size_of(old))) {
        write_string(run, up_to(text, found));
        write_string(run, replacement);
    }
    write_string(run, text);
    text = ct_capture(run, start, 0);
    return ct_failed(text) ? LITERAL("") : text;
}

void ct_add_once(ct_run *run, ct_value list, ct_value text) {
    if (!is_blank(text) && !run->failed && !ct_contains(run, list, text))
        ct_append(run, list, text);
}
