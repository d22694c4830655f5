#include "cli/sources.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *const cli_case_endings[CASE_ENDINGS] = {".tests.json", ".tests.yaml", ".tests.yml"};

typedef struct Walk {
    const Cli *cli;
    Source **last;
    size_t root_size; /* of the operand's path, with a slash after it */
} Walk;

/* The folders that a path lies in. Links are followed, and may lead back into one. */
typedef struct Folder {
    struct stat status;
    const struct Folder *outer;
} Folder;

static int by_name(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

static int may_be_source(const struct dirent *entry) {
    const char *name = entry->d_name;
    return name[0] != '.' && name[strlen(name) - 1] != '~' && !cli_has_extension(name, ".ctb");
}

static bool ends_with(const char *text, const char *ending) {
    return strlen(text) >= strlen(ending) &&
           strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

bool cli_is_bundle(ct_text start) {
    return ct_text_starts_with(start, "\211CTB");
}

void cli_read_start(const char *path, char *start, size_t size) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    start[file ? fread(start, 1, size - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

static SourceKind kind_of(const char *path, const Folder *entry) {
    if (S_ISDIR(entry->status.st_mode))
        return SOURCE_FOLDER;
    for (size_t i = 0; i < CASE_ENDINGS; i++)
        if (ends_with(path, cli_case_endings[i]))
            return SOURCE_CASES;
    char start[8] = "";
    if (!entry->outer)
        cli_read_start(path, start, sizeof start);
    bool is_bundle = cli_is_bundle(ct_ctext(start)) || cli_has_extension(path, ".ctb");
    return is_bundle ? SOURCE_BUNDLE : SOURCE_TEMPLATE;
}

/* These are left out even if the command line names them, as a shell's `*` does. */
static bool is_never_source(const char *name, bool is_folder) {
    return is_folder ? ends_with(name, ".snapshots") : strcmp(name, PROJECT_FILE) == 0;
}

static bool is_same(const struct stat *one, const struct stat *other) {
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_named_by(const Cli *cli, OptionId id, const Folder *entry) {
    struct stat other;
    const char *path = cli->option[id];
    return path && stat(path, &other) == 0 && is_same(&other, &entry->status);
}

/* Whether `compile` wrote this file before: it is a bundle, or starts with a bundle's rule. Any
 * other file that an output names is a source, and reading it then fails the command. */
static bool is_earlier_output(const Cli *cli, const char *path, const Folder *entry) {
    bool is_bundle = is_named_by(cli, OPTION_OUTPUT, entry);
    if (cli->command != COMMAND_COMPILE || !(is_bundle || is_named_by(cli, OPTION_DEPFILE, entry)))
        return false;
    char start[PATH_MAX];
    cli_read_start(path, start, sizeof start);
    if (is_bundle)
        return cli_is_bundle(ct_ctext(start));
    const char *rule = strstr(start, ": \\\n  ");
    return rule && rule < strchr(start, '\n');
}

static bool is_left_out(const Cli *cli, const char *path, const Folder *entry) {
    if (S_ISREG(entry->status.st_mode) &&
        (is_named_by(cli, OPTION_DECLARE, entry) || is_earlier_output(cli, path, entry)))
        return true;
    for (const Folder *outer = entry->outer; outer; outer = outer->outer)
        if (is_same(&outer->status, &entry->status))
            return true;
    return false;
}

static void visit(Walk *walk, const char *path, const Folder *outer);

static void visit_entries(Walk *walk, const char *path, const Folder *folder) {
    ct_run *run = walk->cli->run;
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, may_be_source, by_name);
    if (count < 0)
        ct_fail_as(run, CT_ERROR_DATA, "cannot read %s: %s", path, strerror(errno));
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    if (!folder->outer)
        walk->root_size = strlen(path) + strlen(slash);
    for (int i = 0; i < count; i++) {
        size_t size = strlen(path) + strlen(entries[i]->d_name) + 2;
        char *inner = ct_has_failed(run) ? NULL : ct_allocate(run, size);
        if (inner) {
            stpcpy(stpcpy(stpcpy(inner, path), slash), entries[i]->d_name);
            visit(walk, inner, folder);
        }
        free(entries[i]);
    }
    free(entries);
}

/* A file of cases that is named by itself stands for its template too: NAME or NAME.EXT. */
static void visit_templates_of(Walk *walk, const Source *cases) {
    ct_run *run = walk->cli->run;
    size_t folder_size = (size_t)(cases->name - cases->path);
    size_t stem_size = (size_t)(strrchr(cases->name, '.') - cases->name) - strlen(".tests");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)folder_size, cases->path);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, may_be_source, by_name);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *dot = strrchr(name, '.');
        bool has_stem = (dot ? (size_t)(dot - name) : strlen(name)) == stem_size &&
                        strncmp(name, cases->name, stem_size) == 0;
        char *path = has_stem ? ct_allocate(run, folder_size + strlen(name) + 1) : NULL;
        struct stat status;
        if (path) {
            stpcpy(mempcpy(path, cases->path, folder_size), name);
            if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
                visit(walk, path, NULL);
        }
        free(entries[i]);
    }
    free(entries);
}

static void visit(Walk *walk, const char *path, const Folder *outer) {
    ct_run *run = walk->cli->run;
    Folder entry = {.outer = outer};
    bool exists = stat(path, &entry.status) == 0, is_folder = S_ISDIR(entry.status.st_mode);
    if (!is_folder && !S_ISREG(entry.status.st_mode)) {
        ct_fail_as(run, CT_ERROR_DATA, "cannot read %s: %s", path,
                   exists ? "it is not a file or a folder" : strerror(errno));
        return;
    }
    const char *slash = strrchr(path, '/'), *own_name = slash ? slash + 1 : path;
    if (is_never_source(own_name, is_folder) || (outer && is_left_out(walk->cli, path, &entry)))
        return;
    Source *source = ct_allocate(run, sizeof *source);
    if (!source)
        return;
    *source = (Source){.kind = kind_of(path, &entry),
                       .path = path,
                       .name = outer ? path + walk->root_size : own_name};
    *walk->last = source;
    walk->last = &source->next;
    if (is_folder)
        visit_entries(walk, path, &entry);
    if (!outer && source->kind == SOURCE_CASES && walk->cli->command == COMMAND_TEST)
        visit_templates_of(walk, source);
}

Source *cli_find_sources(const Cli *cli) {
    Source *first = NULL;
    Walk walk = {.cli = cli, .last = &first};
    for (int i = 0; i < cli->operand_count && !ct_has_failed(cli->run); i++)
        visit(&walk, cli->operands[i], NULL);
    if (!first && !ct_has_failed(cli->run))
        ct_fail(cli->run, "there are no templates in %s", cli->operands[0]);
    return ct_has_failed(cli->run) ? NULL : first;
}
