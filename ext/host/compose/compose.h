/* What the parts of `ct_compose` share. */
#ifndef CT_HOST_COMPOSE_COMPOSE_H
#define CT_HOST_COMPOSE_COMPOSE_H

#include "ext/host/folder.h"

/* ---- layers.c ---- */

typedef enum Layer {
    LAYER_PROJECT,
    LAYER_GLOBAL,
    LAYER_LOCAL,
    LAYER_BUILTIN,
    LAYER_COUNT
} Layer;
enum {
    NUMBERS = 100,
    /* A subagent's prompt has up to seven more parts after the numbers, and then this one. */
    SUBAGENT_CONTEXT = NUMBERS + 7,
    MOST_FRAGMENTS,
};

typedef struct Fragment {
    const char *name, *path; /* NULL for a number that no layer has */
    Layer layer;
    ct_value summary, body;
    ct_value skipped; /* the text before the body */
    ct_value hidden;  /* the paths of the files that it hides */
    bool is_plain;    /* it is never a template */
} Fragment;

typedef struct Selection {
    Fragment fragments[MOST_FRAGMENTS]; /* or just the first, for one on demand */
    bool tidies;       /* the result is trimmed, and loses its rows of blank lines */
    ct_value subagent; /* its name; undefined unless the prompt is a subagent's */
} Selection;

/* NULL on failure. */
Selection *ct_select_fragments(ct_run *run, const ct_layers *layers);

/* Its two steps. The second gives false if no layer has the fragment. */
void ct_select_numbered(ct_run *run, const Folder *folders, bool takes_builtin,
                        Selection *selection);
bool ct_select_on_demand(ct_run *run, const Folder *folders, const char *name, Fragment *fragment);

static inline const char *subagent_of(const ct_layers *layers) {
    return layers->size > offsetof(ct_layers, subagent) ? layers->subagent : NULL;
}

/* ---- subagent.c ---- */

void ct_select_for_subagent(ct_run *run, const ct_layers *layers, const Folder *folders,
                            Selection *selection);

/* ---- variables.c ---- */

/* The file that defines a subagent. */
typedef struct Definition {
    const char *path;
    ct_value name, inject;
    ct_value skipped, body; /* as in a fragment */
} Definition;

/* Fails the run if the layers' subagent does not exist, or is disabled. */
bool ct_find_subagent(ct_run *run, const ct_layers *layers, Definition *definition);

/* All `AICODE_` variables and those of `data`, which override them. */
ct_value ct_aicode_variables(ct_run *run, const ct_layers *layers, ct_value data);

#endif
