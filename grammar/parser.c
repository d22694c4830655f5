/* Drives the lexer and the grammar, and explains a token that does not fit. */
#include "grammar/parser.h"

#include "grammar/grammar.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

static bool opens_statement(int type) {
    switch (type) {
    case TOKEN_TAG_IF:
    case TOKEN_TAG_FOR:
    case TOKEN_TAG_SET:
    case TOKEN_TAG_WITH:
    case TOKEN_TAG_MACRO:
    case TOKEN_TAG_CALL:
    case TOKEN_TAG_FILTER:
    case TOKEN_TAG_BLOCK:
    case TOKEN_TAG_AUTOESCAPE:
    case TOKEN_TAG_MESSAGE:
    case TOKEN_TAG_GENERATION:
        return true;
    default:
        return false;
    }
}

static bool closes_statement(const Parser *parser) {
    return parser->type == parser->head && parser->lexer.mode == IN_STATEMENT &&
           strncmp(parser->token->value.as.bytes, "end", 3) == 0;
}

bool ct_track_statements(Parser *parser) {
    ct_run *run = parser->run;
    if (opens_statement(parser->type))
        return PUSH(run, parser->open, *parser->token);
    if (parser->open.count == 0)
        return true;
    /* A `set` with a value has no body. */
    bool assigns = parser->type == TOKEN_ASSIGN && parser->lexer.brackets == 0 &&
                   parser->head == TOKEN_TAG_SET;
    parser->open.count -= assigns || closes_statement(parser);
    if (parser->type != TOKEN_END_TAG || parser->open.count <= run->limits.nesting)
        return true;
    ct_fail_limit(run, "the nesting of statements passes", run->limits.nesting, "nesting");
    ct_lexer_fail(&parser->lexer, parser->lexer.opened);
    return false;
}

/* A tag that is out of place, or the end of the template where a tag was due. */
static void explain_tag(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    const Token *token = parser->token;
    const Token *open = parser->open.count ? &parser->open.items[parser->open.count - 1] : NULL;
    if (!open)
        SYNTAX_ERROR(lexer, token->place, "unexpected '%.*s': no block is open here",
                     STRING_ARGS(token->value));
    else if (parser->type == TOKEN_END)
        SYNTAX_ERROR(lexer, open->place, "this '%.*s' is never closed; expected {%% end%.*s %%}",
                     STRING_ARGS(open->value), STRING_ARGS(open->value));
    else
        SYNTAX_ERROR(lexer, token->place,
                     "unexpected '%.*s'; expected 'end%.*s', to close the '%.*s' on line %u",
                     STRING_ARGS(token->value), STRING_ARGS(open->value), STRING_ARGS(open->value),
                     open->place.line);
}

/* What to call the tokens that could have come. A row is left out if the token that it is
 * `implied_by` could have come too. */
static const struct {
    int token, implied_by;
    char words[20];
} expectations[] = {
    {TOKEN_LEFT_BRACE, 0, "an expression"},
    {TOKEN_NAME, TOKEN_LEFT_BRACE, "a name"},
    {TOKEN_LEFT_PAREN, TOKEN_NAME, "'('"},
    {TOKEN_ASSIGN, TOKEN_TILDE, "'='"},
    {TOKEN_IN, TOKEN_TILDE, "'in'"},
    {TOKEN_AS, 0, "'as'"},
    {TOKEN_IMPORT, 0, "'import'"},
    {TOKEN_TILDE, 0, "an operator"},
    {TOKEN_COMMA, TOKEN_END_PRINT, "','"},
    {TOKEN_COLON, TOKEN_END_TAG, "':'"},
    {TOKEN_RIGHT_PAREN, 0, "')'"},
    {TOKEN_RIGHT_BRACKET, 0, "']'"},
    {TOKEN_RIGHT_BRACE, 0, "'}'"},
    {TOKEN_END_PRINT, 0, "'}}'"},
    {TOKEN_END_TAG, 0, "'%}'"},
};

static void list_expected(ct_run *run, bool *expected) {
    const char *words[COUNT_OF(expectations)];
    size_t count = 0;
    /* After an operand, what would only extend it is "an operator". */
    if (expected[TOKEN_TILDE])
        expected[TOKEN_LEFT_PAREN] = expected[TOKEN_LEFT_BRACE] = expected[TOKEN_NAME] = false;
    for (size_t i = 0; i < COUNT_OF(expectations); i++)
        if (expected[expectations[i].token] && !expected[expectations[i].implied_by])
            words[count++] = expectations[i].words;
    for (size_t i = 0; i < count; i++)
        ct_error_append(run, "%s%s",
                        i == 0          ? "; expected "
                        : i + 1 < count ? ", "
                                        : " or ",
                        words[i]);
}

/* `{{2号审核}}` is a node's name in MCP Agent Graph. */
static void suggest_reference(const Parser *parser) {
    const Lexer *lexer = &parser->lexer;
    if (lexer->options->dialect != CT_DIALECT_AGENT || parser->head != TOKEN_BEGIN_PRINT ||
        *lexer->tag_start != '{')
        return;
    const char *start = lexer->tag_start + 2,
               *end = start + strcspn(start, "{}()[]\"'.,+*/<>=~%\n");
    ct_value name = trimmed(make_string(start, (size_t)(end - start), 0));
    if (*end == '}' && size_of(name))
        ct_error_append(parser->run,
                        "; if this names a node, write {{%.*s:1}} or use the graph dialect",
                        STRING_ARGS(name));
}

/* Parses again up to the bad token, so that the first pass need not keep what it would take to
 * find out what was expected. */
static void explain_token(Parser *parser, size_t taken) {
    const Lexer *lexer = &parser->lexer;
    Parser again = {.run = parser->run,
                    .lexer = ct_lexer(parser->run, lexer->name, lexer->source, lexer->options)};
    bool expected[MOST_TOKENS] = {false};
    ct_grammar_expect(&again, taken, expected);
    if (parser->run->failed)
        return;
    if (parser->type == TOKEN_STRING || parser->type == TOKEN_NUMBER)
        ct_fail_as(parser->run, CT_ERROR_SYNTAX, "unexpected %s",
                   parser->type == TOKEN_STRING ? "string" : "number");
    else
        ct_fail_as(parser->run, CT_ERROR_SYNTAX, "unexpected '%.*s'",
                   STRING_ARGS(parser->token->value));
    list_expected(parser->run, expected);
    if (parser->type == TOKEN_MINUS && expected[TOKEN_SCOPED])
        ct_error_append(parser->run, "; a block's name cannot hold a hyphen, so use an underscore");
    suggest_reference(parser);
    ct_lexer_fail(&parser->lexer, parser->token->place);
}

/* A copy with CRLF and CR as LF, and the NUL after it that the lexer stops at. */
static bool normalize(ct_run *run, ct_text *source, bool keep_trailing_newline) {
    char *copy = allocate(run, source->length + 1), *target = copy;
    if (!copy)
        return false;
    for (const char *at = source->bytes, *end = at + source->length; at < end;) {
        const char *carriage = memchr(at, '\r', (size_t)(end - at));
        target = mempcpy(target, at, (size_t)((carriage ? carriage : end) - at));
        at = carriage ? carriage + 1 : end;
        if (carriage && (at == end || *at != '\n'))
            *target++ = '\n';
    }
    if (!keep_trailing_newline && target > copy && target[-1] == '\n')
        target--;
    *target = '\0';
    *source = (ct_text){copy, (size_t)(target - copy)};
    return true;
}

Node *ct_parse(ct_run *run, const char *name, ct_text *source, const ct_options *options) {
    if (source->length > run->limits.source) {
        ct_fail_limit(run, "the size of the template passes", run->limits.source, "source");
        return NULL;
    }
    if (!ct_check_encoding(run, name, source) ||
        !normalize(run, source, options->keep_trailing_newline))
        return NULL;
    Parser parser = {.run = run, .lexer = ct_lexer(run, name, *source, options)};
    size_t taken = ct_grammar_run(&parser);
    if (parser.is_stuck && parser.head == parser.type)
        explain_tag(&parser);
    else if (parser.is_stuck)
        explain_token(&parser, taken);
    if (!run->failed && parser.lexer.has_spells)
        ct_pair_spells(&parser, parser.tree);
    if (!run->failed && has_agent_names(options->dialect) && options->stage == CT_OUTPUT)
        ct_expand_commands(&parser, parser.tree);
    for (size_t i = 0; i < parser.lexer.unknown.count && !run->failed; i++) {
        Node *unknown =
            ct_node_leaf(&parser, NODE_CONSTANT, (Place){0}, parser.lexer.unknown.items[i]);
        unknown->next = parser.tree->child[1];
        parser.tree->child[1] = unknown;
    }
    return run->failed ? NULL : parser.tree;
}
