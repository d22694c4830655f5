#include "cli/sources.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    char start[PATH_MAX] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    if (is_bundle)
        return ct_text_starts_with(ct_ctext(start), "\211CTB");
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

static void visit(Walk *walk, const char *path, const Folder *outer) {
    ct_run *run = walk->cli->run;
    Folder entry = {.outer = outer};
    bool exists = stat(path, &entry.status) == 0, is_folder = S_ISDIR(entry.status.st_mode);
    if (!is_folder && !S_ISREG(entry.status.st_mode)) {
        ct_fail_as(run, CT_ERROR_DATA, "cannot read %s: %s", path,
                   exists ? "it is not a file or a folder" : strerror(errno));
        return;
    }
    Source *source =
        outer && is_left_out(walk->cli, path, &entry) ? NULL : ct_allocate(run, sizeof *source);
    if (!source)
        return;
    const char *slash = strrchr(path, '/'), *name = outer   ? path + walk->root_size
                                                    : slash ? slash + 1
                                                            : path;
    *source = (Source){NULL, path, is_folder ? NULL : name};
    *walk->last = source;
    walk->last = &source->next;
    if (is_folder)
        visit_entries(walk, path, &entry);
}

Source *cli_find_sources(const Cli *cli) {
    Source *first = NULL;
    Walk walk = {.cli = cli, .last = &first};
    for (int i = 0; i < cli->operand_count && !ct_has_failed(cli->run); i++)
        visit(&walk, cli->operands[i], NULL);
    return ct_has_failed(cli->run) ? NULL : first;
}
