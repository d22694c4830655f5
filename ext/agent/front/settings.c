/* The settings of a run that has a state, and those of a reply. */
#include "ext/agent/effects.h"
#include "ext/agent/front/front.h"
#include "ext/chat/api/content.h"

/* In the order of the bits of ct_grant. */
static const char *const grants[] = {"write", "delete", "publish", "exec", "net", "agents", NULL};
static const char *const languages[] = {"zh", "en", NULL};

#define SETUP(field, its_kind) \
    .name = #field, .kind = (its_kind), .offset = offsetof(ct_setup, field)
static const Setting setup_table[] = {
    {SETUP(state, SETTING_VALUE)},
    {SETUP(conversation, SETTING_NAME)},
    {SETUP(project, SETTING_NAME)},
    {SETUP(run_id, SETTING_NAME)},
    {SETUP(node, SETTING_TEXT)},
    {SETUP(input, SETTING_TEXT)},
    {"allow", SETTING_BITS, offsetof(ct_setup, grants), .choices = grants},
    {SETUP(dry_run, SETTING_FLAG)},
    {SETUP(language, SETTING_WORD), .choices = languages},
    {SETUP(tools, SETTING_VALUE)},
    {SETUP(functions, SETTING_VALUE)},
    {SETUP(ticket, SETTING_VALUE)},
    {SETUP(budget, SETTING_COUNT), .least = 1, .most = INT32_MAX},
    {SETUP(budget_step, SETTING_COUNT), .least = 1, .most = INT32_MAX},
    {SETUP(request, SETTING_WORD), .choices = ct_api_names},
    {SETUP(messages, SETTING_FLAG)},
    {SETUP(answerable, SETTING_FLAG)},
    {SETUP(model_arguments, SETTING_VALUE)},
    {SETUP(segments, SETTING_FLAG)},
    {0},
};

/* A ticket names the node and the tools of the prompt that it came from. */
static void take_ticket(ct_run *run, ct_setup *setup) {
    setup->ticket =
        ct_parse_json(run, "the ticket", setup->ticket.as.bytes, size_of(setup->ticket));
    setup->node = ct_to_cstring(run, ct_get(run, setup->ticket, "node"));
    setup->tools = ct_get(run, setup->ticket, "tools");
}

/* Takes an input that is a list of parts, and gives the settings with their text in its place. */
static ct_value take_input_parts(ct_run *run, ct_setup *setup, ct_value settings) {
    ct_value input = ct_get(run, settings, "input");
    if (is_given(input))
        setup->input_parts = ct_undefined();
    if (!ct_is_list(input))
        return settings;
    setup->input_parts = ct_plain(run, input);
    ct_items parts = run->failed ? (ct_items){0} : ct_items_of(run, setup->input_parts);
    if (!run->failed && !ct_check_content_parts(run, parts) && is_recoverable(run)) {
        ct_recover(run);
        ct_value problem = ct_cstring(run, run->failure.message);
        return ct_fail_setting(run, CT_ERROR_SETTING, "input", "in {setting}, %.*s",
                               STRING_ARGS(problem));
    }
    settings = ct_map_copy(run, settings);
    ct_set(run, settings, "input", ct_words_of_parts(run, parts, false));
    return settings;
}

bool ct_configure_setup(ct_run *run, ct_value settings) {
    ct_setup *setup = ct_run_setup(run);
    settings = take_input_parts(run, setup, settings);
    if (run->failed || !ct_read_settings(run, setup_table, settings, setup))
        return false;
    if (setup->budget_step && !setup->budget)
        ct_fail_setting(run, CT_ERROR_SETTING, "budget_step", "{setting} needs %s",
                        ct_name_setting(run, "budget").text);
    /* The tools are read several times, and a host's objects are slower to read than a copy. */
    if (is_type(setup->tools, CT_OBJECT))
        setup->tools = ct_plain(run, setup->tools);
    if (is_string(setup->ticket))
        take_ticket(run, setup);
    return !run->failed;
}

/* ---- Replies ---- */

/* In the order of ct_reply_format, and of the bits of ct_reply_syntax. */
static const char *const formats[] = {"text", "openai", "responses", "anthropic", NULL};
static const char *const syntaxes[] = {"thinking", "spells", "commands", "none", NULL};

#define REPLY(field, its_kind) \
    .name = #field, .kind = (its_kind), .offset = offsetof(ct_reply_options, field)
static const Setting reply_table[] = {
    {REPLY(format, SETTING_CHOICE), .choices = formats},
    {REPLY(syntax, SETTING_BITS), .choices = syntaxes},
    {REPLY(thinking, SETTING_FLAG)},
    {REPLY(raw, SETTING_FLAG)},
    {REPLY(model_arguments, SETTING_VALUE)},
    {0},
};

bool ct_read_reply_options_sized(ct_run *run, ct_value settings, ct_reply_options *given,
                                 size_t size) {
    ct_reply_options options;
    copy_sized(&options, sizeof options, given, size);
    if (!ct_read_settings(run, reply_table, settings, &options))
        return false;
    /* No bits would mean the default, which is the opposite of an empty list. */
    if (!options.syntax && is_given(ct_get(run, settings, "syntax")))
        options.syntax = CT_READS_NOTHING;
    if (options.model && options.format != CT_FORMAT_TEXT)
        ct_fail_setting(run, CT_ERROR_SETTING, "format",
                        "%s reads the model's own text, so it takes no {setting}",
                        ct_name_setting(run, "model").text);
    /* The model's template renders on a run of its own, which cannot read a host's objects. */
    if (is_given(options.model_arguments))
        options.model_arguments = ct_plain(run, options.model_arguments);
    copy_sized(given, size, &options, sizeof options);
    return !run->failed;
}
