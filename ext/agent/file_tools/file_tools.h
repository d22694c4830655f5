/* The file tools: commands that keep text files in the state, with every version and log.
 *
 * A file is `{summary, content, versions, logs}`. A tool that changes one is called again at the
 * commit, so it never writes over what a parallel run did. What a model can put right is a result
 * with `success: false`, and not a failure. */
#ifndef CT_AGENT_FILE_TOOLS_FILE_TOOLS_H
#define CT_AGENT_FILE_TOOLS_FILE_TOOLS_H

#include "ext/agent/rows.h"
#include "ext/agent/schema.h"

#define FILENAME_PROPERTY PROPERTY("filename", A_STRING, "Such as report.md or notes/plan.txt")

#define NO_SUCH_FILE "there is no such file; list_all_files gives the names"

/* A file's record; undefined if there is none. */
static inline ct_value find_file(ct_run *run, ct_value name) {
    ct_value files = state_part(run, "files");
    return is_undefined(files) ? files : ct_item(run, files, name);
}

/* A value as a file's text: nothing is "", and what is not a string is its JSON. */
ct_value ct_as_content(ct_run *run, ct_value value);
/* That, for a field of a file or of a version. */
ct_value ct_file_field(ct_run *run, ct_value record, const char *field);
/* One of a file's lists; empty if it has none. */
ct_value ct_file_list(ct_run *run, ct_value file, const char *field);
/* Its versions, oldest first, must end with its content. Whether that is not so, since the file was
 * imported, or changed by a host. */
bool ct_file_lacks_version(ct_run *run, ct_value file);

/* Why a call cannot have these further arguments; NULL if it can. It fails the run for one that no
 * tool takes. */
const char *ct_check_extras(ct_run *run, ct_value extras);
/* Why a call cannot have this scope; NULL if it can. */
const char *ct_check_scope(ct_value scope);
/* `{success, message, filename}`, less what is NULL or undefined. */
ct_value ct_tool_result(ct_run *run, bool success, const char *message, ct_value filename);

#endif
