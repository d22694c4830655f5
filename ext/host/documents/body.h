/* The body of a Word document: its text, and the element that each piece of that comes from.
 *
 * In this folder "run" has two meanings. A `ct_run` is Cantrip's; a text run is Word's element `r`,
 * which holds text of one formatting. */
#ifndef CT_HOST_DOCUMENTS_BODY_H
#define CT_HOST_DOCUMENTS_BODY_H

#include "ext/host/documents/xml.h"
#include "ext/host/documents/zip.h"
#include "ext/host/process.h"

/* A child of a text run: some text, a symbol, a tab or a line break. Between pieces lie the ends of
 * paragraphs, the bars between cells, equations, and the numbers of lists. */
typedef struct Piece {
    size_t start, end; /* in the body's text */
    Element *element;
    size_t label_length; /* of a list's number right before it, with the space after that */
} Piece;

typedef struct Body {
    Xml xml;
    const char *name;              /* of its part */
    const Element *lists, *styles; /* the roots of those parts; NULL if there is none */
    ct_text text;
    const Piece *pieces;
    size_t count;
} Body;

/* ---- docx.c ---- */

/* Parses the main part, and reads its text and pieces. */
bool ct_body_open(ct_run *run, Body *body, const char *name, const Package *package);
/* Reads the text and pieces again, after a change to the tree. */
bool ct_body_read(Body *body);

/* Parses a part of the document `name`. A NULL part fails as one that the document lacks. */
bool ct_open_part(ct_run *run, Xml *xml, const char *name, const Part *part);
/* The name of the part that holds the relationships of the part `source`; NULL on failure. */
const char *ct_relationships_name(ct_run *run, const char *source);
/* The part that the first relationship whose type ends in `type` leads to; NULL if there is none.
 * `source` names the part that has these relationships, or is "" for the package. */
Part *ct_related_part(const Xml *relationships, const Package *package, const char *source,
                      const char *type);
static inline bool ct_is_word_root(const Element *root, const char *name) {
    return ct_xml_is(root, name) && *root->space;
}
/* The length of the folder in a part's name, with its slash. */
static inline int ct_folder_length(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? (int)(slash + 1 - name) : 0;
}

/* ---- characters.c ---- */

/* Appends what a child of a text run shows, in Unicode: nothing for one that is not text. The text
 * of a `t` keeps its number of characters. */
void ct_read_characters(ct_run *run, ct_buffer *text, const Element *child);
/* Whether a text run is in a font such as Symbol or Wingdings, which shows letters as other signs.
 */
bool ct_has_symbol_font(ct_run *run, const Element *text_run);

/* ---- equation.c ---- */

/* An equation in Office's math markup (OMML), as a line of text such as `(a+b)/2`. */
ct_text ct_equation_text(ct_run *run, const Element *equation);

#endif
