/* The project file, cantrip.json, which has the settings of the templates below it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/sources.h"

static const struct {
    const char *key;
    OptionId option;
} settings[] = {{"dialect", OPTION_DIALECT},
                {"stage", OPTION_STAGE},
                {"include", OPTION_INCLUDE},
                {"data", OPTION_DATA},
                {"state", OPTION_STATE},
                {"declare", OPTION_DECLARE},
                {"strict", OPTION_STRICT},
                {"autoescape", OPTION_AUTOESCAPE},
                {"trim_blocks", OPTION_TRIM_BLOCKS},
                {"lstrip_blocks", OPTION_LSTRIP_BLOCKS},
                {"keep_trailing_newline", OPTION_KEEP_NEWLINE}};

enum {
    SETTING_COUNT = sizeof settings / sizeof *settings,
    MOST_FOLDERS = 32
};

/* The nearest folder from this one upwards that has the file; NULL if none has. */
static const char *find_project(ct_run *run, const char *folder) {
    char *real = realpath(folder, NULL);
    const char *found = NULL;
    for (char *slash = real ? real + strlen(real) : NULL; slash && !found;
         slash = strrchr(real, '/')) {
        *slash = '\0';
        const char *path = ct_to_cstring(run, ct_format(run, "%s/" PROJECT_FILE, real));
        found = path && access(path, F_OK) == 0 ? ct_to_cstring(run, ct_format(run, "%s/", real))
                                                : NULL;
    }
    free(real);
    return found;
}

/* What the command line gives comes first. */
static void take_setting(Cli *cli, const char *folder, size_t setting, ct_value value) {
    ct_run *run = cli->run;
    OptionId id = settings[setting].option;
    if (!cli_options[id].argument) {
        if (ct_type_of(value) != CT_BOOLEAN)
            ct_fail_as(run, CT_ERROR_DATA, "'%s' must be true or false", settings[setting].key);
        else if (value.as.integer)
            cli->option[id] = "";
        return;
    }
    bool is_choice = id == OPTION_DIALECT || id == OPTION_STAGE;
    ct_items items = cli->option[id]                             ? (ct_items){0}
                     : id == OPTION_INCLUDE && ct_is_list(value) ? ct_items_of(run, value)
                                                                 : (ct_items){&value, 1};
    for (size_t i = 0; i < items.count && !ct_has_failed(run); i++) {
        const char *text = ct_type_of(items.values[i]) == CT_STRING && i < MOST_FOLDERS
                               ? ct_to_cstring(run, items.values[i])
                               : NULL;
        cli->option[id] = text && !is_choice && *text != '/'
                              ? ct_to_cstring(run, ct_format(run, "%s%s", folder, text))
                              : text;
        cli->given[cli->given_count++] = (Given){id, cli->option[id]};
        if (!text || (is_choice && cli_choice(cli, id) < 0))
            ct_fail_as(run, CT_ERROR_DATA, "'%s' must be %s", settings[setting].key,
                       is_choice ? cli_options[id].argument : "a path");
    }
}

static bool read_project(Cli *cli, const char *folder, const char *path) {
    ct_run *run = cli->run;
    ct_value project = path ? ct_read_data(run, path) : ct_bare(CT_FAILED);
    if (ct_failed(project))
        return false;
    ct_entries entries = ct_is_mapping(project) ? ct_entries_of(run, project) : (ct_entries){0};
    size_t known = 0;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        ct_value value = ct_get(run, project, settings[i].key);
        if (ct_type_of(value) != CT_UNDEFINED && ++known)
            take_setting(cli, folder, i, value);
    }
    if (!ct_is_mapping(project) || known < entries.count)
        ct_fail_as(run, CT_ERROR_DATA,
                   "expected a mapping with any of dialect, stage, include, data, state, declare, "
                   "strict, autoescape, trim_blocks, lstrip_blocks and keep_trailing_newline");
    if (ct_has_failed(run))
        ct_fail_in(run, path, (ct_text){0}, 0);
    return !ct_has_failed(run);
}

static bool load_project(Project *project, const char *folder, const char *include_folder) {
    Cli *cli = &project->cli;
    const char *home = find_project(cli->run, folder);
    if (home)
        project->file = ct_to_cstring(cli->run, ct_format(cli->run, "%s" PROJECT_FILE, home));
    if ((home && !read_project(cli, home, project->file)) || !cli_read_language(cli))
        return false;
    if (cli->option[OPTION_DATA] || cli->option[OPTION_DEFINE])
        project->data = cli_load_data(cli, cli->option[OPTION_DATA]);
    project->include_folder = include_folder;
    return !ct_failed(project->data) &&
           (!cli->option[OPTION_STATE] ||
            cli_read_state(cli, cli->option[OPTION_STATE], &project->state)) &&
           cli_declare(cli) && cli_open_folders(cli, include_folder);
}

bool cli_open_project(const Cli *base, const char *folder, const char *include_folder,
                      Project *project) {
    *project = (Project){.cli = *base};
    Cli *cli = &project->cli;
    cli->folders = NULL;
    cli_new_engine(cli);
    cli->given =
        cli->run ? ct_allocate(cli->run, (base->given_count + SETTING_COUNT + MOST_FOLDERS + 1) *
                                             sizeof(Given))
                 : NULL;
    if (!cli->given) {
        cli_close_project(project);
        *project = (Project){.cli = *base, .is_borrowed = true};
        return !ct_failed(ct_fail_as(base->run, CT_ERROR_MEMORY, "out of memory"));
    }
    memcpy(cli->given, base->given, base->given_count * sizeof(Given));
    *ct_run_limits(cli->run) = *ct_run_limits(base->run);
    ct_run_setup(cli->run)->host = &base->host;
    return cli_apply_syntax(cli) == STATUS_DONE && load_project(project, folder, include_folder);
}

void cli_close_project(Project *project) {
    if (project->is_borrowed)
        return;
    ct_run_free(project->cli.run);
    ct_folders_free(project->cli.folders);
    ct_engine_free(project->cli.engine);
}
