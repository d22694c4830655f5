#include "host/documents/xml.h"

#include "host/process.h"

enum {
    /* What an element or an attribute costs, with the text node that may follow. */
    NODE_BYTES = 256,
    NODE_STEPS = 40,
    /* The parser's time is quadratic in each of these. Real documents stay far below them. */
    MOST_ATTRIBUTES = 500,
    MOST_NAMESPACES = 500,
    MOST_NAMES = 20000,
};

/* libxml2 allocates outside the run, so what it takes is counted here. */
static bool pay(Xml *xml, uint64_t nodes, uint64_t bytes) {
    uint64_t limit = ct_run_limits(xml->run)->memory;
    if ((xml->weight += nodes * NODE_BYTES + bytes) > limit)
        ct_fail_limit(xml->run, "the memory for a document passes", limit, "memory");
    return ct_spend(xml->run, nodes * NODE_STEPS + bytes / 4);
}

static xmlNode *out_of_memory(const Xml *xml) {
    ct_fail_as(xml->run, CT_ERROR_MEMORY, "out of memory");
    return NULL;
}

/* ---- Reading ---- */

typedef struct Input {
    Xml *xml;
    xmlParserCtxt *parser;
    const char *title;
    ct_text rest;
} Input;

/* The parser asks for a few kilobytes at a time, so this is where it can be stopped. */
static int feed(void *data, char *target, int room) {
    Input *input = data;
    ct_run *run = input->xml->run;
    size_t size = input->rest.length < (size_t)room ? input->rest.length : (size_t)room, nodes = 0;
    for (size_t i = 0; i < size; i++)
        nodes += (input->rest.bytes[i] == '<') + (input->rest.bytes[i] == '=');
    /* It keeps two slots for a namespace, and five for an attribute in a table that doubles. */
    int namespaces = input->parser->nsNr / 2, attributes = input->parser->maxatts / 10;
    if (namespaces > MOST_NAMESPACES || attributes > MOST_ATTRIBUTES)
        ct_fail(run, "cannot read %s: it has too many attributes in one place", input->title);
    if (input->xml->lib.xmlDictSize(input->parser->dict) > MOST_NAMES)
        ct_fail(run, "cannot read %s: it has too many different names", input->title);
    if (!pay(input->xml, nodes, size) ||
        !ct_spend(run, nodes * (size_t)(namespaces + attributes) / 2))
        return 0;
    memcpy(target, input->rest.bytes, size);
    input->rest = (ct_text){input->rest.bytes + size, input->rest.length - size};
    return (int)size;
}

static void refuse_dtd(void *parser, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id) {
    const Input *input = ((xmlParserCtxt *)parser)->_private;
    ct_fail(input->xml->run, "cannot read %s: a DOCTYPE is not allowed", input->title);
    input->xml->lib.xmlStopParser(parser);
}

/* The error's type is `const` from libxml2 2.12 on. */
static void report(void *parser, __typeof__(*xmlGetLastError()) *error) {
    const Input *input = ((xmlParserCtxt *)parser)->_private;
    ct_run *run = input->xml->run;
    if (error->message && strstr(error->message, "huge text node")) {
        ct_fail(run, "cannot read %s: one element has over 10 MB of text", input->title);
    } else if (error->code == XML_ERR_NO_MEMORY || !error->message) {
        out_of_memory(input->xml);
    } else if (!ct_has_failed(run) &&
               (error->level == XML_ERR_FATAL || error->code == XML_NS_ERR_UNDEFINED_NAMESPACE)) {
        ct_text words =
            ct_text_of(ct_mended_string(run, error->message, strcspn(error->message, "\n")));
        ct_fail(run, "cannot read %s: invalid XML in line %d: %.*s", input->title, error->line,
                (int)words.length, words.bytes);
    } else {
        ct_spend(run, 10 * NODE_STEPS);
    }
}

bool ct_xml_open(ct_run *run, Xml *xml, const char *title, ct_text source) {
    *xml = (Xml){.run = run};
    if (ct_has_failed(run) || !ct_open_libxml(run, &xml->lib))
        return false;
    xml->lib.xmlInitParser();
    Input input = {xml, xml->lib.xmlNewParserCtxt(), title, source};
    if (!input.parser)
        return out_of_memory(xml) != NULL;
    if (source.length >= 3 && memcmp(source.bytes, "\xef\xbb\xbf", 3) == 0)
        input.rest = (ct_text){source.bytes + 3, source.length - 3};
    input.parser->_private = &input;
    input.parser->sax->internalSubset = refuse_dtd;
    input.parser->sax->serror = report;
    xml->document = xml->lib.xmlCtxtReadIO(input.parser, feed, NULL, &input, NULL, "UTF-8",
                                           XML_PARSE_NONET | XML_PARSE_NOCDATA |
                                               XML_PARSE_IGNORE_ENC | XML_PARSE_COMPACT);
    xml->lib.xmlFreeParserCtxt(input.parser);
    if (!xml->document || !(xml->root = xml->lib.xmlDocGetRootElement(xml->document)))
        ct_fail(run, "cannot read %s: invalid XML", title);
    return xml->root && !ct_has_failed(run);
}

void ct_xml_close(Xml *xml) {
    if (xml->removed)
        xml->lib.xmlFreeNodeList(xml->removed);
    if (xml->document)
        xml->lib.xmlFreeDoc(xml->document);
    *xml = (Xml){.run = xml->run};
}

const char *ct_xml_attribute(const xmlNode *element, const char *name) {
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        if (strcmp((const char *)attribute->name, name) == 0 && attribute->children &&
            attribute->children->content)
            return (const char *)attribute->children->content;
    return "";
}

/* ---- Writing ---- */

typedef struct Saved {
    ct_run *run;
    ct_buffer text;
} Saved;

/* It never tells libxml2 of a failure, which that would print. */
static int take(void *data, const char *bytes, int size) {
    Saved *saved = data;
    if (!ct_has_failed(saved->run))
        ct_collect(saved->run, &saved->text, (ct_text){bytes, (size_t)size}, "the document");
    return size;
}

ct_text ct_xml_save(Xml *xml) {
    if (ct_has_failed(xml->run))
        return (ct_text){0};
    Saved saved = {.run = xml->run};
    xmlSaveCtxt *writer = xml->lib.xmlSaveToIO(take, NULL, &saved, "UTF-8", 0);
    bool written = writer && xml->lib.xmlSaveDoc(writer, xml->document) >= 0;
    if ((writer && xml->lib.xmlSaveClose(writer) < 0) || !written)
        out_of_memory(xml);
    return ct_has_failed(xml->run) ? (ct_text){0} : (ct_text){saved.text.bytes, saved.text.size};
}

/* XML has no way to write most control characters, U+FFFE or U+FFFF. */
static const xmlChar *writable(Xml *xml, ct_text text) {
    xmlChar *copy = ct_allocate(xml->run, text.length + 1), *end = copy;
    if (!copy)
        return NULL;
    for (size_t i = 0; i < text.length; i++) {
        xmlChar byte = (xmlChar)text.bytes[i];
        if (byte >= ' ' || byte == '\t' || byte == '\n')
            *end++ = byte;
        if (byte >= 0xbe && end - copy >= 3 && end[-3] == 0xef && end[-2] == 0xbf)
            end -= 3;
    }
    *end = '\0';
    return copy;
}

xmlNode *ct_xml_add(Xml *xml, Position position, xmlNode *anchor, const char *name, ct_text text) {
    const LibXml *lib = &xml->lib;
    const xmlChar *content = text.length ? writable(xml, text) : NULL;
    if (!anchor || !pay(xml, 1, text.length))
        return NULL;
    xmlNode *element =
        lib->xmlNewDocRawNode(xml->document, xml->root->ns, (const xmlChar *)name, content);
    if (!element)
        return out_of_memory(xml);
    return position == XML_INSIDE  ? lib->xmlAddChild(anchor, element)
           : position == XML_AFTER ? lib->xmlAddNextSibling(anchor, element)
                                   : lib->xmlAddPrevSibling(anchor, element);
}

xmlNode *ct_xml_set(Xml *xml, xmlNode *element, xmlNs *space, const char *name, const char *value) {
    const xmlChar *text = element && value ? writable(xml, (ct_text){value, strlen(value)}) : NULL;
    if (!text || !pay(xml, 1, strlen(value)))
        return NULL;
    return xml->lib.xmlNewNsProp(element, space, (const xmlChar *)name, text) ? element
                                                                              : out_of_memory(xml);
}

xmlNs *ct_xml_declare(Xml *xml, xmlNode *element, const char *name, const char *prefix) {
    for (xmlNs *space = element->nsDef; space; space = space->next)
        if (prefix ? space->prefix && !strcmp((const char *)space->prefix, prefix) : !space->prefix)
            return space;
    if (!pay(xml, 1, strlen(name)))
        return NULL;
    xmlNs *space = xml->lib.xmlNewNs(element, (const xmlChar *)name, (const xmlChar *)prefix);
    if (!space)
        out_of_memory(xml);
    return space;
}

bool ct_xml_move_rest(Xml *xml, xmlNode *parent, xmlNode *first) {
    /* What moves may use a namespace that its old parent declares. */
    for (const xmlNs *space = first->parent->nsDef; space; space = space->next)
        if (!ct_xml_declare(xml, parent, space->href ? (const char *)space->href : "",
                            (const char *)space->prefix))
            return false;
    for (xmlNode *node = first, *next; node && ct_spend(xml->run, 8); node = next) {
        next = node->next;
        if (node->type == XML_ELEMENT_NODE) {
            xml->lib.xmlUnlinkNode(node);
            xml->lib.xmlAddChild(parent, node);
        }
    }
    return !ct_has_failed(xml->run);
}

static bool pay_for_text(Xml *xml, const xmlChar *text) {
    return pay(xml, 1, text ? strlen((const char *)text) : 0);
}

/* A copy declares again the namespaces that it uses. */
static bool pay_for_copy(Xml *xml, const xmlNode *node) {
    bool paid = pay_for_text(xml, node->ns ? node->ns->href : node->content);
    if (node->type != XML_ELEMENT_NODE)
        return paid;
    for (const xmlNs *space = node->nsDef; paid && space; space = space->next)
        paid = pay_for_text(xml, space->href);
    for (const xmlAttr *attribute = node->properties; paid && attribute;
         attribute = attribute->next)
        paid = pay_for_text(xml, attribute->ns ? attribute->ns->href : NULL) &&
               (!attribute->children || pay_for_copy(xml, attribute->children));
    for (const xmlNode *child = node->children; paid && child; child = child->next)
        paid = pay_for_copy(xml, child);
    return paid;
}

xmlNode *ct_xml_copy(Xml *xml, xmlNode *parent, xmlNode *original) {
    if (!parent || !original || !pay_for_copy(xml, original))
        return NULL;
    xmlNode *copy = xml->lib.xmlDocCopyNode(original, xml->document, 1);
    return copy ? xml->lib.xmlAddChild(parent, copy) : out_of_memory(xml);
}

void ct_xml_remove(Xml *xml, xmlNode *node) {
    xml->lib.xmlUnlinkNode(node);
    /* A node that was moved out of it may still point to one of its namespaces. */
    node->next = xml->removed;
    xml->removed = node;
}
