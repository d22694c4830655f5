/* Spells that read and write variables. Each row's data is the part of the state that it means. */
#include "ext/agent/spells/spells.h"

enum {
    PAGE_LINES = 100
};

static ct_value get_variable(ct_run *run, const ct_value *args) {
    const char *part = ct_intrinsic_data(run);
    ct_value variables = state_part(run, part), value = ct_item(run, variables, args[0]);
    if (!is_undefined(value))
        return value;
    const char *what = ct_to_cstring(run, ct_format(run, "%s variable", part));
    return what ? ct_missing_key(run, variables, args[0], what) : failure();
}

/* A number may be kept as digits on one side only, and no number is a user of its own. */
static ct_value number_in(ct_run *run, ct_value record, const char *key) {
    ct_value tel = ct_get(run, record, key);
    return is_undefined(tel) || is_none(tel) ? nothing() : ct_to_string(run, tel);
}

static ct_value agent_summary(ct_run *run, ct_value agent) {
    static const char fields[][12] = {"id", "name", "description"};
    ct_value summary = ct_map(run);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        ct_value value = ct_get(run, agent, fields[i]);
        ct_set(run, summary, fields[i], is_undefined(value) ? nothing() : value);
    }
    return summary;
}

static ct_value available_agents(ct_run *run, bool with_own) {
    ct_value stored = state_part(run, "agents"),
             tel = number_in(run, state_part(run, "user"), "tel");
    ct_items agents = ct_is_list(stored) ? ct_items_of(run, stored) : (ct_items){0};
    ct_value available = ct_list(run);
    for (size_t i = 0; i < agents.count && spend(run, 32); i++) {
        ct_value agent = agents.values[i];
        if (string_is(ct_get(run, agent, "privacy"), "Public") ||
            (with_own && ct_equal(run, number_in(run, agent, "owner"), tel)))
            ct_append(run, available, agent_summary(run, agent));
    }
    return available;
}

static ct_value get_system_variable(ct_run *run, const ct_value *args) {
    ct_value variables = state_part(run, "system"), value = ct_item(run, variables, args[0]);
    if (!is_undefined(value))
        return value;
    bool with_own = string_is(args[0], "available_agents");
    if (with_own || string_is(args[0], "available_agents_public"))
        return available_agents(run, with_own);
    return ct_missing_key(run, variables, args[0], "system variable");
}

static bool store(ct_run *run, const char *part, ct_value name, ct_value value) {
    return ct_change(run, CT_SET, value, "*.*", make_string(part, strlen(part), 0), name);
}

static ct_value set_variable(ct_run *run, const ct_value *args) {
    const char *part = ct_intrinsic_data(run);
    return store(run, part, args[0], body_value(run, args[1])) ? nothing() : failure();
}

static ct_value set_and_show(ct_run *run, const ct_value *args) {
    return ct_failed(set_variable(run, args)) ? failure() : args[1];
}

static ct_value set_and_push(ct_run *run, const ct_value *args) {
    ct_value name = args[0];
    if (!ct_failed(set_variable(run, args)) &&
        (string_is(name, "show") || string_is(name, "show_main") || string_is(name, "list") ||
         string_is(name, "talk")))
        ct_event(run, "push", "name", name, "text",
                 ct_view_of(run, body_value(run, args[1]), CT_DISPLAY), NULL);
    return nothing();
}

static ct_value delete_variable(ct_run *run, const ct_value *args) {
    return ct_change(run, CT_REMOVE, ct_none(), "task.*", args[0]) ? nothing() : failure();
}

static ct_value page_name(ct_run *run, size_t number) {
    return ct_format(run, "parse_str_%zu", number);
}

static ct_value parse_str(ct_run *run, const ct_value *args) {
    ct_value text = body_value(run, args[0]);
    if (ct_failed(text))
        return text;
    size_t pages = 0;
    for (const char *at = text.as.bytes, *end = end_of(text); at < end && spend(run, PAGE_LINES);) {
        const char *start = at;
        for (int line = 0; line < PAGE_LINES && at < end; line++) {
            at = line_end(at, end);
            at += at < end;
        }
        store(run, "task", page_name(run, ++pages), less_last_newline(text, start, at));
    }
    /* The pages of an earlier, longer text must not pass for part of this one. */
    for (size_t stale = pages + 1; spend(run, 16); stale++) {
        ct_value name = page_name(run, stale);
        if (is_undefined(ct_item(run, state_part(run, "task"), name)))
            break;
        delete_variable(run, &name);
    }
    store(run, "task", LITERAL("parse_str_pages"), ct_integer((int64_t)pages));
    return nothing();
}

static const ct_intrinsic rows[] = {
    {SPELL("5.1", CT_IN_TEMPLATES, "get:task.*", "key", get_variable, "The task variable."),
     .data = "task"},
    {SPELL("5.2", CT_IN_TEMPLATES, "get:project.*", "key", get_variable, "The project variable."),
     .data = "project"},
    {PLACEHOLDER("5.3", "$get:project.*$", "key", get_variable, "The project variable."),
     .data = "project"},
    {SPELL("5.4", CT_IN_TEMPLATES, "get:system.*", "key", get_system_variable,
           "The system variable. Unless set, `available_agents_public` lists the public agents, "
           "and `available_agents` the user's own too.")},
    {SPELL("6.1", CT_AT_OUTPUT, "set:task.*", "key, body", set_variable,
           "Sets the task variable to the trimmed body."),
     .data = "task", .traits = CT_KEEPS_VIEWS},
    {SPELL("6.2", CT_AT_OUTPUT, "set:project.*", "key, body", set_and_push,
           "Sets the project variable; `show`, `show_main`, `list` and `talk` also give a `push` "
           "event."),
     .data = "project", .traits = CT_KEEPS_VIEWS},
    {SPELL("6.3", CT_IN_TEMPLATES, "bset:task.*", "key, body", set_variable,
           "Sets the task variable, for the rest of this template too."),
     .data = "task", .traits = CT_KEEPS_VIEWS},
    {SPELL("6.4", CT_AT_OUTPUT, "outbset:task.*", "key, body", set_and_show,
           "Sets the task variable, and gives the body."),
     .data = "task", .traits = CT_KEEPS_VIEWS},
    {SPELL("6.5", CT_AT_OUTPUT, "outbset:project.*", "key, body", set_and_show,
           "Sets the project variable, and gives the body."),
     .data = "project", .traits = CT_KEEPS_VIEWS},
    {SPELL("7.1", CT_AT_OUTPUT, "del", "var", delete_variable, "Removes the task variable."),
     .traits = CT_EVERYDAY},
    {SPELL("17.4", ANYWHERE, "parse_str", "body", parse_str,
           "Puts pages of 100 lines in the task variables `parse_str_1`, `parse_str_2`, …, and "
           "their number in `parse_str_pages`."),
     .traits = CT_KEEPS_VIEWS},
};
DEFINE_TABLE(ct_variable_spell_table, rows);
