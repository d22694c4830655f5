/* A subagent's prompt: its definition's body, among the parts that its `inject` list asks for. */
#include "ext/host/compose/compose.h"

typedef enum Part {
    MAIN_RULES,
    BASE,
    SKILLS,
    MEMORY,
    PROJECT_RULES,
    PART_COUNT
} Part;

static const char *const part_names[PART_COUNT] = {"mainRules", "base", "skills", "memory",
                                                   "projectRules"};

static void note_part(ct_run *run, const Definition *definition, ct_value name, bool *wanted) {
    name = ct_string_method(run, "strip", ct_to_string(run, name));
    for (int part = 0; part < PART_COUNT; part++) {
        if (ct_string_is(name, part_names[part])) {
            wanted[part] = true;
            return;
        }
    }
    if (ct_is_nonempty_string(name))
        ct_notice(run,
                  "%s: '%.*s' is ignored: inject takes mainRules, base, skills, memory and "
                  "projectRules",
                  definition->path, CT_STRING_ARGS(name));
}

/* The list may also be written as one text, with commas. */
static void read_wanted(ct_run *run, const Definition *definition, bool *wanted) {
    ct_value inject = definition->inject;
    for (int part = 0; part < PART_COUNT; part++)
        wanted[part] = !ct_is_given(inject) && part != MAIN_RULES;
    if (!ct_is_given(inject))
        return;
    if (!ct_is_list(inject)) {
        ct_value operands[] = {ct_to_string(run, inject), TEXT(",")};
        inject = ct_call_intrinsic(run, CT_STRING_METHOD, "split",
                                   &(ct_arguments){.values = operands, .count = 2});
    }
    ct_items names = ct_items_of(run, inject);
    for (size_t i = 0; i < names.count; i++)
        note_part(run, definition, names.values[i], wanted);
}

static Fragment variable_part(const char *text) {
    return (Fragment){.name = text, .body = ct_borrow_cstring(text), .is_plain = true};
}

void ct_select_for_subagent(ct_run *run, const ct_layers *layers, const Folder *folders,
                            Selection *selection) {
    Definition definition;
    bool wanted[PART_COUNT];
    if (!ct_find_subagent(run, layers, &definition))
        return;
    read_wanted(run, &definition, wanted);
    selection->subagent = definition.name;
    if (wanted[MAIN_RULES])
        ct_select_numbered(run, folders, true, selection);
    Fragment *next = &selection->fragments[NUMBERS];
    if (wanted[BASE])
        ct_select_on_demand(run, folders, "agent/subagent-base.md", next++);
    *next++ = (Fragment){.name = "subagent.md",
                         .path = definition.path,
                         .body = definition.body,
                         .skipped = definition.skipped};
    if (wanted[SKILLS])
        *next++ = variable_part("{{AICODE_SKILLS}}");
    if (wanted[MEMORY]) {
        *next++ = variable_part("{{AICODE_MEMORY_GLOBAL}}");
        *next++ = variable_part("{{AICODE_MEMORY_PROJECT}}");
    }
    if (wanted[PROJECT_RULES]) {
        *next++ = variable_part("{{AICODE_PROJECT_RULES_GLOBAL}}");
        *next++ = variable_part("{{AICODE_PROJECT_RULES_PROJECT}}");
    }
    ct_select_on_demand(run, folders, "agent/subagent-context.md",
                        &selection->fragments[SUBAGENT_CONTEXT]);
}
