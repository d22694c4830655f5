/* What tree.c shares with listing.c. */
#ifndef CT_HOST_FILES_NODE_H
#define CT_HOST_FILES_NODE_H

#include "host/files/tree.h"

/* What a run has written to a file, newest first. */
typedef struct Piece {
    ct_text text;
    const struct Piece *older;
} Piece;

typedef struct Node {
    Kind kind;
    const char *origin;  /* the path on disk of its older bytes or entries; NULL if it has none */
    const Piece *pieces; /* of a file */
    ct_value entries;    /* of a folder: a mapping of names to Slots, or undefined */
} Node;

/* Only a change that is taken back leaves a slot empty; the disk then shows through again. */
typedef struct Slot {
    const Node *node;
} Slot;

Node ct_node_at(ct_run *run, const char *path);
/* What the run has put under a name in a folder, or NULL. */
const Node *ct_pending_entry(ct_run *run, const Node *folder, ct_text name);

#endif
