/* The engine: what the runs of one host share. */
#ifndef CT_ENGINE_ENGINE_H
#define CT_ENGINE_ENGINE_H

#include <pthread.h>

#include "cantrip_tools.h"
#include "runtime/extension.h"
#include "vm/program.h"

enum {
    CACHE_BUCKETS = 512
};

typedef struct Cache {
    pthread_mutex_t lock;
    struct CacheEntry *buckets[CACHE_BUCKETS];
} Cache;

struct ct_engine {
    Registry registry;
    ct_allocator allocator;
    const ExtensionType *extension; /* NULL in a build without the agent language */
    uint64_t seed;
    ct_loader loader;
    ct_syntax syntax;
    ct_setting_namer *setting_namer;
    ct_source_hook *decrypt;
    void *decrypt_data;
    const ct_bundle *bundle;
    Cache cache;
};

/* `ct_engine_new`, with the extension that the build has. */
ct_engine *ct_engine_open(const ct_allocator *allocator, const ExtensionType *extension);

/* What follows the prefix of an encrypted template; NULL bytes for any other. */
ct_text ct_ciphertext_of(ct_text source, const ct_options *options);
/* Compiles a template that may be encrypted; what follows the prefix of one that is. */
Program *ct_compile_source(ct_run *run, const char *name, ct_text source,
                           const ct_options *options);
Program *ct_compile_encrypted(ct_run *run, const char *name, ct_text ciphertext,
                              const ct_options *options);

/* Asks the loader; false on failure. */
bool ct_load_source(ct_run *run, const char *name, ct_source *source);

/* The options that a template of this dialect has if it asks for none. */
ct_options ct_options_of_dialect(ct_dialect dialect);
/* The hash that stands for the engine's ct_syntax in a template of this dialect. */
uint32_t ct_delimiters_of(const ct_engine *engine, ct_dialect dialect);
/* Fails the run if a bundle's template was compiled with other settings than are asked for. */
bool ct_check_settings(ct_run *run, const Program *bundled, const ct_options *asked);

/* Finds a template that `top` includes, directly or not; NULL on failure. The caller releases it.
 */
Program *ct_find_template(ct_run *run, const char *name, const Program *top);
/* A list of the constant names that a template includes, imports or extends. */
ct_value ct_included_names(ct_run *run, const Program *program);
/* The `name`, `hash` and `label` of the template that the run has just rendered. */
ct_value ct_identify_rendered(ct_run *run, const Program *compiled);

void ct_cache_clear(ct_engine *engine);
/* Finds a template for a render in progress: see `find_template` in run.h. */
const ct_template *ct_find_included(ct_run *run, ct_value name);

#endif
