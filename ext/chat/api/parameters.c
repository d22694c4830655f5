/* Putting a tool's schema in a form that an API takes. One schema that it refuses fails every
 * request that offers the tool, and MCP servers list many such. */
#include "ext/chat/api/offered.h"
#include "ext/chat/schema/variants.h"

/* ---- The root ---- */

/* Every API wants a plain object at the root, without these. */
static const char choices[] = "oneOf anyOf allOf not enum const $ref";

static bool has_choices(ct_run *run, ct_value schema) {
    ct_entries entries = ct_entries_of(run, schema);
    for (size_t i = 0; i < entries.count; i++)
        if (ct_is_one_of(entries.values[i].key, choices))
            return true;
    return false;
}

/* What any of the variants says of a member. */
static ct_value merged_member(ct_run *run, Variants variants, ct_value name) {
    ct_value schemas = ct_list(run);
    for (size_t i = 0; i < variants.count; i++) {
        for (const Part *part = variants.items[i].parts; part; part = part->next) {
            ct_value properties = keyword(part->keywords, KEY_PROPERTIES);
            ct_value schema =
                ct_is_mapping(properties) ? ct_item(run, properties, name) : ct_undefined();
            if (ct_is_mapping(schema) && !ct_contains(run, schemas, schema))
                ct_append(run, schemas, schema);
        }
    }
    ct_items items = ct_items_of(run, schemas);
    if (items.count == 1)
        return items.values[0];
    return RECORD(run, variants.count > 1 ? "anyOf" : "allOf", unless_empty(run, schemas));
}

/* One object that has the members of all choices, and requires those that they all require. */
static ct_value without_choices(ct_run *run, ct_value schema) {
    Variants variants = ct_variants_of(run, schema_of(schema));
    ct_value requiring = ct_map(run), properties = ct_map(run), required = ct_list(run);
    for (size_t i = 0; i < variants.count && !run->failed; i++) {
        ct_entries names = ct_entries_of(run, ct_variant_names(run, &variants.items[i]));
        for (size_t j = 0; j < names.count; j++) {
            ct_value before = given_or(ct_item(run, requiring, names.values[j].key), ct_integer(0));
            ct_put(run, requiring, names.values[j].key,
                   ct_integer(before.as.integer + names.values[j].value.as.integer));
        }
    }
    ct_entries names = ct_entries_of(run, requiring);
    for (size_t i = 0; i < names.count && spend(run, 16 * variants.count); i++) {
        ct_put(run, properties, names.values[i].key,
               merged_member(run, variants, names.values[i].key));
        if ((size_t)names.values[i].value.as.integer == variants.count)
            ct_append(run, required, names.values[i].key);
    }
    ct_value plain = ct_without_keys(run, ct_without_keys(run, schema, choices), "required");
    ct_put_all(run, plain,
               RECORD(run, "properties", properties, "required", unless_empty(run, required)));
    return plain;
}

/* ---- Every schema within ---- */

typedef struct Repair {
    ct_run *run;
    ct_value name; /* of the tool */
    bool is_for_openai, is_strict;
} Repair;

static bool has_type(ct_run *run, ct_value schema, ct_value name) {
    ct_value type = ct_get(run, schema, "type");
    return ct_is_list(type) ? ct_contains(run, type, name) : ct_equal(run, type, name);
}

/* OpenAI wants `items` on every array, and as one schema. */
static void repair_array(ct_run *run, ct_value schema) {
    ct_value items = ct_get(run, schema, "items");
    if (ct_is_list(items))
        ct_set(run, schema, "prefixItems", items);
    if (!ct_is_mapping(items))
        ct_set(run, schema, "items", ct_map(run));
}

/* A strict schema must forbid further members. For OpenAI it must also require all of its own, so
 * an optional one may be null instead, which a call's check reads as left out. */
static void repair_strict_object(const Repair *repair, ct_value schema) {
    ct_run *run = repair->run;
    ct_value further = ct_get(run, schema, "additionalProperties");
    if (ct_is_mapping(further) || ct_truth(run, given_or(further, ct_boolean(false))))
        ct_fail_as(run, CT_ERROR_DATA,
                   "the tool '%.*s' is strict, so no object in its schema may allow "
                   "additionalProperties",
                   STRING_ARGS(repair->name));
    ct_set(run, schema, "additionalProperties", ct_boolean(false));
    if (!repair->is_for_openai)
        return;
    ct_entries members = ct_entries_at(run, schema, "properties");
    ct_items given = ct_items_at(run, schema, "required");
    ct_value required = ct_list_of(run, given.values, given.count, FLAVOR_LIST);
    ct_value properties = ct_map(run);
    for (size_t i = 0; i < members.count && !run->failed; i++) {
        ct_value member = members.values[i].value;
        if (!ct_contains(run, required, members.values[i].key)) {
            const ct_value either[] = {member, RECORD(run, "type", LITERAL("null"))};
            ct_append(run, required, members.values[i].key);
            member = RECORD(run, "anyOf", ct_list_of(run, either, COUNT_OF(either), FLAVOR_LIST));
        }
        ct_put(run, properties, members.values[i].key, member);
    }
    ct_set(run, schema, "properties", properties);
    ct_set(run, schema, "required", required);
}

static ct_value repaired(const Repair *repair, ct_value schema);

/* For a list of schemas, or a mapping from names to schemas. */
static ct_value each_repaired(const Repair *repair, ct_value schemas) {
    ct_run *run = repair->run;
    bool is_list = ct_is_list(schemas);
    if (!is_list && !ct_is_mapping(schemas))
        return schemas;
    ct_value copy = is_list ? ct_list(run) : ct_map(run);
    ct_items items = is_list ? ct_items_of(run, schemas) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, copy, repaired(repair, items.values[i]));
    ct_entries entries = is_list ? (ct_entries){0} : ct_entries_of(run, schemas);
    for (size_t i = 0; i < entries.count; i++)
        ct_put(run, copy, entries.values[i].key, repaired(repair, entries.values[i].value));
    return copy;
}

static ct_value repaired(const Repair *repair, ct_value schema) {
    static const char with_several[] =
        "properties anyOf items $defs definitions allOf oneOf prefixItems patternProperties";
    ct_run *run = repair->run;
    if (!ct_is_mapping(schema) || !spend(run, 16) || !nest(run))
        return schema;
    ct_value copy = ct_map_copy(run, schema);
    for (size_t i = 0; !run->failed && i < copy.as.map->count; i++) {
        ct_entry *entry = &copy.as.map->entries[i];
        if (is_string(entry->value))
            continue;
        if (ct_is_mapping(entry->value) && ct_is_one_of(entry->key, "items additionalProperties"))
            entry->value = repaired(repair, entry->value);
        else if (ct_is_one_of(entry->key, with_several))
            entry->value = each_repaired(repair, entry->value);
    }
    unnest(run);
    if (repair->is_for_openai && has_type(run, copy, LITERAL("array")))
        repair_array(run, copy);
    if (repair->is_strict && has_type(run, copy, LITERAL("object")))
        repair_strict_object(repair, copy);
    return copy;
}

ct_value ct_write_parameters(ct_run *run, ct_value tool, ct_api api) {
    Repair repair = {.run = run,
                     .name = ct_string_at(run, tool, "name"),
                     .is_for_openai = api != CT_ANTHROPIC,
                     .is_strict = is_given(unless_empty(run, ct_get(run, tool, "strict")))};
    ct_value schema = ct_get(run, tool, "parameters");
    if (!ct_is_mapping(schema))
        schema = ct_map(run);
    schema = has_choices(run, schema) ? without_choices(run, schema) : ct_map_copy(run, schema);
    ct_set(run, schema, "type", LITERAL("object"));
    if (repair.is_for_openai && !ct_is_mapping(ct_get(run, schema, "properties")))
        ct_set(run, schema, "properties", ct_map(run));
    return repair.is_for_openai || repair.is_strict ? repaired(&repair, schema) : schema;
}
