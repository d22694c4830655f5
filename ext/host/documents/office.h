/* What the Word and PowerPoint spells share. */
#ifndef CT_HOST_DOCUMENTS_OFFICE_H
#define CT_HOST_DOCUMENTS_OFFICE_H

#include "cantrip.h"

/* Namespaces and content types. Some look like addresses, but nothing is fetched. */
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define STRICT_SCHEMAS "http://purl.oclc.org/ooxml/"
#define RELATIONSHIPS SCHEMAS "officeDocument/2006/relationships"
#define PACKAGE_RELATIONSHIPS SCHEMAS "package/2006/relationships"
#define OFFICE_TYPE "application/vnd.openxmlformats-officedocument."

enum {
    LONGEST_QUOTE = 200 /* in bytes, of a text that a message repeats */
};

/* As `ct_format`, but a C string; NULL on failure. */
#define ct_print_name(run, ...) ct_to_cstring(run, ct_format(run, __VA_ARGS__))

/* The start of a text: at most `most` bytes, and no part of a character. */
static inline ct_text ct_cut_text(ct_text text, size_t most) {
    size_t length = text.length < most ? text.length : most;
    while (length < text.length && (text.bytes[length] & 0xc0) == 0x80)
        length--;
    return (ct_text){text.bytes, length};
}

/* Where a new document called `name` goes: in the folder that <save_doc_to> chose, or else the
 * user's, or else the shared one. */
const char *ct_document_path(ct_run *run, ct_value name);
/* Such a path that no file has yet. The name is `stem`, a hash of `identity` and of the
 * conversation, and `extension`, so that parallel runs do not choose the same one. */
const char *ct_new_document_path(ct_run *run, ct_text stem, ct_text identity,
                                 const char *extension);

/* These add the spells. False without memory. */
bool ct_define_word(ct_engine *engine);
bool ct_define_slides(ct_engine *engine);

#endif
