/* A draft: a state that is never changed, and edits that lie over it.
 *
 * Only the containers on the way to a change become Parts. Edits are numbered, so a reader sees the
 * draft as it was at some number, and undoing is dropping the last ones. */
#ifndef CT_AGENT_STATE_DRAFT_H
#define CT_AGENT_STATE_DRAFT_H

#include "cantrip_agent.h"
#include "runtime/access.h"

/* What the items of a list are looked up by. */
typedef enum Lookup {
    BY_ID,
    BY_SENDER,
    BY_RECEIVER,
    BY_BOTH,
    BY_VALUE,
    LOOKUP_COUNT,
} Lookup;

/* For each term, the positions that have it, among the first `covered` items. */
typedef struct Index {
    Map *positions;
    int64_t covered;
} Index;

typedef struct Part {
    Object object; /* the Part as a value */
    ct_value base; /* a list or a mapping */
    Map latest;    /* for each key or position that was edited, the number of its last edit */
    int64_t base_length, length; /* of a list */
    bool is_list;
    bool is_original;  /* `base` is what the draft started with */
    bool is_rewritten; /* an item of `base` was replaced */
    uint64_t revision; /* no two lists share one; it changes with any edit but an append */
    Index *indexes;    /* one for each Lookup; NULL until the first is made */
} Part;

/* Edits count from 1, and 0 stands for none. */
typedef struct Edit {
    Part *part;
    ct_value value;  /* plain, or a Part, or undefined for a removal */
    size_t previous; /* of the same key */
    size_t since;    /* the edit that gave the key its place in the order */
    uint32_t slot;   /* the key's position in the part's `latest` */
    bool is_moved;   /* the key was removed once, so it has lost its place in `base` */
} Edit;

typedef struct Draft {
    ct_value root; /* a Part */
    VECTOR(Edit) edits;
    VECTOR(ct_delta) changes; /* what the edits come to, as a store takes them */
    uint64_t revisions;
    ct_transaction *transaction; /* that the state came from; NULL without a store */
    bool notes_reads;            /* of variables: see conflicts.h */
} Draft;

/* Of `draft`, only `revisions` must be set beforehand. */
bool ct_draft_open(ct_run *run, Draft *draft, ct_value state, ct_transaction *transaction);

extern const ct_class ct_part_class;
/* The Part that a value stands for; NULL for any other value. */
static inline Part *part_of(ct_value value) {
    return is_type(value, CT_OBJECT) && value.as.object->type == &ct_part_class
               ? value.as.object->self
               : NULL;
}

/* A container's item as it is now, with Parts left as they are; undefined if there is none. */
ct_value ct_draft_get(ct_run *run, const Draft *draft, ct_value container, ct_value key);
/* Sets or removes a key. In a list, the position may be one past the end. */
bool ct_draft_put(ct_run *run, Draft *draft, Part *part, ct_value key, ct_value value);
/* Puts a new Part in the place of `found`, the list or mapping at `key`. NULL on failure. */
Part *ct_draft_enter(ct_run *run, Draft *draft, Part *part, ct_value key, ct_value found);
/* Drops all but the first `length` items of `list`, which is at `key` in `parent`. */
bool ct_draft_shorten(ct_run *run, Draft *draft, Part *parent, ct_value key, Part *list,
                      int64_t length);
bool ct_draft_is_edited(ct_run *run, const Draft *draft, const Part *part, ct_value key);
/* Keeps only the first `edits`. It cannot fail. */
void ct_draft_undo(Draft *draft, size_t edits);

/* A value of the draft for others to read. A container becomes a new object each time, so that a
 * template's `append` changes a copy that nothing else will see. */
ct_value ct_draft_show(ct_run *run, const Draft *draft, ct_value value);
/* The same for the value at a path of strings, with the views that its text was stored with. */
ct_value ct_draft_read(ct_run *run, const Draft *draft, ct_items path);
/* The root, which follows later edits. Of Cantrip's own keys it has only those for views. */
ct_value ct_draft_state(ct_run *run, const Draft *draft, bool with_views);

static inline bool is_reserved(ct_value key) {
    return is_string(key) && size_of(key) && key.as.bytes[0] == '$';
}

#endif
