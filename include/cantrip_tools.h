/* Cantrip's tools for prompt authors: what a template needs, where each byte of its output came
 * from, and where its time goes. */
#ifndef CANTRIP_TOOLS_H
#define CANTRIP_TOOLS_H

#include "cantrip_agent.h"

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
