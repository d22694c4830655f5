/* Finds the spells in a reply, and the ends of those whose body is taken as it is written. */
#include "grammar/reply/scanning.h"
#include "runtime/scan.h"

/* ---- Tags ---- */

static bool closes_answer(const Segmenter *segmenter, const Tag *closer) {
    return segmenter->in_answer && string_is(closer->name, "answer");
}

static bool closes_something(const Segmenter *segmenter, const Tag *tag) {
    return tag->closes &&
           (ct_pairing_is_open(&segmenter->pairing, tag->name) || closes_answer(segmenter, tag));
}

static void close_tag(Segmenter *segmenter, const Tag *closer) {
    if (closes_answer(segmenter, closer) &&
        !ct_pairing_is_open(&segmenter->pairing, closer->name)) {
        ct_cut_out(segmenter, closer->start, closer->end);
        ct_pairing_finish(&segmenter->pairing, closer->start);
        segmenter->in_answer = false;
        return;
    }
    ct_add_tag(segmenter, closer);
    Node *last = segmenter->pairing.last;
    if (last && last->kind == NODE_SPELL && last->tag->end == closer->end &&
        takes(last->tag->spell, "rest")) {
        segmenter->rest_owner = last;
        segmenter->mode = READS_REST;
    }
}

static bool is_standard(const Tag *tag, ct_form form) {
    return tag->spell->is_standard && has_form(tag->spell, form) && !tag->problem;
}

static bool is_known_unclosed(const Segmenter *segmenter, const Tag *opener) {
    return segmenter->unclosed &&
           ct_map_find(segmenter->site.run, segmenter->unclosed, opener->name);
}

static void open_tag(Segmenter *segmenter, const Tag *tag) {
    /* An answer only gives its body. Its tags are dropped, so that its text can stream. */
    if (!segmenter->in_answer && segmenter->pairing.open.count == 0 &&
        segmenter->options.unwraps_answer && is_standard(tag, CT_FORM_ANSWER)) {
        ct_cut_out(segmenter, tag->start, tag->end);
        segmenter->tag_end = tag->end;
        segmenter->in_answer = true;
        segmenter->mode = READS_START;
        return;
    }
    Node *node = ct_add_tag(segmenter, tag);
    if (!node)
        return;
    if (segmenter->options.obeys_raw && is_standard(tag, CT_FORM_RAW)) {
        node->holds &= ~HOLDS_WAIT;
        segmenter->mode = READS_RAW;
    } else if (ct_is_opaque(&segmenter->site, tag) && !is_known_unclosed(segmenter, tag)) {
        segmenter->opener = node->tag;
        segmenter->mode = READS_BODY;
    }
}

/* Whether a tag is in Markdown code, and so is text. */
static Verdict is_in_code(Segmenter *segmenter, const Tag *tag) {
    if (!segmenter->code.sign)
        return VERDICT_NO;
    /* A fence that never ends must not swallow the tag that closes the body which it is in. */
    bool needs_end = is_in_span(segmenter) || closes_something(segmenter, tag);
    Verdict in_code = needs_end ? ct_code_closes(segmenter, tag->start) : VERDICT_YES;
    if (in_code == VERDICT_NO)
        segmenter->code = (Code){0};
    if (in_code == VERDICT_YES && !tag->closes && !tag->problem &&
        !has_trait(tag->spell, CT_ONLY_TEXT))
        ct_add_notice(segmenter, tag->start,
                      ct_format(segmenter->site.run,
                                "<%.*s> is inside Markdown code, so it was left as text",
                                STRING_ARGS(tag->name)));
    return in_code;
}

Verdict ct_take_spell(Segmenter *segmenter, size_t offset) {
    Tag tag;
    Verdict is_tag = found_tag(ct_match_spell(&segmenter->site, offset, &tag));
    if (is_tag != VERDICT_YES)
        return is_tag;
    if (!tag.spell && !closes_something(segmenter, &tag))
        return VERDICT_NO;
    bool is_thinking = tag.spell && has_form(tag.spell, CT_FORM_THINKING);
    if (!(is_thinking ? segmenter->options.reads_thinking : segmenter->options.reads_spells))
        return VERDICT_NO;
    Verdict in_code = is_in_code(segmenter, &tag);
    if (in_code != VERDICT_NO)
        return declined_for(in_code);
    if (is_thinking)
        return ct_take_thinking_tag(segmenter, &tag);
    if (tag.closes)
        close_tag(segmenter, &tag);
    else
        open_tag(segmenter, &tag);
    return VERDICT_YES;
}

Verdict ct_take_diagram(Segmenter *segmenter, size_t offset) {
    if (!segmenter->options.reads_spells)
        return VERDICT_NO;
    Tag tag;
    Verdict opens = ct_opens_diagram(segmenter, offset, &tag);
    if (opens == VERDICT_YES) {
        segmenter->code = (Code){0};
        open_tag(segmenter, &tag);
    }
    return opens;
}

/* ---- A body in which nothing is a tag ---- */

/* No closing tag came, so the body is scanned again as ordinary text. The name is remembered, so
 * that later tags of that name do not each search the rest of the reply. */
static void leave_body(Segmenter *segmenter) {
    ct_run *run = segmenter->site.run;
    const Tag *opener = segmenter->opener;
    if (!segmenter->unclosed)
        segmenter->unclosed = map_new(run, 4);
    if (segmenter->unclosed)
        ct_map_put(run, segmenter->unclosed, opener->name, ct_none());
    segmenter->cursor = opener->end;
    /* If the model was cut off, the rest is known to be the body, and must not run. */
    bool was_cut_off = segmenter->is_truncated && opener->spell->row->shape == CT_TAG;
    segmenter->mode = was_cut_off ? READS_RAW : READS_TEXT;
    if (has_form(opener->spell, CT_FORM_FENCE))
        segmenter->code = (Code){.sign = '`', .is_fence = true, .length = 3};
}

bool ct_read_body(Segmenter *segmenter) {
    Tag closer;
    Match match = ct_find_closer(&segmenter->site, &segmenter->cursor, segmenter->opener, &closer);
    if (match == MATCH_NONE) {
        leave_body(segmenter);
    } else if (match == MATCH_TAG) {
        segmenter->mode = READS_TEXT;
        close_tag(segmenter, &closer);
    }
    return match != MATCH_MORE;
}

/* ---- The text that a spell takes after its closing tag ---- */

/* That text ends at the next spell of the same kind, or where the body around it ends. */
static Verdict ends_rest(Segmenter *segmenter) {
    Tag tag;
    Verdict is_tag = found_tag(ct_match_spell(&segmenter->site, segmenter->cursor, &tag));
    if (is_tag != VERDICT_YES)
        return is_tag;
    if (tag.closes)
        return verdict_of(closes_something(segmenter, &tag));
    return verdict_of(tag.spell == segmenter->rest_owner->tag->spell);
}

static void finish_rest(Segmenter *segmenter) {
    Node *owner = segmenter->rest_owner;
    owner->rest = ct_text_node(segmenter, owner->end, segmenter->cursor);
    if (segmenter->cursor == segmenter->site.text.length && segmenter->is_truncated)
        ct_refuse_tag(segmenter->site.run, owner, "was cut short, since the reply is incomplete");
    segmenter->mode = READS_TEXT;
}

bool ct_read_rest(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    Verdict has_ended = VERDICT_NO;
    while (has_ended == VERDICT_NO) {
        segmenter->cursor +=
            ct_scan_any(text.bytes + segmenter->cursor, text.length - segmenter->cursor, "<");
        if (segmenter->cursor == text.length)
            break;
        has_ended = ends_rest(segmenter);
        if (has_ended == VERDICT_NO)
            segmenter->cursor++;
    }
    ct_flush_prose(segmenter, segmenter->cursor);
    if (has_ended == VERDICT_YES || segmenter->site.is_last)
        finish_rest(segmenter);
    return segmenter->mode == READS_TEXT;
}
