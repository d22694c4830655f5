/* Values that outlive runs, and that many versions of a state share.
 *
 * A tree is a ct_value: a scalar, or an object that reads as a list or a mapping. Its parts count
 * their users. Changing a tree first copies each part on the way that has another user, so every
 * other tree stays as it was, and any thread may go on reading those. A change or a look-up takes
 * time that is logarithmic in the size of the containers on its path. */
#ifndef CT_AGENT_STATE_STORES_TREE_H
#define CT_AGENT_STATE_STORES_TREE_H

#include "cantrip_agent.h"
#include "runtime/access.h"

/* What one series of changes needs. Its functions fail by failing the run. */
typedef struct TreeWriter {
    ct_run *run;
    const ct_allocator *allocator;
    /* The long string that was stored last, and its copy. A reply's text is stored three times in a
     * row, and is then kept once. */
    ct_value last_text, last_copy;
} TreeWriter;

/* Ends the series. */
void ct_tree_close_writer(TreeWriter *writer);

/* Counts one more user of a tree, or one fewer. */
ct_value ct_tree_share(ct_value tree);
void ct_tree_release(const ct_allocator *allocator, ct_value tree);

/* A container's member; undefined if it has none, or if `tree` is no container. */
ct_value ct_tree_get(ct_value tree, ct_value key);
/* The number of a container's members; 0 for any other value. */
int64_t ct_tree_count(ct_value tree);

/* Makes a change to the tree in `*root`, which may be none. After a failure, the tree is fit only
 * to be released. */
bool ct_tree_change(TreeWriter *writer, ct_value *root, const ct_delta *change);

#endif
