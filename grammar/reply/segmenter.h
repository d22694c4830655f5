/* The segmenter finds the spells and commands in a reply's text, and passes the prose between them
 * on. It takes the text as it comes, and gives the same nodes however that was split. */
#ifndef CT_GRAMMAR_REPLY_SEGMENTER_H
#define CT_GRAMMAR_REPLY_SEGMENTER_H

#include "grammar/parser.h"
#include "runtime/json.h"

typedef enum SegmenterMode {
    READS_TEXT,
    READS_START,  /* of the answer, which may be JSON */
    READS_JSON,   /* in which nothing is a tag */
    READS_OPENER, /* of what may be a command */
    READS_COMMAND,
    JUDGES_COMMAND, /* that has been read, and may be only a mention in a code span */
    READS_BODY,     /* of `opener`, in which nothing is a tag */
    READS_THINKING, /* of `opener`; without one, the prompt opened it */
    READS_REST,     /* the text after `rest_owner`, which that spell takes */
    SKIPS_SPACE,    /* after thinking */
    READS_RAW,
} SegmenterMode;

/* The syntax that this reply has. The segmenter decides no permission; its caller does. */
typedef struct SegmenterOptions {
    bool reads_thinking, reads_spells, reads_commands;
    bool starts_in_thinking;
    bool unwraps_answer; /* the tags of `<answer>` just go, so that its text can stream */
    bool obeys_raw;      /* after `<raw_output>`, all is text */
} SegmenterOptions;

/* A Markdown code span or fence. */
typedef struct Code {
    char sign; /* a backtick or a tilde; 0 outside code */
    bool is_fence;
    bool closes;   /* a look ahead has found its end */
    size_t start;  /* of the run of signs that opened it */
    size_t length; /* of that run */
    size_t probe;  /* how far that look ahead has come */
} Code;

typedef struct Segmenter {
    SegmenterOptions options;
    SpellSite site;
    Pairing pairing; /* has the nodes */
    SegmenterMode mode;
    size_t cursor;     /* where scanning resumes */
    size_t text_start; /* of the text that is in no node yet */
    size_t tag_end;    /* of the last tag, after which a line may start afresh */
    Code code;
    CommandScanner command;
    Parser parser; /* for commands */
    Tag *opener;
    JsonNesting json;
    size_t
        held_from; /* the end of a thinking tag that never closes, after which nothing runs; or 0 */
    Node *rest_owner;
    Map *unclosed; /* the exact bodies that have no end in the rest of the text, by name */
    size_t placed; /* the offset that `place` is the place of */
    Place place;
    bool in_answer, has_thought, is_truncated;
    bool was_reset; /* all nodes before this call were thinking, and are gone */
} Segmenter;

void ct_segmenter_start(Segmenter *segmenter, ct_run *run, SegmenterOptions options);
/* Goes on over `text`, which is the earlier text and more. It may have moved, but the earlier
 * copies must stay. */
void ct_segment(Segmenter *segmenter, ct_text text, bool is_last);

/* ---- For thinking.c ---- */

Node *ct_add_tag(Segmenter *segmenter, const Tag *found);
void ct_add_notice(Segmenter *segmenter, size_t offset, ct_value message);

/* ---- thinking.c ---- */

/* Takes a thinking tag in text, unless it is only mentioned. */
Match ct_take_thinking_tag(Segmenter *segmenter, const Tag *tag);
/* False when it needs more text. */
bool ct_read_thinking(Segmenter *segmenter);
/* Refuses what follows thinking that never ends, once all nodes are known. */
void ct_hold_back(Segmenter *segmenter);

/* ---- markdown.c ---- */

/* How far a decision may look ahead or back, since each piece of a stream repeats it. */
enum {
    LOOKAHEAD = 256
};

/* Whether `at` is past the text so far, and more may come. */
static inline bool needs_text(const Segmenter *segmenter, const char *at) {
    return at >= segmenter->site.text.bytes + segmenter->site.text.length &&
           !segmenter->site.is_last;
}
static inline bool is_in_span(const Segmenter *segmenter) {
    return segmenter->code.sign && !segmenter->code.is_fence;
}

/* Takes the run of backticks or tildes, or the newline, at `*offset`, and steps past it. */
Match ct_code_step(Segmenter *segmenter, size_t *offset);
/* Whether the code that `offset` is in has an end: MATCH_TAG if so. A span without one was only a
 * stray backtick, and is forgotten. */
Match ct_code_closes(Segmenter *segmenter, size_t offset);
/* Whether nothing but marks, or a label with a colon, is before the open span on its line. */
bool ct_span_starts_line(const Segmenter *segmenter);
/* Whether nothing but marks follows it there: MATCH_TAG if so. Its end must have been found. */
Match ct_span_ends_line(const Segmenter *segmenter);
/* The opener of a diagram at `offset`. */
Match ct_match_diagram(const Segmenter *segmenter, size_t offset, Tag *tag);

#endif
