/* `cantrip render` and `cantrip disasm`. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

/* Has the prompt sent through the chat template of --model. */
static bool set_model(Cli *cli) {
    if (!cli_load_chat(cli, cli->option[OPTION_MODEL]))
        return false;
    ct_run *run = cli->run;
    ct_value settings = cli_settings(cli, &(OptionId){OPTION_SEGMENTS}, 1);
    ct_run_setup(run)->model = cli->chat;
    return ct_set(run, settings, "model_arguments", cli_chat_arguments(cli)) &&
           ct_configure(run, settings);
}

static Status report_bad_data(const Cli *cli, const char *path) {
    Status status = cli_report(cli);
    if (path && cli_is_named_as_data(cli->operands[0]) && !cli_is_named_as_data(path))
        fputs("cantrip: note: the template comes first, and then the data\n", stderr);
    return status;
}

Status cli_render(Cli *cli) {
    const char *data_path = cli_operand(cli, 1);
    if (data_path && cli->option[OPTION_DATA])
        return cli_usage(cli, "DATA and --data do not go together");
    if (!data_path)
        data_path = cli->option[OPTION_DATA];
    if (data_path && strcmp(data_path, "-") == 0 && strcmp(cli->operands[0], "-") == 0)
        return cli_usage(cli, "only one of TEMPLATE and DATA can be standard input");
    if (cli->option[OPTION_MODEL] && (cli->option[OPTION_REQUEST] || cli->option[OPTION_VIEW]))
        return cli_usage(
            cli, "--model prints the model's own prompt, so it takes no --request or --view");
    if ((cli->option[OPTION_MODEL] && !set_model(cli)) || !cli_load_template(cli, cli->operands[0]))
        return cli_report(cli);
    ct_value data = cli_load_data(cli, data_path);
    if (ct_failed(data))
        return report_bad_data(cli, data_path);
    cli_catch_interrupts(cli);
    bool succeeded = ct_render_prompt(cli->run, cli->compiled, data);
    cli_pass_on_interrupt();
    if (!succeeded) {
        Status status = cli_report(cli);
        cli_hint_after_failure(cli);
        return status;
    }
    cli_hint_at_slips(cli, data);
    return cli_print_result(cli);
}

static Status list_bundle(Cli *cli, const char *path) {
    ct_run *run = cli->run;
    cli->bundle = ct_bundle_file_open(run, path);
    ct_value names =
        cli->bundle ? ct_bundle_names(run, ct_bundle_of(cli->bundle)) : ct_bare(CT_FAILED);
    if (ct_failed(names))
        return cli_report(cli);
    ct_items items = ct_items_of(run, names);
    ct_value parts = ct_list(run);
    for (size_t i = 0; i < items.count; i++) {
        const char *name = ct_to_cstring(run, items.values[i]);
        ct_template *compiled = name ? ct_bundle_load(run, ct_bundle_of(cli->bundle), name) : NULL;
        if (!compiled)
            return cli_report(cli);
        ct_append(run, parts, ct_format(run, "%s== %s\n", i ? "\n" : "", name));
        ct_append(run, parts, ct_disassemble(run, compiled));
        ct_template_release(compiled);
    }
    return cli_print_value(cli, ct_join(run, parts, ""));
}

Status cli_disasm(Cli *cli) {
    const char *path = cli->operands[0];
    if (!cli_declare(cli))
        return cli_report(cli);
    if (!cli->option[OPTION_BUNDLE] && cli_has_extension(path, ".ctb"))
        return list_bundle(cli, path);
    return cli_load_template(cli, path)
               ? cli_print_value(cli, ct_disassemble(cli->run, cli->compiled))
               : cli_report(cli);
}
