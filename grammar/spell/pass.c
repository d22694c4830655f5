/* Takes each body of a template through the pairing. A reply has only one body, whose nodes the
 * segmenter passes to the pairing as they come. */
#include "grammar/parser.h"

typedef struct Body {
    Pairing pairing;
    const struct Body *outer;
} Body;

static uint32_t pair_body(Parser *parser, Node **nodes, const Body *outer);

static void report(Parser *parser, const Node *error) {
    if (parser->run->failed)
        return;
    SYNTAX_ERROR(&parser->lexer, error->place, "%.*s%s", STRING_ARGS(error->value),
                 parser->lexer.options->stage == CT_PROMPT
                     ? "; to mention a spell without casting it, wrap it in <no_escaping>"
                     : "");
    ct_diagnose(parser->run, parser->diagnostics, "bad-spell");
}

static void report_crossing(Parser *parser, Node tag) {
    ct_refuse_tag(parser->run, &tag, "must open and close within one block");
    report(parser, &tag);
}

static bool crosses_edge(const Parser *parser, const Body *body, ct_value name) {
    const Map *abandoned = body->pairing.abandoned;
    while (body && !ct_pairing_is_open(&body->pairing, name))
        body = body->outer;
    return body || ct_map_find(parser->run, abandoned, name);
}

static bool is_body(const Node *node, Node *const *child) {
    return (child == &node->body && *child && is_statement(*child)) ||
           (child == &node->otherwise && node->kind == NODE_FOR);
}

static void pair_children(Parser *parser, Node *node, const Body *outer) {
    for (Node **child = node->children; child < node->children + MOST_CHILDREN; child++) {
        uint32_t height = is_body(node, child) ? pair_body(parser, child, outer) + 1 : 0;
        for (Node *part = is_body(node, child) ? NULL : *child; part; part = part->next) {
            if (!(part->holds & HOLDS_TAG))
                continue;
            pair_children(parser, part, outer);
            height = part->height > height ? part->height : height;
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
    spell->rest = spell->next;
    spell->next = after;
}

static void finish_spells(Parser *parser, Node *nodes) {
    for (Node *node = nodes; node && !parser->run->failed; node = node->next) {
        if (node->kind == NODE_ERROR && node->tag)
            report(parser, node);
        if (node->kind != NODE_SPELL)
            continue;
        if (takes(node->tag->spell, "rest"))
            take_rest(node);
        finish_spells(parser, node->body);
        finish_spells(parser, node->rest);
    }
}

/* Gives the height of the tallest statement. */
static uint32_t pair_body(Parser *parser, Node **nodes, const Body *outer) {
    Body body = {{.site = &parser->lexer.site, .abandoned = outer->pairing.abandoned}, outer};
    for (Node *node = *nodes, *next; node && !parser->run->failed; node = next) {
        next = node->next;
        if (node->holds & HOLDS_TAG)
            pair_children(parser, node, &body);
        Node tag = *node;
        if (!ct_pairing_add(&body.pairing, node) && crosses_edge(parser, &body, tag.tag->name))
            report_crossing(parser, tag);
    }
    /* What would run to the end of the template cannot, from inside a block. */
    for (size_t i = 0; outer->outer && i < body.pairing.open.count; i++)
        if (has_trait(body.pairing.open.items[i].node->tag->spell, CT_RUNS_TO_END))
            report_crossing(parser, *body.pairing.open.items[i].node);
    ct_pairing_finish(&body.pairing, parser->lexer.source.length);
    finish_spells(parser, *nodes = body.pairing.first);
    uint32_t height = 0;
    for (const Node *node = *nodes; node; node = node->next)
        height = node->height > height ? node->height : height;
    return height;
}

/* A tag such as `<select/>` is a spell only inside its parent. The lexer took it for one after any
 * `<skills>`, but only now is it known whether that has a closing tag. */
static void revert_orphans(Pairing *pairing, Node *nodes, const Tag *parent) {
    for (Node *node = nodes; node; node = node->next) {
        const Tag *tag = node->kind == NODE_SPELL ? node->tag : NULL;
        const char *within = tag ? tag->spell->row->within : NULL;
        if (within && !node->body && !(parent && string_is(parent->name, within)))
            ct_revert_to_text(pairing, node);
        for (int i = 0; i < MOST_CHILDREN && (node->holds & HOLDS_TAG); i++)
            revert_orphans(pairing, node->children[i], tag ? tag : parent);
    }
}

void ct_pair_spells(Parser *parser, Node *tree) {
    Body outside = {.pairing = {.site = &parser->lexer.site, .abandoned = map_new(parser->run, 4)}};
    if (outside.pairing.abandoned)
        pair_body(parser, &tree->body, &outside);
    if (!parser->run->failed)
        revert_orphans(&outside.pairing, tree->body, NULL);
}
