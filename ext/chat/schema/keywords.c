#include "ext/chat/schema/keywords.h"

#include <math.h>
#include <strings.h>

#include "runtime/number.h"
#include "runtime/unicode.h"

enum {
    A_SCHEMA = JSON_OBJECT | JSON_BOOLEAN
};

static const struct {
    const char *spelling;
    size_t size;
    unsigned types;
} known_keywords[] = {
#define AS_ROW(name, spelling, types) {spelling, sizeof(spelling) - 1, types},
    KEYWORDS(AS_ROW)
#undef AS_ROW
};

/* ---- Types ---- */

/* After JSON's own names come those that tools written by hand often have in their place. */
static const struct {
    const char *name;
    unsigned types;
} type_names[] = {
    {"string", JSON_STRING},   {"number", JSON_NUMBER}, {"integer", JSON_INTEGER},
    {"boolean", JSON_BOOLEAN}, {"array", JSON_ARRAY},   {"object", JSON_OBJECT},
    {"null", JSON_NULL},       {"str", JSON_STRING},    {"text", JSON_STRING},
    {"int", JSON_INTEGER},     {"float", JSON_NUMBER},  {"double", JSON_NUMBER},
    {"bool", JSON_BOOLEAN},    {"list", JSON_ARRAY},    {"tuple", JSON_ARRAY},
    {"dict", JSON_OBJECT},
};

unsigned ct_json_type(ct_value value) {
    switch (ct_type_of(value)) {
    case CT_STRING:
        return JSON_STRING;
    case CT_INTEGER:
    case CT_BIG_INTEGER:
        return JSON_INTEGER;
    case CT_FLOAT:
        if (!isfinite(value.as.real))
            return 0;
        return value.as.real == floor(value.as.real) ? JSON_INTEGER : JSON_FRACTION;
    case CT_BOOLEAN:
        return JSON_BOOLEAN;
    case CT_NONE:
        return JSON_NULL;
    default:
        if (ct_is_mapping(value))
            return JSON_OBJECT;
        return ct_is_list(value) ? JSON_ARRAY : 0;
    }
}

ct_value ct_name_types(ct_run *run, unsigned types) {
    ct_value names = ct_list(run);
    if (types & JSON_FRACTION)
        types |= JSON_INTEGER;
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        if ((types & type_names[i].types) != type_names[i].types)
            continue;
        ct_append(run, names, ct_borrow_cstring(type_names[i].name));
        types &= ~type_names[i].types;
    }
    return ct_join(run, names, " or ");
}

static unsigned types_named(ct_value name) {
    if (is_none(name)) /* as YAML reads an unquoted null */
        return JSON_NULL;
    for (size_t i = 0; is_string(name) && i < COUNT_OF(type_names); i++)
        if (size_of(name) == strlen(type_names[i].name) &&
            strncasecmp(name.as.bytes, type_names[i].name, size_of(name)) == 0)
            return type_names[i].types;
    return JSON_ANY;
}

unsigned ct_declared_types(ct_run *run, const Keywords *keywords) {
    ct_value declared = keyword(keywords, KEY_TYPE);
    if (!ct_is_list(declared))
        return types_named(declared);
    ct_items names = ct_items_of(run, declared);
    unsigned types = 0;
    for (size_t i = 0; i < names.count; i++)
        types |= types_named(names.values[i]);
    return types ? types : JSON_ANY;
}

/* ---- Keywords ---- */

static void set_keyword(Keywords *keywords, Keyword which, ct_value value) {
    uint64_t bit = (uint64_t)1 << which;
    keywords->values[which] = value;
    keywords->present = is_undefined(value) ? keywords->present & ~bit : keywords->present | bit;
}

static void read_keyword(Keywords *keywords, ct_entry entry) {
    for (Keyword which = 0; which < KEYWORD_COUNT; which++) {
        if (size_of(entry.key) != known_keywords[which].size ||
            !same_bytes(entry.key.as.bytes, known_keywords[which].spelling, size_of(entry.key)))
            continue;
        if (ct_json_type(entry.value) & known_keywords[which].types)
            set_keyword(keywords, which, entry.value);
        return;
    }
}

void ct_read_keywords(ct_run *run, ct_value node, Keywords *keywords) {
    keywords->present = 0;
    ct_entries entries = ct_is_mapping(node) ? entries_of(run, node) : (ct_entries){0};
    spend(run, 4 + 2 * entries.count);
    for (size_t i = 0; i < entries.count; i++)
        if (is_string(entries.values[i].key))
            read_keyword(keywords, entries.values[i]);
    if (has_keyword(keywords, KEY_ITEMS) && ct_is_list(keyword(keywords, KEY_ITEMS))) {
        set_keyword(keywords, KEY_PREFIX_ITEMS, keyword(keywords, KEY_ITEMS));
        set_keyword(keywords, KEY_ITEMS, keyword(keywords, KEY_ADDITIONAL_ITEMS));
    }
}

const char *ct_keyword_name(Keyword which) {
    return known_keywords[which].spelling;
}

size_t ct_keyword_count(const Keywords *keywords, Keyword which, size_t otherwise) {
    double count = has_keyword(keywords, which) ? ct_real_of(keyword(keywords, which)) : -1;
    if (count < 0)
        return otherwise;
    return count < UINT32_MAX ? (size_t)count : SIZE_MAX;
}

ct_value ct_member_node(ct_run *run, const Keywords *keywords, ct_value name) {
    if (has_keyword(keywords, KEY_PROPERTIES)) {
        ct_value property = ct_item(run, keyword(keywords, KEY_PROPERTIES), name);
        if (!is_undefined(property))
            return property;
    }
    /* The name may match a pattern, and `additionalProperties` then does not apply to it. */
    if (keyword_entries(run, keywords, KEY_PATTERN_PROPERTIES).count)
        return ct_undefined();
    return keyword(keywords, KEY_ADDITIONAL_PROPERTIES);
}

ct_value ct_item_node(ct_run *run, const Keywords *keywords, size_t index) {
    ct_items leading = keyword_items(run, keywords, KEY_PREFIX_ITEMS);
    return index < leading.count ? leading.values[index] : keyword(keywords, KEY_ITEMS);
}

/* ---- References ---- */

/* Undoes the `%41` escapes of a URI. */
static ct_value decode_fragment(ct_run *run, ct_value fragment) {
    if (!memchr(fragment.as.bytes, '%', size_of(fragment)))
        return fragment;
    char *bytes = allocate(run, size_of(fragment));
    size_t size = 0;
    for (const char *at = fragment.as.bytes; bytes && at < end_of(fragment); at++) {
        bytes[size] = *at;
        if (*at == '%' && end_of(fragment) - at > 2 && digit_value(at[1]) < 16 &&
            digit_value(at[2]) < 16) {
            bytes[size] = (char)(digit_value(at[1]) * 16 + digit_value(at[2]));
            at += 2;
        }
        size++;
    }
    return bytes ? ct_mended_string(run, bytes, size) : failure();
}

/* Undoes the escapes of a JSON pointer: `~1` for a slash, and `~0` for a tilde. */
static ct_value decode_step(ct_run *run, ct_value step) {
    if (!memchr(step.as.bytes, '~', size_of(step)))
        return step;
    size_t start = output_size(run);
    for (const char *at = step.as.bytes; at < end_of(step); at++) {
        char byte = *at;
        if (byte == '~' && at + 1 < end_of(step))
            byte = *++at == '1' ? '/' : '~';
        write_byte(run, byte);
    }
    return ct_capture(run, start, 0);
}

static ct_value take_step(ct_run *run, ct_value node, ct_value step) {
    if (ct_is_mapping(node))
        return ct_item(run, node, decode_step(run, step));
    if (!ct_is_list(node) || size_of(step) == 0 || size_of(step) > 9)
        return ct_undefined();
    int64_t index = 0;
    for (const char *at = step.as.bytes; at < end_of(step); at++) {
        if (!is_ascii_digit(*at))
            return ct_undefined();
        index = index * 10 + digit_value(*at);
    }
    return ct_item(run, node, ct_integer(index));
}

ct_value ct_resolve_reference(ct_run *run, ct_value root, ct_value reference, const Trail *trail) {
    for (; trail; trail = trail->earlier)
        if (same_string(trail->reference, reference))
            return ct_undefined();
    if (!string_is(reference, "#") && !ct_text_starts_with(ct_text_of(reference), "#/"))
        return ct_undefined();
    ct_value pointer = decode_fragment(run, reference), node = root;
    if (run->failed)
        return ct_undefined();
    for (const char *slash = pointer.as.bytes + 1, *end = end_of(pointer); slash < end;) {
        const char *next = memchr(slash + 1, '/', (size_t)(end - slash - 1));
        next = next ? next : end;
        node = take_step(run, node, substring(pointer, slash + 1, next));
        slash = next;
    }
    return node;
}

/* ---- Equality ---- */

static bool same_items(ct_run *run, ct_items left, ct_items right) {
    bool is_same = left.count == right.count;
    for (size_t i = 0; is_same && i < left.count; i++)
        is_same = ct_same_json(run, left.values[i], right.values[i]);
    return is_same;
}

static bool same_members(ct_run *run, ct_entries left, ct_value right) {
    bool is_same = left.count == entries_of(run, right).count;
    for (size_t i = 0; is_same && i < left.count; i++)
        is_same = ct_same_json(run, left.values[i].value, ct_item(run, right, left.values[i].key));
    return is_same;
}

bool ct_same_json(ct_run *run, ct_value left, ct_value right) {
    unsigned type = ct_json_type(left);
    if (!spend(run, 2) || type == 0 || type != ct_json_type(right))
        return false;
    if (type != JSON_ARRAY && type != JSON_OBJECT)
        return ct_equal(run, left, right);
    if (!nest(run))
        return false;
    bool is_same = type == JSON_ARRAY
                       ? same_items(run, ct_items_of(run, left), ct_items_of(run, right))
                       : same_members(run, entries_of(run, left), right);
    unnest(run);
    return is_same;
}

bool ct_is_among(ct_run *run, ct_value value, ct_items choices) {
    for (size_t i = 0; i < choices.count && !run->failed; i++)
        if (ct_same_json(run, value, choices.values[i]))
            return true;
    return false;
}
