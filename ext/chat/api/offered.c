#include "ext/chat/api/offered.h"

#include "ext/chat/api/names.h"
#include "ext/chat/tools.h"
#include "runtime/unicode.h"

/* ---- Reading them ---- */

/* Anthropic's own tools have types such as `web_search_20250305`. */
static bool is_dated(ct_value type) {
    const size_t digits = sizeof "20250305" - 1;
    if (size_of(type) <= digits)
        return false;
    for (const char *at = end_of(type) - digits; at < end_of(type); at++)
        if (!is_ascii_digit(*at))
            return false;
    return true;
}

static bool is_function(ct_run *run, ct_value schema, ct_value type) {
    return size_of(type) == 0 || string_is(type, "function") ||
           is_given(ct_get(run, schema, "input_schema")) ||
           is_given(ct_get(run, schema, "inputSchema"));
}

/* The API that a schema was written for. One of MCP's counts as Chat Completions', which takes no
 * further fields. */
static ct_api api_of(ct_run *run, ct_value schema, ct_value type) {
    if (is_given(ct_get(run, schema, "input_schema")) || is_dated(type) ||
        string_is(type, "mcp_toolset"))
        return CT_ANTHROPIC;
    bool is_nested = ct_is_mapping(ct_get(run, schema, "function")) ||
                     (size_of(type) && ct_is_mapping(ct_item(run, schema, type)));
    return is_nested || size_of(type) == 0 ? CT_OPENAI : CT_RESPONSES;
}

/* Some of a provider's own tools are called as functions are, and the caller runs them. Their
 * arguments are the provider's business, so any will do. */
static ct_value own_tool(ct_run *run, ct_value schema, ct_value type) {
    static const char *const keys[] = {"name", "server_label", "mcp_server_name", "type"};
    ct_value inner = given_or(ct_get(run, schema, "function"), ct_item(run, schema, type));
    ct_value name = ct_get(run, inner, "name");
    for (size_t i = 0; i < COUNT_OF(keys) && !is_string(name); i++)
        name = ct_get(run, schema, keys[i]);
    return RECORD(run, "name", name, "parameters",
                  RECORD(run, "type", LITERAL("object"), "additionalProperties", ct_boolean(true)),
                  "own", schema);
}

static void add_further_fields(ct_run *run, ct_value fields, ct_value schema) {
    static const char known[] =
        "type function name description parameters input_schema inputSchema strict title "
        "annotations outputSchema icons execution _meta meta";
    ct_entries entries = ct_is_mapping(schema) ? ct_entries_of(run, schema) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++) {
        ct_entry entry = entries.values[i];
        if (is_given(entry.value) && !ct_is_one_of(entry.key, known) && !has_prefix(entry.key, "$"))
            ct_put(run, fields, entry.key, entry.value);
    }
}

ct_value ct_offered_tool(ct_run *run, ct_value schema) {
    ct_value type = ct_string_at(run, schema, "type"), tool;
    if (is_function(run, schema, type)) {
        ct_value fields = ct_map(run);
        add_further_fields(run, fields, schema);
        add_further_fields(run, fields, ct_get(run, schema, "function"));
        tool = ct_tool_of(run, schema);
        if (!ct_truth(run, fields))
            return tool;
        ct_set(run, tool, "fields", fields);
    } else {
        tool = own_tool(run, schema, type);
    }
    ct_set(run, tool, "api", ct_cstring(run, ct_api_names[api_of(run, schema, type)]));
    return tool;
}

/* ---- Writing them ---- */

/* A schema that was written for this API keeps all its fields. Any other keeps those of which this
 * API is known to take the same. */
static void put_further_fields(const ApiRequest *request, ct_value written, ct_value tool) {
    static const char *const taken[] = {
        [CT_RESPONSES] = "defer_loading output_schema",
        [CT_ANTHROPIC] = "cache_control defer_loading input_examples eager_input_streaming",
    };
    ct_run *run = request->run;
    ct_entries fields = ct_entries_at(run, tool, "fields");
    bool is_for_this_api = field_is(run, tool, "api", ct_api_names[request->api]);
    for (size_t i = 0; i < fields.count; i++) {
        ct_entry field = fields.values[i];
        bool is_cache_mark = string_is(field.key, "cache_control");
        if (ct_is_one_of(field.key, taken[request->api]) || (is_for_this_api && !is_cache_mark))
            ct_put(run, written, field.key, field.value);
    }
}

static ct_value write_function(const ApiRequest *request, ct_value tool) {
    ct_run *run = request->run;
    ct_value name = ct_string_at(run, tool, "name"), parameters = ct_get(run, tool, "parameters");
    ct_value description = ct_get(run, tool, "description"), strict = ct_get(run, tool, "strict");
    if (request->recipient != FOR_TEMPLATE) {
        name = ct_allowed_name(run, name);
        parameters = ct_write_parameters(run, tool, request->api);
    }
    if (request->api == CT_OPENAI)
        return RECORD(run, "type", LITERAL("function"), "function",
                      RECORD(run, "name", name, "description", description, "parameters",
                             parameters, "strict", strict));
    ct_value written;
    /* For Responses, a schema is strict unless it says otherwise. */
    if (request->api == CT_RESPONSES)
        written = RECORD(run, "type", LITERAL("function"), "name", name, "description", description,
                         "parameters", parameters, "strict", given_or(strict, ct_boolean(false)));
    else
        written = RECORD(run, "name", name, "description", description, "input_schema", parameters,
                         "strict", strict);
    put_further_fields(request, written, tool);
    return written;
}

static ct_value write_own_tool(const ApiRequest *request, ct_value tool) {
    ct_run *run = request->run;
    if (field_is(run, tool, "api", ct_api_names[request->api]))
        return ct_map_copy(run, ct_get(run, tool, "own"));
    ct_api owner = CT_OPENAI;
    while (owner < CT_ANTHROPIC && !field_is(run, tool, "api", ct_api_names[owner]))
        owner++;
    return ct_fail_as(run, CT_ERROR_DATA, "the tool '%.*s' is one of %s, so %s does not take it",
                      STRING_ARGS(ct_string_at(run, tool, "name")), ct_api_title(owner),
                      request->recipient == FOR_TEMPLATE ? "a chat template"
                                                         : ct_api_title(request->api));
}

ct_value ct_write_tools(const ApiRequest *request) {
    ct_run *run = request->run;
    ct_value written = request->tools.count ? ct_list(run) : ct_undefined();
    for (size_t i = 0; i < request->tools.count && !run->failed; i++) {
        ct_value tool = request->tools.values[i];
        bool is_own = is_given(ct_get(run, tool, "own"));
        ct_append(run, written,
                  is_own ? write_own_tool(request, tool) : write_function(request, tool));
    }
    return written;
}

ct_value ct_tools_for_counting(ct_run *run, ct_items tools) {
    const ApiRequest request = {.run = run, .api = CT_OPENAI, .recipient = FOR_TEMPLATE};
    ct_value written = ct_list(run);
    for (size_t i = 0; i < tools.count && !run->failed; i++) {
        ct_value own = ct_get(run, tools.values[i], "own");
        ct_append(run, written, is_given(own) ? own : write_function(&request, tools.values[i]));
    }
    return written;
}
