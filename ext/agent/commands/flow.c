/* The commands that talk, write variables and choose what runs next. None has a result. */
#include "ext/agent/rows.h"
#include "ext/agent/schema.h"
#include "runtime/unicode.h"

static ct_value done(const ct_run *run) {
    return run->failed ? failure() : ct_undefined();
}

static bool is_nothing(ct_value value) {
    return ct_type_of(value) <= CT_NONE || (is_string(value) && size_of(value) == 0);
}

static ct_value message_text(ct_run *run, ct_value message) {
    return is_string(message) ? message : ct_to_json(run, message);
}

static void add_talk(ct_run *run, ct_value receiver, ct_value message) {
    ct_value sender = ct_current_node(run), text = message_text(run, message);
    Map *talk = map_new(run, 4);
    struct tm now;
    if (!talk || !ct_local_time(run, &now))
        return;
    add_field(talk, LITERAL("from_role"), sender);
    add_field(talk, LITERAL("to_role"), receiver);
    add_field(talk, LITERAL("message"), text);
    add_field(talk, LITERAL("send_time"), ct_date_time(run, &now));
    if (!run->failed && ct_change(run, CT_APPEND, map_value(talk), "talks") &&
        string_is(receiver, "human"))
        ct_event(run, "message", "from", sender, "text", ct_view_of(run, text, CT_DISPLAY), NULL);
}

/* A node's name may be all digits, which without quotes read as a number. */
static ct_value node_name(ct_run *run, ct_value name, const char *what) {
    if (is_type(name, CT_INTEGER) || is_type(name, CT_BIG_INTEGER))
        return ct_to_string(run, name);
    if (!is_string(name) || size_of(trimmed(name)) == 0)
        return ct_fail(run, "%s must be the name of a role", what);
    return name;
}

static ct_value send(ct_run *run, ct_value receiver, ct_value message) {
    receiver = node_name(run, receiver, "the receiver");
    if (!run->failed)
        add_talk(run, receiver, message);
    return done(run);
}

static ct_value notify(ct_run *run, const ct_value *args) {
    return send(run, args[1], args[0]);
}

static ct_value send_message(ct_run *run, const ct_value *args) {
    return send(run, args[0], args[1]);
}

static ct_value terminate(ct_run *run, const ct_value *args) {
    if (!is_nothing(args[0]))
        add_talk(run, LITERAL("human"), args[0]);
    ct_change(run, CT_SET, ct_boolean(true), "terminated");
    return done(run);
}

/* `choice` is `{role, message}`, `role(name=, message=)`, or a name alone. */
static void assign(ct_run *run, ct_value choice) {
    if (string_is(ct_get(run, choice, "$call"), "role"))
        choice = ct_get(run, choice, "args");
    ct_value name = ct_is_mapping(choice) ? ct_get(run, choice, "role") : choice;
    name = node_name(run, is_undefined(name) ? ct_get(run, choice, "name") : name,
                     "the \"role\" of each of next_roles");
    ct_value message = ct_get(run, choice, "message");
    message = is_nothing(message) ? ct_undefined() : message_text(run, message);
    if (!run->failed && ct_hand_over(run, name, message) && !is_undefined(message))
        add_talk(run, name, message);
}

static ct_value assignment(ct_run *run, const ct_value *args) {
    ct_items choices = one_or_many(run, &args[0]);
    for (size_t i = 0; i < choices.count && !run->failed; i++)
        assign(run, choices.values[i]);
    return done(run);
}

/* The position of a declaration's setting among its choices, of which the first is the default. */
static size_t setting(ct_run *run, ct_value name, ct_value declaration, const char *key,
                      const char *const *choices) {
    ct_value value = ct_get(run, declaration, key);
    for (size_t i = 0; choices[i]; i++)
        if (ct_type_of(value) <= CT_NONE || string_is(value, choices[i]))
            return i;
    ct_fail_as(run, CT_ERROR_DATA, "the state's variables.%.*s.%s must be one of",
               STRING_ARGS(name), key);
    for (size_t i = 0; choices[i]; i++)
        ct_error_append(run, "%s \"%s\"", i ? "," : "", choices[i]);
    return 0;
}

static void write_one(ct_run *run, ct_value name, ct_value value, ct_value declaration) {
    static const char *const modes[] = {"overwrite", "append", "unique", NULL}, *const scopes[] = {
                                                                                    "space", "node",
                                                                                    NULL};
    static const ct_operation operations[] = {CT_SET, CT_APPEND, CT_APPEND_UNIQUE};
    ct_operation operation = operations[setting(run, name, declaration, "mode", modes)];
    bool is_own = !run->failed && setting(run, name, declaration, "scope", scopes);
    ct_items items = operation == CT_SET ? (ct_items){&value, 1} : one_or_many(run, &value);
    for (size_t i = 0; i < items.count && !run->failed; i++) {
        if (operation != CT_SET && is_nothing(items.values[i]))
            continue;
        if (is_own)
            ct_change(run, operation, items.values[i], "nodes.*.vars.*", ct_current_node(run),
                      name);
        else
            ct_change(run, operation, items.values[i], "space.*", name);
    }
}

static ct_value write_var(ct_run *run, const ct_value *args) {
    ct_value declarations = state_part(run, "variables");
    ct_entries variables = ct_entries_of(run, args[0]);
    for (size_t i = 0; i < variables.count && !run->failed; i++) {
        ct_value name = variables.values[i].key;
        write_one(run, name, variables.values[i].value,
                  is_undefined(declarations) ? declarations : ct_item(run, declarations, name));
    }
    return done(run);
}

// clang-format off
#define MESSAGE PROPERTY("message", A_STRING, "The text of the message")
#define RECEIVER PROPERTY("receiver", A_STRING, "A role's name, or human for the user")
#define CHOICE SCHEMA(PROPERTY("role", A_STRING, "Its name") "," MESSAGE, "\"role\"")

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_COMMAND, "notify", "message, receiver='human'", notify,
               "Sends a message, by default to the user. The flow goes on."),
     .traits = CT_BUILT_IN,
     .schema = SCHEMA(MESSAGE "," RECEIVER, "\"message\"")},
    {AGENT_ROW(CT_COMMAND, "send_message", "receiver, message", send_message,
               "Sends a message to a role, without making it run."),
     .traits = CT_BUILT_IN,
     .schema = SCHEMA(RECEIVER "," MESSAGE, "\"receiver\",\"message\"")},
    {AGENT_ROW(CT_COMMAND, "terminate", "message=''", terminate,
               "Ends the flow, with a last message to the user."),
     .traits = CT_BUILT_IN,
     .schema = SCHEMA(MESSAGE, "")},
    {AGENT_ROW(CT_COMMAND, "assignment", "next_roles", assignment,
               "Chooses the roles that run next: a list of `{role, message}`."),
     .traits = CT_BUILT_IN,
     .schema = SCHEMA(PROPERTY("next_roles", A_LIST_OF(CHOICE), "The roles, each with its task"),
                      "\"next_roles\"")},
    {AGENT_ROW(CT_COMMAND, "write_var", "**variables", write_var,
               "Stores each argument as a variable of that name."),
     .traits = CT_BUILT_IN,
     .schema = "{\"type\":\"object\",\"properties\":{},\"additionalProperties\":true}"},
};
// clang-format on
DEFINE_TABLE(ct_flow_command_table, rows);
