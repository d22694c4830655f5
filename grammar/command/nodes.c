/* The nodes for a command and its arguments.
 *
 * The grammar sees the inside of each bracket as a body of statements, in which every key, value
 * and item is a NODE_APPEND. That is how `if` and `for` can stand among them. Most brackets have
 * nothing else, and become an ordinary list or mapping, or one constant. */
#include "grammar/parser.h"

#include "runtime/list.h"

/* The expressions of a body that only appends, as a list; false for any other body. */
static bool unwrap_items(Node *body, Nodes *items, size_t *count) {
    for (const Node *node = body; node; node = node->next)
        if (node->kind != NODE_APPEND)
            return false;
    for (const Node *node = body; node; node = node->next, ++*count)
        *items = appended(*items, node->operand);
    return true;
}

/* Whether every item is a constant; or every second one, for a `step` of 2. */
static bool are_constants(const Node *item, int step) {
    for (int i = 0; item; item = item->next, i++)
        if (i % step == 0 && item->kind != NODE_CONSTANT)
            return false;
    return true;
}

static Node *collected(Parser *parser, const Token *opener, Node *body) {
    return ct_node(parser, NODE_COLLECT, ANCHOR(opener), NULL, body, NULL);
}

Node *ct_node_command_list(Parser *parser, const Token *opener, Node *body) {
    Nodes items = {0};
    size_t count = 0;
    if (!unwrap_items(body, &items, &count))
        return collected(parser, opener, body);
    /* `[{{ ids }}]` has the items of `ids`. */
    if (count == 1 && items.first->kind == NODE_BUILTIN &&
        string_is(items.first->value, ROW_ARGUMENT))
        return with_value(items.first, LITERAL(ROW_ARGUMENT_LIST));
    List *list = are_constants(items.first, 1) ? list_new(parser->run, count) : NULL;
    if (!list)
        return ct_node(parser, NODE_LIST, ANCHOR(opener), items.first, NULL, NULL);
    for (size_t i = 0; i < count; i++, items.first = items.first->next)
        list->items[i] = items.first->value;
    return ct_node_constant(parser, ANCHOR(opener), list_value(list, FLAVOR_LIST));
}

/* A mapping whose keys are constants. */
static Node *literal_map(Parser *parser, const Token *opener, Node *items, size_t count) {
    ct_run *run = parser->run;
    Map *map = map_new(run, count / 2);
    for (const Node *key = items; map && key && key->next && !run->failed; key = key->next->next) {
        uint32_t before = map->count;
        if (map_put_name(run, map, key->value, key->next->value) && map->count == before)
            SYNTAX_ERROR(&parser->lexer, key->place, REPEATED_KEY, STRING_ARGS(opener->value),
                         STRING_ARGS(key->value));
    }
    return map && are_constants(items, 1)
               ? ct_node_constant(parser, ANCHOR(opener), map_value(map))
               : ct_node(parser, NODE_MAP, ANCHOR(opener), items, NULL, NULL);
}

Node *ct_node_command_map(Parser *parser, const Token *opener, Node *body) {
    Nodes items = {0};
    size_t count = 0;
    bool is_plain = unwrap_items(body, &items, &count);
    /* One object may stand for all the arguments. */
    if (count == 1)
        return items.first;
    if (is_plain && are_constants(items.first, 2))
        return literal_map(parser, opener, items.first, count);
    /* Keys that come from data or from branches are paired with their values at run time. */
    Node *name = ct_node_constant(parser, ANCHOR(opener), opener->value);
    name->next = is_plain ? ct_node(parser, NODE_LIST, ANCHOR(opener), items.first, NULL, NULL)
                          : collected(parser, opener, body);
    return ct_node_builtin(parser, ANCHOR(opener), LITERAL(ROW_ARGUMENT_MAP), name);
}

static Node *prepend(Parser *parser, const Token *opener, Node *item, Node *body) {
    Node *append = ct_node(parser, NODE_APPEND, ANCHOR(opener), item, NULL, NULL);
    append->next = body;
    return append;
}

static Node *prepend_text(Parser *parser, const Token *opener, ct_value text, Node *body) {
    return prepend(parser, opener, ct_node_constant(parser, ANCHOR(opener), text), body);
}

/* `name(…)` is `{"$call": name, "args": {…}}`. */
Node *ct_node_command_call(Parser *parser, const Token *opener, Node *body) {
    body = prepend(parser, opener, ct_node_command_map(parser, opener, body), NULL);
    body = prepend_text(parser, opener, LITERAL("args"), body);
    body = prepend_text(parser, opener, opener->value, body);
    return ct_node_command_map(parser, opener,
                               prepend_text(parser, opener, LITERAL("$call"), body));
}

Node *ct_node_command_artifact(Parser *parser, const Token *opener, Node *body) {
    return ct_node_command_map(parser, opener,
                               prepend_text(parser, opener, LITERAL("$artifact"), body));
}

/* An expression that is alone keeps its type. With anything beside it, it is joined in as text. */
Node *ct_node_command_word(Parser *parser, const Token *opener, Node *body) {
    if (body && body->kind == NODE_PRINT && !body->next && body->items && !body->items->next)
        return ct_node_builtin(parser, ANCHOR(body->items), LITERAL(ROW_ARGUMENT), body->items);
    return ct_node(parser, NODE_CAPTURE, ANCHOR(opener), NULL, body, NULL);
}

Node *ct_node_command(Parser *parser, const Token *opener, Node *body) {
    Anchor anchor = ANCHOR(opener);
    Node *name = ct_node_constant(parser, anchor, opener->value);
    const Node *arguments = name->next = ct_node_command_map(parser, opener, body);
    body = ct_node(parser, NODE_DO, anchor,
                   ct_node_builtin(parser, anchor, LITERAL(ROW_COMMAND), name), NULL, NULL);
    /* Arguments are values, and not HTML. */
    if (arguments->kind != NODE_CONSTANT)
        body = ct_node(parser, NODE_AUTOESCAPE, anchor,
                       ct_node_constant(parser, anchor, ct_boolean(false)), body, NULL);
    return with_value(ct_node(parser, NODE_COMMAND, anchor, NULL, body, NULL), opener->value);
}
