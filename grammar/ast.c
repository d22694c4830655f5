/* Building the syntax tree. */
#include "grammar/parser.h"

#include "runtime/text.h"

/* What a node holds by being of its kind. */
static const uint8_t holdings[NODE_TEMPLATE + 1] = {
    [NODE_MACRO] = HOLDS_CLOSURE,
    [NODE_CALL_BLOCK] = HOLDS_CLOSURE,
    [NODE_BLOCK] = HOLDS_INHERITANCE,
    [NODE_EXTENDS] = HOLDS_INHERITANCE,
    [NODE_CALL] = HOLDS_CALL,
    [NODE_SUM] = HOLDS_OPERATOR,
    [NODE_CONCATENATE] = HOLDS_OPERATOR,
    [NODE_SIGN] = HOLDS_OPERATOR,
    [NODE_OPERATOR] = HOLDS_OPERATOR,
    [NODE_TAG] = HOLDS_TAG,
};

/* What a node takes from its children. */
typedef struct Summary {
    uint32_t holds, height;
} Summary;

static inline Summary summed_up(const Parser *parser, Summary summary, const Node *children) {
    for (const Node *child = children; child && child != &parser->spare; child = child->next) {
        summary.holds |= child->holds;
        if (child->height >= summary.height)
            summary.height = child->height + 1;
    }
    return summary;
}

/* For a parent that is an expression. */
static inline void adopt(const Parser *parser, Node *parent, const Node *children) {
    Summary summary = summed_up(parser, (Summary){parent->holds, parent->height}, children);
    parent->holds = (uint8_t)summary.holds;
    parent->height = summary.height;
}

NEVER_INLINE Node *refuse_height(Parser *parser, Node *node) {
    ct_fail_limit(parser->run, "the nesting of this expression passes", parser->run->limits.nesting,
                  "nesting");
    ct_lexer_fail(&parser->lexer, node->place);
    return node;
}

/* The compiler recurses on the tree. A level of brackets may take two levels of it. */
static inline Node *checked(Parser *parser, Node *node) {
    return UNLIKELY(node->height / 2 > parser->run->limits.nesting) ? refuse_height(parser, node)
                                                                    : node;
}

Node *ct_node(Parser *parser, NodeKind kind, Anchor anchor, Node *first, Node *second,
              Node *third) {
    Node *node = allocate(parser->run, sizeof *node);
    if (UNLIKELY(!node)) {
        node = &parser->spare;
        first = second = third = NULL;
    }
    Summary summary = summed_up(parser, (Summary){holdings[kind], 0}, first);
    summary = summed_up(parser, summed_up(parser, summary, second), third);
    *node = (Node){.kind = (uint8_t)kind,
                   .holds = (uint8_t)summary.holds,
                   .place = anchor.place,
                   .start = first && first->start < anchor.start ? first->start : anchor.start,
                   .end = parser->taken_end,
                   .children = {first, second, third}};
    if (is_statement(node))
        return node;
    node->height = summary.height;
    return checked(parser, node);
}

ALWAYS_INLINE Node *new_leaf(Parser *parser, NodeKind kind, const Token *token) {
    Node *node = allocate(parser->run, sizeof *node);
    node = node ? node : &parser->spare;
    *node = (Node){.kind = (uint8_t)kind,
                   .place = token->place,
                   .start = token->start,
                   .end = token->end,
                   .value = token->value};
    return node;
}

Node *ct_node_leaf(Parser *parser, NodeKind kind, const Token *token) {
    return new_leaf(parser, kind, token);
}

Node *ct_node_constant(Parser *parser, Anchor anchor, ct_value value) {
    return with_value(ct_node(parser, NODE_CONSTANT, anchor, NULL, NULL, NULL), value);
}

Node *ct_node_builtin(Parser *parser, Anchor anchor, ct_value row, Node *arguments) {
    return with_value(ct_node(parser, NODE_BUILTIN, anchor, NULL, arguments, NULL), row);
}

Node *ct_node_attach(Parser *parser, Node *subject, Node *trailer) {
    trailer->subject = subject;
    trailer->start = subject->start;
    adopt(parser, trailer, subject);
    checked(parser, trailer);
    /* A call is known by its callee's name, not by its parenthesis. */
    if (trailer->kind == NODE_CALL)
        trailer->place = subject->place;
    return trailer;
}

Node *ct_node_chain(Parser *parser, NodeKind kind, Anchor anchor, Node *left, Node *right) {
    Node *chain = left;
    if (left->kind != kind || !left->last_item) {
        chain = ct_node(parser, kind, anchor, left, NULL, NULL);
        chain->last_item = left;
    }
    chain->last_item->next = right;
    chain->last_item = right;
    chain->end = right->end;
    adopt(parser, chain, right);
    return checked(parser, chain);
}

static bool is_word(ct_value name, const char *lowercase, size_t size) {
    return size_of(name) == size && (name.as.bytes[0] | 0x20) == lowercase[0] &&
           memcmp(name.as.bytes + 1, lowercase + 1, size - 1) == 0;
}

Node *ct_node_name(Parser *parser, const Token *token) {
    ct_value name = token->value;
    Node *node = new_leaf(parser, NODE_NAME, token);
    if (is_word(name, "true", 4) || is_word(name, "false", 5) || is_word(name, "none", 4)) {
        char first = (char)(name.as.bytes[0] | 0x20);
        node->kind = NODE_CONSTANT;
        node->value = first == 'n' ? ct_none() : ct_boolean(first == 't');
    } else if (string_is(name, "loop")) {
        node->holds = HOLDS_LOOP;
    } else if (string_is(name, "caller") || string_is(name, "varargs") ||
               string_is(name, "kwargs")) {
        node->holds = HOLDS_MACRO_NAME;
    }
    return node;
}

Node *ct_node_optional(Parser *parser, Node *opening, Nodes body, Node *otherwise) {
    Anchor anchor = ANCHOR(opening);
    Node *closing = ct_node_builtin(parser, anchor, LITERAL(ROW_END_OPTIONAL), NULL);
    body = appended(body, ct_node(parser, NODE_DO, anchor, closing, NULL, NULL));
    Nodes branches = only(ct_node(parser, NODE_BRANCH, anchor, opening, body.first, NULL));
    if (otherwise)
        branches = appended(branches, ct_node(parser, NODE_BRANCH, anchor, NULL, otherwise, NULL));
    return with_variant(ct_node(parser, NODE_IF, anchor, branches.first, NULL, NULL), true);
}

Node *ct_node_message_header(Parser *parser, Node *role, Node *keywords) {
    Nodes items = appended(only(ct_node_constant(parser, ANCHOR(role), LITERAL("role"))), role);
    for (const Node *keyword = keywords; keyword; keyword = keyword->next) {
        items = appended(items, ct_node_constant(parser, ANCHOR(keyword), keyword->value));
        items = appended(items, keyword->operand);
    }
    return ct_node(parser, NODE_MAP, ANCHOR(role), items.first, NULL, NULL);
}

Token *ct_token_join(Parser *parser, Token *left, ct_value separator, const Token *right) {
    ct_value joined =
        ct_concatenate(parser->run, (ct_value[]){left->value, separator, right->value}, 3);
    if (!ct_failed(joined))
        left->value = joined;
    left->end = right->end;
    return left;
}

Node *ct_check_arguments(Parser *parser, Node *arguments) {
    bool named = false;
    int stars = 0;
    for (const Node *argument = arguments; argument && !parser->run->failed;
         argument = argument->next) {
        bool is_keyword = argument->kind == NODE_KEYWORD, is_spread = argument->kind == NODE_SPREAD;
        if (stars == 2 || (is_spread && argument->variant == stars))
            SYNTAX_ERROR(&parser->lexer, argument->place,
                         "one *list may be given, and a **mapping comes last");
        else if (!is_keyword && !is_spread && (named || stars))
            SYNTAX_ERROR(&parser->lexer, argument->place,
                         "a positional argument cannot follow a named one or a *list");
        named |= is_keyword;
        stars = is_spread ? argument->variant : stars;
    }
    return arguments;
}
