/* The names that a schema has for an object's members, wherever it mentions them. */
#include "ext/chat/schema/keywords.h"

typedef struct Names {
    ct_run *run;
    ct_value root;
    ct_value listed;     /* a mapping, used as an ordered set */
    ct_value references; /* the same, of those that were followed */
    bool has_properties, speaks_of_others;
} Names;

static void add_names(Names *names, ct_value list) {
    ct_items items = ct_is_list(list) ? ct_items_of(names->run, list) : (ct_items){0};
    for (size_t i = 0; i < items.count && spend(names->run, 4); i++)
        if (is_string(items.values[i]))
            ct_put(names->run, names->listed, items.values[i], ct_none());
}

static void gather(Names *names, ct_value node);

static void gather_own(Names *names, const Keywords *keywords) {
    static const Keyword about_others[] = {KEY_ADDITIONAL_PROPERTIES, KEY_PATTERN_PROPERTIES,
                                           KEY_UNEVALUATED_PROPERTIES, KEY_PROPERTY_NAMES,
                                           KEY_DYNAMIC_REF};
    ct_run *run = names->run;
    for (size_t i = 0; i < COUNT_OF(about_others); i++)
        if (has_keyword(keywords, about_others[i]) &&
            !forbids_all(keyword(keywords, about_others[i])))
            names->speaks_of_others = true;
    if (has_keyword(keywords, KEY_PROPERTIES)) {
        names->has_properties = true;
        add_names(names, ct_as_list(run, keyword(keywords, KEY_PROPERTIES)));
    }
    add_names(names, keyword(keywords, KEY_REQUIRED));
    ct_entries dependents = keyword_entries(run, keywords, KEY_DEPENDENT_REQUIRED);
    for (size_t i = 0; i < dependents.count; i++) {
        ct_put(run, names->listed, dependents.values[i].key, ct_none());
        add_names(names, dependents.values[i].value);
    }
}

static void gather_reference(Names *names, ct_value reference) {
    if (ct_contains(names->run, names->references, reference))
        return;
    ct_put(names->run, names->references, reference, ct_none());
    ct_value target = ct_resolve_reference(names->run, names->root, reference, NULL);
    names->speaks_of_others |= is_undefined(target);
    gather(names, target);
}

static void gather(Names *names, ct_value node) {
    static const Keyword lists[] = {KEY_ALL_OF, KEY_ANY_OF, KEY_ONE_OF},
                         branches[] = {KEY_IF, KEY_THEN, KEY_ELSE};
    ct_run *run = names->run;
    if (!ct_is_mapping(node) || run->failed || !nest(run))
        return;
    Keywords keywords;
    ct_read_keywords(run, node, &keywords);
    gather_own(names, &keywords);
    if (has_keyword(&keywords, KEY_REF))
        gather_reference(names, keyword(&keywords, KEY_REF));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        ct_items nodes = keyword_items(run, &keywords, lists[i]);
        for (size_t j = 0; j < nodes.count; j++)
            gather(names, nodes.values[j]);
    }
    for (size_t i = 0; i < COUNT_OF(branches); i++)
        gather(names, keyword(&keywords, branches[i]));
    ct_entries dependents = keyword_entries(run, &keywords, KEY_DEPENDENT_SCHEMAS);
    for (size_t i = 0; i < dependents.count; i++) {
        ct_put(run, names->listed, dependents.values[i].key, ct_none());
        gather(names, dependents.values[i].value);
    }
    unnest(run);
}

static Names names_of(ct_run *run, Schema schema) {
    Names names = {run, schema.root, ct_map(run), ct_map(run), false, false};
    gather(&names, schema.node);
    return names;
}

ct_value ct_listed_names(ct_run *run, Schema object) {
    return ct_as_list(run, names_of(run, object).listed);
}

/* A schema that lists its names seldom says that there are no others, but it means that. */
bool ct_takes_other_names(ct_run *run, Schema parameters) {
    Names names = names_of(run, parameters);
    return names.speaks_of_others || !names.has_properties;
}
