/* Cantrip's tools for prompt authors: what a template needs, where each byte of its output came
 * from, and where its time goes. */
#ifndef CANTRIP_TOOLS_H
#define CANTRIP_TOOLS_H

#include "cantrip_agent.h"
#include "cantrip_values.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Studies a template without running it, following its includes through the engine's loader. The
 * run owns the result, a mapping that docs/authoring.md describes: `name`, `inputs`, `optional`,
 * `nodes`, `reads`, `writes`, `spells`, `commands`, `needs`, `includes`, `missing`, `errors` and
 * `warnings`.
 *
 * `data` and `state` are mappings to look for what it reads in, or undefined. A template's faults
 * are `errors`; the call itself fails only at a limit, or without memory. */
CT_API ct_value ct_check_sized(ct_run *run, const char *name, ct_text source,
                               const ct_options *options, size_t size, ct_value data,
                               ct_value state);
static inline ct_value ct_check(ct_run *run, const char *name, ct_text source,
                                const ct_options *options, ct_value data, ct_value state) {
    return ct_check_sized(run, name, source, options, sizeof *options, data, state);
}

/* Parses a template, and gives a mapping: `variables` has the names that it may look up in its
 * data, and `templates` those that it extends, includes and imports, with none for each that is not
 * constant. */
CT_API ct_value ct_outline_sized(ct_run *run, const char *name, ct_text source,
                                 const ct_options *options, size_t size);
static inline ct_value ct_outline(ct_run *run, const char *name, ct_text source,
                                  const ct_options *options) {
    return ct_outline_sized(run, name, source, options, sizeof *options);
}

/* A list of what a source defines, even if it has errors. Each has a `name`; its `line` and
 * `column`; its `kind`, which is variable, parameter, macro, block, module, import or parent; the
 * `start` and `end` of its statement; and `scope_end`. Offsets are in bytes, with LF for each line
 * break. A variable has the `path` that it was read from, a macro its `parameters`, and an import
 * its `template` and `original`. */
CT_API ct_value ct_definitions_sized(ct_run *run, const char *name, ct_text source,
                                     const ct_options *options, size_t size);
static inline ct_value ct_definitions(ct_run *run, const char *name, ct_text source,
                                      const ct_options *options) {
    return ct_definitions_sized(run, name, source, options, sizeof *options);
}

/* Makes the run's renders note where each byte comes from. It costs nothing when off. */
CT_API void ct_set_spans(ct_run *run, bool on);
/* Covers the last render's `text` with mappings `{start, end, origin, line, column, template,
 * generation}`. The offsets are in bytes; `origin` is "template", "data" or "reply". The run owns
 * them. */
CT_API ct_value ct_spans(ct_run *run);
/* The sources of the templates in those spans, by name: all but the bundled and the encrypted. */
CT_API ct_value ct_span_sources(ct_run *run);
/* What the last render or reply changed in the state, as mappings `{operation, path, value}`. */
CT_API ct_value ct_changes(ct_run *run);

/* Where a render is now, for a signal handler that samples it. */
typedef struct ct_probe {
    const char *volatile name; /* lasts as long as its template */
    volatile uint32_t line;
} ct_probe;

/* The probe must outlive the run's renders; NULL takes it off. */
CT_API void ct_set_probe(ct_run *run, ct_probe *probe);

#ifdef __cplusplus
}
#endif

#endif
