/* What the rewrites for a binding's hooks share. See ct_hook. */
#ifndef CT_COMPILER_HOOKS_H
#define CT_COMPILER_HOOKS_H

#include "compiler/compiler.h"

typedef struct Rewriter {
    ct_run *run;
    unsigned hooks;
    ct_value name;
    ct_value assigned; /* the names that the template sets anywhere, as keys */
    ct_value macros;   /* those of them that are macros */
    ct_value locals;   /* those that the loop or the block around this node sets; else undefined */
    bool is_in_defaults; /* of a macro's parameters, which may name a later one */
    Node spare;          /* stands for a node that there was no memory for */
} Rewriter;

static inline Node *new_node(Rewriter *rewriter, const Node *near, NodeKind kind, ct_value value) {
    Node *node = allocate(rewriter->run, sizeof *node);
    node = node ? node : &rewriter->spare;
    *node = (Node){.kind = (uint8_t)kind,
                   .place = near->place,
                   .start = near->start,
                   .end = near->end,
                   .value = value};
    return node;
}

static inline void make_filter(Node *node, ct_value name, Node *subject, Node *arguments) {
    *node = (Node){.kind = NODE_FILTER,
                   .holds = node->holds | HOLDS_CALL,
                   .height = node->height,
                   .place = node->place,
                   .start = node->start,
                   .end = node->end,
                   .value = name,
                   .children = {subject, arguments},
                   .next = node->next};
}

/* A copy that is in no list. It shares the node's children. */
static inline Node *detached(Rewriter *rewriter, const Node *node) {
    Node *copy = new_node(rewriter, node, NODE_CONSTANT, ct_none());
    *copy = *node;
    copy->next = NULL;
    return copy;
}

/* Turns a node into a filter of what it was. */
static inline void wrap(Rewriter *rewriter, Node *node, ct_value name, Node *arguments) {
    make_filter(node, name, detached(rewriter, node), arguments);
}

/* ---- hook_constants.c ---- */

/* It must come before the other rewrites, which turn constants into calls. */
void ct_hook_constants(Rewriter *rewriter, Node *tree, bool escapes);

#endif
