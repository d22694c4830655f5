/* Markdown's code spans and fences, as far as a reply needs them: a spell in one is text. */
#include "grammar/reply/segmenter.h"

#include <ctype.h>

#include "runtime/scan.h"

enum {
    LONGEST_LABEL = 64 /* in bytes */
};

static size_t count_while(const char *at, const char *set) {
    size_t count = 0;
    for (const char *member = set; *member && count < LOOKAHEAD;) {
        bool matches = at[count] == *member;
        count += matches;
        member = matches ? set : member + 1;
    }
    return count;
}

/* A fence may be indented, as in a list, and may come straight after a tag. */
static bool starts_line(const Segmenter *segmenter, size_t offset) {
    const char *text = segmenter->site.text.bytes;
    while (offset > segmenter->tag_end && (text[offset - 1] == ' ' || text[offset - 1] == '\t'))
        offset--;
    return offset <= segmenter->tag_end || text[offset - 1] == '\n';
}

/* Whether a run of signs opens a fence. With a backtick later on its line, it opens a span. */
static Match opens_fence(const Segmenter *segmenter, size_t offset, size_t length) {
    const char *start = segmenter->site.text.bytes + offset, *at = start + length;
    if (length < 3 || !starts_line(segmenter, offset))
        return MATCH_NONE;
    while (at - start < LOOKAHEAD && *at && *at != '\n' && *at != '`')
        at++;
    return needs_text(segmenter, at) ? MATCH_MORE : *at == '`' ? MATCH_NONE : MATCH_TAG;
}

typedef enum CodeChange {
    KEEPS_CODE,
    CLOSES_CODE,
    BREAKS_SPAN, /* at the end of its paragraph, which may be a fence */
    REOPENS_SPAN,
    NEEDS_TEXT
} CodeChange;

/* Backticks after a space and before a word open a span, so any before them were stray. */
static bool faces_forward(const char *at, size_t length) {
    return at[-1] == ' ' && (unsigned char)at[length] < 0x80 &&
           !strchr(" \t\r\n.,;:!?)*_", at[length]);
}

/* What the bytes at `offset` do to the code that is open. */
static CodeChange change_at(const Segmenter *segmenter, size_t offset, size_t *length) {
    const Code *code = &segmenter->code;
    const char *at = segmenter->site.text.bytes + offset;
    *length = *at == '\n' ? 1 : count_while(at, (const char[]){*at, '\0'});
    const char *after = at + *length + count_while(at + *length, " \t\r");
    if (*at == '\n')
        return code->is_fence                 ? KEEPS_CODE
               : needs_text(segmenter, after) ? NEEDS_TEXT
               : *after == '\n'               ? BREAKS_SPAN
                                              : KEEPS_CODE;
    if (needs_text(segmenter, code->is_fence ? after : at + *length))
        return NEEDS_TEXT;
    if (code->is_fence)
        return *at == code->sign && *length >= code->length && starts_line(segmenter, offset) &&
                       (*after == '\n' || *after == '<' || !*after)
                   ? CLOSES_CODE
                   : KEEPS_CODE;
    if (*at == code->sign && *length == code->length)
        return faces_forward(at, *length) ? REOPENS_SPAN : CLOSES_CODE;
    Match fence = opens_fence(segmenter, offset, *length);
    return fence == MATCH_MORE ? NEEDS_TEXT : fence == MATCH_TAG ? BREAKS_SPAN : KEEPS_CODE;
}

Match ct_code_step(Segmenter *segmenter, size_t *offset) {
    char sign = segmenter->site.text.bytes[*offset];
    size_t length;
    CodeChange change = change_at(segmenter, *offset, &length);
    if (change == NEEDS_TEXT)
        return MATCH_MORE;
    if (change == BREAKS_SPAN && sign != '\n')
        segmenter->code = (Code){.sign = sign, .is_fence = true, .length = length};
    else if (change == REOPENS_SPAN || (!segmenter->code.sign && sign == '`'))
        segmenter->code = (Code){.sign = sign, .start = *offset, .length = length};
    else if (change != KEEPS_CODE)
        segmenter->code = (Code){0};
    *offset += length;
    return MATCH_NONE;
}

static Match find_end(Segmenter *segmenter, size_t offset) {
    Code *code = &segmenter->code;
    ct_text text = segmenter->site.text;
    /* An end that was found may have been inside a command, which has been passed since. */
    code->closes &= code->probe > offset;
    code->probe = code->probe > offset ? code->probe : offset;
    for (size_t length; !code->closes; code->probe += length) {
        code->probe += ct_scan_any(text.bytes + code->probe, text.length - code->probe, "`~\n");
        if (code->probe == text.length)
            return segmenter->site.is_last ? MATCH_NONE : MATCH_MORE;
        CodeChange change = change_at(segmenter, code->probe, &length);
        if (change != KEEPS_CODE && change != CLOSES_CODE)
            return change == NEEDS_TEXT ? MATCH_MORE : MATCH_NONE;
        code->closes = change == CLOSES_CODE;
    }
    return MATCH_TAG;
}

Match ct_code_closes(Segmenter *segmenter, size_t offset) {
    Match match = find_end(segmenter, offset);
    if (match == MATCH_NONE && !segmenter->code.is_fence)
        segmenter->code = (Code){0};
    return match;
}

/* ---- A span that stands alone ---- */

bool ct_span_starts_line(const Segmenter *segmenter) {
    const char *text = segmenter->site.text.bytes, *end = text + segmenter->code.start, *line = end;
    while (line > text + segmenter->tag_end && line[-1] != '\n' && end - line <= LONGEST_LABEL)
        line--;
    if (end - line > LONGEST_LABEL)
        return false;
    while (end > line && strchr(" \t*_~", end[-1]))
        end--;
    if ((end > line && end[-1] == ':') || (end - line >= 3 && memcmp(end - 3, "：", 3) == 0))
        return true;
    for (; line < end; line += end - line >= 3 && memcmp(line, "•", 3) == 0 ? 3 : 1)
        if (!strchr(" \t*_~>#+-.)", *line) && !isdigit((unsigned char)*line) &&
            strncmp(line, "•", 3) != 0)
            return false;
    return true;
}

Match ct_span_ends_line(const Segmenter *segmenter) {
    const char *at = segmenter->site.text.bytes + segmenter->code.probe;
    at += count_while(at, " \t\r*_~.;");
    at += strncmp(at, "。", 3) == 0 ? 3 + count_while(at + 3, " \t\r*_~") : 0;
    return needs_text(segmenter, at)           ? MATCH_MORE
           : *at == '\n' || *at == '<' || !*at ? MATCH_TAG
                                               : MATCH_NONE;
}

/* ---- Diagrams ---- */

Match ct_match_diagram(const Segmenter *segmenter, size_t offset, Tag *tag) {
    const ct_value opener = LITERAL("```mermaid");
    const char *text = segmenter->site.text.bytes, *at = text + offset;
    while (at - (text + offset) < (ptrdiff_t)size_of(opener) &&
           *at == opener.as.bytes[at - (text + offset)])
        at++;
    bool is_whole = at == text + offset + size_of(opener);
    at += is_whole ? count_while(at, " \t\r") : 0;
    if (segmenter->code.is_fence || !starts_line(segmenter, offset))
        return MATCH_NONE;
    if (needs_text(segmenter, at))
        return MATCH_MORE;
    return is_whole && *at == '\n' &&
                   ct_syntax_tag(&segmenter->site, opener, offset, (size_t)(at + 1 - text), tag)
               ? MATCH_TAG
               : MATCH_NONE;
}
