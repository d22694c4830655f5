#include "ext/host/documents/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <stdarg.h>
#include <stdio.h>

#include "ext/host/library.h"
#include "ext/host/process.h"

// clang-format off
#define XML_FUNCTIONS(X) \
    X(xmlCreateIOParserCtxt) X(xmlCtxtUseOptions) X(xmlFreeParserCtxt) X(xmlInitParser) \
    X(xmlParseDocument) X(xmlSAX2GetLineNumber) X(xmlStopParser)
// clang-format on
CT_LIBRARY(LibXml, open_libxml, CT_HAS_XML, XML_FUNCTIONS)

enum {
    NODE_STEPS = 40, /* for an element or an attribute */
    MOST_DEPTH = 256,
    /* libxml2's time is quadratic in each of these. Real documents stay far below them. */
    MOST_ATTRIBUTES = 1000,
    MOST_NAMESPACES = 500,
    MOST_NAMES = 20000,
};

/* ---- Looking and changing ---- */

bool ct_xml_is_one_of(const Element *element, const char *names) {
    for (size_t length; element && *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (strncmp(element->name, names, length) == 0 && !element->name[length])
            return true;
    }
    return false;
}

Element *ct_xml_child(const Element *parent, const char *name) {
    Element *child = parent ? parent->first : NULL;
    while (child && !ct_xml_is(child, name))
        child = child->next;
    return child;
}

const char *ct_xml_attribute(const Element *element, const char *name) {
    for (const Attribute *at = element ? element->attributes : NULL; at; at = at->next)
        if (strcmp(at->name, name) == 0 && strcmp(at->prefix, "xmlns") != 0)
            return at->value;
    return "";
}

Element *ct_xml_insert(Position position, Element *anchor, Element *element) {
    Element *parent = element->parent = position == XML_INSIDE ? anchor : anchor->parent;
    Element *previous = element->previous = position == XML_INSIDE  ? anchor->last
                                            : position == XML_AFTER ? anchor
                                                                    : anchor->previous;
    element->next = previous ? previous->next : parent->first;
    *(previous ? &previous->next : &parent->first) = element;
    *(element->next ? &element->next->previous : &parent->last) = element;
    return element;
}

void ct_xml_remove(Element *element) {
    *(element->previous ? &element->previous->next : &element->parent->first) = element->next;
    *(element->next ? &element->next->previous : &element->parent->last) = element->previous;
}

static void *allocate_node(ct_run *run, size_t size) {
    return ct_spend(run, NODE_STEPS) ? ct_allocate(run, size) : NULL;
}

/* Without its NUL bytes; "" on failure. */
static char *copy_text(ct_run *run, ct_text text) {
    char *copy = text.length ? ct_allocate(run, text.length + 1) : NULL, *end = copy;
    if (!copy)
        return "";
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i])
            *end++ = text.bytes[i];
    *end = '\0';
    return copy;
}

Element *ct_xml_copy(Xml *xml, Position position, Element *anchor, const Element *original) {
    Element *copy = anchor ? allocate_node(xml->run, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *copy = *original;
    return ct_xml_insert(position, anchor, copy);
}

Element *ct_xml_add(Xml *xml, Position position, Element *anchor, const char *name, ct_text text) {
    Element element = {xml->root->prefix, name, xml->root->space, copy_text(xml->run, text),
                       .tail = ""};
    return ct_xml_copy(xml, position, anchor, &element);
}

Element *ct_xml_set(Xml *xml, Element *element, const char *prefix, const char *name,
                    const char *value) {
    Attribute *attribute = element && value ? allocate_node(xml->run, sizeof *attribute) : NULL;
    if (!attribute)
        return NULL;
    *attribute = (Attribute){prefix, name, value, element->attributes};
    element->attributes = attribute;
    return element;
}

/* ---- Parsing ---- */

typedef struct Parser {
    LibXml lib;
    xmlParserCtxt *context;
    Xml *xml;
    const char *title;
    ct_text rest;   /* that libxml2 has not been given yet */
    ct_value names; /* a mapping from each name and namespace seen to its one copy */
    ct_buffer text; /* since the last tag */
    Element *open;  /* the innermost element whose end tag has not come */
    int depth;
    int namespaces[MOST_DEPTH + 1]; /* how many are in scope at each depth */
} Parser;

static bool refuse(const Parser *parser, const char *reason) {
    ct_fail(parser->xml->run, "cannot read %s: %s", parser->title, reason);
    return false;
}

/* libxml2 asks for a few kilobytes at a time, so a run that has failed stops it here. */
static int read_input(void *data, char *target, int room) {
    Parser *parser = data;
    size_t size = parser->rest.length < (size_t)room ? parser->rest.length : (size_t)room;
    if (!ct_spend(parser->xml->run, size / 2))
        return 0;
    memcpy(target, parser->rest.bytes, size);
    parser->rest = (ct_text){parser->rest.bytes + size, parser->rest.length - size};
    return (int)size;
}

static const char *intern(Parser *parser, const xmlChar *name) {
    ct_run *run = parser->xml->run;
    if (!name || !*name)
        return "";
    size_t size = strlen((const char *)name) + 1;
    ct_value copy = ct_item(run, parser->names, ct_borrow((const char *)name, size, false));
    if (ct_type_of(copy) == CT_UNDEFINED) {
        copy = ct_string(run, (const char *)name, size);
        ct_put(run, parser->names, copy, copy);
        if (ct_length(run, parser->names) > MOST_NAMES)
            refuse(parser, "it has too many different names");
    }
    return ct_spend(run, size / 8) ? ct_text_of(copy).bytes : "";
}

static void read_text(void *data, const xmlChar *text, int length) {
    Parser *parser = data;
    if (!ct_has_failed(parser->xml->run))
        ct_collect(parser->xml->run, &parser->text, (ct_text){(const char *)text, (size_t)length},
                   parser->title);
}

/* Called at each tag, to store the text before it. */
static void end_text(Parser *parser) {
    Element *open = parser->open;
    if (open)
        *(open->last ? &open->last->tail : &open->text) =
            copy_text(parser->xml->run, (ct_text){parser->text.bytes, parser->text.size});
    parser->text.size = 0;
}

/* libxml2 decodes an attribute's value, except that it writes each `&` as `&#38;`. */
static const char *attribute_value(ct_run *run, const xmlChar *start, const xmlChar *end) {
    char *value = copy_text(run, (ct_text){(const char *)start, (size_t)(end - start)});
    char *target = value;
    for (const char *at = value; *at; at += strncmp(at, "&#38;", 5) == 0 ? 5 : 1)
        *target++ = *at;
    if (*target)
        *target = '\0';
    return value;
}

/* Each declaration is a prefix and a namespace. Each attribute is its name, prefix and namespace,
 * and the start and end of its value. Going backwards keeps their order. */
static void read_attributes(Parser *parser, const xmlChar **declarations, size_t declaration_count,
                            const xmlChar **attributes, size_t count) {
    while (count-- > 0) {
        const xmlChar **fields = attributes + 5 * count;
        ct_xml_set(parser->xml, parser->open, intern(parser, fields[1]), intern(parser, fields[0]),
                   attribute_value(parser->xml->run, fields[3], fields[4]));
    }
    while (declaration_count-- > 0) {
        const xmlChar **fields = declarations + 2 * declaration_count;
        ct_xml_set(parser->xml, parser->open, fields[0] ? "xmlns" : "",
                   fields[0] ? intern(parser, fields[0]) : "xmlns", intern(parser, fields[1]));
    }
}

static void start_element(void *data, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *space, int declaration_count, const xmlChar **declarations,
                          int count, int defaulted, const xmlChar **attributes) {
    Parser *parser = data;
    ct_run *run = parser->xml->run;
    int namespaces = parser->namespaces[parser->depth] + declaration_count;
    if (parser->depth == MOST_DEPTH)
        refuse(parser, "its elements pass a depth of 256");
    if (namespaces > MOST_NAMESPACES)
        refuse(parser, "it has too many namespaces in one place");
    ct_spend(run, (uint64_t)(count + 1) * (uint64_t)(count + namespaces) / 2);
    Element *element = allocate_node(run, sizeof *element);
    if (!element)
        return;
    end_text(parser);
    *element = (Element){intern(parser, prefix), intern(parser, name), intern(parser, space),
                         .text = "", .tail = ""};
    if (parser->open)
        ct_xml_insert(XML_INSIDE, parser->open, element);
    else
        parser->xml->root = element;
    parser->open = element;
    parser->namespaces[++parser->depth] = namespaces;
    read_attributes(parser, declarations, (size_t)declaration_count, attributes, (size_t)count);
}

static void end_element(void *data, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *space) {
    Parser *parser = data;
    if (ct_has_failed(parser->xml->run))
        return;
    end_text(parser);
    parser->open = parser->open->parent;
    parser->depth--;
}

/* Its target counts as a name. */
static void skip_instruction(void *parser, const xmlChar *target, const xmlChar *content) {
    intern(parser, target);
}

static void refuse_dtd(void *data, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id) {
    const Parser *parser = data;
    refuse(parser, "a DOCTYPE is not allowed");
    parser->lib.xmlStopParser(parser->context);
}

static void skip_warning(void *data, const char *format, ...) {
    ct_spend(((Parser *)data)->xml->run, 10 * NODE_STEPS);
}

CT_PRINTF(2) static void report_error(void *data, const char *format, ...) {
    const Parser *parser = data;
    ct_run *run = parser->xml->run;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* Office accepts any text as the name of a namespace. */
    if (!ct_spend(run, 10 * NODE_STEPS) || strstr(message, "is not a valid URI"))
        return;
    ct_text words = ct_text_of(ct_mended_string(run, message, strcspn(message, "\n")));
    ct_fail(run, "cannot read %s: invalid XML in line %d: %.*s", parser->title,
            parser->lib.xmlSAX2GetLineNumber(parser->context), (int)words.length, words.bytes);
}

/* libxml2 reads a whole tag before it calls back, so attributes are counted beforehand. */
static bool has_crowded_tag(ct_text source) {
    int count = -1; /* outside a tag */
    char quote = 0;
    for (const char *at = source.bytes; at < source.bytes + source.length; at++) {
        if (*at == '<' || *at == quote)
            quote = 0;
        else if (quote)
            continue;
        else if (*at == '>')
            count = -1;
        else if (count >= 0 && (*at == '"' || *at == '\''))
            quote = *at;
        else if (count >= 0 && *at == '=' && ++count > MOST_ATTRIBUTES)
            return true;
        count = *at == '<' ? 0 : count;
    }
    return false;
}

static bool check_source(Parser *parser) {
    ct_text *source = &parser->rest;
    if (source->length >= 3 && memcmp(source->bytes, "\xef\xbb\xbf", 3) == 0)
        *source = (ct_text){source->bytes + 3, source->length - 3};
    /* libxml2 would guess another encoding from any other start. */
    if (source->length < 2 || !source->bytes[0] || !strchr("< \t\r\n", source->bytes[0]) ||
        !source->bytes[1])
        return refuse(parser, "it is not XML in UTF-8");
    return !has_crowded_tag(*source) || refuse(parser, "it has too many attributes in one place");
}

bool ct_xml_parse(ct_run *run, Xml *xml, const char *title, ct_text source) {
    *xml = (Xml){.run = run};
    Parser parser = {.xml = xml, .title = title, .rest = source, .names = ct_map(run)};
    const LibXml *lib = &parser.lib;
    if (ct_has_failed(run) || !open_libxml(run, &parser.lib) || !check_source(&parser))
        return false;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = start_element,
                             .endElementNs = end_element,
                             .characters = read_text,
                             .ignorableWhitespace = read_text,
                             .processingInstruction = skip_instruction,
                             .internalSubset = refuse_dtd,
                             .warning = skip_warning,
                             .error = report_error};
    lib->xmlInitParser();
    parser.context = lib->xmlCreateIOParserCtxt(&handler, &parser, read_input, NULL, &parser,
                                                XML_CHAR_ENCODING_NONE);
    if (!parser.context)
        return !ct_failed(ct_fail_as(run, CT_ERROR_MEMORY, "out of memory"));
    lib->xmlCtxtUseOptions(parser.context,
                           XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC);
    if (lib->xmlParseDocument(parser.context) != 0 || !xml->root)
        refuse(&parser, "invalid XML");
    lib->xmlFreeParserCtxt(parser.context);
    return xml->root && !ct_has_failed(run);
}

/* ---- Saving ---- */

static void write_bytes(ct_run *run, ct_buffer *file, const char *bytes, size_t length) {
    if (ct_spend(run, 2 + length / 4))
        ct_collect(run, file, (ct_text){bytes, length}, "the document");
}

static void write_markup(ct_run *run, ct_buffer *file, const char *markup) {
    write_bytes(run, file, markup, strlen(markup));
}

/* XML has no way to write most control characters, U+FFFE or U+FFFF. */
static void write_escaped(ct_run *run, ct_buffer *file, const char *text, const char *special) {
    const char *start = text;
    for (char reference[8]; *text; text++) {
        bool is_special = strchr(special, *text) != NULL;
        bool is_control = (unsigned char)*text < ' ' && *text != '\t' && *text != '\n';
        bool is_noncharacter = strncmp(text, "\xef\xbf", 2) == 0 && (unsigned char)text[2] >= 0xbe;
        if (!is_special && !is_control && !is_noncharacter)
            continue;
        write_bytes(run, file, start, (size_t)(text - start));
        if (is_special)
            write_bytes(run, file, reference,
                        (size_t)snprintf(reference, sizeof reference, "&#%d;", *text));
        text += is_noncharacter ? 2 : 0;
        start = text + 1;
    }
    write_bytes(run, file, start, (size_t)(text - start));
}

static void write_name(ct_run *run, ct_buffer *file, const char *before, const char *prefix,
                       const char *name) {
    write_markup(run, file, before);
    write_markup(run, file, prefix);
    write_markup(run, file, *prefix ? ":" : "");
    write_markup(run, file, name);
}

static void write_element(ct_run *run, ct_buffer *file, const Element *element) {
    write_name(run, file, "<", element->prefix, element->name);
    for (const Attribute *at = element->attributes; at; at = at->next) {
        write_name(run, file, " ", at->prefix, at->name);
        write_markup(run, file, "=\"");
        write_escaped(run, file, at->value, "&<>\r\n\t\"");
        write_markup(run, file, "\"");
    }
    if (element->first || *element->text) {
        write_markup(run, file, ">");
        write_escaped(run, file, element->text, "&<>\r");
        for (const Element *child = element->first; child && !ct_has_failed(run);
             child = child->next)
            write_element(run, file, child);
        write_name(run, file, "</", element->prefix, element->name);
    }
    write_markup(run, file, element->first || *element->text ? ">" : "/>");
    write_escaped(run, file, element->tail, "&<>\r");
}

ct_text ct_xml_save(const Xml *xml) {
    ct_buffer file = {0};
    write_markup(xml->run, &file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    if (!ct_has_failed(xml->run))
        write_element(xml->run, &file, xml->root);
    return ct_has_failed(xml->run) ? (ct_text){0} : (ct_text){file.bytes, file.size};
}
