/* A model's SVG, repaired and sanitised for a file that others will open. */
#include <ctype.h>
#include <strings.h>

#include "ext/host/documents/office.h"
#include "ext/host/documents/pptx.h"
#include "ext/host/documents/svg.h"
#include "ext/host/process.h"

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

/* What XML needs in place of the first `*length` bytes, if those are valid only in HTML. */
static const char *repair_for(const char *at, const char *end, size_t *length) {
    static const char *const repairs[][2] = {
        {"&nbsp;", "&#160;"}, {"<br></br>", "<br/>"}, {"<br>", "<br/>"}};
    for (size_t i = 0; i < sizeof repairs / sizeof *repairs; i++) {
        *length = strlen(repairs[i][0]);
        if (starts_with(at, end, repairs[i][0]))
            return repairs[i][1];
    }
    *length = 1;
    return *at == '&' && !starts_reference(at, end) ? "&amp;" : NULL;
}

/* Models write `R&D`, `&nbsp;` and `<br>` as HTML lets them. */
static ct_text repair_html(ct_run *run, ct_text svg, const char *title) {
    ct_buffer repaired = {0};
    const char *done = svg.bytes, *end = done + svg.length;
    bool in_cdata = false;
    for (const char *at = done; at < end && !ct_has_failed(run); at++) {
        in_cdata = in_cdata ? !starts_with(at, end, "]]>") : starts_with(at, end, "<![CDATA[");
        size_t length;
        const char *repair = in_cdata || at < done ? NULL : repair_for(at, end, &length);
        if (!repair)
            continue;
        ct_collect(run, &repaired, (ct_text){done, (size_t)(at - done)}, title);
        ct_collect(run, &repaired, (ct_text){repair, strlen(repair)}, title);
        done = at + length;
    }
    ct_collect(run, &repaired, (ct_text){done, (size_t)(end - done)}, title);
    return (ct_text){repaired.bytes, repaired.size};
}

/* ---- Removing scripts and external references ---- */

static bool is_internal(const char *address) {
    address += strspn(address, " \t\n'\"");
    return *address == '#' || strncasecmp(address, "data:", 5) == 0;
}

static bool is_external_url(const char *at) {
    return strncasecmp(at, "url(", 4) == 0 && !is_internal(at + 4);
}

static bool has_external_url(const char *style) {
    while (*style && !is_external_url(style))
        style++;
    return *style != '\0';
}

/* The length of an @import rule, up to the first semicolon after its address. */
static size_t import_length(const char *rule) {
    const char *at = rule + strcspn(rule, ";('\"");
    if (*at && *at != ';')
        at += 1 + strcspn(at + 1, (char[]){*at == '(' ? ')' : *at, '\0'});
    return (size_t)(at - rule) + strcspn(at, ";");
}

static bool is_unsafe(const Attribute *attribute) {
    if (strncasecmp(attribute->name, "on", 2) == 0 && strcmp(attribute->prefix, "xmlns") != 0)
        return true;
    return strcmp(attribute->name, "href") == 0 ? !is_internal(attribute->value)
                                                : has_external_url(attribute->value);
}

/* A style sheet loses only its imports and external addresses. */
static const char *sanitise_sheet(ct_run *run, const char *text) {
    size_t size = strlen(text) + 1;
    char *sheet = ct_allocate(run, size);
    if (!sheet)
        return "";
    for (char *at = memcpy(sheet, text, size); *at; at++) {
        bool is_import = strncasecmp(at, "@import", 7) == 0;
        if (!is_import && !is_external_url(at))
            continue;
        size_t length = is_import ? import_length(at) : strcspn(at, ")");
        memset(at, ' ', length + (at[length] != '\0'));
    }
    return sheet;
}

/* Takes out scripts, and whatever would make a viewer read a file or an address. */
static void sanitise(ct_run *run, Element *element) {
    /* It stays as an empty description, to keep the text that follows it. */
    if (ct_xml_is(element, "script")) {
        element->name = "desc";
        element->text = "";
        element->first = element->last = NULL;
    } else if (ct_xml_is(element, "style")) {
        element->text = sanitise_sheet(run, element->text);
        element->first = element->last = NULL;
    }
    for (Attribute **link = &element->attributes; *link;)
        if (is_unsafe(*link))
            *link = (*link)->next;
        else
            link = &(*link)->next;
    for (Element *child = element->first; child; child = child->next)
        sanitise(run, child);
}

/* ---- Keeping the text ---- */

static void collect_sheets(ct_run *run, const Element *element, ct_buffer *sheets) {
    const char *text = ct_xml_is(element, "style") ? element->text : "";
    ct_collect(run, sheets, (ct_text){text, strlen(text)}, "the slide");
    for (const Element *child = element->first; child; child = child->next)
        collect_sheets(run, child, sheets);
}

static void report_unshown(ct_run *run, const char *title, const char *text, const char *reason) {
    text += strspn(text, " \t\r\n");
    ct_text quote = ct_cut_text((ct_text){text, strlen(text)}, LONGEST_QUOTE);
    if (quote.length)
        ct_notice(run, "%s does not show the text \"%.*s\": %s", title, (int)quote.length,
                  quote.bytes, reason);
}

/* Reports what stands before or after the drawing, other than markup and a Markdown fence. */
static void report_surroundings(ct_run *run, const char *title, const char *at, const char *end) {
    while (at < end && (*at == '<' || *at == '`' || isspace((unsigned char)*at))) {
        const char *last = isspace((unsigned char)*at)
                               ? at
                               : memchr(at, *at == '<' ? '>' : '\n', (size_t)(end - at));
        at = last ? last + 1 : end;
    }
    const char *text = ct_print_name(run, "%.*s", (int)(end - at), at);
    if (text)
        report_unshown(run, title, text, "it is outside the <svg> element");
}

/* Turns text that SVG would not draw into text that it does, or else reports it. */
static void keep_text(Xml *xml, Element *element, const char *title, const char *sheets,
                      bool is_in_text) {
    if (ct_xml_is_one_of(element, "title desc metadata style script"))
        return;
    if (ct_xml_is(element, "foreignObject") && !is_in_text) {
        ct_replace_html(xml, element, sheets);
        return;
    }
    /* HTML's <b>, <span> and <br>, which SVG would skip with all that they hold. */
    if (is_in_text &&
        !ct_xml_is_one_of(element, "tspan a textPath animate set animateTransform animateMotion")) {
        element->text = ct_xml_is(element, "br") ? " " : element->text;
        element->name = "tspan";
    }
    bool is_on_path = ct_xml_is(element, "textPath");
    is_in_text = !is_on_path && (is_in_text || ct_xml_is(element, "text"));
    const char *reason =
        is_on_path ? "<textPath> is not supported" : "it is not in a <text> element";
    report_unshown(xml->run, title, is_in_text ? "" : element->text, reason);
    for (Element *child = element->first, *next; child; child = next) {
        next = child->next;
        report_unshown(xml->run, title, is_in_text ? "" : child->tail, reason);
        keep_text(xml, child, title, sheets, is_in_text);
    }
}

/* Puts a root that is in no namespace into SVG's. */
static void declare_namespace(Xml *xml) {
    static const char svg[] = "http://www.w3.org/2000/svg";
    Attribute *declaration = xml->root->attributes;
    while (declaration && strcmp(declaration->name, "xmlns") != 0)
        declaration = declaration->next;
    if (!declaration)
        ct_xml_set(xml, xml->root, "", "xmlns", svg);
    else if (!*declaration->value)
        declaration->value = svg;
}

ct_text ct_prepare_svg(ct_run *run, const char *title, ct_text text) {
    ct_text drawing = drawing_in(text);
    if (!drawing.bytes)
        return ct_fail(run, "%s holds no <svg> element", title), (ct_text){0};
    Xml xml;
    if (!ct_spend(run, 4 * drawing.length) ||
        !ct_xml_parse(run, &xml, title, repair_html(run, drawing, title)))
        return (ct_text){0};
    report_surroundings(run, title, text.bytes, drawing.bytes);
    report_surroundings(run, title, drawing.bytes + drawing.length, text.bytes + text.length);
    ct_buffer sheets = {0};
    collect_sheets(run, xml.root, &sheets);
    if (!ct_has_failed(run))
        keep_text(&xml, xml.root, title, sheets.bytes, false);
    sanitise(run, xml.root);
    declare_namespace(&xml);
    return ct_xml_save(&xml);
}
