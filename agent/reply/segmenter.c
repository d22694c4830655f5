#include "agent/reply/segmenter.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

void ct_segmenter_start(Segmenter *segmenter, ct_run *run, SegmenterOptions options) {
    *segmenter = (Segmenter){
        .options = options,
        .site = {.run = run, .is_reply = true, .dialect = CT_DIALECT_AGENT, .where = CT_AT_OUTPUT},
        .pairing.site = &segmenter->site,
        .parser.run = run,
        .mode = options.is_raw               ? READS_RAW
                : options.starts_in_thinking ? READS_THINKING
                                             : READS_TEXT,
        .place = {1, 1}};
}

static ct_value text_between(const Segmenter *segmenter, size_t start, size_t end) {
    return make_string(segmenter->site.text.bytes + start, end - start, 0);
}

/* ---- Making nodes ---- */

static Node *new_node(Segmenter *segmenter, NodeKind kind, size_t start, size_t end,
                      ct_value value) {
    Node *node = spend(segmenter->site.run, 4) ? allocate(segmenter->site.run, sizeof *node) : NULL;
    if (node)
        *node = (Node){.kind = (uint8_t)kind,
                       .place = segmenter->place,
                       .start = (uint32_t)start,
                       .end = (uint32_t)end,
                       .value = value};
    return node;
}

/* A node for text of the reply; NULL on failure. */
static Node *text_node(Segmenter *segmenter, ct_value text) {
    return new_node(segmenter, NODE_TEXT, 0, 0, text);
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

static void flush_text(Segmenter *segmenter, size_t end) {
    if (end <= segmenter->text_start)
        return;
    ct_value text = text_between(segmenter, segmenter->text_start, end);
    Node *last = segmenter->pairing.last;
    /* Only spans ask where text is. */
    if (segmenter->site.run->tracing)
        move_place(segmenter, segmenter->text_start);
    segmenter->text_start = end;
    /* Small pieces must not each cost a node. */
    if (last && last->kind == NODE_TEXT && end_of(last->value) == text.as.bytes)
        last->value = make_string(last->value.as.bytes, size_of(last->value) + size_of(text), 0);
    else
        add(segmenter, text_node(segmenter, text));
}

/* Takes the bytes from `start` to `end` out of the text, for a node that will be placed there. */
static void take(Segmenter *segmenter, size_t start, size_t end) {
    flush_text(segmenter, start);
    move_place(segmenter, start);
    segmenter->cursor = segmenter->text_start = end;
}

static void add_notice(Segmenter *segmenter, size_t offset, ct_value message) {
    take(segmenter, offset, offset);
    add(segmenter, new_node(segmenter, NODE_NOTICE, offset, offset, message));
}

static Node *add_tag(Segmenter *segmenter, const Tag *found) {
    take(segmenter, found->start, found->end);
    segmenter->tag_end = found->end;
    Node *node = new_node(segmenter, NODE_TAG, found->start, found->end, ct_undefined());
    if (!node || !(node->tag = allocate(segmenter->site.run, sizeof(Tag))))
        return NULL;
    *node->tag = *found;
    for (size_t i = found->attribute_count; i-- > 0;) {
        Node *attribute = new_node(segmenter, NODE_ATTRIBUTE, found->start, found->end,
                                   found->attributes[i].name);
        if (!attribute)
            return NULL;
        attribute->body = text_node(segmenter, found->attributes[i].value);
        attribute->next = node->attributes;
        node->attributes = attribute;
    }
    /* A tag without a body turns into text if a closing tag comes after all. */
    if (!found->closes && (has_trait(found->spell, CT_IRREVERSIBLE) ||
                           (!found->is_whole && !found->problem && !takes(found->spell, "body"))))
        node->holds = HOLDS_WAIT;
    ct_track_parent(&segmenter->site, node->tag);
    add(segmenter, node);
    return node;
}

/* ---- Thinking ---- */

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
    segmenter->has_thought = true;
    if (text[start] != '<' || ct_match_spell(&segmenter->site, start, &opener) != MATCH_TAG ||
        opener.closes || !has_form(opener.spell, CT_FORM_THINKING) || opener.end > end)
        ct_syntax_tag(&segmenter->site, LITERAL("think"), start, start, &opener);
    ct_syntax_tag(&segmenter->site, opener.name, end, resume, &closer);
    closer.closes = true;
    segmenter->text_start = opener.start;
    add_tag(segmenter, &opener);
    add_tag(segmenter, &closer);
    segmenter->mode = SKIPS_SPACE;
}

static void think_to_end(Segmenter *segmenter) {
    size_t end = segmenter->site.text.length;
    think_until(segmenter, end, end);
    add_notice(segmenter, end,
               LITERAL("the thinking never ends, so the whole reply was taken for thinking"));
}

static bool read_thinking(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    for (const char *at;
         (at = memchr(text.bytes + segmenter->cursor, '<', text.length - segmenter->cursor));
         segmenter->cursor++) {
        Tag tag;
        Match match =
            ct_match_spell(&segmenter->site, segmenter->cursor = (size_t)(at - text.bytes), &tag);
        if (match == MATCH_MORE)
            return false;
        if (match == MATCH_TAG && tag.closes && tag.spell &&
            has_form(tag.spell, CT_FORM_THINKING)) {
            think_until(segmenter, tag.start, tag.end);
            return true;
        }
    }
    segmenter->cursor = text.length;
    if (segmenter->site.is_last)
        think_to_end(segmenter);
    return false;
}

/* A `</think>` with no opener ends thinking that the prompt opened, unless it is in mid-line. */
static Match take_lone_closer(Segmenter *segmenter, const Tag *closer) {
    const char *text = segmenter->site.text.bytes, *before = text + closer->start,
               *after = text + closer->end;
    while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    while (after - (text + closer->end) < 64 && (*after == ' ' || *after == '\t' || *after == '\r'))
        after++;
    bool starts_line = before == text || before[-1] == '\n',
         is_end = after == text + segmenter->site.text.length;
    if (!starts_line && is_end && !segmenter->site.is_last)
        return MATCH_MORE;
    if (!starts_line && !is_end && *after != '\n')
        return MATCH_NONE;
    think_until(segmenter, closer->start, closer->end);
    return MATCH_TAG;
}

static bool skip_spaces(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    segmenter->tag_end = segmenter->text_start = segmenter->cursor =
        (size_t)(skip_space(text.bytes + segmenter->cursor, text.bytes + text.length) - text.bytes);
    if (segmenter->cursor < text.length)
        segmenter->mode = READS_TEXT;
    return segmenter->mode == READS_TEXT;
}

/* ---- Spells ---- */

static void close_tag(Segmenter *segmenter, const Tag *closer) {
    if (segmenter->in_answer && string_is(closer->name, "answer") &&
        !ct_pairing_is_open(&segmenter->pairing, closer->name)) {
        take(segmenter, closer->start, closer->end);
        ct_pairing_finish(&segmenter->pairing, closer->start);
        segmenter->in_answer = false;
        return;
    }
    add_tag(segmenter, closer);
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

static void open_tag(Segmenter *segmenter, const Tag *tag) {
    /* An answer only gives its body, so its tags just go, and its text can stream. */
    if (!segmenter->in_answer && segmenter->pairing.open.count == 0 &&
        segmenter->options.unwraps_answer && is_standard(tag, CT_FORM_ANSWER)) {
        take(segmenter, tag->start, tag->end);
        segmenter->tag_end = tag->end;
        segmenter->in_answer = true;
        return;
    }
    Node *node = add_tag(segmenter, tag);
    segmenter->has_thought |= has_form(tag->spell, CT_FORM_THINKING);
    if (node && segmenter->options.obeys_raw && is_standard(tag, CT_FORM_RAW)) {
        node->holds = 0;
        segmenter->mode = READS_RAW;
    } else if (node && ct_is_opaque(&segmenter->site, tag) &&
               !(segmenter->unclosed &&
                 ct_map_find(segmenter->site.run, segmenter->unclosed, tag->name))) {
        segmenter->opener = node->tag;
        segmenter->mode = READS_BODY;
    }
}

/* An exact body that never ends was no such body, so it is read again as text: once for each name.
 */
static void leave_body(Segmenter *segmenter) {
    ct_run *run = segmenter->site.run;
    const Tag *opener = segmenter->opener;
    const char *text = segmenter->site.text.bytes;
    if (has_form(opener->spell, CT_FORM_THINKING) &&
        skip_space(text, text + opener->start) == text + opener->start) {
        think_to_end(segmenter);
        return;
    }
    if (segmenter->unclosed || (segmenter->unclosed = map_new(run, 4)))
        ct_map_put(run, segmenter->unclosed, opener->name, ct_none());
    segmenter->cursor = opener->end;
    /* Where the model was cut off, the rest is known to be the body, and must not run. */
    segmenter->mode =
        segmenter->is_truncated && opener->spell->row->shape == CT_TAG ? READS_RAW : READS_TEXT;
    if (has_form(opener->spell, CT_FORM_FENCE))
        segmenter->code = (Code){.sign = '`', .is_fence = true, .length = 3};
}

static bool read_body(Segmenter *segmenter) {
    Tag closer;
    Match match = ct_find_closer(&segmenter->site, &segmenter->cursor, segmenter->opener, &closer);
    if (match == MATCH_NONE) {
        leave_body(segmenter);
    } else if (match == MATCH_TAG) {
        segmenter->mode = has_form(closer.spell, CT_FORM_THINKING) ? SKIPS_SPACE : READS_TEXT;
        close_tag(segmenter, &closer);
    }
    return match != MATCH_MORE;
}

static bool closes_something(const Segmenter *segmenter, const Tag *tag) {
    return tag->closes && (ct_pairing_is_open(&segmenter->pairing, tag->name) ||
                           (segmenter->in_answer && string_is(tag->name, "answer")));
}

static void finish_rest(Segmenter *segmenter, size_t end) {
    Node *owner = segmenter->rest_owner;
    owner->rest = text_node(segmenter, text_between(segmenter, owner->end, end));
    if (end == segmenter->site.text.length && segmenter->is_truncated)
        ct_refuse_tag(segmenter->site.run, owner, "was cut short, since the reply is incomplete");
    segmenter->mode = READS_TEXT;
}

static bool read_rest(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    Match match = MATCH_NONE;
    while ((segmenter->cursor += ct_scan_any(text.bytes + segmenter->cursor,
                                             text.length - segmenter->cursor, "<")) < text.length) {
        Tag tag;
        match = ct_match_spell(&segmenter->site, segmenter->cursor, &tag);
        if (match == MATCH_MORE ||
            (match == MATCH_TAG && (tag.closes ? closes_something(segmenter, &tag)
                                               : tag.spell == segmenter->rest_owner->tag->spell)))
            break;
        match = MATCH_NONE;
        segmenter->cursor++;
    }
    flush_text(segmenter, segmenter->cursor);
    if (match == MATCH_TAG || segmenter->site.is_last)
        finish_rest(segmenter, segmenter->cursor);
    return segmenter->mode == READS_TEXT;
}

/* A stray backtick in a body must not swallow the tag that closes it. */
static Match take_in_code(Segmenter *segmenter, const Tag *tag) {
    if (closes_something(segmenter, tag)) {
        Match closes = ct_code_closes(segmenter, tag->start);
        if (closes != MATCH_NONE)
            return closes == MATCH_MORE ? MATCH_MORE : MATCH_NONE;
        segmenter->code = (Code){0};
        close_tag(segmenter, tag);
        return MATCH_TAG;
    }
    if (!tag->closes && !tag->problem && tag->spell->row->shape == CT_TAG &&
        !has_trait(tag->spell, CT_KEEPS_VIEWS))
        add_notice(segmenter, tag->start,
                   ct_format(segmenter->site.run,
                             "<%.*s> is inside Markdown code, so it was left as text",
                             STRING_ARGS(tag->name)));
    return MATCH_NONE;
}

static Match take_spell(Segmenter *segmenter, size_t offset) {
    Tag tag;
    Match match = ct_match_spell(&segmenter->site, offset, &tag);
    if (match != MATCH_TAG || (!tag.spell && !closes_something(segmenter, &tag)))
        return match == MATCH_MORE ? MATCH_MORE : MATCH_NONE;
    if (segmenter->code.sign)
        return take_in_code(segmenter, &tag);
    if (tag.closes && !segmenter->has_thought && string_is(tag.name, "think"))
        return take_lone_closer(segmenter, &tag);
    (tag.closes ? close_tag : open_tag)(segmenter, &tag);
    return MATCH_TAG;
}

/* ---- Commands ---- */

static bool read_command(Segmenter *segmenter) {
    ct_run *run = segmenter->site.run;
    CommandScanner *scanner = &segmenter->command;
    if (ct_command_scan(scanner, segmenter->site.text, segmenter->site.is_last) == COMMAND_MORE)
        return false;
    take(segmenter, scanner->start, scanner->end);
    segmenter->mode = READS_TEXT;
    Node *node =
        ct_parse_command(&segmenter->parser, scanner, segmenter->site.text, segmenter->place);
    if (!node && is_recoverable(run)) {
        ct_recover(run);
        node = new_node(segmenter, NODE_ERROR, scanner->start, scanner->end,
                        ct_cstring(run, run->failure.message));
    }
    add(segmenter, node);
    return true;
}

static Match take_command(Segmenter *segmenter, size_t offset) {
    ct_text text = segmenter->site.text;
    const char *next = text.bytes + offset + 1;
    if (*next != '|' && *next != "｜"[0] && offset + 1 < text.length)
        return MATCH_NONE;
    ct_command_start(&segmenter->command, segmenter->site.run,
                     ct_command_look_back(text, segmenter->text_start, offset));
    CommandStatus status = ct_command_opens(&segmenter->command, text, segmenter->site.is_last);
    if (status != COMMAND_OPEN)
        return status == COMMAND_MORE ? MATCH_MORE : MATCH_NONE;
    flush_text(segmenter, segmenter->command.start);
    segmenter->mode = READS_COMMAND;
    return MATCH_TAG;
}

/* Where the text must be held from, since a command may be opening there. */
static size_t hold_opener(Segmenter *segmenter) {
    size_t start =
        ct_command_look_back(segmenter->site.text, segmenter->text_start, segmenter->cursor);
    if (start == segmenter->cursor)
        return start;
    ct_command_start(&segmenter->command, segmenter->site.run, start);
    if (ct_command_opens(&segmenter->command, segmenter->site.text, false) != COMMAND_MORE)
        return segmenter->cursor;
    segmenter->mode = READS_OPENER;
    return start;
}

/* A name or white space may be of any length, so each piece must not read it from its start. */
static bool read_opener(Segmenter *segmenter) {
    if (ct_command_opens(&segmenter->command, segmenter->site.text, segmenter->site.is_last) !=
        COMMAND_MORE)
        segmenter->mode = READS_TEXT;
    return segmenter->mode == READS_TEXT;
}

/* ---- Text ---- */

static Match take_code(Segmenter *segmenter, size_t offset) {
    Tag tag;
    Match match = segmenter->site.text.bytes[offset] == '`'
                      ? ct_match_diagram(segmenter, offset, &tag)
                      : MATCH_NONE;
    if (match == MATCH_TAG) {
        segmenter->code = (Code){0};
        open_tag(segmenter, &tag);
    } else if (match == MATCH_NONE && (match = ct_code_step(segmenter, &offset)) == MATCH_NONE) {
        segmenter->cursor = offset;
        match = MATCH_TAG;
    }
    return match;
}

/* Takes what starts at the cursor. After MATCH_TAG the cursor has moved, or the mode has changed.
 */
static Match take_next(Segmenter *segmenter) {
    size_t offset = segmenter->cursor;
    const char *at = segmenter->site.text.bytes + offset;
    if (*at == '-' || *at == '_')
        return at[1] == *at || !at[1] ? take_spell(segmenter, offset) : MATCH_NONE;
    if (*at != '<')
        return take_code(segmenter, offset);
    Match match = take_command(segmenter, offset);
    return match == MATCH_NONE ? take_spell(segmenter, offset) : match;
}

static bool read_text(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    Match match = MATCH_NONE;
    while (match != MATCH_MORE && segmenter->mode == READS_TEXT && !segmenter->site.run->failed) {
        bool in_span = segmenter->code.sign && !segmenter->code.is_fence;
        segmenter->cursor +=
            ct_scan_any(text.bytes + segmenter->cursor, text.length - segmenter->cursor,
                        in_span ? "<`~-_\n" : "<`~-_");
        match = segmenter->cursor == text.length ? MATCH_MORE : take_next(segmenter);
        segmenter->cursor += match == MATCH_NONE;
    }
    if (match == MATCH_MORE)
        flush_text(segmenter, segmenter->site.is_last ? segmenter->cursor : hold_opener(segmenter));
    return match != MATCH_MORE;
}

/* False when it needs more text. */
static bool step(Segmenter *segmenter) {
    switch (segmenter->mode) {
    case READS_TEXT:
        return read_text(segmenter);
    case READS_OPENER:
        return read_opener(segmenter);
    case READS_COMMAND:
        return read_command(segmenter);
    case READS_BODY:
        return read_body(segmenter);
    case READS_THINKING:
        return read_thinking(segmenter);
    case READS_REST:
        return read_rest(segmenter);
    case SKIPS_SPACE:
        return skip_spaces(segmenter);
    default:
        flush_text(segmenter, segmenter->site.text.length);
        return false;
    }
}

void ct_segment(Segmenter *segmenter, ct_text text, bool is_last) {
    segmenter->site.text = text;
    segmenter->site.is_last = is_last;
    while (!segmenter->site.run->failed && step(segmenter))
        continue;
    if (is_last && !segmenter->site.run->failed)
        ct_pairing_finish(&segmenter->pairing, text.length);
}
