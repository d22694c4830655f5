#include "host/documents/revision.h"

#include <stdlib.h>

#include "cantrip_agent.h"
#include "host/documents/comments.h"
#include "host/documents/office.h"

enum {
    LONGEST_QUOTE = 200
};

struct Original {
    const char *name;
    Package package;
    Body body; /* closed: only its text and the places of its pieces are left */
};

static const ct_text no_text;

/* ---- Placing an edit ---- */

const Original *ct_original_open(ct_run *run, const char *name, ct_text file) {
    Original *original = ct_allocate(run, sizeof *original);
    if (!original)
        return NULL;
    *original = (Original){.name = name};
    bool opened = ct_unzip(run, name, file, &original->package) &&
                  ct_body_open(run, &original->body, name, &original->package) &&
                  ct_body_find_pieces(&original->body);
    ct_xml_close(&original->body.xml);
    return opened ? original : NULL;
}

/* The pieces that an edit touches are those from `first` to before `end`. */
typedef struct Stretch {
    const Piece *first, *end;
} Stretch;

static Stretch stretch_of(const Body *body, const Edit *edit) {
    const Piece *first = body->pieces, *limit = first + body->count;
    for (const Piece *high = limit; first < high;) {
        const Piece *middle = first + (high - first) / 2;
        if (middle->end <= edit->start)
            first = middle + 1;
        else
            high = middle;
    }
    const Piece *end = first;
    while (end < limit && end->start < edit->end)
        end++;
    ct_spend(body->xml.run, (uint64_t)(end - first));
    return (Stretch){first, end};
}

/* Whether all that an edit covers is pieces and the ends of paragraphs. */
static bool covers_only_text(const Body *body, const Edit *edit, Stretch stretch) {
    size_t at = edit->start;
    for (const Piece *piece = stretch.first; piece < stretch.end; at = piece++->end)
        for (; at < piece->start; at++)
            if (body->text.bytes[at] != '\n' && body->text.bytes[at] != ' ')
                return false;
    return at >= edit->end;
}

static bool is_taken(ct_run *run, const Edit *edit) {
    for (const Edit *other = edit->earlier; other && ct_spend(run, 1); other = other->earlier)
        if (!other->author && other->start < edit->end && edit->start < other->end)
            return true;
    return false;
}

static const char *find_from(ct_run *run, ct_text text, size_t from, ct_text wanted) {
    const char *found = memmem(text.bytes + from, text.length - from, wanted.bytes, wanted.length);
    size_t read = (found ? (size_t)(found - text.bytes) : text.length) - from;
    return ct_spend(run, wanted.length + read / 16) ? found : NULL;
}

bool ct_original_locate(ct_run *run, const Original *original, ct_text location, Edit *edit) {
    const Body *body = &original->body;
    ct_text quote = ct_cut_text(location, LONGEST_QUOTE);
    const char *found, *problem = "is not in";
    for (edit->end = 0; (found = find_from(run, body->text, edit->end, location));) {
        edit->start = (size_t)(found - body->text.bytes);
        edit->end = edit->start + location.length;
        if (edit->author || !is_taken(run, edit))
            break;
        problem = "overlaps an earlier replacement in";
    }
    Stretch stretch = found ? stretch_of(body, edit) : (Stretch){0};
    if (!found)
        ct_fail(run, "the text \"%.*s\" %s %s; DOC_location must quote the document exactly",
                (int)quote.length, quote.bytes, problem, original->name);
    else if (stretch.first == stretch.end ||
             (!edit->author && !covers_only_text(body, edit, stretch)))
        ct_fail(run,
                "the text \"%.*s\" crosses the edge of a cell or holds a formula; give a "
                "DOC_location without those",
                (int)quote.length, quote.bytes);
    else if (find_from(run, body->text, edit->end, location))
        ct_notice(run, "the text \"%.*s\" is in %s more than once; the first one was taken",
                  (int)quote.length, quote.bytes, original->name);
    return !ct_has_failed(run);
}

/* ---- Cutting the text at the edits' edges ---- */

static int compare_offsets(const void *left, const void *right) {
    size_t first = *(const size_t *)left, second = *(const size_t *)right;
    return (first > second) - (first < second);
}

/* `edges` is sorted, and ends in SIZE_MAX. Afterwards every edit covers whole pieces. */
static bool cut_pieces(Body *body, const size_t *edges) {
    for (const Piece *piece = body->pieces; piece < body->pieces + body->count; piece++) {
        while (*edges <= piece->start)
            edges++;
        if (*edges >= piece->end)
            continue;
        for (size_t at = piece->start, stop; at < piece->end; at = stop) {
            while (*edges <= at)
                edges++;
            stop = *edges < piece->end ? *edges : piece->end;
            if (!ct_word_text(&body->xml, XML_BEFORE, piece->element,
                              (ct_text){body->text.bytes + at, stop - at}))
                return false;
        }
        ct_xml_remove(&body->xml, piece->element);
    }
    return true;
}

static xmlNode *element_from(xmlNode *node, bool forward) {
    while (node && node->type != XML_ELEMENT_NODE)
        node = forward ? node->next : node->prev;
    return node;
}

/* Moves `child` and all after it to a new run that looks the same, unless it starts its run. */
static bool start_run_at(Xml *xml, xmlNode *child) {
    const xmlNode *before = child ? element_from(child->prev, false) : NULL;
    if (!before || ct_xml_is(before, "rPr"))
        return true;
    xmlNode *looks = element_from(child->parent->children, true);
    xmlNode *run = ct_xml_add(xml, XML_AFTER, child->parent, "r", no_text);
    if (!run || (ct_xml_is(looks, "rPr") && !ct_xml_copy(xml, run, looks)))
        return false;
    return ct_xml_move_rest(xml, run, child);
}

/* ---- Making the edits ---- */

static bool add_comment(Body *body, Comments *comments, const Edit *edit) {
    Xml *xml = &body->xml;
    Stretch stretch = stretch_of(body, edit);
    xmlNode *first = stretch.first->element, *last = stretch.end[-1].element;
    const char *id = ct_comments_add(comments, edit->author, edit->text);
    if (!id || !start_run_at(xml, element_from(last->next, true)) || !start_run_at(xml, first))
        return false;
    ct_word_set(xml, ct_xml_add(xml, XML_BEFORE, first->parent, "commentRangeStart", no_text), "id",
                id);
    xmlNode *end = ct_xml_add(xml, XML_AFTER, last->parent, "commentRangeEnd", no_text);
    xmlNode *run = ct_xml_add(xml, XML_AFTER, ct_word_set(xml, end, "id", id), "r", no_text);
    return ct_word_set(xml, ct_xml_add(xml, XML_INSIDE, run, "commentReference", no_text), "id",
                       id);
}

/* Whether an element holds no more than its own settings, which do not end a section. */
static bool is_hollow(xmlNode *element, const char *settings) {
    xmlNode *child = element_from(element->children, true);
    if (!ct_xml_is(child, settings))
        return !child;
    if (element_from(child->next, true))
        return false;
    for (child = child->children; child && !ct_xml_is(child, "sectPr");)
        child = child->next;
    return !child;
}

/* Also removes the run that this empties, and such a paragraph if it has another beside it: a cell
 * needs one, and so do two tables to stay apart. */
static void remove_piece(Xml *xml, xmlNode *element) {
    xmlNode *run = element->parent, *paragraph = run->parent;
    ct_xml_remove(xml, element);
    if (!is_hollow(run, "rPr"))
        return;
    ct_xml_remove(xml, run);
    if (ct_xml_is(paragraph, "p") && is_hollow(paragraph, "pPr") &&
        (ct_xml_is(element_from(paragraph->next, true), "p") ||
         ct_xml_is(element_from(paragraph->prev, false), "p")))
        ct_xml_remove(xml, paragraph);
}

/* Takes the first line off `text`, with the empty ones after it. */
static ct_text take_line(ct_text *text) {
    const char *end = text->bytes + text->length, *next = memchr(text->bytes, '\n', text->length);
    next = next ? next : end;
    ct_text line = {text->bytes, (size_t)(next - text->bytes)};
    while (next < end && *next == '\n')
        next++;
    *text = (ct_text){next, (size_t)(end - next)};
    return line;
}

/* Each paragraph gets a line of the new text, and the last one all that is left. It looks as the
 * start of the old text there did. */
static bool replace(Body *body, const Edit *edit) {
    Stretch stretch = stretch_of(body, edit);
    ct_text rest = edit->text;
    for (const Piece *piece = stretch.first, *stop; piece < stretch.end;) {
        for (stop = piece + 1; stop < stretch.end && stop->start == stop[-1].end;)
            stop++;
        if (!ct_word_write(&body->xml, XML_BEFORE, piece->element,
                           stop < stretch.end ? take_line(&rest) : rest))
            return false;
        while (piece < stop)
            remove_piece(&body->xml, piece++->element);
    }
    return true;
}

static bool add_comments(Body *body, const char *name, Package *package, const Edit *edits,
                         size_t count) {
    Comments comments = {0};
    bool going = true;
    for (const Edit *edit = edits; going && edit < edits + count; edit++)
        if (edit->author)
            going = (comments.part || ct_comments_open(&comments, body, name, package)) &&
                    add_comment(body, &comments, edit);
    if (going && comments.part)
        comments.part->content = ct_xml_save(&comments.xml);
    ct_xml_close(&comments.xml);
    return !ct_has_failed(body->xml.run);
}

/* Comments come first, since they need the pieces that replacements remove. */
static bool make_edits(Body *body, const char *name, Package *package, const Edit *latest) {
    size_t count = 0;
    for (const Edit *edit = latest; edit; edit = edit->earlier)
        count++;
    Edit *edits = ct_allocate(body->xml.run, (count + 1) * sizeof *edits);
    size_t *edges = ct_allocate(body->xml.run, (2 * count + 1) * sizeof *edges);
    if (!edits || !edges)
        return false;
    for (size_t i = count; i-- > 0; latest = latest->earlier) {
        edits[i] = *latest;
        edges[2 * i] = latest->start;
        edges[2 * i + 1] = latest->end;
    }
    edges[2 * count] = SIZE_MAX;
    qsort(edges, 2 * count, sizeof *edges, compare_offsets);
    bool going = ct_body_find_pieces(body) && cut_pieces(body, edges) &&
                 ct_body_find_pieces(body) && add_comments(body, name, package, edits, count);
    for (size_t i = 0; going && i < count; i++)
        going = edits[i].author || replace(body, &edits[i]);
    return going;
}

ct_text ct_original_revise(ct_run *run, const Original *original, const Edit *latest) {
    Package copy = {0};
    for (size_t i = 0; i < original->package.count; i++)
        ct_add_part(run, &copy, original->package.parts[i].name,
                    original->package.parts[i].content);
    Body body;
    if (ct_body_open(run, &body, original->name, &copy) &&
        make_edits(&body, original->name, &copy, latest))
        ct_find_part(&copy, body.name)->content = ct_xml_save(&body.xml);
    ct_xml_close(&body.xml);
    return ct_zip(run, &copy);
}
