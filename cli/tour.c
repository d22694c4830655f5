/* Going through many templates, each with the settings and the includes of its own project. */
#include <stdio.h>

#include "cli/sources.h"

/* The project that is open. Neighbours in one folder share it. */
typedef struct Stop {
    Tour *tour;
    const Source *source; /* the first that it was opened for; NULL while none is open */
    Project project;
    ct_loader folders;
    ct_run *run; /* for the visits; NULL if the project could not be read */
} Stop;

/* The start of a source's path that names its own folder, and the start that names the folder which
 * was given. */
static ct_text folder_of(const Source *source) {
    const char *slash = strrchr(source->path, '/');
    return (ct_text){source->path, slash ? (size_t)(slash + 1 - source->path) : 0};
}

static ct_text root_of(const Source *source) {
    return (ct_text){source->path, (size_t)(source->name - source->path)};
}

static const char *path_of(ct_run *run, ct_text folder) {
    char *path = folder.length ? ct_allocate(run, folder.length + 1) : NULL;
    if (!path)
        return ".";
    size_t without_slash = folder.length > 1 ? folder.length - 1 : folder.length;
    sprintf(path, "%.*s", (int)without_slash, folder.bytes);
    return path;
}

static void note_file(const Tour *tour, const char *path) {
    if (path)
        ct_put(tour->cli->run, tour->files_read,
               ct_mended_string(tour->cli->run, path, strlen(path)), ct_none());
}

/* ---- Includes ---- */

/* A bundle has the templates of all the paths that were given, so each can include the others. */
static bool load_from_other_path(ct_run *run, const Stop *stop, const char *name,
                                 ct_source *found) {
    for (const Source *source = stop->tour->sources; source; source = source->next) {
        if (source->kind != SOURCE_TEMPLATE || strcmp(source->name, name) != 0 ||
            ct_same_text(root_of(source), root_of(stop->source)))
            continue;
        found->label = source->path;
        found->text = ct_read_file(run, source->path, ct_run_limits(run)->source, "source");
        return found->text.bytes != NULL;
    }
    found->text = ct_ctext("");
    return ct_type_of(ct_get(run, stop->tour->precompiled, name)) != CT_UNDEFINED;
}

static bool load(ct_run *run, void *data, const char *name, ct_source *found) {
    const Stop *stop = data;
    if (!stop->folders.load(run, stop->folders.data, name, found))
        return !ct_has_failed(run) && load_from_other_path(run, stop, name, found);
    note_file(stop->tour, found->label);
    return true;
}

/* ---- Projects ---- */

static const OptionId project_inputs[] = {OPTION_DATA, OPTION_STATE, OPTION_DECLARE};

static void leave(Stop *stop) {
    if (!stop->source)
        return;
    ct_run_free(stop->run);
    cli_close_project(&stop->project);
    *stop = (Stop){.tour = stop->tour};
}

static void enter(Stop *stop, const Source *source) {
    const Cli *base = stop->tour->cli;
    Cli *cli = &stop->project.cli;
    stop->source = source;
    if (cli_open_project(base, path_of(base->run, folder_of(source)),
                         path_of(base->run, root_of(source)), &stop->project) &&
        !(stop->run = cli_copy_run(cli)))
        ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory");
    if (!stop->run) {
        cli_report(cli);
        return;
    }
    stop->folders = ct_folders_loader(cli->folders);
    ct_set_loader(cli->engine, &(ct_loader){.load = load, .data = stop});
    note_file(stop->tour, stop->project.file);
    for (size_t i = 0; i < sizeof project_inputs / sizeof *project_inputs; i++)
        note_file(stop->tour, cli->option[project_inputs[i]]);
}

static bool is_project_input(const Stop *stop, const Source *source) {
    for (size_t i = 0; i < sizeof project_inputs / sizeof *project_inputs; i++) {
        const char *path = stop->project.cli.option[project_inputs[i]];
        if (path && ct_is_same_file(stop->run, path, source->path))
            return true;
    }
    return false;
}

static bool visit(Stop *stop, const Source *source) {
    Project project = stop->project;
    project.cli.run = stop->run;
    ct_run_reset(stop->run);
    cli_copy_settings(&stop->project.cli, stop->run);
    bool is_right = stop->tour->visit(stop->tour, &project, source);
    if (!ct_has_failed(stop->run))
        return is_right;
    cli_report(&project.cli);
    return false;
}

void cli_take_tour(Tour *tour) {
    Stop stop = {.tour = tour};
    tour->files_read = ct_map(tour->cli->run);
    for (const Source *source = tour->sources; source; source = source->next) {
        if (source->kind != SOURCE_TEMPLATE && source->kind != SOURCE_BUNDLE)
            continue;
        if (!stop.source || !ct_same_text(folder_of(source), folder_of(stop.source)) ||
            !ct_same_text(root_of(source), root_of(stop.source))) {
            leave(&stop);
            enter(&stop, source);
        }
        if (stop.run && is_project_input(&stop, source))
            continue;
        tour->visited++;
        tour->failed += !stop.run || !visit(&stop, source);
    }
    leave(&stop);
}
