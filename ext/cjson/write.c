/* A value as a new cJSON tree. */
#include <cJSON.h>

#include "cantrip_cjson.h"
#include "cantrip_values.h"

static cJSON *convert(ct_run *run, ct_value value, uint64_t depth);

static const char *text_for_cjson(ct_run *run, ct_value string) {
    ct_text text = ct_text_of(string);
    if (text.length == 0 || !memchr(text.bytes, '\0', text.length))
        return ct_to_cstring(run, string);
    ct_fail_as(run, CT_ERROR_DATA, "cJSON cannot hold a string with a NUL character in it");
    return NULL;
}

static cJSON *convert_digits(ct_run *run, ct_value integer) {
    const char *digits = ct_to_cstring(run, integer);
    return digits ? cJSON_CreateRaw(digits) : NULL;
}

static cJSON *convert_integer(ct_run *run, ct_value integer) {
    /* cJSON prints 15 digits of a number, and more only if those are far off. */
    const int64_t too_long = 1000000000000000;
    if (integer.as.integer <= -too_long || integer.as.integer >= too_long)
        return convert_digits(run, integer);
    return cJSON_CreateNumber((double)integer.as.integer);
}

/* For what JSON has no type for. Cantrip's writer decides what it stands for, or refuses it. */
static cJSON *convert_through_text(ct_run *run, ct_value value, uint64_t depth) {
    ct_value json = ct_to_json(run, value);
    if (ct_failed(json))
        return NULL;
    return convert(run, ct_parse_json(run, "", json.as.bytes, ct_text_of(json).length), depth);
}

static cJSON *convert_list(ct_run *run, ct_value list, uint64_t depth) {
    ct_items items = ct_items_of(run, list);
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; array && i < items.count; i++) {
        if (!cJSON_AddItemToArray(array, convert(run, items.values[i], depth + 1))) {
            cJSON_Delete(array);
            return NULL;
        }
    }
    return array;
}

static bool add_entry(ct_run *run, cJSON *object, ct_entry entry, uint64_t depth) {
    const char *key = text_for_cjson(run, entry.key);
    cJSON *member = convert(run, entry.value, depth + 1);
    if (cJSON_AddItemToObject(object, key, member))
        return true;
    cJSON_Delete(member);
    return false;
}

static cJSON *convert_mapping(ct_run *run, ct_value mapping, uint64_t depth) {
    ct_entries entries = ct_entries_of(run, mapping);
    for (size_t i = 0; i < entries.count; i++)
        if (!ct_is_string(entries.values[i].key))
            return convert_through_text(run, mapping, depth);
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; object && i < entries.count; i++) {
        if (!add_entry(run, object, entries.values[i], depth)) {
            cJSON_Delete(object);
            return NULL;
        }
    }
    return object;
}

static cJSON *convert(ct_run *run, ct_value value, uint64_t depth) {
    uint64_t deepest = ct_run_limits(run)->nesting;
    if (depth > deepest)
        ct_fail_limit(run, "the nesting of values passes", deepest, "nesting");
    if (ct_failed(value) || !ct_spend(run, 8))
        return NULL;
    if (ct_is_list(value))
        return convert_list(run, value, depth);
    if (ct_is_mapping(value))
        return convert_mapping(run, value, depth);
    switch (ct_type_of(value)) {
    case CT_STRING: {
        const char *text = text_for_cjson(run, value);
        return text ? cJSON_CreateString(text) : NULL;
    }
    case CT_INTEGER:
        return convert_integer(run, value);
    case CT_BIG_INTEGER:
        return convert_digits(run, value);
    case CT_FLOAT:
        return cJSON_CreateNumber(value.as.real);
    case CT_BOOLEAN:
        return cJSON_CreateBool(value.as.integer != 0);
    case CT_NONE:
        return cJSON_CreateNull();
    default:
        return convert_through_text(run, value, depth);
    }
}

cJSON *ct_to_cjson(ct_run *run, ct_value value) {
    cJSON *tree = convert(run, value, 0);
    if (tree && !ct_has_failed(run))
        return tree;
    cJSON_Delete(tree);
    /* The first failure is the one reported, so this one counts only if there was no other. */
    if (!ct_failed(value))
        ct_fail_as(run, CT_ERROR_MEMORY, "cJSON ran out of memory");
    return NULL;
}
