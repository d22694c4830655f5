/* Grammars for constrained decoding, with which an inference engine holds a model to its format.
 *
 * A syntax is the string "lark", for llguidance, or "gbnf", for llama.cpp. Each function gives a
 * mapping that the run owns. Its `text` is the grammar, and its `events` has a notice for each
 * keyword of a schema that the grammar does not enforce. */
#ifndef CANTRIP_GRAMMAR_H
#define CANTRIP_GRAMMAR_H

#include "cantrip_chat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For what the model may write after this conversation's generation prompt. It honours the
 * request's `tools`, `tool_choice`, `parallel_tool_calls` and `response_format`. `conversation` and
 * `arguments` are as for `ct_chat_render`. */
CT_API ct_value ct_chat_grammar(ct_run *run, const ct_chat *chat, ct_value conversation,
                                ct_value arguments, ct_value syntax);

/* For a reply with commands in its text, in a build with the agent language.
 *
 * `tools` is a list of schemas and of commands' names, or else the `prompt` of `ct_result`, which
 * stands for the tools that it offered. `settings` is a mapping with `syntax`, and any of these:
 *
 *   tool_choice, parallel_tool_calls   as in OpenAI's requests
 *   thinking                           a flag: the reply starts inside thinking */
CT_API ct_value ct_command_grammar(ct_run *run, ct_value tools, ct_value settings);

#ifdef __cplusplus
}
#endif

#endif
