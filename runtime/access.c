#include "runtime/access.h"

#include "runtime/intrinsic.h"
#include "runtime/output.h"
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

static ct_value access_by_language(ct_run *run, ct_value owner, ct_value key, ct_access how) {
    run->fuel -= OBJECT_STEPS;
    ct_value found = run->language->access(run, owner, key, how);
    return is_undefined(found) && size_of(found) == 0 ? missing(run, owner, key) : found;
}

ct_value ct_item(ct_run *run, ct_value value, ct_value key) {
    if (is_foreign(value) && run->language)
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
    ct_value found = find_attribute(run, value, name);
    return is_absent(found) ? not_found(run, value, name, CT_ACCESS_ATTRIBUTE) : found;
}

ct_value ct_member(ct_run *run, ct_value value, ct_value name) {
    if (defers_access(run, value))
        return access_by_language(run, value, name, CT_ACCESS_MEMBER);
    if (is_undefined(value))
        return ct_fail_undefined(run, value);
    ct_value found = find_attribute(run, value, name);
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
        found = find_attribute(run, value, key);
    return is_absent(found) ? not_found(run, value, key, CT_ACCESS_SUBSCRIPT) : found;
}

/* Reads a slice's bound into `*bound`, which keeps its default for none. */
static bool read_bound(ct_run *run, ct_value value, int64_t *bound) {
    value = scalar_of(run, value);
    if (is_integer(value))
        *bound = value.as.integer < -INT64_MAX ? -INT64_MAX : value.as.integer;
    else if (is_type(value, CT_BIG_INTEGER))
        *bound = value.as.bytes[0] == '-' ? -INT64_MAX : INT64_MAX;
    else if (!is_none(value))
        ct_fail_type(run, "a slice's bound", "an integer or none", value);
    return !run->failed;
}

static int64_t clamp_bound(int64_t bound, int64_t length, int64_t step) {
    if (bound < 0)
        return bound + length >= 0 ? bound + length : -(int64_t)(step < 0);
    return bound < length ? bound : length - (step < 0);
}

/* The characters of a string without marks, from the last to the first. */
static ct_value reversed_string(ct_run *run, ct_value string) {
    size_t size = size_of(string);
    char *bytes = spend(run, size / 2) ? allocate(run, size) : NULL;
    if (!bytes)
        return failure();
    for (size_t at = 0; at < size; at++)
        bytes[at] = string.as.bytes[size - 1 - at];
    /* That has turned each character around too, so those of several bytes are copied again. */
    for (size_t at = 0; !(string.head & STRING_ASCII) && at < size;) {
        size_t width = utf8_size(string.as.bytes[at]);
        if (width > 1)
            copy_ends(bytes + size - at - width, string.as.bytes + at, width, 2);
        at += width;
    }
    return make_string(bytes, size, string.head & (STRING_SAFE | STRING_ASCII));
}

static ct_value slice_string(ct_run *run, ct_value string, int64_t start, int64_t step,
                             int64_t count) {
    if (step == -1 && !is_marked(string) && (size_t)count == string_length(run, string))
        return reversed_string(run, string);
    const char *at = string_at(run, string, count ? (size_t)start : 0);
    if (step == 1)
        return substring(string, at, count ? string_at(run, string, (size_t)(start + count)) : at);
    size_t begin = output_size(run);
    for (int64_t left = count; left > 0 && spend(run, 2); left--) {
        const char *end = at;
        utf8_next(&end);
        write_string(run, substring(string, at, end));
        for (int64_t i = 0; left > 1 && i < step && spend(run, 1); i++)
            utf8_next(&at);
        for (int64_t i = 0; left > 1 && i > step && spend(run, 1); i--)
            utf8_previous(&at);
    }
    return ct_capture(run, begin, string.head & (STRING_SAFE | STRING_ASCII));
}

static ct_value slice_sequence(ct_run *run, ct_value sequence, int64_t start, int64_t step,
                               int64_t count) {
    if (is_type(sequence, CT_LIST) && step == 1)
        return ct_list_slice(run, sequence, (size_t)start, (size_t)count);
    if (is_type(sequence, CT_OBJECT) && sequence.as.object->type->slice)
        return sequence.as.object->type->slice(run, sequence.as.object->self, start, step, count);
    List *list = list_new(run, saturated_size(count));
    for (int64_t i = 0; list && i < count && spend(run, 2); i++)
        list->items[i] = sequence_item(run, sequence, start + i * step);
    if (run->failed)
        return failure();
    return list_value(list, ct_is_tuple(sequence) ? FLAVOR_TUPLE : FLAVOR_LIST);
}

NEVER_INLINE ct_value slice_any(ct_run *run, ct_value value, ct_value start, ct_value stop,
                                ct_value step) {
    if (is_foreign(value))
        return ct_host_operation(run, "slice", (ct_value[]){value, start, stop, step}, 4);
    value = scalar_of(run, current(run, value));
    if (!is_string(value) && !ct_is_list(value))
        return ct_fail_type(run, "what is sliced", "a string or a list", value);
    int64_t stride = 1;
    if (!read_bound(run, step, &stride) || stride == 0)
        return ct_fail(run, "a slice's step cannot be zero");
    int64_t from = stride > 0 ? 0 : INT64_MAX, to = stride > 0 ? INT64_MAX : -INT64_MAX;
    if (!read_bound(run, start, &from) || !read_bound(run, stop, &to))
        return failure();
    if (stride == 1 && from < 0 && (to < 0 || to == INT64_MAX) && LATER_FUNCTION(value, last))
        value = value.as.object->type->last(run, value.as.object->self, -from);
    int64_t length = ct_length(run, value);
    if (length < 0)
        return failure();
    from = clamp_bound(from, length, stride);
    to = clamp_bound(to, length, stride);
    int64_t span = stride > 0 ? to - from : from - to;
    int64_t distance = stride > 0 ? stride : -stride;
    int64_t count = span > 0 ? (span - 1) / distance + 1 : 0;
    return is_string(value) ? slice_string(run, value, from, stride, count)
                            : slice_sequence(run, value, from, stride, count);
}

/* A bound that is left out, or counts from the front; or else -1. */
static inline int64_t forward_bound(ct_value bound, int64_t preset) {
    if (is_none(bound))
        return preset;
    return is_type(bound, CT_INTEGER) ? bound.as.integer : -1;
}

/* Most slices count from the front. That needs no length, and so no scan to a string's end. */
ct_value ct_slice(ct_run *run, ct_value value, ct_value start, ct_value stop, ct_value step) {
    int64_t from = forward_bound(start, 0), to = forward_bound(stop, INT64_MAX);
    if (from < 0 || to < from || forward_bound(step, 1) != 1)
        return slice_any(run, value, start, stop, step);
    if (is_string(value)) {
        const char *first = from ? string_at(run, value, saturated_size(from)) : value.as.bytes;
        return substring(value, first, string_at(run, value, saturated_size(to)));
    }
    if (!is_current(run, value, CT_LIST) || is_view(value) || from > value.as.list->count)
        return slice_any(run, value, start, stop, step);
    to = to < value.as.list->count ? to : value.as.list->count;
    return ct_list_slice(run, value, (size_t)from, (size_t)(to - from));
}

bool ct_is_iterable(ct_value value) {
    if (is_type(value, CT_OBJECT))
        return !has_protocol(value, CT_RECORD) || LATER_FUNCTION(value, iterate);
    return is_undefined(value) || is_string(value) || is_type(value, CT_LIST) ||
           is_type(value, CT_MAP);
}

bool ct_has_changed_data(const ct_run *run) {
    return run->copies != NULL;
}

bool ct_iterate(ct_run *run, ct_value iterable, Cursor *cursor) {
    *cursor = (Cursor){.source = iterable};
    if (is_undefined(iterable))
        return permit_undefined(run, iterable);
    cursor->source = iterable = iterated(run, iterable);
    if (has_protocol(current(run, iterable), CT_MAPPING) || has_protocol(iterable, CT_MAPPING))
        cursor->source = map_value((Map *)ct_as_map(run, iterable));
    else if (!ct_is_iterable(iterable))
        ct_fail(run, "cannot iterate over %s", ct_type_name(iterable));
    if (run->failed)
        cursor->source = ct_undefined();
    return !run->failed;
}

static ct_value next_of_object(ct_run *run, const Object *object, uint64_t position) {
    if (object->type->protocol == CT_SEQUENCE) {
        if (LATER_FUNCTION(make_object((Object *)object), step))
            return object->type->step(run, object->self, (int64_t)position);
        if ((int64_t)position >= object->type->length(run, object->self))
            return ct_bare(CT_DONE);
        return object->type->item(run, object->self, ct_integer((int64_t)position));
    }
    /* Lazy filters can be stacked without end. */
    if (!nest(run))
        return failure();
    ct_value item = object->type->next(run, object->self);
    unnest(run);
    if (UNLIKELY(run->has_hidden_values))
        run->hidden_by_reads |= ct_hidden_views(run, item);
    return item;
}

bool ct_next_of_any(ct_run *run, Cursor *cursor, ct_value *item) {
    ct_value source = current(run, cursor->source);
    uint64_t position = cursor->position;
    if (!spend(run, 2))
        return false;
    if (is_type(source, CT_LIST) && position < source.as.list->count) {
        *item = source.as.list->items[position];
    } else if (is_type(source, CT_MAP) && position < source.as.map->count) {
        *item = source.as.map->entries[position].key;
    } else if (is_string(source) && position < size_of(source)) {
        const char *start = source.as.bytes + position, *end = start;
        utf8_next(&end);
        *item = without_flags(substring(source, start, end), STRING_SAFE);
        position += size_of(*item) - 1;
    } else if (has_protocol(source, CT_MAPPING)) {
        return ct_fail(run, "the mapping changed during the loop"), false;
    } else if (is_type(source, CT_OBJECT)) {
        *item = next_of_object(run, source.as.object, position);
        if (is_type(*item, CT_DONE) || run->failed)
            return false;
    } else {
        return false;
    }
    cursor->position = position + 1;
    return true;
}

static ct_value list_characters(ct_run *run, ct_value string) {
    size_t count = string_length(run, string);
    List *list = spend(run, count * 2) ? list_new(run, count) : NULL;
    if (!list)
        return failure();
    string = without_flags(string, STRING_SAFE);
    const char *at = string.as.bytes;
    for (size_t i = 0; i < count; i++) {
        const char *start = at;
        at += utf8_size(*at);
        list->items[i] = substring(string, start, at);
    }
    return list_value(list, FLAVOR_LIST);
}

ct_value ct_as_list(ct_run *run, ct_value iterable) {
    iterable = current(run, iterable);
    if (is_type(iterable, CT_LIST))
        return iterable;
    if (is_string(iterable))
        return list_characters(run, iterable);
    Cursor cursor;
    if (!ct_iterate(run, iterable, &cursor))
        return failure();
    int64_t length = has_protocol(cursor.source, CT_ITERATOR) ? 0 : ct_length(run, cursor.source);
    List *list = length < 0 ? NULL : list_new(run, saturated_size(length));
    if (!list)
        return failure();
    list->count = 0;
    for (ct_value item; ct_next(run, &cursor, &item);) {
        if (list->count < length)
            list->items[list->count++] = item;
        else
            ct_list_push(run, list, item);
    }
    return run->failed ? failure() : list_value(list, FLAVOR_LIST);
}

ct_items ct_items_of(ct_run *run, ct_value iterable) {
    ct_value list = ct_as_list(run, iterable);
    return ct_failed(list) ? (ct_items){0} : (ct_items){list.as.list->items, list.as.list->count};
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

/* For the keys or the items of a mapping, in a list that `knows_mapping`. */
NEVER_INLINE bool view_has(ct_run *run, ct_value view, ct_value item) {
    const Map *map = view.as.list->items[view.as.list->count].as.map;
    if (flavor_of(view) == FLAVOR_KEYS)
        return ct_map_find(run, map, item) != NULL;
    ct_items pair = ct_is_tuple(item) ? ct_items_of(run, item) : (ct_items){0};
    const ct_entry *entry = pair.count == 2 ? ct_map_find(run, map, pair.values[0]) : NULL;
    return entry && (ct_identical(entry->value, pair.values[1]) ||
                     ct_equal(run, entry->value, pair.values[1]));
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
    if (is_view(container) && container.as.list->knows_mapping &&
        flavor_of(container) != FLAVOR_VALUES)
        return view_has(run, container, item);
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
    Cursor cursor;
    if (!ct_is_iterable(container))
        ct_fail(run, "'in' cannot look inside %s", ct_type_name(container));
    else if (ct_iterate(run, container, &cursor))
        for (ct_value member; ct_next(run, &cursor, &member);)
            if (((is_type(item, CT_FLOAT) || is_foreign(item)) && ct_identical(member, item)) ||
                ct_equal(run, member, item))
                return true;
    return false;
}
