/* Taking a template's own text apart. Every result is a part of the first argument.
 *
 * Text is made of units: a marker such as `<|end|>` or `[INST]`, a word, or one other character. No
 * function here cuts a unit. A piece is a marker, or else a line up to the next marker. */
#ifndef CT_CHAT_FORMAT_MARKERS_H
#define CT_CHAT_FORMAT_MARKERS_H

#include "runtime/access.h"
#include "runtime/unicode.h"

static inline bool is_word_byte(char byte) {
    return digit_value(byte) < 36 || byte == '_';
}
static inline bool is_blank(ct_value text) {
    return !is_string(text) || size_of(trimmed(text)) == 0;
}
static inline ct_value up_to(ct_value text, const char *end) {
    return substring(text, text.as.bytes, end);
}
static inline ct_value from(ct_value text, const char *start) {
    return substring(text, start, end_of(text));
}
/* NULL if it is not there, or `text` is no string. */
static inline const char *find_text(ct_value text, ct_value wanted) {
    return is_string(text) ? memmem(text.as.bytes, size_of(text), wanted.as.bytes, size_of(wanted))
                           : NULL;
}
/* All of the text, if `wanted` is not in it. */
static inline ct_value text_before(ct_value text, ct_value wanted) {
    const char *found = find_text(text, wanted);
    return found ? up_to(text, found) : text;
}
/* Nothing, if `wanted` is not in it. */
static inline ct_value text_after(ct_value text, ct_value wanted) {
    const char *found = find_text(text, wanted);
    return found ? from(text, found + size_of(wanted)) : LITERAL("");
}

static inline bool looks_like_closer(ct_value text) {
    return find_text(text, LITERAL("/")) || find_text(text, LITERAL("end")) ||
           find_text(text, LITERAL("END"));
}

/* Some models' tokens are tags of HTML too, as `<s>` is. */
static inline bool may_be_html(ct_value token) {
    return size_of(token) <= sizeof "</s>" - 1;
}

ct_value ct_first_unit(ct_value text);
bool ct_is_marker(ct_value unit);
ct_value ct_common_prefix(ct_value text, ct_value other);
ct_value ct_common_suffix(ct_value text, ct_value other);

/* Takes the first piece off the text; it is empty at the end. */
ct_value ct_take_piece(ct_value *text);
ct_value ct_last_piece(ct_value text);
/* A list of them all. */
ct_value ct_pieces(ct_run *run, ct_value text);

/* These pay no heed to white space. Each leaves the text as it is if the other is not there. */
ct_value ct_without_prefix(ct_value text, ct_value prefix);
ct_value ct_without_suffix(ct_value text, ct_value suffix);

/* Texts as one. It is "" if the run fails. */
#define JOIN(run, ...)                               \
    ct_join_or_blank(run, (ct_value[]){__VA_ARGS__}, \
                     sizeof((ct_value[]){__VA_ARGS__}) / sizeof(ct_value))
ct_value ct_join_or_blank(ct_run *run, const ct_value *texts, size_t count);

ct_value ct_replace_text(ct_run *run, ct_value text, ct_value old, ct_value replacement);
/* Adds text to a list, unless it is blank or is there already. */
void ct_add_once(ct_run *run, ct_value list, ct_value text);

#endif
