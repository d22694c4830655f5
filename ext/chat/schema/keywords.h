/* The keywords of one mapping in a schema, and what the checker and the queries both do with them.
 */
#ifndef CT_CHAT_SCHEMA_KEYWORDS_H
#define CT_CHAT_SCHEMA_KEYWORDS_H

#include "ext/chat/schema/schema.h"

/* Each has its name here, its spelling, and the kinds of value that it may have. */
#define KEYWORDS(X)                                              \
    X(TYPE, "type", JSON_STRING | JSON_ARRAY)                    \
    X(DESCRIPTION, "description", JSON_STRING)                   \
    X(PROPERTIES, "properties", JSON_OBJECT)                     \
    X(REQUIRED, "required", JSON_ARRAY)                          \
    X(DEFAULT, "default", JSON_ANY)                              \
    X(ITEMS, "items", A_SCHEMA | JSON_ARRAY)                     \
    X(ENUM, "enum", JSON_ARRAY)                                  \
    X(CONST, "const", JSON_ANY)                                  \
    X(NULLABLE, "nullable", JSON_BOOLEAN)                        \
    X(ID, "$id", JSON_STRING)                                    \
    X(REF, "$ref", JSON_STRING)                                  \
    X(DYNAMIC_REF, "$dynamicRef", JSON_STRING)                   \
    X(ALL_OF, "allOf", JSON_ARRAY)                               \
    X(ANY_OF, "anyOf", JSON_ARRAY)                               \
    X(ONE_OF, "oneOf", JSON_ARRAY)                               \
    X(NOT, "not", A_SCHEMA)                                      \
    X(IF, "if", A_SCHEMA)                                        \
    X(THEN, "then", A_SCHEMA)                                    \
    X(ELSE, "else", A_SCHEMA)                                    \
    X(MINIMUM, "minimum", JSON_NUMBER)                           \
    X(MAXIMUM, "maximum", JSON_NUMBER)                           \
    X(EXCLUSIVE_MINIMUM, "exclusiveMinimum", JSON_NUMBER)        \
    X(EXCLUSIVE_MAXIMUM, "exclusiveMaximum", JSON_NUMBER)        \
    X(MULTIPLE_OF, "multipleOf", JSON_NUMBER)                    \
    X(MIN_LENGTH, "minLength", JSON_INTEGER)                     \
    X(MAX_LENGTH, "maxLength", JSON_INTEGER)                     \
    X(PATTERN, "pattern", JSON_STRING)                           \
    X(FORMAT, "format", JSON_STRING)                             \
    X(PREFIX_ITEMS, "prefixItems", JSON_ARRAY)                   \
    X(ADDITIONAL_ITEMS, "additionalItems", A_SCHEMA)             \
    X(UNEVALUATED_ITEMS, "unevaluatedItems", A_SCHEMA)           \
    X(MIN_ITEMS, "minItems", JSON_INTEGER)                       \
    X(MAX_ITEMS, "maxItems", JSON_INTEGER)                       \
    X(UNIQUE_ITEMS, "uniqueItems", JSON_BOOLEAN)                 \
    X(CONTAINS, "contains", A_SCHEMA)                            \
    X(MIN_CONTAINS, "minContains", JSON_INTEGER)                 \
    X(MAX_CONTAINS, "maxContains", JSON_INTEGER)                 \
    X(ADDITIONAL_PROPERTIES, "additionalProperties", A_SCHEMA)   \
    X(PATTERN_PROPERTIES, "patternProperties", JSON_OBJECT)      \
    X(UNEVALUATED_PROPERTIES, "unevaluatedProperties", A_SCHEMA) \
    X(PROPERTY_NAMES, "propertyNames", A_SCHEMA)                 \
    X(MIN_PROPERTIES, "minProperties", JSON_INTEGER)             \
    X(MAX_PROPERTIES, "maxProperties", JSON_INTEGER)             \
    X(DEPENDENT_REQUIRED, "dependentRequired", JSON_OBJECT)      \
    X(DEPENDENT_SCHEMAS, "dependentSchemas", JSON_OBJECT)

typedef enum Keyword {
#define AS_ENUMERATOR(name, spelling, types) KEY_##name,
    KEYWORDS(AS_ENUMERATOR)
#undef AS_ENUMERATOR
    KEYWORD_COUNT,
} Keyword;

/* Read its values with `keyword`, since only those that are present are filled in. */
typedef struct Keywords {
    uint64_t present; /* a bit for each Keyword */
    ct_value values[KEYWORD_COUNT];
} Keywords;

/* A keyword whose value has the wrong type counts as absent. Draft 7's tuples are given in the
 * words of draft 2020-12, as `prefixItems` and `items`. */
void ct_read_keywords(ct_run *run, ct_value node, Keywords *keywords);
const char *ct_keyword_name(Keyword which);

static inline bool has_keyword(const Keywords *keywords, Keyword which) {
    return keywords->present >> which & 1;
}
/* Undefined if it is absent. */
static inline ct_value keyword(const Keywords *keywords, Keyword which) {
    return has_keyword(keywords, which) ? keywords->values[which] : ct_undefined();
}
static inline ct_items keyword_items(ct_run *run, const Keywords *keywords, Keyword which) {
    return has_keyword(keywords, which) ? ct_items_of(run, keywords->values[which]) : (ct_items){0};
}
static inline ct_entries keyword_entries(ct_run *run, const Keywords *keywords, Keyword which) {
    return has_keyword(keywords, which) ? entries_of(run, keywords->values[which])
                                        : (ct_entries){0};
}
static inline bool keyword_is_true(const Keywords *keywords, Keyword which) {
    return has_keyword(keywords, which) && keywords->values[which].as.integer;
}
/* The value of a keyword such as `minItems`; `otherwise` if it is absent. */
size_t ct_keyword_count(const Keywords *keywords, Keyword which, size_t otherwise);

/* Whether this is the schema `false`, which allows nothing. */
static inline bool forbids_all(ct_value node) {
    return is_type(node, CT_BOOLEAN) && !node.as.integer;
}

/* What `type` allows, as JsonType bits. */
unsigned ct_declared_types(ct_run *run, const Keywords *keywords);
/* The node that these keywords give for a member or an item; undefined if they give none. */
ct_value ct_member_node(ct_run *run, const Keywords *keywords, ct_value name);
ct_value ct_item_node(ct_run *run, const Keywords *keywords, size_t index);

/* The references that were followed to come to a node, the latest first. */
typedef struct Trail {
    ct_value reference;
    const struct Trail *earlier;
} Trail;

/* The node that a reference such as `#/$defs/Order` names. It is undefined if the reference leads
 * out of the document or to nothing, or if it is on the trail already, and so goes in a circle. */
ct_value ct_resolve_reference(ct_run *run, ct_value root, ct_value reference, const Trail *trail);

/* Equality as JSON has it, in which true is not 1. */
bool ct_same_json(ct_run *run, ct_value left, ct_value right);
bool ct_is_among(ct_run *run, ct_value value, ct_items choices);

#endif
