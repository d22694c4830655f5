/* The parser's state, and the functions that the grammar's actions call. */
#ifndef CT_GRAMMAR_PARSER_H
#define CT_GRAMMAR_PARSER_H

#include "grammar/command/tokens.h"

typedef struct Parser {
    ct_run *run;
    Lexer lexer;
    CommandTokens commands; /* stands between the lexer and the grammar at the output stage */
    ct_value diagnostics;   /* as `ct_parse` takes it */
    struct yyParser *engine;
    void *stack; /* the engine's, kept for the next construct of a reply */
    size_t stack_size;
    bool is_stuck;           /* the grammar had no rule for the last token */
    Token *token;            /* the next one is read into this */
    uint32_t taken_end;      /* where the last token that the grammar took ends */
    int head;                /* see `ct_block_change` */
    VECTOR(Token *) stacked; /* the last token at each depth of the grammar's stack */
    VECTOR(TypedToken) open; /* the statements whose end has not come */
    Node *tree;
    Node spare; /* stands in for a node that there is no memory for, so actions need no checks */
} Parser;

/* ---- ast.c ---- */

typedef struct Nodes {
    Node *first, *last;
} Nodes;

/* The token or the node that a new node takes its place from. */
typedef struct Anchor {
    Place place;
    uint32_t start;
} Anchor;
#define ANCHOR(token_or_node) ((Anchor){(token_or_node)->place, (token_or_node)->start})

/* A node that reaches from its anchor, or an earlier child, to the last token taken. */
Node *ct_node(Parser *parser, NodeKind kind, Anchor anchor, Node *first, Node *second, Node *third);
/* A node for one token, with the token's value. */
Node *ct_node_leaf(Parser *parser, NodeKind kind, const Token *token);
Node *ct_node_constant(Parser *parser, Anchor anchor, ct_value value);
/* A call of an internal row. */
Node *ct_node_builtin(Parser *parser, Anchor anchor, ct_value row, Node *arguments);
/* Sets the subject of an attribute, an item, a call, a filter or a test. */
Node *ct_node_attach(Parser *parser, Node *subject, Node *trailer);
/* Adds an operand to `left` if that is already a chain of this kind, or else starts one. */
Node *ct_node_chain(Parser *parser, NodeKind kind, Anchor anchor, Node *left, Node *right);
/* A variable, or one of the words that are constants. */
Node *ct_node_name(Parser *parser, const Token *token);
/* Adds to `left`, and gives it. */
Token *ct_token_join(Parser *parser, Token *left, ct_value separator, const Token *right);
/* Refuses arguments in an order that Python does not allow. */
Node *ct_check_arguments(Parser *parser, Node *arguments);
/* An `if` whose condition is `opening`, and whose body ends with the call that closes the part. */
Node *ct_node_optional(Parser *parser, Node *opening, Nodes body, Node *otherwise);
/* The header of a message: a mapping of its role and the keywords after it. */
Node *ct_node_message_header(Parser *parser, Node *role, Node *keywords);

static inline Node *with_value(Node *node, ct_value value) {
    node->value = value;
    return node;
}
static inline Node *with_variant(Node *node, int variant) {
    node->variant = (uint8_t)variant;
    return node;
}
static inline Node *starting_at(const Token *token, Node *node) {
    node->start = token->start;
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

/* ---- command/nodes.c: each takes the opening token, and the statements up to its closer ---- */

Node *ct_node_command(Parser *parser, const Token *opener, Node *body);
Node *ct_node_command_list(Parser *parser, const Token *opener, Node *body);
Node *ct_node_command_map(Parser *parser, const Token *opener, Node *body);
Node *ct_node_command_call(Parser *parser, const Token *opener, Node *body);
Node *ct_node_command_artifact(Parser *parser, const Token *opener, Node *body);
Node *ct_node_command_word(Parser *parser, const Token *opener, Node *body);

/* ---- reference.c and spell/pass.c ---- */

Node *ct_node_reference(Parser *parser, const Token *token);
/* Turns the tags of a tree into spells, or back into text. */
void ct_pair_spells(Parser *parser, Node *tree);

/* ---- parser.c ---- */

/* How a token changes the number of open blocks: by 1, 0 or -1. `*head` remembers the token that
 * began the tag, since a `set` turns out to be no block when its `=` comes. */
int ct_block_change(int *head, int type);
/* Notes what a token opens or closes; false at a limit. Only these types of token need it. */
extern const bool ct_affects_blocks[MOST_TOKENS];
bool ct_track_blocks(Parser *parser, int type, const Token *token);

/* ---- reply/parse.c ---- */

/* These parse one construct of a reply, and give its node; NULL on failure. The parser starts as
 * zeros but for `run`, and keeps its memory for the next construct. */
Node *ct_parse_command(Parser *parser, const CommandScanner *scanner, ct_text text, Place place);
Node *ct_parse_tag(Parser *parser, Tag *tag, Place place);

/* ---- grammar.y ---- */

/* Starts Lemon's engine, and calls `drive` to give it tokens. */
void ct_grammar_run(Parser *parser, void (*drive)(Parser *parser));
/* Gives it `parser->token`, which then becomes another one. */
void ct_grammar_feed(Parser *parser, int type);
/* Gives it all tokens up to the end or the first error. */
void ct_grammar_feed_all(Parser *parser);
/* Whether a token of this type could come next. */
bool ct_grammar_accepts(Parser *parser, int type);

static inline int read_token(Parser *parser) {
    return UNLIKELY(parser->commands.is_on)
               ? ct_next_command_token(&parser->commands, parser->token)
               : next_token(&parser->lexer, parser->token);
}

#endif
