/* Spells about the run itself: who and when it is, what it asks of its caller, and what follows. */
#include "ext/agent/spells/spells.h"

/* The row's data is the part of the state. */
static ct_value state_value(ct_run *run, const ct_value *args) {
    const char *part = ct_intrinsic_data(run);
    ct_value value = state_part(run, part);
    return is_undefined(value) || is_none(value) ? ct_missing(run, "the state has no '%s'", part)
                                                 : value;
}

static ct_value node_name(ct_run *run, const ct_value *args) {
    return ct_current_node(run);
}

static ct_value current_time(ct_run *run, const ct_value *args) {
    static const char *const weekdays[][2] = {{"星期日", "Sunday"},   {"星期一", "Monday"},
                                              {"星期二", "Tuesday"},  {"星期三", "Wednesday"},
                                              {"星期四", "Thursday"}, {"星期五", "Friday"},
                                              {"星期六", "Saturday"}};
    struct tm local;
    if (!ct_local_time(run, &local) || !ct_write_value(run, ct_date_time(run, &local)))
        return failure();
    write_byte(run, ' ');
    write_text(run, ct_in_language(run, weekdays[local.tm_wday][0], weekdays[local.tm_wday][1]));
    return ct_written();
}

/* As text, since a state may hold it as a number; undefined if there is none. */
static ct_value user_tel(ct_run *run) {
    ct_value tel = ct_get(run, state_part(run, "user"), "tel");
    return is_undefined(tel) || is_none(tel) ? ct_undefined() : ct_to_string(run, tel);
}

static ct_value my_tel(ct_run *run, const ct_value *args) {
    ct_value tel = user_tel(run);
    return is_undefined(tel) ? ct_missing(run, "the state has no 'user.tel'") : tel;
}

static bool separates_phones(int32_t code) {
    return code == ',' || code == 0xff0c /* the full-width comma */ || is_space(code);
}

static ct_value access_control(ct_run *run, const ct_value *args) {
    ct_value tel = user_tel(run), phones = args[0];
    if (!is_string(tel) || size_of(tel) == 0)
        return ct_fail(run, "access is refused: the state has no 'user.tel'");
    for (const char *at = phones.as.bytes, *end = end_of(phones); at < end;) {
        const char *start = at, *stop = at;
        while (at < end && !separates_phones(utf8_next(&at)))
            stop = at;
        if (!spend(run, (size_t)(at - start)) || same_string(substring(phones, start, stop), tel))
            return nothing();
    }
    return ct_fail(run, "access is refused: this user is not among the allowed phones");
}

/* The row's data is the flag's name. */
static ct_value flag(ct_run *run, const ct_value *args) {
    ct_event(run, "flag", "name", ct_cstring(run, ct_intrinsic_data(run)), NULL);
    return nothing();
}

static ct_value raw_output(ct_run *run, const ct_value *args) {
    flag(run, args);
    if (!agent_of(run)->reply && run->options.stage == CT_PROMPT)
        ct_change(run, CT_SET, ct_boolean(true), "nodes.*.raw", ct_current_node(run));
    return nothing();
}

/* The row's data is the kind. */
static ct_value declare(ct_run *run, const ct_value *args) {
    ct_event(run, "declare", "kind", ct_cstring(run, ct_intrinsic_data(run)), "name", args[0],
             NULL);
    return nothing();
}

static ct_value go_to(ct_run *run, const ct_value *args) {
    ct_value node = trimmed(args[0]), text = body_value(run, args[1]);
    if (ct_hand_over(run, node, text))
        ct_event(run, "goto", "node", node, "text", text, NULL);
    return nothing();
}

static const ct_intrinsic rows[] = {
    {PLACEHOLDER("1.1", "{agent_name}", NULL, state_value, "The state's `agent`."),
     .data = "agent"},
    {PLACEHOLDER("1.2", "{node_name}", NULL, node_name, "The current node's name.")},
    {PLACEHOLDER("1.3", "{total_plan}", NULL, state_value, "The state's `plan`."), .data = "plan"},
    {SPELL("2.1", CT_IN_TEMPLATES, "current_time", NULL, current_time,
           "The local time: `2026-08-04 14:30:25 星期二`.")},
    {SPELL("2.2", CT_IN_TEMPLATES, "my_info", NULL, state_value, "The state's `user`, as JSON."),
     .data = "user"},
    {SPELL("2.3", CT_IN_TEMPLATES, "my_tel", NULL, my_tel, "The user's `tel`.")},
    {SPELL("5.14", CT_IN_TEMPLATES, "get:current_node.name", NULL, node_name,
           "The current node's name.")},
    {SPELL("12.1", CT_IN_TEMPLATES, "web_search_enable", NULL, flag,
           "Gives the `flag` event `web_search`."),
     .data = "web_search"},
    {SPELL("14.4", CT_IN_TEMPLATES, "show_to_mainagent", "agent_name", declare,
           "Gives a `declare` event of kind `agent`."),
     .data = "agent"},
    {SPELL("15.5", CT_IN_TEMPLATES, "mcp", "name", declare,
           "Gives a `declare` event of kind `mcp`."),
     .data = "mcp", .traits = CT_EVERYDAY},
    {SPELL("18.2", CT_AT_OUTPUT, "goto", "nodename, body", go_to,
           "Gives a `goto` event, adds the body to that node's inputs, and puts the node in "
           "`next`."),
     .traits = CT_EVERYDAY | CT_KEEPS_VIEWS},
    {SPELL("21.1", CT_IN_TEMPLATES, "access_control", "allowed_phones", access_control,
           "Fails the run unless the user's `tel` is exactly one of these, which commas or spaces "
           "separate.")},
    {SPELL("22.1", ANYWHERE, "raw_output", NULL, raw_output,
           "Gives the `flag` event `raw_output`. In a prompt it makes the node's next reply raw; "
           "in a reply, the rest is plain text."),
     .data = "raw_output", .form = CT_FORM_RAW},
    {SPELL("22.2", CT_IN_TEMPLATES, "no-thinking", NULL, flag,
           "Gives the `flag` event `no_thinking`."),
     .data = "no_thinking"},
};
DEFINE_TABLE(ct_flow_spell_table, rows);
