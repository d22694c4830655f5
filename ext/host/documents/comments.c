#include "ext/host/documents/comments.h"

#include <stdlib.h>
#include <time.h>

#include "ext/host/documents/office.h"

static const ct_text no_text;

/* ---- Word's elements ---- */

Element *ct_word_set(Xml *xml, Element *element, const char *name, const char *value) {
    const char *prefix = xml->root->prefix;
    /* An attribute is in a namespace only by a prefix, so one is declared if the root has none. */
    if (element && !*prefix && !element->attributes)
        ct_xml_set(xml, element, "xmlns", "w", xml->root->space);
    return ct_xml_set(xml, element, *prefix ? prefix : "w", name, value);
}

Element *ct_word_text(Xml *xml, Position position, Element *anchor, ct_text text) {
    return ct_xml_set(xml, ct_xml_add(xml, position, anchor, "t", text), "xml", "space",
                      "preserve");
}

bool ct_word_write(Xml *xml, Position position, Element *anchor, ct_text text) {
    const char *start = text.bytes, *end = start + text.length;
    for (const char *at = start; at <= end && !ct_has_failed(xml->run); at++) {
        if (at < end && *at != '\n' && *at != '\t')
            continue;
        if (at > start)
            ct_word_text(xml, position, anchor, (ct_text){start, (size_t)(at - start)});
        if (at < end)
            ct_xml_add(xml, position, anchor, *at == '\n' ? "br" : "tab", no_text);
        start = at + 1;
    }
    return !ct_has_failed(xml->run);
}

/* ---- Adding the part ---- */

static bool has_child(const Xml *xml, const char *attribute, const char *value) {
    for (const Element *child = xml->root->first; child && ct_spend(xml->run, 10);
         child = child->next)
        if (!strcmp(ct_xml_attribute(child, attribute), value))
            return true;
    return false;
}

static bool declare_type(ct_run *run, const char *name, Package *package, const char *added) {
    Part *part = ct_find_part(package, "[Content_Types].xml");
    const char *path = ct_print_name(run, "/%s", added);
    Xml types;
    if (ct_open_part(run, &types, name, part) && !has_child(&types, "PartName", path)) {
        Element *type = ct_xml_add(&types, XML_INSIDE, types.root, "Override", no_text);
        ct_xml_set(&types, type, "", "PartName", path);
        ct_xml_set(&types, type, "", "ContentType", OFFICE_TYPE "wordprocessingml.comments+xml");
        part->content = ct_xml_save(&types);
    }
    return !ct_has_failed(run);
}

/* Adds an empty part for comments, and to `links` the relationship that leads to it. */
static Part *add_part(Xml *links, const Body *body, const char *name, Package *package) {
    ct_run *run = links->run;
    const char *main = body->name, *word = body->xml.root->space;
    const char *path = ct_print_name(run, "%.*scomments.xml", ct_folder_length(main), main);
    const char *id = "comments";
    while (id && has_child(links, "Id", id))
        id = ct_print_name(run, "%s_", id);
    if (ct_has_failed(run) || !declare_type(run, name, package, path))
        return NULL;
    bool is_strict = strcmp(word, STRICT_SCHEMAS "wordprocessingml/main") == 0;
    Element *link = ct_xml_add(links, XML_INSIDE, links->root, "Relationship", no_text);
    ct_xml_set(links, link, "", "Id", id);
    ct_xml_set(links, link, "", "Type",
               is_strict ? STRICT_SCHEMAS "officeDocument/relationships/comments"
                         : RELATIONSHIPS "/comments");
    ct_xml_set(links, link, "", "Target", "comments.xml");
    ct_value empty = ct_format(run, "<w:comments xmlns:w='%s'/>",
                               is_strict ? word : SCHEMAS "wordprocessingml/2006/main");
    if (!ct_find_part(package, path))
        ct_add_part(run, package, path, ct_text_of(empty));
    return ct_has_failed(run) ? NULL : ct_find_part(package, path);
}

static Part *find_or_add_part(const Body *body, const char *name, Package *package) {
    static const char no_links[] = "<Relationships xmlns='" PACKAGE_RELATIONSHIPS "'/>";
    ct_run *run = body->xml.run;
    const char *main = body->name;
    const char *path = ct_relationships_name(run, main);
    if (!path || (!ct_find_part(package, path) &&
                  !ct_add_part(run, package, path, (ct_text){no_links, sizeof no_links - 1})))
        return NULL;
    Xml links;
    Part *part = NULL;
    if (ct_open_part(run, &links, name, ct_find_part(package, path)) &&
        !(part = ct_related_part(&links, package, main, "comments")) &&
        (part = add_part(&links, body, name, package)))
        ct_find_part(package, path)->content = ct_xml_save(&links);
    return part;
}

/* ---- Comments ---- */

bool ct_comments_open(Comments *comments, const Body *body, const char *name, Package *package) {
    *comments = (Comments){.part = find_or_add_part(body, name, package)};
    if (!ct_open_part(body->xml.run, &comments->xml, name, comments->part))
        return false;
    if (!ct_is_word_root(comments->xml.root, "comments"))
        return !ct_failed(ct_fail(body->xml.run, "cannot read the comments of %s", name));
    for (const Element *old = comments->xml.root->first; old; old = old->next) {
        long id = ct_xml_is(old, "comment") ? strtol(ct_xml_attribute(old, "id"), NULL, 10) : -1;
        if (id >= 0 && (unsigned long)id >= comments->next_id)
            comments->next_id = (unsigned long)id + 1;
    }
    return true;
}

const char *ct_comments_add(Comments *comments, const char *author, ct_text text) {
    Xml *xml = &comments->xml;
    const char *id = ct_print_name(xml->run, "%lu", comments->next_id++);
    Element *comment = ct_xml_add(xml, XML_INSIDE, xml->root, "comment", no_text);
    ct_word_set(xml, ct_word_set(xml, comment, "id", id), "author", author);
    time_t now = (time_t)ct_now(xml->run);
    struct tm parts;
    char date[64];
    if (gmtime_r(&now, &parts) && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts))
        ct_word_set(xml, comment, "date", ct_print_name(xml->run, "%s", date));

    const char *end = text.bytes + text.length;
    for (const char *line = text.bytes, *stop; line <= end; line = stop + 1) {
        stop = memchr(line, '\n', (size_t)(end - line));
        stop = stop ? stop : end;
        Element *paragraph = ct_xml_add(xml, XML_INSIDE, comment, "p", no_text);
        if (!ct_word_write(xml, XML_INSIDE, ct_xml_add(xml, XML_INSIDE, paragraph, "r", no_text),
                           (ct_text){line, (size_t)(stop - line)}))
            return NULL;
    }
    return id;
}
