/* What the rows of the file spells share. */
#ifndef CT_HOST_FILES_SPELLS_H
#define CT_HOST_FILES_SPELLS_H

#include "host/files/tree.h"

#define ANYWHERE (CT_IN_TEMPLATES | CT_AT_OUTPUT)

bool ct_define_reading(ct_engine *engine);
bool ct_define_skills(ct_engine *engine);

/* The result of a spell that gives nothing, and has failed if the run has. */
static inline ct_value nothing(const ct_run *run) {
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_borrow("", 0, true);
}

/* The place that a row names in its `data`. */
#define IN(PLACE) .data = (void *)(uintptr_t)(PLACE)
static inline Place place_of_row(const ct_run *run) {
    return (Place)(uintptr_t)ct_intrinsic_data(run);
}

/* ---- text.c ---- */

/* The trimmed items of a comma list, less blank ones. Full-width marks count too. */
ct_value ct_comma_list(ct_run *run, ct_value string);
bool ct_is_listed(ct_run *run, ct_value list, ct_value item);
/* Writes a list of strings as a spell's result, one a line. */
ct_value ct_write_line_range(ct_run *run, ct_value lines);
/* A file's text: UTF-8 less its byte-order mark, or what a .docx says. */
ct_value ct_file_text(ct_run *run, const char *path);
/* Forgets a failure that lies in one file's content, and gives its message; NULL for any other. */
const char *ct_excuse_file(ct_run *run);
/* As `ct_find_file`, but an upload of that name comes first. */
const char *ct_find_input(ct_run *run, ct_value name);

/* ---- formats.c ---- */

/* What a binary file is, such as "a PDF". NULL for text, in UTF-8 or any other encoding. */
const char *ct_binary_format(const char *path, ct_text content, bool is_utf8);

/* ---- prefixes.c ---- */

/* The text without `llm` before the names of spells in tags. Its bytes are NULL on failure. */
ct_text ct_restore_prefixes(ct_run *run, ct_text text);

#endif
