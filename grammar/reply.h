/* The lexer of a model's reply. It takes text as it comes, and gives the same nodes for every
 * split: text, spells, commands, and faults for those that are malformed. */
#ifndef CT_GRAMMAR_REPLY_H
#define CT_GRAMMAR_REPLY_H

#include "grammar/command.h"
#include "grammar/spell.h"

/* The content of a NODE_REQUEST. */
typedef struct Request {
    ct_value spelling, name, args;
    ct_value id;         /* of a native tool call; undefined for a command in the text */
    const char *problem; /* why it cannot run; NULL if it can */
} Request;

typedef enum ReplyMode {
    READS_TEXT,
    READS_OPENER, /* what may be a command's */
    READS_COMMAND,
    READS_BODY,     /* of `opener`, which is exact */
    READS_THINKING, /* that the prompt opened */
    READS_REST,     /* that the spell `taker` takes */
    SKIPS_SPACE,    /* after thinking */
    READS_RAW,
} ReplyMode;

/* A Markdown code span or fence. */
typedef struct Code {
    char mark; /* 0 outside code */
    bool is_fence;
    bool closes; /* a look ahead has found its closing mark */
    size_t length, probe;
} Code;

typedef struct ReplyLexer {
    SpellSite site;
    Pairing pairing; /* has the nodes */
    ReplyMode mode;
    size_t cursor;     /* where scanning resumes */
    size_t text_start; /* of the text that is in no node yet */
    size_t tag_end;    /* of the last tag, after which a line may start afresh */
    Code code;
    CommandScanner command;
    Tag *opener;
    Node *taker;
    Map *unclosed; /* the exact bodies that have no end in the rest of the text, by name */
    size_t placed; /* the offset that `place` is the place of */
    Place place;
    bool is_raw, in_answer, has_thought, is_truncated;
    bool was_reset; /* all nodes before this call were thinking, and are gone */
} ReplyLexer;

void ct_reply_lexer_start(ReplyLexer *lexer, ct_run *run, ReplyMode mode);
/* Goes on over `text`, which is the earlier text and more. It may have moved, but the earlier
 * copies must stay. */
void ct_reply_lex(ReplyLexer *lexer, ct_text text, bool is_last);
/* The place where the text ends. */
Place ct_reply_end_place(const ReplyLexer *lexer);

/* ---- markdown.c ---- */

/* Takes the run of backticks or tildes, or the newline, at `*offset`, and steps past it. */
Match ct_code_step(ReplyLexer *lexer, size_t *offset);
/* Whether the code that `offset` is in has a closing mark: MATCH_TAG if so. */
Match ct_code_closes(ReplyLexer *lexer, size_t offset);
/* The opener of a diagram at `offset`. */
Match ct_match_diagram(const ReplyLexer *lexer, size_t offset, Tag *tag);

#endif
