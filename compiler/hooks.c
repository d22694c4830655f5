/* Rewrites a tree so that a host sees operations which the VM would do itself: see ct_hook.
 *
 * Each becomes a call of a filter whose name starts with `$`, which no template can write. */
#include "compiler/hooks.h"

#include "runtime/arithmetic.h"

static void find_assigned(Rewriter *rewriter, const Node *nodes, bool is_target) {
    for (const Node *node = nodes; node; node = node->next) {
        if ((is_target && node->kind == NODE_NAME) || node->kind == NODE_MACRO ||
            node->kind == NODE_IMPORT)
            ct_put(rewriter->run, rewriter->assigned, node->value, ct_none());
        if (node->kind == NODE_MACRO)
            ct_put(rewriter->run, rewriter->macros, node->value, ct_none());
        bool assigns = node->kind == NODE_SET || node->kind == NODE_SET_BLOCK ||
                       (is_target && node->kind == NODE_TUPLE);
        for (int i = 0; i < MOST_CHILDREN; i++)
            find_assigned(rewriter, node->children[i], assigns && i == 0);
    }
}

static void add_local(Rewriter *rewriter, const Node *target) {
    for (const Node *item = target->kind == NODE_TUPLE ? target->items : NULL; item;
         item = item->next)
        add_local(rewriter, item);
    if (target->kind != NODE_NAME)
        return;
    if (is_undefined(rewriter->locals))
        rewriter->locals = ct_map(rewriter->run);
    ct_put(rewriter->run, rewriter->locals, target->value, ct_none());
}

/* Finds what these statements set in their own scope. */
static void find_locals(Rewriter *rewriter, const Node *statements) {
    for (const Node *node = statements; node; node = node->next) {
        if (node->kind == NODE_SET || node->kind == NODE_SET_BLOCK)
            add_local(rewriter, node->target);
        for (const Node *branch = node->kind == NODE_IF ? node->branches : NULL; branch;
             branch = branch->next)
            find_locals(rewriter, branch->body);
    }
}

/* Passes what is about to be called, or filtered, through a hook that gets the variables which are
 * the keys of `shown`. */
static void show_variables(Rewriter *rewriter, Node *node, ct_value hook, ct_value shown) {
    ct_entries names = is_undefined(shown) ? (ct_entries){0} : ct_entries_of(rewriter->run, shown);
    if (!node || (names.count == 0 && !(rewriter->hooks & CT_HOOK_CALLS)))
        return;
    Node *mapping = new_node(rewriter, node, NODE_MAP, ct_undefined());
    mapping->variant = true;
    for (size_t i = 0; i < names.count && !rewriter->run->failed; i++) {
        Node *key = new_node(rewriter, node, NODE_CONSTANT, names.values[i].key);
        key->next = new_node(rewriter, node, NODE_NAME, names.values[i].key);
        key->next->next = mapping->items;
        mapping->items = key;
    }
    wrap(rewriter, node, hook, mapping);
}

static bool has_row(const Rewriter *rewriter, ct_intrinsic_kind kind, ct_value name) {
    return ct_registry_find(rewriter->run->registry, kind, name, CT_DIALECT_JINJA) != NULL;
}

/* False for what the engine has itself, and for the names that it treats specially. */
static bool may_be_data(const Rewriter *rewriter, const Node *callee) {
    if (callee->kind == NODE_NAME)
        return !has_row(rewriter, CT_FUNCTION, callee->value) &&
               !string_is(callee->value, "caller") && !string_is(callee->value, "super") &&
               !string_is(callee->value, "loop") &&
               is_undefined(ct_item(rewriter->run, rewriter->macros, callee->value));
    for (int kind = CT_STRING_METHOD; callee->kind == NODE_MEMBER && kind <= CT_NUMBER_METHOD;
         kind++)
        if (has_row(rewriter, (ct_intrinsic_kind)kind, callee->value))
            return false;
    return true;
}

static void hook_operator(Rewriter *rewriter, Node *node, const char *sign, Node *left,
                          Node *right) {
    Node *arguments =
        new_node(rewriter, node, NODE_CONSTANT, make_string(sign, strlen(sign), STRING_ASCII));
    arguments->next = right;
    make_filter(node, LITERAL("$operator"), left, arguments);
}

static void hook_sum(Rewriter *rewriter, Node *node) {
    Node *sum = node->items, *operand = sum->next;
    sum->next = NULL;
    for (Node *next; operand && !rewriter->run->failed; operand = next) {
        Node *step =
            (next = operand->next) ? new_node(rewriter, node, NODE_SUM, ct_undefined()) : node;
        step->holds = node->holds;
        operand->next = NULL;
        hook_operator(rewriter, step, "+", sum, operand);
        sum = step;
    }
}

static void hook_arithmetic(Rewriter *rewriter, Node *node) {
    if (node->kind == NODE_SUM)
        hook_sum(rewriter, node);
    else if (node->kind == NODE_OPERATOR)
        hook_operator(rewriter, node, ct_operator_name((Operator)node->variant), node->left,
                      node->right);
    else if (node->kind == NODE_SIGN)
        hook_operator(rewriter, node, node->variant ? "-" : "+", node->operand, NULL);
}

static void hook_access(Rewriter *rewriter, Node *node) {
    if (node->kind == NODE_MEMBER)
        make_filter(node, LITERAL("$attribute"), node->subject,
                    new_node(rewriter, node, NODE_CONSTANT, node->value));
    else if (node->kind == NODE_ITEM)
        make_filter(node, LITERAL("$item"), node->subject, node->key);
    else if (rewriter->hooks & CT_HOOK_ACCESS &&
             (node->kind == NODE_NAME || node->kind == NODE_LIST || node->kind == NODE_MAP ||
              node->kind == NODE_SLICE || node->kind == NODE_SUM || node->kind == NODE_CALL ||
              node->kind == NODE_FILTER))
        wrap(rewriter, node, LITERAL("$value"), NULL);
}

static bool may_be_unset(const Rewriter *rewriter, const Node *name) {
    return rewriter->is_in_defaults || string_is(name->value, "caller") ||
           string_is(name->value, "super") ||
           !is_undefined(ct_item(rewriter->run, rewriter->assigned, name->value));
}

static void rewrite_all(Rewriter *rewriter, Node *nodes);

/* The statements of a node that has a scope of its own. */
static void rewrite_scope(Rewriter *rewriter, const Node *owner, Node *statements) {
    ct_value outer = rewriter->locals;
    rewriter->locals = ct_undefined();
    if (statements == owner->body && (owner->kind == NODE_FOR || owner->kind == NODE_BLOCK))
        find_locals(rewriter, statements);
    rewrite_all(rewriter, statements);
    rewriter->locals = outer;
}

static void rewrite_defaults(Rewriter *rewriter, Node *parameters) {
    rewriter->is_in_defaults = true;
    rewrite_all(rewriter, parameters);
    rewriter->is_in_defaults = false;
}

static bool opens_scope(const Node *node, const Node *child) {
    return child && is_statement(child) && node->kind != NODE_IF && node->kind != NODE_BRANCH &&
           child->kind != NODE_CLAUSE;
}

static void hook_callee(Rewriter *rewriter, Node *callee) {
    if (rewriter->hooks & CT_HOOK_CALLEES && may_be_data(rewriter, callee))
        show_variables(rewriter, callee, LITERAL("$callee"), rewriter->assigned);
    if (rewriter->hooks & CT_HOOK_CALLS ||
        (rewriter->hooks & CT_HOOK_LOCALS && !is_undefined(rewriter->locals) &&
         may_be_data(rewriter, callee)))
        show_variables(rewriter, callee, LITERAL("$locals"), rewriter->locals);
}

/* What is assigned to stays as it is. So does the outermost node of what a block calls or filters.
 */
static void rewrite_children(Rewriter *rewriter, Node *node) {
    bool has_target =
        node->kind == NODE_SET || node->kind == NODE_SET_BLOCK || node->kind == NODE_CLAUSE;
    bool applies = node->kind == NODE_CALL_BLOCK || node->kind == NODE_FILTER_BLOCK ||
                   node->kind == NODE_SET_BLOCK;
    for (int i = has_target; i < MOST_CHILDREN; i++) {
        if (node->kind == NODE_FROM && i > 0)
            break;
        if (i == 0 && (node->kind == NODE_MACRO || node->kind == NODE_CALL_BLOCK))
            rewrite_defaults(rewriter, node->parameters);
        else if (applies && i == MOST_CHILDREN - 1 && node->children[i])
            rewrite_children(rewriter, node->children[i]);
        else if (opens_scope(node, node->children[i]))
            rewrite_scope(rewriter, node, node->children[i]);
        else
            rewrite_all(rewriter, node->children[i]);
    }
    if (rewriter->hooks & CT_HOOK_CONTEXT &&
        (node->kind == NODE_CALL || node->kind == NODE_FILTER || node->kind == NODE_TEST))
        show_variables(rewriter, node->subject, LITERAL("$context"), rewriter->assigned);
    else if (node->kind == NODE_CALL)
        hook_callee(rewriter, node->subject);
}

static void rewrite_all(Rewriter *rewriter, Node *nodes) {
    for (Node *node = nodes; node && !rewriter->run->failed; node = node->next) {
        NodeKind kind = node->kind;
        rewrite_children(rewriter, node);
        for (Node *item = kind == NODE_PRINT && rewriter->hooks & CT_HOOK_PRINT ? node->items
                                                                                : NULL;
             item; item = item->next)
            if (item->kind != NODE_FILTER || !string_is(item->value, "$print_constant"))
                wrap(rewriter, item, LITERAL("$print"), NULL);
        if (kind == NODE_NAME && rewriter->hooks & CT_HOOK_VARIABLES &&
            may_be_unset(rewriter, node))
            wrap(rewriter, node, LITERAL("$variable"), NULL);
        if (loads_template(node) && rewriter->hooks & CT_HOOK_TEMPLATES)
            wrap(rewriter, node->template, LITERAL("$template"),
                 new_node(rewriter, node, NODE_CONSTANT, rewriter->name));
        if (rewriter->hooks & CT_HOOK_ARITHMETIC)
            hook_arithmetic(rewriter, node);
        if (rewriter->hooks & (CT_HOOK_ACCESS | CT_HOOK_MEMBERS))
            hook_access(rewriter, node);
    }
}

void ct_apply_hooks(ct_run *run, const char *name, Node *tree, const ct_options *options) {
    Rewriter rewriter = {.run = run,
                         .hooks = options->hooks,
                         .name = ct_mended_string(run, name, strlen(name)),
                         .assigned = ct_map(run),
                         .macros = ct_map(run)};
    find_assigned(&rewriter, tree->body, false);
    if (rewriter.hooks & CT_HOOK_PRINTED_CONSTANTS)
        ct_hook_constants(&rewriter, tree, options->autoescape);
    rewrite_all(&rewriter, tree);
}
