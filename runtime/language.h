/* Where the runtime hands over to a binding's language: see cantrip_language.h. */
#ifndef CT_RUNTIME_LANGUAGE_H
#define CT_RUNTIME_LANGUAGE_H

#include "runtime/run.h"

/* The JavaScript package sets neither a language nor hooks, so its build leaves out that code. */
#ifdef CT_WITHOUT_LANGUAGES
static const bool is_built_with_languages = false;
#else
static const bool is_built_with_languages = true;
#endif

static inline bool has_language(const ct_run *run) {
    return is_built_with_languages && UNLIKELY(run->language != NULL);
}

static inline bool is_foreign(ct_value value) {
    return is_built_with_languages && has_protocol(value, CT_FOREIGN);
}

/* Whether the language, and not the engine, reaches into this value. */
static inline bool defers_access(const ct_run *run, ct_value owner) {
    return has_language(run) && (is_foreign(owner) || run->language->guards_access);
}

/* What a template gets for a member that the engine did not find, and has `missing` for. */
static inline ct_value fall_back(ct_run *run, ct_value owner, ct_value key, ct_access how,
                                 ct_value missing) {
    if (!has_language(run))
        return missing;
    return run->language->fall_back(run, owner, key, how, missing);
}

/* The value, or the language's own kind of undefined value in place of the engine's. */
static inline ct_value as_language_has_it(ct_run *run, ct_value value) {
    if (!has_language(run) || !is_undefined(value))
        return value;
    return run->language->undefined(run, value);
}

static inline uint64_t hash_by_language(ct_run *run, ct_value key) {
    spend(run, 4);
    return run->language->hash(run, key);
}

/* The result of a comparison with a foreign object, which need not be a boolean. */
ct_value ct_compare_foreign(ct_run *run, Comparison comparison, ct_value left, ct_value right);
/* The value after a trip through the language, which makes a mapping's view its own object. */
ct_value ct_foreign_form(ct_run *run, ct_value value);
/* Releases the references that were recorded after this position of the arena. */
void ct_release_holds(ct_run *run, size_t position);

#endif
