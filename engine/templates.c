/* Getting templates: compiled from source, or found by name through the cache. */
#include "engine/engine.h"

#include "runtime/hash.h"
#include "runtime/map.h"

/* VariableScope can come from data, so a bucket keeps only its newest entries. */
enum {
    BUCKET_ENTRIES = 16,
    LOAD_STEPS = 1000
};

typedef struct CacheEntry {
    struct CacheEntry *older;
    Program *program;
    ct_options options;
    bool is_bundled;
    uint64_t version;
    char name[];
} CacheEntry;

ct_template *ct_compile_sized(ct_run *run, const char *name, const char *source, size_t length,
                              const ct_options *given, size_t size) {
    ct_options options;
    Program *program = ct_compile_source(run, name, (ct_text){source, length},
                                         copy_sized(&options, sizeof options, given, size));
    report_outcome(run);
    return program;
}

static void free_entries(ct_engine *engine, CacheEntry *entry) {
    while (entry) {
        CacheEntry *older = entry->older;
        ct_template_release(entry->program);
        heap_free(&engine->allocator, entry);
        entry = older;
    }
}

void ct_cache_clear(ct_engine *engine) {
    for (size_t i = 0; i < CACHE_BUCKETS; i++) {
        free_entries(engine, engine->cache.buckets[i]);
        engine->cache.buckets[i] = NULL;
    }
}

static bool same_options(const ct_options *left, const ct_options *right) {
    return left->dialect == right->dialect && left->stage == right->stage &&
           left->strict == right->strict && left->trim_blocks == right->trim_blocks &&
           left->lstrip_blocks == right->lstrip_blocks &&
           left->keep_trailing_newline == right->keep_trailing_newline &&
           left->autoescape == right->autoescape && left->unoptimized == right->unoptimized &&
           left->hooks == right->hooks;
}

/* The link to a name's entry, or the NULL that ends its bucket. Hold the lock. */
static CacheEntry **link_to(CacheEntry **link, const char *name, const ct_options *options) {
    while (*link && (strcmp((*link)->name, name) != 0 ||
                     (!(*link)->is_bundled && !same_options(&(*link)->options, options))))
        link = &(*link)->older;
    return link;
}

static CacheEntry **bucket_of(ct_engine *engine, const char *name) {
    return &engine->cache.buckets[hash_bytes(name, strlen(name), engine->seed) % CACHE_BUCKETS];
}

static Program *find_cached(ct_engine *engine, const char *name, const ct_options *options,
                            uint64_t version) {
    pthread_mutex_lock(&engine->cache.lock);
    const CacheEntry *entry = *link_to(bucket_of(engine, name), name, options);
    Program *program = entry && (entry->is_bundled || entry->version == version)
                           ? ct_program_retain(entry->program)
                           : NULL;
    pthread_mutex_unlock(&engine->cache.lock);
    return program;
}

/* Without memory for an entry, the template is simply not kept. */
static void remember(ct_engine *engine, const char *name, const CacheEntry *fields) {
    size_t name_size = strlen(name) + 1;
    CacheEntry *entry = heap_resize(&engine->allocator, NULL, sizeof *entry + name_size);
    if (!entry)
        return;
    *entry = *fields;
    memcpy(entry->name, name, name_size);
    ct_program_retain(entry->program);
    pthread_mutex_lock(&engine->cache.lock);
    CacheEntry **bucket = bucket_of(engine, name), **link = link_to(bucket, name, &entry->options);
    CacheEntry *stale = *link;
    if (stale) {
        *link = stale->older;
        stale->older = NULL;
    }
    entry->older = *bucket;
    *bucket = entry;
    for (int kept = 1; kept < BUCKET_ENTRIES && entry->older; kept++)
        entry = entry->older;
    free_entries(engine, entry->older);
    entry->older = NULL;
    pthread_mutex_unlock(&engine->cache.lock);
    free_entries(engine, stale);
}

bool ct_load_source(ct_run *run, const char *name, ct_source *source) {
    const ct_loader *loader = &run->engine->loader;
    *source = (ct_source){0};
    if (!loader->load || !loader->load(run, loader->data, name, source))
        ct_fail_as(run, CT_ERROR_NOT_FOUND, "the template '%s' was not found", name);
    source->label = source->label ? source->label : name;
    return !run->failed;
}

static Program *find_or_load(ct_run *run, const char *name, const ct_options *options) {
    ct_engine *engine = run->engine;
    const ct_loader *loader = &engine->loader;
    /* Asked first, so that a change during the load is seen next time. */
    CacheEntry entry = {.options = *options,
                        .version = loader->version ? loader->version(run, loader->data, name) : 0};
    if (run->failed || (entry.program = find_cached(engine, name, options, entry.version)))
        return entry.program;
    if (engine->bundle) {
        entry.program = ct_bundle_load(run, engine->bundle, name);
        entry.is_bundled = entry.program != NULL;
        run->failed =
            !entry.program && (run->failure.error.kind != CT_ERROR_NOT_FOUND || !loader->load);
    }
    ct_source source;
    if (!entry.program && !run->failed && ct_load_source(run, name, &source))
        entry.program = ct_compile_source(run, source.label, source.text,
                                          source.options ? source.options : options);
    if (entry.program)
        remember(engine, name, &entry);
    return entry.program;
}

/* A generated template has no settings to disagree with, but those that it joins together do. */
static bool check_bundled(ct_run *run, const Program *program, const ct_options *options) {
    if (!program->options.generated)
        return ct_check_settings(run, program, options);
    ct_items names = ct_items_of(run, ct_included_names(run, program));
    for (size_t i = 0; i < names.count && !run->failed; i++) {
        const char *name = ct_to_cstring(run, names.values[i]);
        Program *part = name ? find_or_load(run, name, options) : NULL;
        if (part && part->is_bundled)
            ct_check_settings(run, part, options);
        ct_program_release(part);
    }
    return !run->failed;
}

static Program *get_template(ct_run *run, const char *name, const ct_options *options) {
    Program *program = find_or_load(run, name, options);
    if (program && program->is_bundled && !check_bundled(run, program, options)) {
        ct_program_release(program);
        return NULL;
    }
    return program;
}

Program *ct_find_template(ct_run *run, const char *name, const Program *top) {
    return get_template(run, name, &top->options);
}

ct_template *ct_get_template_sized(ct_run *run, const char *name, const ct_options *given,
                                   size_t size) {
    ct_options options;
    size_t position = arena_position(&run->arena);
    Program *program = get_template(run, name, copy_sized(&options, sizeof options, given, size));
    /* During a render, what the loader made is the render's to free. */
    if (!run->active)
        ct_arena_rewind(run, position);
    report_outcome(run);
    return program;
}

void ct_template_release(ct_template *compiled) {
    ct_program_release(compiled);
}

static void release(void *program) {
    ct_template_release(program);
}

const ct_template *ct_find_included(ct_run *run, ct_value name) {
    static const ct_class template_class = {.name = "Template"};
    const Program *known = ct_self(ct_item(run, run->templates, name), &template_class);
    if (known)
        return known;
    const char *path = spend(run, LOAD_STEPS) ? ct_to_cstring(run, name) : NULL;
    ct_options options = run->options;
    options.autoescape = run->escapes_by_default;
    Program *program = path ? get_template(run, path, &options) : NULL;
    if (!program || !ct_defer(run, release, program))
        return NULL;
    return ct_remember(run, &run->templates, name, ct_object(run, &template_class, program))
               ? program
               : NULL;
}
