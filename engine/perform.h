/* Runs the nodes of a reply. A reply has no expressions, so there is nothing to compile: its
 * spells and commands go straight to the rows that a template's bytecode calls. */
#ifndef CT_ENGINE_PERFORM_H
#define CT_ENGINE_PERFORM_H

#include "grammar/reply.h"

/* Text, and the views that it is missing from. Plain text is never given marks, or copied until
 * the end. */
typedef struct Segment {
    ct_text text;
    Views missing;
    uint32_t line;
    bool is_result; /* of a spell, rather than the reply's own text */
} Segment;

typedef struct Performance {
    ct_run *run;
    const ReplyLexer *lexer;
    bool is_rehearsal; /* the reply has not ended, and all of this will be undone */
    unsigned errors, notices, overruns;
    VECTOR(Segment) segments;
} Performance;

/* Adds the segments of a top-level node. What fails is an `error` event, and stays as text. */
void ct_perform(Performance *performance, const Node *node);
/* The same for a native tool call, whose `args` are still JSON. History has it as a command. */
void ct_perform_tool_call(Performance *performance, Request *call, Place place, bool may_be_cut);
void ct_add_segment(Performance *performance, const Node *node, ct_value text, Views missing);
/* Writes the `text` view to the output, marked for spans. */
void ct_trace_segments(const Performance *performance);
/* The views of all segments, each with a NUL after it. */
void ct_join_segments(const Performance *performance, ct_value views[CT_DISPLAY + 1]);

#endif
