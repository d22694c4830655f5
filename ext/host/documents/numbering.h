/* The numbers that Word puts before the paragraphs of a list, or before headings.
 *
 * They are not in the text. A paragraph, or its style, names a list and a level. The list names a
 * definition, which has a format for each level. Lists with one definition count together, unless a
 * list says that it starts again. */
#ifndef CT_HOST_DOCUMENTS_NUMBERING_H
#define CT_HOST_DOCUMENTS_NUMBERING_H

#include "ext/host/documents/xml.h"

typedef struct Numbering Numbering;

/* Takes the roots of the parts with the lists and the styles; the second may be NULL. All counts
 * start afresh. NULL on failure. */
Numbering *ct_numbering_new(ct_run *run, const Element *lists, const Element *styles);
/* Counts a paragraph, and gives its label, such as "2.1" or "(a)". That is empty for a paragraph
 * with a bullet or with no number. Call it for each paragraph, in order. */
ct_text ct_number_paragraph(Numbering *numbering, const Element *paragraph);

/* ---- numerals.c ---- */

/* A number in one of Word's formats, such as "lowerRoman". An unknown format gives digits. */
ct_value ct_numeral(ct_run *run, const char *format, int64_t number);

#endif
