/* Models' chat templates, and the messages of chat APIs. None of it does I/O, and all of it is in a
 * build without the agent language. */
#ifndef CANTRIP_CHAT_H
#define CANTRIP_CHAT_H

#include "cantrip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- A model's chat template ---- */

/* Makes a model's configuration from the contents of a tokenizer_config.json. The result is a
 * mapping with the model's special tokens, and with its templates by name under `chat_template`. */
CT_API ct_value ct_chat_config(ct_run *run, ct_value source);
/* The same from a GGUF file. The bytes need reach only to the end of its metadata. */
CT_API ct_value ct_parse_gguf(ct_run *run, const char *name, const char *bytes, size_t length);

typedef struct ct_chat ct_chat;

/* Compiles a configuration; NULL on failure. Threads may share it, and the caller frees it. */
CT_API ct_chat *ct_chat_new(ct_run *run, const char *name, ct_value config);
CT_API void ct_chat_free(ct_chat *chat);
/* The configuration that it was made from. The chat owns that value. */
CT_API ct_value ct_chat_config_of(const ct_chat *chat);
/* Renders a list of messages, or a whole OpenAI request. The run owns the text, whose bytes are
 * NULL on failure. It fails if data would start or end a turn in the text.
 *
 * `arguments` is a mapping, or undefined for none. It takes the arguments of `apply_chat_template`
 * in transformers. It also takes `trust_data`, `budget`, `budget_step` and `reply_format`, which
 * only you can set: a request cannot. */
CT_API ct_text ct_chat_render(ct_run *run, const ct_chat *chat, ct_value conversation,
                              ct_value arguments);

/* ---- Tokens ---- */

/* Gives the list of ids for plain text, in which nothing may become a control token. `is_start`
 * says that nothing comes before the text, for tokenizers that put a space there. */
typedef ct_value ct_encode(ct_run *run, void *data, ct_text text, bool is_start);

/* An encoder, with a cache of what it has encoded. Threads may share it, if they may share
 * `encode`. */
typedef struct ct_tokenizer ct_tokenizer;

/* NULL on failure. The cache holds about `cache_size` bytes. The caller frees it. */
CT_API ct_tokenizer *ct_tokenizer_new(ct_run *run, ct_encode *encode, void *data,
                                      size_t cache_size);

/* What comes before a text in its prompt. Some tokenizers put a space at the start of a prompt, or
 * after each control token. */
typedef enum ct_text_place {
    CT_AT_START,
    CT_AFTER_TOKEN,
    CT_AFTER_WORD, /* only for a tokenizer with `spaces`; the text then starts with a space */
} ct_text_place;

typedef struct ct_stretch {
    ct_text text;
    ct_text_place place;
    /* If this is set, the control tokens in the text are meant as tokens. That is asked only for a
     * model with `normalized` or `single_word` tokens, which only the tokenizer can find. */
    bool has_tokens;
} ct_stretch;

/* Gives a list with one list of ids for each stretch. It may encode them on several threads. */
typedef ct_value ct_encode_batch(ct_run *run, void *data, const ct_stretch *stretches,
                                 size_t count);

/* As `ct_tokenizer_new`, for a tokenizer that is faster when it gets many texts at once.
 *
 * `spaces` may be NULL. Otherwise it says for each of `id_count` ids how many spaces that token
 * has. The cache then holds single words, and `encode` gets only the words that it has not had
 * before. Give it only if a space that follows a word always starts a new id, and the ids on either
 * side of it do not depend on the other side. A word ends with any character but white space, those
 * below U+0020, `>` and U+2581. */
CT_API ct_tokenizer *ct_batch_tokenizer_new(ct_run *run, ct_encode_batch *encode, void *data,
                                            size_t cache_size, const uint8_t *spaces,
                                            size_t id_count);
CT_API void ct_tokenizer_free(ct_tokenizer *tokenizer);

/* A list of the texts that `encode` must not make control tokens of. */
CT_API ct_value ct_chat_control_tokens(ct_run *run, const ct_chat *chat);

typedef enum ct_chat_result {
    CT_CHAT_TEXT,     /* `text` */
    CT_CHAT_SEGMENTS, /* `segments`: each `{token, id, assistant}` or `{text, assistant}` */
    CT_CHAT_IDS,      /* `ids`; it needs a tokenizer */
    CT_CHAT_MASKS,    /* those, and `mask`: 1 for each id that the assistant writes, or else 0 */
} ct_chat_result;

/* As `ct_chat_render`, but it gives a mapping with what is `wanted`, and with `events`. Under a
 * budget the mapping also has `tokens` and `estimated`. `tokenizer` may be NULL. */
CT_API ct_value ct_chat_apply(ct_run *run, const ct_chat *chat, ct_value conversation,
                              ct_value arguments, ct_chat_result wanted, ct_tokenizer *tokenizer);
/* The same for many conversations, whose texts go to the tokenizer together. To bound its memory,
 * it gives a list of results for only the first few, and at least one. Call it again with the rest.
 * It stops before a conversation that fails, unless that is the first. */
CT_API ct_value ct_chat_apply_batch(ct_run *run, const ct_chat *chat, ct_items conversations,
                                    ct_value arguments, ct_chat_result wanted,
                                    ct_tokenizer *tokenizer);

/* ---- Reading a model's output ---- */

/* How the template's model writes reasoning and calls, and what the template can do. */
CT_API ct_value ct_chat_describe(ct_run *run, const ct_chat *chat, ct_value arguments);

/* A parser reads what a model writes after one prompt. It may outlive the chat and the run that it
 * was made with. Each function below takes a run, which owns the result and gets any error. */
typedef struct ct_parser ct_parser;

/* For the generation prompt of this conversation; NULL on failure. The caller frees it. */
CT_API ct_parser *ct_parser_new(ct_run *run, const ct_chat *chat, ct_value conversation,
                                ct_value arguments);
CT_API void ct_parser_free(ct_parser *parser);
/* Pieces may be split anywhere. A malformed call is no failure: the message has it in `errors`. */
CT_API bool ct_parser_feed(ct_run *run, ct_parser *parser, const char *bytes, size_t length);
/* For a server that has the output as token ids, in place of `ct_parser_feed`. A segment is either
 * one control token, or any piece of the text between them. A marker that is a control token then
 * counts only where that token came, and is plain text where the model only spelt it out. */
CT_API bool ct_parser_feed_segment(ct_run *run, ct_parser *parser, const char *bytes, size_t length,
                                   bool is_token);
CT_API bool ct_parser_end(ct_run *run, ct_parser *parser);
/* Ends an output that was cut short, as by a limit on tokens. A closer that is missing at its end
 * is then not taken for one that the model forgot. */
CT_API bool ct_parser_end_truncated(ct_run *run, ct_parser *parser);
/* A list of OpenAI's deltas, for what has become certain since the last call. */
CT_API ct_value ct_parser_deltas(ct_run *run, ct_parser *parser);
/* The whole message, in OpenAI's shape. */
CT_API ct_value ct_parser_message(ct_run *run, const ct_parser *parser);
/* Forgets the output, to read another sample of the same prompt. */
CT_API void ct_parser_restart(ct_parser *parser);

/* ---- Chat APIs ---- */

typedef enum ct_api {
    CT_OPENAI,    /* Chat Completions */
    CT_RESPONSES, /* OpenAI's Responses */
    CT_ANTHROPIC, /* Messages */
} ct_api;

/* Turns the path of a `picture` event into the address that a chat API is given. */
typedef ct_value ct_image_url(ct_run *run, ct_value path);

/* The data URL for the bytes of a PNG, JPEG, GIF or WebP picture; undefined for other bytes. */
CT_API ct_value ct_picture_url(ct_run *run, const char *bytes, size_t length);

/* The body of a request, without `model` and the sampling settings. `prompt` is from `ct_prompt`,
 * or is a mapping of your own with OpenAI's `messages`. Without `image_url`, a picture's address is
 * its path. */
CT_API ct_value ct_request(ct_run *run, ct_value prompt, ct_api api, ct_image_url *image_url);

/* Reads an answer of any of the three, as JSON or as server-sent events; its shape tells which. */
typedef struct ct_completion ct_completion;

/* Starts to read an answer on its own, without a state or the agent language; NULL on failure. Do
 * not reset the run before `ct_completion_result`. */
CT_API ct_completion *ct_completion_new(ct_run *run);
/* Pieces may be split anywhere. After a false, you must still end the completion. */
CT_API bool ct_completion_feed(ct_completion *completion, const char *bytes, size_t length);
/* Frees a completion from `ct_completion_new`, and gives its answer as a mapping that the run owns.
 * `was_stopped` says that the user stopped the stream, so that it may lack its end.
 *
 *   message    the assistant's message in OpenAI's shape. Among the messages that `ct_request` is
 *              given, it goes back to its API as it came.
 *   finish     "complete", "paused", "length", "filtered" or "cut"
 *
 * Where the answer has them, there are also `thinking`, `usage`, `refusal`, `citations`, and
 * `items`, which are the provider's own blocks that wait for a result. */
CT_API ct_value ct_completion_result(ct_completion *completion, bool was_stopped);
/* Frees a completion from `ct_completion_begin`. Set `*truncated` before the call if the user
 * stopped the stream, so that it may lack its end. The call sets it if the answer is not whole. */
CT_API bool ct_completion_end(ct_completion *completion, bool *truncated);

#ifdef __cplusplus
}
#endif

#endif
