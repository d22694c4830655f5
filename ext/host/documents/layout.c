/* Replaces the HTML in a <foreignObject> with SVG text, since neither PowerPoint nor rsvg-convert
 * draws HTML. Blocks are stacked in the object's box and wrapped by estimated widths. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "ext/host/documents/office.h"
#include "ext/host/documents/svg.h"
#include "ext/host/process.h"

enum {
    MOST_SHRINKS = 20,   /* of a tenth each */
    LONGEST_VALUE = 200, /* of a CSS property */
};

static const double line_height = 1.35; /* in font sizes */

/* The CSS properties that are kept. */
typedef struct Style {
    double size;
    const char *color, *background, *weight, *alignment;
} Style;

typedef struct Box {
    double x, y, width, height;
} Box;

typedef struct Layout {
    Xml *xml;
    const char *sheet; /* the text of the drawing's style sheets */
    Box box;
    double scale;    /* of all font sizes */
    double used;     /* of the box's height */
    Element *target; /* that gets the lines; NULL while they are only measured */
    ct_buffer block; /* the text of the current block, with white space collapsed */
    Style style;     /* of that block's first text */
} Layout;

/* ---- CSS ---- */

/* Reads a number in any locale. `whole` is what 100% stands for, and `em` the font size. */
static double length_of(const char *text, double whole, double em, double fallback) {
    char *end;
    double value = (double)strtol(text, &end, 10), place = *text == '-' ? -1 : 1;
    for (end += *end == '.'; isdigit((unsigned char)*end); end++)
        value += (*end - '0') * (place /= 10);
    if (end == text)
        return fallback;
    if (*end == '%')
        return value * whole / 100;
    if (strncmp(end, "rem", 3) == 0 || strncmp(end, "em", 2) == 0)
        return value * (*end == 'r' ? 16 : em);
    return strncmp(end, "pt", 2) == 0 ? value * 4 / 3 : value;
}

/* The value of a property among declarations, which end at a `}`; NULL if it is not there. */
static const char *declared(ct_run *run, const char *declarations, const char *property) {
    for (const char *at = declarations; *at && *at != '}'; at += *at == ';') {
        at += strspn(at, " \t\n");
        size_t name = strcspn(at, " :;}"), length = strcspn(at, ";}");
        if (!ct_spend(run, 4 + length / 4))
            break;
        if (name == strlen(property) && strncmp(at, property, name) == 0) {
            const char *value = at + name + strspn(at + name, " :");
            ct_text kept = ct_cut_text((ct_text){value, strcspn(value, "!;}")}, LONGEST_VALUE);
            return ct_print_name(run, "%.*s", (int)kept.length, kept.bytes);
        }
        at += length;
    }
    return NULL;
}

/* Whether the selector that ends at `end` ends in the element's name or in one of its classes. */
static bool selects(const char *start, const char *end, const Element *element) {
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    const char *name = end;
    while (name > start && !strchr(" \t\n.,>}", name[-1]))
        name--;
    size_t length = (size_t)(end - name);
    const char *names =
        name > start && name[-1] == '.' ? ct_xml_attribute(element, "class") : element->name;
    for (; *names; names += strcspn(names, " "), names += strspn(names, " "))
        if (strcspn(names, " ") == length && strncmp(names, name, length) == 0)
            return true;
    return false;
}

/* From the element's `style`, or else from the last rule that selects it. */
static const char *property_of(const Layout *layout, const Element *element, const char *name,
                               const char *fallback) {
    ct_run *run = layout->xml->run;
    const char *own = declared(run, ct_xml_attribute(element, "style"), name), *value;
    uint64_t steps = 20 + strlen(ct_xml_attribute(element, "class"));
    for (const char *rule = layout->sheet, *brace;
         !own && (brace = strchr(rule, '{')) && ct_spend(run, steps + (uint64_t)(brace - rule));
         rule = brace + 1)
        if (selects(rule, brace, element) && (value = declared(run, brace + 1, name)))
            fallback = value;
    return ct_has_failed(run) ? "" : own ? own : fallback;
}

/* A background may be a gradient or an image: its first colour stands for it. */
static const char *color_in(ct_run *run, const char *value, const char *fallback) {
    const char *hex = strchr(value, '#'), *rgb = strstr(value, "rgb");
    if (strstr(value, "url(") || !*value)
        return fallback;
    if (hex || rgb)
        return hex ? ct_print_name(run, "%.*s", (int)strcspn(hex, " ,)"), hex)
                   : ct_print_name(run, "%.*s)", (int)strcspn(rgb, ")"), rgb);
    return strchr(value, '(') || strstr("transparent none inherit", value) ? fallback : value;
}

static Style style_of(const Layout *layout, const Element *element, Style style) {
    static const double heading_sizes[] = {2, 1.5, 1.17, 1, 0.83, 0.67};
    ct_run *run = layout->xml->run;
    bool is_heading = ct_xml_is_one_of(element, "h1 h2 h3 h4 h5 h6");
    double usual = style.size * (is_heading ? heading_sizes[element->name[1] - '1'] : 1);
    double size =
        length_of(property_of(layout, element, "font-size", ""), style.size, style.size, usual);
    const char *background = property_of(layout, element, "background", "");
    background = property_of(layout, element, "background-color", background);
    return (Style){
        .size = fmin(fmax(size, 0.1), 1000),
        .color = color_in(run, property_of(layout, element, "color", ""), style.color),
        .background = color_in(run, background, style.background),
        .weight = property_of(layout, element, "font-weight", is_heading ? "bold" : style.weight),
        .alignment = property_of(layout, element, "text-align", style.alignment),
    };
}

/* ---- Lines ---- */

static void set_number(Xml *xml, Element *element, const char *name, double value) {
    long long hundredths = llround(fmin(fmax(value, -1e9), 1e9) * 100);
    ct_xml_set(xml, element, "", name,
               ct_print_name(xml->run, "%s%lld.%02lld", hundredths < 0 ? "-" : "",
                             llabs(hundredths) / 100, llabs(hundredths) % 100));
}

static void draw_line(const Layout *layout, ct_text line, double size) {
    Xml *xml = layout->xml;
    const Style *style = &layout->style;
    Box box = {layout->box.x, layout->box.y + layout->used, layout->box.width, size * line_height};
    if (style->background) {
        Element *band = ct_xml_add(xml, XML_INSIDE, layout->target, "rect", (ct_text){0});
        set_number(xml, band, "x", box.x);
        set_number(xml, band, "y", box.y);
        set_number(xml, band, "width", box.width);
        set_number(xml, band, "height", box.height);
        ct_xml_set(xml, band, "", "fill", style->background);
    }
    bool is_centred = strstr(style->alignment, "center"),
         is_right = strstr(style->alignment, "right");
    Element *text = ct_xml_add(xml, XML_INSIDE, layout->target, "text", line);
    set_number(xml, text, "x", box.x + (is_centred ? box.width / 2 : is_right ? box.width : 0));
    set_number(xml, text, "y", box.y + size);
    set_number(xml, text, "font-size", size);
    ct_xml_set(xml, text, "", "text-anchor", is_centred ? "middle" : is_right ? "end" : "start");
    ct_xml_set(xml, text, "", "font-weight", style->weight);
    ct_xml_set(xml, text, "", "fill", style->color);
}

/* The bytes of `text` that fit in `room` font sizes: at least one character. A line ends after a
 * space or beside a wide character, or else within a word. */
static size_t line_length(ct_text text, double room) {
    size_t at = 0, last_break = 0;
    while (at < text.length) {
        int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text.bytes + at, -1, &code);
        bool is_wide = utf8proc_charwidth(code) == 2;
        last_break = is_wide ? at : last_break;
        room -= is_wide ? 1 : code == ' ' ? 0.35 : utf8proc_isupper(code) ? 0.78 : 0.64;
        if (room < 0 && at > 0 && code != ' ')
            return last_break ? last_break : at;
        at += length > 0 ? (size_t)length : 1;
        last_break = is_wide || code == ' ' ? at : last_break;
    }
    return at;
}

static void end_block(Layout *layout) {
    double size = layout->style.size * layout->scale;
    ct_text rest = {layout->block.bytes, layout->block.size};
    while (rest.length && ct_spend(layout->xml->run, 20)) {
        size_t length = line_length(rest, layout->box.width / size);
        if (layout->target)
            draw_line(layout, (ct_text){rest.bytes, length}, size);
        layout->used += size * line_height;
        rest = (ct_text){rest.bytes + length, rest.length - length};
    }
    layout->block.size = 0;
}

/* ---- HTML ---- */

static void add_text(Layout *layout, const char *text, Style style) {
    ct_buffer *block = &layout->block;
    for (; ct_spend(layout->xml->run, 8) && *text; text++) {
        bool is_space = strchr(" \t\r\n", *text) != NULL;
        if (is_space && (!block->size || block->bytes[block->size - 1] == ' '))
            continue;
        if (!block->size)
            layout->style = style;
        ct_collect(layout->xml->run, block, (ct_text){is_space ? " " : text, 1}, "the slide");
    }
}

/* What goes before an element's own text. `number` counts the items of a list. */
static const char *marker_of(ct_run *run, const Element *element, size_t number) {
    if (ct_xml_is(element, "li"))
        return ct_xml_is(element->parent, "ol") ? ct_print_name(run, "%zu. ", number) : "• ";
    if (ct_xml_is_one_of(element, "td th"))
        return element->previous ? " | " : "";
    if (ct_xml_is_one_of(element, "sup sub"))
        return ct_xml_is(element, "sup") ? "^" : "_";
    return ct_xml_attribute(element, ct_xml_is(element, "input") ? "value" : "alt");
}

static void add_element(Layout *layout, const Element *element, Style style, size_t number) {
    static const char inline_names[] =
        "a abbr b big cite code del em font i img ins kbd label mark "
        "q s small span strong sub sup td th tspan u";
    const char *marker = marker_of(layout->xml->run, element, number);
    if (ct_xml_is_one_of(element, "style script") || !ct_spend(layout->xml->run, 200))
        return;
    bool is_block = !ct_xml_is_one_of(element, inline_names);
    /* The first block of a list item or a cell stays on the line of the marker. */
    if (is_block && (element->previous || !ct_xml_is_one_of(element->parent, "li td th") ||
                     !ct_is_blank(element->parent->text)))
        end_block(layout);
    style = style_of(layout, element, style);
    add_text(layout, marker, style);
    add_text(layout, element->text, style);
    size_t items = 0;
    for (const Element *child = element->first; child; child = child->next) {
        add_element(layout, child, style, items += ct_xml_is(child, "li"));
        add_text(layout, child->tail, style);
    }
    if (is_block)
        end_block(layout);
}

/* In user units. */
static Box page_of(const Element *root) {
    const char *at = ct_xml_attribute(root, "viewBox");
    double numbers[] = {0, 0, length_of(ct_xml_attribute(root, "width"), 1280, 16, 1280),
                        length_of(ct_xml_attribute(root, "height"), 720, 16, 720)};
    for (int i = 0; i < 4; i++, at += strcspn(at, " ,")) {
        at += strspn(at, " ,");
        numbers[i] = length_of(at, 0, 0, numbers[i]);
    }
    return (Box){numbers[0], numbers[1], numbers[2], numbers[3]};
}

/* The object's box, cut off where the page ends. Without a size, it reaches that far. */
static Box box_of(const Element *object, Box page) {
    double x = length_of(ct_xml_attribute(object, "x"), page.width, 16, 0);
    double y = length_of(ct_xml_attribute(object, "y"), page.height, 16, 0);
    double width = length_of(ct_xml_attribute(object, "width"), page.width, 16, 0);
    double height = length_of(ct_xml_attribute(object, "height"), page.height, 16, 0);
    double right = page.x + page.width - x, below = page.y + page.height - y;
    return (Box){x, y, width > 0 && (width < right || right <= 0) ? width : right,
                 height > 0 && (height < below || below <= 0) ? height : below};
}

void ct_replace_html(Xml *xml, Element *object, const char *sheet) {
    const Style plain = {16, "black", NULL, "normal", "left"};
    for (const Attribute *at = xml->root->attributes; at; at = at->next)
        if (!ct_spend(xml->run, 4 + strlen(at->value)))
            return;
    Layout layout = {xml, sheet, box_of(object, page_of(xml->root)), .scale = 1};
    for (int i = 0; i < MOST_SHRINKS; i++, layout.scale *= 0.9) {
        layout.used = 0;
        add_element(&layout, object, plain, 0);
        if (layout.used <= layout.box.height)
            break;
    }
    layout.used = 0;
    layout.target = ct_xml_add(xml, XML_BEFORE, object, "g", (ct_text){0});
    const char *transform = ct_xml_attribute(object, "transform");
    ct_xml_set(xml, layout.target, "", "transform", *transform ? transform : NULL);
    ct_xml_set(xml, layout.target, "", "font-family", "sans-serif");
    ct_xml_set(xml, layout.target, "", "stroke", "none");
    add_element(&layout, object, plain, 0);
    if (layout.target)
        layout.target->tail = object->tail;
    ct_xml_remove(object);
}
