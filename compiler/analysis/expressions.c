/* The paths of the data that an expression may be. */
#include "compiler/analysis/analysis.h"

#include "runtime/access.h"
#include "runtime/scan.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

/* Recursion over a tree of data has paths without end. */
enum {
    MOST_PATHS = 8,
    LONGEST_PATH = 160
};

/* After a path, it stands for a list that the template has made of such values. */
#define MADE_LIST LITERAL("\n")

static ct_value no_paths(void) {
    return ct_undefined();
}

static ct_items paths_in(ct_value paths) {
    return is_type(paths, CT_LIST) ? (ct_items){paths.as.list->items, paths.as.list->count}
                                   : (ct_items){0};
}

static bool is_made_list(ct_value path) {
    return end_of(path)[-1] == '\n';
}

static void add_path(ct_run *run, ct_value paths, ct_value path) {
    if (!run->failed && size_of(path) <= LONGEST_PATH && paths.as.list->count < MOST_PATHS &&
        !ct_contains(run, paths, path))
        ct_append(run, paths, path);
}

static ct_value extended(Analysis *analysis, ct_value paths, ct_value dot, ct_value step) {
    ct_run *run = analysis->run;
    ct_items items = paths_in(paths);
    ct_value result = items.count ? ct_list(run) : no_paths();
    for (const ct_value *path = items.values; path && path < items.values + items.count; path++) {
        if (!is_made_list(*path) || is_made_list(step))
            add_path(run, result, ct_concatenate(run, (ct_value[]){*path, dot, step}, 3));
        else if (size_of(dot) == 0)
            add_path(run, result, substring(*path, path->as.bytes, end_of(*path) - 1));
    }
    return result;
}

ct_value ct_item_paths(Analysis *analysis, ct_value paths) {
    return extended(analysis, paths, LITERAL(""), LITERAL("[]"));
}

ct_value ct_value_paths(Analysis *analysis, ct_value paths) {
    return extended(analysis, paths, LITERAL("."), LITERAL("*"));
}

static ct_value list_of(Analysis *analysis, ct_value paths) {
    return extended(analysis, paths, LITERAL(""), MADE_LIST);
}

static ct_value field_of(Analysis *analysis, ct_value paths, ct_value name) {
    bool is_plain =
        size_of(name) && ct_scan_any(name.as.bytes, size_of(name), ".[\n") == size_of(name);
    return is_plain ? extended(analysis, paths, LITERAL("."), name) : no_paths();
}

ct_value ct_either_paths(Analysis *analysis, ct_value left, ct_value right) {
    if (!is_type(left, CT_LIST) || !is_type(right, CT_LIST))
        return is_undefined(left) ? right : left;
    ct_value both =
        ct_list_of(analysis->run, left.as.list->items, left.as.list->count, FLAVOR_LIST);
    for (size_t i = 0; i < right.as.list->count; i++)
        add_path(analysis->run, both, right.as.list->items[i]);
    return both;
}

static ct_value noted(Analysis *analysis, ct_value paths, Place place, bool is_tested) {
    ct_items items = paths_in(paths);
    analysis->conditions += items.count > 1;
    for (size_t i = 0; i < items.count; i++)
        if (!memchr(items.values[i].as.bytes, '\n', size_of(items.values[i])))
            ct_note(analysis, FOUND_INPUT, items.values[i], place, is_tested);
    analysis->conditions -= items.count > 1;
    return paths;
}

static const ct_entry *find_variable(const Analysis *analysis, ct_value name) {
    const ct_entry *entry = NULL;
    for (const VariableScope *names = analysis->names; names && !entry; names = names->outer)
        entry = ct_map_find(analysis->run, names->variables, name);
    return entry;
}

static bool is_in_data(const Analysis *analysis, ct_value name) {
    return !is_undefined(ct_item(analysis->run, analysis->data, name));
}

static const Binding *global_named(const Analysis *analysis, ct_value name) {
    return find_variable(analysis, name) || is_in_data(analysis, name)
               ? NULL
               : ct_registry_find(analysis->run->registry, CT_FUNCTION, name,
                                  analysis->options.dialect);
}

ct_value ct_paths_of_name(Analysis *analysis, ct_value name) {
    const ct_entry *variable = find_variable(analysis, name);
    if (variable)
        return variable->value;
    if (!analysis->names->sees_data || string_is(name, "self") || string_is(name, "super"))
        return no_paths();
    /* A function that is not called is most likely a variable of the same name. */
    const Binding *global = global_named(analysis, name);
    if (global && global->row->kind != CT_FUNCTION)
        return no_paths();
    if (global)
        ct_note(analysis, FOUND_TESTED, name, (Place){0}, true);
    return ct_list_of(analysis->run, &name, 1, FLAVOR_LIST);
}

static bool is_among(ct_value name, const char *words) {
    for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ')
        if (same_string(name, make_string(at, strcspn(at, " "), 0)))
            return true;
    return false;
}

static ct_value text_of(const Node *node) {
    return node && node->kind == NODE_CONSTANT && is_string(node->value) ? node->value
                                                                         : ct_undefined();
}

/* The name that `a.b` or `a["b"]` reads; undefined for anything else. */
static ct_value name_read_by(const Node *node) {
    if (node->kind == NODE_MEMBER)
        return node->value;
    return node->kind == NODE_ITEM ? text_of(node->key) : ct_undefined();
}

/* ---- The state ---- */

/* Whether a node is a name that neither the template nor its data hides. */
static bool is_built_in(const Analysis *analysis, const Node *node) {
    return has_agent_names(analysis->options.dialect) && node->kind == NODE_NAME &&
           !find_variable(analysis, node->value) && !is_in_data(analysis, node->value);
}

/* The row of `role` and the like, if the node is such a name and nothing hides it; else NULL. */
static const Binding *root_of(const Analysis *analysis, const Node *node) {
    const Binding *root = ct_root_named(analysis->run, analysis->options.dialect, node);
    return root && is_built_in(analysis, node) ? root : NULL;
}

/* Notes `role.X`, `space.V` and `sys.task.V`; false for what does not read the state. */
static bool note_state(Analysis *analysis, const Node *node, bool is_tested) {
    ct_run *run = analysis->run;
    const Node *owner = node->subject;
    ct_value name = name_read_by(node), part = name_read_by(owner);
    const Binding *root = root_of(analysis, owner);
    if (root)
        part = root->name;
    else if (!is_string(part) || !is_built_in(analysis, owner->subject) ||
             !string_is(owner->subject->value, "sys"))
        return false;
    if (!is_string(name))
        ct_paths_of(analysis, node->key, false);
    else if (root && has_trait(root, CT_NAMES_NODES) &&
             !is_among(name, "input 开始 exist get_roles_outputs"))
        ct_note(analysis, FOUND_NODE, name, node->place, is_tested);
    else if (is_among(part, "space task project") && !string_is(name, "get_document"))
        ct_note(analysis, FOUND_STATE,
                ct_concatenate(run, (ct_value[]){part, LITERAL("."), name}, 3), node->place,
                is_tested);
    else if (string_is(part, "test"))
        ct_note(analysis, FOUND_INPUT, name, node->place, is_tested);
    return true;
}

const Node *ct_node_list_of(const Analysis *analysis, const Node *node) {
    const Node *first = analysis->options.dialect == CT_DIALECT_AGENT
                            ? ct_first_node_name(analysis->run, node)
                            : NULL;
    return first && !is_in_data(analysis, first->value) ? first : NULL;
}

/* `{{a|b}}` names nodes where `b` is no filter. */
static bool note_node_list(Analysis *analysis, const Node *node) {
    const Node *first = ct_node_list_of(analysis, node);
    if (!first || find_variable(analysis, first->value))
        return false;
    for (const Node *member = node; member; member = member->subject)
        ct_note(analysis, FOUND_NODE, member->value, member->place, false);
    return true;
}

/* ---- Parts, filters and calls ---- */

static ct_value paths_of_part(Analysis *analysis, const Node *node, bool is_tested) {
    if (note_state(analysis, node, is_tested))
        return no_paths();
    ct_value owner = ct_paths_of(analysis, node->subject, false), name = name_read_by(node);
    if (!is_string(name)) {
        ct_paths_of(analysis, node->key, false);
        return ct_item_paths(analysis, owner);
    }
    const VariableScope *imported = ct_self(owner, &ct_import_class);
    const Map *known = imported ? imported->variables : analysis->fields;
    const ct_entry *entry = paths_in(owner).count ? NULL : ct_map_find(analysis->run, known, name);
    return entry ? entry->value : field_of(analysis, owner, name);
}

static ct_value visit_all(Analysis *analysis, const Node *nodes, bool is_tested) {
    ct_value paths = no_paths();
    for (const Node *node = nodes; node; node = node->next)
        paths =
            ct_either_paths(analysis, paths, ct_paths_of(analysis, node, is_tested && node->next));
    return paths;
}

/* For what is evaluated only under some condition. */
static ct_value visit_conditional(Analysis *analysis, const Node *nodes, bool is_tested) {
    analysis->conditions++;
    ct_value paths = visit_all(analysis, nodes, is_tested);
    analysis->conditions--;
    return paths;
}

static const Node *keyword_value(const Node *arguments, const char *name) {
    while (arguments && (arguments->kind != NODE_KEYWORD || !string_is(arguments->value, name)))
        arguments = arguments->next;
    return arguments ? arguments->operand : NULL;
}

/* What a filter's `attribute` reads of each item. */
static ct_value attribute_paths(Analysis *analysis, const Node *filter, ct_value subject) {
    bool selects = is_among(filter->value, "selectattr rejectattr");
    bool is_first = selects || is_among(filter->value, "groupby sum");
    ct_value path = text_of(keyword_value(filter->arguments, "attribute"));
    if (!is_string(path) && !(is_first && is_string(path = text_of(filter->arguments))))
        return no_paths();
    ct_value paths = ct_item_paths(analysis, subject);
    for (const char *at = path.as.bytes, *end; at < end_of(path); at = end + 1) {
        end = at + ct_scan_any(at, (size_t)(end_of(path) - at), ".");
        paths = is_ascii_digit(*at) ? ct_item_paths(analysis, paths)
                                    : field_of(analysis, paths, substring(path, at, end));
    }
    return noted(analysis, paths, filter->place,
                 selects || keyword_value(filter->arguments, "default"));
}

static ct_value paths_of_filter(Analysis *analysis, const Node *node) {
    if (node->subject && note_node_list(analysis, node))
        return no_paths();
    bool has_default = is_among(node->value, "default d");
    ct_value subject = ct_paths_of(analysis, node->subject, has_default),
             arguments =
                 (has_default ? visit_conditional : visit_all)(analysis, node->arguments, false);
    ct_value attribute = attribute_paths(analysis, node, subject);
    ct_items chosen = paths_in(is_among(node->value, "select reject selectattr rejectattr")
                                   ? ct_item_paths(analysis, subject)
                                   : no_paths());
    for (size_t i = 0; i < chosen.count; i++)
        ct_note(analysis, FOUND_SELECTED, chosen.values[i], node->place, true);
    if (has_default)
        return ct_either_paths(analysis, subject, arguments);
    if (is_among(node->value, "list sort reverse unique select reject selectattr rejectattr"))
        return subject;
    if (is_among(node->value, "first last random min max"))
        return ct_item_paths(analysis, subject);
    if (is_among(node->value, "items dictsort"))
        return list_of(analysis, list_of(analysis, ct_value_paths(analysis, subject)));
    if (is_among(node->value, "batch slice"))
        return list_of(analysis, subject);
    return string_is(node->value, "map") ? list_of(analysis, attribute) : no_paths();
}

static ct_value paths_of_method(Analysis *analysis, const Node *call, ct_value receiver) {
    ct_value name = call->callee->value, key = text_of(call->arguments);
    ct_value arguments = visit_all(analysis, call->arguments, false);
    if (string_is(name, "get") && is_string(key))
        return ct_either_paths(
            analysis, noted(analysis, field_of(analysis, receiver, key), call->place, true),
            arguments);
    if (is_among(name, "items values")) {
        ct_value values = list_of(analysis, ct_value_paths(analysis, receiver));
        return string_is(name, "items") ? list_of(analysis, values) : values;
    }
    return string_is(name, "copy") ? receiver : no_paths();
}

static ct_value paths_of_call(Analysis *analysis, const Node *call) {
    const Node *callee = call->callee, *arguments = call->arguments;
    if (callee->kind == NODE_MEMBER && root_of(analysis, callee->subject)) {
        if (string_is(callee->value, "exist") && is_string(text_of(arguments)))
            ct_note(analysis, FOUND_NODE, arguments->value, call->place, true);
    } else if (callee->kind == NODE_MEMBER) {
        ct_value receiver = ct_paths_of(analysis, callee->subject, false);
        if (!ct_self(receiver, &ct_import_class))
            return paths_of_method(analysis, call, receiver);
    }
    for (const Node *field = arguments;
         field && callee->kind == NODE_NAME && string_is(callee->value, "namespace");
         field = field->next)
        if (field->kind == NODE_KEYWORD)
            ct_set_field(analysis, field->value, ct_paths_of(analysis, field->operand, false));
    bool is_global = callee->kind == NODE_NAME && global_named(analysis, callee->value);
    ct_follow_call(analysis, is_global ? no_paths() : ct_paths_of(analysis, callee, false),
                   arguments);
    return no_paths();
}

/* `"k" in x` tests for `x.k`, if that is ever read. */
static void visit_comparison(Analysis *analysis, const Node *node) {
    ct_value key = text_of(node->left);
    ct_paths_of(analysis, node->left, false);
    for (const Node *relation = node->relations; relation; relation = relation->next) {
        ct_value right = ct_paths_of(analysis, relation->operand, false);
        ct_items tested = paths_in(is_string(key) && is_membership(relation->variant)
                                       ? field_of(analysis, right, key)
                                       : no_paths());
        for (size_t i = 0; i < tested.count; i++)
            ct_note(analysis, FOUND_TESTED, tested.values[i], node->place, true);
    }
}

static ct_value paths_of_node(Analysis *analysis, const Node *node, bool is_tested) {
    const Node *first = node->operand;
    switch (node->kind) {
    case NODE_NAME:
        return ct_paths_of_name(analysis, node->value);
    case NODE_MEMBER:
    case NODE_ITEM:
        return paths_of_part(analysis, node, is_tested);
    case NODE_FILTER:
        return paths_of_filter(analysis, node);
    case NODE_CALL:
        return paths_of_call(analysis, node);
    case NODE_KEYWORD:
    case NODE_NOT:
        return ct_paths_of(analysis, first, node->kind == NODE_NOT);
    case NODE_SLICE:
        visit_all(analysis, node->bounds, false);
        return ct_paths_of(analysis, first, false);
    case NODE_LIST:
    case NODE_TUPLE:
        return list_of(analysis, visit_all(analysis, first, false));
    case NODE_SUM:
        return visit_all(analysis, first, false);
    case NODE_AND:
    case NODE_OR:
        return visit_conditional(analysis, first, true);
    case NODE_CHOICE: {
        ct_paths_of(analysis, first, true);
        ct_value chosen = visit_conditional(analysis, node->if_true, false);
        return ct_either_paths(analysis, chosen,
                               visit_conditional(analysis, node->otherwise, false));
    }
    case NODE_COMPARE:
        visit_comparison(analysis, node);
        break;
    case NODE_TEST:
        ct_paths_of(analysis, first, !node->arguments);
        visit_all(analysis, node->arguments, false);
        break;
    case NODE_BUILTIN:
        for (const Node *member = node->arguments; member; member = member->next)
            if (is_string(text_of(member)) && string_is(node->value, ROW_REFERENCE))
                ct_note(analysis, FOUND_NODE, member->value, member->place, false);
        visit_all(analysis, node->arguments, false);
        break;
    case NODE_CAPTURE:
    case NODE_COLLECT:
        ct_visit_statements(analysis, node->body);
        break;
    default:
        for (int i = 0; i < MOST_CHILDREN; i++)
            visit_all(analysis, node->children[i], false);
    }
    return no_paths();
}

ct_value ct_paths_of(Analysis *analysis, const Node *node, bool is_tested) {
    if (!node || analysis->run->failed)
        return no_paths();
    analysis->visits++;
    ct_value paths = paths_of_node(analysis, node, is_tested);
    bool chooses = node->kind == NODE_CHOICE || node->kind == NODE_AND || node->kind == NODE_OR;
    analysis->conditions += chooses;
    noted(analysis, paths, node->place, is_tested);
    analysis->conditions -= chooses;
    return paths;
}
