/* The spells that read, list and show files. */
#include <limits.h>
#include <stdlib.h>

#include "ext/host/files/markup.h"
#include "ext/host/files/spells.h"
#include "ext/host/system.h"

/* ---- Text ---- */

static ct_value read_text(ct_run *run, const ct_value *args) {
    return ct_file_text(run, ct_file_path(run, place_of_row(run), args[0]));
}

/* Prompts written for other tools use <file> as a plain wrapper around text. Whether it is a spell
 * depends on the root, which is known only at run time. So the body arrives untrimmed, and is
 * printed unchanged if it is not a file's name. */
static ct_value file_or_wrapper(ct_run *run, const ct_value *args) {
    ct_value name = ct_string_method(run, "strip", args[0]);
    if (ct_failed(name))
        return name;
    if (ct_has_root(run) && !(ct_text_of(name).length && ct_text_of(name).bytes[0] == '<'))
        return ct_file_text(run, ct_file_path(run, PLACE_SHARED, name));
    return ct_keep_file_tag(run, args);
}

/* A file that is not text gets empty content and a notice, so that the others are still read. */
static void add_input(ct_run *run, ct_value files, const char *name, const char *path) {
    if (!path || !ct_expect_kind(run, path, KIND_FILE, "read"))
        return;
    ct_value content = ct_file_text(run, path);
    const char *reason = ct_failed(content) ? ct_recover_file_error(run) : NULL;
    if (reason)
        content = ct_missing(run, "%s", reason);
    ct_value file = ct_map(run);
    ct_set(run, file, "name", ct_cstring(run, name));
    ct_set(run, file, "content", content);
    ct_append(run, files, file);
}

static ct_value set_upload_files(ct_run *run, ct_value files) {
    if (!ct_has_failed(run))
        ct_change(run, CT_SET, files, "task.upload_files");
    return nothing(run);
}

static ct_value read_uploads(ct_run *run, const ct_value *args) {
    ct_items paths = ct_items_of(run, ct_uploads(run));
    ct_value files = ct_list(run);
    for (size_t i = 0; i < paths.count && !ct_has_failed(run); i++) {
        const char *path = ct_text_of(paths.values[i]).bytes;
        add_input(run, files, ct_file_name(path), path);
    }
    return set_upload_files(run, files);
}

/* ---- Listing ---- */

/* A missing place, such as a new user's folder, is just empty. A missing subfolder gives a notice,
 * as its name may be mistyped. */
static ct_items list(ct_run *run, Place place, ct_value name, bool deep) {
    const char *path = ct_path_in_place(run, place, name);
    if (path && ct_kind_at(run, path) == KIND_FOLDER)
        return ct_items_of(run, ct_list_folder(run, path, deep));
    if (!path || !ct_expect_kind(run, path, KIND_FOLDER | KIND_ABSENT, "list"))
        return (ct_items){0};
    const char *top = ct_path_in_place(run, place, ct_undefined());
    if (top && strcmp(path, top) != 0)
        ct_missing(run, "there is no folder %s", path);
    return (ct_items){0};
}

static ct_value read_folder(ct_run *run, const ct_value *args) {
    const char *folder = ct_path_in_place(run, PLACE_PERSONAL, args[0]);
    ct_items names = list(run, PLACE_PERSONAL, args[0], true);
    ct_value files = ct_list(run);
    for (size_t i = 0; i < names.count && !ct_has_failed(run); i++) {
        const char *name = ct_to_cstring(run, names.values[i]);
        add_input(run, files, name, ct_join_path(run, folder, name));
    }
    return set_upload_files(run, files);
}

static const char *next_character(const char *at) {
    do
        at++;
    while ((*at & 0xc0) == 0x80);
    return at;
}

/* fnmatch is not used: depending on the locale, its `?` matches a byte and not a character. */
static bool matches_glob(ct_run *run, const char *glob, const char *name) {
    const char *after_star = NULL, *retry = NULL;
    while (*name && ct_spend(run, 1)) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = name;
        } else if (*glob == '?' || *glob == *name) {
            name = *glob++ == '?' ? next_character(name) : name + 1;
        } else if (after_star) {
            glob = after_star;
            name = retry = next_character(retry);
        } else {
            return false;
        }
    }
    size_t stars = strspn(glob, "*");
    return ct_spend(run, stars) && !glob[stars];
}

static ct_value write_matches(ct_run *run, ct_items names, ct_value wanted, bool may_be_glob) {
    const char *filter = ct_is_string(wanted) ? ct_to_cstring(run, wanted) : "";
    bool is_glob = filter && may_be_glob && strpbrk(filter, "*?");
    ct_value matches = ct_list(run);
    for (size_t i = 0; filter && i < names.count; i++) {
        const char *name = ct_to_cstring(run, names.values[i]);
        if (name && (is_glob ? matches_glob(run, filter, name) ||
                                   matches_glob(run, filter, ct_file_name(name))
                             : strstr(name, filter) != NULL))
            ct_append(run, matches, names.values[i]);
    }
    return ct_write_one_per_line(run, matches);
}

static ct_value list_shared(ct_run *run, const ct_value *args) {
    ct_value folder = ct_is_string(args[0]) ? args[0] : args[2];
    return write_matches(run, list(run, PLACE_SHARED, folder, false), args[1], false);
}

static ct_value list_own(ct_run *run, const ct_value *args) {
    return write_matches(run, list(run, PLACE_PERSONAL, args[0], true), ct_undefined(), false);
}

static ct_value filter_own(ct_run *run, const ct_value *args) {
    return write_matches(run, list(run, PLACE_PERSONAL, args[0], true), args[1], true);
}

/* ---- Access lists ---- */

static bool names_user(ct_run *run, ct_text members, ct_value tel) {
    ct_items items = ct_items_of(run, ct_comma_list(run, ct_borrow_text(members)));
    for (size_t i = 0; i < items.count; i++)
        if (ct_is_listed(run, ct_string_method(run, "split", items.values[i]), tel))
            return true;
    return false;
}

/* Cuts a line at its first colon, of either width. */
static bool cut_at_colon(ct_text line, ct_text *before, ct_text *after) {
    const char *narrow = memchr(line.bytes, ':', line.length);
    const char *wide = memmem(line.bytes, narrow ? (size_t)(narrow - line.bytes) : line.length,
                              "：", strlen("："));
    if (!narrow && !wide)
        return false;
    const char *rest = wide ? wide + strlen("：") : narrow + 1;
    *before = (ct_text){line.bytes, (size_t)((wide ? wide : narrow) - line.bytes)};
    *after = (ct_text){rest, (size_t)(line.bytes + line.length - rest)};
    return before->length > 0;
}

static ct_value group_folders(ct_run *run, const ct_value *args) {
    const char *path = ct_file_path(run, PLACE_SHARED, args[0]);
    const char *tel = path ? ct_user_tel(run) : NULL;
    if (!tel)
        return ct_bare(CT_FAILED);
    ct_items lines = ct_items_of(run, ct_string_method(run, "splitlines", ct_file_text(run, path)));
    ct_value folders = ct_list(run);
    for (size_t i = 0; i < lines.count; i++) {
        ct_value stripped = ct_string_method(run, "strip", lines.values[i]);
        if (ct_failed(stripped))
            return stripped;
        ct_text line = ct_text_of(stripped), folder, members;
        if (line.length == 0 || line.bytes[0] == '#')
            continue;
        if (!cut_at_colon(line, &folder, &members))
            ct_notice(run, "line %zu of %s is skipped: it is not 'folder: tel, tel'", i + 1, path);
        else if (names_user(run, members, ct_borrow_text(ct_ctext(tel))))
            ct_append(run, folders, ct_string_method(run, "strip", ct_borrow_text(folder)));
    }
    return ct_write_one_per_line(run, ct_sorted_names(run, folders));
}

/* ---- Showing ---- */

static ct_value attach(ct_run *run, const ct_value *args) {
    ct_file_event(run, "attachment", ct_find_file(run, args[0]));
    return nothing(run);
}

static ct_value add_picture(ct_run *run, const ct_value *args) {
    ct_file_event(run, "picture", ct_find_input(run, args[0]));
    return nothing(run);
}

static ct_value locate_picture(ct_run *run, const ct_value *args) {
    const char *path = ct_find_input(run, args[0]);
    char root[PATH_MAX];
    if (!ct_file_event(run, "picture", path))
        return ct_bare(CT_FAILED);
    if (!realpath(ct_host_of(run)->root, root))
        return ct_fail_system(run, "open", "the root folder"), ct_bare(CT_FAILED);
    return ct_format(run, "%s/%s", root[1] ? root : "", path);
}

static ct_value show_path(ct_run *run, const ct_value *args) {
    const char *path = ct_to_cstring(run, args[0]);
    return ct_file_image(run, ct_has_root(run) ? ct_expand_tel(run, path) : path);
}

static ct_value show_own_image(ct_run *run, const ct_value *args) {
    const char *path = ct_file_path(run, PLACE_PERSONAL, args[0]);
    return ct_file_image(run, path && ct_expect_kind(run, path, KIND_FILE, "show") ? path : NULL);
}

static const ct_intrinsic rows[] = {
    {FILE_SPELL("9.10", CT_IN_TEMPLATES, "read_file", "body", read_text,
                "The text of a file in `documents/`: UTF-8, or a .docx's paragraphs and tables."),
     IN(PLACE_SHARED), .traits = CT_NAME_BODY},
    {FILE_SPELL("9.10", CT_IN_TEMPLATES, "file", "body", file_or_wrapper,
                "As `<read_file>`. Over several lines, or without a root, it is text."),
     .traits = CT_EVERYDAY, .accepts = ct_is_one_line},
    {FILE_SPELL("9.11", CT_IN_TEMPLATES, "myfile", "body", read_text,
                "The text of a file in the user's folder."),
     IN(PLACE_PERSONAL), .traits = CT_NAME_BODY},
    {FILE_SPELL("9.14", CT_IN_TEMPLATES, "read_img", "file", locate_picture,
                "The image's absolute path, and a `picture` event.")},
    {FILE_SPELL("9.16", CT_IN_TEMPLATES, "get_group_dirs", "dir", group_folders,
                "The folders that list this user, in a file of lines `folder: tel, tel`.")},
    {FILE_SPELL("9.17", CT_IN_TEMPLATES, "get_input_files", "", read_uploads,
                "Puts `{name, content}` of each upload in the task variable `upload_files`.")},
    {FILE_SPELL("9.17", CT_IN_TEMPLATES, "parse_my_tmp_files", "dir", read_folder,
                "Puts `{name, content}` of each file in that personal folder in `upload_files`.")},
    {FILE_SPELL("11.1", ANYWHERE, "image", "body", add_picture,
                "A `picture` event for an upload, or a file in the user's folder or `documents/`."),
     .traits = CT_EVERYDAY | CT_NAME_BODY},
    {FILE_SPELL("11.2", CT_AT_OUTPUT, "<*.jpg>", "key", show_path,
                "A Markdown image of that path; also jpeg, png, gif and webp. It needs no root."),
     .shape = CT_SYNTAX, .form = CT_FORM_PATH, .traits = CT_ONLY_TEXT},
    {FILE_SPELL("11.3", CT_AT_OUTPUT, "show_my_img", "name", show_own_image,
                "A Markdown image of a file in the user's folder."),
     .traits = CT_ONLY_TEXT},
    {FILE_SPELL("15.4", CT_IN_TEMPLATES, "skills_file", "body", read_text,
                "The text of a file in `skills/skills/`."),
     IN(PLACE_SKILLS), .traits = CT_NAME_BODY},
    {FILE_SPELL("17.2, 17.3", CT_IN_TEMPLATES, "folder_file-list", "dir?, file_name_like?, body?",
                list_shared, "The names in a folder under `documents/` that hold the filter."),
     .traits = CT_NAME_BODY},
    {FILE_SPELL("20.1, 20.2", CT_IN_TEMPLATES, "my_files_list", "dir?", list_own,
                "The files in the user's folder, or in `dir` there, with those of subfolders.")},
    {FILE_SPELL("20.3", CT_IN_TEMPLATES, "my_files_list_v2", "dir?, filter?", filter_own,
                "The same, filtered: by a glob if it has `*` or `?`, or else by a substring.")},
    {FILE_SPELL("20.4", CT_AT_OUTPUT, "show_file", "name", attach,
                "An `attachment` event for a file in the user's folder, or else in `documents/`.")},
};

bool ct_define_reading(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows));
}
