/* Models' chat templates, and the messages of chat APIs. None of it does I/O, and all of it is in a
 * build without the agent language. */
#ifndef CANTRIP_CHAT_H
#define CANTRIP_CHAT_H

#include "cantrip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- A model's chat template ---- */

/* A model's configuration, from what a tokenizer_config.json holds: its special tokens, and in
 * `chat_template` its templates by name. */
CT_API ct_value ct_chat_config(ct_run *run, ct_value source);

typedef struct ct_chat ct_chat;

/* Compiles a configuration; NULL on failure. Threads may share it, and the caller frees it. */
CT_API ct_chat *ct_chat_new(ct_run *run, const char *name, ct_value config);
CT_API void ct_chat_free(ct_chat *chat);
/* The chat owns it. */
CT_API ct_value ct_chat_config_of(const ct_chat *chat);
/* Renders a list of messages, or a whole OpenAI request. `arguments` is a mapping of those of
 * transformers' `apply_chat_template`, or undefined. The run owns the text, whose bytes are NULL on
 * failure. */
CT_API ct_text ct_chat_render(ct_run *run, const ct_chat *chat, ct_value conversation,
                              ct_value arguments);

/* ---- Chat APIs ---- */

typedef enum ct_api {
    CT_OPENAI,    /* Chat Completions */
    CT_RESPONSES, /* OpenAI's Responses */
    CT_ANTHROPIC, /* Messages */
} ct_api;

/* Turns the path of a `picture` event into the address that a chat API is given. */
typedef ct_value ct_image_url(ct_run *run, ct_value path);

/* The body of a request, without `model` and the sampling settings. `prompt` is from `ct_prompt`.
 * Without `image_url`, a picture's address is its path. */
CT_API ct_value ct_request(ct_run *run, ct_value prompt, ct_api api, ct_image_url *image_url);

/* Reads an answer of any of the three, as JSON or as server-sent events; its shape tells which. */
typedef struct ct_completion ct_completion;

/* Pieces may be split anywhere. */
CT_API bool ct_completion_feed(ct_completion *completion, const char *bytes, size_t length);
/* Frees it, and sets `*truncated` if the answer is not whole. */
CT_API bool ct_completion_end(ct_completion *completion, bool *truncated);

#ifdef __cplusplus
}
#endif

#endif
