/* Constant folding. It covers what templates really write: negative numbers, a little arithmetic,
 * and literals that are joined. Whatever fails is left to fail when it is reached. */
#include "compiler/compiler.h"

#include "runtime/text.h"

// NOLINTBEGIN(clang-analyzer-core.NullDereference): the grammar gives each operator its operands
static bool is_constant(const Node *node) {
    return node->kind == NODE_CONSTANT;
}

static void replace(Compiler *compiler, Node *node, ct_value value) {
    if (!ct_failed(value))
        *node =
            (Node){.kind = NODE_CONSTANT, .place = node->place, .value = value, .next = node->next};
    else if (compiler->run->failure.error.kind == CT_ERROR_RUNTIME)
        ct_recover(compiler->run);
}

/* Joins the literals that open a chain. */
static void fold_chain(Compiler *compiler, Node *chain) {
    Node *first = chain->items;
    while (first->next && is_constant(first) && is_constant(first->next) &&
           is_string(first->value) && is_string(first->next->value) && !compiler->run->failed) {
        replace(compiler, first,
                ct_concatenate(compiler->run, (ct_value[]){first->value, first->next->value}, 2));
        first->next = first->next->next;
    }
    if (!first->next)
        replace(compiler, chain, first->value);
}

static void fold_node(Compiler *compiler, Node *node) {
    ct_run *run = compiler->run;
    const Node *left = node->left, *right = node->right;
    if (node->kind == NODE_SUM || node->kind == NODE_CONCATENATE)
        fold_chain(compiler, node);
    else if (node->kind == NODE_SIGN && is_constant(left))
        replace(compiler, node, ct_apply_sign(run, left->value, node->variant));
    else if (node->kind == NODE_OPERATOR && is_constant(left) && is_constant(right) &&
             is_number(left->value) && is_number(right->value))
        replace(compiler, node, ct_operate(run, node->variant, left->value, right->value));
}

// NOLINTEND(clang-analyzer-core.NullDereference)
void ct_fold(Compiler *compiler, Node *nodes) {
    for (Node *node = nodes; node && !compiler->run->failed; node = node->next) {
        if (!(node->holds & HOLDS_OPERATOR))
            continue;
        for (int i = 0; i < MOST_CHILDREN; i++)
            if (node->children[i])
                ct_fold(compiler, node->children[i]);
        if (!compiler->run->failed)
            fold_node(compiler, node);
    }
}
