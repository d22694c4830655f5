/* What the grammar of a model's answer and that of commands in text both take from a request. */
#ifndef CT_CHAT_CONSTRAINT_OFFER_H
#define CT_CHAT_CONSTRAINT_OFFER_H

#include "runtime/access.h"

typedef struct CallableTools {
    ct_value tools; /* the parameters of each tool that may be called, by its name */
    bool is_required, allows_several;
} CallableTools;

/* Reads `tools`, `tool_choice` and `parallel_tool_calls`, or fails the run. */
CallableTools ct_callable_tools(ct_run *run, ct_value request);

#endif
