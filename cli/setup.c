/* What a run is given: its state, its grants, its tools and its host. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

bool cli_new_engine(Cli *cli) {
    cli->run = NULL;
    cli->engine = ct_engine_new(NULL);
    if (!cli->engine || !ct_host_define(cli->engine))
        return false;
    ct_set_setting_namer(cli->engine, cli_name_setting);
    cli->run = ct_run_new(cli->engine);
    return cli->run != NULL;
}

bool cli_open(Cli *cli) {
    cli_new_engine(cli);
    if (!cli->run)
        fputs("cantrip: error: out of memory\n", stderr);
    return cli->run != NULL;
}

void cli_close(Cli *cli) {
    ct_template_release(cli->compiled);
    ct_chat_free(cli->chat);
    ct_run_free(cli->run);
    ct_store_close(cli->store);
    ct_bundle_file_close(cli->bundle);
    ct_folders_free(cli->folders);
    ct_engine_free(cli->engine);
}

void cli_copy_settings(const Cli *cli, ct_run *run) {
    *ct_run_limits(run) = *ct_run_limits(cli->run);
    *ct_run_setup(run) = *ct_run_setup(cli->run);
    if (cli->option[OPTION_NOW])
        ct_set_now(run, ct_now(cli->run));
}

ct_run *cli_copy_run(const Cli *cli) {
    ct_run *run = ct_run_new(cli->engine);
    if (run)
        cli_copy_settings(cli, run);
    return run;
}

bool cli_read_state(const Cli *cli, const char *path, ct_value *state) {
    *state = ct_read_data(cli->run, path);
    if (ct_failed(*state) || ct_check_state(cli->run, *state))
        return !ct_failed(*state);
    ct_fail_in(cli->run, path, (ct_text){0}, 0);
    return false;
}

bool cli_open_store(Cli *cli, bool will_write) {
    const char *path = cli->option[OPTION_DB];
    cli->store = will_write ? ct_store_open(cli->run, path) : ct_store_attach(cli->run, path);
    ct_run_setup(cli->run)->store = cli->store;
    return cli->store != NULL;
}

static Status set_up_state(Cli *cli) {
    const char *const *option = cli->option;
    /* An unset shell variable must not pass for the name of a store. */
    if (option[OPTION_DB] && !option[OPTION_DB][0])
        return cli_usage(cli, "--db cannot be empty");
    if (cli->command == COMMAND_STATE)
        return STATUS_DONE;
    if (option[OPTION_DB] && option[OPTION_STATE])
        return cli_usage(cli, "--db and --state do not go together");
    if (!option[OPTION_DB] != !option[OPTION_CONVERSATION])
        return cli_usage(cli, "--db and --conversation go together");
    if ((1U << cli->command & RUNS) && !cli_check_output(cli))
        return cli_report(cli);
    ct_value *state = &ct_run_setup(cli->run)->state;
    if ((option[OPTION_DB] && !cli_open_store(cli, !ct_run_setup(cli->run)->dry_run)) ||
        (option[OPTION_STATE] && !cli_read_state(cli, option[OPTION_STATE], state)))
        return cli_report(cli);
    return STATUS_DONE;
}

static ct_value read_input_parts(ct_run *run, const char *path) {
    ct_value parts = ct_read_data(run, path);
    if (ct_failed(parts) || ct_is_list(parts))
        return parts;
    return ct_fail_as(run, CT_ERROR_DATA, "%s must hold a list of parts, not %s", path,
                      ct_type_name(parts));
}

static ct_value setup_settings(const Cli *cli) {
    static const OptionId ids[] = {OPTION_CONVERSATION, OPTION_PROJECT,  OPTION_RUN_ID,
                                   OPTION_NODE,         OPTION_INPUT,    OPTION_ALLOW,
                                   OPTION_DRY_RUN,      OPTION_LANGUAGE, OPTION_REQUEST};
    ct_run *run = cli->run;
    ct_value settings = cli_settings(cli, ids, sizeof ids / sizeof *ids);
    if (cli->option[OPTION_INPUT_FILE])
        ct_set(run, settings, "input", read_input_parts(run, cli->option[OPTION_INPUT_FILE]));
    if (cli_choice(cli, OPTION_VIEW) > CT_DISPLAY)
        ct_set(run, settings, "messages", ct_boolean(true));
    /* Each timed call must start from the same state, and leave the store as it was. */
    if (cli->command == COMMAND_BENCH && cli->option[OPTION_DB])
        ct_set(run, settings, "dry_run", ct_boolean(true));
    /* A chat template takes its budget among its own arguments. */
    if (cli->budget && !cli_applies_model(cli)) {
        ct_set(run, settings, "budget", ct_integer((int64_t)cli->budget));
        if (cli->budget_step)
            ct_set(run, settings, "budget_step", ct_integer((int64_t)cli->budget_step));
    }
    return settings;
}

Status cli_set_up(Cli *cli) {
    const char *const *option = cli->option;
    cli->host = (ct_host){
        .root = option[OPTION_ROOT],
        .link_base = option[OPTION_LINK_BASE],
        .search_url = getenv("CANTRIP_SEARCH_URL"),
        .search_key = getenv("BOCHA_API_KEY"),
        .model_url = getenv("OPENAI_BASE_URL"),
        .model_key = getenv("OPENAI_API_KEY"),
        .key_file = getenv("CANTRIP_KEY_FILE"),
    };
    ct_setup *setup = ct_run_setup(cli->run);
    *setup = (ct_setup){.host = &cli->host, .image_url = ct_host_image_url};
    if (option[OPTION_INPUT] && option[OPTION_INPUT_FILE])
        return cli_usage(cli, "--input and --input-file do not go together");
    ct_value settings = setup_settings(cli);
    if (ct_has_failed(cli->run) || !ct_configure(cli->run, settings))
        return cli_report(cli);
    if (option[OPTION_REQUEST] && option[OPTION_VIEW])
        return cli_usage(cli, "--request and --view do not go together");
    if (option[OPTION_REQUEST] && cli_applies_model(cli))
        return cli_usage(cli, "a model's chat template gives text, so it takes no --request");
    if (option[OPTION_SPANS] && cli->command != COMMAND_BENCH)
        cli->option[OPTION_JSON] = "";
    ct_set_spans(cli->run, option[OPTION_SPANS] || option[OPTION_TRACE]);
    if ((option[OPTION_SPANS] || option[OPTION_TRACE]) && option[OPTION_CONTINUE])
        return cli_usage(cli, "--spans and --trace describe the whole text, so they do not go with "
                              "--continue-final-message");
    if (cli_choice(cli, OPTION_VIEW) > CT_DISPLAY && cli->command != COMMAND_RENDER)
        return cli_usage(cli, "only a template has messages");
    if (option[OPTION_TOOLS] &&
        ct_failed(setup->tools = ct_read_data(cli->run, option[OPTION_TOOLS])))
        return cli_report(cli);
    return set_up_state(cli);
}
