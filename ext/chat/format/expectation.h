/* What a model may write after one prompt. The reader of its output and the grammar that holds it
 * to its format both start from this, so that they agree. docs/parsing.md has a description's keys.
 */
#ifndef CT_CHAT_FORMAT_EXPECTATION_H
#define CT_CHAT_FORMAT_EXPECTATION_H

#include "ext/chat/template.h"

typedef enum ToolChoice {
    CHOICE_AUTO,
    CHOICE_NONE, /* `tool_choice: "none"`, or `tools: []` */
    CHOICE_REQUIRED,
} ToolChoice;

/* What a request says of calls. */
typedef struct Offer {
    /* The schema of each offered tool's parameters, by name. Undefined if the request has no
     * `tools`, and so does not say which there are. */
    ct_value tools;
    ToolChoice choice;
    ct_value chosen; /* a list of the names that `tool_choice` allows; undefined if it allows all */
    bool allows_several;
} Offer;

/* Reads `tools`, `tool_choice` and `parallel_tool_calls`, or fails the run. */
Offer ct_read_offer(ct_run *run, ct_value request);

typedef enum ReasoningState {
    REASONING_MAY_OPEN,
    REASONING_IS_OPEN,   /* the prompt ends inside it */
    REASONING_IS_CLOSED, /* the prompt ends with its closer */
} ReasoningState;

typedef struct Expectation {
    const Study *study; /* NULL if the model has no template */
    ct_value variables; /* the whole request, with the caller's arguments on top */
    ct_value description;
    Offer offer;
    ct_value prompt; /* it lasts until the run's next render; "" without a template */
    /* With `continue_final_message`, the part of the answer that the prompt has; or else "". */
    ct_value started;
    ReasoningState reasoning; /* where the answer starts, which is before `started` */
} Expectation;

/* Renders the prompt of a conversation. All values belong to the run, or to the chat. */
bool ct_expect_answer(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                      Expectation *expectation);

/* The description's `layout`, for this prompt. Gaps that the template never showed are made from
 * the description's markers, and each `before_…` starts where the prompt stops. A key is absent
 * if that part cannot come there: `before_reasoning` once the prompt has closed the reasoning,
 * and `before_content` and `before_calls` while it is open. */
ct_value ct_layout_after_prompt(ct_run *run, const Expectation *expectation);

/* All the markers that a description names, as one text. */
ct_value ct_marker_texts(ct_run *run, ct_value description);
/* The id of each of the model's added tokens that a description names, by its text. */
ct_value ct_token_ids(ct_run *run, const ct_chat *chat, ct_value description);

#endif
