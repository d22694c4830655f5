#include "ext/chat/schema/example.h"

#include <math.h>

#include "runtime/number.h"
#include "runtime/text.h"

enum {
    /* Schemas that refer to each other can describe a huge value in a few lines. Below this depth
     * an example has only what is required. */
    DEEPEST_OPTIONAL = 6,
    MOST_EXAMPLE_ITEMS = 16,
    MOST_PADDING = 256,
};

/* The containers that are being filled in, the innermost first. */
typedef struct Enclosing {
    const Variant *variant;
    const struct Enclosing *outer;
} Enclosing;

static ct_value example_within(ct_run *run, Schema schema, ct_value hint, const Enclosing *outer);

const Variant *ct_main_variant(Variants variants) {
    for (size_t i = 0; i < variants.count; i++)
        if (variants.items[i].types != JSON_NULL)
            return &variants.items[i];
    return &variants.items[0];
}

ct_value ct_description_of(Variants variants) {
    for (size_t i = 0; i < variants.count; i++) {
        ct_value description = ct_variant_keyword(&variants.items[i], KEY_DESCRIPTION);
        if (is_string(description) && size_of(description))
            return description;
    }
    return ct_undefined();
}

static ct_value example_number(ct_run *run, Schema schema, const Variant *variant) {
    ct_value lower = ct_lower_bound(run, variant).number,
             upper = ct_upper_bound(run, variant).number,
             multiple = ct_variant_keyword(variant, KEY_MULTIPLE_OF),
             preset = ct_variant_keyword(variant, KEY_DEFAULT);
    if (ct_json_type(preset) & JSON_NUMBER && ct_schema_allows(run, schema, preset))
        return preset;
    double low = is_undefined(lower) ? 0 : ct_real_of(lower),
           high = is_undefined(upper) ? 0 : ct_real_of(upper),
           step = is_undefined(multiple) ? 1 : ct_real_of(multiple);
    double first = ceil(low / step), last = floor(high / step);
    double candidates[] = {step,        first * step,      (first + 1) * step,
                           last * step, (last - 1) * step, (low + high) / 2};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        ct_value number = ct_float(candidates[i]);
        if (ct_json_type(number) == JSON_INTEGER)
            number = ct_truncate(run, candidates[i]);
        if (ct_schema_allows(run, schema, number))
            return number;
    }
    return ct_integer(1);
}

static ct_value example_string(ct_run *run, const Variant *variant, ct_value hint) {
    CountRange range = ct_variant_counts(variant, KEY_MIN_LENGTH, KEY_MAX_LENGTH);
    size_t length = string_length(run, hint), start = output_size(run);
    if (length >= range.least)
        return substring(hint, hint.as.bytes, string_at(run, hint, range.most));
    write_string(run, hint);
    for (size_t i = length; i < range.least && i < MOST_PADDING; i++)
        write_byte(run, '.');
    return ct_capture(run, start, 0);
}

/* Whether a container of this very schema is being filled in already, or the nesting is deep. */
static bool should_stay_small(const Enclosing *container, Keyword contents) {
    ct_value own = ct_variant_keyword(container->variant, contents);
    size_t depth = 0;
    for (const Enclosing *outer = container->outer; outer; outer = outer->outer) {
        if (ct_is_mapping(own) && ct_identical(own, ct_variant_keyword(outer->variant, contents)))
            return true;
        depth++;
    }
    return depth >= DEEPEST_OPTIONAL;
}

static ct_value example_array(ct_run *run, const Enclosing *array, ct_value hint) {
    CountRange range = ct_variant_counts(array->variant, KEY_MIN_ITEMS, KEY_MAX_ITEMS);
    size_t prefix = ct_variant_prefix(run, array->variant), count = prefix ? prefix : 1;
    if (count < range.least || should_stay_small(array, KEY_ITEMS))
        count = range.least;
    ct_value example = ct_list(run);
    for (size_t i = 0; i < count && i < range.most && i < prefix + MOST_EXAMPLE_ITEMS; i++) {
        ct_value item = example_within(run, ct_variant_item(run, array->variant, i), hint, array);
        if (is_undefined(item))
            break;
        ct_append(run, example, item);
    }
    return example;
}

static ct_value example_object(ct_run *run, const Enclosing *object) {
    ct_entries names = ct_entries_of(run, ct_variant_names(run, object->variant));
    bool stays_small = should_stay_small(object, KEY_PROPERTIES);
    ct_value example = ct_map(run);
    for (size_t i = 0; i < names.count && spend(run, 64); i++) {
        ct_value name = names.values[i].key;
        if (stays_small && !names.values[i].value.as.integer)
            continue;
        ct_value member =
            example_within(run, ct_variant_member(run, object->variant, name), name, object);
        if (!is_undefined(member))
            ct_put(run, example, name, member);
    }
    return example;
}

/* A variant that does not name one type shows it by its other keywords, or else is a string. */
static unsigned type_to_show(const Variant *variant) {
    if (variant->types & JSON_OBJECT && is_given(ct_variant_keyword(variant, KEY_PROPERTIES)))
        return JSON_OBJECT;
    if (variant->types & JSON_ARRAY && is_given(ct_variant_keyword(variant, KEY_ITEMS)))
        return JSON_ARRAY;
    return variant->types & -variant->types;
}

static size_t depth_of(const Enclosing *container) {
    size_t depth = 0;
    for (; container; container = container->outer)
        depth++;
    return depth;
}

/* Deep in an example, a variant that is no container ends a recursion which is required. */
static const Variant *variant_to_show(Variants variants, const Enclosing *outer) {
    for (size_t i = 0; i < variants.count; i++) {
        Enclosing container = {ct_main_variant(variants), outer};
        bool is_container = type_to_show(&variants.items[i]) & (JSON_ARRAY | JSON_OBJECT);
        if (!is_container && should_stay_small(&container, KEY_PROPERTIES))
            return &variants.items[i];
    }
    return ct_main_variant(variants);
}

static ct_value example_within(ct_run *run, Schema schema, ct_value hint, const Enclosing *outer) {
    Variants variants = ct_variants_of(run, schema);
    if (variants.count == 0 || depth_of(outer) > 2 * (size_t)DEEPEST_OPTIONAL)
        return ct_undefined();
    const Variant *variant = variant_to_show(variants, outer);
    ct_value description = ct_description_of(variants),
             preset = ct_variant_keyword(variant, KEY_DEFAULT);
    hint = is_undefined(description) ? hint : description;
    if (!is_undefined(variant->constants))
        return ct_item(run, variant->constants, ct_integer(0));
    switch (type_to_show(variant)) {
    case JSON_STRING:
        return example_string(run, variant, hint);
    case JSON_BOOLEAN:
        return is_type(preset, CT_BOOLEAN) ? preset : ct_boolean(true);
    case JSON_ARRAY:
        return example_array(run, &(Enclosing){variant, outer}, hint);
    case JSON_OBJECT:
        return example_object(run, &(Enclosing){variant, outer});
    case JSON_NULL:
        return ct_none();
    default:
        return example_number(run, schema, variant);
    }
}

ct_value ct_example_of(ct_run *run, Schema schema, ct_value hint) {
    return example_within(run, schema, hint, NULL);
}
