/* A schema as a list of variants, for code that writes values or text from it.
 *
 * `$ref`, `allOf`, `anyOf` and `oneOf` can nest in any way. Multiplied out, they give a flat list
 * of variants, of which a value must fit one. A variant is a list of plain parts, which a value
 * must all fit. So `{"type": "array", "anyOf": [A, B]}` has two variants of two parts each. */
#ifndef CT_CHAT_SCHEMA_VARIANTS_H
#define CT_CHAT_SCHEMA_VARIANTS_H

#include "ext/chat/schema/keywords.h"

typedef struct Part {
    const Keywords *keywords;
    const struct Part *next;
} Part;

typedef struct Variant {
    ct_value root;
    const Part *parts;  /* the innermost first */
    unsigned types;     /* JsonType bits; never 0 */
    ct_value constants; /* a list of all that `enum` and `const` allow, or else undefined */
    /* The keyword that could not be followed, so that the variant allows too much; or NULL. */
    const char *skipped;
} Variant;

typedef VECTOR(Variant) Variants;

/* There are none if the schema allows nothing. */
Variants ct_variants_of(ct_run *run, Schema schema);

/* The value that the outermost part gives for a keyword; undefined if no part has it. */
ct_value ct_variant_keyword(const Variant *variant, Keyword which);

Schema ct_variant_member(ct_run *run, const Variant *variant, ct_value name);
Schema ct_variant_item(ct_run *run, const Variant *variant, size_t index);
/* How many items at an array's start have schemas of their own. */
size_t ct_variant_prefix(ct_run *run, const Variant *variant);
/* Maps the names in `properties` and `required`, in their order, to whether they are required. */
ct_value ct_variant_names(ct_run *run, const Variant *variant);

/* `most` is SIZE_MAX if there is no limit. */
typedef struct CountRange {
    size_t least, most;
} CountRange;

/* The range that two keywords leave, such as `minItems` and `maxItems`. */
CountRange ct_variant_counts(const Variant *variant, Keyword least, Keyword most);

typedef struct Bound {
    ct_value number; /* undefined if there is no bound */
    bool is_exclusive;
} Bound;

Bound ct_lower_bound(ct_run *run, const Variant *variant);
Bound ct_upper_bound(ct_run *run, const Variant *variant);

#endif
