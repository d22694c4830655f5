/* What svg.c and layout.c share. */
#ifndef CT_HOST_DOCUMENTS_SVG_H
#define CT_HOST_DOCUMENTS_SVG_H

#include "ext/host/documents/xml.h"

static inline bool ct_is_blank(const char *text) {
    return !text[strspn(text, " \t\r\n")];
}

/* Replaces a <foreignObject> with SVG lines of its text, made smaller if they do not fit its box.
 * `sheet` is the text of the drawing's style sheets. */
void ct_replace_html(Xml *xml, Element *object, const char *sheet);

#endif
