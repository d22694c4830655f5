/* Reading the command line. */
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "cli/cli.h"

/* getopt's number for the first long option, clear of all letters. */
enum {
    FIRST_LONG = 256
};

const Command cli_commands[COMMAND_COUNT] = {
#define X(id, name, operands, least, most, summary) \
    {#name, operands, summary, least, most, cli_##name},
    COMMANDS(X)
#undef X
};

const Option cli_options[OPTION_COUNT] = {
#define X(id, name, letter, argument, commands, summary) \
    {name, argument, summary, commands, letter},
    OPTIONS(X)
#undef X
};

Status cli_usage(const Cli *cli, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("cantrip: error: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    if (cli->command < COMMAND_COUNT)
        fprintf(stderr, "\nSee 'cantrip %s --help'.\n", cli_commands[cli->command].name);
    else
        fputs("\nSee 'cantrip --help'.\n", stderr);
    return STATUS_USAGE;
}

static Status refuse_word(Cli *cli, const char *what, const char *word, ct_value known) {
    ct_value wanted = ct_string(cli->run, word, strcspn(word, "="));
    ct_items names = ct_items_of(cli->run, known);
    ct_fail(cli->run, "unknown %s '%s'", what, word);
    ct_suggest_among(cli->run, wanted, names);
    return cli_usage(cli, "%s", ct_last_error(cli->run)->message);
}

Status cli_find_command(Cli *cli, const char *name, CommandId *command) {
    ct_value known = ct_list(cli->run);
    for (int id = 0; id < COMMAND_COUNT; id++) {
        if (strcmp(name, cli_commands[id].name) == 0) {
            *command = (CommandId)id;
            return STATUS_DONE;
        }
        ct_append(cli->run, known, ct_cstring(cli->run, cli_commands[id].name));
    }
    return refuse_word(cli, "command", name, known);
}

static bool applies(const Cli *cli, int id) {
    return cli_options[id].commands & 1U << cli->command;
}

static Status refuse_option(Cli *cli, const char *word) {
    if (optopt >= FIRST_LONG)
        return cli_usage(cli, "--%s takes no argument", cli_options[optopt - FIRST_LONG].name);
    if (optopt)
        return cli_usage(cli, "unknown option '-%c'", optopt);
    ct_value known = ct_list(cli->run);
    for (int id = 0; id < OPTION_COUNT; id++)
        if (applies(cli, id))
            ct_append(cli->run, known, ct_format(cli->run, "--%s", cli_options[id].name));
    return refuse_word(cli, "option", word, known);
}

/* The position of a word among "a|b|c", or -1. */
static int position_among(const char *choices, const char *word) {
    for (int position = 0; *choices; position++) {
        size_t length = strcspn(choices, "|");
        if (strlen(word) == length && strncmp(choices, word, length) == 0)
            return position;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

int cli_choice(const Cli *cli, OptionId id) {
    return cli->option[id] ? position_among(cli_options[id].argument, cli->option[id]) : 0;
}

/* No template could read a variable named `user.name`. Plain fragments can, as they only replace.
 */
static Status refuse_dotted_name(const Cli *cli, const char *definition) {
    int name_length = (int)strcspn(definition, ".:=");
    if (definition[name_length] != '.' || cli->command == COMMAND_COMPOSE)
        return STATUS_DONE;
    const char *member = definition + name_length + 1;
    return cli_usage(cli,
                     "-D sets a whole variable, so its name cannot have a dot; write "
                     "-D '%.*s:={\"%.*s\": …}', or give a data file",
                     name_length, definition, (int)strcspn(member, ".:="), member);
}

static Status take_option(Cli *cli, int found) {
    int id = found >= FIRST_LONG ? found - FIRST_LONG : 0;
    while (found < FIRST_LONG && (cli_options[id].letter != found || !applies(cli, id)))
        id++;
    const Option *option = &cli_options[id];
    cli->option[id] = optarg ? optarg : "";
    cli->given[cli->given_count++] = (Given){(OptionId)id, cli->option[id]};
    if (option->argument && strchr(option->argument, '|') && cli_choice(cli, (OptionId)id) < 0)
        return cli_usage(cli, "--%s takes %s, not '%s'", option->name, option->argument, optarg);
    if (id == OPTION_DEFINE && (!strchr(cli->option[id], '=') || strspn(cli->option[id], ":=")))
        return cli_usage(cli, "-D takes NAME=TEXT or NAME:=JSON, not '%s'", optarg);
    return id == OPTION_DEFINE ? refuse_dotted_name(cli, cli->option[id]) : STATUS_DONE;
}

static Status read_options(Cli *cli, int argc, char **argv) {
    struct option longs[OPTION_COUNT + 1] = {0}, *next_long = longs;
    char letters[OPTION_COUNT * 2 + 2] = ":", *next_letter = letters + 1;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &cli_options[id];
        if (!applies(cli, id))
            continue;
        *next_long++ =
            (struct option){option->name, option->argument != NULL, NULL, FIRST_LONG + id};
        if (option->letter)
            next_letter +=
                sprintf(next_letter, "%c%s", option->letter, option->argument ? ":" : "");
    }
    Status status = STATUS_DONE;
    for (int found;
         status == STATUS_DONE && (found = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        if (found == ':')
            return cli_usage(cli, "%s needs an argument", argv[optind - 1]);
        status = found == '?' ? refuse_option(cli, argv[optind - 1]) : take_option(cli, found);
    }
    cli->operands = argv + optind;
    cli->operand_count = argc - optind;
    return status;
}

Status cli_read_arguments(Cli *cli, int argc, char **argv) {
    if (argc < 2)
        return cli_usage(cli, "no command was given");
    if (strcmp(argv[1], "--version") == 0) {
        printf("cantrip %s\n", ct_version());
        return STATUS_DONE;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    Status status = cli_find_command(cli, wants_help ? "help" : argv[1], &cli->command);
    if (status != STATUS_DONE || (status = read_options(cli, argc - 1, argv + 1)) != STATUS_DONE)
        return status;
    const Command *command = &cli_commands[cli->command];
    if (!cli->option[OPTION_HELP] &&
        (cli->operand_count < command->least || cli->operand_count > command->most))
        return cli_usage(cli, "expected: cantrip %s %s", command->name, command->operands);
    return STATUS_DONE;
}

static Status apply_limits(Cli *cli) {
    static const OptionId limits[] = {OPTION_MAX_SOURCE, OPTION_MAX_DATA,  OPTION_MAX_NESTING,
                                      OPTION_MAX_DEPTH,  OPTION_MAX_STEPS, OPTION_MAX_MEMORY,
                                      OPTION_MAX_REPLY,  OPTION_MAX_FILE,  OPTION_MAX_PROGRAMS,
                                      OPTION_MAX_SECONDS};
    const struct {
        OptionId id;
        uint64_t *count, most;
    } counts[] = {
        {OPTION_CHUNK, &cli->chunk, 1 << 30},
        {OPTION_THREADS, &cli->threads, MOST_THREADS},
        {OPTION_BUDGET, &cli->budget, INT32_MAX},
        {OPTION_BUDGET_STEP, &cli->budget_step, INT32_MAX},
    };
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        OptionId id = counts[i].id;
        if (cli->option[id])
            *counts[i].count = cli_read_count(cli, id);
        if (*counts[i].count > counts[i].most)
            return cli_usage(cli, "--%s takes a whole number up to %llu, not '%s'",
                             cli_options[id].name, (unsigned long long)counts[i].most,
                             cli->option[id]);
    }
    if (!ct_configure(cli->run, cli_settings(cli, limits, sizeof limits / sizeof *limits)))
        return cli_report(cli);
    return STATUS_DONE;
}

static Status apply_clock(const Cli *cli) {
    const char *text = cli->option[OPTION_NOW];
    if (!text)
        return STATUS_DONE;
    struct tm moment = {.tm_isdst = -1};
    const char *rest = strptime(text, "%Y-%m-%d", &moment);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = strptime(rest + 1, "%H:%M:%S", &moment);
    int day = moment.tm_mday;
    time_t seconds = mktime(&moment); /* which turns February 30 into a day of March */
    if (!rest || *rest || moment.tm_mday != day)
        return cli_usage(cli, "--now takes a time such as 2026-08-04T14:30:25, not '%s'", text);
    ct_set_now(cli->run, seconds);
    return STATUS_DONE;
}

Status cli_apply_syntax(const Cli *cli) {
    static const char *const newlines[] = {"\n", "\r\n", "\r"};
    const char *const *option = cli->option;
    for (int id = OPTION_BLOCK_START; id <= OPTION_NEWLINE; id++)
        if (option[id] && cli->options.dialect != CT_DIALECT_JINJA)
            return cli_usage(cli, "--%s needs --dialect jinja", cli_options[id].name);
    ct_syntax syntax = {option[OPTION_BLOCK_START],
                        option[OPTION_BLOCK_END],
                        option[OPTION_VARIABLE_START],
                        option[OPTION_VARIABLE_END],
                        option[OPTION_COMMENT_START],
                        option[OPTION_COMMENT_END],
                        option[OPTION_LINE_STATEMENT],
                        option[OPTION_LINE_COMMENT],
                        newlines[cli_choice(cli, OPTION_NEWLINE)]};
    return ct_set_syntax(cli->engine, &syntax)
               ? STATUS_DONE
               : cli_usage(cli,
                           "no delimiter can be empty, and the three that open a tag must differ");
}

bool cli_applies_model(const Cli *cli) {
    const char *work = cli->option[OPTION_WORK];
    return (1U << cli->command & APPLIES) || cli->option[OPTION_CHAT] ||
           (work && (strcmp(work, "chat") == 0 || strcmp(work, "parse") == 0));
}

bool cli_read_language(Cli *cli) {
    static const OptionId language[] = {
        OPTION_DIALECT,       OPTION_STAGE,        OPTION_STRICT,    OPTION_TRIM_BLOCKS,
        OPTION_LSTRIP_BLOCKS, OPTION_KEEP_NEWLINE, OPTION_AUTOESCAPE};
    ct_value settings = cli_settings(cli, language, sizeof language / sizeof *language);
    return ct_read_options(cli->run, settings, &cli->options);
}

Status cli_apply_options(Cli *cli) {
#ifdef CT_HAS_AGENT
    const ct_dialect usual = CT_DIALECT_AGENT;
#else
    const ct_dialect usual = CT_DIALECT_JINJA;
    if (cli->option[OPTION_BUDGET] && !cli_applies_model(cli))
        return cli_usage(cli, "this build has no agent language, so --budget is only for chat");
#endif
    cli->options = (ct_options){.dialect = usual, .unoptimized = cli->option[OPTION_UNOPTIMIZED]};
    if (!cli_read_language(cli))
        return cli_report(cli);
    /* Silently ignoring one of these would give text that the user did not ask for. */
    for (int id = OPTION_DIALECT; cli->option[OPTION_BUNDLE] && id <= OPTION_INCLUDE; id++)
        if (cli->option[id])
            return cli_usage(cli,
                             "--%s does not go with --bundle, whose templates are already compiled",
                             cli_options[id].name);
    Status status = cli_apply_syntax(cli);
    status = status == STATUS_DONE ? apply_limits(cli) : status;
    bool has_model = cli_applies_model(cli) || cli->option[OPTION_MODEL];
    for (int id = OPTION_REPLY_FORMAT; !has_model && id <= OPTION_TRUST_DATA; id++)
        if (cli->option[id])
            return cli_usage(cli, "--%s needs a model's chat template", cli_options[id].name);
    if (status == STATUS_DONE && (cli->option[OPTION_BUDGET] || cli->option[OPTION_BUDGET_STEP]) &&
        !cli->budget)
        return cli_usage(cli,
                         "--budget takes a number of tokens from 1, and --budget-step needs it");
    return status == STATUS_DONE ? apply_clock(cli) : status;
}
