/* The one reader of JSON Schema: draft 2020-12, and draft 7's tuples.
 *
 * It answers two kinds of question. The checker says whether a given value fits. The queries say
 * what a value that is yet to be written may be, for the parser of a model's output, for the text
 * that teaches a tool, and for grammars.
 *
 * What it cannot check, it lets through: `pattern`, `format`, `unevaluated…`, references to other
 * documents, and any keyword whose value has the wrong type. */
#ifndef CT_CHAT_SCHEMA_SCHEMA_H
#define CT_CHAT_SCHEMA_SCHEMA_H

#include "runtime/access.h"

/* A part of a document. A `node` that is neither a mapping nor false allows any value. */
typedef struct Schema {
    ct_value root; /* where a `$ref` starts from */
    ct_value node;
} Schema;

static inline Schema schema_of(ct_value document) {
    return (Schema){document, document};
}

/* These are bits. A schema's "number" has both JSON_INTEGER and JSON_FRACTION. */
typedef enum JsonType {
    JSON_STRING = 1 << 0,
    JSON_INTEGER = 1 << 1,
    JSON_FRACTION = 1 << 2,
    JSON_BOOLEAN = 1 << 3,
    JSON_ARRAY = 1 << 4,
    JSON_OBJECT = 1 << 5,
    JSON_NULL = 1 << 6,
    JSON_NUMBER = JSON_INTEGER | JSON_FRACTION,
    JSON_ANY = (1 << 7) - 1,
} JsonType;

/* One bit. 1.0 is an integer. It is 0 for what JSON cannot hold, such as NaN. */
unsigned ct_json_type(ct_value value);
/* The names of some types, such as "string or null". */
ct_value ct_name_types(ct_run *run, unsigned types);

/* ---- Checking a value ---- */

/* False only if the value surely does not fit. Nothing is converted. */
bool ct_schema_allows(ct_run *run, Schema schema, ct_value value);

/* A call's arguments as the tool's `parameters` want them: 12 for "12", and without a null that
 * stands for an argument which was left out. If they do not fit, the run fails in words that a
 * model can act on. */
ct_value ct_fit_arguments(ct_run *run, ct_value parameters, ct_value arguments);

/* ---- Asking what a schema allows ---- */

/* These look through `$ref`, `allOf`, `anyOf`, `oneOf`, `enum` and `const`. variants.h has more. */

/* JsonType bits; JSON_ANY if the schema does not say. */
unsigned ct_schema_types(ct_run *run, Schema schema);
/* The schema of an object's member, or of an array's item. Where the schema has no room for one, as
 * for a name that it forbids, the result allows no type. If only some choices of an `anyOf` speak
 * of the name, the result is what those say. */
Schema ct_member_schema(ct_run *run, Schema object, ct_value name);
Schema ct_item_schema(ct_run *run, Schema array, size_t index);
/* A list of the names that the schema mentions for an object's members. */
ct_value ct_listed_names(ct_run *run, Schema object);
/* Whether a tool with these parameters takes arguments that are not in that list. */
bool ct_takes_other_names(ct_run *run, Schema parameters);

#endif
