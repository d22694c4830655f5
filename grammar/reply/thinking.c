/* Thinking in a reply's text. Nothing in it may run, so where it starts and ends must be right,
 * also when the model talks about the tags, or leaves one out. */
#include "grammar/reply/scanning.h"
#include "runtime/scan.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

/* ---- Mentions ---- */

typedef struct Quotes {
    const char *opener, *closer;
    bool may_be_far; /* from the tag; a single quote is too often an apostrophe */
} Quotes;

static const Quotes all_quotes[] = {
    {"\"", "\"", true}, {"“", "”", true}, {"「", "」", true}, {"'", "'", false}, {"‘", "’", false},
};

static bool is_at(const char *at, const char *quote) {
    return strncmp(at, quote, strlen(quote)) == 0;
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

/* Whether a quotation is open at `end`, on the line from `line`. */
static bool opens_quotation(const Quotes *quotes, const char *line, const char *end) {
    size_t size = strlen(quotes->opener);
    if (!quotes->may_be_far)
        return (size_t)(end - line) >= size && is_at(end - size, quotes->opener);
    bool is_open = false;
    for (const char *at = line; at < end; at++) {
        if (is_open)
            is_open = !is_at(at, quotes->closer);
        else if (is_at(at, quotes->opener))
            is_open = at == line || !is_ascii_alphanumeric(at[-1]);
    }
    return is_open;
}

static Verdict closes_quotation(const Segmenter *segmenter, const Quotes *quotes,
                                const char *start) {
    const char *at = start;
    while (quotes->may_be_far && at - start < LOOKAHEAD && *at && *at != '\n' &&
           !is_at(at, quotes->closer))
        at++;
    if (needs_text(segmenter, at))
        return VERDICT_PENDING;
    return verdict_of(is_at(at, quotes->closer) && !is_blank(at[-1]));
}

/* Whether the tag is in quotes, or has words and a space on each side. */
static Verdict is_mention(const Segmenter *segmenter, const Tag *tag) {
    const char *text = segmenter->site.text.bytes;
    const char *start = text + tag->start, *end = text + tag->end, *line = start;
    while (line > text && line[-1] != '\n' && start - line < LOOKAHEAD)
        line--;
    for (size_t i = 0; i < COUNT_OF(all_quotes); i++) {
        if (!opens_quotation(&all_quotes[i], line, start))
            continue;
        Verdict is_quoted = closes_quotation(segmenter, &all_quotes[i], end);
        if (is_quoted != VERDICT_NO)
            return is_quoted;
    }
    while (line < start && is_blank(*line))
        line++;
    if (line == start || !is_blank(start[-1]))
        return VERDICT_NO;
    const char *after = end;
    while (after - end < LOOKAHEAD && is_blank(*after))
        after++;
    if (needs_text(segmenter, after))
        return VERDICT_PENDING;
    return verdict_of(after > end && *after && *after != '\n');
}

/* ---- Reading it ---- */

/* Makes all before `end` thinking, in place of whatever it had seemed to be. */
static void think_until(Segmenter *segmenter, size_t end, size_t resume) {
    const char *text = segmenter->site.text.bytes;
    size_t start = (size_t)(skip_space(text, text + end) - text);
    Tag opener, closer;
    segmenter->pairing = (Pairing){.site = &segmenter->site};
    segmenter->site.parent = NULL;
    segmenter->was_reset = true;
    segmenter->placed = 0;
    segmenter->place = (Place){1, 1};
    segmenter->in_answer = false;
    segmenter->code = (Code){0};
    segmenter->has_thought = true;
    if (text[start] != '<' || ct_match_spell(&segmenter->site, start, &opener) != MATCH_TAG ||
        opener.closes || !has_form(opener.spell, CT_FORM_THINKING) || opener.end > end)
        ct_syntax_tag(&segmenter->site, LITERAL("think"), start, start, &opener);
    ct_syntax_tag(&segmenter->site, opener.name, end, resume, &closer);
    closer.closes = true;
    segmenter->text_start = opener.start;
    ct_add_tag(segmenter, &opener);
    ct_add_tag(segmenter, &closer);
    segmenter->mode = SKIPS_SPACE;
}

Verdict ct_take_thinking_tag(Segmenter *segmenter, const Tag *tag) {
    /* A closing tag here has no opener. It counts only if the prompt may have opened the thinking.
     */
    if (tag->closes && (segmenter->has_thought || !string_is(tag->name, "think")))
        return VERDICT_NO;
    Verdict mention = is_mention(segmenter, tag);
    if (mention != VERDICT_NO)
        return declined_for(mention);
    if (tag->closes) {
        think_until(segmenter, tag->start, tag->end);
        return VERDICT_YES;
    }
    Node *node = ct_add_tag(segmenter, tag);
    segmenter->has_thought = true;
    if (node && ct_is_opaque(&segmenter->site, tag) && !segmenter->held_from) {
        segmenter->opener = node->tag;
        segmenter->mode = READS_THINKING;
    }
    return VERDICT_YES;
}

static void end_unclosed(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    const Tag *opener = segmenter->opener;
    segmenter->code = (Code){0};
    if (opener &&
        skip_space(text.bytes, text.bytes + opener->start) != text.bytes + opener->start) {
        segmenter->held_from = segmenter->cursor = opener->end;
        segmenter->mode = READS_TEXT;
        return;
    }
    think_until(segmenter, text.length, text.length);
    ct_add_notice(segmenter, text.length,
                  LITERAL("the thinking never ends, so the whole reply was taken for thinking"));
}

/* Takes the tag at the cursor, if it ends the thinking. */
static Verdict take_closer(Segmenter *segmenter) {
    Tag tag;
    Verdict is_tag = found_tag(ct_match_spell(&segmenter->site, segmenter->cursor, &tag));
    if (is_tag != VERDICT_YES)
        return is_tag;
    if (!tag.closes || !tag.spell || !has_form(tag.spell, CT_FORM_THINKING) ||
        (segmenter->opener && !same_string(tag.name, segmenter->opener->name)))
        return VERDICT_NO;
    Verdict in_span = is_in_closed_span(segmenter, tag.start);
    if (in_span != VERDICT_NO)
        return declined_for(in_span);
    if (segmenter->opener)
        ct_add_tag(segmenter, &tag);
    else
        think_until(segmenter, tag.start, tag.end);
    segmenter->mode = SKIPS_SPACE;
    return VERDICT_YES;
}

bool ct_read_thinking(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    while (segmenter->mode == READS_THINKING) {
        segmenter->cursor +=
            ct_scan_any(text.bytes + segmenter->cursor, text.length - segmenter->cursor,
                        is_in_span(segmenter) ? "<`\n" : "<`");
        if (segmenter->cursor == text.length) {
            if (segmenter->site.is_last)
                end_unclosed(segmenter);
            return segmenter->site.is_last;
        }
        bool is_tag = text.bytes[segmenter->cursor] == '<';
        Verdict taken = is_tag ? take_closer(segmenter) : ct_take_code_sign(segmenter);
        /* Models leave fences open while they think, so a fence protects no closer. */
        if (segmenter->code.is_fence)
            segmenter->code = (Code){0};
        if (taken == VERDICT_PENDING)
            return false;
        if (taken == VERDICT_NO)
            segmenter->cursor++;
    }
    return true;
}

void ct_hold_back(Segmenter *segmenter) {
    for (Node *node = segmenter->pairing.first; node && segmenter->held_from; node = node->next) {
        if ((node->kind != NODE_SPELL && node->kind != NODE_COMMAND) ||
            node->end <= segmenter->held_from)
            continue;
        node->kind = NODE_ERROR;
        node->value =
            LITERAL("this was not run, since it comes after a thinking tag that is never closed");
    }
}
