/* Comments and replacements in a Word document.
 *
 * Each is placed in the text of the original, which is what the model read, so no edit can move or
 * hide the place of another. All are made at once, when the copy is packed. */
#ifndef CT_HOST_DOCUMENTS_REVISION_H
#define CT_HOST_DOCUMENTS_REVISION_H

#include "cantrip.h"

typedef struct Edit {
    ct_text text;       /* the comment, or what replaces the old text */
    const char *author; /* of a comment; NULL for a replacement */
    size_t start, end;  /* in the original's text */
    const struct Edit *earlier;
} Edit;

/* The uploaded document, parsed. It lasts as a value does. */
typedef struct Original Original;

/* NULL on failure. `name` is for errors. */
const Original *ct_original_open(ct_run *run, const char *name, ct_text file);
/* Sets an edit's range to the first exact `location` in the text, or else to the first that differs
 * only in white space and the shape of quotes. A replacement skips text that is replaced already.
 */
bool ct_original_locate(ct_run *run, const Original *original, ct_text location, Edit *edit);
/* A copy with `latest` and all earlier edits made. Its bytes are NULL on failure. */
ct_text ct_original_revise(ct_run *run, const Original *original, const Edit *latest);

#endif
