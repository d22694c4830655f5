/* --help and the manual page, from the tables in commands.h. */
#include <stdio.h>

#include "cli/cli.h"

#define PURPOSE "compile and render prompt templates for language models"
#define STATUSES                                                                 \
    "0 done; 1 an error in the template, the data or the run; 2 wrong usage;\n"  \
    "3 a reply, a batch or a table was processed, but some part of it failed;\n" \
    "4 bench --against found the new template slower.\n"

enum {
    COLUMN = 32
};

static void print_row(int used, const char *summary) {
    if (used >= COLUMN)
        putchar('\n');
    printf("%*s%s\n", used >= COLUMN ? COLUMN : COLUMN - used, "", summary);
}

static void print_overview(void) {
    puts("cantrip: " PURPOSE "\n\nUsage: cantrip COMMAND [OPTION]... [OPERAND]...\n\nCommands:");
    for (const Command *command = cli_commands; command < cli_commands + COMMAND_COUNT; command++)
        print_row(printf("  %-8s%s", command->name, command->operands), command->summary);
    fputs("\nExample:\n  echo 'Hello {{ name }}!' | cantrip render - -D name=world\n\n"
          "DATA is a JSON file, or a YAML one by its extension.\n"
          "'cantrip COMMAND --help' lists a command's options; 'cantrip --version' gives the "
          "version.\n\n"
          "Exit status:\n" STATUSES,
          stdout);
}

static int print_option(const Option *option, const char *dash) {
    int used = option->letter ? printf("%s%c, ", dash, option->letter) : 0;
    used += printf("%s%s%s", dash, dash, option->name);
    return used + (option->argument ? printf(" %s", option->argument) : 0);
}

static void print_command(CommandId id) {
    const Command *command = &cli_commands[id];
    printf("cantrip %s: %s\n\nUsage: cantrip %s [OPTION]... %s\n\nOptions:\n", command->name,
           command->summary, command->name, command->operands);
    for (const Option *option = cli_options; option < cli_options + OPTION_COUNT; option++) {
        if (!(option->commands & 1U << id))
            continue;
        int indent = printf("%*s", option->letter ? 2 : 6, "");
        print_row(indent + print_option(option, "-"), option->summary);
    }
}

static void print_manual(void) {
    printf(".TH CANTRIP 1 \"\" \"cantrip %s\"\n.SH NAME\ncantrip \\- " PURPOSE "\n"
           ".SH SYNOPSIS\n.B cantrip\nCOMMAND [OPTION]... [OPERAND]...\n.SH COMMANDS\n",
           ct_version());
    for (const Command *command = cli_commands; command < cli_commands + COMMAND_COUNT; command++)
        printf(".TP\n\\fB%s\\fR %s\n%s\n", command->name, command->operands, command->summary);
    puts(".SH OPTIONS");
    for (const Option *option = cli_options; option < cli_options + OPTION_COUNT; option++) {
        fputs(".TP\n\\fB", stdout);
        print_option(option, "\\-");
        printf("\\fR\n%s\n.br\nFor:", option->summary);
        for (int id = 0; id < COMMAND_COUNT; id++)
            if (option->commands & 1U << id)
                printf(" %s", cli_commands[id].name);
        putchar('\n');
    }
    fputs(".SH EXIT STATUS\n" STATUSES, stdout);
}

Status cli_help(Cli *cli) {
    CommandId id = cli->command;
    if (id == COMMAND_HELP && cli->operand_count &&
        cli_find_command(cli, cli->operands[0], &id) != STATUS_DONE)
        return STATUS_USAGE;
    if (cli->option[OPTION_MAN])
        print_manual();
    else if (cli->option[OPTION_COMPLETION])
        cli_print_completion(cli);
    else if (id == COMMAND_HELP && !cli->operand_count && !cli->option[OPTION_HELP])
        print_overview();
    else
        print_command(id);
    return STATUS_DONE;
}
