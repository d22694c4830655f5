/* `cantrip call` and `cantrip tools`: the built-in commands, for native tool calling. */
#include <string.h>

#include "cantrip_grammar.h"
#include "cli/cli.h"

/* The operand is JSON itself, or names a file, since one argument of a program cannot be long. */
static ct_value read_arguments(const Cli *cli, const char *operand) {
    ct_run *run = cli->run;
    if (!operand || !*operand)
        return ct_map(run);
    char first = operand[strspn(operand, " \t\r\n")];
    ct_value args = first && strchr("{[\"", first)
                        ? ct_parse_json(run, "ARGS", operand, strlen(operand))
                        : ct_read_data(run, operand);
    if (ct_failed(args) || ct_is_mapping(args))
        return args;
    return ct_fail_as(run, CT_ERROR_DATA, "the arguments must be a JSON object, not %s",
                      ct_type_name(args));
}

Status cli_call(Cli *cli) {
    ct_value args = read_arguments(cli, cli_operand(cli, 1));
    if (ct_failed(args))
        return cli_report(cli);
    cli_catch_interrupts(cli);
    bool succeeded = ct_call_command(cli->run, cli->operands[0], args);
    cli_pass_on_interrupt();
    return succeeded ? cli_print_result(cli) : cli_report(cli);
}

typedef struct Tools {
    ct_run *run;
    ct_value list;
} Tools;

static void add_tool(void *data, const ct_intrinsic *row) {
    const Tools *tools = data;
    ct_run *run = tools->run;
    if (row->kind != CT_COMMAND)
        return;
    const char *schema = row->schema ? row->schema : "{\"type\":\"object\"}";
    ct_value function = ct_map(run), tool = ct_map(run);
    ct_set(run, function, "name", ct_cstring(run, row->name));
    ct_set(run, function, "description", ct_cstring(run, row->summary ? row->summary : ""));
    ct_set(run, function, "parameters", ct_parse_json(run, row->name, schema, strlen(schema)));
    ct_set(run, tool, "type", ct_cstring(run, "function"));
    ct_set(run, tool, "function", function);
    ct_append(run, tools->list, tool);
}

Status cli_tools(Cli *cli) {
    ct_run *run = cli->run;
    Tools tools = {run, ct_list(run)};
    ct_each_intrinsic(cli->engine, CT_DIALECT_AGENT, add_tool, &tools);
    ct_value values[] = {tools.list, ct_cstring(run, "function.name")};
    ct_value keyword = ct_cstring(run, "attribute");
    return cli_print_json(
        cli, ct_call_intrinsic(run, CT_FILTER, "sort", &(ct_arguments){values, 1, &keyword, 1}));
}

Status cli_command_grammar(Cli *cli) {
    static const OptionId options[] = {OPTION_GRAMMAR_SYNTAX, OPTION_TOOL_CHOICE, OPTION_THINKING};
    ct_value settings = cli_settings(cli, options, sizeof options / sizeof *options);
    if (ct_failed(settings))
        return cli_report(cli);
    ct_value tools = ct_read_data(cli->run, cli->option[OPTION_TOOLS]);
    if (ct_is_string(tools))
        tools =
            ct_fail_as(cli->run, CT_ERROR_DATA, "the tools must be a list of schemas and names");
    if (ct_failed(tools))
        return cli_report(cli);
    return cli_print_mapping(cli, ct_command_grammar(cli->run, tools, settings));
}
