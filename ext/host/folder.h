/* Reading folders that may not exist. */
#ifndef CT_HOST_FOLDER_H
#define CT_HOST_FOLDER_H

#include "ext/host/intrinsics.h"

/* In a confined folder, links that lead outside `root` are not followed. A workspace is confined
 * because it is often someone else's repository, whose links could bring any file into the prompt.
 */
typedef struct Folder {
    const char *root; /* NULL if there is none */
    const char *below;
    bool is_confined;
} Folder;

typedef enum Kind {
    KIND_NONE,
    KIND_FILE,
    KIND_FOLDER
} Kind;

Folder ct_subfolder(ct_run *run, Folder folder, const char *name);
const char *ct_folder_path(ct_run *run, Folder folder, const char *name);
Kind ct_folder_kind(ct_run *run, Folder folder, const char *name);
/* The names in it, as strings with a NUL after each, in byte order. */
ct_items ct_folder_names(ct_run *run, Folder folder);
/* A file as a string, without a byte-order mark and with plain newlines. */
ct_value ct_folder_read(ct_run *run, Folder folder, const char *name);

#endif
