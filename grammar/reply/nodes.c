/* Adds a reply's nodes. Prose becomes a node as it is. Tags and commands go through the grammar. */
#include "grammar/reply/scanning.h"

static Node *new_node(Segmenter *segmenter, NodeKind kind, size_t start, size_t end,
                      ct_value value) {
    ct_run *run = segmenter->site.run;
    Node *node = spend(run, 4) ? allocate(run, sizeof *node) : NULL;
    if (node)
        *node = (Node){.kind = (uint8_t)kind,
                       .place = segmenter->place,
                       .start = (uint32_t)start,
                       .end = (uint32_t)end,
                       .value = value};
    return node;
}

static void add(Segmenter *segmenter, Node *node) {
    if (node)
        ct_pairing_add(&segmenter->pairing, node);
}

static void move_place(Segmenter *segmenter, size_t offset) {
    const char *text = segmenter->site.text.bytes;
    if (offset > segmenter->placed) {
        segmenter->place =
            ct_advance_place(segmenter->place, text + segmenter->placed, text + offset);
        segmenter->placed = offset;
    }
}

Node *ct_text_node(Segmenter *segmenter, size_t start, size_t end) {
    ct_value text = make_string(segmenter->site.text.bytes + start, end - start, 0);
    return new_node(segmenter, NODE_TEXT, 0, 0, text);
}

void ct_flush_prose(Segmenter *segmenter, size_t end) {
    size_t start = segmenter->text_start;
    if (end <= start)
        return;
    /* Only spans need the line of prose, and counting lines takes time. */
    if (segmenter->site.run->tracing)
        move_place(segmenter, start);
    segmenter->text_start = end;
    /* A stream comes in small pieces, so prose is added to the last node where it can be. */
    Node *last = segmenter->pairing.last;
    if (last && last->kind == NODE_TEXT &&
        end_of(last->value) == segmenter->site.text.bytes + start)
        last->value = make_string(last->value.as.bytes, size_of(last->value) + end - start, 0);
    else
        add(segmenter, ct_text_node(segmenter, start, end));
}

void ct_cut_out(Segmenter *segmenter, size_t start, size_t end) {
    ct_flush_prose(segmenter, start);
    move_place(segmenter, start);
    segmenter->cursor = segmenter->text_start = end;
}

void ct_add_notice(Segmenter *segmenter, size_t offset, ct_value message) {
    ct_cut_out(segmenter, offset, offset);
    add(segmenter, new_node(segmenter, NODE_NOTICE, offset, offset, message));
}

/* Whether a preview must stop at this tag. Either its spell cannot be undone, or it takes no body,
 * and so turns into text if a closing tag comes after all. */
static bool waits_for_end(const Tag *tag) {
    if (tag->closes)
        return false;
    return has_trait(tag->spell, CT_IRREVERSIBLE) ||
           (!tag->is_whole && !tag->problem && !takes(tag->spell, "body"));
}

Node *ct_add_tag(Segmenter *segmenter, const Tag *found) {
    ct_cut_out(segmenter, found->start, found->end);
    segmenter->tag_end = found->end;
    Tag *tag = allocate(segmenter->site.run, sizeof *tag);
    if (!tag)
        return NULL;
    *tag = *found;
    Node *node = ct_parse_tag(&segmenter->parser, tag, segmenter->place);
    if (!node)
        return NULL;
    if (waits_for_end(tag))
        node->holds |= HOLDS_WAIT;
    ct_track_parent(&segmenter->site, tag);
    add(segmenter, node);
    return node;
}

void ct_add_command(Segmenter *segmenter) {
    ct_run *run = segmenter->site.run;
    const CommandScanner *scanner = &segmenter->command;
    ct_cut_out(segmenter, scanner->start, scanner->end);
    Node *node =
        ct_parse_command(&segmenter->parser, scanner, segmenter->site.text, segmenter->place);
    if (!node && is_recoverable(run)) {
        ct_recover(run);
        node = new_node(segmenter, NODE_ERROR, scanner->start, scanner->end,
                        ct_cstring(run, run->failure.message));
    }
    add(segmenter, node);
}
