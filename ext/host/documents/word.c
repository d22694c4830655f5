/* The spells that comment on an uploaded Word document, and replace text in it. */
#include <string.h>

#include "ext/host/documents/docx.h"
#include "ext/host/documents/office.h"
#include "ext/host/documents/revision.h"
#include "ext/host/files/files.h"
#include "ext/host/services/services.h"

/* A run's one copy of the document. */
typedef struct Review {
    const Original *original;
    const Edit *latest;
    ct_text *saved; /* the copy, as it will be written */
} Review;

typedef struct StagedEdit {
    Edit edit;
    Review *review;
} StagedEdit;

/* ---- The copy ---- */

/* The first edit saves the copy, so that the file's events come in order and a document that
 * cannot be edited fails that spell. If more edits follow, the copy is packed once more, here, when
 * the run commits. */
static ct_value pack_again(ct_run *run, void *data) {
    const StagedEdit *staged = data;
    const Review *review = staged->review;
    if (!staged->edit.earlier && review->latest != &staged->edit)
        *review->saved = ct_original_revise(run, review->original, review->latest);
    return ct_undefined();
}

static void discard_edit(ct_run *run, void *data) {
    const StagedEdit *staged = data;
    staged->review->latest = staged->edit.earlier;
}

static const ct_staging staging = {.prepare = pack_again, .discard = discard_edit};

static bool save_copy(ct_run *run, Review *review, const char *upload) {
    const char *name = ct_file_name(upload);
    ct_text copy = ct_original_revise(run, review->original, review->latest);
    ct_text stem = {name, strlen(name) - strlen(".docx")};
    const char *path = copy.bytes ? ct_new_document_path(run, stem, copy, ".docx") : NULL;
    review->saved = ct_file_save(run, path, copy) ? ct_file_last_saved(run) : NULL;
    return review->saved && ct_file_event(run, "attachment", path);
}

/* ---- The spells ---- */

/* The path of the last .docx among the uploads; NULL if there is none. */
static const char *uploaded_document(ct_run *run) {
    ct_items paths = ct_has_root(run) ? ct_items_of(run, ct_uploads(run)) : (ct_items){0};
    while (paths.count-- > 0)
        if (ct_is_docx(ct_text_of(paths.values[paths.count]).bytes))
            return ct_text_of(paths.values[paths.count]).bytes;
    return NULL;
}

static ct_value task_variable(ct_run *run, const char *name) {
    return ct_get(run, ct_get(run, ct_state(run), "task"), name);
}

/* A copy of a task variable, without the carriage returns of CRLF. */
static ct_text lines_of(ct_run *run, const char *name) {
    ct_value value = task_variable(run, name);
    ct_text text = ct_is_nonempty_string(value) ? ct_text_of(value) : (ct_text){0};
    char *copy = ct_allocate(run, text.length + 1), *end = copy;
    for (size_t i = 0; copy && i < text.length; i++)
        if (text.bytes[i] != '\r')
            *end++ = text.bytes[i];
    return (ct_text){copy, (size_t)(end - copy)};
}

static const char *author_of(ct_run *run) {
    ct_value author = task_variable(run, "comment_author");
    if (!ct_is_nonempty_string(author))
        author = ct_get(run, ct_state(run), "agent");
    return ct_is_nonempty_string(author) ? ct_to_cstring(run, author) : "Cantrip";
}

static bool edit_document(ct_run *run, const char *upload, const char *variable) {
    if (!(ct_run_setup(run)->grants & CT_ALLOW_WRITE))
        ct_fail_setting(run, CT_ERROR_RUNTIME, "allow",
                        "%s changes a copy of %s, which needs the grant 'write' ({setting})",
                        variable, ct_file_name(upload));
    ct_text location = lines_of(run, "DOC_location");
    if (!location.length)
        ct_fail(run, "%s needs <outbset:task.DOC_location> before it, quoting the document",
                variable);
    Review *review = ct_slot(run, &staging, sizeof *review);
    StagedEdit *staged = ct_allocate(run, sizeof *staged);
    if (!review || !staged || ct_has_failed(run))
        return false;
    if (!review->original) {
        review->original = ct_original_open(run, ct_file_name(upload), ct_file_read(run, upload));
        ct_keep(run);
    }
    *staged = (StagedEdit){{.text = lines_of(run, variable), .earlier = review->latest}, review};
    staged->edit.author = strcmp(variable, "DOC_comment") == 0 ? author_of(run) : NULL;
    if (ct_has_failed(run) || !ct_original_locate(run, review->original, location, &staged->edit))
        return false;
    review->latest = &staged->edit;
    return ct_stage_work(run, &staging, staged) &&
           (staged->edit.earlier || save_copy(run, review, upload));
}

/* Sets the variable that the intrinsic's `data` names, as any `outbset` does, and then edits. */
static ct_value set_and_edit(ct_run *run, const ct_value *args) {
    const char *variable = ct_intrinsic_data(run);
    ct_value values[] = {ct_cstring(run, variable), args[0]};
    ct_value shown = ct_call_intrinsic(run, CT_SPELL, "outbset:task.*",
                                       &(ct_arguments){.values = values, .count = 2});
    const char *upload = ct_failed(shown) ? NULL : uploaded_document(run);
    if (upload)
        edit_document(run, upload, variable);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : shown;
}

static ct_value set_author(ct_run *run, const ct_value *args) {
    ct_change(run, CT_SET, args[0], "task.comment_author");
    return ct_nothing(run);
}

static const ct_intrinsic rows[] = {
    {FILE_SPELL("10.1", CT_AT_OUTPUT, "comment_author", "name", set_author,
                "Sets the task variable `comment_author`, who signs the Word comments after it.")},
    {FILE_SPELL("10.2", CT_AT_OUTPUT, "outbset:task.DOC_comment", "body", set_and_edit,
                "As any `outbset`. With an uploaded .docx it needs `write`, and comments on the "
                "text in `DOC_location`, in a copy that is attached."),
     .data = "DOC_comment", .traits = CT_KEEPS_VIEWS},
    {FILE_SPELL("10.3", CT_AT_OUTPUT, "outbset:task.DOC_content", "body", set_and_edit,
                "As any `outbset`. With an uploaded .docx it needs `write`, and replaces the "
                "text in `DOC_location`, in a copy that is attached."),
     .data = "DOC_content", .traits = CT_KEEPS_VIEWS},
};

bool ct_define_word(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows));
}
