/* Pairs the spells of a template, body by body. */
#include "grammar/parser.h"

typedef struct Body {
    Pairing pairing;
    const struct Body *outer;
} Body;

static uint32_t pair_body(Parser *parser, Node **nodes, const Body *outer);

static void refuse(Parser *parser, const Node *node, const char *problem) {
    const Tag *tag = node->tag;
    bool is_tag = tag->spelling.as.bytes[0] == '<';
    SYNTAX_ERROR(&parser->lexer, node->place, "%s%.*s%s %s%s", is_tag ? "<" : "'",
                 STRING_ARGS(tag->name), is_tag ? ">" : "'", problem,
                 parser->lexer.options->stage == CT_PROMPT
                     ? "; to mention a spell without casting it, wrap it in <no_escaping>"
                     : "");
}

static bool crosses_edge(const Parser *parser, const Body *body, ct_value name) {
    const Map *abandoned = body->pairing.abandoned;
    while (body && !ct_pairing_is_open(&body->pairing, name))
        body = body->outer;
    return body || ct_map_find(parser->run, abandoned, name);
}

/* The child that holds statements, for each that does. */
static bool is_body(const Node *node, int child) {
    const Node *first = node->child[child];
    return first && (first->kind >= NODE_TEXT || (node->kind == NODE_TAG && child == 0)) &&
           first->kind != NODE_CLAUSE;
}

static void pair_children(Parser *parser, Node *node, const Body *outer) {
    for (int i = 0; i < MOST_CHILDREN; i++) {
        if (!is_body(node, i))
            continue;
        /* Branches and attributes are not statements themselves, but each has a body. */
        bool is_wrapper = node->kind == NODE_IF || node->kind == NODE_TAG;
        uint32_t height = is_wrapper ? 0 : pair_body(parser, &node->child[i], outer) + 1;
        for (Node *wrapper = is_wrapper ? node->child[i] : NULL; wrapper; wrapper = wrapper->next) {
            pair_children(parser, wrapper, outer);
            height = wrapper->height > height ? wrapper->height : height;
        }
        node->height = height > node->height ? height : node->height;
    }
}

/* Gives a spell the text after it, up to the next of its kind. */
static void take_rest(Node *spell) {
    Node **end = &spell->next;
    for (; *end && !((*end)->kind == NODE_SPELL && (*end)->tag->spell == spell->tag->spell);
         end = &(*end)->next)
        spell->holds |= (*end)->holds;
    Node *after = *end;
    *end = NULL;
    spell->child[2] = spell->next;
    spell->next = after;
}

static void check_spells(Parser *parser, Node *nodes) {
    for (Node *node = nodes; node && !parser->run->failed; node = node->next) {
        if (node->kind == NODE_FAULT)
            refuse(parser, node, node->tag->problem);
        if (node->kind != NODE_SPELL)
            continue;
        if (takes(node->tag->spell, "rest"))
            take_rest(node);
        check_spells(parser, node->child[1]);
        check_spells(parser, node->child[2]);
    }
}

/* Gives the height of the tallest statement. */
static uint32_t pair_body(Parser *parser, Node **nodes, const Body *outer) {
    Body body = {{.site = &parser->lexer.site, .abandoned = outer->pairing.abandoned}, outer};
    for (Node *node = *nodes, *next; node && !parser->run->failed; node = next) {
        next = node->next;
        pair_children(parser, node, &body);
        Node tag = *node;
        if (!ct_pairing_add(&body.pairing, node) && crosses_edge(parser, &body, tag.tag->name))
            refuse(parser, &tag, "must open and close within one block");
    }
    /* What would run to the end of the template cannot, from inside a block. */
    for (size_t i = 0; outer->outer && i < body.pairing.open.count; i++)
        if (has_trait(body.pairing.open.items[i].node->tag->spell, CT_RUNS_TO_END))
            refuse(parser, body.pairing.open.items[i].node, "must open and close within one block");
    ct_pairing_finish(&body.pairing, parser->lexer.source.length);
    check_spells(parser, *nodes = body.pairing.first);
    uint32_t height = 0;
    for (const Node *node = *nodes; node; node = node->next)
        height = node->height > height ? node->height : height;
    return height;
}

void ct_pair_spells(Parser *parser, Node *tree) {
    Body outside = {.pairing = {.site = &parser->lexer.site, .abandoned = map_new(parser->run, 4)}};
    if (outside.pairing.abandoned)
        pair_body(parser, &tree->child[0], &outside);
}
