#include "ext/host/documents/docx.h"

#include <ctype.h>

#include "ext/host/documents/body.h"
#include "ext/host/documents/numbering.h"
#include "ext/host/documents/office.h"
#include "ext/host/intrinsics.h"

enum {
    IMAGE_STEPS = 50000, /* each becomes a file */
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
    return ct_xml_parse(run, xml, title, part->content);
}

const char *ct_relationships_name(ct_run *run, const char *source) {
    int folder = ct_folder_length(source);
    return ct_print_name(run, "%.*s_rels/%s.rels", folder, source, source + folder);
}

/* The part that a relationship leads to, if its type ends in `type`; otherwise NULL. */
static Part *target_of(ct_run *run, const Element *link, const Package *package, const char *source,
                       const char *type) {
    const char *kind = strrchr(ct_xml_attribute(link, "Type"), '/');
    if (!kind || strcmp(kind + 1, type) != 0 || !ct_spend(run, 4 * package->count))
        return NULL;
    const char *target = ct_xml_attribute(link, "Target");
    const char *name = *target == '/'
                           ? target + 1
                           : ct_print_name(run, "%.*s%s", ct_folder_length(source), source, target);
    return name ? ct_find_part(package, name) : NULL;
}

Part *ct_related_part(const Xml *relationships, const Package *package, const char *source,
                      const char *type) {
    Part *part = NULL;
    for (const Element *link = relationships->root->first; link && !part; link = link->next)
        part = target_of(relationships->run, link, package, source, type);
    return part;
}

/* ---- Text ---- */

/* One pass over a part, which collects its text and pieces. */
typedef struct Walk {
    ct_run *run;
    const char *word; /* Word's namespace */
    ct_buffer text, pieces;
    Numbering *numbering;          /* NULL if the document has no lists */
    size_t label_start, label_end; /* of the latest number in the text */
    unsigned cells;                /* that enclose this place: in a cell, paragraphs share a line */
    bool is_at_start;              /* of the text, a row or a cell, so no separator is needed */
    bool line_has_ended; /* more text of the enclosing paragraph needs a line of its own */
} Walk;

static void walk_children(Walk *walk, const Element *parent);

static void put(Walk *walk, const char *text) {
    ct_collect(walk->run, &walk->text, (ct_text){text, strlen(text)}, "the document");
}

static void start_line(Walk *walk) {
    if (!walk->is_at_start)
        put(walk, walk->cells ? " " : "\n");
    walk->is_at_start = walk->line_has_ended = false;
}

static void put_label(Walk *walk, const Element *paragraph) {
    ct_text label =
        walk->numbering ? ct_number_paragraph(walk->numbering, paragraph) : (ct_text){0};
    if (!label.length)
        return;
    walk->label_start = walk->text.size;
    ct_collect(walk->run, &walk->text, label, "the document");
    put(walk, " ");
    walk->label_end = walk->text.size;
}

/* False if this child of a text run shows no characters. */
static bool walk_piece(Walk *walk, Element *element) {
    size_t before = walk->text.size;
    bool needs_line = walk->line_has_ended && !walk->is_at_start;
    if (needs_line)
        put(walk, walk->cells ? " " : "\n");
    Piece piece = {.start = walk->text.size, .element = element};
    if (piece.start == walk->label_end)
        piece.label_length = walk->label_end - walk->label_start;
    if (walk->cells && ct_xml_is_one_of(element, "br cr"))
        put(walk, " ");
    else
        ct_read_characters(walk->run, &walk->text, element);
    if ((piece.end = walk->text.size) == piece.start) {
        walk->text.size = before;
        return false;
    }
    walk->is_at_start = walk->line_has_ended = false;
    if (element->parent->space == walk->word)
        ct_collect(walk->run, &walk->pieces, (ct_text){(const char *)&piece, sizeof piece},
                   "the document");
    return true;
}

static bool is_digit(char byte) {
    return isdigit((unsigned char)byte);
}

/* A space keeps an equation apart from a digit beside it, so that 3½ does not read as 31/2. */
static void walk_equation(Walk *walk, const Element *equation) {
    ct_text text = ct_equation_text(walk->run, equation);
    if (!text.length)
        return;
    if (walk->line_has_ended)
        start_line(walk);
    if (walk->text.size && is_digit(walk->text.bytes[walk->text.size - 1]) && is_digit(*text.bytes))
        put(walk, " ");
    put(walk, text.bytes);
    const Element *next = ct_xml_child(equation->next, "t");
    if (next && is_digit(*next->text) && is_digit(text.bytes[text.length - 1]))
        put(walk, " ");
}

static void walk_element(Walk *walk, Element *element) {
    /* Formatting, tracked deletions, phonetic guides, and the fallback copy of a drawing. */
    if (ct_xml_is_one_of(element, "pPr rPr del moveFrom rt Fallback") ||
        (ct_xml_is(element->parent, "r") && walk_piece(walk, element)))
        return;
    if (ct_xml_is_one_of(element, "oMath oMathPara")) {
        walk_equation(walk, element);
    } else if (ct_xml_is_one_of(element, "p tr")) {
        start_line(walk);
        walk->is_at_start = ct_xml_is(element, "tr");
        if (ct_xml_is(element, "p"))
            put_label(walk, element);
        walk_children(walk, element);
        walk->line_has_ended = true;
    } else if (ct_xml_is(element, "tc")) {
        put(walk, walk->is_at_start ? "" : " | ");
        walk->is_at_start = true;
        walk->cells++;
        walk_children(walk, element);
        walk->cells--;
        walk->is_at_start = false;
    } else {
        walk_children(walk, element);
    }
}

/* The parser has bounded the depth. */
static void walk_children(Walk *walk, const Element *parent) {
    for (Element *child = parent->first; child && ct_spend(walk->run, 30); child = child->next)
        walk_element(walk, child);
}

/* The body and each kind of margin count their lists apart. */
static Numbering *start_numbering(const Body *body) {
    return body->lists ? ct_numbering_new(body->xml.run, body->lists, body->styles) : NULL;
}

static Walk walk_tree(ct_run *run, const Element *top, Numbering *numbering) {
    Walk walk = {.run = run, .word = top->space, .numbering = numbering, .is_at_start = true};
    put(&walk, "");
    walk_children(&walk, top);
    return walk;
}

bool ct_body_read(Body *body) {
    static const Piece none[1];
    Walk walk = walk_tree(body->xml.run, body->xml.root, start_numbering(body));
    body->text = (ct_text){walk.text.bytes, walk.text.size};
    body->count = walk.pieces.size / sizeof(Piece);
    body->pieces = body->count ? (const void *)walk.pieces.bytes : none;
    return !ct_has_failed(body->xml.run);
}

/* Parses the relationships of the main part. False if it has none, or on failure. */
static bool open_links(const Body *body, const char *name, const Package *package, Xml *links) {
    ct_run *run = body->xml.run;
    const char *path = ct_relationships_name(run, body->name);
    const Part *part = path ? ct_find_part(package, path) : NULL;
    return part && ct_open_part(run, links, name, part);
}

static void open_lists(Body *body, const char *name, const Package *package) {
    ct_run *run = body->xml.run;
    Xml links, lists, styles;
    body->lists = body->styles = NULL;
    if (!open_links(body, name, package, &links))
        return;
    const Part *part = ct_related_part(&links, package, body->name, "numbering");
    if (!part || !ct_open_part(run, &lists, name, part))
        return;
    body->lists = lists.root;
    part = ct_related_part(&links, package, body->name, "styles");
    if (part && ct_open_part(run, &styles, name, part))
        body->styles = styles.root;
}

bool ct_body_open(ct_run *run, Body *body, const char *name, const Package *package) {
    Xml links;
    const Part *part = NULL;
    if (ct_open_part(run, &links, name, ct_find_part(package, "_rels/.rels")))
        part = ct_related_part(&links, package, "", "officeDocument");
    if (!ct_open_part(run, &body->xml, name, part))
        return false;
    body->name = part->name;
    if (!ct_is_word_root(body->xml.root, "document"))
        return refuse_other(run, name);
    open_lists(body, name, package);
    return ct_body_read(body);
}

/* Adds a line such as "[header] text", unless the text is blank. */
static void add_labelled(ct_run *run, ct_value lines, const Element *top, const char *label,
                         Numbering *numbering) {
    ct_buffer text = walk_tree(run, top, numbering).text;
    size_t start = ct_has_failed(run) ? text.size : strspn(text.bytes, " \t\n");
    if (start < text.size)
        ct_append(run, lines,
                  ct_format(run, "[%s] %.*s", label, (int)(text.size - start), text.bytes + start));
}

/* Adds the text that lies outside the body, in parts of its own. */
static void add_margins(ct_run *run, ct_value lines, const char *name, const Package *package,
                        const Body *body) {
    static const char *const types[] = {"footnotes", "endnotes", "header", "footer"};
    Xml links, margin;
    if (!open_links(body, name, package, &links))
        return;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Numbering *numbering = start_numbering(body);
        for (const Element *link = links.root->first; link; link = link->next) {
            const Part *part = target_of(run, link, package, body->name, types[i]);
            if (!part || !ct_open_part(run, &margin, name, part))
                continue;
            if (ct_xml_is_one_of(margin.root, "hdr ftr"))
                add_labelled(run, lines, margin.root, types[i], numbering);
            for (const Element *note = margin.root->first; note; note = note->next)
                if (ct_xml_is_one_of(note, "footnote endnote"))
                    add_labelled(run, lines, note, note->name, numbering);
        }
    }
}

ct_value ct_docx_text(ct_run *run, const char *name, ct_text file) {
    Package package = {0};
    Body body;
    if (!ct_unzip(run, name, file, &package) || !ct_body_open(run, &body, name, &package))
        return ct_bare(CT_FAILED);
    ct_value lines = ct_list(run);
    ct_append(run, lines, ct_string(run, body.text.bytes, body.text.length));
    add_margins(run, lines, name, &package, &body);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_join(run, lines, "\n");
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
    Package named = {0}; /* the images so far, under their plain names */
    for (size_t i = 0; going && i < package.count; i++) {
        const Part *part = &package.parts[i];
        const char *image = image_name(part->name);
        /* Only images in different folders can share a name. */
        while (image && ct_spend(run, IMAGE_STEPS) && ct_find_part(&named, image))
            image = ct_print_name(run, "%zu-%s", i, image);
        going = !ct_has_failed(run) && (!image || (ct_add_part(run, &named, image, part->content) &&
                                                   take(run, data, image, part->content)));
    }
    return going;
}
