#include "ext/host/documents/revision.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "cantrip_agent.h"
#include "ext/host/documents/comments.h"
#include "ext/host/documents/office.h"

/* A text in the form in which quotations are compared. */
typedef struct Folded {
    ct_text text;
    const size_t *origins; /* where each byte's character starts in the source; NULL if in place */
} Folded;

struct Original {
    const char *name;
    Package package;
    Body body;
    Folded folded;
};

static const ct_text no_text;

/* ---- Finding a quotation ---- */

/* A space for any white space, 0 for what is invisible, and otherwise the character's plain form:
 * a straight quote for a curly one, `,` for `，`, and `2` for `²`. */
static int32_t fold_character(int32_t code) {
    int32_t plain;
    if (code >= 0x80 &&
        utf8proc_decompose_char(code, &plain, 1, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, NULL) == 1)
        code = plain;
    if (code >= L'‘' && code <= L'‟')
        return code <= L'‛' ? '\'' : '"';
    if (code == L'‐' || code == L'−')
        return '-';
    utf8proc_category_t category = utf8proc_category(code);
    if (code <= ' ' || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP))
        return ' ';
    return category == UTF8PROC_CATEGORY_CF ? 0 : code;
}

/* White space matters only between two ASCII letters or two digits: "no table" is not "notable". */
static bool space_matters(int32_t left, int32_t right) {
    return left < 0x80 && right < 0x80 &&
           ((isalpha(left) && isalpha(right)) || (isdigit(left) && isdigit(right)));
}

static Folded fold(ct_run *run, ct_text source) {
    /* No character's plain form is twice as long as the character. */
    size_t room = 2 * source.length + 1, length = 0;
    char *text = ct_spend(run, 4 * source.length) ? ct_allocate(run, room) : NULL;
    size_t *origins = text ? ct_allocate(run, room * sizeof *origins) : NULL;
    int32_t code, previous = 0;
    bool follows_space = false;
    for (size_t at = 0, size; origins && at < source.length; at += size) {
        size = (size_t)utf8proc_iterate((const uint8_t *)source.bytes + at, -1, &code);
        code = fold_character(code);
        follows_space |= code == ' ';
        if (code == ' ' || code == 0)
            continue;
        size_t start = length;
        if (follows_space && space_matters(previous, code))
            text[length++] = ' ';
        length += (size_t)utf8proc_encode_char(code, (uint8_t *)text + length);
        while (start < length)
            origins[start++] = at;
        previous = code;
        follows_space = false;
    }
    return (Folded){{text, length}, origins};
}

const Original *ct_original_open(ct_run *run, const char *name, ct_text file) {
    Original *original = ct_allocate(run, sizeof *original);
    if (!original)
        return NULL;
    *original = (Original){.name = name};
    if (ct_unzip(run, name, file, &original->package) &&
        ct_body_open(run, &original->body, name, &original->package))
        original->folded = fold(run, original->body.text);
    return ct_has_failed(run) ? NULL : original;
}

/* The offset of the next character in UTF-8. */
static size_t after_character(const char *text, size_t at) {
    do
        at++;
    while ((text[at] & 0xc0) == 0x80);
    return at;
}

/* The pieces that an edit touches are those from `first` to before `end`. */
typedef struct Range {
    const Piece *first, *end;
} Range;

static Range range_of(const Body *body, const Edit *edit) {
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
    return (Range){first, end};
}

/* Whether all that an edit covers is pieces, the ends of paragraphs and the numbers of lists. */
static bool covers_only_text(const Body *body, const Edit *edit, Range range) {
    size_t at = edit->start;
    for (const Piece *piece = range.first; piece < range.end; at = piece++->end)
        for (; at < piece->start - piece->label_length; at++)
            if (body->text.bytes[at] != '\n' && body->text.bytes[at] != ' ')
                return false;
    return at >= edit->end;
}

static bool overlaps_replacement(ct_run *run, const Edit *edit) {
    for (const Edit *other = edit->earlier; other && ct_spend(run, 1); other = other->earlier)
        if (!other->author && other->start < edit->end && edit->start < other->end)
            return true;
    return false;
}

static const char *find_from(ct_run *run, ct_text text, const char *from, ct_text wanted) {
    const char *end = text.bytes + text.length;
    const char *found =
        wanted.length ? memmem(from, (size_t)(end - from), wanted.bytes, wanted.length) : NULL;
    return ct_spend(run, wanted.length + (size_t)((found ? found : end) - from) / 16) ? found
                                                                                      : NULL;
}

typedef enum Match {
    MATCH_NONE,
    MATCH_REPLACED, /* only where earlier edits have replaced the text */
    MATCH_ONE,
    MATCH_SEVERAL,
} Match;

/* Sets the edit's range to the first place of `wanted` that it can use. */
static Match place_edit(ct_run *run, const Body *body, Folded within, ct_text wanted, Edit *edit) {
    Match match = MATCH_NONE;
    for (const char *at = within.text.bytes; (at = find_from(run, within.text, at, wanted));) {
        edit->start = (size_t)(at - within.text.bytes);
        edit->end = edit->start + wanted.length;
        if (within.origins) {
            edit->start = within.origins[edit->start];
            edit->end = after_character(body->text.bytes, within.origins[edit->end - 1]);
        }
        at += wanted.length;
        if (edit->author || !overlaps_replacement(run, edit))
            return find_from(run, within.text, at, wanted) ? MATCH_SEVERAL : MATCH_ONE;
        match = MATCH_REPLACED;
    }
    return match;
}

bool ct_original_locate(ct_run *run, const Original *original, ct_text location, Edit *edit) {
    const Body *body = &original->body;
    ct_text quote = ct_cut_text(location, LONGEST_QUOTE);
    Match match = place_edit(run, body, (Folded){body->text, NULL}, location, edit);
    if (match < MATCH_ONE)
        match = place_edit(run, body, original->folded, fold(run, location).text, edit);
    Range range = match >= MATCH_ONE ? range_of(body, edit) : (Range){0};
    if (match < MATCH_ONE)
        ct_fail(run, "the text \"%.*s\" %s %s; DOC_location must quote the document word for word",
                (int)quote.length, quote.bytes,
                match == MATCH_NONE ? "is not in the body of"
                                    : "overlaps an earlier replacement in",
                original->name);
    else if (range.first == range.end || (!edit->author && !covers_only_text(body, edit, range)))
        ct_fail(run,
                "the text \"%.*s\" crosses the edge of a cell or holds a formula; give a "
                "DOC_location without those",
                (int)quote.length, quote.bytes);
    else if (match == MATCH_SEVERAL)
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
        /* The stored text is cut, since a symbol's font needs its own codes. It has as many
         * characters as the text that was read. */
        const char *stored = piece->element->text;
        for (size_t at = piece->start; at < piece->end;) {
            while (*edges <= at)
                edges++;
            size_t length = 0;
            for (; at < *edges && at < piece->end; at = after_character(body->text.bytes, at))
                length = after_character(stored, length);
            if (!ct_word_text(&body->xml, XML_BEFORE, piece->element, (ct_text){stored, length}))
                return false;
            stored += length;
        }
        ct_xml_remove(piece->element);
    }
    return true;
}

/* Moves `child` and all after it to a new text run with the same formatting, unless it starts its
 * text run already. */
static bool split_run_at(Xml *xml, Element *child) {
    if (!child || !child->previous || ct_xml_is(child->previous, "rPr"))
        return true;
    const Element *formatting = child->parent->first;
    Element *second = ct_xml_copy(xml, XML_AFTER, child->parent, child->parent);
    if (!second)
        return false;
    second->first = second->last = NULL;
    if (ct_xml_is(formatting, "rPr"))
        ct_xml_copy(xml, XML_INSIDE, second, formatting);
    for (Element *next; child && ct_spend(xml->run, 8); child = next) {
        next = child->next;
        ct_xml_remove(child);
        ct_xml_insert(XML_INSIDE, second, child);
    }
    return !ct_has_failed(xml->run);
}

/* ---- Making the edits ---- */

static bool add_comment(Body *body, Comments *comments, const Edit *edit) {
    Xml *xml = &body->xml;
    Range range = range_of(body, edit);
    Element *first = range.first->element, *last = range.end[-1].element;
    const char *id = ct_comments_add(comments, edit->author, edit->text);
    if (!id || !split_run_at(xml, last->next) || !split_run_at(xml, first))
        return false;
    ct_word_set(xml, ct_xml_add(xml, XML_BEFORE, first->parent, "commentRangeStart", no_text), "id",
                id);
    Element *end = ct_xml_add(xml, XML_AFTER, last->parent, "commentRangeEnd", no_text);
    Element *reference = ct_xml_add(xml, XML_AFTER, ct_word_set(xml, end, "id", id), "r", no_text);
    return ct_word_set(xml, ct_xml_add(xml, XML_INSIDE, reference, "commentReference", no_text),
                       "id", id);
}

/* Whether an element holds nothing but its formatting, which does not end a section. */
static bool is_empty(const Element *element, const char *formatting) {
    const Element *child = element->first;
    return !child ||
           (ct_xml_is(child, formatting) && !child->next && !ct_xml_child(child, "sectPr"));
}

/* Also removes a text run that is left empty, and an empty paragraph that has another beside it: a
 * cell needs one paragraph, and so do two tables to stay apart. */
static void remove_piece(Element *element) {
    Element *text_run = element->parent, *paragraph = text_run->parent;
    ct_xml_remove(element);
    if (!is_empty(text_run, "rPr"))
        return;
    ct_xml_remove(text_run);
    if (ct_xml_is(paragraph, "p") && is_empty(paragraph, "pPr") &&
        (ct_xml_is(paragraph->next, "p") || ct_xml_is(paragraph->previous, "p")))
        ct_xml_remove(paragraph);
}

/* Writes new text before a piece, in its formatting unless its font would show other characters. */
static bool write_before(Xml *xml, Element *piece, ct_text text) {
    if (!text.length || !ct_has_symbol_font(xml->run, piece->parent))
        return ct_word_write(xml, XML_BEFORE, piece, text);
    return split_run_at(xml, piece) &&
           ct_word_write(xml, XML_INSIDE, ct_xml_add(xml, XML_BEFORE, piece->parent, "r", no_text),
                         text);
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

/* A model that quotes a paragraph with its number repeats that in the new text. Word shows the
 * number by itself, so it is not written. */
static ct_text without_label(const Body *body, const Edit *edit, const Piece *piece, ct_text line) {
    if (!piece->label_length || edit->start >= piece->start)
        return line;
    size_t length = piece->label_length - strlen(" ");
    const char *label = body->text.bytes + piece->start - piece->label_length;
    if (line.length < length || memcmp(line.bytes, label, length) != 0)
        return line;
    while (length < line.length && (line.bytes[length] == ' ' || line.bytes[length] == '\t'))
        length++;
    return (ct_text){line.bytes + length, line.length - length};
}

/* Each paragraph gets a line of the new text, and the last one all that is left. A line takes the
 * formatting of the first old text in its paragraph. */
static bool replace(Body *body, const Edit *edit) {
    Range range = range_of(body, edit);
    ct_text rest = edit->text;
    for (const Piece *piece = range.first, *stop; piece < range.end;) {
        for (stop = piece + 1; stop < range.end && stop->start == stop[-1].end;)
            stop++;
        ct_text line = stop < range.end ? take_line(&rest) : rest;
        if (!write_before(&body->xml, piece->element, without_label(body, edit, piece, line)))
            return false;
        while (piece < stop)
            remove_piece(piece++->element);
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
    bool going = cut_pieces(body, edges) && ct_body_read(body) &&
                 add_comments(body, name, package, edits, count);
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
    return ct_zip(run, &copy);
}
