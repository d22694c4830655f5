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
    if (!cli->chat)
        return arguments;
    if (cli->option[OPTION_TRUST_DATA])
        ct_set(run, arguments, "trust_data", ct_boolean(true));
    if (cli->budget)
        ct_set(run, arguments, "budget", ct_integer((int64_t)cli->budget));
    if (cli->budget_step)
        ct_set(run, arguments, "budget_step", ct_integer((int64_t)cli->budget_step));
    ct_value format = cli->option[OPTION_REPLY_FORMAT]
                          ? ct_read_data(run, cli->option[OPTION_REPLY_FORMAT])
                          : ct_none();
    if (ct_failed(format))
        return format;
    if (cli->option[OPTION_REPLY_FORMAT])
        ct_set(run, arguments, "reply_format", format);
    return arguments;
}

ct_value cli_apply_chat(const Cli *cli, ct_run *run, ct_value conversation, ct_value arguments) {
    return ct_chat_apply(run, cli->chat, conversation, arguments,
                         cli->option[OPTION_SEGMENTS] ? CT_CHAT_SEGMENTS : CT_CHAT_TEXT, NULL);
}

Status cli_chat(Cli *cli) {
    if (!cli_load_chat(cli, cli->operands[0]))
        return cli_report(cli);
    ct_value conversation = ct_read_data(cli->run, cli->operands[1]);
    ct_value applied = ct_failed(conversation)
                           ? conversation
                           : cli_apply_chat(cli, cli->run, conversation, cli_chat_arguments(cli));
    if (ct_failed(applied) || !cli->option[OPTION_JSON])
        return cli_print_mapping(cli, applied);
    ct_value result = ct_result(cli->run);
    ct_entries entries = ct_entries_of(cli->run, applied);
    for (size_t i = 0; i < entries.count; i++)
        ct_put(cli->run, result, entries.values[i].key, entries.values[i].value);
    return cli_print_mapping(cli, result);
}
