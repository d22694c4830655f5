/* Building the syntax tree. */
#include "grammar/parser.h"

#include "runtime/text.h"

static void adopt(Parser *parser, Node *parent, const Node *children) {
    bool is_expression = parent->kind < NODE_TEXT;
    for (const Node *child = children; child && child != &parser->spare; child = child->next) {
        parent->holds |= child->holds;
        if (is_expression && child->height >= parent->height)
            parent->height = child->height + 1;
    }
    /* The compiler recurses on the tree. A level of brackets may take two levels of it. */
    if (UNLIKELY(parent->height / 2 > parser->run->limits.nesting)) {
        ct_fail_limit(parser->run, "the nesting of this expression passes",
                      parser->run->limits.nesting, "nesting");
        ct_lexer_fail(&parser->lexer, parent->place);
    }
}

Node *ct_node(Parser *parser, NodeKind kind, Place place, Node *first, Node *second, Node *third) {
    Node *node = parser->run->failed ? NULL : allocate(parser->run, sizeof *node);
    if (!node) {
        parser->spare = (Node){0};
        return &parser->spare;
    }
    *node = (Node){.kind = (uint8_t)kind, .place = place, .child = {first, second, third}};
    for (int i = 0; i < MOST_CHILDREN; i++)
        if (node->child[i])
            adopt(parser, node, node->child[i]);
    if (kind == NODE_MACRO || kind == NODE_CALL_BLOCK)
        node->holds |= HOLDS_CLOSURE;
    else if (kind == NODE_BLOCK || kind == NODE_EXTENDS)
        node->holds |= HOLDS_INHERITANCE;
    else if (kind == NODE_CALL)
        node->holds |= HOLDS_CALL;
    else if (kind == NODE_SUM || kind == NODE_CONCATENATE || kind == NODE_SIGN ||
             kind == NODE_OPERATOR)
        node->holds |= HOLDS_OPERATOR;
    return node;
}

Node *ct_node_of(Parser *parser, NodeKind kind, Token token, Node *first, Node *second) {
    Node *node = ct_node(parser, kind, token.place, first, second, NULL);
    node->value = token.value;
    return node;
}

Node *ct_node_attach(Parser *parser, Node *subject, Node *trailer) {
    trailer->child[0] = subject;
    adopt(parser, trailer, subject);
    /* A call is known by its callee's name, not by its parenthesis. */
    if (trailer->kind == NODE_CALL)
        trailer->place = subject->place;
    return trailer;
}

Node *ct_node_chain(Parser *parser, NodeKind kind, Place place, Node *left, Node *right) {
    Node *chain = left;
    if (left->kind != kind) {
        chain = ct_node(parser, kind, place, left, NULL, NULL);
        chain->last = left;
    }
    chain->last->next = right;
    chain->last = right;
    adopt(parser, chain, right);
    return chain;
}

static bool is_word(ct_value name, const char *lowercase, size_t size) {
    return size_of(name) == size && (name.as.bytes[0] | 0x20) == lowercase[0] &&
           memcmp(name.as.bytes + 1, lowercase + 1, size - 1) == 0;
}

Node *ct_node_name(Parser *parser, Token name) {
    Node *node = ct_node_of(parser, NODE_NAME, name, NULL, NULL);
    if (is_word(name.value, "true", 4) || is_word(name.value, "false", 5) ||
        is_word(name.value, "none", 4)) {
        char first = (char)(name.value.as.bytes[0] | 0x20);
        node->kind = NODE_CONSTANT;
        node->value = first == 'n' ? ct_none() : ct_boolean(first == 't');
    } else if (string_is(name.value, "loop")) {
        node->holds = HOLDS_LOOP;
    } else if (string_is(name.value, "caller") || string_is(name.value, "varargs") ||
               string_is(name.value, "kwargs")) {
        node->holds = HOLDS_MACRO_NAME;
    }
    return node;
}

Node *ct_node_none(Parser *parser) {
    return ct_node_of(parser, NODE_CONSTANT, (Token){parser->token.place, ct_none()}, NULL, NULL);
}

Token ct_token_join(Parser *parser, Token left, ct_value separator, Token right) {
    ct_value joined =
        ct_concatenate(parser->run, (ct_value[]){left.value, separator, right.value}, 3);
    return ct_failed(joined) ? left : (Token){left.place, joined};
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
