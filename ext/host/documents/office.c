#include "ext/host/documents/office.h"

#include <inttypes.h>
#include <string.h>

#include "ext/host/files/files.h"

enum {
    LONGEST_STEM = 200, /* a file system takes names of 255 bytes */
    NAME_STEPS = 1000,
};

const char *ct_document_path(ct_run *run, ct_value name) {
    const char *chosen = ct_file_path(run, PLACE_CHOSEN, name);
    const char *shared = chosen ? ct_file_path(run, PLACE_SHARED, name) : NULL;
    return shared && strcmp(chosen, shared) == 0 && ct_has_user(run)
               ? ct_file_path(run, PLACE_PERSONAL, name)
               : chosen;
}

const char *ct_new_document_path(ct_run *run, ct_text stem, ct_text identity,
                                 const char *extension) {
    ct_value node = ct_current_node(run);
    const char *conversation = ct_run_setup(run)->conversation;
    ct_value owner =
        ct_format(run, "%s/%.*s", conversation ? conversation : "", CT_STRING_ARGS(node));
    uint32_t hash =
        (uint32_t)((ct_fingerprint(identity) ^ ct_fingerprint(ct_text_of(owner))) >> 24);
    stem = ct_cut_text(stem, LONGEST_STEM);
    const char *path;
    do
        path = ct_document_path(run, ct_format(run, "%.*s-%08" PRIx32 "%s", (int)stem.length,
                                               stem.bytes, hash++, extension));
    while (path && ct_spend(run, NAME_STEPS) && ct_file_exists(run, path));
    return ct_has_failed(run) ? NULL : path;
}
