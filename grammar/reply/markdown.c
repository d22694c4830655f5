/* Markdown's code spans and fences, as far as a reply needs them: a spell in one is text. */
#include "grammar/reply/scanning.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

enum {
    LONGEST_LABEL = 64 /* in bytes */
};

static bool is_one_of(char byte, const char *set) {
    while (*set && *set != byte)
        set++;
    return *set;
}

static size_t count_while(const char *at, const char *set) {
    size_t count = 0;
    while (count < LOOKAHEAD && is_one_of(at[count], set))
        count++;
    return count;
}

/* A fence may be indented, as in a list, and may come straight after a tag. */
static bool starts_line(const Segmenter *segmenter, size_t offset) {
    const char *text = segmenter->site.text.bytes;
    while (offset > segmenter->tag_end && (text[offset - 1] == ' ' || text[offset - 1] == '\t'))
        offset--;
    return offset <= segmenter->tag_end || text[offset - 1] == '\n';
}

/* A closing tag may come straight after code. */
static bool ends_line(char byte) {
    return byte == '\n' || byte == '<' || byte == '\0';
}

/* Whether a run of signs opens a fence. With a backtick later on its line, it opens a span. */
static Verdict opens_fence(const Segmenter *segmenter, size_t offset, size_t length) {
    if (length < 3 || !starts_line(segmenter, offset))
        return VERDICT_NO;
    const char *start = segmenter->site.text.bytes + offset, *at = start + length;
    while (at - start < LOOKAHEAD && *at && *at != '\n' && *at != '`')
        at++;
    return needs_text(segmenter, at) ? VERDICT_PENDING : verdict_of(*at != '`');
}

typedef enum CodeChange {
    KEEPS_CODE,
    CLOSES_CODE,
    BREAKS_SPAN, /* its paragraph ends, at a blank line or at a fence */
    REOPENS_SPAN,
    NEEDS_TEXT
} CodeChange;

/* Backticks after a space and before a word open a span, so any before them were stray. */
static bool faces_forward(const char *at, size_t length) {
    return at[-1] == ' ' && (unsigned char)at[length] < 0x80 &&
           !strchr(" \t\r\n.,;:!?)*_", at[length]);
}

static CodeChange change_in_fence(const Segmenter *segmenter, size_t offset, size_t length) {
    const char *at = segmenter->site.text.bytes + offset;
    if (*at == '\n')
        return KEEPS_CODE;
    const char *after = at + length + count_while(at + length, " \t\r");
    if (needs_text(segmenter, after))
        return NEEDS_TEXT;
    bool closes = *at == segmenter->code.sign && length >= segmenter->code.length &&
                  starts_line(segmenter, offset) && ends_line(*after);
    return closes ? CLOSES_CODE : KEEPS_CODE;
}

static CodeChange change_outside_fence(const Segmenter *segmenter, size_t offset, size_t length) {
    const char *at = segmenter->site.text.bytes + offset;
    if (*at == '\n') {
        const char *after = at + 1 + count_while(at + 1, " \t\r");
        if (needs_text(segmenter, after))
            return NEEDS_TEXT;
        return *after == '\n' ? BREAKS_SPAN : KEEPS_CODE;
    }
    if (needs_text(segmenter, at + length))
        return NEEDS_TEXT;
    if (*at == segmenter->code.sign && length == segmenter->code.length)
        return faces_forward(at, length) ? REOPENS_SPAN : CLOSES_CODE;
    Verdict is_fence = opens_fence(segmenter, offset, length);
    if (is_fence == VERDICT_PENDING)
        return NEEDS_TEXT;
    return is_fence == VERDICT_YES ? BREAKS_SPAN : KEEPS_CODE;
}

/* What the newline or the run of signs at `offset` does to the code that is open. */
static CodeChange change_at(const Segmenter *segmenter, size_t offset, size_t *length) {
    const char *at = segmenter->site.text.bytes + offset;
    *length = *at == '\n' ? 1 : count_while(at, (const char[]){*at, '\0'});
    if (segmenter->code.is_fence)
        return change_in_fence(segmenter, offset, *length);
    return change_outside_fence(segmenter, offset, *length);
}

Verdict ct_take_code_sign(Segmenter *segmenter) {
    size_t offset = segmenter->cursor, length;
    char sign = segmenter->site.text.bytes[offset];
    CodeChange change = change_at(segmenter, offset, &length);
    if (change == NEEDS_TEXT)
        return VERDICT_PENDING;
    if (change == BREAKS_SPAN && sign != '\n')
        segmenter->code = (Code){.sign = sign, .is_fence = true, .length = length};
    else if (change == REOPENS_SPAN || (!segmenter->code.sign && sign == '`'))
        segmenter->code = (Code){.sign = sign, .start = offset, .length = length};
    else if (change != KEEPS_CODE)
        segmenter->code = (Code){0};
    segmenter->cursor += length;
    return VERDICT_YES;
}

static Verdict find_end(Segmenter *segmenter, size_t offset) {
    Code *code = &segmenter->code;
    ct_text text = segmenter->site.text;
    /* An end that was found may have been inside a command, which has been passed since. */
    if (code->searched <= offset) {
        code->searched = offset;
        code->closes = false;
    }
    while (!code->closes) {
        code->searched +=
            ct_scan_any(text.bytes + code->searched, text.length - code->searched, "`~\n");
        if (code->searched == text.length)
            return segmenter->site.is_last ? VERDICT_NO : VERDICT_PENDING;
        size_t length;
        CodeChange change = change_at(segmenter, code->searched, &length);
        if (change == NEEDS_TEXT)
            return VERDICT_PENDING;
        if (change == BREAKS_SPAN || change == REOPENS_SPAN)
            return VERDICT_NO;
        code->closes = change == CLOSES_CODE;
        code->searched += length;
    }
    return VERDICT_YES;
}

Verdict ct_code_closes(Segmenter *segmenter, size_t offset) {
    Verdict closes = find_end(segmenter, offset);
    if (closes == VERDICT_NO && !segmenter->code.is_fence)
        segmenter->code = (Code){0};
    return closes;
}

/* ---- A span that stands alone ---- */

static bool ends_with_colon(const char *start, const char *end) {
    return (end > start && end[-1] == ':') || (end - start >= 3 && memcmp(end - 3, "：", 3) == 0);
}

/* Whether the text is only what opens a list item, a heading or a quotation. */
static bool is_line_marker(const char *at, const char *end) {
    while (at < end) {
        if (strncmp(at, "•", 3) == 0)
            at += 3;
        else if (is_ascii_digit(*at) || strchr(" \t*_~>#+-.)", *at))
            at++;
        else
            return false;
    }
    return true;
}

bool ct_span_starts_line(const Segmenter *segmenter) {
    const char *text = segmenter->site.text.bytes, *end = text + segmenter->code.start, *line = end;
    while (line > text + segmenter->tag_end && line[-1] != '\n' && end - line <= LONGEST_LABEL)
        line--;
    if (end - line > LONGEST_LABEL)
        return false;
    while (end > line && strchr(" \t*_~", end[-1]))
        end--;
    return ends_with_colon(line, end) || is_line_marker(line, end);
}

Verdict ct_span_ends_line(const Segmenter *segmenter) {
    const char *at = segmenter->site.text.bytes + segmenter->code.searched;
    at += count_while(at, " \t\r*_~.;");
    if (strncmp(at, "。", 3) == 0)
        at += 3 + count_while(at + 3, " \t\r*_~");
    return needs_text(segmenter, at) ? VERDICT_PENDING : verdict_of(ends_line(*at));
}

/* ---- Diagrams ---- */

Verdict ct_opens_diagram(const Segmenter *segmenter, size_t offset, Tag *tag) {
    if (segmenter->code.is_fence || !starts_line(segmenter, offset))
        return VERDICT_NO;
    const ct_value opener = LITERAL("```mermaid");
    const char *start = segmenter->site.text.bytes + offset;
    size_t length = 0;
    while (length < size_of(opener) && start[length] == opener.as.bytes[length])
        length++;
    bool is_whole = length == size_of(opener);
    if (is_whole)
        length += count_while(start + length, " \t\r");
    if (needs_text(segmenter, start + length))
        return VERDICT_PENDING;
    return verdict_of(is_whole && start[length] == '\n' &&
                      ct_syntax_tag(&segmenter->site, opener, offset, offset + length + 1, tag));
}
