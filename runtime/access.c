#include "runtime/access.h"

#include "runtime/intrinsic.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

int64_t ct_length(ct_run *run, ct_value value) {
    value = current(run, value);
    switch (ct_type_of(value)) {
    case CT_STRING:
        return (int64_t)string_length(run, value);
    case CT_LIST:
        return value.as.list->count;
    case CT_MAP:
        return value.as.map->count;
    case CT_UNDEFINED:
        return permit_undefined(run, value) ? 0 : -1;
    case CT_OBJECT:
        if (value.as.object->type->length)
            return value.as.object->type->length(run, value.as.object->self);
        break;
    default:
        break;
    }
    ct_fail(run, "%s has no length%s", ct_type_name(value),
            has_protocol(value, CT_ITERATOR) ? "; put '| list' before asking for it" : "");
    return -1;
}

const Map *ct_as_map(ct_run *run, ct_value mapping) {
    mapping = current(run, mapping);
    if (has_protocol(mapping, CT_MAPPING) || is_foreign(mapping))
        mapping = mapping.as.object->type->entries(run, mapping.as.object->self);
    if (is_type(mapping, CT_MAP))
        return mapping.as.map;
    ct_fail_type(run, "this value", "a mapping", mapping);
    return NULL;
}

ct_entries ct_entries_of(ct_run *run, ct_value mapping) {
    const Map *map = ct_as_map(run, mapping);
    return map ? (ct_entries){map->entries, map->count} : (ct_entries){0};
}

static ct_value missing(ct_run *run, ct_value owner, ct_value key) {
    if (!is_string(key))
        return UNDEFINED_BECAUSE("there is no item at this index or key");
    run->missed = owner;
    return make_undefined(key, UNDEFINED_MEMBER);
}

static ct_value sequence_item(ct_run *run, ct_value sequence, int64_t index) {
    if (is_string(sequence) && index >= 0) {
        const char *start = string_at(run, sequence, (size_t)index), *end = start;
        if (start == end_of(sequence))
            return absent();
        utf8_next(&end);
        return substring(sequence, start, end);
    }
    if (index < 0 && index > INT64_MIN && LATER_FUNCTION(sequence, last))
        sequence = sequence.as.object->type->last(run, sequence.as.object->self, -index);
    int64_t length = ct_length(run, sequence);
    if (index < 0)
        index += length;
    if (index < 0 || index >= length)
        return length < 0 ? failure() : absent();
    if (is_string(sequence))
        return sequence_item(run, sequence, index);
    if (is_type(sequence, CT_LIST))
        return sequence.as.list->items[index];
    return sequence.as.object->type->item(run, sequence.as.object->self, ct_integer(index));
}

/* An item, or `absent`. */
static ct_value find_item(ct_run *run, ct_value value, ct_value key) {
    if (is_type(value, CT_MAP)) {
        /* Jinja takes a key that cannot be hashed for one that is not there. */
        if ((ct_is_list(key) && !ct_is_tuple(key) && !ct_is_range(key)) || ct_is_mapping(key))
            return absent();
        const ct_entry *entry = ct_map_find(run, value.as.map, key);
        if (entry)
            return entry->value;
        return run->failed ? failure() : absent();
    }
    if (has_protocol(value, CT_MAPPING)) {
        spend(run, OBJECT_STEPS);
        ct_value item = value.as.object->type->item(run, value.as.object->self, key);
        return is_undefined(item) && size_of(item) == 0 ? absent() : item;
    }
    if ((is_string(value) || ct_is_list(value)) && is_integer(key = scalar_of(run, key)))
        return sequence_item(run, value, key.as.integer);
    return ct_failed(value) ? value : absent();
}

/* The same as a template reads it, for which a host's object may have more. */
static ct_value find_item_or_default(ct_run *run, ct_value value, ct_value key) {
    ct_value found = find_item(run, current(run, value), key);
    if (LIKELY(!is_absent(found)) || !LATER_FUNCTION(value, missing))
        return found;
    found = value.as.object->type->missing(run, value.as.object->self, key);
    return is_undefined(found) ? absent() : found;
}

/* An attribute or a method, or `absent`. */
static ct_value find_attribute(ct_run *run, ct_value value, ct_value name) {
    if (is_type(value, CT_NAMESPACE)) {
        const ct_entry *entry = ct_map_find(run, value.as.map, name);
        return entry ? entry->value : absent();
    }
    if (is_type(value, CT_OBJECT) && value.as.object->type->attribute) {
        spend(run, OBJECT_STEPS);
        ct_value found = value.as.object->type->attribute(run, value.as.object->self, name);
        if (!is_undefined(found) || size_of(found))
            return found;
    }
    if (is_type(value, CT_LIST) && flavor_of(value) == FLAVOR_GROUP &&
        (string_is(name, "grouper") || string_is(name, "list")))
        return value.as.list->items[string_is(name, "list")];
    return ct_bind_method(run, value, name);
}

ct_value ct_own_attribute(ct_run *run, ct_value owner, ct_value name) {
    ct_value found = find_attribute(run, owner, name);
    return is_absent(found) ? ct_undefined() : found;
}

/* What a template gets for a member that is not there. */
static ct_value not_found(ct_run *run, ct_value owner, ct_value key, ct_access how) {
    return fall_back(run, owner, key, how, missing(run, owner, key));
}

/* An attribute as a template gets it, or `absent`. An object may say itself why it has none. */
static ct_value read_attribute(ct_run *run, ct_value owner, ct_value name, ct_access how) {
    ct_value found = find_attribute(run, owner, name);
    if (!has_language(run) || !is_type(owner, CT_OBJECT) || !is_undefined(found) ||
        is_absent(found))
        return found;
    return found.head & UNDEFINED_MEMBER ? fall_back(run, owner, name, how, found)
                                         : as_language_has_it(run, found);
}

static ct_value access_by_language(ct_run *run, ct_value owner, ct_value key, ct_access how) {
    run->fuel -= OBJECT_STEPS;
    ct_value found = run->language->access(run, owner, key, how);
    return is_undefined(found) && size_of(found) == 0 ? missing(run, owner, key) : found;
}

ct_value ct_item(ct_run *run, ct_value value, ct_value key) {
    if (is_foreign(value) && has_language(run))
        return access_by_language(run, value, key, CT_ACCESS_ITEM);
    ct_value found = find_item(run, current(run, value), key);
    return is_absent(found) ? missing(run, value, key) : found;
}

ct_value ct_get(ct_run *run, ct_value mapping, const char *key) {
    ct_value name = make_string(key, strlen(key), 0);
    if (is_current(run, mapping, CT_MAP)) {
        const ct_entry *entry = ct_map_find(run, mapping.as.map, name);
        return entry && !is_absent(entry->value) ? entry->value : ct_undefined();
    }
    ct_value found = find_item(run, current(run, mapping), name);
    return is_absent(found) ? ct_undefined() : found;
}

ct_items ct_items_at(ct_run *run, ct_value mapping, const char *key) {
    ct_value list = ct_get(run, mapping, key);
    return ct_is_list(list) ? ct_items_of(run, list) : (ct_items){0};
}

ct_entries ct_entries_at(ct_run *run, ct_value mapping, const char *key) {
    ct_value found = ct_get(run, mapping, key);
    return ct_is_mapping(found) ? ct_entries_of(run, found) : (ct_entries){0};
}

ct_value ct_string_at(ct_run *run, ct_value mapping, const char *key) {
    ct_value found = ct_get(run, mapping, key);
    return is_string(found) ? found : LITERAL("");
}

ct_value ct_attribute(ct_run *run, ct_value value, ct_value name) {
    if (defers_access(run, value))
        return access_by_language(run, value, name, CT_ACCESS_ATTRIBUTE);
    if (is_undefined(value))
        return ct_fail_undefined(run, value);
    ct_value found = read_attribute(run, value, name, CT_ACCESS_ATTRIBUTE);
    return is_absent(found) ? not_found(run, value, name, CT_ACCESS_ATTRIBUTE) : found;
}

ct_value ct_member(ct_run *run, ct_value value, ct_value name) {
    if (defers_access(run, value))
        return access_by_language(run, value, name, CT_ACCESS_MEMBER);
    if (is_undefined(value))
        return ct_fail_undefined(run, value);
    ct_value found = read_attribute(run, value, name, CT_ACCESS_MEMBER);
    if (is_absent(found) && ct_is_list(value))
        found = ct_other_member(run, value, name);
    if (is_absent(found))
        found = find_item_or_default(run, value, name);
    return is_absent(found) ? not_found(run, value, name, CT_ACCESS_MEMBER) : found;
}

ct_value ct_subscript(ct_run *run, ct_value value, ct_value key) {
    if (defers_access(run, value))
        return access_by_language(run, value, key, CT_ACCESS_SUBSCRIPT);
    if (is_undefined(value))
        return ct_fail_undefined(run, value);
    ct_value found = find_item_or_default(run, value, key);
    if (is_absent(found) && is_type(value, CT_OBJECT))
        found = ct_index_method(run, value, key);
    if (is_absent(found) && is_string(key))
        found = read_attribute(run, value, key, CT_ACCESS_SUBSCRIPT);
    return is_absent(found) ? not_found(run, value, key, CT_ACCESS_SUBSCRIPT) : found;
}

static bool has_string(ct_run *run, const List *list, ct_value string) {
    for (uint32_t i = 0; i < list->count && spend(run, 2); i++) {
        ct_value item = list->items[i];
        if (!is_string(item) && ct_equal(run, item, string))
            return true;
        if (is_string(item) && size_of(item) == size_of(string) &&
            spend_bytes(run, size_of(item)) && same_string(item, string))
            return true;
    }
    return false;
}

bool ct_contains(ct_run *run, ct_value container, ct_value item) {
    container = current(run, container);
    if (is_string(container)) {
        if (is_string(item = scalar_of(run, item)))
            return ct_search(run, container.as.bytes, end_of(container), item) != NULL;
        return !ct_failed(ct_fail_type(run, "what is looked for in a string", "a string", item));
    }
    if (is_type(container, CT_MAP))
        return ct_map_find(run, container.as.map, item) != NULL;
    if (is_type(container, CT_LIST) && is_string(item))
        return has_string(run, container.as.list, item);
    if (LATER_FUNCTION(container, contains))
        return container.as.object->type->contains(run, container.as.object->self, item);
    if (has_protocol(container, CT_MAPPING)) {
        if (!is_string(item))
            ct_hash(run, item, 0);
        return !run->failed && !is_absent(find_item(run, container, item));
    }
    if (is_integer(item) && ct_is_range(container))
        return ct_range_contains(container, item.as.integer);
    if (!ct_is_iterable(container))
        return !ct_failed(ct_fail(run, "'in' cannot look inside %s", ct_type_name(container)));
    return ct_has_item_from(run, container, 0, item);
}
