/* Markdown's code spans and fences, as far as a reply needs them: a spell in one is text. */
#include "grammar/reply.h"

#include "runtime/scan.h"

/* How far a decision may look ahead, since each piece of a stream repeats it. */
enum {
    LOOKAHEAD = 256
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

static bool is_cut(const ReplyLexer *lexer, const char *at) {
    return at >= lexer->site.text.bytes + lexer->site.text.length && !lexer->site.is_last;
}

/* A fence may be indented, as in a list, and may come straight after a tag. */
static bool starts_line(const ReplyLexer *lexer, size_t offset) {
    const char *text = lexer->site.text.bytes;
    while (offset > lexer->tag_end && (text[offset - 1] == ' ' || text[offset - 1] == '\t'))
        offset--;
    return offset <= lexer->tag_end || text[offset - 1] == '\n';
}

/* Whether a run of marks opens a fence. With a backtick later on its line, it opens a span. */
static Match opens_fence(const ReplyLexer *lexer, size_t offset, size_t length) {
    const char *start = lexer->site.text.bytes + offset, *at = start + length;
    if (length < 3 || !starts_line(lexer, offset))
        return MATCH_NONE;
    while (at - start < LOOKAHEAD && *at && *at != '\n' && *at != '`')
        at++;
    return is_cut(lexer, at) ? MATCH_MORE : *at == '`' ? MATCH_NONE : MATCH_TAG;
}

typedef enum Effect {
    KEEPS_CODE,
    CLOSES_CODE,
    BREAKS_SPAN,
    NEEDS_TEXT
} Effect;

/* What the bytes at `offset` do to the code that is open. */
static Effect effect_at(const ReplyLexer *lexer, size_t offset, size_t *length) {
    const Code *code = &lexer->code;
    const char *at = lexer->site.text.bytes + offset;
    *length = *at == '\n' ? 1 : count_while(at, (const char[]){*at, '\0'});
    const char *after = at + *length + count_while(at + *length, " \t\r");
    if (*at == '\n')
        return code->is_fence         ? KEEPS_CODE
               : is_cut(lexer, after) ? NEEDS_TEXT
               : *after == '\n'       ? BREAKS_SPAN
                                      : KEEPS_CODE;
    if (is_cut(lexer, code->is_fence ? after : at + *length))
        return NEEDS_TEXT;
    if (code->is_fence)
        return *at == code->mark && *length >= code->length && starts_line(lexer, offset) &&
                       (*after == '\n' || *after == '<' || !*after)
                   ? CLOSES_CODE
                   : KEEPS_CODE;
    if (*at == code->mark && *length == code->length)
        return CLOSES_CODE;
    Match fence = opens_fence(lexer, offset, *length);
    return fence == MATCH_MORE ? NEEDS_TEXT : fence == MATCH_TAG ? BREAKS_SPAN : KEEPS_CODE;
}

Match ct_code_step(ReplyLexer *lexer, size_t *offset) {
    char mark = lexer->site.text.bytes[*offset];
    size_t length;
    Effect effect = effect_at(lexer, *offset, &length);
    if (effect == NEEDS_TEXT)
        return MATCH_MORE;
    if (effect == BREAKS_SPAN && mark != '\n')
        lexer->code = (Code){.mark = mark, .is_fence = true, .length = length};
    else if (effect != KEEPS_CODE)
        lexer->code = (Code){0};
    else if (!lexer->code.mark && mark == '`')
        lexer->code = (Code){.mark = mark, .length = length};
    *offset += length;
    return MATCH_NONE;
}

Match ct_code_closes(ReplyLexer *lexer, size_t offset) {
    Code *code = &lexer->code;
    ct_text text = lexer->site.text;
    code->probe = code->probe > offset ? code->probe : offset;
    for (size_t length; !code->closes; code->probe += length) {
        code->probe += ct_scan_any(text.bytes + code->probe, text.length - code->probe, "`~\n");
        if (code->probe == text.length)
            return lexer->site.is_last ? MATCH_NONE : MATCH_MORE;
        Effect effect = effect_at(lexer, code->probe, &length);
        if (effect == NEEDS_TEXT || effect == BREAKS_SPAN)
            return effect == NEEDS_TEXT ? MATCH_MORE : MATCH_NONE;
        code->closes = effect == CLOSES_CODE;
    }
    return MATCH_TAG;
}

Match ct_match_diagram(const ReplyLexer *lexer, size_t offset, Tag *tag) {
    const ct_value opener = LITERAL("```mermaid");
    const char *text = lexer->site.text.bytes, *at = text + offset;
    while (at - (text + offset) < (ptrdiff_t)size_of(opener) &&
           *at == opener.as.bytes[at - (text + offset)])
        at++;
    bool is_whole = at == text + offset + size_of(opener);
    at += is_whole ? count_while(at, " \t\r") : 0;
    if (lexer->code.is_fence || !starts_line(lexer, offset))
        return MATCH_NONE;
    if (is_cut(lexer, at))
        return MATCH_MORE;
    return is_whole && *at == '\n' &&
                   ct_syntax_tag(&lexer->site, opener, offset, (size_t)(at + 1 - text), tag)
               ? MATCH_TAG
               : MATCH_NONE;
}
