#include "stdlib/jinja/path.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"
#include "stdlib/string/case.h"
#include "stdlib/string/parse.h"

/* Digits alone are an index. */
static ct_value parse_key(ct_run *run, ct_value text) {
    for (const char *at = text.as.bytes; at < end_of(text);)
        if (!ct_is_decimal(utf8_next(&at)))
            return tagged(text);
    return size_of(text) ? ct_read_integer(run, text, 10) : tagged(text);
}

Path ct_parse_steps(ct_run *run, ct_value attribute) {
    Path path = {.fallback = ct_none()};
    ct_value plain = is_foreign(attribute) ? scalar_of(run, attribute) : attribute;
    if (is_string(plain))
        attribute = plain;
    size_t dots = is_string(attribute) && spend(run, size_of(attribute))
                      ? ct_count_byte(attribute.as.bytes, size_of(attribute), '.')
                      : 0;
    ct_value *keys = allocate_array(run, dots + 1, sizeof *keys);
    if (!keys)
        return path;
    for (size_t i = 0; i < dots; i++) {
        const char *dot = memchr(attribute.as.bytes, '.', size_of(attribute));
        keys[i] = parse_key(run, substring(attribute, attribute.as.bytes, dot));
        attribute = substring(attribute, dot + 1, end_of(attribute));
    }
    keys[dots] = is_string(attribute) ? parse_key(run, attribute) : attribute;
    path.keys = keys;
    path.count = run->failed ? 0 : dots + 1;
    return path;
}

Path ct_parse_key_path(ct_run *run, ct_value attribute, ct_value case_sensitive) {
    Path path = ct_parse_path(run, attribute);
    path.ignores_case = !ct_truth(run, case_sensitive);
    return path;
}

static inline ct_value step_into(ct_run *run, ct_value item, ct_value key) {
    if (is_current(run, item, CT_MAP) && is_string(key) && !has_language(run)) {
        const ct_entry *entry = map_find_name(run, item.as.map, key);
        if (entry)
            return entry->value;
    }
    return ct_subscript(run, item, key);
}

ct_value ct_follow_path(ct_run *run, const Path *path, ct_value item) {
    for (size_t i = 0; i < path->count; i++) {
        item = step_into(run, item, path->keys[i]);
        if (ct_failed(item) || !spend(run, 1 + size_of(path->keys[i]) / 16))
            return failure();
        if (!is_none(path->fallback) && counts_as_undefined(item))
            item = path->fallback;
    }
    if (!path->ignores_case)
        return item;
    ct_value text = scalar_of(run, item);
    if (!is_string(text))
        return item;
    return is_foreign(item) ? ct_host_operation(run, "lower", &item, 1) : ct_lower(run, text);
}
