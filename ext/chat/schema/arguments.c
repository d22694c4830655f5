/* A call's arguments: mending what models often get slightly wrong, and then checking them. */
#include <math.h>

#include "ext/chat/schema/check.h"
#include "ext/chat/schema/variants.h"
#include "runtime/json.h"
#include "runtime/number.h"

/* ---- Mending ---- */

/* Gives the value in the form that the schema wants, if it has one. A value that fits is not
 * changed, except that 1.0 becomes 1 where only an integer will do. */
static ct_value mend(ct_run *run, Schema schema, ct_value value);

static ct_value mend_string(ct_run *run, Schema schema, ct_value string) {
    if (ct_schema_allows(run, schema, string) || run->failed)
        return string;
    ct_value spelled = ct_read_json(run, ct_text_of(string), &(size_t){0});
    if (run->failed && is_recoverable(run))
        ct_recover(run);
    if (is_string(spelled) || !ct_json_type(spelled))
        return string;
    unsigned types = ct_schema_types(run, schema);
    if (!(types & ct_json_type(spelled)))
        return string;
    ct_value mended = mend(run, schema, spelled);
    /* If a string would do as well, the model should hear what was wrong with its string. */
    return types & JSON_STRING && !ct_schema_allows(run, schema, mended) ? string : mended;
}

static ct_value mend_float(ct_run *run, Schema schema, ct_value number) {
    bool is_exact = ct_json_type(number) == JSON_INTEGER && fabs(number.as.real) < 0x1p53;
    if (is_exact && (ct_schema_types(run, schema) & JSON_NUMBER) == JSON_INTEGER)
        return ct_integer((int64_t)number.as.real);
    return number;
}

static ct_value mend_items(ct_run *run, const Variant *variant, ct_value array) {
    ct_items items = ct_items_of(run, array);
    ct_value mended = ct_list(run);
    for (size_t i = 0; i < items.count && !run->failed; i++)
        ct_append(run, mended, mend(run, ct_variant_item(run, variant, i), items.values[i]));
    return mended;
}

static ct_value mend_members(ct_run *run, const Variant *variant, ct_value object) {
    ct_entries members = entries_of(run, object);
    ct_value mended = ct_map(run), names = ct_variant_names(run, variant);
    for (size_t i = 0; i < members.count && !run->failed; i++) {
        ct_entry member = members.values[i];
        Schema schema = ct_variant_member(run, variant, member.key);
        /* Models write null for what they mean to leave out. */
        bool is_left_out = is_none(member.value) && !ct_schema_allows(run, schema, member.value) &&
                           !ct_equal(run, ct_item(run, names, member.key), ct_boolean(true));
        if (!is_left_out)
            ct_put(run, mended, member.key, mend(run, schema, member.value));
    }
    return mended;
}

static ct_value mend_container(ct_run *run, Schema schema, ct_value value) {
    Variants variants = ct_variants_of(run, schema);
    unsigned type = ct_json_type(value);
    bool fitted = variants.count > 1 && ct_schema_allows(run, schema, value);
    ct_value first = ct_undefined();
    for (size_t i = 0; i < variants.count && !run->failed; i++) {
        if (!(variants.items[i].types & type))
            continue;
        ct_value mended = type == JSON_ARRAY ? mend_items(run, &variants.items[i], value)
                                             : mend_members(run, &variants.items[i], value);
        if (variants.count == 1)
            return mended;
        if (fitted ? ct_same_json(run, mended, value) : ct_schema_allows(run, schema, mended))
            return mended;
        if (is_undefined(first))
            first = mended;
    }
    return fitted || is_undefined(first) ? value : first;
}

static ct_value mend(ct_run *run, Schema schema, ct_value value) {
    if (!ct_is_mapping(schema.node) || run->failed)
        return value;
    if (is_string(value))
        return mend_string(run, schema, value);
    if (is_type(value, CT_FLOAT))
        return mend_float(run, schema, value);
    if ((!ct_is_list(value) && !ct_is_mapping(value)) || !nest(run))
        return value;
    ct_value mended = mend_container(run, schema, value);
    unnest(run);
    return mended;
}

/* ---- Checking ---- */

static void refuse(ct_run *run, ct_value problem) {
    if (!run->failed)
        ct_fail_as(run, CT_ERROR_DATA, "%.*s", STRING_ARGS(problem));
}

/* Refuses NaN and the infinities, whatever the schema says. Gives whether a float such as 1.0 was
 * seen, which may have to become an integer. */
static bool survey_floats(ct_run *run, const Path *path, ct_value value) {
    if (is_type(value, CT_FLOAT)) {
        if (!isfinite(value.as.real))
            refuse(run, ct_describe_problem(run, path, LITERAL("must be a finite number")));
        return ct_json_type(value) == JSON_INTEGER;
    }
    bool is_list = ct_is_list(value), has_whole = false;
    if ((!is_list && !ct_is_mapping(value)) || !nest(run))
        return false;
    ct_items items = is_list ? ct_items_of(run, value) : (ct_items){0};
    for (size_t i = 0; i < items.count && !run->failed; i++)
        has_whole |= survey_floats(run, &(Path){ct_integer((int64_t)i), path}, items.values[i]);
    ct_entries members = is_list ? (ct_entries){0} : entries_of(run, value);
    for (size_t i = 0; i < members.count && !run->failed; i++)
        has_whole |=
            survey_floats(run, &(Path){members.values[i].key, path}, members.values[i].value);
    unnest(run);
    return has_whole;
}

static void refuse_unlisted_names(ct_run *run, Schema schema, ct_value arguments) {
    ct_entries members = ct_is_mapping(arguments) ? entries_of(run, arguments) : (ct_entries){0};
    ct_value properties = ct_get(run, schema.node, "properties");
    for (size_t i = 0; i < members.count && !run->failed; i++) {
        ct_value name = members.values[i].key;
        if (ct_is_mapping(properties) && ct_contains(run, properties, name))
            continue;
        if (ct_takes_other_names(run, schema))
            return;
        ct_value listed = ct_listed_names(run, schema);
        if (ct_contains(run, listed, name))
            continue;
        ct_items candidates = ct_items_of(run, listed);
        name = ct_to_string(run, name);
        ct_value known = ct_to_json(run, listed);
        if (run->failed)
            return;
        ct_fail_as(run, CT_ERROR_DATA, "the tool takes nothing named '%.*s', but only %.*s",
                   STRING_ARGS(name), STRING_ARGS(known));
        ct_suggest_among(run, name, candidates);
    }
}

ct_value ct_fit_arguments(ct_run *run, ct_value parameters, ct_value arguments) {
    Schema schema = schema_of(parameters);
    refuse_unlisted_names(run, schema, arguments);
    bool has_whole_float = !run->failed && survey_floats(run, NULL, arguments);
    if (!run->failed && (has_whole_float || !ct_schema_allows(run, schema, arguments))) {
        arguments = mend(run, schema, arguments);
        survey_floats(run, NULL, arguments); /* a string may have spelt a list with NaN in it */
        ct_value problem = ct_find_problem(run, schema, arguments);
        if (!is_undefined(problem))
            refuse(run, problem);
    }
    return run->failed ? failure() : arguments;
}
