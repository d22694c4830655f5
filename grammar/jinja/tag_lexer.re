/* The lexer inside a tag: names, literals and operators. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"
#include "runtime/habits.h"
#include "runtime/number.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

/*!include:re2c "common.re" */

/* Letters outside ASCII would make the automaton huge, so they are looked up instead. */
static const char *end_of_name(const char *start, const char *at) {
    for (const char *next = at; *at && ct_is_name_character(utf8_next(&next), at == start);)
        at = next;
    return at;
}

/* Jinja reserves no word: each is a keyword only where a name could not stand. */
static bool is_keyword_here(const Lexer *lexer, int keyword) {
    if (lexer->after_operand && lexer->in_test_name)
        return keyword == TOKEN_ELSE || keyword == TOKEN_AND || keyword == TOKEN_OR ;
    if (keyword == TOKEN_NOT)
        return lexer->previous != TOKEN_DOT && lexer->previous != TOKEN_PIPE;
    if ((keyword == TOKEN_WITH_CONTEXT || keyword == TOKEN_WITHOUT_CONTEXT) &&
        (lexer->previous == TOKEN_COMMA || lexer->previous == TOKEN_IMPORT))
        return true;
    return lexer->after_operand;
}

static int word_token(Lexer *lexer, const char *start, int keyword) {
    const char *end = lexer->cursor;
    if (*end & 0x80)
        lexer->cursor = end_of_name(start, end);
    return keyword != TOKEN_NAME && lexer->cursor == end && is_keyword_here(lexer, keyword) ? keyword : TOKEN_NAME;
}

/* A keyword of two words; where it is none, the first word stands alone. */
static int phrase_token(Lexer *lexer, const char *start, int keyword) {
    if (end_of_name(start, lexer->cursor) == lexer->cursor && is_keyword_here(lexer, keyword))
        return keyword;
    lexer->cursor = end_of_name(start, start);
    return word_token(lexer, start, keyword == TOKEN_NOT_IN ? TOKEN_NOT : TOKEN_NAME);
}

static int refuse_character(Lexer *lexer, const Token *token, const char *start) {
    const char *end = start;
    int32_t code = utf8_next(&end);
    if (code > 0xff00 && code < 0xff5f)
        return SYNTAX_ERROR(lexer, token->place, "unexpected full-width '%.3s'; did you mean '%c'?", start, code - 0xfee0);
    if (code >= 0x2018 && code <= 0x201d)
        return SYNTAX_ERROR(lexer, token->place, "unexpected curly quote %.3s; a string takes straight quotes", start);
    if (!ct_is_printable(code))
        return SYNTAX_ERROR(lexer, token->place, "unexpected character U+%04X", code);
    ct_fail_as(lexer->run, CT_ERROR_SYNTAX, "unexpected character '%.*s'", (int)(end - start), start);
    ct_advise_on_sign(lexer->run, start);
    return ct_lexer_fail(lexer, token->place);
}

static int open_bracket(Lexer *lexer, const Token *token, int type) {
    if (++lexer->brackets <= lexer->run->limits.nesting)
        return type == TOKEN_LEFT_PAREN && lexer->previous == TOKEN_TAG_CALL ? TOKEN_CALLER_PAREN : type;
    ct_fail_limit(lexer->run, "the nesting of brackets passes", lexer->run->limits.nesting, "nesting");
    return ct_lexer_fail(lexer, token->place);
}

static int close_bracket(Lexer *lexer, int type) {
    lexer->brackets -= lexer->brackets > 0;
    return type;
}

static int literal(Lexer *lexer, Token *token, int type, ct_value value) {
    token->value = value;
    return ct_failed(value) ? ct_lexer_fail(lexer, token->place) : type;
}

static int integer(Lexer *lexer, Token *token, const char *digits, int base) {
    return literal(lexer, token, TOKEN_NUMBER,
                   ct_parse_digits(lexer->run, digits, (size_t)(lexer->cursor - digits), base, false));
}

static int real(Lexer *lexer, Token *token, const char *start) {
    /* `rows.0.1` is two indexes. */
    if (start[-1] == '.') {
        lexer->cursor = start + strspn(start, "0123456789_");
        return integer(lexer, token, start, 10);
    }
    return literal(lexer, token, TOKEN_NUMBER, ct_float(ct_parse_real(start, (size_t)(lexer->cursor - start))));
}

static int string(Lexer *lexer, Token *token, const char *start) {
    const char stops[] = {*start, '\\', '\0'}, *at = start + 1;
    while (at < lexer->limit && *(at += ct_scan_any(at, (size_t)(lexer->limit - at), stops)) == '\\')
        at += 1 + (at + 1 < lexer->limit);
    if (at == lexer->limit)
        return SYNTAX_ERROR(lexer, token->place, "this string is never closed; expected %c", *start);
    lexer->cursor = at + 1;
    if (UNLIKELY(lexer->syntax) && memchr(start, '\n', (size_t)(at - start))) {
        /* The closing quote comes along, since an escape may look ahead. */
        ct_value text = ct_with_newlines(lexer, start + 1, at + 1);
        return literal(lexer, token, TOKEN_STRING, ct_failed(text) ? text : ct_unescape(lexer, text.as.bytes, end_of(text) - 1));
    }
    return literal(lexer, token, TOKEN_STRING, ct_unescape(lexer, start + 1, at));
}

static int other_token(Lexer *lexer, const Token *token, const char *start) {
    if (start == lexer->limit)
        return SYNTAX_ERROR(lexer, lexer->opened, "this tag is never closed; expected '%s'", ct_closing_delimiter(lexer));
    lexer->cursor = end_of_name(start, start);
    return lexer->cursor > start ? TOKEN_NAME : refuse_character(lexer, token, start);
}

/* What ends a tag of this mode. In any other it is only its first character, as `}}` is inside
 * brackets. */
static int tag_end(Lexer *lexer, const char *start, LexerMode mode) {
    if (mode == lexer->mode && !lexer->syntax && !(mode == IN_EXPRESSION && lexer->brackets)) {
        ct_lexer_close_tag(lexer, *start, mode == IN_STATEMENT);
        return mode == IN_STATEMENT ? TOKEN_END_TAG : TOKEN_END_PRINT;
    }
    lexer->cursor = start + 1;
    switch (*start) {
    case '}': return close_bracket(lexer, TOKEN_RIGHT_BRACE);
    case '-': return TOKEN_MINUS;
    case '+': return TOKEN_PLUS;
    case '%': return TOKEN_PERCENT;
    default: return TOKEN_GREATER;
    }
}

static int lex_token(Lexer *lexer, Token *token) {
    const char *start = lexer->cursor, *marker;
    /*!local:re2c
        re2c:define:YYCURSOR = "lexer->cursor";

        digits = [0-9] ("_"? [0-9])*;
        exponent = 'e' sign? digits;

        "if"                        { return word_token(lexer, start, TOKEN_IF); }
        "else"                      { return word_token(lexer, start, TOKEN_ELSE); }
        "and"                       { return word_token(lexer, start, TOKEN_AND); }
        "or"                        { return word_token(lexer, start, TOKEN_OR); }
        "not"                       { return word_token(lexer, start, TOKEN_NOT); }
        "in"                        { return word_token(lexer, start, TOKEN_IN); }
        "is"                        { return word_token(lexer, start, TOKEN_IS); }
        "as"                        { return word_token(lexer, start, TOKEN_AS); }
        "import"                    { return word_token(lexer, start, TOKEN_IMPORT); }
        "recursive"                 { return word_token(lexer, start, TOKEN_RECURSIVE); }
        "scoped"                    { return word_token(lexer, start, TOKEN_SCOPED); }
        "required"                  { return word_token(lexer, start, TOKEN_REQUIRED); }
        "not" space+ "in"           { return phrase_token(lexer, start, TOKEN_NOT_IN); }
        "ignore" space+ "missing"   { return phrase_token(lexer, start, TOKEN_IGNORE_MISSING); }
        "with" space+ "context"     { return phrase_token(lexer, start, TOKEN_WITH_CONTEXT); }
        "without" space+ "context"  { return phrase_token(lexer, start, TOKEN_WITHOUT_CONTEXT); }
        word                        { return word_token(lexer, start, TOKEN_NAME); }

        [1-9] ("_"? [0-9])* | "0" ("_"? "0")* { return integer(lexer, token, start, 10); }
        '0b' ("_"? [01])+           { return integer(lexer, token, start + 2, 2); }
        '0o' ("_"? [0-7])+          { return integer(lexer, token, start + 2, 8); }
        '0x' ("_"? [0-9a-fA-F])+    { return integer(lexer, token, start + 2, 16); }
        digits ("." digits exponent? | exponent) { return real(lexer, token, start); }
        ["']                        { return string(lexer, token, start); }

        "-"? "}}"   { return tag_end(lexer, start, IN_EXPRESSION); }
        sign? "%}"  { return tag_end(lexer, start, IN_STATEMENT); }
        ">>"        { return tag_end(lexer, start, IN_ANGLES); }

        "("  { return open_bracket(lexer, token, TOKEN_LEFT_PAREN); }
        "["  { return open_bracket(lexer, token, TOKEN_LEFT_BRACKET); }
        "{"  { return open_bracket(lexer, token, TOKEN_LEFT_BRACE); }
        ")"  { return close_bracket(lexer, TOKEN_RIGHT_PAREN); }
        "]"  { return close_bracket(lexer, TOKEN_RIGHT_BRACKET); }
        "}"  { return close_bracket(lexer, TOKEN_RIGHT_BRACE); }
        "+"  { return TOKEN_PLUS; }
        "-"  { return TOKEN_MINUS; }
        "*"  { return TOKEN_STAR; }
        "**" { return TOKEN_STAR_STAR; }
        "/"  { return TOKEN_SLASH; }
        "//" { return TOKEN_SLASH_SLASH; }
        "%"  { return TOKEN_PERCENT; }
        "~"  { return TOKEN_TILDE; }
        "==" { return TOKEN_EQUAL; }
        "!=" { return TOKEN_NOT_EQUAL; }
        "<"  { return TOKEN_LESS; }
        "<=" { return TOKEN_LESS_EQUAL; }
        ">"  { return TOKEN_GREATER; }
        ">=" { return TOKEN_GREATER_EQUAL; }
        "="  { return TOKEN_ASSIGN; }
        "."  { return TOKEN_DOT; }
        ","  { return TOKEN_COMMA; }
        ":"  { return TOKEN_COLON; }
        "|"  { return TOKEN_PIPE; }

        * { return other_token(lexer, token, start); }
    */
}

static bool ends_operand(int type) {
    static const bool ends[MOST_TOKENS] = {
        [TOKEN_NAME] = true, [TOKEN_STRING] = true, [TOKEN_NUMBER] = true,
        [TOKEN_RIGHT_PAREN] = true, [TOKEN_RIGHT_BRACKET] = true, [TOKEN_RIGHT_BRACE] = true,
        [TOKEN_IGNORE_MISSING] = true, [TOKEN_SCOPED] = true,
    };
    return type != TOKEN_ERROR && ends[type];
}

static int remembered(Lexer *lexer, int type) {
    if (type == TOKEN_IS)
        lexer->in_test_name = true;
    else if (lexer->in_test_name)
        lexer->in_test_name = type == TOKEN_DOT || (!lexer->after_operand && (type == TOKEN_NAME || type == TOKEN_NOT));
    lexer->after_operand = ends_operand(type);
    return lexer->previous = type;
}

int ct_lex_tag(Lexer *lexer, Token *token) {
    int end = UNLIKELY(lexer->syntax) ? ct_lex_delimited_end(lexer, token) : TOKEN_END;
    if (end != TOKEN_END)
        return remembered(lexer, end);
    const char *start = lexer->cursor + (*lexer->cursor == ' ');
    if (UNLIKELY((signed char)*start <= ' '))
        start = skip_space(start, lexer->limit);
    lexer->cursor = start;
    token->place = ct_lexer_place(lexer, start);
    token->start = source_offset(lexer, start);
    int type = lex_token(lexer, token);
    token->end = source_offset(lexer, lexer->cursor);
    if (type == TOKEN_END_TAG || type == TOKEN_END_PRINT) {
        token->value = make_string(start + (*start == '-' || *start == '+'), 2, 0);
        token->end = source_offset(lexer, end_of(token->value));
    } else if (type != TOKEN_STRING && type != TOKEN_NUMBER) {
        token->value = make_string(start, (size_t)(lexer->cursor - start), 0);
    }
    return remembered(lexer, type);
}
