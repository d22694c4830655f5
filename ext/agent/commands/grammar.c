/* The grammar of a reply that has commands in its text. */
#include "cantrip_grammar.h"
#include "engine/settings.h"
#include "ext/agent/commands/syntax.h"
#include "ext/agent/conversation/offer.h"
#include "ext/chat/constraint/offer.h"
#include "ext/chat/constraint/values.h"

typedef struct GrammarSettings {
    ct_value syntax, tool_choice, parallel_tool_calls;
    bool thinking;
} GrammarSettings;

static const Setting setting_table[] = {
    {"syntax", SETTING_VALUE, .offset = offsetof(GrammarSettings, syntax)},
    {"tool_choice", SETTING_VALUE, .offset = offsetof(GrammarSettings, tool_choice)},
    {"parallel_tool_calls", SETTING_VALUE,
     .offset = offsetof(GrammarSettings, parallel_tool_calls)},
    {"thinking", SETTING_FLAG, .offset = offsetof(GrammarSettings, thinking)},
    {0},
};

/* ---- One command ---- */

static Term *key_term(Grammar *grammar, const Spelling *spelling, ct_value name) {
    if (is_string(name))
        return ct_key_term(grammar, ct_is_bare_key(name) ? NULL : spelling->quotings, name);
    CharacterSet letters = ct_set_of_ranges(grammar->run, "AZ__az");
    return CHOICE(grammar, ct_free_text(grammar, (FreeText){letters, 1, UNLIMITED, name, true}),
                  ct_key_term(grammar, spelling->quotings, name));
}

static Term *argument_term(Grammar *grammar, const MemberStyle *style, ct_value name,
                           Schema schema) {
    return SEQUENCE(
        grammar,
        JOINED(grammar, key_term(grammar, style->spelling, name), ct_one_character(grammar, '=')),
        ct_value_term(grammar, style->spelling, schema, JSON_ANY));
}

/* A command of any of the tools, from its name on. */
static Term *command_term(Grammar *grammar, ct_entries tools) {
    ct_run *run = grammar->run;
    Spelling *spelling = ct_json_spelling(grammar, false, ct_list(run));
    if (!spelling)
        return NULL;
    spelling->has_only_listed_keys = true;
    MemberStyle style = {argument_term, spelling->comma, spelling, NULL};
    Terms choices = {0};
    for (size_t i = 0; i < tools.count && !run->failed; i++) {
        ct_entry tool = tools.values[i];
        Term *head =
            JOINED(grammar, ct_text_term(grammar, tool.key), ct_one_character(grammar, '('));
        PUSH(run, choices,
             SEQUENCE(grammar, head, ct_arguments_term(grammar, &style, tool.key, tool.value)));
    }
    return ct_rule(grammar, "command",
                   SEQUENCE(grammar, ct_choice(grammar, choices.items, choices.count),
                            ct_text_term(grammar, LITERAL(")|>|"))));
}

/* ---- The reply ---- */

static Term *opener_after(Grammar *grammar, Term *before) {
    return JOINED(grammar, before, ct_text_term(grammar, LITERAL("command=|<|")));
}

typedef struct ThinkingTags {
    ct_run *run;
    ct_value names; /* a list */
} ThinkingTags;

static void add_if_thinking(void *data, const ct_intrinsic *row) {
    const ThinkingTags *tags = data;
    if (row->form == CT_FORM_THINKING)
        ct_append(tags->run, tags->names, ct_cstring(tags->run, row->name));
}

/* A list of signs: the starts of the tags with these names. */
static ct_value signs_of_tags(ct_run *run, ct_items names) {
    ct_value signs = ct_list(run);
    for (size_t i = 0; i < names.count; i++) {
        ct_append(run, signs, ct_format(run, "<%.*s", STRING_ARGS(names.values[i])));
        ct_append(run, signs, ct_format(run, "</%.*s", STRING_ARGS(names.values[i])));
    }
    return signs;
}

/* The thinking at a reply's start. It is closed, or no command after it would run. */
static Term *thinking_term(Grammar *grammar, ct_items names, bool is_open) {
    ct_run *run = grammar->run;
    Term *thought = ct_prose(grammar, signs_of_tags(run, names));
    Terms choices = {0};
    for (size_t i = 0; i < names.count && !run->failed; i++) {
        ct_value opener = ct_format(run, "<%.*s>", STRING_ARGS(names.values[i]));
        ct_value closer = ct_format(run, "</%.*s>\n", STRING_ARGS(names.values[i]));
        PUSH(run, choices,
             SEQUENCE(grammar, ct_text_term(grammar, is_open ? LITERAL("") : opener), thought,
                      ct_text_term(grammar, closer)));
    }
    Term *thinking = JOINED(grammar, ct_choice(grammar, choices.items, choices.count),
                            optional_term(grammar, ct_one_character(grammar, '\n')));
    return is_open ? thinking : optional_term(grammar, thinking);
}

/* `between` is what may stand between two commands. */
static Term *commands_after(Grammar *grammar, CallableTools callable, Term *start, Term *between) {
    Term *command = command_term(grammar, ct_entries_of(grammar->run, callable.tools));
    Term *next = SEQUENCE(grammar, opener_after(grammar, between), command);
    return SEQUENCE(grammar, opener_after(grammar, start), command,
                    ct_repeat(grammar, next, 0, callable.allows_several ? UNLIMITED : 0));
}

static Term *reply_term(Grammar *grammar, CallableTools callable, bool is_thinking) {
    ct_run *run = grammar->run;
    ThinkingTags tags = {run, ct_list(run)};
    ct_each_intrinsic(run->engine, CT_DIALECT_AGENT, add_if_thinking, &tags);
    ct_items names = ct_items_of(run, tags.names);
    Term *thinking = thinking_term(grammar, names, is_thinking);
    /* A small model that may write prose or open a thought often never comes to its command. */
    if (callable.is_required)
        return commands_after(grammar, callable, is_thinking ? thinking : empty_term(grammar),
                              ct_one_character(grammar, '\n'));
    /* Every way to open a command has one of these two signs in it. */
    ct_value signs = signs_of_tags(run, names);
    ct_append(run, signs, LITERAL("<|"));
    ct_append(run, signs, ct_cstring(run, "<｜"));
    Term *prose = ct_prose(grammar, signs), *start = JOINED(grammar, thinking, prose);
    return CHOICE(grammar, start,
                  SEQUENCE(grammar, commands_after(grammar, callable, start, prose), prose));
}

static ct_value read_tools(ct_run *run, ct_value given) {
    if (is_string(given)) {
        given =
            ct_get(run, ct_parse_json(run, "the prompt", given.as.bytes, size_of(given)), "tools");
        if (!is_given(given))
            return ct_fail_setting(
                run, CT_ERROR_DATA, "tools",
                "a grammar needs to know the tools, and this prompt was rendered "
                "without {setting}");
    }
    ct_value tools = ct_read_tools(run, given);
    ct_items items = ct_items_of(run, tools);
    for (size_t i = 0; i < items.count; i++)
        ct_check_command_name(run, ct_get(run, items.values[i], "name"), i + 1);
    return tools;
}

static ct_value make_grammar(ct_run *run, ct_value tools, const GrammarSettings *settings) {
    if (run->failed)
        return failure();
    CallableTools callable =
        ct_callable_tools(run, RECORD(run, "tools", tools, "tool_choice", settings->tool_choice,
                                      "parallel_tool_calls", settings->parallel_tool_calls));
    Grammar grammar = ct_start_grammar(run);
    Term *reply = reply_term(&grammar, callable, settings->thinking);
    return ct_print_grammar(&grammar, reply, settings->syntax);
}

ct_value ct_command_grammar(ct_run *run, ct_value tools, ct_value settings) {
    GrammarSettings read = {0};
    ct_value result = failure();
    run->failed |= ct_failed(tools);
    if (!run->failed && ct_read_settings(run, setting_table, settings, &read))
        result = make_grammar(run, read_tools(run, tools), &read);
    return report_outcome(run) ? result : failure();
}
