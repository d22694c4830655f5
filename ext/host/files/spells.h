/* What the rows of the file spells share. */
#ifndef CT_HOST_FILES_SPELLS_H
#define CT_HOST_FILES_SPELLS_H

#include "ext/host/files/tree.h"

#define ANYWHERE (CT_IN_TEMPLATES | CT_AT_OUTPUT)

bool ct_define_reading(ct_engine *engine);
bool ct_define_skills(ct_engine *engine);

/* The result of a spell that prints nothing: an empty string, or a failure if the run has failed.
 */
static inline ct_value nothing(const ct_run *run) {
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_borrow("", 0, true);
}

/* The place that a row names in its `data`. */
#define IN(PLACE) .data = (void *)(uintptr_t)(PLACE)
static inline Place place_of_row(const ct_run *run) {
    return (Place)(uintptr_t)ct_intrinsic_data(run);
}

/* ---- text.c ---- */

/* The trimmed items of a comma list, without blank ones. Semicolons and their full-width forms also
 * separate items. */
ct_value ct_comma_list(ct_run *run, ct_value string);
bool ct_is_listed(ct_run *run, ct_value list, ct_value item);
/* Writes a list of strings as a spell's result, one a line. */
ct_value ct_write_one_per_line(ct_run *run, ct_value lines);
/* A file's text: UTF-8 without its byte-order mark, or the text of a .docx. */
ct_value ct_file_text(ct_run *run, const char *path);
/* If the run failed because of a file's content, clears the failure and returns its message. For
 * any other failure, such as a limit, returns NULL. */
const char *ct_recover_file_error(ct_run *run);
/* As `ct_find_file`, but an upload of that name comes first. */
const char *ct_find_input(ct_run *run, ct_value name);

/* ---- formats.c ---- */

/* What a binary file is, such as "a PDF". NULL for text, in UTF-8 or any other encoding. */
const char *ct_binary_format(const char *path, ct_text content, bool is_utf8);

/* ---- prefixes.c ---- */

/* The text without `llm` before the names of spells in tags. Its bytes are NULL on failure. */
ct_text ct_restore_prefixes(ct_run *run, ct_text text);

#endif
