/* A model's SVG, made fit to draw and to put in a file that others will open. */
#include <ctype.h>
#include <strings.h>

#include "host/documents/pptx.h"
#include "host/documents/xml.h"
#include "host/process.h"

/* The drawing alone, without the declarations or the Markdown fence around it. */
static ct_text drawing_in(ct_text text) {
    const char *start = memmem(text.bytes, text.length, "<svg", 4);
    const char *last =
        start ? memrchr(start, '>', text.length - (size_t)(start - text.bytes)) : NULL;
    return last ? (ct_text){start, (size_t)(last + 1 - start)} : (ct_text){0};
}

static bool starts_reference(const char *at, const char *end) {
    const char *name = ++at;
    while (at < end && (*at == '#' || (isascii(*at) && isalnum((unsigned char)*at))))
        at++;
    return at > name && at < end && *at == ';';
}

static bool starts_with(const char *at, const char *end, const char *text) {
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

/* Models write `R&D` and `&nbsp;` as HTML lets them. The `&` that a reference needs is kept. */
static ct_text mend_ampersands(ct_run *run, ct_text svg, const char *title) {
    ct_buffer mended = {0};
    const char *done = svg.bytes, *end = done + svg.length;
    bool in_cdata = false;
    for (const char *at = done; at < end && !ct_has_failed(run); at++) {
        in_cdata = in_cdata ? !starts_with(at, end, "]]>") : starts_with(at, end, "<![CDATA[");
        bool is_space = *at == '&' && starts_with(at, end, "&nbsp;");
        if (*at != '&' || in_cdata || (!is_space && starts_reference(at, end)))
            continue;
        ct_collect(run, &mended, (ct_text){done, (size_t)(at - done)}, title);
        ct_collect(run, &mended, is_space ? (ct_text){"&#160", 5} : (ct_text){"&amp;", 5}, title);
        done = at + (is_space ? strlen("&nbsp") : 1);
    }
    ct_collect(run, &mended, (ct_text){done, (size_t)(end - done)}, title);
    return (ct_text){mended.bytes, mended.size};
}

static bool is_inside(const char *address) {
    address += strspn(address, " \t\n'\"");
    return *address == '#' || strncasecmp(address, "data:", 5) == 0;
}

static bool is_outer_url(const char *at) {
    return strncasecmp(at, "url(", 4) == 0 && !is_inside(at + 4);
}

static bool has_outer_url(const char *style) {
    while (*style && !is_outer_url(style))
        style++;
    return *style != '\0';
}

/* Up to its semicolon, which is not one inside the address. */
static size_t import_length(const char *rule) {
    const char *at = rule + strcspn(rule, ";('\"");
    if (*at && *at != ';')
        at = strchrnul(at + 1, *at == '(' ? ')' : *at);
    return (size_t)(strchrnul(at, ';') - rule);
}

static bool is_unwanted(const xmlAttr *attribute) {
    const char *name = (const char *)attribute->name;
    const char *value = attribute->children ? (const char *)attribute->children->content : NULL;
    if (strncasecmp(name, "on", 2) == 0)
        return true;
    return value && (strcmp(name, "href") == 0 ? !is_inside(value) : has_outer_url(value));
}

/* A style sheet loses only the rules that import, and the addresses that lead outside. */
static void confine_sheet(Xml *xml, xmlNode *text) {
    size_t size = strlen((const char *)text->content) + 1;
    char *sheet = ct_allocate(xml->run, size);
    if (!sheet)
        return;
    for (char *at = memcpy(sheet, text->content, size); *at; at++) {
        bool is_import = strncasecmp(at, "@import", 7) == 0;
        if (!is_import && !is_outer_url(at))
            continue;
        size_t length = is_import ? import_length(at) : strcspn(at, ")");
        memset(at, ' ', length + (at[length] != '\0'));
    }
    xml->lib.xmlNodeSetContent(text, (const xmlChar *)sheet);
}

/* Takes out scripts, and whatever would make a viewer read a file or an address. */
static void confine(Xml *xml, xmlNode *element) {
    for (xmlAttr *attribute = element->properties, *next; attribute; attribute = next) {
        next = attribute->next;
        if (is_unwanted(attribute))
            xml->lib.xmlRemoveProp(attribute);
    }
    for (xmlNode *child = element->children, *next; child; child = next) {
        next = child->next;
        if (child->type == XML_PI_NODE || ct_xml_is(child, "script") ||
            ct_xml_is(child, "foreignObject"))
            ct_xml_remove(xml, child);
        else if (child->type == XML_ELEMENT_NODE)
            confine(xml, child);
        else if (child->type == XML_TEXT_NODE && child->content && ct_xml_is(element, "style"))
            confine_sheet(xml, child);
    }
}

ct_text ct_prepare_svg(ct_run *run, const char *title, ct_text text) {
    ct_text drawing = drawing_in(text);
    if (!drawing.bytes)
        return ct_fail(run, "%s holds no <svg> element", title), (ct_text){0};
    Xml xml = {0};
    if (ct_spend(run, drawing.length) &&
        ct_xml_open(run, &xml, title, mend_ampersands(run, drawing, title))) {
        confine(&xml, xml.root);
        if (!xml.root->ns)
            ct_xml_declare(&xml, xml.root, "http://www.w3.org/2000/svg", NULL);
    }
    ct_text svg = ct_has_failed(run) ? (ct_text){0} : ct_xml_save(&xml);
    ct_xml_close(&xml);
    return svg;
}
