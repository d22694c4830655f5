/* `cantrip prefix`. */
#include "cli/cli.h"

static Status print_for_people(const Cli *cli, size_t shared, size_t first, ct_value parting) {
    ct_run *run = cli->run;
    ct_value lines = ct_list(run), expression = ct_get(run, parting, "expression"),
             source = ct_get(run, parting, "source");
    ct_append(run, lines,
              ct_format(run,
                        "%zu of the first prompt's %zu bytes (%zu%%) are a prefix of the second.\n",
                        shared, first, first ? shared * 100 / first : 100));
    if (!ct_is_mapping(parting))
        return cli_print_value(cli, ct_join(run, lines, ""));
    ct_append(run, lines,
              ct_format(run, "%.*s:%d:%d: they part ",
                        CT_STRING_ARGS(ct_get(run, parting, "template")),
                        (int)ct_get(run, parting, "line").as.integer,
                        (int)ct_get(run, parting, "column").as.integer));
    ct_append(run, lines,
              ct_truth(run, expression)
                  ? ct_format(run, "at %.*s\n", CT_STRING_ARGS(expression))
                  : ct_cstring(run, ct_string_is(ct_get(run, parting, "origin"), "data")
                                        ? "in data\n"
                                        : "where a branch or a loop goes another way\n"));
    if (ct_truth(run, source))
        ct_append(run, lines, ct_format(run, "  %.*s\n", CT_STRING_ARGS(source)));
    ct_append(run, lines,
              ct_format(run, "  first goes on:  %.*s\n  second goes on: %.*s\n",
                        CT_STRING_ARGS(ct_to_json(run, ct_get(run, parting, "first"))),
                        CT_STRING_ARGS(ct_to_json(run, ct_get(run, parting, "second")))));
    return cli_print_value(cli, ct_join(run, lines, ""));
}

Status cli_prefix(Cli *cli) {
    ct_run *run = cli->run;
    ct_value first = cli_load_template(cli, cli->operands[0]) ? cli_load_data(cli, cli->operands[1])
                                                              : ct_bare(CT_FAILED),
             second = ct_failed(first) ? first : cli_load_data(cli, cli->operands[2]);
    ct_value result = ct_failed(second) ? second
                                        : ct_compare_prompts(run, cli->compiled, first, second,
                                                             cli->option[OPTION_NOW]);
    if (ct_failed(result))
        return cli_report(cli);
    if (cli->option[OPTION_JSON])
        return cli_print_json(cli, result);
    return print_for_people(cli, (size_t)ct_get(run, result, "shared").as.integer,
                            (size_t)ct_get(run, result, "first").as.integer,
                            ct_get(run, result, "parting"));
}
