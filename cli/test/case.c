/* Running one case: its prompt, its expectations and its reply. */
#include <inttypes.h>

#include "cli/test/test.h"

enum {
    NOW = 1767323045, /* 2026-01-02 03:04:05 in UTC, which `cantrip test` makes the local time */
    SEED = 1,
};

/* ---- The fields ---- */

static bool is_count(ct_value value) {
    return ct_type_of(value) == CT_INTEGER && value.as.integer > 0;
}

static bool is_text_or_list(ct_value value) {
    return ct_is_string(value) || ct_is_list(value);
}

static bool is_text_or_mapping(ct_value value) {
    return ct_is_string(value) || ct_is_mapping(value);
}

static const struct {
    const char *name, *expected;
    bool (*fits)(ct_value value);
} known_fields[] = {
    {"data", "a mapping of variables", ct_is_mapping},
    {"state", "a mapping", ct_is_mapping},
    {"input", "text", ct_is_string},
    {"tools", "a list", ct_is_list},
    {"budget", "a number of tokens", is_count},
    {"request", "openai, responses or anthropic", ct_is_string},
    {"contains", "text, or a list of texts", is_text_or_list},
    {"lacks", "text, or a list of texts", is_text_or_list},
    {"max_tokens", "a number of tokens", is_count},
    {"reply", "text, or a chat API's answer", is_text_or_mapping},
};

static void check_field(ct_run *run, const char *name, ct_entry field) {
    ct_value names = ct_list(run), key = ct_to_string(run, field.key);
    for (size_t i = 0; i < sizeof known_fields / sizeof *known_fields; i++) {
        ct_append(run, names, ct_borrow_cstring(known_fields[i].name));
        if (!ct_string_is(key, known_fields[i].name))
            continue;
        if (ct_is_given(field.value) && !known_fields[i].fits(field.value))
            ct_fail_as(run, CT_ERROR_DATA, "in the case '%s', '%s' must be %s", name,
                       known_fields[i].name, known_fields[i].expected);
        return;
    }
    ct_items candidates = ct_items_of(run, names);
    ct_fail_as(run, CT_ERROR_DATA, "the case '%s' has the unknown field '%.*s'", name,
               CT_STRING_ARGS(key));
    ct_suggest_among(run, key, candidates);
}

bool test_check_fields(ct_run *run, const char *name, ct_value fields) {
    if (ct_is_given(fields) && !ct_is_mapping(fields))
        ct_fail_as(run, CT_ERROR_DATA, "the case '%s' must be a mapping, not %s", name,
                   ct_type_name(fields));
    ct_entries entries = ct_is_mapping(fields) ? ct_entries_of(run, fields) : (ct_entries){0};
    for (size_t i = 0; i < entries.count && !ct_has_failed(run); i++)
        check_field(run, name, entries.values[i]);
    return !ct_has_failed(run);
}

/* ---- Expectations ---- */

static void look_for(ct_run *run, ct_value complaints, ct_value text, ct_value wanted,
                     bool must_be_there) {
    ct_items items = {&wanted, ct_is_given(wanted)};
    if (ct_is_list(wanted))
        items = ct_items_of(run, wanted);
    for (size_t i = 0; i < items.count && !ct_has_failed(run); i++) {
        ct_value part = ct_to_string(run, items.values[i]);
        bool is_there =
            memmem(text.as.bytes, ct_text_of(text).length, part.as.bytes, ct_text_of(part).length);
        if (is_there != must_be_there)
            ct_append(run, complaints,
                      ct_format(run, "the prompt %s %.*s", is_there ? "contains" : "lacks",
                                CT_STRING_ARGS(ct_to_json(run, part))));
    }
}

static void check_expectations(ct_run *run, ct_value complaints, ct_value fields, ct_value result) {
    ct_value text = ct_get(run, result, "text");
    look_for(run, complaints, text, ct_get(run, fields, "contains"), true);
    look_for(run, complaints, text, ct_get(run, fields, "lacks"), false);
    int64_t tokens = ct_integer_at(run, result, "tokens");
    int64_t most = ct_integer_at(run, fields, "max_tokens");
    if (most && tokens > most)
        ct_append(run, complaints,
                  ct_format(run,
                            "the prompt has about %" PRId64 " tokens, and max_tokens is %" PRId64,
                            tokens, most));
}

/* ---- Running ---- */

/* No setting grants anything, and the state is in memory. */
static bool configure(ct_run *run, ct_value settings, ct_value state) {
    ct_set(run, settings, "now", ct_integer(NOW));
    ct_set(run, settings, "seed", ct_integer(SEED));
    ct_set(run, settings, "state", state);
    return ct_check_state(run, state) && ct_configure(run, settings);
}

/* Gives the prompt's result. */
static ct_value render(ct_run *run, const ct_template *compiled, ct_value fields) {
    ct_value state = ct_get(run, fields, "state"), data = ct_get(run, fields, "data");
    ct_value budget = ct_get(run, fields, "budget");
    /* Tokens are counted only under a budget. */
    if (!ct_is_given(budget) && ct_is_given(ct_get(run, fields, "max_tokens")))
        budget = ct_integer(INT32_MAX);
    ct_value settings = CT_RECORD_OF(
        run, "input", ct_get(run, fields, "input"), "tools", ct_get(run, fields, "tools"), "budget",
        budget, "request", ct_get(run, fields, "request"), "answerable", ct_boolean(true));
    if (!configure(run, settings, ct_is_given(state) ? state : ct_map(run)) ||
        !ct_render_prompt(run, compiled, ct_is_given(data) ? data : ct_undefined()))
        return ct_bare(CT_FAILED);
    return ct_result(run);
}

/* Gives the result of the case's reply to a prompt. */
static ct_value answer(ct_run *run, ct_value fields, ct_value prompt) {
    ct_value reply = ct_get(run, fields, "reply"), format = ct_none();
    if (ct_is_mapping(reply)) {
        format = ct_get(run, fields, "request");
        format = ct_is_given(format) ? format : ct_borrow_cstring("openai");
        reply = ct_to_json(run, reply);
    }
    ct_reply_options options = {0};
    if (!configure(run, CT_RECORD_OF(run, "ticket", ct_get(run, prompt, "ticket")),
                   ct_get(run, prompt, "state")) ||
        !ct_read_reply_options(run, CT_RECORD_OF(run, "format", format), &options))
        return ct_bare(CT_FAILED);
    if (ct_reply_begin(run, &options))
        ct_reply_feed(run, reply.as.bytes, ct_text_of(reply).length);
    return ct_reply_end(run, false) ? ct_result(run) : ct_bare(CT_FAILED);
}

static void write_prompt(ct_run *run, ct_value lines, ct_value result) {
    ct_value request = ct_get(run, result, "request");
    ct_text prompt = ct_text_of(ct_get(run, result, "prompt"));
    if (ct_is_given(request))
        test_write_value(run, lines, "request", request);
    else
        test_write_prompt(run, lines,
                          ct_parse_json(run, "the prompt", prompt.bytes, prompt.length));
    test_write_events(run, lines, "events of the prompt", ct_get(run, result, "events"));
}

static bool is_reported(const Project *project, ct_run *run, ct_value result) {
    Cli cli = project->cli;
    cli.run = run;
    if (ct_failed(result))
        cli_report(&cli);
    return ct_failed(result);
}

static bool run_on(const Project *project, ct_run *const *runs, const ct_template *compiled,
                   ct_value fields, ct_branches *branches, Outcome *outcome) {
    ct_run *run = project->cli.run;
    ct_value lines = ct_list(run);
    ct_watch_branches(runs[0], branches);
    ct_value prompt = render(runs[0], compiled, fields);
    if (is_reported(project, runs[0], prompt))
        return false;
    ct_note_branches(runs[0], branches);
    write_prompt(run, lines, prompt);
    if (ct_is_given(ct_get(run, fields, "reply"))) {
        ct_value reply = answer(runs[1], fields, prompt);
        if (is_reported(project, runs[1], reply))
            return false;
        test_write_text(run, lines, "reply", ct_get(run, reply, "display"));
        test_write_events(run, lines, "events of the reply", ct_get(run, reply, "events"));
    }
    *outcome = (Outcome){test_finish_snapshot(run, lines), ct_list(run)};
    check_expectations(run, outcome->complaints, fields, prompt);
    return !ct_has_failed(run);
}

bool test_run_case(const Project *project, const ct_template *compiled, ct_value fields,
                   ct_branches *branches, Outcome *outcome) {
    /* The reply reads the state that the prompt's run owns, so it needs another. */
    ct_run *runs[] = {cli_copy_run(&project->cli), cli_copy_run(&project->cli)};
    if (!runs[0] || !runs[1])
        ct_fail_as(project->cli.run, CT_ERROR_MEMORY, "out of memory");
    bool has_run = runs[0] && runs[1] && run_on(project, runs, compiled, fields, branches, outcome);
    ct_run_free(runs[1]);
    ct_run_free(runs[0]);
    return has_run;
}
