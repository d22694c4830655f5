/* The part of a Word document that holds the text of its comments. */
#ifndef CT_HOST_DOCUMENTS_COMMENTS_H
#define CT_HOST_DOCUMENTS_COMMENTS_H

#include "ext/host/documents/body.h"

typedef struct Comments {
    Xml xml;
    Part *part;
    unsigned long next_id;
} Comments;

/* Opens the document's comments, and adds their part to the package if it has none. */
bool ct_comments_open(Comments *comments, const Body *body, const char *name, Package *package);
/* Adds a comment with a paragraph for each line, and gives its id; NULL on failure. */
const char *ct_comments_add(Comments *comments, const char *author, ct_text text);

/* Adds text before `anchor` or inside it, with Word's elements for tabs and line breaks. */
bool ct_word_write(Xml *xml, Position position, Element *anchor, ct_text text);
/* Adds one element of text, whose white space Word will keep. */
Element *ct_word_text(Xml *xml, Position position, Element *anchor, ct_text text);
/* Gives an element a new attribute in Word's namespace, and returns the element. */
Element *ct_word_set(Xml *xml, Element *element, const char *name, const char *value);

#endif
