#include "ext/chat/tools.h"

#include "runtime/json.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

ct_value ct_tool_of(ct_run *run, ct_value schema) {
    static const char *const keys[] = {"parameters", "input_schema", "inputSchema"};
    ct_value function = ct_get(run, schema, "function"), parameters = ct_undefined();
    schema = ct_is_mapping(function) ? function : schema;
    for (size_t i = 0; i < COUNT_OF(keys) && !ct_is_mapping(parameters); i++)
        parameters = ct_get(run, schema, keys[i]);
    ct_value description = ct_get(run, schema, "description"),
             strict = ct_get(run, schema, "strict");
    return RECORD(run, "name", ct_get(run, schema, "name"), "description",
                  is_string(description) ? description : ct_undefined(), "parameters",
                  ct_is_mapping(parameters)
                      ? parameters
                      : RECORD(run, "type", LITERAL("object"), "properties", ct_map(run)),
                  "strict", is_given(strict) ? strict : ct_undefined());
}

ct_value ct_find_tool(ct_run *run, ct_value tools, ct_value name) {
    ct_items items = ct_items_of(run, tools);
    for (size_t i = 0; i < items.count && spend(run, 8); i++)
        if (same_string(ct_string_at(run, items.values[i], "name"), name))
            return items.values[i];
    return ct_undefined();
}

/* ---- Fitting a value to a schema ---- */

/* Where in the arguments a value is. */
typedef struct Position {
    ct_value root;
    ct_value path; /* such as `items[0].name`; "" for the arguments themselves */
    bool converts; /* a string may stand for the value that it spells */
} Position;

static ct_value fit(ct_run *run, Position position, ct_value schema, ct_value value);

static ct_value refuse(ct_run *run, Position position, const char *problem, ct_value detail) {
    if (size_of(position.path))
        return ct_fail_as(run, CT_ERROR_DATA, "the argument '%.*s' %s%.*s",
                          STRING_ARGS(position.path), problem, STRING_ARGS(detail));
    return ct_fail_as(run, CT_ERROR_DATA, "the tool %s%.*s", problem, STRING_ARGS(detail));
}

static Position inside(ct_run *run, Position position, ct_value key) {
    position.path = is_string(key) ? ct_format(run, "%.*s%s%.*s", STRING_ARGS(position.path),
                                               size_of(position.path) ? "." : "", STRING_ARGS(key))
                                   : ct_format(run, "%.*s[%d]", STRING_ARGS(position.path),
                                               (int)key.as.integer);
    return position;
}

static const char *json_type_of(ct_value value) {
    if (is_type(value, CT_INTEGER) || is_type(value, CT_BIG_INTEGER))
        return "integer";
    if (ct_is_list(value) || ct_is_mapping(value))
        return ct_is_list(value) ? "array" : "object";
    return is_string(value)             ? "string"
           : is_type(value, CT_FLOAT)   ? "number"
           : is_type(value, CT_BOOLEAN) ? "boolean"
                                        : "null";
}

/* The value as one of these types; undefined if it is none. */
static ct_value as_type(ct_run *run, ct_items types, ct_value value) {
    bool is_whole = is_type(value, CT_FLOAT) && value.as.real > -0x1p53 && value.as.real < 0x1p53 &&
                    value.as.real == (double)(int64_t)value.as.real;
    for (size_t i = 0; i < types.count; i++)
        if (string_is(types.values[i], json_type_of(value)) ||
            (string_is(types.values[i], "number") && strcmp(json_type_of(value), "integer") == 0))
            return value;
    for (size_t i = 0; is_whole && i < types.count; i++)
        if (string_is(types.values[i], "integer"))
            return ct_integer((int64_t)value.as.real);
    return ct_undefined();
}

static ct_value fit_type(ct_run *run, Position position, ct_value type, ct_value value) {
    ct_items types = ct_is_list(type) ? ct_items_of(run, type) : (ct_items){&type, 1};
    ct_value fitted = as_type(run, types, value);
    if (is_undefined(fitted) && is_string(value) && position.converts && !run->failed) {
        ct_value spelled = ct_read_json(run, ct_text_of(value), &(size_t){0});
        if (run->failed && is_recoverable(run))
            ct_recover(run);
        fitted = ct_failed(spelled) || is_string(spelled) ? fitted : as_type(run, types, spelled);
    }
    if (!is_undefined(fitted))
        return fitted;
    ct_value wanted = ct_is_list(type) ? ct_join(run, type, " or ") : type;
    return refuse(run, position, "must be of type ",
                  ct_format(run, "%.*s, not %s", STRING_ARGS(wanted), json_type_of(value)));
}

/* The first alternative that the value fits as it is, or else once it is converted. */
static ct_value fit_any(ct_run *run, Position position, ct_items choices, ct_value value) {
    ct_value problems = ct_list(run);
    for (size_t i = 0; i < choices.count * (1 + position.converts) && !run->failed; i++) {
        Position attempt = {position.root, position.path, i >= choices.count};
        ct_value fitted = fit(run, attempt, choices.values[i % choices.count], value);
        if (!run->failed || run->failure.error.kind != CT_ERROR_DATA)
            return fitted;
        ct_recover(run);
        if (i < choices.count)
            ct_append(run, problems, ct_cstring(run, run->failure.message));
    }
    return ct_fail_as(run, CT_ERROR_DATA, "%.*s", STRING_ARGS(ct_join(run, problems, "; or ")));
}

static ct_value fit_items(ct_run *run, Position position, ct_value schema, ct_value list) {
    ct_items items = ct_items_of(run, list), leading = ct_items_at(run, schema, "prefixItems");
    ct_value fitted = ct_list(run);
    for (size_t i = 0; i < items.count && !run->failed; i++)
        ct_append(run, fitted,
                  fit(run, inside(run, position, ct_integer((int64_t)i)),
                      i < leading.count ? leading.values[i] : ct_get(run, schema, "items"),
                      items.values[i]));
    return fitted;
}

static void refuse_name(ct_run *run, Position position, ct_value properties, ct_value name) {
    ct_value known = ct_is_mapping(properties) ? ct_as_list(run, properties) : ct_list(run),
             list = ct_to_json(run, known);
    refuse(run, position, "takes nothing named ",
           ct_format(run, "'%.*s', but only %.*s", STRING_ARGS(name), STRING_ARGS(list)));
    ct_suggest_among(run, name,
                     is_type(known, CT_LIST)
                         ? (ct_items){known.as.list->items, known.as.list->count}
                         : (ct_items){0});
}

static bool is_required(ct_run *run, ct_value schema, ct_value name) {
    ct_value required = ct_get(run, schema, "required");
    return ct_is_list(required) && ct_contains(run, required, name);
}

static void fit_member(ct_run *run, Position position, ct_value schema, ct_entry member,
                       ct_value fitted) {
    ct_value properties = ct_get(run, schema, "properties"),
             others = ct_get(run, schema, "additionalProperties");
    ct_value property = ct_item(run, properties, member.key);
    /* A schema that lists its names seldom says that there are no others, but it means that. */
    bool takes_others = is_given(others)         ? ct_is_mapping(others) || ct_truth(run, others)
                        : size_of(position.path) ? !ct_entries_at(run, schema, "properties").count
                                                 : !is_given(properties);
    if (is_undefined(property) && !takes_others) {
        refuse_name(run, position, properties, member.key);
        return;
    }
    ct_value value = fit(run, inside(run, position, member.key),
                         is_undefined(property) ? others : property, member.value);
    /* Models write null for what they mean to leave out. */
    if (run->failed && is_none(member.value) && run->failure.error.kind == CT_ERROR_DATA) {
        ct_recover(run);
        if (is_required(run, schema, member.key))
            refuse(run, inside(run, position, member.key), "cannot be null", LITERAL(""));
    } else {
        ct_put(run, fitted, member.key, value);
    }
}

static ct_value fit_members(ct_run *run, Position position, ct_value schema, ct_value mapping) {
    ct_entries members = ct_entries_of(run, mapping);
    ct_items required = ct_items_at(run, schema, "required");
    ct_value fitted = ct_map(run);
    for (size_t i = 0; i < members.count && !run->failed; i++)
        fit_member(run, position, schema, members.values[i], fitted);
    for (size_t i = 0; i < required.count && !run->failed; i++)
        if (is_string(required.values[i]) && !ct_contains(run, fitted, required.values[i]))
            refuse(run, inside(run, position, required.values[i]), "is required, and is missing",
                   LITERAL(""));
    return fitted;
}

ct_value ct_follow_reference(ct_run *run, ct_value schema, ct_value pointer) {
    for (const char *at = memchr(pointer.as.bytes, '/', size_of(pointer)), *stop; at; at = stop) {
        stop = memchr(at + 1, '/', (size_t)(end_of(pointer) - at - 1));
        schema = ct_item(run, schema, substring(pointer, at + 1, stop ? stop : end_of(pointer)));
    }
    return schema;
}

static ct_value fit_choices(ct_run *run, Position position, ct_value schema, ct_value value) {
    ct_value choices = ct_get(run, schema, "enum"), only = ct_get(run, schema, "const");
    choices = is_undefined(only) ? choices : ct_list_of(run, &only, 1, FLAVOR_LIST);
    if (!ct_is_list(choices) || ct_contains(run, choices, value))
        return value;
    ct_value given = ct_to_json(run, value);
    return refuse(run, position, "must be one of ",
                  ct_format(run, "%.*s, not %.*s", STRING_ARGS(ct_to_json(run, choices)),
                            STRING_ARGS(given)));
}

static ct_value fit(ct_run *run, Position position, ct_value schema, ct_value value) {
    if (!ct_is_mapping(schema) ||
        (is_none(value) && ct_equal(run, ct_get(run, schema, "nullable"), ct_boolean(true))))
        return value;
    if (!spend(run, 64) || !nest(run))
        return failure();
    ct_value reference = ct_string_at(run, schema, "$ref"), type = ct_get(run, schema, "type");
    ct_items every = ct_items_at(run, schema, "allOf"), any = ct_items_at(run, schema, "anyOf");
    any = any.count ? any : ct_items_at(run, schema, "oneOf");
    if (size_of(reference))
        value = fit(run, position, ct_follow_reference(run, position.root, reference), value);
    if (every.count == 1)
        value = fit(run, position, every.values[0], value);
    if (any.count && !run->failed)
        value = fit_any(run, position, any, value);
    if ((is_string(type) || ct_is_list(type)) && !run->failed)
        value = fit_type(run, position, type, value);
    if (!run->failed)
        value = ct_is_list(value)      ? fit_items(run, position, schema, value)
                : ct_is_mapping(value) ? fit_members(run, position, schema, value)
                                       : value;
    unnest(run);
    return run->failed ? failure() : fit_choices(run, position, schema, value);
}

ct_value ct_fit_schema(ct_run *run, ct_value root, ct_value schema, ct_value value) {
    return fit(run, (Position){root, LITERAL(""), true}, schema, value);
}
