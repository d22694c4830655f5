/* What the agent, spell and graph dialects add to a template's text: spells, `<<sys.…>>` and node
 * references. Each is lexed in the one pass that lexes Jinja. */
#include "grammar/lexer.h"

#include "grammar/grammar.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

/*!include:re2c "common.re" */

static bool opens_angles(const char *cursor) {
    const char *marker;
    /*!re2c
        "<<" " "* ("sys." | "role.") { return true; }
        *                            { return false; }
    */
}

/* The end of a node reference, or NULL. In `agent` Jinja comes first, so it is only what Jinja
 * could never be: a stored prompt, or names with a count. */
static const char *skip_reference(const char *cursor, ct_dialect dialect) {
    const char *marker;
    if (dialect == CT_DIALECT_GRAPH) {
        /*!re2c
            "{{" [^\x00{}] ([^\x00{}] | "{" [^\x00{}])* "{"? "}}" { return cursor; }
            *                                                    { return NULL; }
        */
    }
    /*!re2c
        member = [^\x00{}()[\]"'];
        "{{@" [^\x00{}]+ "}}" | "{{" member* ":" member* "}}" { return cursor; }
        *                                                     { return NULL; }
    */
}

static bool lacks_closer(const Lexer *lexer, const Binding *spell) {
    for (size_t i = 0; i < lexer->unclosed.count; i++)
        if (lexer->unclosed.items[i] == spell)
            return true;
    return false;
}

/* `\{` and `\}` give a brace, and `\\{` a backslash and a brace. */
static bool match_escape(Lexer *lexer, const char *at, Tag *tag) {
    const char *brace = at + 1 + (at[1] == '\\');
    if ((*brace != '{' && *brace != '}') || (lexer->site.has_jinja && *brace == '{' && (brace[1] == '{' || brace[1] == '%')) ||
        !ct_syntax_tag(&lexer->site, LITERAL("\\{"), source_offset(lexer, at), source_offset(lexer, brace + 1), tag))
        return false;
    return tag->is_whole = true;
}

static bool match_fence(Lexer *lexer, const char *at, Tag *tag) {
    if (lexer->fence)
        return *at == '\n' && ct_match_closer(&lexer->site, source_offset(lexer, at), lexer->fence, tag) == MATCH_TAG;
    const char *cursor = at, *marker;
    /*!re2c
        "```mermaid" [ \t]* "\n" {
            return (at == lexer->source.bytes || at[-1] == '\n') &&
                   ct_syntax_tag(&lexer->site, LITERAL("```mermaid"), source_offset(lexer, at), source_offset(lexer, cursor), tag);
        }
        * { return false; }
    */
}

/* Inside an exact body only a template's own spells, and the tag that ends it, count. */
static bool match_spell(Lexer *lexer, const char *at, Tag *tag) {
    if (*at == '\\' || *at == '`' || *at == '\n')
        return *at == '\\' ? match_escape(lexer, at, tag) : match_fence(lexer, at, tag);
    Match match = ct_match_spell(&lexer->site, source_offset(lexer, at), tag);
    if (match == MATCH_UNKNOWN)
        (void)PUSH(lexer->run, lexer->unknown, tag->name);
    if (match != MATCH_TAG || !lexer->exact || !tag->spell)
        return match == MATCH_TAG && (tag->spell || lexer->has_spells);
    return (tag->spell->row->where & CT_IN_TEMPLATES) ||
           (tag->spell == lexer->exact->spell && (tag->closes || takes(tag->spell, "rest")));
}

int ct_match_addition(Lexer *lexer, const char *at, const char **end) {
    ct_dialect dialect = lexer->options->dialect;
    *end = at + 1;
    if (at[0] == '{' && at[1] == '{' && dialect == CT_DIALECT_SPELL) {
        *end = at + 2;
        return TOKEN_TEXT;
    }
    const char *reference = at[0] == '{' && at[1] == '{' ? skip_reference(at, dialect) : NULL;
    if (reference || dialect == CT_DIALECT_GRAPH) {
        *end = reference ? reference : *end;
        return reference ? TOKEN_REFERENCE : TOKEN_TEXT;
    }
    if (at[0] == '<' && opens_angles(at)) {
        *end = at + 2;
        return TOKEN_BEGIN_PRINT;
    }
    if ((lexer->site.has_jinja && at[0] == '{' && at[1] && strchr("{%#", at[1])) || !match_spell(lexer, at, &lexer->found))
        return TOKEN_TEXT;
    *end = end_of(lexer->found.spelling);
    return TOKEN_SPELL;
}

/* Whether a tag is one that only prints something, as `<get:task.a>` and `<my_tel>` do. */
static bool prints_state(const Tag *tag) {
    return !tag->closes && !tag->problem && !takes(tag->spell, "body") && tag->spell->row->where == CT_IN_TEMPLATES &&
           (is_string(tag->key) || (tag->spell->row->shape == CT_TAG && !has_trait(tag->spell, CT_EVERYDAY)));
}

/* Code is never filled in, and a placeholder that silently stayed would be a puzzle. */
static bool check_code(Lexer *lexer, const char *at, const char *end) {
    for (Tag tag; (at += ct_scan_any(at, (size_t)(end - at), "<{$")) < end; at++) {
        if (ct_match_spell(&lexer->site, source_offset(lexer, at), &tag) != MATCH_TAG || !prints_state(&tag))
            continue;
        SYNTAX_ERROR(lexer, ct_lexer_place(lexer, at), "code is never filled in, so %.*s cannot be used here; the code can read the dicts task, project and data",
                     STRING_ARGS(tag.spelling));
        return false;
    }
    return true;
}

/* Finds the end of a body in which nothing is lexed. */
static void open_code(Lexer *lexer, const Tag *opener) {
    size_t offset = opener->end;
    if (lacks_closer(lexer, opener->spell))
        return;
    if (ct_find_closer(&lexer->site, &offset, opener, &lexer->found) == MATCH_TAG)
        lexer->code = opener;
    else
        (void)PUSH(lexer->run, lexer->unclosed, opener->spell);
}

static void enter_body(Lexer *lexer, Tag *tag) {
    if (tag->is_whole || tag->problem || !tag->spell)
        return;
    const Tag **tracked = has_form(tag->spell, CT_FORM_FENCE) ? &lexer->fence : NULL;
    if (has_trait(tag->spell, CT_EXACT_BODY) || has_form(tag->spell, CT_FORM_THINKING))
        tracked = &lexer->exact;
    if (tracked && !tag->closes && !*tracked)
        *tracked = tag;
    else if (tracked && tag->closes && *tracked && (*tracked)->spell == tag->spell && !takes(tag->spell, "rest"))
        *tracked = NULL;
    ct_track_parent(&lexer->site, tag);
    if (ct_is_opaque(&lexer->site, tag))
        open_code(lexer, tag);
}

int ct_lex_spell(Lexer *lexer, Token *token) {
    Tag *tag = allocate(lexer->run, sizeof *tag);
    if (!tag)
        return ct_lexer_fail(lexer, token->place);
    *tag = lexer->found;
    tag->outer = lexer->tag;
    lexer->tag = tag;
    lexer->has_spells = true;
    lexer->mode = IN_SPELL;
    *token = (Token){token->place, (uint32_t)tag->start, (uint32_t)tag->end, tag_value(tag)};
    return TOKEN_SPELL;
}

int ct_lex_attribute(Lexer *lexer, Token *token) {
    Tag *tag = lexer->tag;
    lexer->mode = IN_TEXT;
    if (tag->next_attribute < tag->attribute_count) {
        const Attribute *attribute = &tag->attributes[tag->next_attribute++];
        lexer->cursor = attribute->value.as.bytes;
        token->place = ct_lexer_place(lexer, lexer->cursor);
        token->start = token->end = source_offset(lexer, lexer->cursor);
        token->value = attribute->name;
        return TOKEN_ATTRIBUTE;
    }
    lexer->cursor = end_of(tag->spelling);
    token->place = ct_lexer_place(lexer, lexer->cursor);
    lexer->tag = tag->outer;
    token->start = token->end = (uint32_t)tag->end;
    token->value = LITERAL(">");
    enter_body(lexer, tag);
    return TOKEN_END_SPELL;
}

int ct_lex_code(Lexer *lexer, Token *token) {
    const char *start = lexer->cursor, *end = lexer->found.spelling.as.bytes;
    token->place = ct_lexer_place(lexer, start);
    if (start >= end) {
        lexer->code = NULL;
        return ct_lex_spell(lexer, token);
    }
    *token = (Token){token->place, source_offset(lexer, start), source_offset(lexer, end), make_string(start, (size_t)(end - start), 0)};
    lexer->cursor = end;
    bool is_program = lexer->code->spell->row->grants & CT_ALLOW_EXEC;
    return !is_program || check_code(lexer, start, end) ? TOKEN_EXACT_TEXT : TOKEN_ERROR;
}
