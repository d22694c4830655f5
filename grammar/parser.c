/* Drives the lexer and the grammar.
 *
 * A source is first parsed at full speed. If that fails and its errors must be explained,
 * it is parsed with care: each token is tried before it is given, so that an error can say what was
 * expected, and parsing can go on after the tag that has it. */
#include "grammar/parser.h"

#include "grammar/grammar.h"
#include "runtime/habits.h"
#include "runtime/text.h"

/* ---- Blocks ---- */

#define BLOCKS(X) \
    X(IF)         \
    X(FOR)        \
    X(SET)        \
    X(WITH) X(MACRO) X(CALL) X(FILTER) X(BLOCK) X(AUTOESCAPE) X(MESSAGE) X(GENERATION) X(OPTIONAL)

#define X(name) [TOKEN_TAG_##name] = TOKEN_TAG_END##name,
static const uint8_t closer_of[MOST_TOKENS] = {BLOCKS(X)};
#undef X
#define X(name) [TOKEN_TAG_END##name] = true,
static const bool is_closer[MOST_TOKENS] = {BLOCKS(X)};
#undef X
#define X(name) [TOKEN_TAG_##name] = true, [TOKEN_TAG_END##name] = true,
const bool ct_affects_blocks[MOST_TOKENS] = {
    BLOCKS(X)[TOKEN_ASSIGN] = true, [TOKEN_PIPE] = true, [TOKEN_END_TAG] = true};
#undef X

int ct_block_change(int *head, int type) {
    bool ends_set = type == TOKEN_ASSIGN && *head == TOKEN_TAG_SET;
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): no token's number is negative here
    if (ct_affects_blocks[type])
        *head = type;
    if (closer_of[type])
        return 1;
    return is_closer[type] || ends_set ? -1 : 0;
}

bool ct_track_blocks(Parser *parser, int type, const Token *token) {
    ct_run *run = parser->run;
    int change = ct_block_change(&parser->head, type);
    if (change > 0)
        return PUSH(run, parser->open, (TypedToken){.token = *token, .type = type});
    parser->open.count -= change < 0 && parser->open.count;
    if (type != TOKEN_END_TAG || parser->open.count <= run->limits.nesting)
        return true;
    ct_fail_limit(run, "the nesting of statements passes", run->limits.nesting, "nesting");
    ct_lexer_fail(&parser->lexer, parser->open.items[parser->open.count - 1].token.place);
    return false;
}

/* ---- Explaining an error ---- */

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

static void list_expected(ct_run *run, bool expected[MOST_TOKENS]) {
    const char *words[COUNT_OF(expectations)];
    size_t count = 0;
    /* After an operand, what would only extend it is "an operator". */
    if (expected[TOKEN_TILDE])
        expected[TOKEN_LEFT_PAREN] = expected[TOKEN_LEFT_BRACE] = expected[TOKEN_NAME] = false;
    for (size_t i = 0; i < COUNT_OF(expectations); i++)
        if (expected[expectations[i].token] && !expected[expectations[i].implied_by])
            words[count++] = expectations[i].words;
    for (size_t i = 0; i < count; i++) {
        const char *before = i + 1 < count ? ", " : " or ";
        ct_error_append(run, "%s%s", i == 0 ? "; expected " : before, words[i]);
    }
}

/* `{{2号审核}}` is a node's name in MCP Agent Graph. */
static void suggest_reference(const Parser *parser, const Token *opener) {
    if (parser->lexer.options->dialect != CT_DIALECT_AGENT || !string_is(opener->value, "{{"))
        return;
    const char *start = end_of(opener->value),
               *end = start + strcspn(start, "{}()[]\"'.,+*/<>=~%\n");
    ct_value name = trimmed(make_string(start, (size_t)(end - start), 0));
    if (*end == '}' && size_of(name))
        ct_error_append(parser->run,
                        "; if this names a node, write {{%.*s:1}} or use the graph dialect",
                        STRING_ARGS(name));
}

/* Of a sign that Jinja lacks, such as `||`, the grammar may have taken the first part already. */
static void advise_on_habit(const Parser *parser, int type, const Token *opener,
                            const bool expected[MOST_TOKENS]) {
    const char *source = parser->lexer.source.bytes, *sign = source + parser->token->start;
    while (sign > source + opener->end && sign[-1] && strchr("|=!<+-", sign[-1]))
        sign--;
    bool stands_alone = sign == source + parser->token->start;
    if (string_is(opener->value, "else") && string_is(parser->token->value, "if"))
        ct_error_append(parser->run, "; write 'elif' for 'else if'");
    else if (type == TOKEN_ASSIGN && stands_alone && expected[TOKEN_TILDE])
        ct_error_append(parser->run, "; to compare, write '=='");
    else
        ct_advise_on_sign(parser->run, sign);
}

/* For a token inside the tag that `opener` began. */
static void explain_token(Parser *parser, int type, const Token *opener) {
    bool expected[MOST_TOKENS] = {[TOKEN_SCOPED] = ct_grammar_accepts(parser, TOKEN_SCOPED)};
    for (size_t i = 0; i < COUNT_OF(expectations); i++)
        expected[expectations[i].token] = ct_grammar_accepts(parser, expectations[i].token);
    if (type == TOKEN_STRING || type == TOKEN_NUMBER)
        ct_fail_as(parser->run, CT_ERROR_SYNTAX, "unexpected %s",
                   type == TOKEN_STRING ? "string" : "number");
    else
        ct_fail_as(parser->run, CT_ERROR_SYNTAX, "unexpected '%.*s'",
                   STRING_ARGS(parser->token->value));
    list_expected(parser->run, expected);
    if (type == TOKEN_MINUS && expected[TOKEN_SCOPED])
        ct_error_append(parser->run, "; a block's name cannot hold a hyphen, so use an underscore");
    advise_on_habit(parser, type, opener, expected);
    suggest_reference(parser, opener);
    ct_lexer_fail(&parser->lexer, parser->token->place);
}

/* For a tag that is out of place, or the end of the template where a tag was due. */
static void explain_tag(Parser *parser, int type) {
    Lexer *lexer = &parser->lexer;
    const Token *token = parser->token;
    const Token *open =
        parser->open.count ? &parser->open.items[parser->open.count - 1].token : NULL;
    if (!open)
        SYNTAX_ERROR(lexer, token->place, "unexpected '%.*s': no block is open here",
                     STRING_ARGS(token->value));
    else if (type == TOKEN_END)
        SYNTAX_ERROR(lexer, open->place, "this '%.*s' is never closed; expected {%% end%.*s %%}",
                     STRING_ARGS(open->value), STRING_ARGS(open->value));
    else
        SYNTAX_ERROR(lexer, token->place,
                     "unexpected '%.*s'; expected 'end%.*s', to close the '%.*s' on line %u",
                     STRING_ARGS(token->value), STRING_ARGS(open->value), STRING_ARGS(open->value),
                     open->place.line);
}

/* ---- Going on after it ---- */

/* Whether the failure was a syntax error, which is now among the diagnostics. */
static bool recover(Parser *parser, const char *code) {
    return parser->run->failure.error.kind == CT_ERROR_SYNTAX &&
           ct_diagnose(parser->run, parser->diagnostics, code);
}

/* Gives the grammar a token that is not in the source, and keeps the current one. */
static void supply(Parser *parser, int type) {
    Token current = *parser->token;
    if (!parser->run->failed && ct_track_blocks(parser, type, &current))
        ct_grammar_feed(parser, type);
    if (parser->token)
        *parser->token = current;
}

/* Drops what is left of the tag that the last token is in. */
static void skip_tag(Parser *parser, int type) {
    CommandTokens *queued = &parser->commands;
    while (type != TOKEN_END_TAG && type != TOKEN_END_PRINT && type != TOKEN_ERROR &&
           (queued->next_ready < queued->ready.count || queued->next_ahead < queued->ahead.count))
        type = read_token(parser);
    /* Reading ahead may have left the lexer in later text, or at the start of a spell. */
    if (type != TOKEN_END_TAG && type != TOKEN_END_PRINT && parser->lexer.mode != IN_TEXT &&
        parser->lexer.mode != IN_SPELL)
        ct_lexer_skip_tag(&parser->lexer, parser->token->start);
}

/* Ends a tag in which there was an error. */
static void abandon_tag(Parser *parser, int type, int end) {
    skip_tag(parser, type);
    /* A `set` that lacks its `=` is more often a broken assignment than a block. */
    if (!ct_grammar_accepts(parser, end)) {
        parser->open.count -= parser->head == TOKEN_TAG_SET;
        supply(parser, TOKEN_INVALID);
    }
    supply(parser, end);
}

static bool closes_outer_block(const Parser *parser, int type) {
    for (size_t i = 0; i < parser->open.count; i++)
        if (type == TOKEN_END || closer_of[parser->open.items[i].type] == type)
            return true;
    return false;
}

/* Makes way for a tag that does not fit, by closing the blocks that lack their end. False if it
 * still does not fit. */
static bool close_blocks(Parser *parser, int type) {
    while (!parser->run->failed && !ct_grammar_accepts(parser, type)) {
        bool may_close = closes_outer_block(parser, type);
        int closer = may_close ? closer_of[parser->open.items[parser->open.count - 1].type] : 0;
        explain_tag(parser, type);
        if (!recover(parser, may_close ? "unclosed-block" : "misplaced-tag") || !may_close ||
            !ct_grammar_accepts(parser, closer))
            return false;
        supply(parser, closer);
        supply(parser, TOKEN_END_TAG);
    }
    return !parser->run->failed;
}

/* The token that will end the tag which this one begins; 0 if it begins none. */
static int end_of_tag(const Parser *parser, int type) {
    const Token *token = parser->token;
    if (type == TOKEN_BEGIN_PRINT)
        return TOKEN_END_PRINT;
    if (type == TOKEN_TEXT || type == TOKEN_EXACT_TEXT || token->end <= token->start)
        return 0;
    bool is_statement = parser->lexer.syntax
                            ? parser->lexer.mode == IN_STATEMENT
                            : strncmp(parser->lexer.source.bytes + token->start, "{%", 2) == 0;
    return is_statement ? TOKEN_END_TAG : 0;
}

static void parse_with_care(Parser *parser) {
    ct_run *run = parser->run;
    Token opener = {0};
    for (int type = TOKEN_ERROR, end = 0; type != TOKEN_END && !run->failed;) {
        const char *before = parser->lexer.cursor;
        type = read_token(parser);
        if (type != TOKEN_ERROR && end && !ct_grammar_accepts(parser, type))
            explain_token(parser, type, &opener);
        if (run->failed) {
            if (!recover(parser, "syntax") || (type == TOKEN_ERROR && parser->lexer.tag && !end &&
                                               parser->lexer.cursor == before))
                return;
            if (end)
                abandon_tag(parser, type, end);
            else
                skip_tag(parser, type);
            end = 0;
        } else if (!end && !close_blocks(parser, type)) {
            if (run->failed || !end_of_tag(parser, type))
                return;
            skip_tag(parser, type);
        } else {
            if (!end) {
                opener = *parser->token;
                end = end_of_tag(parser, type);
            } else if (type == end) {
                end = 0;
            }
            supply(parser, type);
            if (run->failed)
                recover(parser, "syntax");
        }
    }
}

/* ---- Whole sources ---- */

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

static void run_parser(Parser *parser, const char *name, ct_text source, const ct_options *options,
                       void (*drive)(Parser *parser)) {
    ct_run *run = parser->run;
    *parser = (Parser){.run = run, .diagnostics = parser->diagnostics};
    ct_lexer_start(&parser->lexer, run, name, source, options);
    parser->commands.run = run;
    parser->commands.lexer = &parser->lexer;
    parser->commands.is_on = has_agent_names(options->dialect) && options->stage == CT_OUTPUT;
    ct_grammar_run(parser, drive);
}

Node *ct_parse(ct_run *run, const char *name, ct_text *source, const ct_options *options,
               ct_value diagnostics) {
    if (source->length > run->limits.source) {
        ct_fail_limit(run, "the size of the template passes", run->limits.source, "source");
        return NULL;
    }
    if (!ct_check_encoding(run, name, source) ||
        !normalize(run, source, options->keep_trailing_newline))
        return NULL;
    Parser parser;
    parser.run = run;
    parser.diagnostics = diagnostics;
    run_parser(&parser, name, *source, options, ct_grammar_feed_all);
    if (run->failed && !is_undefined(diagnostics) && run->failure.error.kind == CT_ERROR_SYNTAX) {
        ct_recover(run);
        parser.is_stuck = true;
    }
    if (parser.is_stuck && !run->failed)
        run_parser(&parser, name, *source, options, parse_with_care);
    if (run->failed || !parser.tree)
        return NULL;
    if (parser.lexer.has_spells)
        ct_pair_spells(&parser, parser.tree);
    for (size_t i = 0; i < parser.lexer.unknown.count && !run->failed; i++) {
        Node *unknown =
            ct_node_constant(&parser, ANCHOR(parser.tree), parser.lexer.unknown.items[i]);
        unknown->next = parser.tree->unknown_tags;
        parser.tree->unknown_tags = unknown;
    }
    return run->failed ? NULL : parser.tree;
}
