/* Engines and runs. */
#include "engine/engine.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/scan.h"
#include "stdlib/library.h"

const char *ct_version(void) {
    return CT_VERSION;
}

static void *system_resize(void *data, void *block, size_t size) {
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

ct_engine *ct_engine_open(const ct_allocator *allocator, const ExtensionType *extension) {
    static const ct_allocator system_allocator = {system_resize, NULL};
    allocator = allocator ? allocator : &system_allocator;
    ct_engine *engine = heap_resize(allocator, NULL, sizeof *engine);
    if (!engine)
        return NULL;
    *engine = (ct_engine){
        .allocator = *allocator, .extension = extension, .cache.lock = PTHREAD_MUTEX_INITIALIZER};
    if (getentropy(&engine->seed, sizeof engine->seed) == 0 &&
        ct_add_tables(&engine->registry, allocator, ct_string_tables) &&
        ct_add_tables(&engine->registry, allocator, ct_jinja_tables) &&
        (!extension || extension->add_rows(&engine->registry, allocator)))
        return engine;
    ct_engine_free(engine);
    return NULL;
}

void ct_engine_free(ct_engine *engine) {
    if (!engine)
        return;
    ct_allocator allocator = engine->allocator;
    ct_cache_clear(engine);
    ct_registry_free(&engine->registry, &allocator);
    pthread_mutex_destroy(&engine->cache.lock);
    heap_free(&allocator, engine);
}

bool ct_define_sized(ct_engine *engine, const ct_intrinsic *rows, size_t count, size_t row_size) {
    ct_cache_clear(engine);
    return ct_registry_add(&engine->registry, &engine->allocator, rows, count, row_size, false);
}

void ct_set_loader_sized(ct_engine *engine, const ct_loader *loader, size_t size) {
    ct_cache_clear(engine);
    copy_sized(&engine->loader, sizeof engine->loader, loader, size);
}

void ct_set_bundle(ct_engine *engine, const ct_bundle *bundle) {
    ct_cache_clear(engine);
    engine->bundle = bundle;
}

void ct_set_setting_namer(ct_engine *engine, ct_setting_namer *namer) {
    engine->setting_namer = namer;
}

ct_run *ct_run_new(ct_engine *engine) {
    const ExtensionType *extension = engine->extension;
    ct_run *run = ct_run_open(&engine->allocator, engine->seed);
    if (!run)
        return NULL;
    run->engine = engine;
    run->registry = &engine->registry;
    run->syntax = &engine->syntax;
    run->setting_namer = engine->setting_namer;
    run->find_template = ct_find_included;
    run->compile_encrypted = ct_compile_encrypted;
    if (!extension)
        return run;
    if (!(run->extension = heap_resize(&engine->allocator, NULL, extension->size))) {
        ct_run_close(run);
        return NULL;
    }
    memset(run->extension, 0, extension->size);
    run->extension->type = extension;
    return run;
}

void ct_run_free(ct_run *run) {
    if (run)
        ct_run_close(run);
}

bool ct_set_syntax_sized(ct_engine *engine, const ct_syntax *given, size_t size) {
    static const char *const usual[] = {"{%", "%}", "{{", "}}", "{#", "#}", NULL, NULL, "\n"};
    ct_syntax syntax;
    copy_sized(&syntax, sizeof syntax, given, size);
    const char **fields[] = {&syntax.block_start,    &syntax.block_end,     &syntax.variable_start,
                             &syntax.variable_end,   &syntax.comment_start, &syntax.comment_end,
                             &syntax.line_statement, &syntax.line_comment,  &syntax.newline};
    bool is_usual = true;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        size_t length = *fields[i] ? strlen(*fields[i]) : 1;
        if (length == 0 || (*fields[i] && ct_scan_utf8(*fields[i], length) < length))
            return false;
        is_usual &= !*fields[i] || (usual[i] && strcmp(*fields[i], usual[i]) == 0);
        *fields[i] = *fields[i] ? *fields[i] : usual[i];
    }
    if (strcmp(syntax.block_start, syntax.variable_start) == 0 ||
        strcmp(syntax.block_start, syntax.comment_start) == 0 ||
        strcmp(syntax.variable_start, syntax.comment_start) == 0)
        return false;
    engine->syntax = is_usual ? (ct_syntax){0} : syntax;
    return true;
}

const ct_options *ct_running_options(const ct_run *run) {
    return &run->options;
}

ct_engine *ct_engine_of(const ct_run *run) {
    return run->engine;
}

void ct_each_intrinsic(const ct_engine *engine, ct_dialect dialect,
                       void (*visit)(void *data, const ct_intrinsic *row), void *data) {
    const Registry *registry = &engine->registry;
    for (size_t i = 0; i < REGISTRY_BUCKETS; i++)
        for (const Binding *binding = registry->buckets[i]; binding; binding = binding->older)
            if (ct_is_visible(registry, binding, dialect) && !has_form(binding, CT_FORM_INTERNAL))
                visit(data, binding->row);
}
