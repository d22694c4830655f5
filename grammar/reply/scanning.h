/* What the parts of the segmenter share.
 *
 * A function named `take` looks at what starts at an offset. It says yes if it has dealt with that,
 * and has moved the cursor or changed the mode. A function named `read` serves one mode, and gives
 * false when it needs more text. */
#ifndef CT_GRAMMAR_REPLY_SCANNING_H
#define CT_GRAMMAR_REPLY_SCANNING_H

#include "grammar/reply/segmenter.h"

/* How far a decision may look ahead or back, since each piece of a stream repeats it. */
enum {
    LOOKAHEAD = 256
};

/* The answer to a question about text that is still arriving. */
typedef enum Verdict {
    VERDICT_NO,
    VERDICT_YES,
    VERDICT_PENDING, /* it depends on text that has not come */
} Verdict;

static inline Verdict verdict_of(bool truth) {
    return truth ? VERDICT_YES : VERDICT_NO;
}
/* What a `take` function says when `reason` has kept it from taking anything, for now or for good.
 */
static inline Verdict declined_for(Verdict reason) {
    return reason == VERDICT_PENDING ? VERDICT_PENDING : VERDICT_NO;
}
/* Whether the lexer of spells found a tag. */
static inline Verdict found_tag(Match match) {
    if (match == MATCH_MORE)
        return VERDICT_PENDING;
    return verdict_of(match == MATCH_TAG);
}

/* Whether `at` is past the text so far, and more may come. */
static inline bool needs_text(const Segmenter *segmenter, const char *at) {
    return at >= segmenter->site.text.bytes + segmenter->site.text.length &&
           !segmenter->site.is_last;
}
static inline bool is_in_span(const Segmenter *segmenter) {
    return segmenter->code.sign && !segmenter->code.is_fence;
}

/* ---- nodes.c ---- */

/* A node for the text between two offsets; NULL on failure. */
Node *ct_text_node(Segmenter *segmenter, size_t start, size_t end);
/* Adds the text before `end` that is in no node yet. */
void ct_flush_prose(Segmenter *segmenter, size_t end);
/* Adds the text before `start`, and leaves the bytes from there to `end` out of the text. */
void ct_cut_out(Segmenter *segmenter, size_t start, size_t end);
void ct_add_notice(Segmenter *segmenter, size_t offset, ct_value message);
/* Parses a tag, and passes it to the pairing; NULL on failure. */
Node *ct_add_tag(Segmenter *segmenter, const Tag *found);
/* Parses the command that has been scanned. A malformed one becomes a NODE_ERROR. */
void ct_add_command(Segmenter *segmenter);

/* ---- spells.c ---- */

Verdict ct_take_spell(Segmenter *segmenter, size_t offset);
Verdict ct_take_diagram(Segmenter *segmenter, size_t offset);
bool ct_read_body(Segmenter *segmenter);
bool ct_read_rest(Segmenter *segmenter);

/* ---- commands.c ---- */

Verdict ct_take_command(Segmenter *segmenter, size_t offset);
/* Where the text so far must be held back from, since a command may be opening there. */
size_t ct_hold_opener(Segmenter *segmenter);
bool ct_read_opener(Segmenter *segmenter);
bool ct_read_command(Segmenter *segmenter);
/* Decides whether the command that has been read is meant or only mentioned. False when it needs
 * more text. */
bool ct_judge_command(Segmenter *segmenter);

/* ---- thinking.c ---- */

/* Takes a thinking tag in text, unless it is only mentioned. */
Verdict ct_take_thinking_tag(Segmenter *segmenter, const Tag *tag);
bool ct_read_thinking(Segmenter *segmenter);
/* Refuses what follows thinking that never ends, once all nodes are known. */
void ct_hold_back(Segmenter *segmenter);

/* ---- markdown.c ---- */

/* Takes the run of backticks or tildes, or the newline, at the cursor. It never says no. */
Verdict ct_take_code_sign(Segmenter *segmenter);
/* Whether the code that `offset` is in has an end. A span without one was only a stray backtick,
 * and is forgotten. */
Verdict ct_code_closes(Segmenter *segmenter, size_t offset);
/* Whether `offset` is in a code span that has an end. */
static inline Verdict is_in_closed_span(Segmenter *segmenter, size_t offset) {
    return is_in_span(segmenter) ? ct_code_closes(segmenter, offset) : VERDICT_NO;
}
/* Whether nothing but punctuation, or a label with a colon, is before the open span on its line. */
bool ct_span_starts_line(const Segmenter *segmenter);
/* Whether nothing but punctuation follows it there. Its end must have been found. */
Verdict ct_span_ends_line(const Segmenter *segmenter);
/* Whether a diagram's fence opens at `offset`. If so, `tag` stands for that line. */
Verdict ct_opens_diagram(const Segmenter *segmenter, size_t offset, Tag *tag);

#endif
