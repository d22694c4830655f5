/* What a run is given: its state, its grants, its tools and its host. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

/* A setting is an option or an environment variable here. */
static ct_setting_name name_setting(const char *setting) {
    static const struct {
        const char *setting, *variable;
    } variables[] = {
        {"search_key", "BOCHA_API_KEY"},
        {"model_url", "OPENAI_BASE_URL"},
        {"key_file", "CANTRIP_KEY_FILE"},
    };
    static const char limits[] = "limits.";
    ct_setting_name name;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        if (strcmp(setting, variables[i].setting) == 0) {
            snprintf(name.text, sizeof name.text, "%s", variables[i].variable);
            return name;
        }
    }
    if (strncmp(setting, limits, strlen(limits)) == 0)
        snprintf(name.text, sizeof name.text, "--max-%s", setting + strlen(limits));
    else
        snprintf(name.text, sizeof name.text, "--%s", setting);
    for (char *underscore; (underscore = strchr(name.text, '_'));)
        *underscore = '-';
    return name;
}

bool cli_new_engine(Cli *cli) {
    cli->run = NULL;
    cli->engine = ct_engine_new(NULL);
    if (!cli->engine || !ct_host_define(cli->engine))
        return false;
    ct_set_setting_namer(cli->engine, name_setting);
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
    ct_run_free(cli->model_run);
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

Status cli_read_bits(const Cli *cli, OptionId id, const char *(*name_of)(unsigned bit),
                     unsigned *bits) {
    for (const Given *given = cli->given; given < cli->given + cli->given_count; given++) {
        for (const char *at = given->id == id ? given->argument : ""; *(at += strspn(at, ", "));
             at += strcspn(at, ", ")) {
            unsigned bit = 1;
            size_t length = strcspn(at, ", ");
            while (name_of(bit) &&
                   (strlen(name_of(bit)) != length || strncmp(name_of(bit), at, length) != 0))
                bit *= 2;
            if (!name_of(bit))
                return cli_usage(cli, "--%s takes %s; not '%.*s'", cli_options[id].name,
                                 cli_options[id].summary, (int)length, at);
            *bits |= bit;
        }
    }
    return STATUS_DONE;
}

bool cli_read_state(const Cli *cli, const char *path, ct_value *state) {
    *state = ct_read_data(cli->run, path);
    if (ct_failed(*state) || ct_check_state(cli->run, *state))
        return !ct_failed(*state);
    ct_fail_in(cli->run, path, (ct_text){0}, 0);
    return false;
}

bool cli_open_store(Cli *cli) {
    cli->store = ct_run_setup(cli->run)->store = ct_store_open(cli->run, cli->option[OPTION_DB]);
    return cli->store != NULL;
}

static Status set_up_state(Cli *cli) {
    const char *const *option = cli->option;
    static const OptionId names[] = {OPTION_DB, OPTION_CONVERSATION, OPTION_PROJECT, OPTION_RUN_ID};
    /* An unset shell variable would otherwise make all who call share one name. */
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (option[names[i]] && !option[names[i]][0])
            return cli_usage(cli, "--%s cannot be empty", cli_options[names[i]].name);
    if (cli->command == COMMAND_STATE)
        return STATUS_DONE;
    if (option[OPTION_DB] && option[OPTION_STATE])
        return cli_usage(cli, "--db and --state do not go together");
    if (!option[OPTION_DB] != !option[OPTION_CONVERSATION])
        return cli_usage(cli, "--db and --conversation go together");
    if ((1U << cli->command & RUNS) && !cli_check_output(cli))
        return cli_report(cli);
    ct_value *state = &ct_run_setup(cli->run)->state;
    if ((option[OPTION_DB] && !cli_open_store(cli)) ||
        (option[OPTION_STATE] && !cli_read_state(cli, option[OPTION_STATE], state)))
        return cli_report(cli);
    return STATUS_DONE;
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
    *setup = (ct_setup){
        .conversation = option[OPTION_CONVERSATION],
        .project = option[OPTION_PROJECT],
        .run_id = option[OPTION_RUN_ID],
        .node = option[OPTION_NODE],
        .input = option[OPTION_INPUT],
        .dry_run = option[OPTION_DRY_RUN],
        .host = &cli->host,
        .language = option[OPTION_LANGUAGE],
        .budget = cli->command == COMMAND_CHAT || option[OPTION_CHAT] ? 0 : cli->budget,
        .budget_step = cli->budget_step,
    };
    if (cli_read_bits(cli, OPTION_ALLOW, ct_grant_name, &setup->grants) != STATUS_DONE)
        return STATUS_USAGE;
    if (option[OPTION_REQUEST] && option[OPTION_VIEW])
        return cli_usage(cli, "--request and --view do not go together");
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
