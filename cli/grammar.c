/* `cantrip grammar`. */
#include "cantrip_grammar.h"
#include "cli/cli.h"

static ct_value option_text(const Cli *cli, OptionId id) {
    return cli->option[id] ? ct_cstring(cli->run, cli->option[id]) : ct_undefined();
}

static ct_value grammar_of_model(Cli *cli) {
    ct_run *run = cli->run;
    if (!cli_load_chat(cli, cli->operands[0]))
        return ct_bare(CT_FAILED);
    ct_value arguments = cli_chat_arguments(cli);
    ct_value conversation = ct_failed(arguments) ? arguments : ct_read_data(run, cli->operands[1]);
    if (ct_failed(conversation))
        return conversation;
    if (cli->option[OPTION_TOOL_CHOICE])
        ct_set(run, arguments, "tool_choice", option_text(cli, OPTION_TOOL_CHOICE));
    return ct_chat_grammar(run, cli->chat, conversation, arguments,
                           option_text(cli, OPTION_GRAMMAR_SYNTAX));
}

Status cli_grammar(Cli *cli) {
    if (cli->operand_count != (cli->option[OPTION_TOOLS] ? 0 : 2))
        return cli_usage(cli,
                         "expected MODEL CONVERSATION; or, for commands in text, --tools FILE");
    if (!cli->option[OPTION_GRAMMAR_SYNTAX])
        return cli_usage(cli,
                         "expected --syntax lark, for llguidance, or --syntax gbnf, for llama.cpp");
    if (cli->option[OPTION_TOOLS])
        return cli_command_grammar(cli);
    if (cli->option[OPTION_THINKING])
        return cli_usage(cli, "--thinking goes with --tools; a model's own prompt shows that");
    return cli_print_mapping(cli, grammar_of_model(cli));
}
