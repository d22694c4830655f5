/* Noticing that a run has set a variable from a value which another run has changed since.
 *
 * A run notes each variable that it reads. When it sets one of those, the log keeps a fingerprint
 * of the value that is replaced. At the commit, the variable must still have that value. */
#ifndef CT_AGENT_STATE_CONFLICTS_H
#define CT_AGENT_STATE_CONFLICTS_H

#include "runtime/access.h"

/* Where a reader is, on the way from the state's root to a variable. */
typedef struct Trail {
    uint64_t path;   /* a hash of the keys so far */
    unsigned levels; /* how many more keys lead to a variable; 0 if none lies this way */
} Trail;

static inline bool holds_variables(Trail trail) {
    return trail.levels == 1;
}

/* The trail at a top-level key. */
Trail ct_start_trail(ct_value key);
/* The trail one key further. If that key names a variable, the variable is noted as read. */
Trail ct_follow_trail(ct_run *run, Trail trail, ct_value key);
/* Notes that all variables which the trail leads to were read, or were seen to be missing. */
void ct_note_all_read(ct_run *run, Trail trail);

/* How many keys at the start of a path name a variable that the run has read; 0 if none do. */
size_t ct_find_read_variable(ct_run *run, ct_items path);

#endif
