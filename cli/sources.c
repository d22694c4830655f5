#include "cli/sources.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

static int by_name(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool is_same_file(const char *path, const struct stat *status) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == status->st_dev &&
           other.st_ino == status->st_ino;
}

static bool is_left_out(const Cli *cli, const FTSENT *entry) {
    const char *name = entry->fts_name, *extension = strrchr(name, '.');
    return name[0] == '.' || name[entry->fts_namelen - 1] == '~' ||
           (extension && strcmp(extension, ".ctb") == 0) ||
           (entry->fts_info == FTS_F &&
            (is_same_file(cli->option[OPTION_OUTPUT], entry->fts_statp) ||
             is_same_file(cli->option[OPTION_DEPFILE], entry->fts_statp) ||
             is_same_file(cli->option[OPTION_DECLARE], entry->fts_statp)));
}

static Source *new_source(ct_run *run, const FTSENT *entry) {
    Source *source = ct_allocate(run, sizeof *source + entry->fts_pathlen + 1);
    if (!source)
        return NULL;
    const char *path = memcpy(source + 1, entry->fts_path, entry->fts_pathlen + 1U),
               *name = path + entry->fts_pathlen;
    for (int parts = entry->fts_level > 0 ? entry->fts_level : 1;
         name > path && (name[-1] != '/' || --parts > 0);)
        name--;
    *source = (Source){NULL, path, entry->fts_info == FTS_F ? name : NULL};
    return source;
}

static Source **walk(const Cli *cli, char *root, Source **last) {
    ct_run *run = cli->run;
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree)
        ct_fail_as(run, CT_ERROR_DATA, "cannot open %s: %s", root, strerror(errno));
    for (FTSENT *entry; !ct_has_failed(run) && (entry = fts_read(tree));) {
        if (entry->fts_level > 0 && is_left_out(cli, entry))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
            last = (*last = new_source(run, entry)) ? &(*last)->next : last;
        else if (entry->fts_info != FTS_DP && entry->fts_info != FTS_DC)
            ct_fail_as(run, CT_ERROR_DATA, "cannot read %s: %s", entry->fts_path,
                       entry->fts_errno ? strerror(entry->fts_errno)
                                        : "it is not a file or a folder");
    }
    if (tree)
        fts_close(tree);
    return last;
}

Source *cli_find_sources(const Cli *cli) {
    Source *first = NULL, **last = &first;
    for (int i = 0; i < cli->operand_count; i++)
        last = walk(cli, cli->operands[i], last);
    return ct_has_failed(cli->run) ? NULL : first;
}
