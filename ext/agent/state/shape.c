/* The shape of the state, and whose each part of it is. */
#include "ext/agent/state/state.h"
#include "runtime/print.h"

// clang-format off
static const Shape records[] = {{"*", CT_MAP, NULL}, {0}};
static const Shape step[] = {{"calls", CT_LIST, records}, {0}};
static const Shape steps[] = {{"*", CT_MAP, step}, {0}};
static const Shape node[] = {
    {"inputs", CT_LIST, NULL}, {"outputs", CT_LIST, NULL}, {"tools", CT_MAP, NULL},
    {"vars", CT_MAP, NULL}, {"files", CT_LIST, NULL}, {"next", CT_LIST, NULL},
    {"steps", CT_LIST, steps}, {"allowed", CT_LIST, NULL}, {"prompts", CT_MAP, NULL},
    {"offered", CT_LIST, records}, {0},
};
static const Shape nodes[] = {{"*", CT_MAP, node}, {0}};
static const Shape state_keys[] = {
    {"node", CT_STRING, NULL}, {"user", CT_MAP, NULL}, {"input", CT_MAP, NULL},
    {"uploads", CT_LIST, NULL}, {"task", CT_MAP, NULL}, {"space", CT_MAP, NULL},
    {"project", CT_MAP, NULL}, {"system", CT_MAP, NULL}, {"variables", CT_MAP, records},
    {"prompts", CT_MAP, NULL}, {"nodes", CT_MAP, nodes}, {"files", CT_MAP, records},
    {"talks", CT_LIST, records}, {"documents", CT_LIST, records}, {"agents", CT_LIST, records},
    {"next", CT_LIST, NULL}, {"terminated", CT_BOOLEAN, NULL}, {"transcript", CT_LIST, records}, {0},
};
// clang-format on
static const Shape whole_state = {"", CT_MAP, state_keys};

ct_scope ct_scope_of(ct_value key) {
    key = is_string(ct_viewed_key(key)) ? ct_viewed_key(key) : key;
    if (string_is(key, "project"))
        return CT_OF_PROJECT;
    bool is_shared = string_is(key, "system") || string_is(key, "prompts") ||
                     string_is(key, "documents") || string_is(key, "agents") ||
                     same_string(key, STAGED_KEY) || same_string(key, AGENT_ID_KEY);
    return is_shared ? CT_OF_STORE : CT_OF_CONVERSATION;
}

bool ct_holds_records(ct_value key) {
    return string_is(key, "talks") || string_is(key, "documents") || string_is(key, "agents");
}

static const Shape *member_of(const Shape *shape, ct_value key) {
    const char *initial = is_string(key) && size_of(key) ? key.as.bytes : "";
    for (const Shape *member = shape->members; member && member->key; member++)
        if (member->key[0] == '*' || (member->key[0] == *initial && string_is(key, member->key)))
            return member;
    return NULL;
}

const Shape *ct_shape_at(ct_items path) {
    const Shape *shape = &whole_state;
    for (size_t i = 0; shape && i < path.count; i++)
        shape = member_of(shape, path.values[i]);
    return shape;
}

ct_value ct_fail_shape(ct_run *run, ct_items path, const char *expected, ct_value found) {
    size_t start = output_size(run);
    for (size_t i = 0; i < path.count; i++) {
        bool is_index = !is_string(path.values[i]);
        write_text(run, is_index ? "[" : i ? "." : "'s ");
        ct_write_value(run, path.values[i]);
        write_text(run, is_index ? "]" : "");
    }
    ct_value place = ct_capture(run, start, 0);
    return ct_fail_as(run, CT_ERROR_DATA, "the state%.*s must be %s, not %s", STRING_ARGS(place),
                      expected, ct_type_name(found));
}

/* What the value should have been; NULL if it is that. */
static const char *misfit(ct_type type, ct_value value) {
    if (type == CT_MAP)
        return ct_is_mapping(value) ? NULL : "a mapping";
    if (type == CT_LIST)
        return ct_is_list(value) ? NULL : "a list";
    if (is_type(value, type) || is_none(value))
        return NULL;
    return type == CT_STRING ? "a string" : "true or false";
}

/* `path` has `depth` keys, and room for those below them. */
static bool check(ct_run *run, const Shape *shape, ct_value *path, size_t depth, ct_value value) {
    if (!shape)
        return true;
    const char *expected = misfit(shape->type, value);
    if (expected)
        ct_fail_shape(run, (ct_items){path, depth}, expected, value);
    if (expected || !shape->members)
        return !expected;

    ct_items items = shape->type == CT_LIST ? ct_items_of(run, value) : (ct_items){0};
    for (size_t i = 0; i < items.count && spend(run, 1); i++) {
        path[depth] = ct_integer((int64_t)i);
        check(run, shape->members, path, depth + 1, items.values[i]);
    }
    ct_entries entries = shape->type == CT_MAP ? ct_entries_of(run, value) : (ct_entries){0};
    for (size_t i = 0; i < entries.count && spend(run, 4); i++) {
        ct_value key = path[depth] = entries.values[i].key;
        if (depth == 0 && is_reserved(key) && is_undefined(ct_viewed_key(key)))
            ct_fail_as(run, CT_ERROR_DATA, "a key of the state cannot start with $, as '%.*s' does",
                       STRING_ARGS(key));
        check(run, member_of(shape, key), path, depth + 1, entries.values[i].value);
    }
    return !run->failed;
}

bool ct_check_change(ct_run *run, ct_items path, ct_value value) {
    ct_value keys[LONGEST_PATH];
    const Shape *shape = &whole_state;
    for (size_t i = 0; shape && i < path.count; i++) {
        keys[i] = path.values[i];
        bool is_index = is_integer(keys[i]);
        if (shape->type != (is_index ? CT_LIST : CT_MAP))
            return check(run, shape, keys, i, is_index ? ct_list(run) : ct_map(run));
        shape = member_of(shape, keys[i]);
    }
    return check(run, shape, keys, path.count, value);
}

bool ct_check_state(ct_run *run, ct_value state) {
    return ct_check_change(run, (ct_items){0}, state);
}
