/* A model's answer, as a decoder finds it in a chat API's events or in the model's own format. */
#ifndef CT_CHAT_ANSWER_H
#define CT_CHAT_ANSWER_H

#include "runtime/run.h"

typedef enum Finish {
    FINISH_COMPLETE,
    FINISH_LENGTH,   /* the token limit was reached */
    FINISH_FILTERED, /* the provider stopped it for its content */
    FINISH_CUT,      /* for any other reason */
} Finish;

typedef struct ToolCall {
    ct_value id, name;  /* strings, which may be empty */
    ct_value arguments; /* JSON text */
    ct_value extras;    /* a mapping of fields that the provider wants back with it, or undefined */
    size_t offset;      /* how much text came before it */
    bool is_cut;        /* its arguments are known to be incomplete, whatever they look like */
} ToolCall;

/* Its values belong to the run that takes the answer. */
typedef struct Answer {
    /* Text and thinking are passed on as they come. These fail by failing the run. */
    bool (*write)(ct_run *run, const char *bytes, size_t length);
    bool (*think)(ct_run *run, const char *bytes, size_t length);
    size_t length; /* of the text so far; `write` keeps it */

    VECTOR(ToolCall) calls;
    Finish finish;
    /* The rest are undefined where there is none. */
    ct_value reason; /* the provider's word for why it finished; "" if it gave none */
    ct_value usage, refusal;
    ct_value errors;       /* a list of the calls that could not be read, each with a `message` */
    ct_value provider;     /* what must be sent back in the next request: see api/api.h */
    bool returns_thinking; /* the provider wants it back as `reasoning_content` */
} Answer;

#endif
