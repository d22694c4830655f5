/* Gives the grammar one tag or one command of a reply. The tokens are those that the lexer of
 * templates makes for the same text, so the same rules build the same nodes. */
#include "grammar/grammar.h"
#include "grammar/parser.h"

/* Empties the queue of tokens, for a construct with this place and range. */
static CommandTokens *begin_tokens(Parser *parser, Place place, size_t start, size_t end) {
    CommandTokens *tokens = &parser->commands;
    parser->lexer.run = tokens->run = parser->run;
    parser->lexer.name = "";
    tokens->is_on = true;
    tokens->ready.count = tokens->next_ready = 0;
    tokens->opener = (Token){place, (uint32_t)start, (uint32_t)end, ct_none()};
    return tokens;
}

/* Parses the queued tokens as a template of one statement, and gives that statement. */
static Node *parse_tokens(Parser *parser) {
    parser->tree = NULL;
    ct_grammar_run(parser, ct_grammar_feed_all);
    return parser->run->failed || !parser->tree ? NULL : parser->tree->body;
}

Node *ct_parse_command(Parser *parser, const CommandScanner *scanner, ct_text text, Place place) {
    CommandTokens *tokens = begin_tokens(parser, place, scanner->start, scanner->end);
    return ct_queue_command(tokens, scanner, text) ? parse_tokens(parser) : NULL;
}

Node *ct_parse_tag(Parser *parser, Tag *tag, Place place) {
    if (!spend(parser->run, 4 + 8 * tag->attribute_count))
        return NULL;
    CommandTokens *tokens = begin_tokens(parser, place, tag->start, tag->end);
    ct_queue_token(tokens, TOKEN_SPELL, tag_value(tag));
    for (size_t i = 0; i < tag->attribute_count; i++) {
        ct_queue_token(tokens, TOKEN_ATTRIBUTE, tag->attributes[i].name);
        ct_queue_token(tokens, TOKEN_TEXT, tag->attributes[i].value);
    }
    ct_queue_token(tokens, TOKEN_END_SPELL, LITERAL(">"));
    return parse_tokens(parser);
}
