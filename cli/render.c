/* `cantrip render` and `cantrip disasm`. */
#include <string.h>

#include "cli/cli.h"

static ct_value make_request(const Cli *cli) {
    if (cli->option[OPTION_REQUEST])
        return ct_request(cli->run, ct_prompt(cli->run), (ct_api)cli_choice(cli, OPTION_REQUEST),
                          ct_host_image_url);
    return cli_choice(cli, OPTION_VIEW) > CT_DISPLAY ? ct_messages(cli->run, ct_host_image_url)
                                                     : ct_undefined();
}

/* The prompt's own run is still busy, so the model's template gets one of its own. */
static ct_value apply_model(Cli *cli) {
    ct_run *run = cli->run;
    ct_value request = ct_request(run, ct_prompt(run), CT_OPENAI, ct_host_image_url),
             arguments = cli_chat_arguments(cli);
    if (ct_failed(request) || !ct_set(run, arguments, "add_generation_prompt", ct_boolean(true)))
        return ct_bare(CT_FAILED);
    if (!cli->model_run && !(cli->model_run = ct_run_new(cli->engine)))
        return ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    *ct_run_limits(cli->model_run) = *ct_run_limits(run);
    ct_set_now(cli->model_run, ct_now(run));
    ct_value applied = cli_apply_chat(cli, cli->model_run, request, arguments);
    if (!ct_failed(applied))
        return applied;
    const ct_error *error = ct_last_error(cli->model_run);
    return ct_fail_as(run, error->kind, "in the chat template of %s: %s", cli->option[OPTION_MODEL],
                      error->message);
}

static bool make_results(Cli *cli) {
    cli->request = make_request(cli);
    cli->applied = cli->chat && !ct_failed(cli->request) ? apply_model(cli) : ct_undefined();
    return !ct_failed(cli->request) && !ct_failed(cli->applied);
}

Status cli_render(Cli *cli) {
    const char *data_path = cli_operand(cli, 1);
    if (data_path && strcmp(data_path, "-") == 0 && strcmp(cli->operands[0], "-") == 0)
        return cli_usage(cli, "only one of TEMPLATE and DATA can be standard input");
    if (cli->option[OPTION_MODEL] && (cli->option[OPTION_REQUEST] || cli->option[OPTION_VIEW]))
        return cli_usage(
            cli, "--model prints the model's own prompt, so it takes no --request or --view");
    if ((cli->option[OPTION_MODEL] && !cli_load_chat(cli, cli->option[OPTION_MODEL])) ||
        !cli_load_template(cli, cli->operands[0]) ||
        !ct_render_pending(cli->run, cli->compiled, cli_load_data(cli, data_path)))
        return cli_report(cli);
    /* A request that cannot be made must not start a turn. */
    make_results(cli);
    if (!ct_commit(cli->run))
        return cli_report(cli);
    /* A retry has the first run's result only now. */
    if (cli->option[OPTION_RUN_ID] && !make_results(cli))
        return cli_report(cli);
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
