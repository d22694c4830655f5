/* Going through the items of a value. */
#include "runtime/access.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

bool ct_is_iterable(ct_value value) {
    if (is_type(value, CT_OBJECT))
        return !has_protocol(value, CT_RECORD) || LATER_FUNCTION(value, iterate) ||
               is_mapping_view(value);
    return is_undefined(value) || is_string(value) || is_type(value, CT_LIST) ||
           is_type(value, CT_MAP);
}

/* Gives the source for a cursor over a mapping or a view. */
static ct_value begin_entries(ct_run *run, ct_value source, EntryWalk *walk) {
    ct_value mapping = ct_begin_walk(run, viewed_mapping(source), walk);
    return viewed_part(source) == PART_KEY ? mapping
                                           : ct_mapping_view(run, mapping, viewed_part(source));
}

bool ct_iterate(ct_run *run, ct_value iterable, Cursor *cursor) {
    *cursor = (Cursor){.source = iterable};
    if (is_undefined(iterable))
        return permit_undefined(run, iterable);
    cursor->source = iterable = iterated(run, iterable);
    if (is_mapping_or_view(iterable))
        cursor->source = begin_entries(run, iterable, &cursor->walk);
    else if (!ct_is_iterable(iterable))
        ct_fail(run, "cannot iterate over %s", ct_type_name(iterable));
    if (run->failed)
        cursor->source = ct_undefined();
    return !run->failed;
}

bool ct_iterate_all(ct_run *run, ct_value iterable, Cursor *cursor) {
    if (LATER_FUNCTION(iterable, items) || is_mapping_view(iterable))
        iterable = ct_as_list(run, iterable);
    return ct_iterate(run, iterable, cursor);
}

static ct_value next_of_object(ct_run *run, const Object *object, uint64_t position) {
    if (object->type->protocol == CT_SEQUENCE) {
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

NEVER_INLINE bool next_without_step(ct_run *run, Cursor *cursor, ct_value source, ct_value *item) {
    uint64_t position = cursor->position;
    if (is_type(source, CT_LIST) && position < source.as.list->count) {
        *item = source.as.list->items[position];
    } else if (is_mapping_or_view(source)) {
        ct_entry entry;
        EntryPart part = viewed_part(source);
        if (!ct_walk(run, viewed_mapping(source), (size_t)position, part, &cursor->walk, &entry) ||
            ct_failed(*item = entry_part(run, &entry, part)))
            return false;
    } else if (is_string(source) && position < size_of(source)) {
        const char *start = source.as.bytes + position, *end = start;
        utf8_next(&end);
        *item = without_flags(substring(source, start, end), STRING_SAFE);
        position += size_of(*item) - 1;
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

bool ct_next_of_any(ct_run *run, Cursor *cursor, ct_value *item) {
    ct_value source = current(run, cursor->source);
    if (!spend(run, 2))
        return false;
    if (!LATER_FUNCTION(source, step))
        return next_without_step(run, cursor, source, item);
    *item = source.as.object->type->step(run, source.as.object->self, (int64_t)cursor->position);
    bool is_there = !is_type(*item, CT_DONE) && !run->failed;
    cursor->position += is_there;
    return is_there;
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
    if (LATER_FUNCTION(iterable, items))
        return iterable.as.object->type->items(run, iterable.as.object->self);
    if (is_mapping_or_view(iterable) && !LATER_FUNCTION(iterable, iterate))
        return ct_list_view(run, iterable);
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

bool ct_seek(ct_run *run, Cursor *cursor, size_t stop, ct_value wanted) {
    /* These can differ from themselves, as NaN does. Python finds them in a list all the same. */
    bool needs_identity = is_type(wanted, CT_FLOAT) || is_foreign(wanted);
    for (ct_value item; !run->failed && cursor->position < stop && ct_next(run, cursor, &item);)
        if ((needs_identity && ct_identical(item, wanted)) || ct_equal(run, item, wanted))
            return true;
    return false;
}

bool ct_has_item_from(ct_run *run, ct_value iterable, size_t skipped, ct_value wanted) {
    Cursor cursor;
    if (ct_failed(iterable) || !ct_iterate(run, iterable, &cursor))
        return false;
    cursor.position = skipped;
    return ct_seek(run, &cursor, SIZE_MAX, wanted);
}
