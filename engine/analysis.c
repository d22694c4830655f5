/* The public calls that study a source without running it. */
#include "engine/engine.h"

#include "compiler/analysis/check.h"

static bool check_encrypted(ct_run *run, const char *name, ct_text source,
                            const ct_options *options) {
    bool is_encrypted = ct_ciphertext_of(source, options).bytes;
    if (is_encrypted)
        ct_template_release(ct_compile_source(run, name, source, options));
    return is_encrypted;
}

ct_value ct_check_sized(ct_run *run, const char *name, ct_text source, const ct_options *given,
                        size_t size, ct_value data, ct_value state) {
    static const SourceReader reader = {ct_load_source, check_encrypted};
    ct_options options;
    return ct_check_template(run, &reader, name, source,
                             copy_sized(&options, sizeof options, given, size), data, state);
}

ct_value ct_outline_sized(ct_run *run, const char *name, ct_text source, const ct_options *given,
                          size_t size) {
    ct_options options;
    return ct_outline_source(run, name, source, copy_sized(&options, sizeof options, given, size));
}

ct_value ct_definitions_sized(ct_run *run, const char *name, ct_text source,
                              const ct_options *given, size_t size) {
    ct_options options;
    return ct_find_definitions(run, name, source,
                               copy_sized(&options, sizeof options, given, size));
}

ct_value ct_references_sized(ct_run *run, const char *name, ct_text source, const ct_options *given,
                             size_t size, ct_value wanted) {
    ct_options options;
    return ct_find_references(run, name, source, copy_sized(&options, sizeof options, given, size),
                              wanted);
}
