/* Reads values from JavaScript's messages. JavaScript has bounded their depth. */
#include "bindings/js/module/module.h"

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
    return ct_borrow(bytes, length, (word & 0xf) == TAG_ASCII);
}

/* Most items are small integers or short strings, which this reads with no further call. */
static inline ct_value read_item(ct_run *run, const int32_t **cursor) {
    int32_t word = **cursor;
    switch (word & 0xf) {
    case TAG_SMALL_INTEGER:
        ++*cursor;
        return ct_integer(word >> TAG_BITS);
    case TAG_ASCII:
        ++*cursor;
        return read_string(cursor, word);
    default:
        return js_read(run, cursor);
    }
}

static ct_value read_list(ct_run *run, const int32_t **cursor) {
    ct_value list = ct_list(run);
    for (;;) {
        ct_value item = read_item(run, cursor);
        if (ct_type_of(item) == CT_DONE)
            return list;
        if (!ct_append(run, list, item))
            return ct_bare(CT_FAILED);
    }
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
    switch ((Tag)(word & 0xf)) {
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
        return read_list(run, cursor);
    case TAG_MAP:
        return read_map(run, cursor);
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
