/* A reply as it streams. reply.c takes it in, stream.c shows it, and constructs.c runs it. */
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

/* How much of the thinking a listener has had. */
typedef struct ToldThinking {
    size_t of_field;    /* the bytes of that which came apart from the text */
    size_t tags;        /* how many of the thoughts in the text it has had whole */
    size_t of_open_tag; /* the bytes of the next one */
    /* How far that field, and the text, have been looked at. */
    size_t seen_of_field, seen_of_text;
} ToldThinking;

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
    ToldThinking told;

    bool has_ended;   /* no more of it will come */
    bool has_started; /* its commands have started, and their results are still to be taken */
    ct_value calls;   /* its native calls as the transcript has them; undefined if there is none */
} Reply;

/* ---- stream.c: these do nothing that can be seen unless the reply has a watcher ---- */

void ct_restart_preview(ct_run *run, Reply *reply);
/* Shows what has become certain since the last piece of text. */
void ct_preview(ct_run *run, Reply *reply);
/* Shows what is new of the thinking that comes apart from the text. */
void ct_show_thinking(ct_run *run, Reply *reply);
/* Shows what the preview did not get to; or all again, should it have been wrong. */
void ct_show_the_rest(ct_run *run, Reply *reply);

/* ---- constructs.c ---- */

/* Writes the output of one top-level node. What fails is an `error` event, and stays as text. */
void ct_run_node(ct_run *run, const Node *node);
/* Gives the call as the transcript has it. One that is refused is an `error` event, and has that
 * error for its result. */
ct_value ct_run_native_call(ct_run *run, const ToolCall *call, Place place);

#endif
