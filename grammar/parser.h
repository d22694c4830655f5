/* What the grammar's actions use, and what the driver needs of the grammar. */
#ifndef CT_GRAMMAR_PARSER_H
#define CT_GRAMMAR_PARSER_H

#include "grammar/ast.h"
#include "grammar/lexer.h"

typedef struct Parser {
    ct_run *run;
    Lexer lexer;
    const Token *token; /* the one being parsed, and its type */
    int type;
    int head;                /* the type of the token that began this tag */
    bool is_stuck;           /* the grammar has no rule for that token */
    VECTOR(Token *) stacked; /* the last token at each depth of the grammar's stack */
    VECTOR(Token) open;      /* the statements whose end has not come */
    Node *tree;
    Node
        spare; /* stands in for nodes that there is no memory for, so that actions need no checks */
} Parser;

typedef struct Nodes {
    Node *first, *last;
} Nodes;

Node *ct_node(Parser *parser, NodeKind kind, Place place, Node *first, Node *second, Node *third);
/* A node whose value is the token's. */
static inline Node *node_of(Parser *parser, NodeKind kind, Token token, Node *first, Node *second) {
    Node *node = ct_node(parser, kind, token.place, first, second, NULL);
    node->value = token.value;
    return node;
}
/* A node with no children, of a kind that adds nothing to `holds`. */
Node *ct_node_leaf(Parser *parser, NodeKind kind, Place place, ct_value value);
/* Sets the subject of an attribute, an item, a call, a filter or a test. */
Node *ct_node_attach(Parser *parser, Node *subject, Node *trailer);
/* Adds an operand to `left` if that is already a chain of this kind, or else starts one. */
Node *ct_node_chain(Parser *parser, NodeKind kind, Place place, Node *left, Node *right);
/* A variable, or one of the words that are constants. */
Node *ct_node_name(Parser *parser, Place place, ct_value name);
Node *ct_node_none(Parser *parser);
/* Adds to `left`, and gives it. */
Token *ct_token_join(Parser *parser, Token *left, ct_value separator, const Token *right);

static inline Node *with_variant(Node *node, int variant) {
    node->variant = (uint8_t)variant;
    return node;
}

static inline Nodes appended(Nodes nodes, Node *node) {
    if (nodes.last)
        nodes.last->next = node;
    return (Nodes){nodes.first ? nodes.first : node, node};
}
static inline Nodes only(Node *node) {
    return (Nodes){node, node};
}

/* Refuses arguments in an order that Python does not allow. */
Node *ct_check_arguments(Parser *parser, Node *arguments);

/* Turns the commands in a template's text into NODE_COMMAND. */
void ct_expand_commands(Parser *parser, Node *tree);
Node *ct_node_reference(Parser *parser, Token token);
/* Turns the tags of a tree into spells, or back into text. */
void ct_pair_spells(Parser *parser, Node *tree);

/* Notes what the token that the grammar just took has opened or closed. Only the first and the last
 * of a statement's tag can, and `=`. False at an error. */
bool ct_track_statements(Parser *parser);
/* Parses until the end or an error, and gives the number of tokens that the grammar took. */
size_t ct_grammar_run(Parser *parser);

/* Parses `count` tokens, and then finds all those that could come next. */
void ct_grammar_expect(Parser *parser, size_t count, bool expected[MOST_TOKENS]);

#endif
