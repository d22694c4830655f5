/* `cantrip chat`. */
#include "cli/cli.h"

bool cli_load_chat(Cli *cli, const char *path) {
    cli->source_name = path;
    return (cli->chat = ct_chat_new(cli->run, path, ct_read_chat_config(cli->run, path))) != NULL;
}

ct_value cli_chat_arguments(const Cli *cli) {
    ct_run *run = cli->run;
    ct_value arguments = cli_load_data(cli, NULL);
    if (ct_failed(arguments))
        return arguments;
    if (cli->option[OPTION_GENERATION_PROMPT])
        ct_set(run, arguments, "add_generation_prompt", ct_boolean(true));
    if (cli->option[OPTION_CONTINUE])
        ct_set(run, arguments, "continue_final_message", ct_boolean(true));
    if (cli->option[OPTION_TEMPLATE])
        ct_set(run, arguments, "chat_template", ct_cstring(run, cli->option[OPTION_TEMPLATE]));
    return arguments;
}

Status cli_chat(Cli *cli) {
    if (!cli_load_chat(cli, cli->operands[0]))
        return cli_report(cli);
    ct_value conversation = ct_read_data(cli->run, cli->operands[1]);
    ct_text text = ct_failed(conversation)
                       ? (ct_text){0}
                       : ct_chat_render(cli->run, cli->chat, conversation, cli_chat_arguments(cli));
    if (!text.bytes)
        return cli_report(cli);
    cli->text_length = text.length;
    return cli_print_result(cli);
}
