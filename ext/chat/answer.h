/* A model's answer, as a decoder finds it in a chat API's events or in the model's own format. */
#ifndef CT_CHAT_ANSWER_H
#define CT_CHAT_ANSWER_H

#include "cantrip_chat.h"
#include "runtime/run.h"

/* The most calls that one answer may have. No model makes so many on purpose. */
enum {
    MOST_CALLS = 256
};

typedef enum Finish {
    FINISH_COMPLETE,
    FINISH_PAUSED,   /* the provider goes on when the answer is sent back to it */
    FINISH_LENGTH,   /* the token limit was reached */
    FINISH_FILTERED, /* the provider stopped it for its content */
    FINISH_CUT,      /* for any other reason */
} Finish;

static inline bool is_cut_short(Finish finish) {
    return finish != FINISH_COMPLETE && finish != FINISH_PAUSED;
}

typedef struct ToolCall {
    ct_value id, name;  /* strings, which may be empty */
    ct_value arguments; /* JSON text */
    size_t offset;      /* how much text came before it */
    bool is_cut;        /* its arguments are known to be incomplete, whatever they look like */

    /* The rest are undefined where there is none. */
    ct_value extras; /* a mapping of fields that the provider wants back with it */
    ct_value group;  /* the name of the namespace or the toolset that has the tool */
    /* The provider's own block, if this is no call of a function. Only the caller can act on it. */
    ct_value item;
} ToolCall;

typedef struct TextRange {
    size_t start, end;
} TextRange;

/* Its values belong to the run that takes the answer. */
typedef struct Answer {
    /* Text and thinking are passed on as they come. These fail by failing the run. */
    bool (*write)(ct_run *run, const char *bytes, size_t length);
    bool (*think)(ct_run *run, const char *bytes, size_t length);
    size_t length; /* of the text so far; `write` keeps it */

    VECTOR(ToolCall) calls;
    VECTOR(TextRange) commentary; /* the parts of the text that are remarks on the way, in order */
    Finish finish;
    bool was_stopped; /* by the user, before the server had ended it */

    /* The rest are undefined where there is none. */
    ct_value reason; /* the provider's word for why it finished; "" if it gave none */
    ct_value usage, refusal;
    ct_value errors;    /* a list of the calls that could not be read, each with a `message` */
    ct_value citations; /* a list of the provider's own blocks */

    /* What goes back to the API that gave the answer: see api/kept.h. */
    ct_api api;
    ct_value blocks;            /* a list of its blocks or items */
    ct_value fields;            /* a mapping of the further fields of a Chat Completions message */
    ct_value reasoning_content; /* the field of that name */
} Answer;

/* The word for a finish in a result, such as "complete". */
ct_value ct_finish_name(Finish finish);
/* Whether an answer may have so many calls. If not, it fails the run. */
bool ct_check_call_count(ct_run *run, size_t count);

#endif
