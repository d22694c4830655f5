/* `ct_check`: what a template needs, and what is wrong with it. */
#include "compiler/analysis/check.h"

#include "runtime/access.h"
#include "runtime/sort.h"
#include "runtime/text.h"

void ct_check_report(Check *check, ct_value list, const char *code, const Document *document,
                     Place place) {
    ct_error_place(check->analysis.run, document->name, document->source, place);
    ct_diagnose(check->analysis.run, list, code);
}

static const ct_class document_class = {.name = "Document"};

static Document *load(Analysis *analysis, ct_value name, Place place, unsigned variant) {
    Check *check = (Check *)analysis;
    ct_run *run = analysis->run;
    ct_value known = ct_item(run, check->documents, name);
    if (!is_undefined(known))
        return ct_self(known, &document_class);
    const char *path = ct_to_cstring(run, name);
    ct_source source;
    Document *document = path && check->reader->load(run, path, &source)
                             ? ct_check_source(check, source.label, source.text)
                             : NULL;
    bool is_missing = run->failed && run->failure.error.kind == CT_ERROR_NOT_FOUND;
    if (is_missing && variant & IGNORE_MISSING) {
        ct_recover(run);
        return NULL;
    }
    if (is_missing && variant & NOTICE_MISSING && !analysis->options.strict) {
        ct_check_report(check, check->warnings, "bad-include", analysis->document, place);
        return NULL;
    }
    if (run->failed)
        ct_check_report(check, check->errors, "bad-include", analysis->document, place);
    ct_put(run, check->documents, name,
           document ? ct_object(run, &document_class, document) : ct_none());
    return document;
}

/* Jinja looks a name up in the data even if each read comes after an assignment in a branch. Such
 * a name is an input that nothing needs. */
static void add_names_looked_up(Check *check) {
    ct_run *run = check->analysis.run;
    ct_items names = ct_items_of(run, check->looked_up);
    for (size_t i = 0; i < names.count; i++)
        if (!ct_map_find(run, check->analysis.found[FOUND_INPUT], names.values[i]) &&
            !ct_map_find(run, check->analysis.found[FOUND_NODE], names.values[i]))
            ct_note(&check->analysis, FOUND_INPUT, names.values[i], (Place){0}, true);
}

static void check_with_data(Check *check, const Document *first, ct_value data) {
    ct_check_data(check, data);
    ct_check_slips(check, first);
    ct_entries included = ct_entries_of(check->analysis.run, check->documents);
    for (size_t i = 0; i < included.count; i++)
        ct_check_slips(check, ct_self(included.values[i].value, &document_class));
}

static ct_value sorted_names(Check *check, Subject subject, bool only_optional) {
    ct_run *run = check->analysis.run;
    ct_value names = ct_list(run),
             copy = ct_map_copy(run, map_value(check->analysis.found[subject]));
    if (run->failed || !ct_sort_entries(run, copy.as.map->entries, copy.as.map->count, false))
        return failure();
    for (const ct_entry *entry = copy.as.map->entries;
         entry < copy.as.map->entries + copy.as.map->count; entry++)
        if (!only_optional || finding_of(entry)->is_optional ||
            ct_map_find(run, check->analysis.found[FOUND_TESTED], entry->key))
            ct_append(run, names, entry->key);
    return names;
}

static ct_value describe(Check *check, const char *name) {
    ct_run *run = check->analysis.run;
    ct_value result = ct_map(run), needs = ct_list(run);
    for (unsigned grant = 1; ct_grant_name(grant); grant *= 2)
        if (check->analysis.grants & grant)
            ct_append(run, needs, ct_cstring(run, ct_grant_name(grant)));
    ct_set(run, result, "name", ct_mended_string(run, name, strlen(name)));
    ct_set(run, result, "inputs", sorted_names(check, FOUND_INPUT, false));
    ct_set(run, result, "optional", sorted_names(check, FOUND_INPUT, true));
    ct_set(run, result, "nodes", sorted_names(check, FOUND_NODE, false));
    ct_set(run, result, "reads", sorted_names(check, FOUND_STATE, false));
    ct_set(run, result, "writes", sorted_names(check, FOUND_WRITTEN, false));
    ct_set(run, result, "spells", sorted_names(check, FOUND_SPELL, false));
    ct_set(run, result, "commands", sorted_names(check, FOUND_COMMAND, false));
    ct_set(run, result, "needs", needs);
    ct_set(run, result, "includes", sorted_names(check, FOUND_INCLUDE, false));
    ct_set(run, result, "optional_parts",
           ct_as_list(run, map_value(check->analysis.found[FOUND_OPTIONAL])));
    ct_set(run, result, "missing", check->missing);
    ct_set(run, result, "errors", check->errors);
    ct_set(run, result, "warnings", check->warnings);
    return result;
}

ct_value ct_check_template(ct_run *run, const SourceReader *reader, const char *name,
                           ct_text source, const ct_options *options, ct_value data,
                           ct_value state) {
    Check check = {.analysis = {.run = run,
                                .options = ct_effective_options(options),
                                .data = data,
                                .load = load},
                   .reader = reader,
                   .looked_up = ct_list(run),
                   .errors = ct_list(run),
                   .warnings = ct_list(run),
                   .missing = ct_list(run),
                   .documents = ct_map(run)};
    if (has_agent_names(check.analysis.options.dialect))
        check.nodes = ct_get(run, state, "nodes");
    Document *document = run->failed ? NULL : ct_check_source(&check, name, source);
    if (document && !run->failed) {
        ct_analyze(&check.analysis, document);
        add_names_looked_up(&check);
    }
    if (!run->failed && !is_undefined(data))
        check_with_data(&check, document, data);
    if (!run->failed && !is_undefined(state))
        ct_check_against_state(&check, state);
    ct_value result = run->failed ? failure() : describe(&check, name);
    return report_outcome(run) ? result : failure();
}
