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

/* Finds where a source uses the name `wanted` for a variable, a macro or a block. It gives a
 * mapping:
 *
 * - `mentions` has, for each place, its `start` in bytes, whether it `defines` the name, and a
 *   string as its `symbol`, which is the same for places that mean one thing. That is "top" for the
 *   top level and the data, and "block" for a block. If it is a symbol of another template, as in
 *   `module.name`, the mention has that `template`.
 * - `loads` has, for each `template` that is loaded, the `symbol` that it shares with it, and
 *   `how`: by its "context", by an "import" of the name, or as it "extends" it.
 * - `reads_context` says whether it may take the name from its data or its includer.
 * - `has_errors` says whether parts of it could not be parsed. */
CT_API ct_value ct_references_sized(ct_run *run, const char *name, ct_text source,
                                    const ct_options *options, size_t size, ct_value wanted);
static inline ct_value ct_references(ct_run *run, const char *name, ct_text source,
                                     const ct_options *options, ct_value wanted) {
    return ct_references_sized(run, name, source, options, sizeof *options, wanted);
}

/* ---- Releases ---- */

/* The label that a bundle was given, or NULL. It lasts as long as the bundle. */
CT_API const char *ct_bundle_label(const ct_bundle *bundle);
/* A list with a mapping for each template, as a prompt's result has it under `template`: its
 * `name`, a `hash` of it and of all that it includes by a constant name, and any `label`. This host
 * need not have what the templates need. The hash is none for one that it cannot decrypt. */
CT_API ct_value ct_describe_bundle(ct_run *run, const ct_bundle *bundle);

/* Collects templates for a bundle, each with what it includes. */
typedef struct ct_packer ct_packer;

/* The run owns it; NULL on failure. Like a builder, these calls leave the run failed. */
CT_API ct_packer *ct_packer_new(ct_run *run);
/* Adds a copy of a template under `name`, and of each that it includes by a constant name. `run`
 * finds those, and passes over any that do not exist. It may belong to another engine than the
 * packer's run does. Two templates with one name are an error. */
CT_API bool ct_packer_add(ct_run *run, ct_packer *packer, const char *name,
                          const ct_template *compiled);
/* Adds all templates of a bundle, as they are, and gives a list of their names. */
CT_API ct_value ct_packer_merge(ct_packer *packer, const ct_bundle *bundle);
/* Ends the packer, and gives the bundle's bytes, which its run owns; they are NULL on failure.
 * `label` names the release, and may be NULL. */
CT_API ct_text ct_packer_finish(ct_packer *packer, const char *label);

/* ---- Branches that tests leave out ---- */

typedef struct ct_branches ct_branches;

/* An empty record of what has run, which the run owns; NULL on failure. */
CT_API ct_branches *ct_branches_new(ct_run *run);
/* Call `ct_watch_branches` before each render, and `ct_note_branches` after it. `run` is the run
 * that renders, which must not be the one that owns the record. Watching turns its spans on, and
 * replaces any ct_probe that it had. */
CT_API void ct_watch_branches(ct_run *run, ct_branches *branches);
CT_API void ct_note_branches(ct_run *run, ct_branches *branches);
/* The code that none of those renders ran, in the templates that they used. It is a list of
 * mappings
 * `{template, line, last_line}`. */
CT_API ct_value ct_untaken_branches(ct_branches *branches);

/* ---- Where the output and the time come from ---- */

/* Makes the run's renders note where each byte comes from. It costs nothing when off. */
CT_API void ct_set_spans(ct_run *run, bool on);
/* Divides the last render's `text` into spans, and gives them as a list of mappings `{start, end,
 * origin, line, column, template, generation}`. The offsets are in bytes; `origin` is "template",
 * "data" or "reply". The run owns them. */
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
