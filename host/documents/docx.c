#include "host/documents/docx.h"

#include "host/documents/body.h"
#include "host/documents/office.h"

enum {
    IMAGE_STEPS = 50000, /* each becomes a file */
    LONGEST_NAMESPACE = 100,
};

/* ---- Parts ---- */

static bool refuse_other(ct_run *run, const char *name) {
    ct_fail(run, "cannot read %s: it is not a Word document", name);
    return false;
}

bool ct_open_part(ct_run *run, Xml *xml, const char *name, const Part *part) {
    *xml = (Xml){.run = run};
    if (!part)
        return refuse_other(run, name);
    const char *title = ct_print_name(run, "%.100s in %s", part->name, name);
    return ct_xml_open(run, xml, title, part->content);
}

Part *ct_related_part(const Xml *relationships, const Package *package, const char *source,
                      const char *type) {
    for (const xmlNode *link = relationships->root->children; link; link = link->next) {
        const char *kind =
            ct_xml_is(link, "Relationship") ? strrchr(ct_xml_attribute(link, "Type"), '/') : NULL;
        if (!kind || strcmp(kind + 1, type) != 0)
            continue;
        ct_run *run = relationships->run;
        const char *target = ct_xml_attribute(link, "Target");
        const char *name =
            *target == '/' ? target + 1
                           : ct_print_name(run, "%.*s%s", ct_folder_length(source), source, target);
        return name ? ct_find_part(package, name) : NULL;
    }
    return NULL;
}

/* ---- Text ---- */

/* One pass over the body. With no room for the text or the pieces, it only measures them. */
typedef struct Walk {
    const xmlNs *word;
    char *text;
    Piece *pieces;
    size_t length, count;
    unsigned cells;      /* that enclose this place: in a cell, paragraphs share a line */
    bool is_fresh;       /* nothing has come since the start of the text, a row or a cell */
    bool line_has_ended; /* more text of the enclosing paragraph needs a line of its own */
} Walk;

static void walk_children(Walk *walk, const xmlNode *parent);

static void put(Walk *walk, const char *text) {
    size_t length = strlen(text);
    if (walk->text)
        memcpy(walk->text + walk->length, text, length);
    walk->length += length;
}

static void start_line(Walk *walk) {
    if (!walk->is_fresh)
        put(walk, walk->cells ? " " : "\n");
    walk->is_fresh = walk->line_has_ended = false;
}

static bool is_one_of(const xmlNode *node, const char *const *names) {
    while (*names && !ct_xml_is(node, *names))
        names++;
    return *names != NULL;
}

/* What a child of a run stands for, besides its own text; NULL if it is no piece. */
static const char *mark_of(const Walk *walk, const xmlNode *element) {
    if (ct_xml_is(element, "br") || ct_xml_is(element, "cr"))
        return walk->cells ? " " : "\n";
    if (ct_xml_is(element, "tab") || ct_xml_is(element, "ptab"))
        return "\t";
    return ct_xml_is(element, "noBreakHyphen") ? "-" : ct_xml_is(element, "t") ? "" : NULL;
}

static void walk_piece(Walk *walk, xmlNode *element, const char *mark) {
    if (walk->line_has_ended)
        start_line(walk);
    size_t start = walk->length;
    put(walk, mark);
    for (const xmlNode *child = element->children; child && !*mark; child = child->next)
        if (child->type == XML_TEXT_NODE && child->content)
            put(walk, (const char *)child->content);
    /* A formula has runs too, in another namespace. */
    const xmlNs *space = element->ns;
    if (walk->length == start || !space || !space->href ||
        strncmp((const char *)space->href, (const char *)walk->word->href, LONGEST_NAMESPACE) != 0)
        return;
    if (walk->pieces)
        walk->pieces[walk->count] = (Piece){start, walk->length, element};
    walk->count++;
}

static void walk_element(Walk *walk, xmlNode *element) {
    /* Settings, text that was taken out, a reading above a word, and a drawing's second form. */
    static const char *const unseen[] = {"pPr", "rPr", "del", "moveFrom", "rt", "Fallback", NULL};
    const char *mark = ct_xml_is(element->parent, "r") ? mark_of(walk, element) : NULL;
    if (mark) {
        walk_piece(walk, element, mark);
    } else if (ct_xml_is(element, "p") || ct_xml_is(element, "tr")) {
        start_line(walk);
        walk->is_fresh = ct_xml_is(element, "tr");
        walk_children(walk, element);
        walk->line_has_ended = true;
    } else if (ct_xml_is(element, "tc")) {
        put(walk, walk->is_fresh ? "" : " | ");
        walk->is_fresh = true;
        walk->cells++;
        walk_children(walk, element);
        walk->cells--;
        walk->is_fresh = false;
    } else if (!is_one_of(element, unseen)) {
        walk_children(walk, element);
    }
}

/* The parser has bounded the depth. */
static void walk_children(Walk *walk, const xmlNode *parent) {
    for (xmlNode *child = parent->children; child; child = child->next)
        if (child->type == XML_ELEMENT_NODE)
            walk_element(walk, child);
}

static Walk walk_body(const Body *body, char *text, Piece *pieces) {
    Walk walk = {.word = body->xml.root->ns, .text = text, .pieces = pieces, .is_fresh = true};
    walk_children(&walk, body->xml.root);
    return walk;
}

bool ct_body_open(ct_run *run, Body *body, const char *name, const Package *package) {
    *body = (Body){0};
    Xml links;
    const Part *part = NULL;
    if (ct_open_part(run, &links, name, ct_find_part(package, "_rels/.rels")))
        part = ct_related_part(&links, package, "", "officeDocument");
    ct_xml_close(&links);
    if (!ct_open_part(run, &body->xml, name, part))
        return false;
    body->name = part->name;
    if (!ct_is_word_root(body->xml.root, "document"))
        return refuse_other(run, name);
    char *text = ct_allocate(run, walk_body(body, NULL, NULL).length + 1);
    if (text)
        body->text = (ct_text){text, walk_body(body, text, NULL).length};
    return text != NULL;
}

bool ct_body_find_pieces(Body *body) {
    body->count = walk_body(body, NULL, NULL).count;
    body->pieces = ct_allocate(body->xml.run, (body->count + 1) * sizeof(Piece));
    if (body->pieces)
        walk_body(body, NULL, body->pieces);
    return body->pieces != NULL;
}

ct_value ct_docx_text(ct_run *run, const char *name, ct_text file) {
    Package package = {0};
    Body body = {0};
    bool opened = ct_unzip(run, name, file, &package) && ct_body_open(run, &body, name, &package);
    ct_xml_close(&body.xml);
    return opened ? ct_string(run, body.text.bytes, body.text.length) : ct_bare(CT_FAILED);
}

/* ---- Images ---- */

/* The plain name of a part that is an image; NULL for any other. */
static const char *image_name(const char *part) {
    static const char kinds[] = ".png .jpg .jpeg .gif .webp .bmp .tif .tiff .svg .emf .wmf";
    const char *name = part + ct_folder_length(part);
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ')
            return NULL;
    return strstr(part, "media/") && *name != '.' && ct_has_extension(name, kinds) ? name : NULL;
}

bool ct_docx_images(ct_run *run, const char *name, ct_text file, ImageTaker *take, void *data) {
    Package package = {0};
    Body body = {0};
    bool going = ct_unzip(run, name, file, &package) && ct_body_open(run, &body, name, &package);
    ct_xml_close(&body.xml);
    Package taken = {0};
    for (size_t i = 0; going && i < package.count; i++) {
        const Part *part = &package.parts[i];
        const char *image = image_name(part->name);
        /* Only images in different folders can share a name. */
        while (image && ct_spend(run, IMAGE_STEPS) && ct_find_part(&taken, image))
            image = ct_print_name(run, "%zu-%s", i, image);
        going = !ct_has_failed(run) && (!image || (ct_add_part(run, &taken, image, part->content) &&
                                                   take(run, data, image, part->content)));
    }
    return going;
}
