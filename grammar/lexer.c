/* What the halves of the lexer share: places, errors, and the end of a tag. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

Lexer ct_lexer(ct_run *run, const char *name, ct_text source, const ct_options *options) {
    return (Lexer){
        .run = run,
        .options = options,
        .syntax =
            options->dialect == CT_DIALECT_JINJA && run->syntax->block_start ? run->syntax : NULL,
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
    lexer->place.column += (uint32_t)(lexer->plain_end - lexer->counted);
    lexer->place = ct_advance_place(lexer->place, lexer->plain_end, at);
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

const char *ct_closing_delimiter(const Lexer *lexer) {
    const ct_syntax *syntax = lexer->syntax;
    if (lexer->mode == IN_STATEMENT)
        return syntax ? syntax->block_end : "%}";
    if (syntax)
        return syntax->variable_end;
    return lexer->mode == IN_ANGLES ? ">>" : "}}";
}

void ct_lexer_skip_tag(Lexer *lexer, uint32_t from) {
    const char *end = lexer->syntax && lexer->is_line ? "\n" : ct_closing_delimiter(lexer);
    const char *at = lexer->source.bytes + from;
    at = at > lexer->counted ? at : lexer->counted;
    /* `from` lies before the tag when the tag was read ahead, inside a command. */
    at = at > lexer->tag_start ? at : lexer->tag_start + 1;
    while (at < lexer->limit && strncmp(at, end, strlen(end)) != 0 &&
           (lexer->syntax || (strncmp(at, "{{", 2) != 0 && strncmp(at, "{%", 2) != 0)))
        at++;
    lexer->cursor = strncmp(at, end, strlen(end)) == 0 ? at + strlen(end) : at;
    lexer->mode = IN_TEXT;
    lexer->brackets = 0;
}
