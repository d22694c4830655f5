/* What the halves of the lexer share: places, errors, and the memory of the last token. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

Lexer ct_lexer(ct_run *run, const char *name, ct_text source, const ct_options *options) {
    return (Lexer){.run = run,
                   .options = options,
                   .name = name,
                   .source = source,
                   .cursor = source.bytes,
                   .limit = source.bytes + source.length,
                   .counted = source.bytes,
                   .place = {1, 1}};
}

Place ct_lexer_place(Lexer *lexer, const char *at) {
    const char *from = lexer->counted;
    Place place = lexer->place;
    if (at - from > 32) {
        const char *newline = memrchr(from, '\n', (size_t)(at - from));
        if (newline) {
            place = (Place){
                place.line + 1 + (uint32_t)ct_count_byte(from, (size_t)(newline - from), '\n'), 1};
            from = newline + 1;
        }
        place.column += (uint32_t)ct_count_code_points(from, (size_t)(at - from));
    } else {
        for (; from < at; from++) {
            place.line += *from == '\n';
            place.column = *from == '\n' ? 1 : place.column + !is_continuation(*from);
        }
    }
    lexer->counted = at;
    return lexer->place = place;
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
    int type = lexer->mode == IN_TEXT ? ct_lex_text(lexer, token) : ct_lex_tag(lexer, token);
    bool continues_name =
        type == TOKEN_DOT || (!lexer->after_operand && (type == TOKEN_NAME || type == TOKEN_NOT));
    lexer->in_test_name = type == TOKEN_IS || (lexer->in_test_name && continues_name);
    lexer->after_operand = ends_operand(type);
    lexer->previous = type;
    return type;
}
