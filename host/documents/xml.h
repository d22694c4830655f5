/* XML from outside, as libxml2's tree: with no DTD, so no entities, and within the run's limits. */
#ifndef CT_HOST_DOCUMENTS_XML_H
#define CT_HOST_DOCUMENTS_XML_H

#include <libxml/parser.h>
#include <libxml/xmlsave.h>
#include <string.h>

#include "host/library.h"

// clang-format off
#define XML_FUNCTIONS(X) \
    X(xmlAddChild) X(xmlAddNextSibling) X(xmlAddPrevSibling) X(xmlCtxtReadIO) X(xmlDictSize) \
    X(xmlDocCopyNode) X(xmlDocGetRootElement) X(xmlFreeDoc) X(xmlFreeNodeList) \
    X(xmlFreeParserCtxt) X(xmlInitParser) X(xmlNewDocRawNode) X(xmlNewNs) X(xmlNewNsProp) \
    X(xmlNewParserCtxt) X(xmlNodeSetContent) X(xmlRemoveProp) X(xmlSaveClose) X(xmlSaveDoc) \
    X(xmlSaveToIO) X(xmlStopParser) X(xmlUnlinkNode)
// clang-format on
CT_LIBRARY(LibXml, ct_open_libxml, "libxml2.so.2", "libxml2", XML_FUNCTIONS)

typedef struct Xml {
    ct_run *run;
    LibXml lib;
    xmlDoc *document;
    xmlNode *root;
    xmlNode *removed; /* a chain of nodes to free with the tree */
    uint64_t weight;  /* about how much memory the tree takes */
} Xml;

/* Parses UTF-8. `title` is for errors. Close `xml` whatever this gives. */
bool ct_xml_open(ct_run *run, Xml *xml, const char *title, ct_text source);
void ct_xml_close(Xml *xml);
/* The tree as text, which lasts as a value does. Its bytes are NULL if the run has failed. */
ct_text ct_xml_save(Xml *xml);

/* Whether it is an element with this name, in any namespace. */
static inline bool ct_xml_is(const xmlNode *node, const char *name) {
    return node && node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}
/* The value of the attribute with this name, in any namespace; "" if there is none. */
const char *ct_xml_attribute(const xmlNode *element, const char *name);

typedef enum Position {
    XML_BEFORE,
    XML_AFTER,
    XML_INSIDE, /* as its last child */
} Position;

/* These change the tree. They give NULL on failure, and do nothing with a NULL, so calls can chain.
 * Text stays text: markup is escaped, and a character that XML cannot hold is left out. */

/* Adds an element in the root's namespace. `text` may have no bytes. */
xmlNode *ct_xml_add(Xml *xml, Position position, xmlNode *anchor, const char *name, ct_text text);
/* Gives an element a new attribute. `space` may be NULL. It returns the element. */
xmlNode *ct_xml_set(Xml *xml, xmlNode *element, xmlNs *space, const char *name, const char *value);
/* Declares a namespace on an element. A NULL prefix makes it the default. */
xmlNs *ct_xml_declare(Xml *xml, xmlNode *element, const char *name, const char *prefix);
/* Moves `first` and the elements after it to the end of `parent`. */
bool ct_xml_move_rest(Xml *xml, xmlNode *parent, xmlNode *first);
/* Adds a deep copy of `original` as the last child. */
xmlNode *ct_xml_copy(Xml *xml, xmlNode *parent, xmlNode *original);
void ct_xml_remove(Xml *xml, xmlNode *node);

#endif
