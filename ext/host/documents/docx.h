/* Reading a Word document from bytes in memory. `name` is for errors.
 *
 * What one call unpacks stays within the limit on files, whatever the zip's headers claim. */
#ifndef CT_HOST_DOCUMENTS_DOCX_H
#define CT_HOST_DOCUMENTS_DOCX_H

#include "cantrip.h"

/* Whether the name ends in ".docx", in any case. */
bool ct_is_docx(const char *name);

/* Its text: a line for each paragraph, and for each row of a table, with " | " between cells.
 * Footnotes, endnotes, headers and footers follow, each after a label. */
ct_value ct_docx_text(ct_run *run, const char *name, ct_text file);

/* `name` is plain, such as "image1.png": it has no folder and no leading dot, and differs from the
 * others. Both it and `content` last as a value does. */
typedef bool ImageTaker(ct_run *run, void *data, const char *name, ct_text content);

/* Passes each of its images to `take`, in the zip's order, until that gives false. */
bool ct_docx_images(ct_run *run, const char *name, ct_text file, ImageTaker *take, void *data);

#endif
