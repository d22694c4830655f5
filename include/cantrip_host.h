/* Cantrip's standard host: files and the other things that libcantrip leaves to its host.
 *
 * A call that fails leaves its error in the run, as a builder does: read it with `ct_last_error`,
 * and then call `ct_recover` or `ct_run_reset`. */
#ifndef CANTRIP_HOST_H
#define CANTRIP_HOST_H

#include "cantrip_front.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Spells and commands that touch the world ---- */

/* The settings that they read, through `ct_setup.host`. All may be NULL. Addresses and keys come
 * only from here, never from a template or a reply. */
typedef struct ct_host {
    const char *root;                    /* the folder for file spells */
    const char *link_base;               /* links and images point under this address */
    const char *search_url, *search_key; /* Bocha's web search */
    const char *model_url, *model_key;   /* an OpenAI-compatible server, for other agents */
    const char *key_file;                /* for encrypted templates */
    size_t size;                         /* of this struct; it may be 0 */
} ct_host;

/* Adds the standard host's spells and commands. False without memory. */
CT_API bool ct_host_define(ct_engine *engine);

/* ---- The SQLite store ---- */

/* Opens a store for `ct_setup.store`, and makes or upgrades its file; NULL on failure. A file that
 * is no store, or is a newer one, is refused and left as it was. Any number of runs, threads and
 * processes may use one store, also across `fork`. The caller closes it, when no render is using
 * it. */
CT_API ct_store *ct_store_open(ct_run *run, const char *path);
/* The same, but the file is made or upgraded only by the first run that is not a dry one. Until
 * then it is only read, so it may be read-only, or have to stay in an older format. */
CT_API ct_store *ct_store_attach(ct_run *run, const char *path);
CT_API void ct_store_close(ct_store *store);
/* Copies the whole of such a store as it is at one moment, in the format that it has, while others
 * may go on writing. The store's file must exist. `path` must be new, or an earlier backup that
 * nothing was committed to since, which is replaced. */
CT_API bool ct_store_backup(ct_run *run, ct_store *store, const char *path);
/* The ids of its conversations, oldest first, as a list. */
CT_API ct_value ct_store_conversations(ct_run *run, ct_store *store);
/* Erases all that belongs to a conversation. If there is none, the error is CT_ERROR_NOT_FOUND. */
CT_API bool ct_store_delete(ct_run *run, ct_store *store, const char *conversation);

/* ---- Handlers ---- */

typedef struct ct_handler ct_handler;

/* Makes a program serve the command `name`, and the spell of that name: one that exists keeps its
 * shape and its grants, and a new one is an output spell with any attributes. `words` are the
 * program, its arguments and NULL. It reads `{name, args, conversation, node, user, run_id}` and
 * prints its result, both as JSON. NULL on failure. The caller frees it, after the engine's last
 * run. */
CT_API ct_handler *ct_handler_define(ct_run *run, ct_engine *engine, const char *name,
                                     const char *const *words);
CT_API void ct_handler_free(ct_handler *handler);

/* ---- Encrypted templates, which `ct_host_define` teaches the engine to read ---- */

/* Writes a random key to a file that must not exist, and that only its owner can read. */
CT_API bool ct_create_key_file(ct_run *run, const char *path);
/* A template's source, encrypted with the run's `ct_host.key_file`. The run owns the bytes, which
 * are NULL on failure. */
CT_API ct_text ct_encrypt(ct_run *run, ct_text source);

/* ---- Files ---- */

/* Reads a whole file, or standard input for "-". The run owns the bytes, which are NULL on
 * failure. A file of over `limit` bytes is refused. The error then tells the user to raise
 * `option`, which is the name of a field of ct_limits. */
CT_API ct_text ct_read_file(ct_run *run, const char *path, uint64_t limit, const char *option);
/* Opens a file to read, or standard input for "-"; -1 on failure. The caller closes it. */
CT_API int ct_open_input(ct_run *run, const char *path);
/* Replaces a file atomically: a reader sees all the old bytes or all the new ones. */
CT_API bool ct_write_file(ct_run *run, const char *path, ct_text content);
/* The same with what `produce` writes to a descriptor. If it gives false, with errno set or the
 * run failed, the old file stays. */
CT_API bool ct_produce_file(ct_run *run, const char *path,
                            bool (*produce)(void *data, int descriptor), void *data);

/* Removes the temporary file of such a replacement, if one is under way. It is for the handler of a
 * signal that ends the program. */
CT_API void ct_discard_unfinished_file(void);

/* Nothing in this library opens a guarded file, by any name. An open store's files are guarded,
 * because closing one would drop SQLite's locks. Call this before you open a file by other means:
 * it fails for one that is guarded. */
CT_API bool ct_check_unguarded(ct_run *run, const char *path);
/* Guards a file that the program will replace, until the process ends, so that it cannot be read
 * as an input by mistake. */
CT_API bool ct_guard_output(ct_run *run, const char *path);
/* Whether two paths lead to one regular file, or would once it is made. */
CT_API bool ct_is_same_file(ct_run *run, const char *one, const char *other);
/* Whether `path` leads to the store at the path `store`, or to a file that SQLite keeps beside it.
 */
CT_API bool ct_is_file_of_store(ct_run *run, const char *store, const char *path);

/* Reads one YAML document, with YAML 1.2's types. The result does not point into `bytes`. */
CT_API ct_value ct_parse_yaml(ct_run *run, const char *name, const char *bytes, size_t length);
/* Reads a data file: YAML if its name ends in .yaml or .yml, and JSON otherwise. */
CT_API ct_value ct_read_data(ct_run *run, const char *path);

/* ---- Templates on disk ---- */

typedef struct ct_folders ct_folders;

/* Opens the folders that templates are found in, in order; NULL on failure. The caller frees it,
 * after the engine's last run. */
CT_API ct_folders *ct_folders_open(ct_run *run, const char *const *paths, size_t count);
CT_API void ct_folders_free(ct_folders *folders);
/* A loader that sees a file change, and never leaves its folders: not by `..`, nor by a link. */
CT_API ct_loader ct_folders_loader(ct_folders *folders);

typedef struct ct_bundle_file ct_bundle_file;

/* Opens a .ctb file; NULL on failure. The caller closes it, which frees its bundle too. */
CT_API ct_bundle_file *ct_bundle_file_open(ct_run *run, const char *path);
CT_API const ct_bundle *ct_bundle_of(const ct_bundle_file *file);
CT_API void ct_bundle_file_close(ct_bundle_file *file);

/* ---- A system prompt from layered fragments ---- */

/* Folders, each of which may be NULL. docs/fragments.md has the rules. */
typedef struct ct_layers {
    const char *builtin, *local, *global, *project;
    /* These give the last three where they are NULL, and the variables' values. */
    const char *home, *workspace;
    const char *fragment; /* one on demand, such as "agent/plan-mode.md"; NULL for the prompt */
    const ct_options *options; /* makes each fragment a template; NULL for plain text */
    size_t size;               /* of this struct; it may be 0 */
    const char *subagent; /* the name of one, for its prompt in place of the main one; or NULL */
} ct_layers;

/* Each of the next three reads the folders anew, and leaves its notices in `ct_events`. `data` is
 * a mapping of further variables, or undefined. The run owns what they give. */

/* The prompt is then in `ct_output`. */
CT_API bool ct_compose(ct_run *run, const ct_layers *layers, ct_value data);
/* A bundle whose template "prompt" gives the same; NULL bytes on failure. */
CT_API ct_text ct_compose_bundle(ct_run *run, const ct_layers *layers, ct_value data);
/* A mapping for each number: `{number, layer, path, summary, empty, hides}`. */
CT_API ct_value ct_list_fragments(ct_run *run, const ct_layers *layers);

/* ---- Models' chat templates ---- */

/* Gives a configuration as `ct_chat_config` does. It reads a .jinja, a
 * tokenizer_config.json, a model's folder or a GGUF file. */
CT_API ct_value ct_read_chat_config(ct_run *run, const char *path);

/* ---- Chat APIs ---- */

/* For `ct_messages`: a picture under the root, as a data URL. */
CT_API ct_value ct_host_image_url(ct_run *run, ct_value path);

/* ---- For prompt authors ---- */

/* The HTML of a page that shows the last render or reply, which must have had spans on. */
CT_API ct_value ct_trace_page(ct_run *run, const char *title, bool is_reply);
/* The page for a run that has just failed: its error, beside the sources. `source` is that of the
 * template `title`, which is shown even if it did not compile; it may be empty. */
CT_API ct_value ct_failure_page(ct_run *run, const char *title, ct_text source);
/* Renders a template with each of two sets of data, to see how much a provider could cache. In the
 * mapping that it gives, `first` and `second` are the prompts' sizes in bytes, `shared` is the size
 * of their common start, and `parting` is where they begin to differ, or none. Unless `fixes_clock`
 * is set, the second render is a minute later. Afterwards the run is still a dry one, with spans on
 * and its clock fixed. */
CT_API ct_value ct_compare_prompts(ct_run *run, const ct_template *compiled, ct_value first_data,
                                   ct_value second_data, bool fixes_clock);

#ifdef __cplusplus
}
#endif

#endif
