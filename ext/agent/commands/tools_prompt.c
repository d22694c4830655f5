/* `sys.tools_prompt`: from tools' schemas to the text that teaches them as commands. */
#include "ext/agent/commands/syntax.h"
#include "ext/agent/conversation/offer.h"
#include "ext/agent/rows.h"
#include "ext/chat/schema/example.h"
#include "grammar/command/command.h"
#include "runtime/json.h"
#include "runtime/unicode.h"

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

bool ct_check_command_name(ct_run *run, ct_value name, size_t number) {
    if (is_name(name))
        return true;
    ct_fail(run,
            "tool %zu needs a 'name' that a command can have: a letter or _, and then letters, "
            "digits, _ and -",
            number);
    return false;
}

/* Letters of any script may be a key as they are; any other key is quoted. */
bool ct_is_bare_key(ct_value key) {
    bool is_plain = is_name(key);
    for (const char *at = key.as.bytes; is_plain && at < end_of(key);) {
        int32_t code = utf8_next(&at);
        is_plain =
            code < 0x80 || (code >= 0xc0 && code < 0x1680) || (code >= 0x3040 && code < 0xd800);
    }
    return is_plain;
}

static void write_key(ct_run *run, ct_value key) {
    if (ct_is_bare_key(key))
        ct_write_value(run, key);
    else
        ct_write_compact_json(run, key);
}

static void write_fact(ct_run *run, const char *lead, ct_value fact) {
    write_text(run, ct_in_language(run, "，", ", "));
    write_text(run, lead);
    ct_write_value(run, fact);
}

/* The constants of all variants but null's; undefined if one of them allows other values too. */
static ct_value choices_of(ct_run *run, Variants variants) {
    ct_value choices = ct_undefined();
    for (size_t i = 0; i < variants.count; i++) {
        ct_value constants = variants.items[i].constants;
        if (variants.items[i].types == JSON_NULL)
            continue;
        if (is_undefined(constants))
            return constants;
        choices = is_undefined(choices) ? constants : ct_list_join(run, choices, constants);
    }
    return choices;
}

static void write_bounds(ct_run *run, const Variant *variant) {
    Bound lower = ct_lower_bound(run, variant), upper = ct_upper_bound(run, variant);
    if (!is_undefined(lower.number))
        write_fact(run, lower.is_exclusive ? "> " : ">= ", lower.number);
    if (!is_undefined(upper.number))
        write_fact(run, upper.is_exclusive ? "< " : "<= ", upper.number);
}

/* What the example cannot show. */
static void write_parameter(ct_run *run, ct_value name, Schema schema, bool is_required) {
    Variants variants = ct_variants_of(run, schema);
    ct_value description = ct_description_of(variants), choices = choices_of(run, variants);
    unsigned types = 0;
    for (size_t i = 0; i < variants.count; i++)
        types |= variants.items[i].types;
    write_text(run, "- ");
    ct_write_value(run, name);
    write_text(run, is_required ? ct_in_language(run, "（必填", " (required")
                                : ct_in_language(run, "（可选", " (optional"));
    if (types != JSON_ANY && types & ~(unsigned)JSON_NULL)
        write_fact(run, "", ct_name_types(run, types & ~(unsigned)JSON_NULL));
    if (!is_undefined(choices))
        write_fact(run, ct_in_language(run, "取值 ", "one of "), ct_to_json(run, choices));
    else if (variants.count)
        write_bounds(run, ct_main_variant(variants));
    write_text(run, ct_in_language(run, "）", ")"));
    if (is_string(description) && write_text(run, ct_in_language(run, "：", ": ")))
        write_string(run, description);
    write_byte(run, '\n');
}

/* A parameter counts as required if every variant requires it. */
static void write_parameters(ct_run *run, Schema parameters) {
    Variants variants = ct_variants_of(run, parameters);
    ct_value requiring = ct_map(run);
    for (size_t i = 0; i < variants.count; i++) {
        ct_entries names = ct_entries_of(run, ct_variant_names(run, &variants.items[i]));
        for (size_t j = 0; j < names.count; j++) {
            ct_value before = ct_item(run, requiring, names.values[j].key);
            int64_t count = is_undefined(before) ? 0 : before.as.integer;
            ct_put(run, requiring, names.values[j].key,
                   ct_integer(count + names.values[j].value.as.integer));
        }
    }
    ct_entries names = ct_entries_of(run, requiring);
    for (size_t i = 0; i < names.count && spend(run, 64); i++)
        write_parameter(run, names.values[i].key,
                        ct_member_schema(run, parameters, names.values[i].key),
                        (size_t)names.values[i].value.as.integer == variants.count);
}

static void write_tool(ct_run *run, ct_value tool, size_t number) {
    ct_value name = ct_get(run, tool, "name");
    if (!ct_check_command_name(run, name, number))
        return;
    Schema parameters = schema_of(ct_get(run, tool, "parameters"));
    ct_write_format(run, ct_in_language(run, "%.*s 工具介绍：", "Tool %.*s: "), STRING_ARGS(name));
    write_string(run, ct_string_at(run, tool, "description"));
    write_byte(run, '\n');
    write_parameters(run, parameters);
    ct_write_format(
        run,
        ct_in_language(run, "%.*s 工具指令：command=|<|%.*s(", "To call %.*s: command=|<|%.*s("),
        STRING_ARGS(name), STRING_ARGS(name));
    ct_value example = ct_example_of(run, parameters, name);
    ct_entries arguments = ct_is_mapping(example) ? ct_entries_of(run, example) : (ct_entries){0};
    for (size_t i = 0; i < arguments.count && !run->failed; i++) {
        write_text(run, i ? ", " : "");
        write_key(run, arguments.values[i].key);
        write_byte(run, '=');
        ct_write_compact_json(run, arguments.values[i].value);
    }
    write_text(run, ")|>|\n\n");
}

static ct_value tools_prompt(ct_run *run, const ct_value *args) {
    ct_value given = is_string(args[0]) ? ct_list_of(run, args, 1, FLAVOR_LIST) : args[0];
    if (!ct_is_list(given))
        return ct_fail_type(run, "the tools", "a list of schemas and names", given);
    ct_items tools = ct_items_of(run, ct_read_tools(run, given));
    for (size_t i = 0; i < tools.count && spend(run, 64); i++)
        write_tool(run, tools.values[i], i + 1);
    return run->failed ? failure() : ct_written();
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(
        CT_FUNCTION, "sys.tools_prompt", "tools", tools_prompt,
        "Teaches each tool as a command. A tool is a schema, or the name of a registered one.")},
};
DEFINE_TABLE(ct_tools_prompt_table, rows);
