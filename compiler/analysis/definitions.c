/* `ct_definitions`: the names that a source defines, and where each can be used. */
#include "compiler/analysis/check.h"
#include "compiler/compiler.h"

typedef struct Finder {
    ct_run *run;
    ct_value found;
} Finder;

/* The path that an expression reads, such as `a.b[]`; undefined if it is more than a path. */
static ct_value path_of(ct_run *run, const Node *node) {
    if (!node || node->kind == NODE_NAME)
        return node ? node->value : ct_undefined();
    bool is_step = node->kind == NODE_MEMBER || node->kind == NODE_ITEM ||
                   node->kind == NODE_SLICE || node->kind == NODE_FILTER;
    ct_value owner = is_step ? path_of(run, node->subject) : ct_undefined();
    ct_value key = ct_none();
    if (node->kind == NODE_ITEM && node->key->kind == NODE_CONSTANT)
        key = node->key->value;
    else if (node->kind == NODE_MEMBER)
        key = node->value;
    if (!is_string(owner) || is_string(key))
        return is_string(owner) ? ct_format(run, "%.*s.%.*s", STRING_ARGS(owner), STRING_ARGS(key))
                                : owner;
    bool takes_one = node->kind == NODE_ITEM || string_is(node->value, "first") ||
                     string_is(node->value, "last");
    return takes_one ? ct_format(run, "%.*s[]", STRING_ARGS(owner)) : owner;
}

static ct_value define(const Finder *finder, const Node *named, const char *kind,
                       const Node *statement, const Node *scope) {
    ct_value definition =
        RECORD(finder->run, "name", named->value, "kind",
               make_string(kind, strlen(kind), STRING_ASCII), "line", ct_integer(named->place.line),
               "column", ct_integer(named->place.column), "start", ct_integer(statement->start),
               "end", ct_integer(statement->end), "scope_end", ct_integer(scope->end));
    ct_append(finder->run, finder->found, definition);
    return definition;
}

static void define_targets(const Finder *finder, const Node *target, ct_value path,
                           const Node *statement, const Node *scope) {
    for (const Node *item = target->kind == NODE_TUPLE ? target->items : NULL; item;
         item = item->next)
        define_targets(finder, item, ct_undefined(), statement, scope);
    if (target->kind == NODE_NAME)
        ct_set(finder->run, define(finder, target, "variable", statement, scope), "path",
               is_string(path) ? path : ct_none());
}

static void define_macro(const Finder *finder, const Node *macro, const Node *scope) {
    ct_value parameters = ct_list(finder->run);
    if (macro->kind == NODE_MACRO)
        ct_set(finder->run, define(finder, macro, "macro", macro, scope), "parameters", parameters);
    for (const Node *parameter = macro->parameters; parameter; parameter = parameter->next) {
        ct_append(finder->run, parameters, parameter->value);
        define(finder, parameter, "parameter", macro, macro);
    }
}

static void define_imports(const Finder *finder, const Node *node, const Node *scope) {
    ct_value source = node->template->kind == NODE_CONSTANT ? node->template->value : ct_none();
    if (node->kind == NODE_IMPORT)
        ct_set(finder->run, define(finder, node, "module", node, scope), "template", source);
    for (const Node *name = node->names; name; name = name->next) {
        ct_value definition = define(finder, name->operand, "import", node, scope);
        ct_set(finder->run, definition, "template", source);
        ct_set(finder->run, definition, "original", name->value);
    }
}

static void visit(const Finder *finder, const Node *nodes, const Node *scope) {
    ct_run *run = finder->run;
    for (const Node *node = nodes; node && !run->failed; node = node->next) {
        ct_value items =
            node->kind == NODE_FOR ? path_of(run, node->clause->iterable) : ct_undefined();
        if (node->kind == NODE_SET || node->kind == NODE_SET_BLOCK)
            define_targets(finder, node->target,
                           node->kind == NODE_SET ? path_of(run, node->assigned) : ct_undefined(),
                           node, scope);
        else if (node->kind == NODE_FOR)
            define_targets(finder, node->clause->target,
                           is_string(items) ? ct_format(run, "%.*s[]", STRING_ARGS(items)) : items,
                           node, node);
        else if (node->kind == NODE_MACRO || node->kind == NODE_CALL_BLOCK)
            define_macro(finder, node, scope);
        else if (node->kind == NODE_BLOCK)
            define(finder, node, "block", node, scope);
        else if (node->kind == NODE_IMPORT || node->kind == NODE_FROM)
            define_imports(finder, node, scope);
        else if (node->kind == NODE_EXTENDS && node->template->kind == NODE_CONSTANT)
            define(finder, node->template, "parent", node, scope);
        bool shares_scope =
            node->kind == NODE_IF || node->kind == NODE_BRANCH || node->kind == NODE_SPELL;
        for (int i = 0; i < MOST_CHILDREN && is_statement(node); i++)
            visit(finder, node->children[i], shares_scope ? scope : node);
    }
}

ct_value ct_find_definitions(ct_run *run, const char *name, ct_text source,
                             const ct_options *given) {
    ct_options options = ct_effective_options(given);
    options.keep_trailing_newline = true;
    Finder finder = {run, ct_list(run)};
    Node *tree = run->failed ? NULL : ct_parse(run, name, &source, &options, ct_list(run));
    if (tree) {
        tree->end = (uint32_t)source.length;
        visit(&finder, tree->body, tree);
    }
    return report_outcome(run) ? finder.found : failure();
}
