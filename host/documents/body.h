/* The body of a Word document: its text, and the element that each piece of that comes from. */
#ifndef CT_HOST_DOCUMENTS_BODY_H
#define CT_HOST_DOCUMENTS_BODY_H

#include "host/documents/xml.h"
#include "host/documents/zip.h"

/* A child of a run: some text, a tab or a line break. Between pieces lie the ends of paragraphs,
 * the bars between cells, and formulas. */
typedef struct Piece {
    size_t start, end; /* in the text */
    xmlNode *element;  /* while the body is open */
} Piece;

typedef struct Body {
    Xml xml;
    const char *name; /* of its part */
    ct_text text;
    Piece *pieces;
    size_t count;
} Body;

/* Parses the main part, and sets `text`. Close `body->xml` whatever this gives. */
bool ct_body_open(ct_run *run, Body *body, const char *name, const Package *package);
/* Sets `pieces`, from the tree as it is now. */
bool ct_body_find_pieces(Body *body);

/* Parses a part of the document `name`. A NULL part is one that it should have had. */
bool ct_open_part(ct_run *run, Xml *xml, const char *name, const Part *part);
/* The part that the first relationship whose type ends in `type` leads to; NULL if there is none.
 * `source` names the part that has these relationships, or is "" for the package. */
Part *ct_related_part(const Xml *relationships, const Package *package, const char *source,
                      const char *type);
static inline bool ct_is_word_root(const xmlNode *root, const char *name) {
    return ct_xml_is(root, name) && root->ns && root->ns->href;
}
/* The length of the folder in a part's name, with its slash. */
static inline int ct_folder_length(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? (int)(slash + 1 - name) : 0;
}

#endif
