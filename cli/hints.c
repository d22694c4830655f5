/* Hints for the slips that a newcomer makes on the command line. */
#include <stdio.h>
#include <string.h>

#include "cli/sources.h"

/* ---- Numbers that -D gave as text ---- */

/* Whether an option is `-D NAME=5`, which gives text that looks like a number. */
static bool defines_digits(const Given *given) {
    if (given->id != OPTION_DEFINE)
        return false;
    const char *text = strchr(given->argument, '=') + 1;
    return text[-2] != ':' && strpbrk(text, "0123456789") && !text[strspn(text, "-.0123456789")];
}

static void explain_digits(const Cli *cli) {
    for (const Given *given = cli->given; given < cli->given + cli->given_count; given++) {
        if (!defines_digits(given))
            continue;
        const char *equals = strchr(given->argument, '=');
        fprintf(stderr, "cantrip: note: -D %s gives text; for a number, write -D %.*s:%s\n",
                given->argument, (int)(equals - given->argument), given->argument, equals);
    }
}

void cli_hint_after_failure(const Cli *cli) {
    if (strstr(ct_last_error(cli->run)->message, " str"))
        explain_digits(cli);
}

/* ---- Slips that the data gives away ---- */

/* Studying a template takes longer than rendering it, so this first looks for a reason to. */
static bool may_have_slips(const Cli *cli) {
    for (size_t i = 0; i < cli->given_count; i++)
        if (defines_digits(&cli->given[i]))
            return true;
    const char *start = cli->source.bytes, *end = start + cli->source.length;
    for (const char *at = start; (at = memchr(at, '{', (size_t)(end - at))) && at + 1 < end;
         at += 2)
        if (!strchr("{%#\"'\n}", at[1]))
            return true;
    return false;
}

void cli_hint_at_slips(const Cli *cli, ct_value data) {
    ct_run *run = cli->source.bytes && may_have_slips(cli) ? cli_copy_run(cli) : NULL;
    if (!run)
        return;
    ct_value result =
        ct_check(run, cli->source_name, cli->source, &cli->options, data, ct_undefined());
    ct_items warnings = ct_failed(result) ? (ct_items){0} : ct_items_at(run, result, "warnings");
    bool has_number = false;
    for (size_t i = 0; i < warnings.count; i++) {
        ct_value code = ct_get(run, warnings.values[i], "code");
        bool is_number = ct_string_is(code, "number-as-text");
        if (is_number || ct_string_is(code, "single-braces"))
            cli_print_problem(run, warnings.values[i], "warning");
        has_number |= is_number;
    }
    ct_run_free(run);
    if (has_number)
        explain_digits(cli);
}

/* ---- Files in the wrong place ---- */

bool cli_is_named_as_data(const char *path) {
    return cli_has_extension(path, ".json") || cli_has_extension(path, ".jsonl") ||
           cli_has_extension(path, ".yaml") || cli_has_extension(path, ".yml");
}

/* ---- A chat API's answer that was read as text ---- */

void cli_hint_at_format(const char *start) {
    static const struct {
        const char *format, *mark, *other_mark;
    } answers[] = {
        {"openai", "\"choices\"", "\"message\""},
        {"openai", "\"choices\"", "\"delta\""},
        {"responses", "\"response.created\"", "\"type\""},
        {"responses", "\"response\"", "\"object\""},
        {"anthropic", "\"message_start\"", "\"type\""},
        {"anthropic", "\"assistant\"", "\"msg_"},
        {"anthropic", "\"content\"", "\"stop_reason\""},
    };
    start += strspn(start, "\xEF\xBB\xBF \t\r\n");
    if (*start != '{' && strncmp(start, "data:", 5) != 0 && strncmp(start, "event:", 6) != 0)
        return;
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        if (!strstr(start, answers[i].mark) || !strstr(start, answers[i].other_mark))
            continue;
        fprintf(stderr,
                "cantrip: warning: this looks like a chat API's answer, but was read as plain "
                "text; add --format %s, or --format text if that was meant\n",
                answers[i].format);
        return;
    }
}
