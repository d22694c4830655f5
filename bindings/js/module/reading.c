/* Reads values from JavaScript's messages. JavaScript has bounded their depth. */
#include "bindings/js/module/module.h"

static inline Tag tag_of(int32_t word) {
    return (Tag)(word & ((1 << TAG_BITS) - 1));
}

static double read_double(const int32_t **cursor) {
    double number;
    memcpy(&number, *cursor, sizeof number);
    *cursor += sizeof number / sizeof **cursor;
    return number;
}

static inline ct_value read_string(const int32_t **cursor, int32_t word) {
    size_t length = (uint32_t)word >> TAG_BITS;
    const char *bytes = (const char *)*cursor;
    *cursor += (length + 3) / 4;
    return ct_borrow(bytes, length, tag_of(word) == TAG_ASCII);
}

/* ---- Keys that are kept ---- */

enum {
    MOST_KEYS = 4096,
    LONGEST_KEY = 32,
};
static ct_value keys[MOST_KEYS];
static char key_bytes[MOST_KEYS][LONGEST_KEY];
static size_t key_count;

/* Gives the room for the next key, which is ASCII; NULL if there is none. */
EXPORT(keep_key) char *js_keep_key(size_t length) {
    if (key_count == MOST_KEYS || length > LONGEST_KEY)
        return NULL;
    keys[key_count] = ct_borrow(key_bytes[key_count], length, true);
    return key_bytes[key_count++];
}

/* ---- Values ---- */

/* Most items are of these kinds, which this reads with no further call. */
static inline ct_value read_item(ct_run *run, const int32_t **cursor) {
    int32_t word = **cursor;
    if (tag_of(word) == TAG_KEY) {
        ++*cursor;
        return keys[word >> TAG_BITS];
    }
    if (tag_of(word) == TAG_SMALL_INTEGER) {
        ++*cursor;
        return ct_integer(word >> TAG_BITS);
    }
    if (tag_of(word) == TAG_ASCII) {
        ++*cursor;
        return read_string(cursor, word);
    }
    return js_read(run, cursor);
}

static ct_value read_list(ct_run *run, const int32_t **cursor, size_t count) {
    ct_value *items, list = ct_list_to_fill(run, count, &items);
    for (size_t i = 0; i < count && !ct_failed(list); i++) {
        items[i] = read_item(run, cursor);
        if (ct_failed(items[i]))
            return items[i];
    }
    return list;
}

static ct_value read_record(ct_run *run, const int32_t **cursor, size_t count) {
    ct_entry *entries = ct_allocate(run, count * sizeof *entries);
    if (!entries)
        return ct_bare(CT_FAILED);
    for (size_t i = 0; i < count; i++) {
        entries[i].key = read_item(run, cursor);
        entries[i].value = read_item(run, cursor);
        if (ct_failed(entries[i].value))
            return entries[i].value;
    }
    return ct_map_of_names(run, entries, count);
}

static ct_value read_map(ct_run *run, const int32_t **cursor) {
    ct_value map = ct_map(run);
    for (;;) {
        ct_value key = read_item(run, cursor);
        if (ct_type_of(key) == CT_DONE)
            return map;
        if (ct_failed(key) || !ct_put(run, map, key, read_item(run, cursor)))
            return ct_bare(CT_FAILED);
    }
}

ct_value js_read(ct_run *run, const int32_t **cursor) {
    int32_t word = *(*cursor)++, number = word >> TAG_BITS;
    ct_text text;
    switch (tag_of(word)) {
    case TAG_UNDEFINED:
        return ct_undefined();
    case TAG_NULL:
        return ct_none();
    case TAG_BOOLEAN:
        return ct_boolean(number);
    case TAG_SMALL_INTEGER:
        return ct_integer(number);
    case TAG_FLOAT:
        return ct_float(read_double(cursor));
    case TAG_INTEGER:
        return ct_integer((int64_t)read_double(cursor));
    case TAG_BIG_INTEGER:
        text = ct_text_of(js_read(run, cursor));
        return ct_parse_integer(run, text.bytes, text.length);
    case TAG_ASCII:
    case TAG_STRING:
        return read_string(cursor, word);
    case TAG_SAFE:
        return ct_safe(js_read(run, cursor));
    case TAG_JSON:
        text = ct_text_of(js_read(run, cursor));
        return ct_parse_json(run, "json()", text.bytes, text.length);
    case TAG_LIST:
        return read_list(run, cursor, (size_t)number);
    case TAG_MAP:
        return number < 0 ? read_map(run, cursor) : read_record(run, cursor, (size_t)number);
    case TAG_KEY:
        return keys[number];
    case TAG_OBJECT:
        return js_object(run, (ObjectKind) * (*cursor)++, number);
    case TAG_JUMP:
        *cursor = (const int32_t *)(uintptr_t)(uint32_t) * *cursor;
        return js_read(run, cursor);
    case TAG_END:
        break;
    }
    return ct_bare(CT_DONE);
}
