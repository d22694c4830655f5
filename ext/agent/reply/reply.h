/* A reply as it streams: what reply.c, which takes it in, shares with constructs.c, which runs it.
 */
#ifndef CT_AGENT_REPLY_REPLY_H
#define CT_AGENT_REPLY_REPLY_H

#include "ext/agent/agent.h"
#include "ext/agent/effects.h"
#include "ext/chat/answer.h"
#include "grammar/reply/segmenter.h"
#include "runtime/incoming.h"

/* One run of a reply's nodes. */
typedef struct Pass {
    bool is_preview; /* the reply has not ended, and the changes will be discarded */
    unsigned errors, notices, overruns;
} Pass;

typedef struct Reply {
    ct_reply_options options;
    bool is_raw;
    bool was_made_raw; /* by the node's last prompt */
    Incoming input;
    uint64_t received;
    ct_parser *parser;         /* in front of all this, if the reply is in a model's own format */
    ct_completion *completion; /* likewise, if it is a chat API's answer */
    Segmenter segmenter;
    ct_value thinking; /* that came apart from the text; undefined if none did */
    Answer answer;

    Savepoint start;
    Pass pass;
    const Node *previewed; /* the last node that was */
    size_t previewed_size; /* of that, if it is text, which may grow */
    ct_value shown;

    bool has_ended;   /* no more of it will come */
    bool has_started; /* its commands have started, and their results are still to be taken */
    ct_value calls;   /* its native calls as the transcript has them; undefined if there is none */
} Reply;

/* Writes the output of one top-level node. What fails is an `error` event, and stays as text. */
void ct_run_node(ct_run *run, const Node *node);
/* Gives the call as the transcript has it. One that is refused is an `error` event, and has that
 * error for its result. */
ct_value ct_run_native_call(ct_run *run, const ToolCall *call, Place place);

#endif
