/* What the halves of the lexer share: places, errors, and the memory of the last token. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

Lexer ct_lexer(ct_run *run, const char *name, ct_text source, const ct_options *options) {
    return (Lexer){
        .run = run,
        .options = options,
        .name = name,
        .source = source,
        .cursor = source.bytes,
        .limit = source.bytes + source.length,
        .counted = source.bytes,
        .plain_end = source.bytes,
        .place = {1, 1},
        .site = {.run = run,
                 .text = source,
                 .is_last = true,
                 .dialect = options->dialect,
                 .has_jinja =
                     options->dialect != CT_DIALECT_SPELL && options->dialect != CT_DIALECT_GRAPH,
                 .where = CT_IN_TEMPLATES | (options->stage == CT_OUTPUT ? CT_AT_OUTPUT : 0)}};
}

void ct_lexer_count(Lexer *lexer, const char *at) {
    lexer->place = ct_advance_place(lexer->place, lexer->counted, at);
    lexer->counted = at;
    lexer->plain_end =
        at + ct_scan_plain_line(at, (size_t)(lexer->source.bytes + lexer->source.length - at));
}

int ct_lexer_fail(Lexer *lexer, Place place) {
    ct_error_place(lexer->run, lexer->name, lexer->source, place);
    return TOKEN_ERROR;
}

void ct_lexer_close_tag(Lexer *lexer, char sign, bool is_block) {
    lexer->mode = IN_TEXT;
    if (sign == '-')
        lexer->cursor = skip_space(lexer->cursor, lexer->limit);
    else if (sign != '+' && is_block && lexer->options->trim_blocks && *lexer->cursor == '\n')
        lexer->cursor++;
}

static bool ends_operand(int type) {
    switch (type) {
    case TOKEN_NAME:
    case TOKEN_STRING:
    case TOKEN_NUMBER:
    case TOKEN_RIGHT_PAREN:
    case TOKEN_RIGHT_BRACKET:
    case TOKEN_RIGHT_BRACE:
    case TOKEN_IGNORE_MISSING:
    case TOKEN_SCOPED:
        return true;
    default:
        return false;
    }
}

int ct_lex(Lexer *lexer, Token *token) {
    int type = lexer->mode == IN_TEXT    ? ct_lex_text(lexer, token)
               : lexer->mode == IN_SPELL ? ct_lex_attribute(lexer, token)
                                         : ct_lex_tag(lexer, token);
    bool continues_name =
        type == TOKEN_DOT || (!lexer->after_operand && (type == TOKEN_NAME || type == TOKEN_NOT));
    lexer->in_test_name = type == TOKEN_IS || (lexer->in_test_name && continues_name);
    lexer->after_operand = ends_operand(type);
    lexer->previous = type;
    return type;
}
