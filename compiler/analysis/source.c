/* The errors and warnings that a source has by itself, whatever its data. */
#include "compiler/analysis/check.h"

#include "runtime/access.h"
#include "runtime/habits.h"
#include "runtime/sort.h"
#include "runtime/spell.h"
#include "runtime/text.h"

enum {
    SHORTEST_NEAR_MISS = 5
};

/* `{{ name | uper }}` names two nodes, unless the data has `name`. */
static void warn_of_filters(Check *check, const Document *document, const Node *member) {
    ct_run *run = check->analysis.run;
    for (; member->kind == NODE_FILTER && !run->failed; member = member->subject) {
        Suggestion suggestion = {.wanted = member->value};
        ct_registry_suggest(run->registry, CT_FILTER, CT_DIALECT_AGENT, &suggestion);
        ct_suggest_for_habit(&suggestion, HABIT_FILTER);
        if (!is_string(suggestion.best) || suggestion.distance == 0 ||
            !is_undefined(ct_item(run, check->nodes, member->value)))
            continue;
        ct_fail(run, "'%.*s' is no filter, so it is taken for a node", STRING_ARGS(member->value));
        ct_error_suggest(run, &suggestion);
        ct_check_report(check, check->warnings, "filter-as-node", document, member->place);
    }
}

/* A filter that is unknown in a branch fails only when it is reached. In a user's own template it
 * is an error all the same. A model's chat template is not the user's to mend, so there it is only
 * a warning, provided that the template compiles. */
static ct_value list_for_unknown_rows(Check *check, const Document *document) {
    ct_run *run = check->analysis.run;
    const ct_options *options = &check->analysis.options;
    if (options->dialect != CT_DIALECT_CHAT || run->failed)
        return check->errors;
    ct_text source = document->source;
    Node *tree = ct_parse(run, document->name, &source, options, ct_undefined());
    Program *program =
        tree ? ct_check_tree(run, document->name, source, tree, options, ct_undefined()) : NULL;
    ct_program_release(program);
    if (run->failed && run->failure.error.kind == CT_ERROR_SYNTAX)
        ct_recover(run);
    return program ? check->warnings : check->errors;
}

static void find_unknown_rows(Check *check, const Document *document, const Node *nodes,
                              ct_value list) {
    ct_run *run = check->analysis.run;
    ct_dialect dialect = check->analysis.options.dialect;
    for (const Node *node = nodes; node && !run->failed; node = node->next) {
        if (node->kind == NODE_PRINT && node->items &&
            ct_node_list_of(&check->analysis, node->items)) {
            warn_of_filters(check, document, node->items);
            continue;
        }
        for (int i = 0; i < MOST_CHILDREN; i++)
            find_unknown_rows(check, document, node->children[i], list);
        ct_intrinsic_kind kind = node->kind == NODE_TEST ? CT_TEST : CT_FILTER;
        if ((node->kind == NODE_FILTER || node->kind == NODE_TEST) &&
            !ct_registry_find(run->registry, kind, node->value, dialect)) {
            ct_fail_unknown(run, CT_ERROR_SYNTAX, kind, node->value, dialect);
            ct_check_report(check, list, kind == CT_TEST ? "unknown-test" : "unknown-filter",
                            document, node->place);
        }
    }
}

/* A name with the `*` of a row's name in the place of its own key. */
static ct_value as_pattern(ct_run *run, ct_value name) {
    const char *dot = memchr(name.as.bytes, '.', size_of(name));
    if (!dot)
        return name;
    if (name.as.bytes[0] == '{')
        return ct_concatenate(run, (ct_value[]){LITERAL("{*"), substring(name, dot, end_of(name))},
                              2);
    return ct_concatenate(run,
                          (ct_value[]){substring(name, name.as.bytes, dot),
                                       name.as.bytes[0] == '$' ? LITERAL(".*$") : LITERAL(".*")},
                          2);
}

static void warn_of_near_miss(Check *check, const Document *document, ct_value name) {
    ct_run *run = check->analysis.run;
    Suggestion suggestion = {.wanted = as_pattern(run, name)};
    ct_value key;
    if (ct_find_spell(run->registry, name, check->analysis.options.dialect, &key))
        return; /* it is a spell, but does not run at this stage */
    bool is_closer = name.as.bytes > document->source.bytes && name.as.bytes[-1] == '/';
    if (size_of(name) < SHORTEST_NEAR_MISS || is_closer || run->failed ||
        ct_length(run, check->warnings) >= MOST_DIAGNOSTICS)
        return;
    ct_registry_suggest(run->registry, CT_SPELL, check->analysis.options.dialect, &suggestion);
    const Binding *near = is_string(suggestion.best)
                              ? ct_registry_find(run->registry, CT_SPELL, suggestion.best,
                                                 check->analysis.options.dialect)
                              : NULL;
    /* With a letter more, an everyday word is most often just its plural. */
    if (!near || suggestion.distance > 1 + (size_of(name) > 8) ||
        (has_trait(near, CT_EVERYDAY) && size_of(name) > size_of(near->name)))
        return;
    bool is_tag = near->row->shape == CT_TAG;
    ct_fail(run, "'%.*s' is no spell, so it stays as text", STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
    ct_check_report(
        check, check->warnings, "near-miss", document,
        ct_advance_place((Place){1, 1}, document->source.bytes, name.as.bytes - is_tag));
}

static void find_near_misses(Check *check, const Document *document) {
    ct_run *run = check->analysis.run;
    ct_value seen = ct_map(run);
    for (const Node *tag = document->tree->unknown_tags; tag && !run->failed; tag = tag->next)
        if (!ct_contains(run, seen, tag->value) && ct_put(run, seen, tag->value, ct_none()))
            warn_of_near_miss(check, document, tag->value);
}

/* Reports the errors that only compiling finds, and notes the names that the code looks up. */
static void check_code(Check *check, const Document *document, Node *tree) {
    ct_run *run = check->analysis.run;
    Program *program = ct_check_tree(run, document->name, document->source, tree,
                                     &check->analysis.options, check->errors);
    bool is_first = !check->analysis.document;
    for (uint32_t i = 0; program && is_first && i < program->header.counts[PART_LINKS]; i++) {
        ct_value name = program->links[i].name;
        if (program->link_records[i].kind == LINK_NAME && !program->links[i].rows[0])
            ct_append(run, check->looked_up, ct_copy_string(run, name.as.bytes, size_of(name)));
    }
    ct_program_release(program);
}

/* Each pass finds its own errors, so those of one source are put in order at the end. */
static void sort_errors(ct_run *run, ct_value errors, size_t first) {
    ct_value *items = errors.as.list->items + first;
    size_t count = errors.as.list->count - first;
    ct_entry *keyed = allocate_array(run, count, sizeof *keyed);
    for (size_t i = 0; keyed && i < count; i++)
        keyed[i] = (ct_entry){ct_integer(ct_get(run, items[i], "line").as.integer << 32 |
                                         ct_get(run, items[i], "column").as.integer),
                              items[i]};
    for (size_t i = keyed && ct_sort_entries(run, keyed, count, false) ? 0 : count; i < count; i++)
        items[i] = keyed[i].value;
}

Document *ct_check_source(Check *check, const char *name, ct_text source) {
    ct_run *run = check->analysis.run;
    ct_options options = check->analysis.options;
    Document *document = allocate(run, sizeof *document);
    if (!document)
        return NULL;
    *document = (Document){.name = name};
    size_t first = check->errors.as.list->count;
    options.keep_trailing_newline = true;
    /* What an encrypted template reads is part of its secret, so it gets no tree. */
    if (!check->reader->check_encrypted(run, name, source, &options)) {
        Node *tree = ct_parse(run, name, &source, &options, check->errors);
        *document = (Document){.name = name, .source = source, .tree = tree};
        if (tree) {
            find_unknown_rows(check, document, tree->body, list_for_unknown_rows(check, document));
            ct_check_calls(check, document);
            check_code(check, document, tree);
            find_near_misses(check, document);
        }
    }
    if (run->failed)
        ct_check_report(check, check->errors, "unreadable", document, (Place){0});
    if (!run->failed)
        sort_errors(run, check->errors, first);
    return document;
}
