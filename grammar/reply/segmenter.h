/* The segmenter finds the spells and commands in a reply's text, and passes the prose between them
 * on. It takes the text as it comes, and gives the same nodes however that was split.
 *
 * It is a reply's lexer. The tokens of each tag and each command go to the grammar that parses
 * templates, and the tags are then paired by the code that pairs a template's. */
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
    bool unwraps_answer; /* the tags of `<answer>` are dropped, so that its text can stream */
    bool obeys_raw;      /* after `<raw_output>`, all is text */
} SegmenterOptions;

/* A Markdown code span or fence. */
typedef struct Code {
    char sign; /* a backtick or a tilde; 0 outside code */
    bool is_fence;
    bool closes;     /* a look ahead has found its end */
    size_t start;    /* of the run of signs that opened it */
    size_t length;   /* of that run */
    size_t searched; /* how far that look ahead has come */
} Code;

typedef struct Segmenter {
    SegmenterOptions options;
    SpellSite site;
    Parser parser;
    Pairing pairing; /* has the nodes */
    SegmenterMode mode;
    size_t cursor;     /* where scanning resumes */
    size_t text_start; /* of the text that is in no node yet */
    size_t tag_end;    /* of the last tag, after which a line may start afresh */
    Code code;
    CommandScanner command;
    Tag *opener;
    JsonNesting json;
    /* The end of a thinking tag that is never closed, or else 0. Nothing after it may run. */
    size_t held_from;
    Node *rest_owner;
    Map *unclosed; /* the exact bodies that have no end in the rest of the text, by name */
    size_t placed; /* the offset whose line and column `place` has */
    Place place;
    bool in_answer, has_thought, is_truncated;
    bool was_reset; /* all nodes before this call were thinking, and are gone */
} Segmenter;

void ct_segmenter_start(Segmenter *segmenter, ct_run *run, SegmenterOptions options);
/* Goes on over `text`, which is the earlier text and more. It may have moved, but the earlier
 * copies must stay. */
void ct_segment(Segmenter *segmenter, ct_text text, bool is_last);

#endif
