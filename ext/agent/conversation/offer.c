#include "ext/agent/conversation/offer.h"

#include "ext/agent/conversation/conversation.h"
#include "ext/chat/api/names.h"
#include "ext/chat/api/offered.h"
#include "ext/chat/tools.h"
#include "runtime/intrinsic.h"
#include "runtime/json.h"

/* True in a conversation that has had a prompt, where nothing else in the state shows that. */
#define PROMPTED_KEY LITERAL("$prompted")

/* ---- Reading the setup's tools ---- */

ct_value ct_tool_of_command(ct_run *run, ct_value name) {
    const Binding *command = ct_registry_find(run->registry, CT_COMMAND, name, CT_DIALECT_AGENT);
    if (!command) {
        ct_fail_unknown(run, CT_ERROR_DATA, CT_COMMAND, name, CT_DIALECT_AGENT);
        return failure();
    }
    const char *schema = command->row->schema ? command->row->schema : "{\"type\":\"object\"}",
               *summary = command->row->summary;
    return RECORD(run, "name", name, "description",
                  summary ? ct_cstring(run, summary) : ct_undefined(), "parameters",
                  ct_read_json(run, (ct_text){schema, strlen(schema)}, &(size_t){0}), "by_name",
                  ct_boolean(true));
}

static ct_value read_tool(ct_run *run, ct_value given) {
    if (is_string(given))
        return ct_tool_of_command(run, given);
    ct_value tool = ct_offered_tool(run, given), ids = ct_get(run, given, "$function");
    if (ct_is_list(ids))
        ct_set(run, tool, "function", ids);
    return tool;
}

static bool is_false(ct_value value) {
    return is_type(value, CT_BOOLEAN) && !value.as.integer;
}

/* Adds a tool to a mapping from names to tools. A command may be named twice, as it is by
 * `file_creator` and by its own name. */
static void add_tool(ct_run *run, ct_value tools, ct_value given, size_t number) {
    ct_value tool = read_tool(run, given), name = ct_string_at(run, tool, "name");
    if (run->failed)
        return;
    ct_value other = ct_item(run, tools, name);
    if (size_of(name) == 0)
        ct_fail_as(run, CT_ERROR_DATA,
                   "tool %zu is neither a command's name nor a schema with a name", number);
    else if (is_undefined(other))
        ct_put(run, tools, name, tool);
    else if (!is_string(given) || is_undefined(ct_get(run, other, "by_name")))
        ct_fail_as(run, CT_ERROR_DATA, "two of the tools are named '%.*s'", STRING_ARGS(name));
}

/* `file_creator` is MCP Agent Graph's name for all of these. */
static void add_file_tools(ct_run *run, ct_value tools, size_t number) {
    static const char *const names[] = {"create_file",
                                        "read_file",
                                        "update_file",
                                        "rewrite_file",
                                        "delete_files",
                                        "list_all_files",
                                        "list_files_by_directory"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_tool(run, tools, ct_borrow_cstring(names[i]), number);
}

ct_value ct_read_tools(ct_run *run, ct_value given) {
    /* An MCP server lists its tools under this key. */
    if (ct_is_list(ct_get(run, given, "tools")))
        given = ct_get(run, given, "tools");
    if (!ct_is_list(given))
        return ct_fail_as(run, CT_ERROR_DATA,
                          "the tools must be a list of schemas and names, not %s",
                          ct_type_name(given));
    ct_items items = ct_items_of(run, ct_plain(run, given));
    ct_value named = ct_map(run), tools = ct_list(run);
    for (size_t i = 0; i < items.count && !run->failed; i++) {
        ct_value item = items.values[i];
        if (string_is(item, "file_creator") &&
            !ct_registry_find(run->registry, CT_COMMAND, item, CT_DIALECT_AGENT))
            add_file_tools(run, named, i + 1);
        else
            add_tool(run, named, item, i + 1);
    }
    for (size_t i = 0; !run->failed && i < named.as.map->count; i++)
        ct_append(run, tools, named.as.map->entries[i].value);
    return run->failed ? failure() : tools;
}

ct_value ct_setup_tools(ct_run *run) {
    ct_value given = setup_of(run)->tools;
    return !is_given(given) || is_false(given) ? ct_undefined() : ct_read_tools(run, given);
}

/* ---- From a prompt to its reply ---- */

/* Whether the state shows that a prompt was rendered: a turn was started, or tools were offered.
 * From then on, a node that remembers no tools is known to have been offered none. */
static bool has_been_prompted(ct_run *run) {
    ct_value nodes = ct_state_part(run, LITERAL("nodes"));
    if (is_given(ct_get(run, nodes, "start")) || ct_truth(run, ct_state_part(run, PROMPTED_KEY)))
        return true;
    ct_entries entries = ct_is_mapping(nodes) ? ct_entries_of(run, nodes) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        if (is_given(ct_get(run, entries.values[i].value, "offered")))
            return true;
    return false;
}

/* The setup's tools as the state keeps them. A provider's own tool may hold a secret, such as the
 * token for an MCP server, so only what a reply needs of it is kept. */
static ct_value tools_to_remember(ct_run *run, ct_value offered) {
    if (!is_given(offered))
        return offered;
    ct_items items = ct_items_of(run, offered);
    ct_value tools = ct_list(run);
    for (size_t i = 0; i < items.count && !run->failed; i++) {
        ct_value tool = items.values[i], own = ct_get(run, tool, "own");
        if (is_given(own) && !ct_failed(tool = ct_map_copy(run, tool)))
            ct_set(run, tool, "own", RECORD(run, "type", ct_get(run, own, "type")));
        ct_append(run, tools, tool);
    }
    return tools;
}

bool ct_remember_offer(ct_run *run, ct_value offered) {
    ct_value tools = tools_to_remember(run, offered),
             before = ct_node_part(run, LITERAL("offered"));
    bool is_same = is_given(tools) == is_given(before);
    if (is_same && is_given(tools))
        is_same = ct_equal(run, tools, before);
    if (!is_same && !run->failed)
        ct_change(run, is_given(tools) ? CT_SET : CT_REMOVE, tools, "nodes.*.offered",
                  ct_current_node(run));
    if (setup_of(run)->store && !run->failed && !has_been_prompted(run))
        ct_change_path(run, CT_SET, ct_boolean(true), KEYS(PROMPTED_KEY));
    return !run->failed;
}

ct_value ct_recall_offer(ct_run *run) {
    if (is_false(setup_of(run)->tools))
        return ct_none();
    if (is_given(setup_of(run)->tools))
        return ct_setup_tools(run);
    ct_value offered = ct_node_part(run, LITERAL("offered"));
    if (ct_is_list(offered))
        return ct_plain(run, offered);
    return has_been_prompted(run) ? ct_none() : ct_undefined();
}

/* ---- What serves a call ---- */

static ct_items offered_tools(ct_run *run) {
    ct_value offered = agent_of(run)->offered;
    return ct_is_list(offered) ? ct_items_of(run, offered) : (ct_items){0};
}

ct_value ct_name_as_offered(ct_run *run, ct_value name) {
    ct_items tools = offered_tools(run);
    if (tools.count == 0 || is_given(ct_find_tool(run, agent_of(run)->offered, name)))
        return name;
    for (size_t i = 0; i < tools.count && spend(run, 16); i++) {
        ct_value offered = ct_string_at(run, tools.values[i], "name");
        if (same_string(ct_allowed_name(run, offered), name))
            return offered;
    }
    return name;
}

/* A namespace has the group's name. A toolset has a type such as `browser_toolset_20260801`. */
bool ct_is_offered_group(ct_run *run, ct_value group) {
    ct_items tools = ct_is_nonempty_string(group) ? offered_tools(run) : (ct_items){0};
    for (size_t i = 0; i < tools.count && spend(run, 8); i++) {
        ct_value type = ct_string_at(run, ct_get(run, tools.values[i], "own"), "type");
        if (string_is(type, "namespace") &&
            same_string(ct_string_at(run, tools.values[i], "name"), group))
            return true;
        if (size_of(type) > size_of(group) &&
            same_bytes(type.as.bytes, group.as.bytes, size_of(group)) &&
            has_prefix(substring(type, type.as.bytes + size_of(group), end_of(type)), "_toolset"))
            return true;
    }
    return false;
}

static ct_value refuse_unknown_tool(ct_run *run, ct_value tools, ct_value name) {
    ct_items items = ct_items_of(run, tools);
    if (items.count == 0)
        return ct_fail_as(run, CT_ERROR_PERMISSION, "no tools were offered");
    ct_value names = ct_list(run);
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, names, ct_get(run, items.values[i], "name"));
    ct_items candidates = ct_items_of(run, names);
    ct_value known = ct_join(run, names, ", ");
    if (run->failed)
        return failure();
    ct_fail_as(run, CT_ERROR_PERMISSION, "there is no tool named '%.*s'", STRING_ARGS(name));
    ct_suggest_among(run, name, candidates);
    ct_error_append(run, " (the tools are: %.*s)", STRING_ARGS(known));
    return failure();
}

/* The function of the first of these ids that this host has; undefined if it has none. */
static ct_value find_function(ct_run *run, ct_value ids) {
    ct_value functions = setup_of(run)->functions;
    ct_items items = ct_is_mapping(functions) ? ct_items_of(run, ids) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++) {
        ct_value function = ct_item(run, functions, items.values[i]);
        if (is_given(function))
            return function;
    }
    return ct_undefined();
}

static void choose_for_tool(ct_run *run, Call *call, ct_value tool) {
    ct_value ids = ct_get(run, tool, "function");
    if (ct_is_list(ids)) {
        call->row = NULL;
        call->function = find_function(run, ids);
        return;
    }
    /* Only a schema was offered, so the caller may have a command of its own with this name. */
    bool needs_its_name = call->row && has_trait(call->row, CT_BUILT_IN);
    if (needs_its_name && !is_given(ct_get(run, tool, "by_name")))
        call->row = NULL;
    if (call->row && has_trait(call->row, CT_FUNCTION_TOOL))
        call->row = NULL;
    /* The provider's own tool is not the host's command, though it may have the same name. */
    if (is_given(ct_get(run, tool, "own")))
        call->row = NULL;
}

ct_value ct_choose_server(ct_run *run, Call *call) {
    const Agent *agent = agent_of(run);
    bool is_native = is_string(call->id);
    if (ct_is_list(agent->offered)) {
        ct_value tool = ct_find_tool(run, agent->offered, call->name);
        if (!is_given(tool))
            return refuse_unknown_tool(run, agent->offered, call->name);
        choose_for_tool(run, call, tool);
        return tool;
    }
    if (is_native && is_none(agent->offered))
        return ct_fail_as(run, CT_ERROR_PERMISSION, "no tools were offered");
    /* What was offered is not known, so the call is only reported. */
    if (is_native)
        call->row = NULL;
    bool is_in_text = agent->reply || agent->compiled;
    if (is_in_text && call->row && has_trait(call->row, CT_FUNCTION_TOOL))
        return ct_fail_as(run, CT_ERROR_PERMISSION, "the tool '%.*s' was not offered",
                          STRING_ARGS(call->name));
    return ct_undefined();
}
