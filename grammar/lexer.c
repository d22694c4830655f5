/* What the halves of the lexer share: places, errors, and the end of a tag. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

void ct_lexer_start(Lexer *lexer, ct_run *run, const char *name, ct_text source,
                    const ct_options *options) {
    ct_dialect dialect = options->dialect;
    lexer->run = run;
    lexer->options = options;
    lexer->syntax = dialect == CT_DIALECT_JINJA && run->syntax->block_start ? run->syntax : NULL;
    lexer->name = name;
    lexer->source = source;
    lexer->cursor = lexer->counted = source.bytes;
    lexer->limit = source.bytes + source.length;
    lexer->plain_end = source.bytes + ct_scan_plain_line(source.bytes, source.length);
    lexer->place = (Place){1, 1};
    lexer->site =
        (SpellSite){.run = run,
                    .text = source,
                    .is_last = true,
                    .dialect = dialect,
                    .has_jinja = dialect != CT_DIALECT_SPELL && dialect != CT_DIALECT_GRAPH,
                    .where = CT_IN_TEMPLATES | (options->stage == CT_OUTPUT ? CT_AT_OUTPUT : 0)};
}

static void count_from(Lexer *lexer, const char *at, Place place) {
    lexer->place = place;
    lexer->counted = at;
    lexer->plain_end =
        at + ct_scan_plain_line(at, (size_t)(lexer->source.bytes + lexer->source.length - at));
}

void ct_lexer_count(Lexer *lexer, const char *at) {
    /* Most often the byte is on the very next line. */
    if (*lexer->plain_end == '\n')
        count_from(lexer, lexer->plain_end + 1, (Place){lexer->place.line + 1, 1});
    if (at <= lexer->plain_end)
        return;
    lexer->place.column += (uint32_t)(lexer->plain_end - lexer->counted);
    count_from(lexer, at, ct_advance_place(lexer->place, lexer->plain_end, at));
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
