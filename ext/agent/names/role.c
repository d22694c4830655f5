/* `role`: each node's output, variables and tool results, as Y-Agent spells them. */
#include "ext/agent/rows.h"
#include "stdlib/jinja/path.h"

static bool exists(ct_run *run, ct_value node) {
    return ct_node_count(run, node, "outputs") || ct_node_count(run, node, "tools") ||
           ct_node_count(run, node, "vars");
}

/* ---- role.X ---- */

static ct_value node_item(ct_run *run, void *self, ct_value key) {
    ct_value node = *(const ct_value *)self;
    if (string_is(key, "output")) {
        ct_value output = ct_node_output(run, node);
        return is_undefined(output)
                   ? with_flags(UNDEFINED_BECAUSE("this node has no output yet"), UNDEFINED_LENIENT)
                   : output;
    }
    if (string_is(key, "round"))
        return ct_integer(ct_node_count(run, node, "outputs"));
    if (string_is(key, "var"))
        return ct_variables(run, ct_get(run, node, "vars"), LITERAL(""));
    ct_value tools = ct_get(run, node, "tools");
    ct_value result = ct_is_mapping(tools) ? ct_item(run, tools, key) : ct_undefined();
    return is_undefined(result) ? ct_undefined() : result;
}

static ct_value node_entries(ct_run *run, void *self) {
    const ct_value own[] = {LITERAL("output"), LITERAL("round"), LITERAL("var")};
    ct_value tools = ct_get(run, *(const ct_value *)self, "tools");
    ct_value entries = ct_is_mapping(tools) ? ct_map_copy(run, tools) : ct_map(run);
    for (size_t i = 0; i < COUNT_OF(own) && !run->failed; i++) {
        ct_value value = node_item(run, self, own[i]);
        if (!is_undefined(value))
            ct_put(run, entries, own[i], value);
    }
    return run->failed ? failure() : entries;
}

static int64_t node_length(ct_run *run, void *self) {
    return ct_length(run, node_entries(run, self));
}

static bool node_truth(ct_run *run, void *self) {
    return true;
}

/* Its items are its attributes too, so that a tool may be called `get` or `update`. */
static const ct_class node_class = {.name = "node",
                                    .protocol = CT_MAPPING,
                                    .attribute = node_item,
                                    .length = node_length,
                                    .item = node_item,
                                    .entries = node_entries,
                                    .truth = node_truth};

static ct_value output_member(ct_run *run, const ct_value *args) {
    ct_value name = args[1];
    const ct_value *node = ct_self(args[0], &node_class);
    if (!ct_expect_string(run, name, "the name"))
        return failure();
    if (!node)
        return ct_member(run, ct_member(run, args[0], LITERAL("output")), name);
    ct_value variables = ct_get(run, *node, "vars"), found = ct_item(run, variables, name);
    if (!is_undefined(found))
        return found;
    /* The member is not called, so a method of that name is never what was meant. */
    ct_value output = ct_node_output(run, *node);
    if (ct_is_mapping(output))
        return ct_item(run, output, name);
    return ct_is_list(output) ? ct_member(run, output, name) : ct_item(run, variables, name);
}

/* ---- role ---- */

static ct_value absent_node(ct_run *run, ct_value name, bool is_listed) {
    if (ct_failed(needed_part(run, "nodes")))
        return failure();
    ct_value hint = is_listed ? LITERAL("") : ct_key_hint(run, state_part(run, "nodes"), name);
    if (ct_failed(hint))
        return hint;
    ct_value reason = ct_format(run,
                                "the node '%.*s' has no output, tool result or variable yet, which "
                                "role.exist('%.*s') can tell%.*s",
                                STRING_ARGS(name), STRING_ARGS(name), STRING_ARGS(hint));
    uint64_t flags = UNDEFINED_REASON | (is_listed ? UNDEFINED_LENIENT : UNDEFINED_NOTICED);
    return ct_failed(reason) ? reason : make_undefined(reason, flags);
}

static ct_value role_attribute(ct_run *run, void *self, ct_value name) {
    ct_value found = ct_scope_row(run, LITERAL("role."), name);
    if (!is_undefined(found))
        return found;
    ct_value node = ct_find_node(run, name);
    if (!exists(run, node))
        return absent_node(run, name, !is_undefined(node));
    ct_value *kept = allocate(run, sizeof *kept);
    if (!kept)
        return failure();
    *kept = node;
    return ct_object(run, &node_class, kept);
}

static ct_value global_role(ct_run *run, const ct_value *args) {
    static const ct_class role_class = {.name = "role", .attribute = role_attribute};
    static const Object role = {&role_class, NULL};
    return make_object((Object *)&role);
}

static ct_value role_exist(ct_run *run, const ct_value *args) {
    if (!ct_expect_string(run, args[0], "name"))
        return failure();
    return ct_boolean(exists(run, ct_find_node(run, args[0])));
}

static void add_output(ct_run *run, ct_value outputs, ct_value output) {
    if (ct_is_list(output)) {
        ct_items items = ct_items_of(run, output);
        for (size_t i = 0; i < items.count && spend(run, 2); i++)
            ct_append(run, outputs, items.values[i]);
        return;
    }
    ct_arguments subject = {.values = &output, .count = 1};
    if (!run->failed && !ct_truth(run, ct_call_intrinsic(run, CT_TEST, "empty", &subject)))
        ct_append(run, outputs, output);
}

static ct_value role_get_roles_outputs(ct_run *run, const ct_value *args) {
    ct_items names = is_string(args[0]) ? (ct_items){args, 1} : ct_items_of(run, args[0]);
    Path path = ct_parse_path(run, string_is(args[1], "") ? ct_none() : args[1]);
    ct_value outputs = ct_list(run);
    for (size_t i = 0; i < names.count && spend(run, 16); i++) {
        ct_value output = ct_node_output(run, ct_find_node(run, names.values[i]));
        for (size_t step = 0; step < path.count && spend(run, 2); step++)
            output = is_string(output) ? ct_undefined() : ct_item(run, output, path.keys[step]);
        add_output(run, outputs, output);
    }
    return outputs;
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_GLOBAL, "role", NULL, global_role,
               "The nodes, before `.` or `[`. `role.X` has `output`, `round`, `var` and each "
               "tool's latest result; it is undefined until X exists."),
     .form = CT_FORM_ROOT, .traits = CT_NAMES_NODES},
    {AGENT_ROW(CT_FUNCTION, "role.exist", "name", role_exist,
               "Whether that node has an output, a tool result or a variable.")},
    {AGENT_ROW(CT_FUNCTION, "role.get_roles_outputs", "names, path=none", role_get_roles_outputs,
               "Those nodes' latest outputs, or a dotted field of each. Empty ones are left out, "
               "and a list gives its items."),
     .traits = CT_KEEPS_VIEWS},
    {AGENT_ROW(CT_FILTER, "{{output}}", "node, name", output_member,
               "`role.X.output.NAME`: a variable of X, or else a member of its output."),
     .form = CT_FORM_INTERNAL, .traits = CT_KEEPS_VIEWS},
};
DEFINE_TABLE(ct_role_table, rows);
