#include "grammar/reply/segmenter.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

void ct_segmenter_start(Segmenter *segmenter, ct_run *run, SegmenterOptions options) {
    *segmenter = (Segmenter){
        .options = options,
        .site = {.run = run, .is_reply = true, .dialect = CT_DIALECT_AGENT, .where = CT_AT_OUTPUT},
        .pairing.site = &segmenter->site,
        .parser.run = run,
        .mode = options.reads_thinking && options.starts_in_thinking ? READS_THINKING
                : options.reads_thinking || options.reads_spells || options.reads_commands
                    ? READS_START
                    : READS_RAW,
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

void ct_add_notice(Segmenter *segmenter, size_t offset, ct_value message) {
    take(segmenter, offset, offset);
    add(segmenter, new_node(segmenter, NODE_NOTICE, offset, offset, message));
}

Node *ct_add_tag(Segmenter *segmenter, const Tag *found) {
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

/* ---- The start of the answer ---- */

static bool skip_spaces(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    segmenter->tag_end = segmenter->text_start = segmenter->cursor =
        (size_t)(skip_space(text.bytes + segmenter->cursor, text.bytes + text.length) - text.bytes);
    if (segmenter->cursor < text.length)
        segmenter->mode = READS_START;
    return segmenter->mode == READS_START;
}

/* Steps over white space, as far as is worth waiting for. */
static const char *after_space(const char *at) {
    const char *start = at;
    while (at - start < LOOKAHEAD && *at && strchr(" \t\r\n", *at))
        at++;
    return at;
}

static bool read_start(Segmenter *segmenter) {
    const char *first = after_space(segmenter->site.text.bytes + segmenter->cursor);
    bool is_bracket = *first == '{' || *first == '[';
    const char *second = is_bracket ? after_space(first + 1) : first;
    if (needs_text(segmenter, second))
        return false;
    bool is_json = is_bracket && (*second == '"' || (*first == '[' && *second == '{'));
    segmenter->json = (JsonNesting){0};
    segmenter->mode = is_json ? READS_JSON : READS_TEXT;
    return true;
}

/* Outside a string, the start of a tag shows that it was no JSON after all. */
static bool read_json(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    while (segmenter->cursor < text.length && segmenter->mode == READS_JSON) {
        char byte = text.bytes[segmenter->cursor];
        bool is_stray = !segmenter->json.in_string && (byte == '<' || byte == '|');
        segmenter->cursor += !is_stray;
        if (is_stray || closes_json(&segmenter->json, byte))
            segmenter->mode = READS_TEXT;
    }
    flush_text(segmenter, segmenter->cursor);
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

static void open_tag(Segmenter *segmenter, const Tag *tag) {
    /* An answer only gives its body, so its tags just go, and its text can stream. */
    if (!segmenter->in_answer && segmenter->pairing.open.count == 0 &&
        segmenter->options.unwraps_answer && is_standard(tag, CT_FORM_ANSWER)) {
        take(segmenter, tag->start, tag->end);
        segmenter->tag_end = tag->end;
        segmenter->in_answer = true;
        segmenter->mode = READS_START;
        return;
    }
    Node *node = ct_add_tag(segmenter, tag);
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
        segmenter->mode = READS_TEXT;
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

/* Whether a tag is in code, and so is text: MATCH_TAG if so. */
static Match is_in_code(Segmenter *segmenter, const Tag *tag) {
    if (!segmenter->code.sign)
        return MATCH_NONE;
    /* A fence that never ends must not swallow the tag that closes the body which it is in. */
    Match match = is_in_span(segmenter) || closes_something(segmenter, tag)
                      ? ct_code_closes(segmenter, tag->start)
                      : MATCH_TAG;
    if (match == MATCH_NONE)
        segmenter->code = (Code){0};
    if (match == MATCH_TAG && !tag->closes && !tag->problem && !has_trait(tag->spell, CT_ONLY_TEXT))
        ct_add_notice(segmenter, tag->start,
                      ct_format(segmenter->site.run,
                                "<%.*s> is inside Markdown code, so it was left as text",
                                STRING_ARGS(tag->name)));
    return match;
}

static Match take_spell(Segmenter *segmenter, size_t offset) {
    Tag tag;
    Match match = ct_match_spell(&segmenter->site, offset, &tag);
    if (match != MATCH_TAG || (!tag.spell && !closes_something(segmenter, &tag)))
        return match == MATCH_MORE ? MATCH_MORE : MATCH_NONE;
    bool is_thinking = tag.spell && has_form(tag.spell, CT_FORM_THINKING);
    if (!(is_thinking ? segmenter->options.reads_thinking : segmenter->options.reads_spells))
        return MATCH_NONE;
    match = is_in_code(segmenter, &tag);
    if (match != MATCH_NONE)
        return match == MATCH_MORE ? MATCH_MORE : MATCH_NONE;
    if (is_thinking)
        return ct_take_thinking_tag(segmenter, &tag);
    (tag.closes ? close_tag : open_tag)(segmenter, &tag);
    return MATCH_TAG;
}

/* ---- Commands ---- */

static void add_mention(Segmenter *segmenter, size_t resume) {
    ct_add_notice(
        segmenter, segmenter->command.start,
        LITERAL("this command is in a code span within a sentence, so it was left as text"));
    segmenter->cursor = resume;
    segmenter->mode = READS_TEXT;
}

static void add_command(Segmenter *segmenter) {
    ct_run *run = segmenter->site.run;
    CommandScanner *scanner = &segmenter->command;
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
}

/* Models put real commands in code, but not in the middle of a sentence. */
static bool judge_command(Segmenter *segmenter) {
    Match in_span =
        is_in_span(segmenter) ? ct_code_closes(segmenter, segmenter->command.end) : MATCH_NONE;
    Match is_alone = in_span == MATCH_TAG ? ct_span_ends_line(segmenter) : MATCH_TAG;
    if (in_span == MATCH_MORE || is_alone == MATCH_MORE)
        return false;
    is_alone == MATCH_TAG ? add_command(segmenter) : add_mention(segmenter, segmenter->command.end);
    return true;
}

static bool read_command(Segmenter *segmenter) {
    if (ct_command_scan(&segmenter->command, segmenter->site.text, segmenter->site.is_last) !=
        COMMAND_MORE)
        segmenter->mode = JUDGES_COMMAND;
    return segmenter->mode == JUDGES_COMMAND;
}

static Match take_command(Segmenter *segmenter, size_t offset) {
    ct_text text = segmenter->site.text;
    const char *next = text.bytes + offset + 1;
    if (!segmenter->options.reads_commands ||
        (*next != '|' && *next != "｜"[0] && offset + 1 < text.length))
        return MATCH_NONE;
    ct_command_start(&segmenter->command, segmenter->site.run,
                     ct_command_look_back(text, segmenter->text_start, offset));
    CommandStatus status = ct_command_opens(&segmenter->command, text, segmenter->site.is_last);
    if (status != COMMAND_OPEN)
        return status == COMMAND_MORE ? MATCH_MORE : MATCH_NONE;
    /* A mention may be only part of a command, so it is not read to its end. */
    Match is_mention = is_in_span(segmenter) && !ct_span_starts_line(segmenter)
                           ? ct_code_closes(segmenter, offset)
                           : MATCH_NONE;
    if (is_mention == MATCH_TAG)
        add_mention(segmenter, offset + 1);
    if (is_mention != MATCH_NONE)
        return is_mention;
    flush_text(segmenter, segmenter->command.start);
    segmenter->mode = READS_COMMAND;
    return MATCH_TAG;
}

/* Where the text must be held from, since a command may be opening there. */
static size_t hold_opener(Segmenter *segmenter) {
    size_t start =
        ct_command_look_back(segmenter->site.text, segmenter->text_start, segmenter->cursor);
    if (start == segmenter->cursor || !segmenter->options.reads_commands)
        return segmenter->cursor;
    ct_command_start(&segmenter->command, segmenter->site.run, start);
    CommandStatus status = ct_command_opens(&segmenter->command, segmenter->site.text, false);
    if (status == COMMAND_MORE)
        segmenter->mode = READS_OPENER;
    return status == COMMAND_MORE || status == COMMAND_OPEN ? start : segmenter->cursor;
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
    Match match = segmenter->site.text.bytes[offset] == '`' && segmenter->options.reads_spells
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
        segmenter->cursor +=
            ct_scan_any(text.bytes + segmenter->cursor, text.length - segmenter->cursor,
                        is_in_span(segmenter) ? "<`~-_\n" : "<`~-_");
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
    case JUDGES_COMMAND:
        return judge_command(segmenter);
    case READS_START:
        return read_start(segmenter);
    case READS_JSON:
        return read_json(segmenter);
    case READS_BODY:
        return read_body(segmenter);
    case READS_THINKING:
        return ct_read_thinking(segmenter);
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
    if (!is_last || segmenter->site.run->failed)
        return;
    ct_pairing_finish(&segmenter->pairing, text.length);
    ct_hold_back(segmenter);
}
