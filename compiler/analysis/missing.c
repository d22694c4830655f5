/* What a template reads that the data or the state lacks. */
#include "compiler/analysis/check.h"

#include "runtime/access.h"
#include "runtime/habits.h"
#include "runtime/scan.h"
#include "runtime/text.h"

/* Whether the template also reads the path with `other` in place of its last step. */
static bool is_read_too(const Check *check, ct_value path, ct_value step, ct_value other) {
    ct_run *run = check->analysis.run;
    ct_value parts[] = {substring(path, path.as.bytes, end_of(path) - size_of(step)), other};
    return ct_contains(run, map_value(check->analysis.found[FOUND_INPUT]),
                       ct_concatenate(run, parts, 2));
}

/* Whether a path goes through one that was found to be of this subject, such as tested for. */
static bool passes_through(const Check *check, ct_value path, Subject subject) {
    for (const char *at = path.as.bytes; at < end_of(path); at++)
        if (*at == '.' && ct_map_find(check->analysis.run, check->analysis.found[subject],
                                      substring(path, path.as.bytes, at)))
            return true;
    return false;
}

static void report_missing(Check *check, const ct_entry *found, const char *what, ct_value name,
                           ct_items owners) {
    ct_run *run = check->analysis.run;
    Suggestion suggestion = {.wanted = name};
    bool is_shown = ct_length(run, check->missing) < 2 * MOST_DIAGNOSTICS;
    for (size_t i = 0; i < owners.count && is_shown; i++)
        ct_suggest_keys(run, &suggestion, owners.values[i]);
    if (is_shown && same_string(name, found->key))
        ct_suggest_keys(run, &suggestion, check->nodes);
    bool is_slip =
        is_string(suggestion.best) && !is_read_too(check, found->key, name, suggestion.best);
    ct_append(run, check->missing, found->key);
    /* What is read only under a condition may be left out on purpose. */
    bool is_error =
        (finding_of(found)->is_certain && !passes_through(check, found->key, FOUND_SELECTED)) ||
        is_slip;
    if (ct_length(run, is_error ? check->errors : check->warnings) >= MOST_DIAGNOSTICS)
        return;
    if (!is_string(suggestion.best) && !same_string(name, found->key))
        ct_suggest_for_habit(&suggestion, HABIT_MEMBER);
    ct_fail_as(run, CT_ERROR_UNDEFINED, "%s '%.*s'", what, STRING_ARGS(found->key));
    ct_error_suggest(run, &suggestion);
    ct_check_report(check, is_error ? check->errors : check->warnings, "missing-input",
                    finding_of(found)->document, finding_of(found)->place);
}

/* All values that one step of a path leads to from these. */
static ct_items follow(ct_run *run, ct_items owners, ct_value step) {
    ct_value found = ct_list(run);
    bool is_any = string_is(step, "[]") || string_is(step, "*");
    for (const ct_value *owner = owners.values; owner && owner < owners.values + owners.count;
         owner++) {
        ct_items keys = {0};
        if (!is_any)
            keys = (ct_items){&step, 1};
        else if (ct_is_list(*owner) || ct_is_mapping(*owner))
            keys = ct_items_of(run, *owner);
        for (size_t i = 0; i < keys.count && !run->failed; i++) {
            ct_value value = is_any && ct_is_list(*owner) ? keys.values[i]
                                                          : ct_item(run, *owner, keys.values[i]);
            if (!is_undefined(value))
                ct_append(run, found, value);
        }
    }
    return ct_items_of(run, found);
}

static bool has_mapping(ct_items values) {
    while (values.count > 0 && !ct_is_mapping(values.values[values.count - 1]))
        values.count--;
    return values.count > 0;
}

static bool is_scalar(ct_value value) {
    return is_undefined(value) || is_none(value) || is_number(value) || is_string(value);
}

/* Whether a path goes on into none, a string or a number, with no test of that before it. */
static bool goes_into_scalar(const Check *check, ct_value path, ct_value step, ct_items owners) {
    ct_run *run = check->analysis.run;
    for (size_t i = 0; i < owners.count; i++)
        if (!is_scalar(owners.values[i]) || !is_absent(ct_bind_method(run, owners.values[i], step)))
            return false;
    ct_value owner =
        substring(path, path.as.bytes, step.as.bytes - (step.as.bytes > path.as.bytes));
    const ct_entry *read = ct_map_find(run, check->analysis.found[FOUND_INPUT], owner);
    return owners.count && !(read && finding_of(read)->is_optional);
}

/* Only a path's last step is reported, since each shorter path is an input of its own. */
static void check_input(Check *check, const ct_entry *input, ct_value data) {
    ct_run *run = check->analysis.run;
    ct_items owners = {&data, 1};
    for (const char *at = input->key.as.bytes, *limit = end_of(input->key), *end;
         at < limit && !run->failed; at = end + (end < limit && *end == '.')) {
        end = *at == '[' ? at + 2 : at + ct_scan_any(at, (size_t)(limit - at), ".[");
        ct_value step = substring(input->key, at, end);
        ct_items found = follow(run, owners, step);
        if (end >= limit && found.count == 0 && *at != '[' && *at != '*' &&
            (has_mapping(owners) || goes_into_scalar(check, input->key, step, owners)))
            report_missing(check, input, "the data has no", step, owners);
        owners = found;
    }
}

static bool is_needed(const Check *check, const ct_entry *found) {
    return !finding_of(found)->is_optional &&
           !ct_map_find(check->analysis.run, check->analysis.found[FOUND_TESTED], found->key);
}

void ct_check_data(Check *check, ct_value data) {
    ct_run *run = check->analysis.run;
    const Map *inputs = check->analysis.found[FOUND_INPUT];
    for (const ct_entry *input = inputs->entries;
         input < inputs->entries + inputs->count && !run->failed; input++)
        if (is_needed(check, input) && is_undefined(ct_item(run, check->nodes, input->key)))
            check_input(check, input, data);
}

void ct_check_against_state(Check *check, ct_value state) {
    ct_run *run = check->analysis.run;
    Map *const *found = check->analysis.found;
    ct_value nodes = ct_get(run, state, "nodes");
    for (uint32_t i = 0; i < found[FOUND_NODE]->count && !run->failed; i++) {
        const ct_entry *node = &found[FOUND_NODE]->entries[i];
        if (!finding_of(node)->is_optional && !string_is(node->key, "start") &&
            is_undefined(ct_item(run, nodes, node->key)))
            report_missing(check, node, "the state has no node", node->key, (ct_items){&nodes, 1});
    }
    for (uint32_t i = 0; i < found[FOUND_STATE]->count && !run->failed; i++) {
        const ct_entry *variable = &found[FOUND_STATE]->entries[i];
        ct_value path = variable->key;
        const char *dot = memchr(path.as.bytes, '.', size_of(path));
        if (!dot || finding_of(variable)->is_optional ||
            ct_map_find(run, found[FOUND_WRITTEN], path) ||
            string_is(path, "system.available_agents") ||
            string_is(path, "system.available_agents_public"))
            continue;
        ct_value part = ct_item(run, state, substring(path, path.as.bytes, dot)),
                 name = substring(path, dot + 1, end_of(path));
        if (is_undefined(ct_item(run, part, name)))
            report_missing(check, variable, "the state has no", name, (ct_items){&part, 1});
    }
}
