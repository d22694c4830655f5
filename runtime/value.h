/* The inside of a value, and what all values can do: truth, equality, order and hashing.
 *
 * A value's head holds, from the lowest bit: the type (8 bits), flags (8), a key's tag (16) and a
 * string's length (32). It is one word so that a value travels in two registers, and so that one
 * mask and compare can ask "a string, with no marks?". */
#ifndef CT_RUNTIME_VALUE_H
#define CT_RUNTIME_VALUE_H

#include <string.h>

#include "cantrip.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For a rare path, whose registers the usual one would otherwise save and restore. */
#define NEVER_INLINE static __attribute__((noinline))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* The two printf arguments that "%.*s" takes, for a string value. */
#define STRING_ARGS(string) (int)size_of(string), (string).as.bytes
/* A string value for an ASCII literal. */
#define LITERAL(text) make_string("" text, sizeof(text) - 1, STRING_ASCII)

enum {
    TYPE_MASK = 0xff,
    FLAG_MASK = 0xff00,

    STRING_SAFE = 0x100,        /* Jinja's Markup */
    STRING_ASCII = 0x200,       /* known to be; a string without it may be ASCII too */
    STRING_MARKED = 0x400,      /* its bytes have marks: see marks.h */
    STRING_GROWS_RIGHT = 0x800, /* it starts a buffer with room to append: see text.c */
    STRING_GROWS_LEFT = 0x1000, /* it ends a buffer with room to prepend */
    /* What reading JSON found out, so that writing it needs no scan. No other string has these. */
    STRING_JSON_PLAIN = 0x2000,    /* it has no quote, backslash or control character */
    STRING_JSON_INERT = 0x4000,    /* nor anything that ASCII or HTML would need escaped */
    STRING_FOLLOWS_MARKS = 0x8000, /* it is all of a marked buffer, which lies just before it */
    STRING_INHERITED = STRING_SAFE | STRING_ASCII | STRING_MARKED, /* what a slice keeps */

    /* An undefined value carries the name that was missing, as a string carries its bytes. */
    UNDEFINED_ABSENT = 0x100,     /* an argument not given, or a variable not yet set */
    UNDEFINED_LENIENT = 0x200,    /* from an `if` without `else`: exempt from strict mode */
    UNDEFINED_MEMBER = 0x400,     /* the name is of an attribute or item, not a variable */
    UNDEFINED_REASON = 0x800,     /* not a name, but a whole message */
    UNDEFINED_NOTICED = 0x1000,   /* that message is also the notice for printing it */
    UNDEFINED_PARAMETER = 0x2000, /* the name is of a macro's parameter */
};

/* What Python type a CT_LIST stands for. These are its flags. */
typedef enum Flavor {
    FLAVOR_LIST = 0,
    FLAVOR_TUPLE = 0x100,
    FLAVOR_GROUP = 0x300, /* groupby's tuple, with `grouper` and `list` */
} Flavor;

typedef struct ct_object {
    const ct_class *type;
    void *self;
} Object;

static inline ct_value failure(void) {
    return ct_bare(CT_FAILED);
}
static inline bool is_type(ct_value value, ct_type type) {
    return ct_type_of(value) == type;
}
static inline bool is_string(ct_value value) {
    return is_type(value, CT_STRING);
}
static inline bool is_none(ct_value value) {
    return is_type(value, CT_NONE);
}
static inline bool is_undefined(ct_value value) {
    return is_type(value, CT_UNDEFINED);
}
/* As in Python, a boolean is an integer too. */
static inline bool is_integer(ct_value value) {
    return is_type(value, CT_INTEGER) || is_type(value, CT_BOOLEAN);
}
static inline bool is_number(ct_value value) {
    return is_integer(value) || is_type(value, CT_FLOAT) || is_type(value, CT_BIG_INTEGER);
}
static inline bool has_flag(ct_value value, ct_type type, unsigned flag) {
    return (value.head & (TYPE_MASK | flag)) == (type | flag);
}
static inline bool is_absent(ct_value value) {
    return has_flag(value, CT_UNDEFINED, UNDEFINED_ABSENT);
}
static inline bool is_safe(ct_value value) {
    return has_flag(value, CT_STRING, STRING_SAFE);
}
static inline bool is_marked(ct_value value) {
    return has_flag(value, CT_STRING, STRING_MARKED);
}
static inline bool has_protocol(ct_value value, ct_protocol protocol) {
    return is_type(value, CT_OBJECT) && value.as.object->type->protocol == protocol;
}
static inline Flavor flavor_of(ct_value list) {
    return (Flavor)(list.head & FLAG_MASK);
}
/* Whether the value points to no memory. */
static inline bool is_immediate(ct_value value) {
    return is_none(value) || is_integer(value) || is_type(value, CT_FLOAT);
}

/* A string's length in bytes. */
static inline size_t size_of(ct_value string) {
    return (size_t)(string.head >> 32);
}
static inline const char *end_of(ct_value string) {
    return string.as.bytes + size_of(string);
}

/* A template's number as a size. Where sizes have 32 bits, a larger one must stay too large. */
static inline size_t saturated_size(int64_t number) {
    return (size_t)number == (uint64_t)number ? (size_t)number : SIZE_MAX;
}

/* A value that was just stored as two words is read as two. One wide load would stall. */
ALWAYS_INLINE void copy_value(ct_value *target, const ct_value *source) {
    target->head = source->head;
    target->as = source->as;
}

static inline ct_value with_flags(ct_value value, uint64_t flags) {
    value.head |= flags;
    return value;
}
static inline ct_value without_flags(ct_value value, uint64_t flags) {
    value.head &= ~flags;
    return value;
}
static inline ct_value make_string(const char *bytes, size_t size, uint64_t flags) {
    return (ct_value){CT_STRING | flags | (uint64_t)size << 32, {.bytes = bytes}};
}
/* The bytes from `start` to `end`, which lie within `string`. It shares them, and their marks. */
static inline ct_value substring(ct_value string, const char *start, const char *end) {
    return make_string(start, (size_t)(end - start), string.head & STRING_INHERITED);
}
static inline ct_value make_undefined(ct_value name, uint64_t flags) {
    return (ct_value){CT_UNDEFINED | flags | (uint64_t)size_of(name) << 32, name.as};
}
/* An undefined value whose use is an error with this message. */
#define UNDEFINED_BECAUSE(reason) make_undefined(LITERAL(reason), UNDEFINED_REASON)
static inline ct_value absent(void) {
    return with_flags(ct_undefined(), UNDEFINED_ABSENT);
}
static inline ct_value make_object(Object *object) {
    return (ct_value){CT_OBJECT, {.object = object}};
}

/* Copies a struct of the public API whose caller may know fewer of its fields, or more. Those that
 * it does not know are zeros. */
static inline void *copy_sized(void *target, size_t size, const void *source, size_t source_size) {
    memset(target, 0, size);
    if (source)
        memcpy(target, source, source_size < size ? source_size : size);
    return target;
}

static inline uint32_t load32(const void *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}
static inline uint64_t load64(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Names and roles are short, and two overlapping loads compare them faster than a call can. */
ALWAYS_INLINE bool same_bytes(const char *left, const char *right, size_t size) {
    if (LIKELY(size >= 4 && size <= 8))
        return load32(left) == load32(right) && load32(left + size - 4) == load32(right + size - 4);
    if (LIKELY(size > 8 && size <= 16))
        return load64(left) == load64(right) && load64(left + size - 8) == load64(right + size - 8);
    if (size > 16)
        return memcmp(left, right, size) == 0;
    return size == 0 || (left[0] == right[0] && left[size / 2] == right[size / 2] &&
                         left[size - 1] == right[size - 1]);
}
ALWAYS_INLINE bool same_string(ct_value left, ct_value right) {
    return size_of(left) == size_of(right) &&
           same_bytes(left.as.bytes, right.as.bytes, size_of(left));
}
static inline bool string_is(ct_value value, const char *text) {
    return is_string(value) && same_string(value, make_string(text, strlen(text), 0));
}

typedef enum Comparison {
    COMPARE_EQUAL,
    COMPARE_NOT_EQUAL,
    COMPARE_LESS,
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_GREATER_EQUAL,
    COMPARE_IN,
    COMPARE_NOT_IN,
    COMPARISON_COUNT,
} Comparison;

static inline bool is_membership(Comparison comparison) {
    return comparison == COMPARE_IN || comparison == COMPARE_NOT_IN;
}

/* Like `ct_truth` and `ct_equal`, this can fail the run; its result then means nothing. */
bool ct_compare(ct_run *run, Comparison comparison, ct_value left, ct_value right);
/* Replaces two lists or tuples with what decides their order: the first items that differ, or else
 * their lengths. Any other values stay as they are, and the result is then false. */
bool ct_find_deciding_pair(ct_run *run, ct_value *left, ct_value *right);
const char *ct_comparison_name(Comparison comparison);
/* Replaces a host's record with the string or number that it stands for, if there is one. */
bool ct_make_scalar(ct_run *run, ct_value *value);
static inline ct_value scalar_of(ct_run *run, ct_value value) {
    if (is_type(value, CT_OBJECT))
        ct_make_scalar(run, &value);
    return value;
}
/* One of the functions that follow a class's `size`; NULL if the value has none. */
#define LATER_FUNCTION(value, name)                                                        \
    (is_type(value, CT_OBJECT) && (value).as.object->type->size > offsetof(ct_class, name) \
         ? (value).as.object->type->name                                                   \
         : NULL)

/* Whether it is undefined, or a host's object that stands for that. */
static inline bool counts_as_undefined(ct_value value) {
    return is_undefined(value) || (is_type(value, CT_OBJECT) &&
                                   value.as.object->type->size > offsetof(ct_class, is_undefined) &&
                                   value.as.object->type->is_undefined);
}

/* The result of a class's `operate`; undefined if no operand has one that applies. */
ct_value ct_host_operation(ct_run *run, const char *name, const ct_value *operands, size_t count);
/* Python's `is`. */
bool ct_identical(ct_value left, ct_value right);

/* Equal values have equal hashes. Fails the run for a value that Python cannot hash. */
uint64_t ct_hash(ct_run *run, ct_value value, uint64_t seed);

#endif
