/* Source that may be encrypted. The host decrypts it; here the clear text is kept out of bundles,
 * listings and errors. */
#include "engine/engine.h"

#include "compiler/compiler.h"

void ct_set_source_hook(ct_engine *engine, ct_source_hook *hook, void *data) {
    ct_cache_clear(engine);
    engine->decrypt = hook;
    engine->decrypt_data = data;
}

ct_options ct_options_of_dialect(ct_dialect dialect) {
    return ct_effective_options(&(ct_options){.dialect = dialect});
}

ct_text ct_ciphertext_of(ct_text source, const ct_options *options) {
    const size_t prefix_size = sizeof CT_ENCRYPTED_PREFIX - 1;
    if (options->dialect != CT_DIALECT_AGENT && options->dialect != CT_DIALECT_SPELL)
        return (ct_text){0};
    size_t at = source.length >= 3 && memcmp(source.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (at < source.length && (uint8_t)source.bytes[at] <= ' ')
        at++;
    if (source.length - at < prefix_size ||
        memcmp(source.bytes + at, CT_ENCRYPTED_PREFIX, prefix_size) != 0)
        return (ct_text){0};
    return (ct_text){source.bytes + at + prefix_size, source.length - at - prefix_size};
}

static ct_text decrypt(ct_run *run, ct_text ciphertext) {
    const ct_engine *engine = run->engine;
    if (ciphertext.length > run->limits.source)
        ct_fail_limit(run, "the size of the template passes", run->limits.source, "source");
    ct_text clear = engine->decrypt && !run->failed
                        ? engine->decrypt(run, engine->decrypt_data, ciphertext)
                        : (ct_text){0};
    if (!clear.bytes)
        ct_fail_as(run, CT_ERROR_DATA,
                   "the template is encrypted, and this host cannot decrypt it");
    return clear;
}

/* The same program, which keeps its options and its ciphertext where the clear source was. */
static Program *with_ciphertext(ct_run *run, const Program *clear, ct_text ciphertext) {
    size_t size = ENCRYPTED_HEADER_SIZE + ciphertext.length;
    char *ciphertext_section = allocate(run, size);
    if (!ciphertext_section)
        return NULL;
    memcpy(mempcpy(ciphertext_section, &clear->header, ENCRYPTED_HEADER_SIZE), ciphertext.bytes,
           ciphertext.length);
    Program *program =
        ct_program_load(run, clear->name, clear->section, (ct_text){ciphertext_section, size});
    if (program) {
        program->ciphertext_section = program->source;
        program->source.length = 0;
    }
    return program;
}

Program *ct_compile_encrypted(ct_run *run, const char *name, ct_text ciphertext,
                              const ct_options *options) {
    ct_text source = decrypt(run, ciphertext);
    if (run->failed)
        return NULL;
    Program *clear = ct_compile_template(run, name, source, options);
    Program *program = clear ? with_ciphertext(run, clear, ciphertext) : NULL;
    ct_template_release(clear);
    if (!program)
        ct_error_conceal(run);
    return program;
}

Program *ct_compile_source(ct_run *run, const char *name, ct_text source,
                           const ct_options *options) {
    ct_text ciphertext = ct_ciphertext_of(source, options);
    if (!ciphertext.bytes) {
        Program *program = ct_compile_template(run, name, source, options);
        if (program)
            program->delimiters = ct_delimiters_of(run->engine, options->dialect);
        return program;
    }
    Checkpoint checkpoint = checkpoint_open(run);
    Program *program = ct_compile_encrypted(run, name, ciphertext, options);
    checkpoint_release(run, checkpoint);
    if (!program)
        ct_fail_in(run, name, (ct_text){0}, 0);
    return program;
}
