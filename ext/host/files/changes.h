/* Changing files. Each function checks its change, makes it visible to the rest of the run, adds it
 * to the run's commit and adds a `file` event. A NULL path means that the run has already failed.
 */
#ifndef CT_HOST_FILES_CHANGES_H
#define CT_HOST_FILES_CHANGES_H

#include "ext/host/files/tree.h"

#define FILE_FINISHER "files"

bool ct_file_append(ct_run *run, const char *path, ct_text content);
bool ct_file_copy(ct_run *run, const char *source, const char *path);
/* It fails unless the path is of that kind. */
bool ct_file_delete(ct_run *run, const char *path, Kind kind);
bool ct_file_rename(ct_run *run, const char *path, const char *target);

/* The function of the CT_FINISHER row. */
ct_function ct_finish_files;

#endif
