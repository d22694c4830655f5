/* The spells that change files. */
#include "ext/host/documents/docx.h"
#include "ext/host/files/changes.h"
#include "ext/host/files/spells.h"

/* The newline that follows an opening tag is not part of the file. */
static ct_text saved_text(ct_run *run, ct_value body) {
    ct_text text = ct_text_of(body);
    size_t carriage = text.length > 1 && text.bytes[0] == '\r';
    size_t skipped = text.length > 0 && text.bytes[carriage] == '\n' ? carriage + 1 : 0;
    return ct_restore_prefixes(run, (ct_text){text.bytes + skipped, text.length - skipped});
}

static ct_value save(ct_run *run, const ct_value *args) {
    const char *path = ct_file_path(run, place_of_row(run), args[0]);
    ct_text text = saved_text(run, args[1]);
    if (text.bytes)
        ct_file_save(run, path, text);
    return nothing(run);
}

static ct_value append(ct_run *run, const ct_value *args) {
    const char *path = ct_file_path(run, PLACE_SHARED, args[0]);
    ct_text text = saved_text(run, args[1]);
    if (text.bytes)
        ct_file_append(run, path, text);
    return nothing(run);
}

static ct_value choose_folder(ct_run *run, const ct_value *args) {
    const char *path = ct_path_in_place(run, PLACE_SHARED, args[0]);
    if (path && ct_check_writable_name(run, path) &&
        ct_expect_kind(run, path, KIND_FOLDER | KIND_ABSENT, "choose")) {
        const char *name = ct_top_name(path).bytes;
        ct_change(run, CT_SET, ct_cstring(run, name ? name : ""), CHOSEN_FOLDER);
    }
    return nothing(run);
}

static const char *path_in_folder(ct_run *run, const char *folder, const char *name) {
    const char *path = ct_join_path(run, folder, name);
    return path && ct_check_owner(run, path) ? path : NULL;
}

static ct_value copy_uploads(ct_run *run, const ct_value *args) {
    const char *folder = ct_path_in_place(run, place_of_row(run), args[0]);
    ct_items uploads = ct_items_of(run, ct_uploads(run));
    if (folder && uploads.count == 0)
        ct_missing(run, "there is nothing to copy: no file has been uploaded");
    for (size_t i = 0; i < uploads.count && !ct_has_failed(run); i++) {
        const char *source = ct_text_of(uploads.values[i]).bytes;
        ct_file_copy(run, source, path_in_folder(run, folder, ct_file_name(source)));
    }
    return nothing(run);
}

static bool save_image(ct_run *run, void *folder, const char *name, ct_text content) {
    return ct_file_save(run, path_in_folder(run, folder, name), content);
}

static ct_value unpack_images(ct_run *run, const ct_value *args) {
    const char *folder = ct_path_in_place(run, PLACE_PERSONAL, args[1]);
    const char *path = folder ? ct_find_input(run, args[0]) : NULL;
    ct_text document = ct_file_read(run, path);
    if (document.bytes)
        ct_docx_images(run, path, document, save_image, (void *)folder);
    return nothing(run);
}

static ct_value delete_folder(ct_run *run, const ct_value *args) {
    ct_file_delete(run, ct_file_path(run, PLACE_PERSONAL, args[0]), KIND_FOLDER);
    return nothing(run);
}

static ct_value delete_file(ct_run *run, const ct_value *args) {
    ct_file_delete(run, ct_file_path(run, PLACE_PERSONAL, args[0]), KIND_FILE);
    return nothing(run);
}

static ct_value rename_path(ct_run *run, const ct_value *args) {
    const char *path = ct_file_path(run, PLACE_PERSONAL, args[0]);
    ct_file_rename(run, path, ct_file_path(run, PLACE_PERSONAL, args[1]));
    return nothing(run);
}

#define SAVES .grants = CT_ALLOW_WRITE, .traits = CT_EXACT_BODY

static const ct_intrinsic rows[] = {
    {FILE_SPELL("9.1", CT_AT_OUTPUT, "save_file", "body, rest", save,
                "Saves the text after it, up to the next `<save_file>` or the end, under the name "
                "in its body. That text also stays."),
     IN(PLACE_CHOSEN), .grants = CT_ALLOW_WRITE, .traits = CT_NAME_BODY | CT_EXACT_BODY},
    {FILE_SPELL("9.2, 22.5", CT_AT_OUTPUT, "save_to_file", "filename, body", save,
                "Saves the body in `documents/`, or in the folder that `<save_doc_to>` chose. In "
                "any saved body, `<llm` before a spell's name becomes `<`."),
     IN(PLACE_CHOSEN), SAVES},
    {FILE_SPELL("9.3", CT_AT_OUTPUT, "save_to_file_dir", "filename, body", save,
                "Saves the body in `documents/`."),
     IN(PLACE_SHARED), SAVES},
    {FILE_SPELL("9.4", CT_AT_OUTPUT, "save_to_myself_dir", "filename, body", save,
                "Saves the body in the user's folder."),
     IN(PLACE_PERSONAL), SAVES},
    {FILE_SPELL("9.5", ANYWHERE, "save_doc_to", "dir", choose_folder,
                "Chooses the folder under `documents/` in which this conversation saves.")},
    {FILE_SPELL("9.6", CT_AT_OUTPUT, "append_to_dir_safe", "dir, body", append,
                "Appends the body to the file `documents/<dir>`, under a lock."),
     SAVES},
    {FILE_SPELL("9.7", ANYWHERE, "copy_to_mydir", "dir?", copy_uploads,
                "Copies the uploads to the user's folder, or to `dir` in it."),
     IN(PLACE_PERSONAL), .grants = CT_ALLOW_WRITE},
    {FILE_SPELL("9.8", CT_AT_OUTPUT, "del_my_dir", "dir", delete_folder,
                "Removes a subfolder of the user's folder."),
     .grants = CT_ALLOW_DELETE},
    {FILE_SPELL("9.9", CT_AT_OUTPUT, "del_from_myself_dir", "filename", delete_file,
                "Removes a file from the user's folder."),
     .grants = CT_ALLOW_DELETE},
    {FILE_SPELL("9.12", CT_AT_OUTPUT, "save_to_skill", "dir, body", save,
                "Saves the body as the file `skills/skills/<dir>`."),
     IN(PLACE_SKILLS), .grants = CT_ALLOW_WRITE | CT_ALLOW_PUBLISH, .traits = CT_EXACT_BODY},
    {FILE_SPELL("9.13", ANYWHERE, "docx_img_to_mydir", "file, dir?", unpack_images,
                "Saves a Word document's images in the user's folder, or in `dir` there."),
     .grants = CT_ALLOW_WRITE},
    {FILE_SPELL("9.15", ANYWHERE, "save_upload_file", "dir?", copy_uploads,
                "Copies the uploads to `documents/<dir>`."),
     IN(PLACE_SHARED), .grants = CT_ALLOW_WRITE},
    {FILE_SPELL("21.2", CT_AT_OUTPUT, "rename", "from, to", rename_path,
                "Renames a file or a subfolder within the user's folder. It fails if `to` exists."),
     .grants = CT_ALLOW_DELETE, .traits = CT_EVERYDAY},
    {ROW(CT_FINISHER, FILE_FINISHER, "record", ct_finish_files,
         "Puts a committed run's files in place.")},
};

bool ct_define_files(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows)) && ct_define_reading(engine) &&
           ct_define_skills(engine);
}
