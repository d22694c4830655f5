/* `cantrip compose`. */
#include <string.h>

#include "cli/cli.h"

static Status print_list(const Cli *cli, ct_value fragments) {
    ct_run *run = cli->run;
    if (cli->option[OPTION_JSON])
        return cli_print_json(cli, fragments);
    ct_items rows = ct_items_of(run, fragments);
    ct_value lines = ct_list(run);
    for (const ct_value *row = rows.values; row && row < rows.values + rows.count; row++) {
        ct_value number = ct_get(run, *row, "number"), summary = ct_get(run, *row, "summary");
        ct_append(run, lines,
                  ct_format(run, "%2.*s  %-8.*s %.*s%s\n",
                            CT_STRING_ARGS(ct_truth(run, number) ? number : ct_cstring(run, "")),
                            CT_STRING_ARGS(ct_get(run, *row, "layer")),
                            CT_STRING_ARGS(ct_get(run, *row, "path")),
                            ct_truth(run, ct_get(run, *row, "empty")) ? " (empty, so switched off)"
                                                                      : ""));
        if (ct_truth(run, summary))
            ct_append(run, lines, ct_format(run, "%13s%.*s\n", "", CT_STRING_ARGS(summary)));
        ct_items hidden = ct_items_of(run, ct_get(run, *row, "hides"));
        for (size_t i = 0; i < hidden.count; i++)
            ct_append(run, lines,
                      ct_format(run, "%13shides %.*s\n", "", CT_STRING_ARGS(hidden.values[i])));
    }
    return cli_print_value(cli, ct_join(run, lines, ""));
}

Status cli_compose(Cli *cli) {
    const char *const *option = cli->option;
    ct_layers layers = {
        .builtin = option[OPTION_BUILTIN],
        .local = option[OPTION_LOCAL],
        .global = option[OPTION_GLOBAL],
        .project = option[OPTION_PROJECT_LAYER],
        .home = option[OPTION_HOME],
        .workspace = option[OPTION_WORKSPACE],
        .fragment = option[OPTION_FRAGMENT],
        .options = option[OPTION_DIALECT] ? &cli->options : NULL,
        .size = sizeof layers,
        .subagent = option[OPTION_SUBAGENT],
    };
    if (option[OPTION_LIST] && layers.subagent)
        return cli_usage(cli, "--list shows the numbered fragments, so it takes no --subagent");
    if (option[OPTION_LIST]) {
        ct_value fragments = ct_list_fragments(cli->run, &layers);
        if (ct_failed(fragments))
            return cli_report(cli);
        cli_report_events(cli, false);
        return print_list(cli, fragments);
    }
    ct_value data = cli_load_data(cli, cli_operand(cli, 0));
    if (ct_failed(data) || (option[OPTION_INCLUDE] && !cli_open_folders(cli, ".")))
        return cli_report(cli);
    if (!cli_has_extension(option[OPTION_OUTPUT], ".ctb"))
        return ct_compose(cli->run, &layers, data) ? cli_print_result(cli) : cli_report(cli);
    ct_text bundle = ct_compose_bundle(cli->run, &layers, data);
    if (!bundle.bytes)
        return cli_report(cli);
    cli_report_events(cli, false);
    return cli_print(cli, bundle);
}
