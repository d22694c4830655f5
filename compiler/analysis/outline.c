/* `ct_outline`: what one source names, with no other template read and no intrinsic looked up. */
#include "compiler/analysis/check.h"
#include "compiler/compiler.h"

static void add_name(ct_run *run, ct_value names, const Node *node) {
    ct_append(run, names,
              node->kind == NODE_CONSTANT && is_string(node->value) ? node->value : ct_none());
}

static void add_templates(ct_run *run, ct_value names, const Node *nodes) {
    for (const Node *node = nodes; node; node = node->next) {
        const Node *named = loads_template(node) ? node->template : NULL;
        bool is_list = named && (named->kind == NODE_LIST || named->kind == NODE_TUPLE);
        for (const Node *item = is_list ? named->items : named; item; item = item->next)
            add_name(run, names, item);
        for (int i = 0; i < MOST_CHILDREN && is_statement(node); i++)
            add_templates(run, names, node->children[i]);
    }
}

ct_value ct_outline_source(ct_run *run, const char *name, ct_text source, const ct_options *given) {
    ct_options options = ct_effective_options(given);
    Node *tree = run->failed ? NULL : ct_parse(run, name, &source, &options, ct_undefined());
    ct_value templates = ct_list(run),
             variables = tree ? ct_variables_of(run, name, source, tree, &options) : failure();
    add_templates(run, templates, tree);
    ct_value outline = RECORD(run, "variables", variables, "templates", templates);
    return report_outcome(run) ? outline : failure();
}
