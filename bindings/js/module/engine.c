/* Engines, and what needs no state: compiling, rendering, bundles and `check`. */
#include <ctype.h>
#include <stdlib.h>

#include "bindings/js/module/module.h"

/* ---- Engines ---- */

/* JavaScript's users write a setting's key in camel case. */
static ct_setting_name name_setting(const char *setting) {
    ct_setting_name name = {{0}};
    for (size_t length = 0; *setting && length + 1 < sizeof name.text; setting++) {
        bool starts_word = *setting == '_' && setting[1];
        name.text[length++] = (char)(starts_word ? toupper(*++setting) : *setting);
    }
    return name;
}

EXPORT(free_engine) void js_free_engine(Engine *engine) {
    ct_bundle_free(engine->bundle);
    ct_run_free(engine->keeper);
    ct_engine_free(engine->engine);
    free(engine);
}

EXPORT(new_engine) Engine *js_new_engine(void) {
    Engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    engine->engine = ct_engine_new(NULL);
    if (engine->engine && js_define_absent(engine->engine)) {
        ct_set_setting_namer(engine->engine, name_setting);
        engine->keeper = ct_run_new(engine->engine);
    }
    if (!engine->keeper) {
        js_free_engine(engine);
        return NULL;
    }
    engine->limits = *ct_run_limits(engine->keeper);
    return engine;
}

/* A copy of a string's bytes, with a NUL after them, that lasts as long as the engine. NULL if the
 * value is no string. */
static const char *keep(Session *session, ct_value string) {
    if (!ct_is_string(string))
        return NULL;
    ct_text text = ct_text_of(string);
    char *copy = ct_allocate(session->engine->keeper, text.length + 1);
    if (!copy) {
        ct_fail_as(session->run, CT_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    copy[text.length] = '\0';
    return memcpy(copy, text.bytes, text.length);
}

/* The arguments are the options of templates, and the settings of runs. */
OPERATION(configure_engine) {
    Engine *engine = session->engine;
    if (!ct_read_options(run, args[0], &engine->options) || !ct_configure(run, args[1]))
        return ct_bare(CT_FAILED);
    engine->limits = *ct_run_limits(run);
    return ct_none();
}

static ct_value apply_function(ct_run *run, void *index, ct_value positional, ct_value named) {
    return js_call(run, (int32_t)(intptr_t)index, positional, named);
}

/* The arguments are the role, the name and the function's index; then a tool's summary and schema.
 */
OPERATION(define_function) {
    ct_host_function *function = ct_allocate(session->engine->keeper, sizeof *function);
    if (function)
        *function = (ct_host_function){.role = (ct_role)args[0].as.integer,
                                       .name = keep(session, args[1]),
                                       .apply = apply_function,
                                       .self = js_pointer(args[2]),
                                       .summary = keep(session, args[3]),
                                       .schema = keep(session, args[4])};
    if (!function || ct_has_failed(run) || !ct_define_function(session->engine->engine, function))
        return ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    return ct_none();
}

/* ---- Where templates come from ---- */

static ct_value ask_loader(ct_run *run, void *index, const char *name) {
    ct_value arguments = ct_list(run);
    ct_append(run, arguments, ct_cstring(run, name));
    return apply_function(run, index, arguments, ct_undefined());
}

static bool load_source(ct_run *run, void *index, const char *name, ct_source *source) {
    ct_value text = ask_loader(run, index, name);
    if (ct_is_string(text))
        source->text = ct_text_of(text);
    return ct_is_string(text);
}

/* A template's version is the FNV hash of its source. */
static uint64_t source_version(ct_run *run, void *index, const char *name) {
    ct_source source = {.text = {"", 0}};
    uint64_t hash = load_source(run, index, name, &source) ? 0xcbf29ce484222325 : 0;
    for (size_t i = 0; i < source.text.length; i++)
        hash = (hash ^ (uint8_t)source.text.bytes[i]) * 0x100000001b3;
    return hash;
}

OPERATION(set_loader) {
    ct_loader loader = {load_source, source_version, js_pointer(args[0])};
    ct_set_loader(session->engine->engine, &loader);
    return ct_none();
}

OPERATION(set_bundle) {
    Engine *engine = session->engine;
    const char *bytes = keep(session, args[0]);
    if (bytes)
        engine->bundle = ct_bundle_open_bytes(run, "the bundle", bytes, ct_text_of(args[0]).length);
    ct_set_bundle(engine->engine, engine->bundle);
    return js_outcome(engine->bundle);
}

OPERATION(bundle_names) {
    return session->engine->bundle ? ct_bundle_names(run, session->engine->bundle) : ct_list(run);
}

/* ---- Templates ---- */

/* Without a source, the template is looked for by its name. */
OPERATION(compile) {
    const ct_options *options = &session->engine->options;
    const char *name = ct_to_cstring(run, args[0]);
    ct_text source = ct_text_of(args[1]);
    if (!name)
        return ct_bare(CT_FAILED);
    if (ct_is_string(args[1]))
        return js_handle(ct_compile(run, name, source.bytes, source.length, options));
    return js_handle(ct_get_template(run, name, options));
}

EXPORT(free_template) void js_free_template(ct_template *compiled) {
    ct_template_release(compiled);
}

/* Gives the text; or, if there are events, a mapping of `text` and `events`. */
OPERATION(render) {
    ct_run_setup(run)->is_stateless = true;
    if (!ct_render(run, js_pointer(args[0]), args[1]))
        return ct_bare(CT_FAILED);
    if (ct_length(run, ct_events(run)) > 0)
        return ct_result(run);
    return ct_borrow_text(ct_output(run, CT_TEXT));
}

/* Takes a mapping from names to templates, and a label. It gives the `start` and the `length` of
 * the bundle's bytes. */
OPERATION(pack) {
    ct_entries named = ct_entries_of(run, args[0]);
    const char *label = ct_is_given(args[1]) ? ct_to_cstring(run, args[1]) : NULL;
    ct_packer *packer = ct_packer_new(run);
    for (size_t i = 0; i < named.count; i++) {
        const char *name = ct_to_cstring(run, named.values[i].key);
        if (!ct_has_failed(run))
            ct_packer_add(run, packer, name, js_pointer(named.values[i].value));
    }
    if (ct_has_failed(run))
        return ct_bare(CT_FAILED);
    ct_text bytes = ct_packer_finish(packer, label);
    return CT_RECORD_OF(run, "start", js_handle(bytes.bytes), "length",
                        ct_integer((int64_t)bytes.length));
}

OPERATION(disassemble) {
    return ct_disassemble(run, js_pointer(args[0]));
}

/* The arguments are the name, the source, the data and the state. */
OPERATION(check) {
    const char *name = ct_to_cstring(run, args[0]);
    if (!name)
        return ct_bare(CT_FAILED);
    return ct_check(run, name, ct_text_of(args[1]), &session->engine->options, args[2], args[3]);
}
