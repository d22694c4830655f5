/* The nodes of the tree of pending changes, shared by tree.c and listing.c. */
#ifndef CT_HOST_FILES_NODE_H
#define CT_HOST_FILES_NODE_H

#include "ext/host/files/tree.h"

/* The texts that the run has saved or appended to one file, newest first. */
typedef struct Piece {
    ct_text text;
    const struct Piece *older;
} Piece;

typedef struct Node {
    Kind kind;
    const char *disk_path; /* where its existing content is; NULL if it has none */
    const Piece *pieces;   /* of a file */
    ct_value entries;      /* of a folder: a mapping of names to Slots, or undefined */
} Node;

/* Holds a folder's entry, so that a change can replace it and be undone. If `node` is NULL, the
 * entry is whatever is on disk. */
typedef struct Slot {
    const Node *node;
} Slot;

Node ct_node_at(ct_run *run, const char *path);
/* What the run has put under a name in a folder, or NULL. */
const Node *ct_pending_entry(ct_run *run, const Node *folder, ct_text name);

#endif
