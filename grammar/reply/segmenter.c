/* The segmenter's main loop, and the modes that read prose. */
#include "grammar/reply/scanning.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

static SegmenterMode first_mode(SegmenterOptions options) {
    if (options.reads_thinking && options.starts_in_thinking)
        return READS_THINKING;
    if (options.reads_thinking || options.reads_spells || options.reads_commands)
        return READS_START;
    return READS_RAW;
}

void ct_segmenter_start(Segmenter *segmenter, ct_run *run, SegmenterOptions options) {
    *segmenter = (Segmenter){
        .options = options,
        .site = {.run = run, .is_reply = true, .dialect = CT_DIALECT_AGENT, .where = CT_AT_OUTPUT},
        .pairing.site = &segmenter->site,
        .parser.run = run,
        .mode = first_mode(options),
        .place = {1, 1}};
}

/* ---- The start of the answer ---- */

static bool skip_spaces(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    const char *end = skip_space(text.bytes + segmenter->cursor, text.bytes + text.length);
    segmenter->tag_end = segmenter->text_start = segmenter->cursor = (size_t)(end - text.bytes);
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

static bool read_json(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    while (segmenter->cursor < text.length && segmenter->mode == READS_JSON) {
        char byte = text.bytes[segmenter->cursor];
        /* A tag or a command that starts outside a string shows that this was no JSON after all. */
        bool is_stray = !segmenter->json.in_string && (byte == '<' || byte == '|');
        if (!is_stray)
            segmenter->cursor++;
        if (is_stray || closes_json(&segmenter->json, byte))
            segmenter->mode = READS_TEXT;
    }
    ct_flush_prose(segmenter, segmenter->cursor);
    return segmenter->mode == READS_TEXT;
}

/* ---- Text ---- */

static Verdict take_next(Segmenter *segmenter) {
    size_t offset = segmenter->cursor;
    const char *at = segmenter->site.text.bytes + offset;
    Verdict taken;
    switch (*at) {
    case '-':
    case '_':
        /* Spells such as `--code--` start with two of these. */
        return at[1] == *at || !at[1] ? ct_take_spell(segmenter, offset) : VERDICT_NO;
    case '<':
        taken = ct_take_command(segmenter, offset);
        return taken == VERDICT_NO ? ct_take_spell(segmenter, offset) : taken;
    case '`':
        taken = ct_take_diagram(segmenter, offset);
        return taken == VERDICT_NO ? ct_take_code_sign(segmenter) : taken;
    default:
        return ct_take_code_sign(segmenter);
    }
}

static bool read_text(Segmenter *segmenter) {
    ct_text text = segmenter->site.text;
    while (segmenter->mode == READS_TEXT && !segmenter->site.run->failed) {
        segmenter->cursor +=
            ct_scan_any(text.bytes + segmenter->cursor, text.length - segmenter->cursor,
                        is_in_span(segmenter) ? "<`~-_\n" : "<`~-_");
        Verdict taken = segmenter->cursor == text.length ? VERDICT_PENDING : take_next(segmenter);
        if (taken == VERDICT_PENDING) {
            ct_flush_prose(segmenter,
                           segmenter->site.is_last ? segmenter->cursor : ct_hold_opener(segmenter));
            return false;
        }
        if (taken == VERDICT_NO)
            segmenter->cursor++;
    }
    return true;
}

/* False when it needs more text. */
static bool step(Segmenter *segmenter) {
    switch (segmenter->mode) {
    case READS_TEXT:
        return read_text(segmenter);
    case READS_OPENER:
        return ct_read_opener(segmenter);
    case READS_COMMAND:
        return ct_read_command(segmenter);
    case JUDGES_COMMAND:
        return ct_judge_command(segmenter);
    case READS_START:
        return read_start(segmenter);
    case READS_JSON:
        return read_json(segmenter);
    case READS_BODY:
        return ct_read_body(segmenter);
    case READS_THINKING:
        return ct_read_thinking(segmenter);
    case READS_REST:
        return ct_read_rest(segmenter);
    case SKIPS_SPACE:
        return skip_spaces(segmenter);
    default:
        ct_flush_prose(segmenter, segmenter->site.text.length);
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
