/* `cantrip result`. */
#include <string.h>

#include "cli/cli.h"

static ct_value read_result(ct_run *run, const char *json) {
    if (json && strcmp(json, "-") != 0)
        return ct_parse_json(run, "the result", json, strlen(json));
    ct_text input = ct_read_file(run, "-", ct_run_limits(run)->data, "data");
    return input.bytes ? ct_parse_json(run, "<stdin>", input.bytes, input.length)
                       : ct_bare(CT_FAILED);
}

Status cli_result(Cli *cli) {
    const char *json = cli_operand(cli, 1), *error = cli->option[OPTION_ERROR];
    if (json && error)
        return cli_usage(cli, "give either JSON or --error, not both");
    ct_value result = error ? ct_none() : read_result(cli->run, json);
    if (ct_failed(result) ||
        !ct_hand_back_to(cli->run, cli->option[OPTION_ID], cli->operands[0], result, error))
        return cli_report(cli);
    return cli_print_result(cli);
}
