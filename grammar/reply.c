#include "grammar/reply.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

void ct_reply_lexer_start(ReplyLexer *lexer, ct_run *run, ReplyMode mode) {
    *lexer = (ReplyLexer){
        .site = {.run = run, .is_reply = true, .dialect = CT_DIALECT_AGENT, .where = CT_AT_OUTPUT},
        .pairing.site = &lexer->site,
        .mode = mode,
        .is_raw = mode == READS_RAW,
        .place = {1, 1}};
}

static ct_value text_between(const ReplyLexer *lexer, size_t start, size_t end) {
    return make_string(lexer->site.text.bytes + start, end - start, 0);
}

/* ---- Making nodes ---- */

static Node *new_node(ReplyLexer *lexer, NodeKind kind, ct_value value) {
    Node *node = spend(lexer->site.run, 4) ? allocate(lexer->site.run, sizeof *node) : NULL;
    if (node)
        *node = (Node){.kind = (uint8_t)kind, .place = lexer->place, .value = value};
    return node;
}

static void add(ReplyLexer *lexer, Node *node) {
    if (node)
        ct_pairing_add(&lexer->pairing, node);
}

static void move_place(ReplyLexer *lexer, size_t offset) {
    const char *text = lexer->site.text.bytes;
    if (offset > lexer->placed) {
        lexer->place = ct_advance_place(lexer->place, text + lexer->placed, text + offset);
        lexer->placed = offset;
    }
}

static void flush_text(ReplyLexer *lexer, size_t end) {
    if (end <= lexer->text_start)
        return;
    ct_value text = text_between(lexer, lexer->text_start, end);
    Node *last = lexer->pairing.last;
    /* Only spans ask where text is. */
    if (lexer->site.run->tracing)
        move_place(lexer, lexer->text_start);
    lexer->text_start = end;
    /* Small pieces must not each cost a node. */
    if (last && last->kind == NODE_TEXT && end_of(last->value) == text.as.bytes)
        last->value = make_string(last->value.as.bytes, size_of(last->value) + size_of(text), 0);
    else
        add(lexer, new_node(lexer, NODE_TEXT, text));
}

/* Takes the bytes from `start` to `end` out of the text, for a node that will be placed there. */
static void take(ReplyLexer *lexer, size_t start, size_t end) {
    flush_text(lexer, start);
    move_place(lexer, start);
    lexer->cursor = lexer->text_start = end;
}

static void add_notice(ReplyLexer *lexer, size_t offset, ct_value message) {
    take(lexer, offset, offset);
    add(lexer, new_node(lexer, NODE_NOTICE, message));
}

static Node *add_tag(ReplyLexer *lexer, const Tag *found) {
    take(lexer, found->start, found->end);
    lexer->tag_end = found->end;
    Node *node = new_node(lexer, NODE_TAG, ct_undefined());
    if (!node || !(node->tag = allocate(lexer->site.run, sizeof(Tag))))
        return NULL;
    *node->tag = *found;
    /* A tag without a body turns into text if a closing tag comes after all. */
    if (!found->closes && (has_trait(found->spell, CT_IRREVERSIBLE) ||
                           (!found->is_whole && !found->problem && !takes(found->spell, "body"))))
        node->holds = HOLDS_WAIT;
    ct_track_parent(&lexer->site, node->tag);
    add(lexer, node);
    return node;
}

/* ---- Thinking ---- */

/* Makes all before `end` thinking, in place of whatever it had seemed to be. */
static void think_until(ReplyLexer *lexer, size_t end, size_t resume) {
    const char *text = lexer->site.text.bytes;
    size_t start = (size_t)(skip_space(text, text + end) - text);
    Tag opener, closer;
    lexer->pairing = (Pairing){.site = &lexer->site};
    lexer->site.parent = NULL;
    lexer->was_reset = true;
    lexer->placed = 0;
    lexer->place = (Place){1, 1};
    lexer->in_answer = false;
    lexer->has_thought = true;
    if (text[start] != '<' || ct_match_spell(&lexer->site, start, &opener) != MATCH_TAG ||
        opener.closes || !ct_is_thinking(opener.spell) || opener.end > end)
        ct_syntax_tag(&lexer->site, LITERAL("think"), start, start, &opener);
    ct_syntax_tag(&lexer->site, opener.name, end, resume, &closer);
    closer.closes = true;
    lexer->text_start = opener.start;
    add_tag(lexer, &opener);
    add_tag(lexer, &closer);
    lexer->mode = SKIPS_SPACE;
}

static void think_to_end(ReplyLexer *lexer) {
    size_t end = lexer->site.text.length;
    think_until(lexer, end, end);
    add_notice(lexer, end,
               LITERAL("the thinking never ends, so the whole reply was taken for thinking"));
}

static bool read_thinking(ReplyLexer *lexer) {
    ct_text text = lexer->site.text;
    for (const char *at;
         (at = memchr(text.bytes + lexer->cursor, '<', text.length - lexer->cursor));
         lexer->cursor++) {
        Tag tag;
        Match match = ct_match_spell(&lexer->site, lexer->cursor = (size_t)(at - text.bytes), &tag);
        if (match == MATCH_MORE)
            return false;
        if (match == MATCH_TAG && tag.closes && tag.spell && ct_is_thinking(tag.spell)) {
            think_until(lexer, tag.start, tag.end);
            return true;
        }
    }
    lexer->cursor = text.length;
    if (lexer->site.is_last)
        think_to_end(lexer);
    return false;
}

/* A `</think>` with no opener ends thinking that the prompt opened, unless it is in mid-line. */
static Match take_stray_thought(ReplyLexer *lexer, const Tag *closer) {
    const char *text = lexer->site.text.bytes, *before = text + closer->start,
               *after = text + closer->end;
    while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    while (after - (text + closer->end) < 64 && (*after == ' ' || *after == '\t' || *after == '\r'))
        after++;
    bool starts_line = before == text || before[-1] == '\n',
         is_end = after == text + lexer->site.text.length;
    if (!starts_line && is_end && !lexer->site.is_last)
        return MATCH_MORE;
    if (!starts_line && !is_end && *after != '\n')
        return MATCH_NONE;
    think_until(lexer, closer->start, closer->end);
    return MATCH_TAG;
}

static bool skip_spaces(ReplyLexer *lexer) {
    ct_text text = lexer->site.text;
    lexer->tag_end = lexer->text_start = lexer->cursor =
        (size_t)(skip_space(text.bytes + lexer->cursor, text.bytes + text.length) - text.bytes);
    if (lexer->cursor < text.length)
        lexer->mode = READS_TEXT;
    return lexer->mode == READS_TEXT;
}

/* ---- Spells ---- */

static void close_tag(ReplyLexer *lexer, const Tag *closer) {
    if (lexer->in_answer && string_is(closer->name, "answer") &&
        !ct_pairing_is_open(&lexer->pairing, closer->name)) {
        take(lexer, closer->start, closer->end);
        ct_pairing_finish(&lexer->pairing, closer->start);
        lexer->in_answer = false;
        return;
    }
    add_tag(lexer, closer);
    Node *last = lexer->pairing.last;
    if (last && last->kind == NODE_SPELL && last->tag->end == closer->end &&
        takes(last->tag->spell, "rest")) {
        lexer->taker = last;
        lexer->mode = READS_REST;
    }
}

static bool is_permitted(ReplyLexer *lexer, const Tag *tag, const char *name) {
    ct_run *run = lexer->site.run;
    if (!tag->spell->is_standard || !string_is(tag->name, name) || tag->problem || run->failed)
        return false;
    bool permitted = ct_may_cast(run, tag->spell, tag->key);
    /* The refusal is reported when the spell is cast. */
    if (run->failed && run->failure.error.kind == CT_ERROR_RUNTIME)
        ct_recover(run);
    return permitted;
}

static void open_tag(ReplyLexer *lexer, const Tag *tag) {
    /* An answer only gives its body, so its tags just go, and its text can stream. */
    if (!lexer->in_answer && lexer->pairing.open.count == 0 && is_permitted(lexer, tag, "answer")) {
        take(lexer, tag->start, tag->end);
        lexer->tag_end = tag->end;
        lexer->in_answer = true;
        return;
    }
    Node *node = add_tag(lexer, tag);
    lexer->has_thought |= ct_is_thinking(tag->spell);
    if (node && is_permitted(lexer, tag, "raw_output")) {
        node->holds = 0;
        lexer->mode = READS_RAW;
    } else if (node && ct_is_opaque(&lexer->site, tag) &&
               !(lexer->unclosed && ct_map_find(lexer->site.run, lexer->unclosed, tag->name))) {
        lexer->opener = node->tag;
        lexer->mode = READS_BODY;
    }
}

/* An exact body that never ends was no such body, so it is read again as text: once for each name.
 */
static void leave_body(ReplyLexer *lexer) {
    ct_run *run = lexer->site.run;
    const Tag *opener = lexer->opener;
    const char *text = lexer->site.text.bytes;
    if (ct_is_thinking(opener->spell) &&
        skip_space(text, text + opener->start) == text + opener->start) {
        think_to_end(lexer);
        return;
    }
    if (lexer->unclosed || (lexer->unclosed = map_new(run, 4)))
        ct_map_put(run, lexer->unclosed, opener->name, ct_none());
    lexer->cursor = opener->end;
    /* Where the model was cut off, the rest is known to be the body, and must not run. */
    lexer->mode =
        lexer->is_truncated && opener->spell->row->shape == CT_TAG ? READS_RAW : READS_TEXT;
    if (opener->spelling.as.bytes[0] == '`')
        lexer->code = (Code){.mark = '`', .is_fence = true, .length = 3};
}

static bool read_body(ReplyLexer *lexer) {
    Tag closer;
    Match match = ct_find_closer(&lexer->site, &lexer->cursor, lexer->opener, &closer);
    if (match == MATCH_NONE) {
        leave_body(lexer);
    } else if (match == MATCH_TAG) {
        lexer->mode = ct_is_thinking(closer.spell) ? SKIPS_SPACE : READS_TEXT;
        close_tag(lexer, &closer);
    }
    return match != MATCH_MORE;
}

static bool closes_something(const ReplyLexer *lexer, const Tag *tag) {
    return tag->closes && (ct_pairing_is_open(&lexer->pairing, tag->name) ||
                           (lexer->in_answer && string_is(tag->name, "answer")));
}

static void finish_rest(ReplyLexer *lexer, size_t end) {
    Node *taker = lexer->taker;
    taker->child[2] = new_node(lexer, NODE_TEXT, text_between(lexer, taker->tag->end, end));
    if (end == lexer->site.text.length && lexer->is_truncated) {
        taker->kind = NODE_FAULT;
        taker->tag->problem = "was cut short by the token limit";
    }
    lexer->mode = READS_TEXT;
}

static bool read_rest(ReplyLexer *lexer) {
    ct_text text = lexer->site.text;
    Match match = MATCH_NONE;
    while ((lexer->cursor += ct_scan_any(text.bytes + lexer->cursor, text.length - lexer->cursor,
                                         "<")) < text.length) {
        Tag tag;
        match = ct_match_spell(&lexer->site, lexer->cursor, &tag);
        if (match == MATCH_MORE ||
            (match == MATCH_TAG &&
             (tag.closes ? closes_something(lexer, &tag) : tag.spell == lexer->taker->tag->spell)))
            break;
        match = MATCH_NONE;
        lexer->cursor++;
    }
    flush_text(lexer, lexer->cursor);
    if (match == MATCH_TAG || lexer->site.is_last)
        finish_rest(lexer, lexer->cursor);
    return lexer->mode == READS_TEXT;
}

/* A stray backtick in a body must not swallow the tag that closes it. */
static Match take_in_code(ReplyLexer *lexer, const Tag *tag) {
    if (closes_something(lexer, tag)) {
        Match closes = ct_code_closes(lexer, tag->start);
        if (closes != MATCH_NONE)
            return closes == MATCH_MORE ? MATCH_MORE : MATCH_NONE;
        lexer->code = (Code){0};
        close_tag(lexer, tag);
        return MATCH_TAG;
    }
    if (!tag->closes && !tag->problem && tag->spell->row->shape == CT_TAG &&
        !has_trait(tag->spell, CT_KEEPS_VIEWS))
        add_notice(lexer, tag->start,
                   ct_format(lexer->site.run,
                             "<%.*s> is inside Markdown code, so it was left as text",
                             STRING_ARGS(tag->name)));
    return MATCH_NONE;
}

static Match take_spell(ReplyLexer *lexer, size_t offset) {
    Tag tag;
    Match match = ct_match_spell(&lexer->site, offset, &tag);
    if (match != MATCH_TAG || (!tag.spell && !closes_something(lexer, &tag)))
        return match == MATCH_MORE ? MATCH_MORE : MATCH_NONE;
    if (lexer->code.mark)
        return take_in_code(lexer, &tag);
    if (tag.closes && !lexer->has_thought && string_is(tag.name, "think"))
        return take_stray_thought(lexer, &tag);
    (tag.closes ? close_tag : open_tag)(lexer, &tag);
    return MATCH_TAG;
}

/* ---- Commands ---- */

static bool read_command(ReplyLexer *lexer) {
    ct_run *run = lexer->site.run;
    CommandScanner *scanner = &lexer->command;
    if (ct_command_scan(scanner, lexer->site.text, lexer->site.is_last) == COMMAND_MORE)
        return false;
    take(lexer, scanner->start, scanner->end);
    lexer->mode = READS_TEXT;
    Node *node = new_node(lexer, NODE_REQUEST, ct_undefined());
    if (!node || !(node->request = allocate(run, sizeof(Request))))
        return false;
    Request *request = node->request;
    *request = (Request){.spelling = text_between(lexer, scanner->start, scanner->end)};
    if (!ct_command_read(scanner, lexer->site.text, &request->name, &request->args) &&
        is_recoverable(run)) {
        ct_recover(run);
        request->problem = ct_to_cstring(run, ct_cstring(run, run->failure.message));
    }
    add(lexer, node);
    return true;
}

static Match take_command(ReplyLexer *lexer, size_t offset) {
    ct_text text = lexer->site.text;
    const char *next = text.bytes + offset + 1;
    if (*next != '|' && *next != "｜"[0] && offset + 1 < text.length)
        return MATCH_NONE;
    ct_command_start(&lexer->command, lexer->site.run,
                     ct_command_look_back(text, lexer->text_start, offset));
    CommandStatus status = ct_command_opens(&lexer->command, text, lexer->site.is_last);
    if (status != COMMAND_OPEN)
        return status == COMMAND_MORE ? MATCH_MORE : MATCH_NONE;
    flush_text(lexer, lexer->command.start);
    lexer->mode = READS_COMMAND;
    return MATCH_TAG;
}

/* Where the text must be held from, since a command may be opening there. */
static size_t hold_opener(ReplyLexer *lexer) {
    size_t start = ct_command_look_back(lexer->site.text, lexer->text_start, lexer->cursor);
    if (start == lexer->cursor)
        return start;
    ct_command_start(&lexer->command, lexer->site.run, start);
    if (ct_command_opens(&lexer->command, lexer->site.text, false) != COMMAND_MORE)
        return lexer->cursor;
    lexer->mode = READS_OPENER;
    return start;
}

/* A name or white space may be of any length, so each piece must not read it from its start. */
static bool read_opener(ReplyLexer *lexer) {
    if (ct_command_opens(&lexer->command, lexer->site.text, lexer->site.is_last) != COMMAND_MORE)
        lexer->mode = READS_TEXT;
    return lexer->mode == READS_TEXT;
}

/* ---- Text ---- */

static Match take_code(ReplyLexer *lexer, size_t offset) {
    Tag tag;
    Match match =
        lexer->site.text.bytes[offset] == '`' ? ct_match_diagram(lexer, offset, &tag) : MATCH_NONE;
    if (match == MATCH_TAG) {
        lexer->code = (Code){0};
        open_tag(lexer, &tag);
    } else if (match == MATCH_NONE && (match = ct_code_step(lexer, &offset)) == MATCH_NONE) {
        lexer->cursor = offset;
        match = MATCH_TAG;
    }
    return match;
}

/* Takes what starts at the cursor. After MATCH_TAG the cursor has moved, or the mode has changed.
 */
static Match take_next(ReplyLexer *lexer) {
    size_t offset = lexer->cursor;
    const char *at = lexer->site.text.bytes + offset;
    if (*at == '-' || *at == '_')
        return at[1] == *at || !at[1] ? take_spell(lexer, offset) : MATCH_NONE;
    if (*at != '<')
        return take_code(lexer, offset);
    Match match = take_command(lexer, offset);
    return match == MATCH_NONE ? take_spell(lexer, offset) : match;
}

static bool read_text(ReplyLexer *lexer) {
    ct_text text = lexer->site.text;
    Match match = MATCH_NONE;
    while (match != MATCH_MORE && lexer->mode == READS_TEXT && !lexer->site.run->failed) {
        bool in_span = lexer->code.mark && !lexer->code.is_fence;
        lexer->cursor += ct_scan_any(text.bytes + lexer->cursor, text.length - lexer->cursor,
                                     in_span ? "<`~-_\n" : "<`~-_");
        match = lexer->cursor == text.length ? MATCH_MORE : take_next(lexer);
        lexer->cursor += match == MATCH_NONE;
    }
    if (match == MATCH_MORE)
        flush_text(lexer, lexer->site.is_last ? lexer->cursor : hold_opener(lexer));
    return match != MATCH_MORE;
}

/* False when it needs more text. */
static bool step(ReplyLexer *lexer) {
    switch (lexer->mode) {
    case READS_TEXT:
        return read_text(lexer);
    case READS_OPENER:
        return read_opener(lexer);
    case READS_COMMAND:
        return read_command(lexer);
    case READS_BODY:
        return read_body(lexer);
    case READS_THINKING:
        return read_thinking(lexer);
    case READS_REST:
        return read_rest(lexer);
    case SKIPS_SPACE:
        return skip_spaces(lexer);
    default:
        flush_text(lexer, lexer->site.text.length);
        return false;
    }
}

void ct_reply_lex(ReplyLexer *lexer, ct_text text, bool is_last) {
    lexer->site.text = text;
    lexer->site.is_last = is_last;
    while (!lexer->site.run->failed && step(lexer))
        continue;
    if (is_last && !lexer->site.run->failed)
        ct_pairing_finish(&lexer->pairing, text.length);
}

Place ct_reply_end_place(const ReplyLexer *lexer) {
    ct_text text = lexer->site.text;
    return ct_advance_place(lexer->place, text.bytes + lexer->placed, text.bytes + text.length);
}
