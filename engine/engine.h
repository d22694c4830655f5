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

void ct_cache_clear(ct_engine *engine);
/* Finds a template for a render in progress: see `find_template` in run.h. */
const ct_template *ct_find_included(ct_run *run, ct_value name);

#endif
