/* The segmenter finds the spells and commands in a reply's text, and passes the prose between them
 * on. It takes the text as it comes, and gives the same nodes however that was split. */
#ifndef CT_AGENT_REPLY_SEGMENTER_H
#define CT_AGENT_REPLY_SEGMENTER_H

#include "grammar/parser.h"

typedef enum SegmenterMode {
    READS_TEXT,
    READS_OPENER, /* of what may be a command */
    READS_COMMAND,
    READS_BODY,     /* of `opener`, in which nothing is a tag */
    READS_THINKING, /* that the prompt opened */
    READS_REST,     /* the text after `rest_owner`, which that spell takes */
    SKIPS_SPACE,    /* after thinking */
    READS_RAW,
} SegmenterMode;

/* The syntax that this reply has. The segmenter decides no permission; its caller does. */
typedef struct SegmenterOptions {
    bool is_raw;
    bool starts_in_thinking;
    bool unwraps_answer; /* the tags of `<answer>` just go, so that its text can stream */
    bool obeys_raw;      /* after `<raw_output>`, all is text */
} SegmenterOptions;

/* A Markdown code span or fence. */
typedef struct Code {
    char sign; /* a backtick or a tilde; 0 outside code */
    bool is_fence;
    bool closes;   /* a look ahead has found its end */
    size_t length; /* of the run of signs that opened it */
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

/* ---- markdown.c ---- */

/* Takes the run of backticks or tildes, or the newline, at `*offset`, and steps past it. */
Match ct_code_step(Segmenter *segmenter, size_t *offset);
/* Whether the code that `offset` is in has an end: MATCH_TAG if so. */
Match ct_code_closes(Segmenter *segmenter, size_t offset);
/* The opener of a diagram at `offset`. */
Match ct_match_diagram(const Segmenter *segmenter, size_t offset, Tag *tag);

#endif
