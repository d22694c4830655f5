/* Completion for bash and zsh, from the tables in commands.h. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static bool has_choices(const Option *option) {
    return option->argument && strchr(option->argument, '|');
}

/* Prints text for use between single quotes, with some of its characters replaced by spaces. */
static void print_without(const char *text, const char *characters) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            putchar(strchr(characters, *text) ? ' ' : *text);
    }
}

static void print_bash(void) {
    puts("_cantrip() {\n    local words= last=${COMP_WORDS[COMP_CWORD]} "
         "before=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "    [[ $last == = ]] && last=\n    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD "
         "- 2]}\n"
         "    case $COMP_CWORD,${COMP_WORDS[1]},$before,$last in");
    fputs("    1,*) words='", stdout);
    for (int id = 0; id < COMMAND_COUNT; id++)
        printf("%s ", cli_commands[id].name);
    puts("--version' ;;");
    for (const Option *option = cli_options; option < cli_options + OPTION_COUNT; option++) {
        if (!has_choices(option))
            continue;
        printf("    *,--%s,*) words='", option->name);
        print_without(option->argument, "|");
        puts("' ;;");
    }
    for (int id = 0; id < COMMAND_COUNT; id++) {
        printf("    *,%s,*,-*) words='", cli_commands[id].name);
        for (const Option *option = cli_options; option < cli_options + OPTION_COUNT; option++)
            if (option->commands & 1U << id)
                printf("--%s ", option->name);
        puts("' ;;");
    }
    puts("    esac\n    COMPREPLY=($(compgen -W \"$words\" -- \"$last\"))\n}\ncomplete -o default "
         "-F _cantrip cantrip");
}

static void print_zsh_option(const Option *option) {
    printf(" \\\n        '*--%s%s[", option->name, option->argument ? "=" : "");
    print_without(option->summary, "[]");
    fputs(has_choices(option) ? "]: :(" : option->argument ? "]: :_files" : "]", stdout);
    if (has_choices(option))
        print_without(option->argument, "|");
    fputs(has_choices(option) ? ")'" : "'", stdout);
}

static void print_zsh(void) {
    fputs("#compdef cantrip\nif (( CURRENT == 2 )); then\n    local -a names=(", stdout);
    for (const Command *command = cli_commands; command < cli_commands + COMMAND_COUNT; command++) {
        printf("\n        '%s:", command->name);
        print_without(command->summary, "");
        putchar('\'');
    }
    puts(")\n    _describe command names\n    return\nfi\nshift words\n(( CURRENT-- ))\ncase "
         "$words[1] in");
    for (int id = 0; id < COMMAND_COUNT; id++) {
        printf("    %s) _arguments '*: :_files'", cli_commands[id].name);
        for (const Option *option = cli_options; option < cli_options + OPTION_COUNT; option++)
            if (option->commands & 1U << id)
                print_zsh_option(option);
        puts(" ;;");
    }
    puts("esac");
}

void cli_print_completion(const Cli *cli) {
    (cli_choice(cli, OPTION_COMPLETION) ? print_zsh : print_bash)();
}
