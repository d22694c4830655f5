#include "runtime/value.h"

#include <math.h>

#include "runtime/access.h"
#include "runtime/hash.h"
#include "runtime/list.h"
#include "runtime/map.h"
#include "runtime/number.h"

ct_value ct_object(ct_run *run, const ct_class *type, void *self) {
    Object *object = allocate(run, sizeof *object);
    if (!object)
        return failure();
    *object = (Object){type, self};
    return make_object(object);
}

void *ct_self(ct_value value, const ct_class *type) {
    return is_type(value, CT_OBJECT) && value.as.object->type == type ? value.as.object->self
                                                                      : NULL;
}

bool ct_is_list(ct_value value) {
    return is_type(value, CT_LIST) || has_protocol(value, CT_SEQUENCE);
}

bool ct_is_mapping(ct_value value) {
    return is_type(value, CT_MAP) || has_protocol(value, CT_MAPPING);
}

const char *ct_type_name(ct_value value) {
    switch (ct_type_of(value)) {
    case CT_NONE:
        return "none";
    case CT_BOOLEAN:
        return "bool";
    case CT_INTEGER:
    case CT_BIG_INTEGER:
        return "int";
    case CT_FLOAT:
        return "float";
    case CT_STRING:
        return "str";
    case CT_LIST:
        return ct_is_tuple(value) ? "tuple" : "list";
    case CT_MAP:
        return "dict";
    case CT_NAMESPACE:
        return "Namespace";
    case CT_OBJECT:
        return value.as.object->type->name;
    default:
        return "undefined";
    }
}

bool ct_truth(ct_run *run, ct_value value) {
    switch (ct_type_of(value)) {
    case CT_UNDEFINED:
        permit_undefined(run, value);
        return false;
    case CT_BOOLEAN:
    case CT_INTEGER:
        return value.as.integer != 0;
    case CT_FLOAT:
        return value.as.real != 0;
    case CT_STRING:
        return size_of(value) != 0;
    case CT_LIST:
        return is_current(run, value, CT_LIST) ? value.as.list->count != 0
                                               : ct_length(run, value) > 0;
    case CT_MAP:
        return is_current(run, value, CT_MAP) ? value.as.map->count != 0
                                              : ct_length(run, value) > 0;
    case CT_BIG_INTEGER:
    case CT_NAMESPACE:
        return true;
    case CT_OBJECT:
        if (value.as.object->type->truth)
            return value.as.object->type->truth(run, value.as.object->self);
        return !value.as.object->type->length || ct_length(run, value) > 0;
    default:
        return false;
    }
}

bool ct_identical(ct_value left, ct_value right) {
    if (ct_type_of(left) != ct_type_of(right) || is_undefined(left))
        return false;
    if (is_string(left) || is_type(left, CT_BIG_INTEGER))
        return is_safe(left) == is_safe(right) && size_of(left) == size_of(right) &&
               (left.as.bytes == right.as.bytes || same_string(left, right));
    if (is_type(left, CT_OBJECT))
        return left.as.object->self == right.as.object->self &&
               left.as.object->type == right.as.object->type;
    /* Where a pointer has 32 bits, the rest of the word is not set. */
    if (ct_is_list(left) || ct_is_mapping(left))
        return left.as.list == right.as.list;
    return left.as.integer == right.as.integer;
}

bool ct_make_scalar(ct_run *run, ct_value *value) {
    if (!is_type(*value, CT_OBJECT) || !value->as.object->type->scalar)
        return false;
    ct_value plain = value->as.object->type->scalar(run, value->as.object->self);
    if (!is_string(plain) && !is_number(plain))
        return false;
    *value = plain;
    return true;
}

ct_value ct_host_operation(ct_run *run, const char *name, const ct_value *operands, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (LATER_FUNCTION(operands[i], operate))
            return operands[i].as.object->type->operate(run, name, (ct_items){operands, count});
    return ct_undefined();
}

/* A host's number, such as a decimal, compares with a plain one more exactly than its float does.
 */
static ct_value compare_by_host(ct_run *run, const char *name, ct_value left, ct_value right) {
    return is_number(left) || is_number(right)
               ? ct_host_operation(run, name, (ct_value[]){left, right}, 2)
               : ct_undefined();
}

static bool compare_themselves(ct_value left, ct_value right) {
    return has_protocol(left, CT_RECORD) && is_type(right, CT_OBJECT) &&
           left.as.object->type == right.as.object->type && left.as.object->type->compare;
}

static int compare_records(ct_run *run, ct_value left, ct_value right, bool orders) {
    spend(run, 16);
    return left.as.object->type->compare(run, left.as.object->self, right.as.object->self, orders);
}

/* Lists compare with lists, tuples with tuples and ranges with ranges. */
static bool are_like_sequences(ct_value left, ct_value right) {
    return ct_is_list(left) && ct_is_list(right) && ct_is_tuple(left) == ct_is_tuple(right) &&
           ct_is_range(left) == ct_is_range(right);
}

/* Containers take an item to equal itself, as Python's do, even if it is NaN. */
static bool same_item(ct_run *run, ct_value left, ct_value right) {
    return (!is_string(left) && ct_identical(left, right)) || ct_equal(run, left, right);
}

/* The position of the first pair that differs, or the shorter length. */
static size_t first_difference(ct_run *run, ct_items left, ct_items right) {
    size_t at = 0;
    if (!nest(run))
        return 0;
    while (at < left.count && at < right.count && spend(run, 2) &&
           same_item(run, left.values[at], right.values[at]))
        at++;
    unnest(run);
    return at;
}

static bool equal_mappings(ct_run *run, ct_value left, ct_value right) {
    ct_entries entries = ct_entries_of(run, left);
    const Map *other = ct_as_map(run, right);
    if (!other || entries.count != other->count || !nest(run))
        return false;
    bool equal = true;
    for (size_t i = 0; equal && i < entries.count; i++) {
        const ct_entry *entry = ct_map_find(run, other, entries.values[i].key);
        equal = entry && spend(run, 4) && same_item(run, entries.values[i].value, entry->value);
    }
    unnest(run);
    return equal;
}

/* The keys and the items of a mapping are sets. */
static bool is_set(ct_value value) {
    return is_mapping_view(value) && viewed_part(value) != PART_VALUE;
}

static bool is_subset(ct_run *run, ct_value part, ct_value whole) {
    bool found = nest(run);
    if (!found)
        return false;
    ct_items items = ct_items_of(run, part);
    for (size_t i = 0; found && i < items.count; i++)
        found = ct_contains(run, whole, items.values[i]);
    unnest(run);
    return found;
}

bool ct_equal(ct_run *run, ct_value left, ct_value right) {
    if (is_string(left) && is_string(right))
        return size_of(left) == size_of(right) && spend_bytes(run, size_of(left)) &&
               same_string(left, right);
    if (is_number(left) && is_number(right))
        return ct_order_numbers(run, left, right) == ORDER_SAME;
    if (is_foreign(left) || is_foreign(right))
        return ct_truth(run, ct_compare_foreign(run, COMPARE_EQUAL, left, right));
    if (is_undefined(left) || is_undefined(right))
        return (!is_undefined(left) || permit_undefined(run, left)) &&
               (!is_undefined(right) || permit_undefined(run, right)) &&
               ct_type_of(left) == ct_type_of(right);
    if (ct_identical(left, right))
        return true;
    if (compare_themselves(left, right))
        return compare_records(run, left, right, false) == 0;
    ct_value is_equal = compare_by_host(run, "==", left, right);
    if (!is_undefined(is_equal))
        return ct_truth(run, is_equal);
    if (ct_make_scalar(run, &left) || ct_make_scalar(run, &right))
        return ct_equal(run, left, right);
    if (are_like_sequences(left, right)) {
        if (ct_length(run, left) != ct_length(run, right))
            return false;
        ct_items items = ct_items_of(run, left);
        return first_difference(run, items, ct_items_of(run, right)) == items.count;
    }
    if (is_set(left) && is_set(right))
        return ct_length(run, left) == ct_length(run, right) && is_subset(run, left, right);
    return ct_is_mapping(left) && ct_is_mapping(right) && equal_mappings(run, left, right);
}

static Order order_sizes(size_t left, size_t right) {
    if (left == right)
        return ORDER_SAME;
    return left < right ? ORDER_LESS : ORDER_GREATER;
}

/* UTF-8 sorts by byte as it does by code point. */
static Order order_strings(ct_run *run, ct_value left, ct_value right) {
    size_t common = size_of(left) < size_of(right) ? size_of(left) : size_of(right);
    spend_bytes(run, common);
    int sign = memcmp(left.as.bytes, right.as.bytes, common);
    if (sign == 0)
        return order_sizes(size_of(left), size_of(right));
    return sign < 0 ? ORDER_LESS : ORDER_GREATER;
}

/* Foreign objects answer only the question that was asked, so the order is one that gives that
 * answer. */
static Order order_foreign(ct_run *run, Comparison comparison, ct_value left, ct_value right) {
    if (!ct_truth(run, ct_compare_foreign(run, comparison, left, right)))
        return ORDER_NONE;
    bool asks_less = comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL;
    return asks_less ? ORDER_LESS : ORDER_GREATER;
}

bool ct_find_deciding_pair(ct_run *run, ct_value *left, ct_value *right) {
    bool are_sequences = false;
    while (are_like_sequences(*left, *right) && !ct_is_range(*left) && !run->failed) {
        ct_items first = ct_items_of(run, *left), second = ct_items_of(run, *right);
        size_t at = first_difference(run, first, second);
        bool has_ended = at == first.count || at == second.count;
        *left = has_ended ? ct_integer((int64_t)first.count) : first.values[at];
        *right = has_ended ? ct_integer((int64_t)second.count) : second.values[at];
        are_sequences = true;
    }
    return are_sequences;
}

static Order order(ct_run *run, Comparison comparison, ct_value left, ct_value right) {
    if (is_number(left) && is_number(right))
        return ct_order_numbers(run, left, right);
    if (is_string(left) && is_string(right))
        return order_strings(run, left, right);
    if (is_foreign(left) || is_foreign(right))
        return order_foreign(run, comparison, left, right);
    if (ct_find_deciding_pair(run, &left, &right))
        return run->failed ? ORDER_NONE : order(run, comparison, left, right);
    if (is_set(left) && is_set(right)) {
        Order sizes = order_integers(ct_length(run, left), ct_length(run, right));
        bool nested =
            sizes == ORDER_GREATER ? is_subset(run, right, left) : is_subset(run, left, right);
        return nested ? sizes : ORDER_NONE;
    }
    if (compare_themselves(left, right))
        return order_integers(compare_records(run, left, right, true), 0);
    ct_value is_less = compare_by_host(run, "<", left, right);
    if (!is_undefined(is_less) && ct_truth(run, is_less))
        return ORDER_LESS;
    if (!is_undefined(is_less))
        return ct_equal(run, left, right) ? ORDER_SAME : ORDER_GREATER;
    if (ct_make_scalar(run, &left) || ct_make_scalar(run, &right))
        return order(run, comparison, left, right);
    if (is_undefined(left) || is_undefined(right))
        ct_fail_undefined(run, is_undefined(left) ? left : right);
    ct_fail(run, "'%s' cannot compare %s with %s", ct_comparison_name(comparison),
            ct_type_name(left), ct_type_name(right));
    return ORDER_NONE;
}

bool ct_compare(ct_run *run, Comparison comparison, ct_value left, ct_value right) {
    switch (comparison) {
    case COMPARE_EQUAL:
        return ct_equal(run, left, right);
    case COMPARE_NOT_EQUAL:
        if (is_foreign(left) || is_foreign(right))
            return ct_truth(run, ct_compare_foreign(run, comparison, left, right));
        return !ct_equal(run, left, right);
    case COMPARE_IN:
        return ct_contains(run, right, left);
    case COMPARE_NOT_IN:
        return !ct_contains(run, right, left);
    default:
        return order_satisfies(order(run, comparison, left, right), comparison);
    }
}

const char *ct_comparison_name(Comparison comparison) {
    static const char names[COMPARISON_COUNT][7] = {
        "==", "!=", "<", "<=", ">", ">=", "in", "not in"};
    return names[comparison];
}

static uint64_t hash_word(uint64_t word, uint64_t seed) {
    return hash_bytes(&word, sizeof word, seed);
}

static uint64_t hash_real(double real, uint64_t seed) {
    if (fits_integer(real) && real == trunc(real))
        return hash_word((uint64_t)(int64_t)real, seed);
    return hash_bytes(&real, sizeof real, seed);
}

static uint64_t hash_items(ct_run *run, ct_items items, uint64_t seed) {
    uint64_t hash = seed;
    if (!nest(run))
        return 0;
    for (size_t i = 0; i < items.count && spend(run, 2); i++)
        hash = ct_hash(run, items.values[i], hash + 1);
    unnest(run);
    return hash;
}

uint64_t ct_hash(ct_run *run, ct_value value, uint64_t seed) {
    if (is_string(value))
        return hash_bytes(value.as.bytes, size_of(value), seed);
    if (is_integer(value))
        return hash_word((uint64_t)value.as.integer, seed);
    if (is_type(value, CT_FLOAT))
        return hash_real(value.as.real, seed);
    /* A big integer that no float equals is hashed by its digits, or neighbours would collide. */
    if (is_type(value, CT_BIG_INTEGER)) {
        double real = ct_parse_real(value.as.bytes, size_of(value));
        return ct_equal(run, value, ct_float(real))
                   ? hash_real(real, seed)
                   : hash_bytes(value.as.bytes, size_of(value), seed);
    }
    if (ct_is_tuple(value) || ct_is_range(value))
        return hash_items(run, ct_items_of(run, value), seed);
    if (ct_is_list(value) || ct_is_mapping(value) || is_set(value))
        ct_fail(run, "a %s cannot be a key, since it can change", ct_type_name(value));
    if (is_undefined(value))
        return permit_undefined(run, value);
    if (is_foreign(value))
        return hash_word(hash_by_language(run, value), seed);
    if (ct_make_scalar(run, &value))
        return ct_hash(run, value, seed);
    if (has_protocol(value, CT_RECORD) && value.as.object->type->hash)
        return hash_word(value.as.object->type->hash(run, value.as.object->self), seed);
    return hash_word(is_type(value, CT_OBJECT) ? (uintptr_t)value.as.object->self
                                               : (uint64_t)value.as.integer,
                     seed);
}
