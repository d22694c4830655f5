/* Checking a value against a schema. */
#include "ext/chat/schema/check.h"

#include <math.h>

#include "runtime/number.h"
#include "runtime/text.h"

/* A keyword that is not checked gives FIT_UNKNOWN, and not FIT_YES. Otherwise `not`, `oneOf` and
 * `if` could turn it into the refusal of a good value. */
typedef enum Fit {
    FIT_NO,
    FIT_UNKNOWN,
    FIT_YES,
} Fit;

typedef struct Check {
    ct_run *run;
    ct_value root;
    const Path *path;
    const Trail *trail; /* since the last step into the value */
    ct_value *problem;  /* receives the reason for FIT_NO; NULL if none is wanted */
} Check;

static Fit check_node(Check check, ct_value node, ct_value value);

static Fit both(Fit left, Fit right) {
    if (left == FIT_NO || right == FIT_NO)
        return FIT_NO;
    return left == FIT_YES && right == FIT_YES ? FIT_YES : FIT_UNKNOWN;
}

static Check quietly(Check check) {
    check.problem = NULL;
    return check;
}

static Fit check_inner(Check check, ct_value key, ct_value node, ct_value value) {
    Path path = {key, check.path};
    check.path = &path;
    check.trail = NULL;
    return check_node(check, node, value);
}

/* ---- Problems ---- */

static void write_path(ct_run *run, const Path *path) {
    if (path->outer)
        write_path(run, path->outer);
    if (is_type(path->key, CT_INTEGER)) {
        ct_write_format(run, "[%lld]", (long long)path->key.as.integer);
        return;
    }
    if (path->outer)
        write_byte(run, '.');
    ct_write_value(run, path->key);
}

ct_value ct_describe_problem(ct_run *run, const Path *path, ct_value problem) {
    size_t start = output_size(run);
    if (path) {
        write_text(run, "the argument '");
        write_path(run, path);
        write_text(run, "' ");
    } else {
        write_text(run, "the set of arguments ");
    }
    ct_write_value(run, problem);
    return ct_capture(run, start, 0);
}

static Fit refuse(Check check, ct_value problem) {
    if (check.problem)
        *check.problem = ct_describe_problem(check.run, check.path, problem);
    return FIT_NO;
}

/* Takes a format and its arguments, and evaluates them only if a reason is wanted. */
#define REFUSE(check, ...) \
    ((check).problem ? refuse(check, ct_format((check).run, __VA_ARGS__)) : FIT_NO)

/* A value as a message quotes it. */
static const char *quoted(ct_run *run, ct_value value) {
    const char *json = ct_to_cstring(run, ct_to_json(run, value));
    return json ? json : "";
}

static const char *type_names(ct_run *run, unsigned types) {
    const char *names = ct_to_cstring(run, ct_name_types(run, types));
    return names ? names : "";
}

/* `unit` is what is counted, such as "items". */
static Fit check_count(Check check, const Keywords *keywords, Keyword least_key, Keyword most_key,
                       size_t count, const char *unit) {
    size_t least = ct_keyword_count(keywords, least_key, 0),
           most = ct_keyword_count(keywords, most_key, SIZE_MAX);
    if (count < least)
        return REFUSE(check, "has too few %s: %zu, and it needs at least %zu", unit, count, least);
    if (count > most)
        return REFUSE(check, "has too many %s: %zu, and it may have at most %zu", unit, count,
                      most);
    return FIT_YES;
}

/* ---- Numbers and strings ---- */

/* A number without its sign: the digits, times ten to the power of the exponent. The digits do not
 * end in 0, and zero has none. */
typedef struct Scaled {
    ct_text digits;
    int64_t exponent;
} Scaled;

static Scaled scale(ct_run *run, ct_value number) {
    ct_value digits;
    int64_t exponent = 0;
    if (is_type(number, CT_FLOAT)) {
        Decimal decimal = ct_shortest_decimal(run, fabs(number.as.real));
        digits = ct_copy_string(run, decimal.digits, (size_t)decimal.count);
        exponent = decimal.point - decimal.count;
    } else {
        digits = ct_to_string(run, number);
    }
    Scaled scaled = {ct_text_of(digits), exponent};
    if (scaled.digits.length && *scaled.digits.bytes == '-')
        scaled.digits = (ct_text){scaled.digits.bytes + 1, scaled.digits.length - 1};
    while (scaled.digits.length && scaled.digits.bytes[scaled.digits.length - 1] == '0') {
        scaled.digits.length--;
        scaled.exponent++;
    }
    return scaled;
}

/* This divides the decimal digits, because in binary 0.07 is no multiple of 0.01. */
static Fit is_multiple(ct_run *run, ct_value number, ct_value of) {
    enum {
        MOST_DIVISOR_DIGITS = 18 /* so that ten times a remainder fits 64 bits */
    };
    Scaled dividend = scale(run, number), divisor = scale(run, of);
    uint64_t modulus = 0, remainder = 0;
    for (size_t i = 0; i < divisor.digits.length && i < MOST_DIVISOR_DIGITS; i++)
        modulus = modulus * 10 + (uint64_t)(divisor.digits.bytes[i] - '0');
    if (modulus == 0 || divisor.digits.length > MOST_DIVISOR_DIGITS)
        return FIT_UNKNOWN;
    if (dividend.digits.length == 0)
        return FIT_YES;
    if (dividend.exponent < divisor.exponent)
        return FIT_NO;
    for (size_t i = 0; i < dividend.digits.length; i++)
        remainder = (remainder * 10 + (uint64_t)(dividend.digits.bytes[i] - '0')) % modulus;
    for (int64_t i = divisor.exponent; i < dividend.exponent; i++)
        remainder = remainder * 10 % modulus;
    return remainder == 0 ? FIT_YES : FIT_NO;
}

static Fit check_number(Check check, const Keywords *keywords, ct_value number) {
    static const struct {
        Keyword keyword;
        Comparison comparison;
        const char *words;
    } bounds[] = {
        {KEY_MINIMUM, COMPARE_GREATER_EQUAL, "at least"},
        {KEY_MAXIMUM, COMPARE_LESS_EQUAL, "at most"},
        {KEY_EXCLUSIVE_MINIMUM, COMPARE_GREATER, "more than"},
        {KEY_EXCLUSIVE_MAXIMUM, COMPARE_LESS, "less than"},
    };
    ct_run *run = check.run;
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        ct_value bound = keyword(keywords, bounds[i].keyword);
        if (!is_undefined(bound) &&
            !order_satisfies(ct_order_numbers(run, number, bound), bounds[i].comparison))
            return REFUSE(check, "must be %s %s, not %s", bounds[i].words, quoted(run, bound),
                          quoted(run, number));
    }
    ct_value divisor = keyword(keywords, KEY_MULTIPLE_OF);
    Fit fit = is_undefined(divisor) ? FIT_YES : is_multiple(run, number, divisor);
    if (fit == FIT_NO)
        return REFUSE(check, "must be a multiple of %s, not %s", quoted(run, divisor),
                      quoted(run, number));
    return fit;
}

static Fit check_string(Check check, const Keywords *keywords, ct_value string) {
    bool is_unchecked = has_keyword(keywords, KEY_PATTERN) || has_keyword(keywords, KEY_FORMAT);
    Fit fit = is_unchecked ? FIT_UNKNOWN : FIT_YES;
    if (!has_keyword(keywords, KEY_MIN_LENGTH) && !has_keyword(keywords, KEY_MAX_LENGTH))
        return fit;
    return both(fit, check_count(check, keywords, KEY_MIN_LENGTH, KEY_MAX_LENGTH,
                                 string_length(check.run, string), "characters"));
}

/* ---- Arrays ---- */

/* Values that are the same JSON have the same hash, whatever the order of their members. */
static uint64_t hash_json(ct_run *run, ct_value value, uint64_t seed) {
    if (!ct_is_list(value) && !ct_is_mapping(value))
        return ct_hash(run, value, seed);
    if (!nest(run))
        return 0;
    uint64_t hash = seed;
    ct_items items = ct_is_list(value) ? ct_items_of(run, value) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++)
        hash = hash_json(run, items.values[i], hash + 1);
    ct_entries members = ct_is_mapping(value) ? entries_of(run, value) : (ct_entries){0};
    for (size_t i = 0; i < members.count; i++)
        hash += hash_json(run, members.values[i].value, ct_hash(run, members.values[i].key, seed));
    unnest(run);
    return hash;
}

static Fit check_uniqueness(Check check, ct_items items) {
    ct_run *run = check.run;
    ct_value hashes = ct_map(run);
    for (size_t i = 0; i < items.count && spend(run, 8); i++) {
        ct_value hash = ct_integer((int64_t)hash_json(run, items.values[i], 0));
        if (ct_contains(run, hashes, hash) &&
            ct_is_among(run, items.values[i], (ct_items){items.values, i}))
            return REFUSE(check, "must not have the same item twice, but has %s twice",
                          quoted(run, items.values[i]));
        ct_put(run, hashes, hash, ct_none());
    }
    return FIT_YES;
}

static Fit check_contains(Check check, const Keywords *keywords, ct_items items) {
    ct_value wanted = keyword(keywords, KEY_CONTAINS);
    size_t least = ct_keyword_count(keywords, KEY_MIN_CONTAINS, 1),
           most = ct_keyword_count(keywords, KEY_MAX_CONTAINS, SIZE_MAX), sure = 0, possible = 0;
    for (size_t i = 0; i < items.count; i++) {
        Fit fit = check_inner(quietly(check), ct_integer((int64_t)i), wanted, items.values[i]);
        sure += fit == FIT_YES;
        possible += fit != FIT_NO;
    }
    if (possible < least)
        return REFUSE(check, "must have at least %zu of its items fit %s", least,
                      quoted(check.run, wanted));
    if (sure > most)
        return REFUSE(check, "must have at most %zu of its items fit %s", most,
                      quoted(check.run, wanted));
    return sure >= least && possible <= most ? FIT_YES : FIT_UNKNOWN;
}

static Fit check_array(Check check, const Keywords *keywords, ct_value array) {
    ct_items items = ct_items_of(check.run, array);
    Fit fit = check_count(check, keywords, KEY_MIN_ITEMS, KEY_MAX_ITEMS, items.count, "items");
    for (size_t i = 0; i < items.count && fit != FIT_NO; i++)
        fit = both(fit, check_inner(check, ct_integer((int64_t)i),
                                    ct_item_node(check.run, keywords, i), items.values[i]));
    if (fit != FIT_NO && keyword_is_true(keywords, KEY_UNIQUE_ITEMS))
        fit = both(fit, check_uniqueness(check, items));
    if (fit != FIT_NO && has_keyword(keywords, KEY_CONTAINS))
        fit = both(fit, check_contains(check, keywords, items));
    return has_keyword(keywords, KEY_UNEVALUATED_ITEMS) ? both(fit, FIT_UNKNOWN) : fit;
}

/* ---- Objects ---- */

/* `cause` is the member that needs these names; undefined if they are always required. */
static Fit check_required(Check check, ct_value names, ct_value object, ct_value cause) {
    ct_items required = ct_is_list(names) ? ct_items_of(check.run, names) : (ct_items){0};
    for (size_t i = 0; i < required.count; i++) {
        if (!is_string(required.values[i]) || ct_contains(check.run, object, required.values[i]))
            continue;
        Path path = {required.values[i], check.path};
        check.path = &path;
        if (is_undefined(cause))
            return refuse(check, LITERAL("is required, and is missing"));
        return REFUSE(check, "is required when %s is given, and is missing",
                      quoted(check.run, cause));
    }
    return FIT_YES;
}

static Fit check_member(Check check, const Keywords *keywords, ct_entry member) {
    ct_run *run = check.run;
    Fit fit = FIT_YES;
    if (has_keyword(keywords, KEY_PROPERTY_NAMES)) {
        ct_value names = keyword(keywords, KEY_PROPERTY_NAMES);
        fit = check_inner(quietly(check), member.key, names, member.key);
        if (fit == FIT_NO)
            return REFUSE(check, "takes nothing named %s, since its names must fit %s",
                          quoted(run, member.key), quoted(run, names));
    }
    ct_value node = ct_member_node(run, keywords, member.key),
             properties = keyword(keywords, KEY_PROPERTIES);
    if (forbids_all(node) && ct_is_mapping(properties) && !ct_contains(run, properties, member.key))
        return REFUSE(check, "takes nothing named '%.*s', but only %s",
                      CT_STRING_ARGS(ct_to_string(run, member.key)),
                      quoted(run, ct_as_list(run, properties)));
    return both(fit, check_inner(check, member.key, node, member.value));
}

static Fit check_dependents(Check check, const Keywords *keywords, ct_value object) {
    ct_run *run = check.run;
    ct_entries names = keyword_entries(run, keywords, KEY_DEPENDENT_REQUIRED),
               schemas = keyword_entries(run, keywords, KEY_DEPENDENT_SCHEMAS);
    Fit fit = FIT_YES;
    for (size_t i = 0; i < names.count && fit != FIT_NO; i++)
        if (ct_contains(run, object, names.values[i].key))
            fit = check_required(check, names.values[i].value, object, names.values[i].key);
    for (size_t i = 0; i < schemas.count && fit != FIT_NO; i++)
        if (ct_contains(run, object, schemas.values[i].key))
            fit = both(fit, check_node(check, schemas.values[i].value, object));
    return fit;
}

static Fit check_object(Check check, const Keywords *keywords, ct_value object) {
    ct_entries members = entries_of(check.run, object);
    Fit fit = check_count(check, keywords, KEY_MIN_PROPERTIES, KEY_MAX_PROPERTIES, members.count,
                          "members");
    for (size_t i = 0; i < members.count && fit != FIT_NO; i++)
        fit = both(fit, check_member(check, keywords, members.values[i]));
    if (fit != FIT_NO)
        fit = both(fit,
                   check_required(check, keyword(keywords, KEY_REQUIRED), object, ct_undefined()));
    if (fit != FIT_NO)
        fit = both(fit, check_dependents(check, keywords, object));
    bool is_unchecked = has_keyword(keywords, KEY_PATTERN_PROPERTIES) ||
                        has_keyword(keywords, KEY_UNEVALUATED_PROPERTIES);
    return is_unchecked ? both(fit, FIT_UNKNOWN) : fit;
}

/* ---- Schemas that are made of others ---- */

/* Only the choices that allow the value's type have something to say about it. */
static Fit refuse_choices(Check check, ct_items choices, ct_value value) {
    ct_run *run = check.run;
    if (!check.problem)
        return FIT_NO;
    ct_value problems = ct_list(run);
    unsigned all_types = 0, type = ct_json_type(value);
    for (size_t i = 0; i < choices.count && !run->failed; i++) {
        unsigned types = ct_schema_types(run, (Schema){check.root, choices.values[i]});
        all_types |= types;
        if (types & type && check_node(check, choices.values[i], value) == FIT_NO &&
            !ct_contains(run, problems, *check.problem))
            ct_append(run, problems, *check.problem);
    }
    if (all_types == 0)
        return refuse(check, LITERAL("is not allowed"));
    if (ct_length(run, problems) == 0)
        return REFUSE(check, "must be of type %s, not %s", type_names(run, all_types),
                      type_names(run, type));
    *check.problem = ct_join(run, problems, "; or ");
    return FIT_NO;
}

static Fit check_any(Check check, ct_items choices, ct_value value) {
    bool is_possible = false;
    for (size_t i = 0; i < choices.count; i++) {
        Fit fit = check_node(quietly(check), choices.values[i], value);
        if (fit == FIT_YES)
            return FIT_YES;
        is_possible |= fit == FIT_UNKNOWN;
    }
    return is_possible || choices.count == 0 ? FIT_UNKNOWN : refuse_choices(check, choices, value);
}

static Fit check_one(Check check, ct_items choices, ct_value value) {
    size_t sure = 0, possible = 0;
    for (size_t i = 0; i < choices.count; i++) {
        Fit fit = check_node(quietly(check), choices.values[i], value);
        sure += fit == FIT_YES;
        possible += fit != FIT_NO;
    }
    if (possible == 0 && choices.count > 0)
        return refuse_choices(check, choices, value);
    if (sure > 1)
        return REFUSE(check, "must fit exactly one of its alternatives, but fits %zu", sure);
    return sure == 1 && possible == 1 ? FIT_YES : FIT_UNKNOWN;
}

static Fit check_not(Check check, ct_value forbidden, ct_value value) {
    Fit fit = check_node(quietly(check), forbidden, value);
    if (fit == FIT_YES)
        return REFUSE(check, "must not fit %s", quoted(check.run, forbidden));
    return fit == FIT_NO ? FIT_YES : FIT_UNKNOWN;
}

static Fit check_condition(Check check, const Keywords *keywords, ct_value value) {
    Fit condition = check_node(quietly(check), keyword(keywords, KEY_IF), value);
    if (condition != FIT_UNKNOWN)
        return check_node(check, keyword(keywords, condition == FIT_YES ? KEY_THEN : KEY_ELSE),
                          value);
    Fit otherwise = check_node(quietly(check), keyword(keywords, KEY_ELSE), value),
        then = check_node(check, keyword(keywords, KEY_THEN), value);
    return then == otherwise ? then : FIT_UNKNOWN;
}

static Fit check_reference(Check check, ct_value reference, ct_value value) {
    ct_value target = ct_resolve_reference(check.run, check.root, reference, check.trail);
    Trail trail = {reference, check.trail};
    check.trail = &trail;
    return is_undefined(target) ? FIT_UNKNOWN : check_node(check, target, value);
}

static Fit check_combinations(Check check, const Keywords *keywords, ct_value value) {
    ct_run *run = check.run;
    Fit fit = has_keyword(keywords, KEY_DYNAMIC_REF) ? FIT_UNKNOWN : FIT_YES;
    if (has_keyword(keywords, KEY_REF))
        fit = both(fit, check_reference(check, keyword(keywords, KEY_REF), value));
    ct_items all = keyword_items(run, keywords, KEY_ALL_OF);
    for (size_t i = 0; i < all.count && fit != FIT_NO; i++)
        fit = both(fit, check_node(check, all.values[i], value));
    if (fit != FIT_NO && has_keyword(keywords, KEY_ANY_OF))
        fit = both(fit, check_any(check, keyword_items(run, keywords, KEY_ANY_OF), value));
    if (fit != FIT_NO && has_keyword(keywords, KEY_ONE_OF))
        fit = both(fit, check_one(check, keyword_items(run, keywords, KEY_ONE_OF), value));
    if (fit != FIT_NO && has_keyword(keywords, KEY_NOT))
        fit = both(fit, check_not(check, keyword(keywords, KEY_NOT), value));
    if (fit != FIT_NO && has_keyword(keywords, KEY_IF))
        fit = both(fit, check_condition(check, keywords, value));
    return fit;
}

/* ---- Any value ---- */

/* The keywords that need no other schema for this same value. */
static Fit check_value(Check check, const Keywords *keywords, ct_value value) {
    ct_run *run = check.run;
    unsigned types = ct_declared_types(run, keywords), type = ct_json_type(value);
    if (!(types & type))
        return REFUSE(check, "must be of type %s, not %s", type_names(run, types),
                      type_names(run, type));
    if (has_keyword(keywords, KEY_ENUM) &&
        !ct_is_among(run, value, keyword_items(run, keywords, KEY_ENUM)))
        return REFUSE(check, "must be one of %s, not %s", quoted(run, keyword(keywords, KEY_ENUM)),
                      quoted(run, value));
    if (has_keyword(keywords, KEY_CONST) && !ct_same_json(run, value, keyword(keywords, KEY_CONST)))
        return REFUSE(check, "must be %s, not %s", quoted(run, keyword(keywords, KEY_CONST)),
                      quoted(run, value));
    switch (type) {
    case JSON_STRING:
        return check_string(check, keywords, value);
    case JSON_INTEGER:
    case JSON_FRACTION:
        return check_number(check, keywords, value);
    case JSON_ARRAY:
        return check_array(check, keywords, value);
    case JSON_OBJECT:
        return check_object(check, keywords, value);
    default:
        return FIT_YES;
    }
}

static Fit check_node(Check check, ct_value node, ct_value value) {
    ct_run *run = check.run;
    if (forbids_all(node))
        return refuse(check, LITERAL("is not allowed"));
    if (!ct_is_mapping(node))
        return FIT_YES;
    Keywords keywords;
    ct_read_keywords(run, node, &keywords);
    if (is_none(value) && keyword_is_true(&keywords, KEY_NULLABLE))
        return FIT_YES;
    /* A schema with an address of its own is the document for the references in it. */
    if (has_keyword(&keywords, KEY_ID) &&
        !ct_text_starts_with(ct_text_of(keyword(&keywords, KEY_ID)), "#"))
        check.root = node;
    if (run->failed || !nest(run))
        return FIT_NO;
    Fit fit = check_value(check, &keywords, value);
    if (fit != FIT_NO)
        fit = both(fit, check_combinations(check, &keywords, value));
    unnest(run);
    return fit;
}

bool ct_schema_allows(ct_run *run, Schema schema, ct_value value) {
    return check_node((Check){.run = run, .root = schema.root}, schema.node, value) != FIT_NO;
}

ct_value ct_find_problem(ct_run *run, Schema schema, ct_value value) {
    ct_value problem = ct_undefined();
    Check check = {.run = run, .root = schema.root, .problem = &problem};
    return check_node(check, schema.node, value) == FIT_NO ? problem : ct_undefined();
}
