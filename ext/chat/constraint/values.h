/* From a schema to the term for its values, in JSON or in a notation like it. */
#ifndef CT_CHAT_CONSTRAINT_VALUES_H
#define CT_CHAT_CONSTRAINT_VALUES_H

#include "ext/chat/constraint/terms.h"
#include "ext/chat/schema/schema.h"

enum {
    /* Of a key that the model makes up and writes without quotes. Readers have their limits. */
    LONGEST_BARE_KEY = 64
};

/* One way to write a string. A raw value is a string with no opening quote. */
typedef struct Quoting {
    ct_value open, close;
    bool has_escapes;  /* with a backslash, as in JSON */
    bool has_entities; /* as in HTML */
    ct_value avoided;  /* a list of the signs that must not stand between the quotes */
} Quoting;

typedef struct Spelling Spelling;
typedef struct MemberStyle MemberStyle;

/* How a notation writes values. Its address identifies it while a grammar is built. */
struct Spelling {
    Quoting quotings[2];
    size_t quoting_count;
    Term *true_word, *false_word, *null_word;
    Term *open_array, *close_array, *open_object, *close_object, *comma, *colon;
    bool has_bare_keys;
    bool has_only_listed_keys; /* in an object whose schema lists any */
    /* For arrays and for objects, with all that is in them; NULL if this spelling serves. */
    const Spelling *of_arrays, *of_objects;
    /* If containers are rows of elements with no brackets, as in XML, how those are written. */
    const MemberStyle *item_style, *member_style;
};

/* ---- values.c ---- */

/* JSON on one line, or else with any indentation. Its strings avoid a list of signs. NULL on
 * failure. */
Spelling *ct_json_spelling(Grammar *grammar, bool has_lines, ct_value avoided);

/* The values that a schema allows, among some JsonType bits. */
Term *ct_value_term(Grammar *grammar, const Spelling *spelling, Schema schema, unsigned types);

/* How the arguments of a call are written, or the elements of a container. */
struct MemberStyle {
    /* One of them. `name` is a string, or else a list of the names that it must not have. */
    Term *(*member)(Grammar *grammar, const MemberStyle *style, ct_value name, Schema schema);
    Term *separator;
    const Spelling *spelling;
    const void *data;
};

/* All arguments of one call, with nothing around them. It also makes the tool the subject of
 * notices, and gives one if the tool cannot be called at all. */
Term *ct_arguments_term(Grammar *grammar, const MemberStyle *style, ct_value tool,
                        ct_value parameters);
/* The same as one object. */
Term *ct_arguments_object(Grammar *grammar, const Spelling *spelling, ct_value tool,
                          ct_value parameters);

/* ---- strings.c ---- */

/* Each of these has its quotes. */
Term *ct_exact_string(Grammar *grammar, const Quoting *quoting, ct_value text);
Term *ct_counted_string(Grammar *grammar, const Quoting *quoting, size_t least, size_t most);
/* NULL if the pattern or the format cannot be enforced. */
Term *ct_matching_string(Grammar *grammar, const Quoting *quoting, ct_value pattern,
                         bool may_be_empty);
Term *ct_formatted_string(Grammar *grammar, const Quoting *quoting, ct_value format);
/* A key, for a `name` as MemberStyle has it. `quoting` is NULL for one without quotes. */
Term *ct_key_term(Grammar *grammar, const Quoting *quoting, ct_value name);
/* One character of a set, as it is written inside a string. */
Term *ct_string_character(Grammar *grammar, const Quoting *quoting, CharacterSet set);

/* ---- regex.c ---- */

/* The texts in which a regular expression finds a match, as they are written inside a string. NULL
 * if it uses what a grammar cannot say, such as a look-ahead. */
Term *ct_regex_term(Grammar *grammar, const Quoting *quoting, ct_value pattern);
/* A lexeme for the texts that a regular expression of our own matches whole. */
Term *ct_fixed_pattern(Grammar *grammar, const char *name, const char *pattern);

#endif
