/* The lexer's steps for a template whose delimiters are not the usual ones: see ct_syntax. */
#include "grammar/grammar.h"
#include "grammar/lexer.h"
#include "runtime/output.h"
#include "runtime/unicode.h"

/* The end of a delimiter that stands at a place; NULL if it does not, or there is no such
 * delimiter. */
static const char *after(const char *at, const char *delimiter) {
    return at && delimiter && strncmp(at, delimiter, strlen(delimiter)) == 0
               ? at + strlen(delimiter)
               : NULL;
}

static const char *after_sign(const char *at) {
    return at + (*at == '-' || *at == '+');
}

/* The end of a whole tag that holds only this word, from just inside its opening delimiter. */
static const char *after_bare_tag(const Lexer *lexer, const char *at, const char *word) {
    at = at ? after(skip_space(after_sign(at), lexer->limit), word) : NULL;
    return at ? after(after_sign(skip_space(at, lexer->limit)), lexer->syntax->block_end) : NULL;
}

static void close_with_sign(Lexer *lexer, const char *end, const char *delimiter, bool is_block) {
    lexer->cursor = end;
    ct_lexer_close_tag(lexer, *(end - strlen(delimiter) - 1), is_block);
}

ct_value ct_with_newlines(const Lexer *lexer, const char *start, const char *end) {
    const char *newline = lexer->syntax->newline;
    if (!newline || !memchr(start, '\n', (size_t)(end - start)))
        return make_string(start, (size_t)(end - start), 0);
    size_t position = output_size(lexer->run);
    for (const char *at = start; at < end; at++)
        *at == '\n' ? write_text(lexer->run, newline) : write_byte(lexer->run, *at);
    return ct_capture(lexer->run, position, 0);
}

/* ---- Between tags ---- */

typedef struct Delimiter {
    Opening opening;
    bool is_line;
    const char *start, *end; /* of the delimiter, with the indent that a line's prefix takes */
} Delimiter;

static void consider(Delimiter *best, Delimiter other) {
    if (other.end && (!best->end || other.end > best->end))
        *best = other;
}

static Delimiter opener_at(const Lexer *lexer, const char *at) {
    const ct_syntax *syntax = lexer->syntax;
    bool starts_line = at == lexer->source.bytes || at[-1] == '\n',
         starts_space = starts_line || !strchr(" \t\v", at[-1]);
    const char *indented = starts_space ? at + strspn(at, " \t\v") : NULL;
    Delimiter best = {.start = at};
    consider(&best, (Delimiter){OPENS_EXPRESSION, false, at, after(at, syntax->variable_start)});
    consider(&best, (Delimiter){OPENS_STATEMENT, false, at, after(at, syntax->block_start)});
    consider(&best, (Delimiter){OPENS_COMMENT, false, at, after(at, syntax->comment_start)});
    Delimiter line = {.start = at};
    consider(&line, (Delimiter){OPENS_STATEMENT, true, at,
                                starts_line ? after(indented, syntax->line_statement) : NULL});
    consider(&line, (Delimiter){OPENS_COMMENT, true, at, after(indented, syntax->line_comment)});
    /* A longer delimiter that starts with the prefix wins. */
    if (line.end && (indented == at || opener_at(lexer, indented).end <= line.end))
        consider(&best, line);
    return best;
}

/* Gives the text up to a tag, less the white space that the tag takes. */
static int text_before(Lexer *lexer, Token *token, const char *start, Delimiter opener, int type) {
    const char *end = opener.end ? ct_trim_before(lexer, start, opener.start, *opener.end,
                                                  opener.opening != OPENS_EXPRESSION)
                                 : opener.start;
    token->place = ct_lexer_place(lexer, start);
    token->start = source_offset(lexer, start);
    token->end = source_offset(lexer, end);
    token->value = ct_with_newlines(lexer, start, end);
    return ct_failed(token->value) ? TOKEN_ERROR : type;
}

static int lex_raw(Lexer *lexer, Token *token, const char *opened) {
    close_with_sign(lexer, opened, lexer->syntax->block_end, false);
    for (const char *start = lexer->cursor, *at = start; at < lexer->limit; at++) {
        const char *inside = after(at, lexer->syntax->block_start),
                   *end = after_bare_tag(lexer, inside, "endraw");
        if (end) {
            close_with_sign(lexer, end, lexer->syntax->block_end, true);
            return text_before(lexer, token, start, (Delimiter){OPENS_STATEMENT, false, at, inside},
                               TOKEN_EXACT_TEXT);
        }
    }
    return SYNTAX_ERROR(lexer, lexer->opened, "this 'raw' is never closed; expected 'endraw'");
}

static bool skip_comment(Lexer *lexer, Delimiter opener) {
    const char *closer = opener.is_line ? "\n" : lexer->syntax->comment_end;
    const char *end =
        memmem(lexer->cursor, (size_t)(lexer->limit - lexer->cursor), closer, strlen(closer));
    if (opener.is_line)
        lexer->cursor = end ? end : lexer->limit;
    else if (end)
        close_with_sign(lexer, end + strlen(closer), end > lexer->cursor ? closer : closer + 1,
                        true);
    else
        SYNTAX_ERROR(lexer, lexer->opened, "this comment is never closed; expected '%s'", closer);
    return !lexer->run->failed;
}

int ct_lex_delimited_text(Lexer *lexer, Token *token) {
    for (;;) {
        const char *start = lexer->cursor;
        Delimiter opener = opener_at(lexer, start);
        while (!opener.end && opener.start < lexer->limit)
            opener = opener_at(lexer, opener.start + 1);
        lexer->cursor = opener.start;
        int type = text_before(lexer, token, start, opener, TOKEN_TEXT);
        if (token->end > token->start || type == TOKEN_ERROR)
            return type;
        lexer->opened = token->place = ct_lexer_place(lexer, lexer->tag_start = opener.start);
        if (!opener.end)
            return TOKEN_END;
        lexer->cursor = after_sign(opener.end);
        lexer->is_line = opener.is_line;
        token->value = make_string(opener.start, (size_t)(opener.end - opener.start), 0);
        const char *raw = opener.opening == OPENS_STATEMENT && !opener.is_line
                              ? after_bare_tag(lexer, opener.end, "raw")
                              : NULL;
        if (opener.opening == OPENS_STATEMENT)
            return raw ? lex_raw(lexer, token, raw) : ct_lex_statement(lexer, token);
        if (opener.opening == OPENS_EXPRESSION) {
            lexer->mode = IN_EXPRESSION;
            return TOKEN_BEGIN_PRINT;
        }
        if (!skip_comment(lexer, opener))
            return TOKEN_ERROR;
    }
}

/* ---- Inside a tag ---- */

/* A line's statement takes the blank lines after it. */
static const char *end_of_line(const Lexer *lexer) {
    const char *end = skip_space(lexer->cursor, lexer->limit);
    if (end == lexer->limit)
        return end;
    while (end > lexer->cursor && end[-1] != '\n')
        end--;
    return end > lexer->cursor ? end : NULL;
}

int ct_lex_delimited_end(Lexer *lexer, Token *token) {
    bool is_block = lexer->mode == IN_STATEMENT;
    const char *delimiter = is_block ? lexer->syntax->block_end : lexer->syntax->variable_end;
    const char *start = lexer->is_line ? lexer->cursor : skip_space(lexer->cursor, lexer->limit);
    const char *signed_end =
        *start == '-' || (*start == '+' && is_block) ? after(start + 1, delimiter) : NULL;
    const char *end = signed_end;
    if (lexer->is_line)
        end = end_of_line(lexer);
    else if (!signed_end)
        end = after(start, delimiter);
    if (!end || lexer->brackets)
        return TOKEN_END;
    *token = (Token){ct_lexer_place(lexer, start), source_offset(lexer, start),
                     source_offset(lexer, end),
                     lexer->is_line ? LITERAL("the end of the line")
                                    : make_string(start, (size_t)(end - start), 0)};
    lexer->cursor = end;
    ct_lexer_close_tag(lexer, signed_end && !lexer->is_line ? *start : '\0',
                       is_block && !lexer->is_line);
    return is_block ? TOKEN_END_TAG : TOKEN_END_PRINT;
}
