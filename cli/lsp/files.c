/* Other templates. One that is open is read from the editor, and any other from the disk. */
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/lsp/lsp.h"

const char *lsp_include_folder(const Project *project, size_t position) {
    for (size_t i = 0; i < project->cli.given_count; i++)
        if (project->cli.given[i].id == OPTION_INCLUDE && position-- == 0)
            return project->cli.given[i].argument;
    return position == 0 && !project->cli.option[OPTION_INCLUDE] ? project->include_folder : NULL;
}

static const char *joined(ct_run *run, const char *start, const char *middle, const char *end) {
    char *text = ct_allocate(run, strlen(start) + strlen(middle) + strlen(end) + 1);
    if (text)
        stpcpy(stpcpy(stpcpy(text, start), middle), end);
    return text;
}

const char *lsp_real_path(ct_run *run, const char *path) {
    const char *slash = strrchr(path, '/'), *rest = "";
    char *real = realpath(path, NULL);
    if (!real && slash) {
        char *folder = strndup(path, (size_t)(slash - path));
        real = folder ? realpath(folder, NULL) : NULL;
        rest = slash;
        free(folder);
    }
    const char *found = real ? joined(run, real, "", rest) : path;
    free(real);
    return found;
}

static const Document *document_at(const Query *query, const char *path) {
    const char *real_path = path ? lsp_real_path(query->run, path) : NULL;
    for (const Document *document = query->documents; real_path && document;
         document = document->next)
        if (strcmp(document->real_path, real_path) == 0)
            return document;
    return NULL;
}

static ct_text without_mark(ct_text text) {
    size_t size = ct_text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (ct_text){text.bytes + size, text.length - size};
}

void lsp_show_document(Query *query, const Document *document) {
    ct_text text = {document->text ? document->text : "", document->length};
    query->uri = ct_borrow_cstring(document->uri);
    query->text = without_mark(text);
    query->has_mark = query->text.length < text.length;
}

bool lsp_open_file(const Query *query, const char *path, Query *other) {
    ct_run *run = query->run;
    *other =
        (Query){.project = query->project, .run = run, .documents = query->documents, .path = path};
    const Document *document = document_at(query, path);
    if (document) {
        lsp_show_document(other, document);
        return true;
    }
    struct stat status;
    uint64_t limit = ct_run_limits(run)->source;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit)
        return false;
    ct_text text = ct_read_file(run, path, limit, "source");
    if (!text.bytes)
        return false;
    /* An editor takes the mark off a file that it opens, so it has no position. */
    other->text = lsp_plain_text(run, without_mark(text));
    other->uri = lsp_uri_of(run, lsp_real_path(run, path));
    return !ct_has_failed(run);
}

bool lsp_load(ct_run *run, void *data, const char *name, ct_source *source) {
    Query *query = data;
    if (!query->project.cli.folders)
        return false;
    query->has_includes = true;
    ct_loader folders = ct_folders_loader(query->project.cli.folders);
    bool is_on_disk = folders.load(run, folders.data, name, source);
    if (ct_has_failed(run))
        return false;
    const Document *document = is_on_disk ? document_at(query, source->label) : NULL;
    /* A new file may be open before it has been saved. */
    for (size_t i = 0; !is_on_disk && !document && lsp_include_folder(&query->project, i); i++)
        document =
            document_at(query, joined(run, lsp_include_folder(&query->project, i), "/", name));
    if (document)
        *source = (ct_source){.text = {document->text ? document->text : "", document->length},
                              .label = is_on_disk ? source->label : document->real_path};
    return is_on_disk || document;
}
