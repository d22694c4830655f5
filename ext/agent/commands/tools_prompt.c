/* `sys.tools_prompt`: from OpenAI's tool schemas to the text that teaches them as commands. */
#include "ext/agent/rows.h"
#include "ext/chat/tools.h"
#include "grammar/command/command.h"
#include "runtime/json.h"
#include "runtime/unicode.h"

static ct_entries properties_of(ct_run *run, ct_value schema) {
    return ct_entries_at(run, schema, "properties");
}

static bool is_name(ct_value name) {
    if (!is_string(name) || size_of(name) == 0)
        return false;
    for (const char *at = name.as.bytes; at < end_of(name);) {
        bool is_first = at == name.as.bytes;
        if (!is_command_character(utf8_next(&at), is_first))
            return false;
    }
    return true;
}

/* Of several alternatives, the first that is not null. */
static ct_value chosen_schema(ct_run *run, ct_value schema) {
    ct_items choices = ct_items_at(run, schema, "anyOf");
    choices = choices.count ? choices : ct_items_at(run, schema, "oneOf");
    for (size_t i = 0; i < choices.count; i++)
        if (!string_is(ct_get(run, choices.values[i], "type"), "null"))
            return choices.values[i];
    return schema;
}

static ct_value type_of(ct_run *run, ct_value schema) {
    ct_items types = ct_items_at(run, schema, "type");
    for (size_t i = 0; i < types.count; i++)
        if (!string_is(types.values[i], "null"))
            return types.values[i];
    ct_value type = ct_get(run, schema, "type");
    return is_undefined(type) && properties_of(run, schema).count ? LITERAL("object") : type;
}

/* A value of the schema's type. A string says what belongs in it, or else is `hint`. */
static ct_value example_of(ct_run *run, ct_value schema, ct_value hint) {
    ct_value description = ct_get(run, schema, "description"),
             preset = ct_get(run, schema, "default");
    hint = is_string(description) && size_of(description) ? description : hint;
    schema = chosen_schema(run, schema);
    ct_value type = type_of(run, schema);
    ct_items choices = ct_items_at(run, schema, "enum");
    if (choices.count)
        return choices.values[0];
    if (string_is(type, "integer") || string_is(type, "number"))
        return is_number(preset) ? preset : ct_integer(1);
    if (string_is(type, "boolean"))
        return is_type(preset, CT_BOOLEAN) ? preset : ct_boolean(true);
    bool is_list = string_is(type, "array");
    if (!is_list && !string_is(type, "object"))
        return hint;
    if (!nest(run))
        return failure();
    ct_value example = is_list ? ct_list(run) : ct_map(run);
    ct_entries properties = is_list ? (ct_entries){0} : properties_of(run, schema);
    if (is_list)
        ct_append(run, example, example_of(run, ct_get(run, schema, "items"), hint));
    for (size_t i = 0; i < properties.count && spend(run, 64); i++)
        ct_put(run, example, properties.values[i].key,
               example_of(run, properties.values[i].value, properties.values[i].key));
    unnest(run);
    return example;
}

/* Letters of any script may be a key as they are; any other key is quoted. */
static void write_key(ct_run *run, ct_value key) {
    bool is_plain = is_name(key);
    for (const char *at = key.as.bytes; is_plain && at < end_of(key);) {
        int32_t code = utf8_next(&at);
        is_plain =
            code < 0x80 || (code >= 0xc0 && code < 0x1680) || (code >= 0x3040 && code < 0xd800);
    }
    (is_plain ? ct_write_value : ct_write_compact_json)(run, key);
}

/* What the example cannot show. */
static void write_parameter(ct_run *run, ct_entry property, bool is_required) {
    ct_value schema = chosen_schema(run, property.value), type = type_of(run, schema);
    ct_value description = ct_get(run, property.value, "description"),
             choices = ct_get(run, schema, "enum");
    write_text(run, "- ");
    ct_write_value(run, property.key);
    write_text(run, is_required ? ct_in_language(run, "（必填", " (required")
                                : ct_in_language(run, "（可选", " (optional"));
    if (is_string(type) && write_text(run, ct_in_language(run, "，", ", ")))
        write_string(run, type);
    if (ct_is_list(choices) && write_text(run, ct_in_language(run, "，取值 ", ", one of ")))
        ct_write_compact_json(run, choices);
    write_text(run, ct_in_language(run, "）", ")"));
    if (is_string(description) && size_of(description) &&
        write_text(run, ct_in_language(run, "：", ": ")))
        write_string(run, description);
    write_byte(run, '\n');
}

static void write_tool(ct_run *run, ct_value tool, size_t number) {
    ct_value name = ct_get(run, tool, "name"), description = ct_get(run, tool, "description");
    if (!is_name(name)) {
        ct_fail(run,
                "tool %zu needs a 'name' that a command can have: a letter or _, and then letters, "
                "digits, _ and -",
                number);
        return;
    }
    ct_value schema = ct_get(run, tool, "parameters"), required = ct_get(run, schema, "required");
    ct_entries properties = properties_of(run, schema);
    ct_write_format(run, ct_in_language(run, "%.*s 工具介绍：", "Tool %.*s: "), STRING_ARGS(name));
    write_string(run, is_string(description) ? description : LITERAL(""));
    write_byte(run, '\n');
    for (size_t i = 0; i < properties.count && spend(run, 64); i++)
        write_parameter(run, properties.values[i],
                        ct_is_list(required) &&
                            ct_contains(run, required, properties.values[i].key));
    ct_write_format(
        run,
        ct_in_language(run, "%.*s 工具指令：command=|<|%.*s(", "To call %.*s: command=|<|%.*s("),
        STRING_ARGS(name), STRING_ARGS(name));
    for (size_t i = 0; i < properties.count && !run->failed; i++) {
        write_text(run, i ? ", " : "");
        write_key(run, properties.values[i].key);
        write_byte(run, '=');
        ct_write_compact_json(
            run, example_of(run, properties.values[i].value, properties.values[i].key));
    }
    write_text(run, ")|>|\n\n");
}

static ct_value tools_prompt(ct_run *run, const ct_value *args) {
    if (!ct_is_list(args[0]))
        return ct_fail_type(run, "the tools", "a list of schemas", args[0]);
    ct_items tools = ct_items_of(run, args[0]);
    for (size_t i = 0; i < tools.count && spend(run, 64); i++)
        write_tool(run, ct_tool_of(run, tools.values[i]), i + 1);
    return run->failed ? failure() : ct_written();
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_FUNCTION, "sys.tools_prompt", "tools", tools_prompt,
               "Teaches each of a list of OpenAI tool schemas as a command.")},
};
DEFINE_TABLE(ct_tools_prompt_table, rows);
