/* The API for front ends: a command line, or a binding to another language.
 *
 * A front end passes on its user's settings as a mapping, and gets each result as a mapping. The
 * library checks the settings and makes every decision, so that the same input gives the same
 * result everywhere. All that a front end sets by hand is what a mapping cannot hold: the handles
 * in ct_setup and ct_reply_options.
 *
 * In a mapping of settings, none counts as not given. Where a setting takes several names, they are
 * a list, or one string with commas. A setting that is unknown or wrong fails the run with
 * CT_ERROR_SETTING. The run keeps pointers into the mapping, so configure it again after a reset.
 */
#ifndef CANTRIP_FRONT_H
#define CANTRIP_FRONT_H

#include "cantrip_tools.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Settings ---- */

/* Changes the options that a mapping names. `dialect` and `stage` take names such as "jinja" and
 * "output". `strict`, `trim_blocks`, `lstrip_blocks`, `keep_trailing_newline`, `autoescape` and
 * `unoptimized` are flags. */
CT_API bool ct_read_options_sized(ct_run *run, ct_value settings, ct_options *options, size_t size);
static inline bool ct_read_options(ct_run *run, ct_value settings, ct_options *options) {
    return ct_read_options_sized(run, settings, options, sizeof *options);
}

/* Changes the settings of the run that a mapping names. Every build has these:
 *
 *   limits   a mapping with any of the fields of ct_limits
 *   now      fixes the clock, in seconds since 1970
 *   seed     a whole number, from which `random` and `lipsum` then always give the same
 *   spans    a flag: the result says where each byte came from
 *
 * With the agent language, it also takes the fields of ct_setup that are not handles, by their
 * names. There, `allow` takes the names of grants, in place of the bits of `grants`. */
CT_API bool ct_configure(ct_run *run, ct_value settings);
/* Prepares a run that was configured for other work. It then reads the system's clock again, has
 * its spans off, and has no `ct_cancel` pending. Its limits and its ct_setup stay as they are. */
CT_API void ct_unconfigure(ct_run *run);

/* Changes the options of a reply that a mapping names. `format` is "text", "openai", "responses" or
 * "anthropic". `syntax` takes any of "thinking", "spells" and "commands", or "none". `thinking` and
 * `raw` are flags, and `model_arguments` is a mapping. */
CT_API bool ct_read_reply_options_sized(ct_run *run, ct_value settings, ct_reply_options *options,
                                        size_t size);
static inline bool ct_read_reply_options(ct_run *run, ct_value settings,
                                         ct_reply_options *options) {
    return ct_read_reply_options_sized(run, settings, options, sizeof *options);
}

/* ---- The functions of a binding's language, in a build with the agent language ---- */

/* What a function is to a template, and so which arguments it gets. */
typedef enum ct_role {
    CT_ROLE_FILTER,       /* the subject, and then the arguments as they were written */
    CT_ROLE_TEST,         /* the same */
    CT_ROLE_GLOBAL,       /* none; it gives the value of the name */
    CT_ROLE_COMMAND,      /* the command's arguments, by name */
    CT_ROLE_SPELL,        /* the body if there is one, and the attributes by name */
    CT_ROLE_PROMPT_SPELL, /* the same, but it runs in templates and not at the output */
    CT_ROLE_TOOL,         /* as a command, but see CT_FUNCTION_TOOL */
} ct_role;

typedef struct ct_host_function {
    ct_role role;
    const char *name;
    /* Calls it, with a tuple and a mapping of arguments. */
    ct_value (*apply)(ct_run *run, void *self, ct_value positional, ct_value named);
    void *self;
    const char *summary, *schema; /* as in ct_intrinsic; they may be NULL */
    size_t size;                  /* of this struct; it may be 0 */
} ct_host_function;

/* Adds a row for the function, which must outlive the engine. A command, a spell or a tool is
 * called once, when its reply has ended, and never in a dry run. False without memory. */
CT_API bool ct_define_function(ct_engine *engine, const ct_host_function *function);

/* ---- For a language that cannot block, such as JavaScript ---- */

/* Does the first half of `ct_reply_end`: it starts the reply's commands, and takes the result of
 * none that gave a callable object. Await those, and then call `ct_reply_end` whatever this gave.
 */
CT_API bool ct_reply_start_commands(ct_run *run, bool truncated);

/* How far a wait for another run with the same id has come. It starts as zeros. */
typedef struct ct_wait {
    unsigned milliseconds;
    /* The rest is private. */
    int64_t record; /* the fingerprint of the other run's claim */
    int64_t since;  /* when the claim was first seen so, in nanoseconds */
    bool has_died;
} ct_wait;

/* With a wait, a run that would block until another has ended fails at once, and has done nothing.
 * `milliseconds` is then above 0. After that time, try the whole run again with the same wait. */
CT_API void ct_set_wait(ct_run *run, ct_wait *wait);

/* ---- Results ---- */

/* Renders as `ct_render` does. Before the commit, it also makes the request, the messages or the
 * model's prompt that the settings ask for. If one cannot be made, nothing is committed. */
CT_API bool ct_render_prompt(ct_run *run, const ct_template *compiled, ct_value data);

/* What the last render, reply or command gave, as a mapping that the run owns. It always has
 * `text`, `history`, `display` and `events`. It also has:
 *
 *   all of `ct_details`          except after a render other than `ct_render_prompt`
 *   spans                        if they are on
 *   state                        the state afterwards, if the run started from the setting `state`
 *   request, messages            if the setting of that name asked for it
 *   node, prompt, ticket         if the setting `answerable` asked for them
 *   all of `ct_chat_apply`       if the setup has a `model`; `text` is then the model's prompt
 *
 * `prompt` and `ticket` are strings that the front end keeps and does not read. The first is for
 * `ct_request_of`. The second is the setting `ticket` of a reply that answers this very prompt. */
CT_API ct_value ct_result(ct_run *run);

/* The body of a request for a result's `prompt`, on any run. `api` is "openai", "responses" or
 * "anthropic". Pictures are read with the setup's `image_url`. */
CT_API ct_value ct_request_of(ct_run *run, ct_value prompt, ct_value api);

/* ---- The whole state: each of these is a run of its own, with no limit on its steps ---- */

/* Merges a state into the run's, as `ct_merge_state` does, and commits. */
CT_API bool ct_import_state(ct_run *run, ct_value state);
/* Makes the state, as a line of JSON, the run's `text` view. */
CT_API bool ct_export_state(ct_run *run);

#ifdef __cplusplus
}
#endif

#endif
