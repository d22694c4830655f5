/* The one way from a run to the agent language, which a build may leave out.
 *
 * The runtime, the VM and the engine know nothing of states, commands or messages. Where a template
 * needs them, they call one of these functions. ext/agent/agent.c has the implementation. */
#ifndef CT_RUNTIME_EXTENSION_H
#define CT_RUNTIME_EXTENSION_H

#include "runtime/run.h"

typedef struct ExtensionType {
    size_t size; /* of what it keeps for each run, which starts with an Extension */
    bool (*add_rows)(Registry *registry, const ct_allocator *allocator);
    /* Starts a render. False if the template must not run, since the result is known already. */
    bool (*begin)(ct_run *run, const ct_template *compiled);
    /* These two are called only at the output stage, or if `has_state`. The first follows a
     * template that has run or failed, and may run it again. The second ends every render, and
     * drops the effects of one that failed. */
    void (*rendered)(ct_run *run, const ct_template *compiled, ct_value data);
    void (*commit)(ct_run *run);
    void (*reset)(ct_run *run);
    /* Asks the host whether the run must stop. */
    bool (*is_interrupted)(ct_run *run);

    /* For cantrip_front.h. The first takes the settings that the engine does not know. The second
     * is called just before a prompt's commit, and the third for any result. */
    bool (*configure)(ct_run *run, ct_value settings);
    void (*prepare_result)(ct_run *run);
    void (*add_to_result)(ct_run *run, ct_value result);

    /* Calls a spell. `written` has a bit for each argument that is a constant of the template. */
    ct_value (*cast)(ct_run *run, const Binding *spell, const ct_arguments *arguments,
                     unsigned written);
    /* These bracket a block whose output is a section: see Mark. The first gives its number. */
    ct_value (*begin_section)(ct_run *run, ct_value header);
    bool (*end_section)(ct_run *run, ct_value number, size_t start);
    /* As `ct_notice` and `ct_missing`. */
    bool (*notice)(ct_run *run, const char *format, ...) CT_PRINTF(2);
    ct_value (*missing)(ct_run *run, const char *format, ...) CT_PRINTF(2);
} ExtensionType;

struct Extension {
    const ExtensionType *type;
    bool has_state; /* this render was given a state, or has had effects */
};

/* NULL, with the run failed, in a build without the agent language. */
static inline const ExtensionType *extension_of(ct_run *run) {
    if (!run->extension)
        ct_fail(run, "this build has no agent language; use the jinja or the chat dialect");
    return run->extension ? run->extension->type : NULL;
}

#endif
