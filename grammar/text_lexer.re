/* The lexer between tags: text, comments, raw blocks, white space control and tags' names. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

/*!include:re2c "common.re" */

typedef enum Opener { OPENS_NOTHING, OPENS_EXPRESSION, OPENS_STATEMENT, OPENS_COMMENT, OPENS_RAW } Opener;

static Opener match_opener(const char *cursor, const char **end) {
    const char *marker;
    /*!re2c
        "{{" sign?                              { *end = cursor; return OPENS_EXPRESSION; }
        "{%" sign?                              { *end = cursor; return OPENS_STATEMENT; }
        "{#" sign?                              { *end = cursor; return OPENS_COMMENT; }
        "{%" sign? space* "raw" space* "-"? "%}" { *end = cursor; return OPENS_RAW; }
        *                                       { return OPENS_NOTHING; }
    */
}

/* The end of the `{% endraw %}` at `cursor`, or NULL. */
static const char *match_raw_end(const char *cursor) {
    const char *marker;
    /*!re2c
        "{%" sign? space* "endraw" space* sign? "%}" { return cursor; }
        *                                            { return NULL; }
    */
}

/* Where text ends once the tag at `tag` has taken the white space that it is owed. */
static const char *trim_before(const Lexer *lexer, const char *start, const char *tag) {
    if (tag[2] == '-')
        return skip_space_back(start, tag);
    if (tag[2] == '+' || tag[1] == '{' || !lexer->options->lstrip_blocks)
        return tag;
    const char *indent = tag;
    for (const char *at = tag; indent > start && indent[-1] != '\n' && is_space(utf8_previous(&at));)
        indent = at;
    return indent == lexer->source.bytes || indent[-1] == '\n' ? indent : tag;
}

static int text_token(Lexer *lexer, Token *token, const char *start, const char *end) {
    token->place = ct_lexer_place(lexer, start);
    token->value = make_string(start, (size_t)(end - start), 0);
    return TOKEN_TEXT;
}

static bool skip_comment(Lexer *lexer, const char *opener) {
    const char *start = lexer->cursor;
    const char *close = ct_find(start, (size_t)(lexer->limit - start), "#}", 2);
    if (!close) {
        /* Jinja lets an opener at the very end pass. */
        if (start < lexer->limit)
            SYNTAX_ERROR(lexer, ct_lexer_place(lexer, opener), "this comment is never closed; expected '#}'");
        return start == lexer->limit;
    }
    lexer->cursor = close + 2;
    ct_lexer_close_tag(lexer, close > start ? close[-1] : '\0', true);
    return true;
}

static int lex_raw(Lexer *lexer, Token *token, const char *opener) {
    ct_lexer_close_tag(lexer, lexer->cursor[-3], false);
    const char *start = lexer->cursor;
    for (const char *at = start; (at = memchr(at, '{', (size_t)(lexer->limit - at))); at++) {
        const char *end = match_raw_end(at);
        if (end) {
            lexer->cursor = end;
            ct_lexer_close_tag(lexer, end[-3], true);
            return text_token(lexer, token, start, trim_before(lexer, start, at));
        }
    }
    return SYNTAX_ERROR(lexer, ct_lexer_place(lexer, opener), "this 'raw' is never closed; expected {%% endraw %%}");
}

typedef struct Statement {
    char name[16];
    int token;
    unsigned lacked_by; /* dialects */
} Statement;

enum { ONLY_CHAT = ~(1 << CT_DIALECT_CHAT) & 0xff };

/* The commonest come first. */
static const Statement statements[] = {
    {"if", TOKEN_TAG_IF, 0}, {"endif", TOKEN_TAG_ENDIF, 0}, {"set", TOKEN_TAG_SET, 0},
    {"else", TOKEN_TAG_ELSE, 0}, {"elif", TOKEN_TAG_ELIF, 0}, {"for", TOKEN_TAG_FOR, 0},
    {"endfor", TOKEN_TAG_ENDFOR, 0}, {"macro", TOKEN_TAG_MACRO, 0}, {"endmacro", TOKEN_TAG_ENDMACRO, 0},
    {"endset", TOKEN_TAG_ENDSET, 0}, {"break", TOKEN_TAG_BREAK, 0}, {"continue", TOKEN_TAG_CONTINUE, 0},
    {"include", TOKEN_TAG_INCLUDE, 0}, {"import", TOKEN_TAG_IMPORT, 0}, {"from", TOKEN_TAG_FROM, 0},
    {"extends", TOKEN_TAG_EXTENDS, 0}, {"block", TOKEN_TAG_BLOCK, 0}, {"endblock", TOKEN_TAG_ENDBLOCK, 0},
    {"with", TOKEN_TAG_WITH, 0}, {"endwith", TOKEN_TAG_ENDWITH, 0}, {"call", TOKEN_TAG_CALL, 0},
    {"endcall", TOKEN_TAG_ENDCALL, 0}, {"filter", TOKEN_TAG_FILTER, 0}, {"endfilter", TOKEN_TAG_ENDFILTER, 0},
    {"autoescape", TOKEN_TAG_AUTOESCAPE, 0}, {"endautoescape", TOKEN_TAG_ENDAUTOESCAPE, 0},
    {"print", TOKEN_TAG_PRINT, 0}, {"do", TOKEN_TAG_DO, 1 << CT_DIALECT_CHAT},
    {"generation", TOKEN_TAG_GENERATION, ONLY_CHAT}, {"endgeneration", TOKEN_TAG_ENDGENERATION, ONLY_CHAT},
};

static int refuse_statement(Lexer *lexer, const Token *name) {
    Suggestion suggestion = {.wanted = name->value};
    for (const Statement *known = statements; known < statements + COUNT_OF(statements); known++)
        if (!(known->lacked_by & 1U << lexer->options->dialect))
            ct_suggest(&suggestion, make_string(known->name, strlen(known->name), 0));
    ct_suggest(&suggestion, LITERAL("raw"));
    if (string_is(name->value, "endraw"))
        return SYNTAX_ERROR(lexer, name->place, "this 'endraw' closes nothing");
    ct_fail_as(lexer->run, CT_ERROR_SYNTAX, "unknown tag '%.*s'", STRING_ARGS(name->value));
    ct_error_suggest(lexer->run, &suggestion);
    return ct_lexer_fail(lexer, name->place);
}

/* `{%` and the tag's name are one token, which is what lets the grammar nest with one token of
 * lookahead. */
static int lex_statement(Lexer *lexer, Token *token) {
    lexer->mode = IN_STATEMENT;
    lexer->after_operand = false;
    int type = ct_lex_tag(lexer, token);
    if (type != TOKEN_NAME)
        return type == TOKEN_ERROR ? type : SYNTAX_ERROR(lexer, token->place, "expected the name of a tag, such as 'if' or 'for'");
    size_t size = size_of(token->value);
    for (const Statement *known = statements; known < statements + COUNT_OF(statements); known++)
        if (size < sizeof known->name && !known->name[size] &&
            same_bytes(known->name, token->value.as.bytes, size) &&
            !(known->lacked_by & 1U << lexer->options->dialect))
            return known->token;
    return refuse_statement(lexer, token);
}

/* Finds the next tag from the cursor, or the end of the source. */
static const char *find_opener(const Lexer *lexer, Opener *opener, const char **end) {
    for (const char *at = lexer->cursor; (at = memchr(at, '{', (size_t)(lexer->limit - at))); at++)
        if ((*opener = match_opener(at, end)) != OPENS_NOTHING)
            return at;
    return lexer->limit;
}

int ct_lex_text(Lexer *lexer, Token *token) {
    for (;;) {
        Opener opener = OPENS_NOTHING;
        const char *start = lexer->cursor, *end = NULL, *tag = find_opener(lexer, &opener, &end);
        const char *text_end = opener == OPENS_NOTHING ? tag : trim_before(lexer, start, tag);
        lexer->cursor = tag;
        if (text_end > start)
            return text_token(lexer, token, start, text_end);
        token->place = lexer->opened = ct_lexer_place(lexer, tag);
        token->value = make_string(tag, opener == OPENS_NOTHING ? 0 : 2, 0);
        if (opener == OPENS_NOTHING)
            return TOKEN_END;
        lexer->cursor = end;
        switch (opener) {
        case OPENS_EXPRESSION:
            lexer->mode = IN_EXPRESSION;
            return TOKEN_BEGIN_PRINT;
        case OPENS_STATEMENT: return lex_statement(lexer, token);
        case OPENS_RAW: return lex_raw(lexer, token, tag);
        default:
            if (!skip_comment(lexer, tag))
                return TOKEN_ERROR;
        }
    }
}
