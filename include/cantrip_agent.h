/* Cantrip's agent language: the state, events, commands and a model's replies.
 *
 * What a run changes is pending until it ends. It then commits together, or not at all. */
#ifndef CANTRIP_AGENT_H
#define CANTRIP_AGENT_H

#include "cantrip_chat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Setting a run up ---- */

typedef struct ct_store ct_store;

/* The settings of a run. With all fields zero, the run has an empty state and no grants. What the
 * fields point to must last while the run uses them. */
typedef struct ct_setup {
    ct_store *store;          /* keeps the state */
    ct_value state;           /* without a store: the mapping to start from, which is not changed */
    const char *conversation; /* whose part of the store this is */
    const char *project;      /* by default each conversation is its own */
    const char *run_id;       /* a run with an id that was committed gives its first result again */
    const char *node;         /* the current node, if not the state's */
    const char *input;        /* the user's input, which starts a new turn */
    unsigned grants;          /* ct_grant bits */
    bool dry_run;             /* commit nothing, and start no program or request */
    const struct ct_host *host; /* for the standard host's spells */
    /* A list of the tools that are offered to the model: OpenAI or MCP schemas, and the names of
     * commands. A prompt's node remembers them for its reply. If you set this for a reply, it says
     * what the prompt offered, and the value false says that the prompt offered none. */
    ct_value tools;
    const char *language; /* "zh" or "en", if not the state's */
    /* Set this for a plain render, which has no state. Anything that needs the state is then an
     * error, where it would otherwise print nothing and give a notice. */
    bool is_stateless;
    /* Called while the run works or waits, up to thousands of times a second, and before it
     * commits. If it gives true, the run is cancelled, as by `ct_cancel`. */
    bool (*is_interrupted)(ct_run *run);
    /* The most tokens that a prompt may have, with its tools; 0 for no limit. Turns are dropped in
     * steps of `budget_step`, by default a quarter of that. Without a tokenizer, counts are
     * estimates. */
    uint64_t budget, budget_step;
    ct_tokenizer *tokenizer;

    /* The host's functions that are tools, as a mapping from ids to callable objects. The schema of
     * such a tool has the key "$function", with a list of ids that stand for that very function. A
     * reply calls the first of them that is here. If none is, it only reports the call. */
    ct_value functions;
    /* From the result of a prompt. `ct_configure` sets `node` and `tools` from it, so that a reply
     * answers that prompt whatever was rendered since. */
    ct_value ticket;

    /* The rest says what `ct_render_prompt` makes: see cantrip_front.h. */
    const char *request;  /* the body for this chat API: "openai", "responses" or "anthropic" */
    bool messages;        /* OpenAI's list of messages */
    bool answerable;      /* a `prompt` and a `ticket`, for a request and a reply that come later */
    bool segments;        /* the model's prompt as segments, and not as text */
    const ct_chat *model; /* the prompt as this chat template writes it */
    ct_value model_arguments; /* as for `ct_chat_render` */
    ct_image_url *image_url;  /* without it, a picture's address is its path */

    /* For an input that has pictures or files: a list of its parts, in the shape of any chat API.
     * `input` must be set too, to their text. `ct_configure` sets both if `input` is a list. */
    ct_value input_parts;
} ct_setup;

/* The run's own setup. Change it between renders. */
CT_API ct_setup *ct_run_setup(ct_run *run);

/* ---- Results: the run owns them, until its next render or reset ---- */

/* The events of the last render or reply, as a list of mappings. Empty if it failed. */
CT_API ct_value ct_events(ct_run *run);
/* The whole state after it, for a run without a store; after a failure or a dry run, the state
 * before it. It lasts until the run is reset, so it can be the next render's `state`. */
CT_API ct_value ct_state_after(ct_run *run);
/* Whether a value has the shape of a state. If not, the error names the key. */
CT_API bool ct_check_state(ct_run *run, ct_value state);

/* What else is known of the last run, as a mapping. A reply has `finish` and `next`, and `usage`
 * and `refusal` if its server gave them. A render has `template`, which must not have been
 * released. */
CT_API ct_value ct_details(ct_run *run);

/* The last render's messages and the offered tools, for `ct_request`. It is a mapping that JSON can
 * hold. Text outside `{% message %}` blocks is a user's message. */
CT_API ct_value ct_prompt(ct_run *run);
/* Whether the last render wrote any `{% message %}` or `{% messages %}`. */
CT_API bool ct_has_messages(ct_run *run);
/* The `messages` of its request for CT_OPENAI. */
CT_API ct_value ct_messages(ct_run *run, ct_image_url *image_url);

/* ---- For intrinsics ---- */

/* The state as a mapping, with this run's changes. Its parts are fetched from the store only when
 * they are used, so its lists and mappings have the type CT_OBJECT. Read them with `ct_get`,
 * `ct_items_of` and the like. A list or mapping that you take from it does not show later changes.
 * If you change one, you change only a copy. */
CT_API ct_value ct_state(ct_run *run);
/* The talks from one node to another, oldest first, as a lazy list. An empty name matches anyone,
 * and a `count` above 0 keeps that many of the newest. */
CT_API ct_value ct_talks(ct_run *run, ct_value from, ct_value to, int64_t count);
/* The record of "talks", "documents" or "agents" with this id, or undefined. */
CT_API ct_value ct_find_record(ct_run *run, const char *list, ct_value id);
/* Chooses between two wordings of a text that a model will read, by the run's language. */
CT_API const char *ct_in_language(ct_run *run, const char *chinese, const char *english);
/* The current node's name. */
CT_API ct_value ct_current_node(ct_run *run);

typedef enum ct_operation {
    CT_SET,
    CT_APPEND,        /* one item to a list */
    CT_APPEND_UNIQUE, /* unless the list has it */
    CT_REMOVE,
} ct_operation;

/* Changes the state, with a copy of `value`. `path` is keys with dots between; each `*` takes a
 * value from the further arguments: `ct_change(run, CT_APPEND, text, "nodes.*.inputs", name)`. That
 * is a string, or an index into a list, where -1 is the last. What is missing on the way is made.
 *
 * A record that is appended to `talks`, `documents` or `agents` without an id gets the next free
 * one. If a parallel run takes that id first, a talk or a document gets the one after it; an
 * agent's id is reserved at once. Appending a document or an agent with a known id replaces that
 * record. */
CT_API bool ct_change(ct_run *run, ct_operation operation, ct_value value, const char *path, ...);
/* Merges a state into the run's, key by key. A variable or a list that it gives replaces the old
 * one, but documents and agents are merged by id. */
CT_API bool ct_merge_state(ct_run *run, ct_value state);

/* Adds an event, with a copy of the further arguments as its fields: a `const char *` and a
 * ct_value for each, and then NULL. */
CT_API bool ct_event(ct_run *run, const char *type, ...) __attribute__((sentinel));
/* Adds a `notice` event, placed at what is running. */
CT_API bool ct_notice(ct_run *run, const char *format, ...) CT_PRINTF(2);
/* Reports that something is not there. It adds a notice and gives "", or in strict mode it fails.
 */
CT_API ct_value ct_missing(ct_run *run, const char *format, ...) CT_PRINTF(2);
/* Counts a program or a request against the limit, and claims the run's id. Call it before one
 * starts. */
CT_API bool ct_count_program(ct_run *run);
/* Says that the template has used something up, such as an iterator in its data. If it conflicts
 * with a parallel run, it then fails, and is not run again. */
CT_API void ct_mark_unrepeatable(ct_run *run);

/* Runs `work` as a render is run: with the state, under the limits, and committed at the end. The
 * string that it gives is the output. */
CT_API bool ct_transact(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data);

/* ---- Commands: each of these is a whole run, whose results are read as a render's are ---- */

/* Runs one command, with a mapping of arguments, as a reply would; it is an error if nothing serves
 * it. The output is its result as JSON, and the call becomes one of the node's steps. */
CT_API bool ct_call_command(ct_run *run, const char *name, ct_value args);
/* Answers the current node's earliest unanswered call of `name`: with `result`, or else, if `error`
 * is not NULL, with why it failed. */
CT_API bool ct_hand_back(ct_run *run, const char *name, ct_value result, const char *error);
/* The same for the open native call with this id, which may be of any earlier turn. Unless the
 * setup names a node, it may be any node's. `name` may be NULL. */
CT_API bool ct_hand_back_to(ct_run *run, const char *id, const char *name, ct_value result,
                            const char *error);

/* ---- Work outside the state, such as files ---- */

typedef struct ct_staging {
    /* The name of a CT_FINISHER row, whose one parameter takes the record. It is called after the
     * commit, in the order of staging. With a store, it runs under the store's lock, perhaps in
     * another process. If it fails or is killed, it runs again when the store is next opened. So it
     * must need only the record, and do no harm when it is repeated. */
    const char *finisher;
    /* Called before the commit, in the order of staging; it may still add events and changes. It
     * gives a record that JSON can hold, or undefined if there is nothing to finish. */
    ct_value (*prepare)(ct_run *run, void *data);
    /* Called, newest first and prepared or not, if the work will never be finished: its spell was
     * rolled back, or the run failed, was dry or was a retry. It cannot fail. May be NULL. */
    void (*discard)(ct_run *run, void *data);
    size_t size; /* of this struct; it may be 0 */
} ct_staging;

/* Makes work part of the run's commit, and calls `ct_keep`. On failure it discards at once. */
CT_API bool ct_stage_work(ct_run *run, const ct_staging *staging, void *data);
/* Gives an intrinsic `size` bytes that last for this render, or NULL on failure. They start as
 * zeros. Each call with the same `key`, which may be any address, gives the same bytes. If you
 * store a value there, call `ct_keep`. */
CT_API void *ct_slot(ct_run *run, const void *key, size_t size);

/* ---- Stores ---- */

/* What a top-level key of the state belongs to. Cantrip keeps its own records under keys that start
 * with
 * `$`, which a store treats as any other. */
typedef enum ct_scope {
    CT_OF_STORE,
    CT_OF_PROJECT,
    CT_OF_CONVERSATION,
} ct_scope;

CT_API ct_scope ct_scope_of(ct_value key);

/* One change, as a store gets it. It is known to fit the transaction's state, and is never
 * CT_APPEND_UNIQUE. The path has strings for mappings, which are made where missing, and indexes
 * from 0 for lists. Of a list, only the last item is ever removed, and only by `ct_undo`. */
typedef struct ct_delta {
    ct_operation operation;
    ct_items path;
    ct_value value;
} ct_delta;

typedef struct ct_transaction {
    ct_store *store;
    bool writes;    /* it waits for other writers, and keeps them out until it ends */
    ct_value state; /* set by `begin`: a mapping that does not change, and may be lazy */
    void *data;     /* for the store's use */
} ct_transaction;

/* Where the state is kept. A run holds a reading transaction while it works, and opens short
 * writing ones. A reply ends its transaction whenever it waits. `ct_run_setup` tells whose state is
 * wanted. */
struct ct_store {
    bool (*begin)(ct_run *run, ct_transaction *transaction);
    /* Makes all the changes last, or none. `after` is the whole state with them, for a store that
     * would rather save that. */
    bool (*commit)(ct_run *run, ct_transaction *transaction, const ct_delta *changes, size_t count,
                   ct_value after);
    /* Follows each `begin` that succeeded. */
    void (*end)(ct_transaction *transaction);

    /* These may be NULL, and whole lists are then read instead. */

    /* The positions in a top-level list, ascending, of the records that have this term among their
     * `ct_terms_of`. The list of them may be lazy. */
    ct_value (*find)(ct_run *run, ct_transaction *transaction, ct_value list, ct_value term);
    /* Up to `count` pairs [position in `documents`, score], best first. `category` may be none. */
    ct_value (*search)(ct_run *run, ct_transaction *transaction, ct_value query, ct_value category,
                       int64_t count);
    void *data;
    size_t size; /* of this struct; 0 if none of the following is set */

    /* A run claims its id before it starts something that cannot be undone. A second run with that
     * id waits for as long as the first is alive, so it needs a way to tell.
     *
     * `hold_claim` makes a claim visible to every user of the store, and gives a handle, or NULL on
     * failure. The claim ends when `drop_claim` gets that handle, or when the process dies.
     * `is_claim_held` says whether any run holds it. Without that function, the second run stops
     * waiting after some seconds: see `ct_renew_claim`. */
    void *(*hold_claim)(ct_run *run, ct_store *store, const char *claim);
    void (*drop_claim)(ct_store *store, void *held);
    bool (*is_claim_held)(ct_run *run, ct_store *store, const char *claim);
};

/* What a record of a top-level list is looked up by: a list of strings, each a JSON object such as
 * {"id":"7"}. */
CT_API ct_value ct_terms_of(ct_run *run, ct_value list, ct_value record);

typedef struct ct_coverage {
    int64_t count;     /* of the documents that were searched; the caller must search the rest */
    uint64_t revision; /* it changes when the documents do, other than by gaining one at the end */
} ct_coverage;

/* The store's own `search`, where there is one and it is up to date. */
CT_API ct_value ct_search_store(ct_run *run, ct_value query, ct_value category, int64_t count,
                                ct_coverage *coverage);

/* ---- Replies ---- */

/* What is looked for in a reply's text. */
typedef enum ct_reply_syntax {
    CT_READS_THINKING = 1,
    CT_READS_SPELLS = 2,
    CT_READS_COMMANDS = 4,
    CT_READS_NOTHING = 8,
} ct_reply_syntax;

/* What the bytes of a reply are: text, or a chat API's answer as JSON or as server-sent events. */
typedef enum ct_reply_format {
    CT_FORMAT_TEXT,
    CT_FORMAT_OPENAI,
    CT_FORMAT_RESPONSES,
    CT_FORMAT_ANTHROPIC,
} ct_reply_format;

/* All zeros is the default, and NULL stands for that. */
typedef struct ct_reply_options {
    bool thinking; /* the prompt opened the thinking, so the reply starts inside it */
    bool raw;      /* record the reply, and run nothing */
    /* Gets the `display` view as it becomes known. A call with NULL means: drop what was shown, it
     * was thinking. A false fails the reply. */
    bool (*show)(void *data, const char *bytes, size_t length);
    void *data;
    /* ct_reply_syntax bits. The default is all three, or only thinking if tools were offered. */
    unsigned syntax;
    /* The text is a model's own output, in the format of this chat template. The arguments are
     * those that its prompt was rendered with. */
    const ct_chat *model;
    ct_value model_arguments;
    ct_reply_format format;
    /* Gets each event of a stream as it becomes known: `text` with a piece of the `display` view,
     * `thinking_delta` with a piece of thinking, and `reset`. The event lasts for the call. It is
     * given `data`, and a false fails the reply. */
    bool (*listen)(void *data, ct_value event);
} ct_reply_options;

/* `ct_reply_begin` starts a reply, and `ct_reply_feed` adds a piece of it. Pieces may be split
 * anywhere. The run can do nothing else until you call `ct_reply_end` or `ct_reply_abandon`, and
 * you must call one of them even after a failure. */
CT_API bool ct_reply_begin_sized(ct_run *run, const ct_reply_options *options, size_t size);
static inline bool ct_reply_begin(ct_run *run, const ct_reply_options *options) {
    return ct_reply_begin_sized(run, options, sizeof *options);
}
CT_API bool ct_reply_feed(ct_run *run, const char *bytes, size_t length);
/* For a host whose SDK has taken an answer apart already: feeds one JSON object, whatever the
 * `format`. It is the whole answer, or else one event of a stream, written on one line. */
CT_API bool ct_reply_feed_object(ct_run *run, const char *json, size_t length, bool is_event);
/* For a chat API that gives these apart from the text: a piece of thinking, and a whole tool call
 * with its arguments as JSON. A call runs in its place among the text, and its event has the `id`.
 */
CT_API bool ct_reply_think(ct_run *run, const char *bytes, size_t length);
CT_API bool ct_reply_call(ct_run *run, ct_text id, ct_text name, ct_text arguments);
/* Runs what had to wait, and commits. `truncated` says that the reply hit its token limit, or that
 * the user stopped its stream. The results are then read as a render's are. A spell or a
 * command that failed is an `error` event, and this still gives true. If it gives false, nothing
 * was committed. The exception is a cancelled run, which leaves a record of the tools that had
 * started.
 *
 * A command may give a callable object in place of its result. That is called for the result once
 * all of the reply's commands have started, so that slow ones can run together. After a cancel it
 * is called with the argument true, and should then fail if it would have to wait. */
CT_API bool ct_reply_end(ct_run *run, bool truncated);
/* Ends it with no effect. */
CT_API void ct_reply_abandon(ct_run *run);

/* Starts to read a chat API's answer into the reply that the run has begun; NULL on failure.
 * `ct_completion_end` comes before `ct_reply_end`. */
CT_API ct_completion *ct_completion_begin(ct_run *run);

#ifdef __cplusplus
}
#endif

#endif
