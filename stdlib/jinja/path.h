/* The `attribute` argument of filters: a path such as "user.names.0", parsed once for all items. */
#ifndef CT_STDLIB_JINJA_PATH_H
#define CT_STDLIB_JINJA_PATH_H

#include "runtime/access.h"

typedef struct Path {
    const ct_value *keys; /* the strings among them are tagged */
    size_t count;
    ct_value fallback; /* stands in for a step that is undefined, unless it is none */
    bool ignores_case; /* a string at the end is put in lower case */
} Path;

Path ct_parse_steps(ct_run *run, ct_value attribute);
/* None gives the path to the item itself. On failure the path is empty. */
static inline Path ct_parse_path(ct_run *run, ct_value attribute) {
    return is_none(attribute) ? (Path){.fallback = ct_none()} : ct_parse_steps(run, attribute);
}
/* The same, for filters that compare and so have a `case_sensitive` argument. */
Path ct_parse_key_path(ct_run *run, ct_value attribute, ct_value case_sensitive);
ct_value ct_follow_path(ct_run *run, const Path *path, ct_value item);

#endif
