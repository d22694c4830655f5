/* The agent language: what it keeps for each run, and how its runs begin and end. */
#ifndef CT_AGENT_AGENT_H
#define CT_AGENT_AGENT_H

#include "cantrip_tools.h"
#include "runtime/extension.h"

typedef struct Agent {
    Extension extension;
    ct_setup setup;
    struct Effects *effects; /* of the last render: see state/state.h. NULL until it has one. */
    struct Reply *reply;     /* the one being processed; NULL in a template */
    struct Fitting *fitting; /* while a prompt with a budget renders: see conversation/optional.c */
    const char *kind; /* of run, such as "prompt" or "reply"; each kind has its own run ids */
    ct_value offered; /* during a reply, what `ct_recall_offer` gave; else undefined */
    const ct_template *compiled; /* the one rendered last; NULL for any other work */
    struct ct_wait *wait;        /* NULL if the run may block */
} Agent;

static inline Agent *agent_of(const ct_run *run) {
    return (Agent *)run->extension;
}
static inline const ct_setup *setup_of(const ct_run *run) {
    return &agent_of(run)->setup;
}

/* Starts work other than a render, such as a reply. `ct_commit` ends it. False if the run is busy.
 */
bool ct_begin_work(ct_run *run, const char *kind);

/* `ct_transact` with no limit on steps, for work that the size of the state bounds. */
bool ct_transact_freely(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data);

/* ---- spell.c ---- */

/* Whether the current node may cast a spell at the output stage; if not, the run fails. */
bool ct_may_cast(ct_run *run, const Binding *spell, ct_value key);
/* Checks a spell's grants and calls it, with named arguments alone. The result may be CT_WRITTEN.
 */
ct_value ct_cast(ct_run *run, const Binding *spell, const ct_arguments *arguments,
                 unsigned written);

extern const ExtensionType ct_agent_extension;

#endif
