/* Jinja2 works out constant expressions while it compiles, by rules that differ from those of its
 * renders. This finds the few places where the difference can show: see CT_HOOK_PRINTED_CONSTANTS.
 *
 * Whether an expression is constant can depend on values, as in `'a' if 1 < 2 else name`. So each
 * part that may be data reports that it was reached, and the binding keeps a tally of those. */
#include "compiler/hooks.h"
#include "runtime/arithmetic.h"

/* What Jinja2's compiler knows at a node. */
typedef struct Scene {
    bool escapes_at_top; /* the template's own setting, which each block starts with */
    bool escapes;        /* the nearest setting that is a literal */
    bool is_variable;    /* inside `{% autoescape variable %}`, where no filter is constant */
    bool is_printed;     /* inside an expression that is printed, and may be constant */
    bool is_tallied;     /* inside one whose parts must report */
} Scene;

static bool may_be_constant(const Node *node, Scene scene) {
    if (node->kind == NODE_NAME || node->kind == NODE_CALL || node->kind > NODE_CHOICE)
        return false;
    if ((node->kind == NODE_FILTER || node->kind == NODE_TEST) && scene.is_variable)
        return false;
    if (node->kind == NODE_AND || node->kind == NODE_OR)
        return may_be_constant(node->items, scene);
    if (node->kind == NODE_COMPARE)
        return may_be_constant(node->left, scene) && may_be_constant(node->relations, scene);
    if (node->kind == NODE_CHOICE)
        return may_be_constant(node->condition, scene) &&
               (may_be_constant(node->if_true, scene) ||
                (node->otherwise && may_be_constant(node->otherwise, scene)));
    for (int i = 0; i < MOST_CHILDREN; i++)
        for (const Node *child = node->children[i]; child; child = child->next)
            if (!may_be_constant(child, scene))
                return false;
    return true;
}

static Node *new_constant(Rewriter *rewriter, const Node *near, ct_value value, Node *next) {
    Node *node = new_node(rewriter, near, NODE_CONSTANT, value);
    node->next = next;
    return node;
}

static void report_use(Rewriter *rewriter, Node *node, ct_value kind, ct_value name) {
    wrap(rewriter, node, LITERAL("$used"),
         new_constant(rewriter, node, kind, new_constant(rewriter, node, name, NULL)));
}

/* Has a node report the filter, the test or the operator that it uses. */
static void report_function(Rewriter *rewriter, Node *node) {
    if (node->kind == NODE_FILTER || node->kind == NODE_TEST)
        report_use(rewriter, node, node->kind == NODE_TEST ? LITERAL("test") : LITERAL("filter"),
                   node->value);
    if (!(rewriter->hooks & CT_HOOK_ARITHMETIC))
        return;
    if (node->kind == NODE_SUM)
        report_use(rewriter, node, LITERAL("operator"), LITERAL("+"));
    else if (node->kind == NODE_OPERATOR)
        report_use(rewriter, node, LITERAL("operator"),
                   ct_cstring(rewriter->run, ct_operator_name((Operator)node->variant)));
    else if (node->kind == NODE_SIGN)
        report_use(rewriter, node, LITERAL("sign"), node->variant ? LITERAL("-") : LITERAL("+"));
}

/* Makes the node a call of a hook that gets the tally first, as it was before the arguments. */
static void call_with_tally(Rewriter *rewriter, Node *node, ct_value hook, Node *arguments) {
    Node *tally = new_constant(rewriter, node, ct_none(), NULL);
    wrap(rewriter, tally, LITERAL("$tally"), NULL);
    make_filter(node, hook, tally, arguments);
}

static void visit(Rewriter *rewriter, Node *node, Scene scene);

static void visit_children(Rewriter *rewriter, Node *node, Scene scene) {
    for (int i = 0; i < MOST_CHILDREN; i++)
        for (Node *child = node->children[i]; child && !rewriter->run->failed; child = child->next)
            visit(rewriter, child, scene);
}

static void visit_printed(Rewriter *rewriter, Node *node, Scene scene) {
    scene.is_printed = may_be_constant(node, scene);
    scene.is_tallied = scene.is_printed &&
                       (scene.is_variable || (scene.escapes && rewriter->hooks & CT_HOOK_PRINT));
    visit(rewriter, node, scene);
    if (!scene.is_tallied)
        return;
    Node *value = detached(rewriter, node);
    value->next = new_constant(rewriter, node, ct_boolean(scene.escapes), NULL);
    call_with_tally(rewriter, node, LITERAL("$print_constant"), value);
}

/* A `~` of constants forgets which of them were safe. A literal never is. */
static bool may_forget_safety(const Rewriter *rewriter, const Node *node, Scene scene) {
    return node->kind == NODE_CONCATENATE && scene.escapes && !scene.is_variable &&
           (scene.is_printed || rewriter->hooks & CT_HOOK_OTHER_CONSTANTS) &&
           !are_literals(node->items) && may_be_constant(node, scene);
}

static void visit_expression(Rewriter *rewriter, Node *node, Scene scene) {
    bool has_value =
        node->kind != NODE_KEYWORD && node->kind != NODE_SPREAD && node->kind != NODE_RELATION;
    if (scene.is_tallied && has_value && !may_be_constant(node, scene)) {
        scene.is_tallied = scene.is_printed = false;
        visit_children(rewriter, node, scene);
        wrap(rewriter, node, LITERAL("$data"), NULL);
    } else if (may_forget_safety(rewriter, node, scene)) {
        scene.is_tallied = true;
        visit_children(rewriter, node, scene);
        call_with_tally(rewriter, node, LITERAL("$join_constants"), node->items);
    } else {
        visit_children(rewriter, node, scene);
        if (scene.is_tallied && node->kind == NODE_CHOICE && !node->otherwise) {
            node->otherwise = new_constant(rewriter, node, ct_undefined(), NULL);
            wrap(rewriter, node->otherwise, LITERAL("$data"), NULL);
        }
        if (scene.is_tallied)
            report_function(rewriter, node);
    }
}

static void visit_autoescape(Rewriter *rewriter, Node *node, Scene scene) {
    Node *setting = node->setting;
    if (setting->kind == NODE_CONSTANT)
        scene.escapes = ct_truth(rewriter->run, setting->value);
    else
        scene.is_variable = true;
    for (Node *statement = node->body; statement; statement = statement->next)
        visit(rewriter, statement, scene);
}

static void visit(Rewriter *rewriter, Node *node, Scene scene) {
    if (!is_statement(node)) {
        if (scene.escapes || scene.is_tallied)
            visit_expression(rewriter, node, scene);
    } else if (node->kind == NODE_PRINT) {
        for (Node *item = node->items; item && (scene.escapes || scene.is_variable);
             item = item->next)
            visit_printed(rewriter, item, scene);
    } else if (node->kind == NODE_TEXT && scene.is_variable && rewriter->hooks & CT_HOOK_PRINT) {
        Node *text = new_constant(rewriter, node, node->value, NULL);
        wrap(rewriter, text, LITERAL("$text"), NULL);
        node->kind = NODE_PRINT;
        node->items = text;
    } else if (node->kind == NODE_AUTOESCAPE) {
        visit_autoescape(rewriter, node, scene);
    } else if (node->kind == NODE_BLOCK) {
        ct_hook_constants(rewriter, node, scene.escapes_at_top);
    } else {
        visit_children(rewriter, node, scene);
    }
}

bool ct_may_be_constant(const Node *node) {
    return may_be_constant(node, (Scene){0});
}

void ct_hook_constants(Rewriter *rewriter, Node *tree, bool escapes) {
    visit_children(rewriter, tree, (Scene){.escapes_at_top = escapes, .escapes = escapes});
}
