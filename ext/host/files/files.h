/* Files under the root, as a run sees them: what is on disk, with its own pending changes.
 *
 * A `path` is from the root, such as "documents/r/a.md", and comes from `ct_file_path`,
 * `ct_find_file` or `ct_uploads`, which check it. Errors are recorded in the run. A NULL path
 * means that the run has already failed, so calls can be chained without checks. These functions do
 * not check grants: each spell's row declares the ones it needs. */
#ifndef CT_HOST_FILES_FILES_H
#define CT_HOST_FILES_FILES_H

#include "ext/host/intrinsics.h"

typedef enum Place {
    PLACE_SHARED,   /* documents/ */
    PLACE_CHOSEN,   /* documents/, or the folder in it that <save_doc_to> chose */
    PLACE_PERSONAL, /* documents/<tel>/ */
    PLACE_SKILLS,   /* skills/skills/ */
    PLACE_UPLOADS,  /* uploads/ */
} Place;

bool ct_has_root(ct_run *run);
/* Whether the state names a user, so that there is a PLACE_PERSONAL. */
bool ct_has_user(ct_run *run);

/* Turns the string `name`, which is relative to a place, into a path from the root. A name that
 * starts with "documents/" is from the root already. The path lasts as long as a value. NULL
 * without a root, or if the path would leave the place or enter another user's folder. */
const char *ct_file_path(ct_run *run, Place place, ct_value name);
/* The path of the file `name` in the user's folder, or else in the chosen or the shared one. It is
 * a failure if there is none. */
const char *ct_find_file(ct_run *run, ct_value name);
/* The paths of the conversation's uploads, as a list of strings, each with a NUL after it. */
ct_value ct_uploads(ct_run *run);
/* A path's last part. */
const char *ct_file_name(const char *path);

/* Whether a regular file is there. */
bool ct_file_exists(ct_run *run, const char *path);
/* A file's bytes, within the limit on files. They last as a value does, and are NULL on failure. */
ct_text ct_file_read(ct_run *run, const char *path);
/* Saves a copy of `content` when the run commits, making folders as needed. It adds the `file`
 * event, and adds the path to the current node's `files`. */
bool ct_file_save(ct_run *run, const char *path, ct_text content);
/* Points to the content of the most recent `ct_file_save`. Work that was staged before that save
 * may replace the content from its `prepare` function. */
ct_text *ct_file_last_saved(ct_run *run);
/* Adds an event whose only field is the path: an "attachment" or a "picture". */
bool ct_file_event(ct_run *run, const char *type, const char *path);

/* Markdown for a file, under the host's `link_base`: `[its name](address)`, `![图片](address)`. */
ct_value ct_file_link(ct_run *run, const char *path);
ct_value ct_file_image(ct_run *run, const char *path);

/* The common fields of a file spell's row. NUMBER is the spell's number in PowerCore's manual. */
#define FILE_SPELL(NUMBER, WHERE, ...)                                \
    ROW(CT_SPELL, __VA_ARGS__), .number = (NUMBER), .where = (WHERE), \
                                .dialects = 1 << CT_DIALECT_AGENT | 1 << CT_DIALECT_SPELL

/* Adds the file spells. False without memory. */
bool ct_define_files(ct_engine *engine);

#endif
