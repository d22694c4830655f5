/* The lexer between tags: text, comments, raw blocks, white space control and tags' names. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"
#include "runtime/habits.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

/*!include:re2c "common.re" */

static Opening match_opener(const char *cursor, const char **end) {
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

const char *ct_trim_before(const Lexer *lexer, const char *start, const char *tag, char sign, bool is_block) {
    if (sign == '-')
        return skip_space_back(start, tag);
    if (sign == '+' || !is_block || !lexer->options->lstrip_blocks)
        return tag;
    const char *indent = tag;
    for (const char *at = tag; indent > start && indent[-1] != '\n' && is_space(utf8_previous(&at));)
        indent = at;
    return indent == lexer->source.bytes || indent[-1] == '\n' ? indent : tag;
}

static int text_token(Lexer *lexer, Token *token, const char *start, const char *end) {
    token->place = ct_lexer_place(lexer, start);
    token->start = source_offset(lexer, start);
    token->end = source_offset(lexer, end);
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
            text_token(lexer, token, start, ct_trim_before(lexer, start, at, at[2], true));
            return TOKEN_EXACT_TEXT;
        }
    }
    return SYNTAX_ERROR(lexer, ct_lexer_place(lexer, opener), "this 'raw' is never closed; expected {%% endraw %%}");
}

typedef struct Statement {
    char name[16];
    int token;
    unsigned lacked_by; /* dialects */
} Statement;

enum { ONLY_CHAT = ~(1 << CT_DIALECT_CHAT) & 0xff, ONLY_AGENT = ~(1 << CT_DIALECT_AGENT) & 0xff };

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
    {"message", TOKEN_TAG_MESSAGE, ONLY_AGENT}, {"endmessage", TOKEN_TAG_ENDMESSAGE, ONLY_AGENT},
    {"messages", TOKEN_TAG_MESSAGES, ONLY_AGENT},
    {"optional", TOKEN_TAG_OPTIONAL, ONLY_AGENT}, {"endoptional", TOKEN_TAG_ENDOPTIONAL, ONLY_AGENT},
};

static int refuse_statement(Lexer *lexer, const Token *name) {
    Suggestion suggestion = {.wanted = name->value};
    for (const Statement *known = statements; known < statements + COUNT_OF(statements); known++)
        if (!(known->lacked_by & 1U << lexer->options->dialect))
            ct_suggest(&suggestion, make_string(known->name, strlen(known->name), 0));
    ct_suggest(&suggestion, LITERAL("raw"));
    ct_suggest_for_habit(&suggestion, HABIT_TAG);
    if (string_is(name->value, "endraw"))
        return SYNTAX_ERROR(lexer, name->place, "this 'endraw' closes nothing");
    ct_fail_as(lexer->run, CT_ERROR_SYNTAX, "unknown tag '%.*s'", STRING_ARGS(name->value));
    ct_error_suggest(lexer->run, &suggestion);
    return ct_lexer_fail(lexer, name->place);
}

/* `{%` and the tag's name are one token, which is what lets the grammar nest with one token of
 * lookahead. */
int ct_lex_statement(Lexer *lexer, Token *token) {
    lexer->mode = IN_STATEMENT;
    lexer->after_operand = false;
    int type = ct_lex_tag(lexer, token);
    token->start = source_offset(lexer, lexer->tag_start);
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

/* The bytes that anything but text can start with. */
static const char *triggers(const Lexer *lexer) {
    if (!has_agent_names(lexer->options->dialect))
        return "{";
    if (lexer->options->stage == CT_PROMPT)
        return "{<$\\[]-_";
    return lexer->fence ? "{<$\\[]-_\n" : "{<$\\[]-_`";
}

static Opening match_opening(Lexer *lexer, const char *at, const char *limit, const char **end) {
    ct_dialect dialect = lexer->options->dialect;
    int addition = TOKEN_TEXT;
    *end = at + 1;
    if (dialect != CT_DIALECT_JINJA && dialect != CT_DIALECT_CHAT)
        addition = ct_match_addition(lexer, at, end);
    if (*end > limit)
        *end = at + 1;
    else if (addition == TOKEN_SPELL)
        return OPENS_SPELL;
    else if (addition != TOKEN_TEXT)
        return addition == TOKEN_REFERENCE ? OPENS_REFERENCE : OPENS_ANGLES;
    return lexer->site.has_jinja ? match_opener(at, end) : OPENS_NOTHING;
}

static const char *find_trigger(const char *at, const char *limit, const char *set) {
    if (set[1])
        return at + ct_scan_any(at, (size_t)(limit - at), set);
    const char *found = memchr(at, set[0], (size_t)(limit - at));
    return found ? found : limit;
}

/* Finds the next tag from the cursor, and notes its opening; or else gives `limit`. */
static const char *find_opening(Lexer *lexer, const char *limit) {
    const char *set = triggers(lexer);
    for (const char *at = lexer->cursor; (at = find_trigger(at, limit, set)) < limit; at = lexer->opening_end)
        if ((lexer->opening = match_opening(lexer, at, limit, &lexer->opening_end)) != OPENS_NOTHING)
            return at;
    return limit;
}

static int lex_reference(Lexer *lexer, Token *token, const char *start) {
    const char *end = lexer->cursor - 2;
    start += 2;
    if (lexer->site.has_jinja) {
        start += *start == '-';
        ct_lexer_close_tag(lexer, end[-1], false);
        end -= end[-1] == '-';
    }
    token->value = make_string(start, (size_t)(end - start), 0);
    return TOKEN_REFERENCE;
}

/* Inside a spell's attribute, the text ends where the value does. */
static const char *end_of_text(const Lexer *lexer) {
    return lexer->tag ? end_of(lexer->tag->attributes[lexer->tag->next_attribute - 1].value) : lexer->limit;
}

/* Steps to the next tag, and gives the end of the text before it. */
static const char *pass_text(Lexer *lexer, const char *limit) {
    const char *start = lexer->cursor, *tag = lexer->cursor = find_opening(lexer, limit);
    bool trims = lexer->site.has_jinja && lexer->opening != OPENS_NOTHING && lexer->opening != OPENS_ANGLES && lexer->opening != OPENS_SPELL;
    return trims ? ct_trim_before(lexer, start, tag, tag[2], tag[1] != '{') : tag;
}

int ct_lex_text(Lexer *lexer, Token *token) {
    if (UNLIKELY(lexer->syntax))
        return ct_lex_delimited_text(lexer, token);
    if (lexer->code)
        return ct_lex_code(lexer, token);
    for (const char *limit = end_of_text(lexer); lexer->cursor <= limit;) {
        const char *start = lexer->cursor, *text_end = lexer->opening ? start : pass_text(lexer, limit);
        if (text_end > start)
            return text_token(lexer, token, start, text_end);
        Opening opening = lexer->opening;
        const char *tag = lexer->cursor;
        Place place = ct_lexer_place(lexer, tag);
        token->place = place;
        token->start = source_offset(lexer, tag);
        token->end = source_offset(lexer, lexer->opening ? lexer->opening_end : tag);
        token->value = make_string(tag, opening == OPENS_NOTHING ? 0 : 2, 0);
        lexer->opened = place;
        if (opening == OPENS_NOTHING)
            return lexer->tag ? ct_lex_attribute(lexer, token) : TOKEN_END;
        lexer->opening = OPENS_NOTHING;
        lexer->cursor = lexer->opening_end;
        lexer->tag_start = tag;
        switch (opening) {
        case OPENS_EXPRESSION:
        case OPENS_ANGLES:
            lexer->mode = opening == OPENS_ANGLES ? IN_ANGLES : IN_EXPRESSION;
            return TOKEN_BEGIN_PRINT;
        case OPENS_STATEMENT: return ct_lex_statement(lexer, token);
        case OPENS_RAW: return lex_raw(lexer, token, tag);
        case OPENS_REFERENCE: return lex_reference(lexer, token, tag);
        case OPENS_SPELL: return ct_lex_spell(lexer, token);
        default:
            if (!skip_comment(lexer, tag))
                return TOKEN_ERROR;
        }
    }
    return SYNTAX_ERROR(lexer, lexer->opened, "this must end inside the attribute that it starts in");
}
