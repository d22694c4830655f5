/* XML from outside, parsed within the run's limits. It may have no DTD, and so no entities.
 *
 * libxml2 only parses. The tree is our own, and lasts as a value does, so no code here depends on
 * the layout of libxml2's structs. Comments and processing instructions are dropped. */
#ifndef CT_HOST_DOCUMENTS_XML_H
#define CT_HOST_DOCUMENTS_XML_H

#include <string.h>

#include "cantrip.h"

/* A namespace declaration is an attribute too. */
typedef struct Attribute {
    const char *prefix, *name, *value; /* the prefix is "" if there is none */
    struct Attribute *next;
} Attribute;

/* No string is NULL. */
typedef struct Element {
    const char *prefix, *name;
    const char *space; /* its namespace; equal ones in one tree have the same address */
    const char *text;  /* before its first child */
    const char *tail;  /* between its end tag and the next tag */
    Attribute *attributes;
    struct Element *parent, *previous, *next, *first, *last;
} Element;

typedef struct Xml {
    ct_run *run;
    Element *root;
} Xml;

/* Parses UTF-8. `title` is for errors. */
bool ct_xml_parse(ct_run *run, Xml *xml, const char *title, ct_text source);
/* The tree as text. Its bytes are NULL if the run has failed. */
ct_text ct_xml_save(const Xml *xml);

/* These look at names without their namespaces, and accept a NULL element. */

static inline bool ct_xml_is(const Element *element, const char *name) {
    return element && strcmp(element->name, name) == 0;
}
/* `names` has spaces between. */
bool ct_xml_is_one_of(const Element *element, const char *names);
/* The first child with this name; NULL if there is none. */
Element *ct_xml_child(const Element *parent, const char *name);
/* The attribute's value; "" if there is none. */
const char *ct_xml_attribute(const Element *element, const char *name);

typedef enum Position {
    XML_BEFORE,
    XML_AFTER,
    XML_INSIDE, /* as its last child */
} Position;

/* These change the tree. They give NULL on failure, and do nothing with a NULL, so calls can chain.
 * Saving escapes any markup in a text, and leaves out the characters that XML cannot hold. */

/* Adds an element in the root's namespace. `text` may have no bytes. */
Element *ct_xml_add(Xml *xml, Position position, Element *anchor, const char *name, ct_text text);
/* Gives an element a new attribute, and returns the element. It does not copy the strings. */
Element *ct_xml_set(Xml *xml, Element *element, const char *prefix, const char *name,
                    const char *value);
/* Adds a copy that shares the original's attributes and children, so those must not change. */
Element *ct_xml_copy(Xml *xml, Position position, Element *anchor, const Element *original);
/* Adds an element that is in no tree. */
Element *ct_xml_insert(Position position, Element *anchor, Element *element);
/* Takes an element out of its tree, with its tail. */
void ct_xml_remove(Element *element);

#endif
