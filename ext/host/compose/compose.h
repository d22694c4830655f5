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
    NUMBERS = 100
};

typedef struct Fragment {
    const char *name, *path; /* NULL for a number that no layer has */
    Layer layer;
    ct_value summary, body;
    ct_value skipped; /* the text before the body */
    ct_value hidden;  /* the paths of the files that it hides */
} Fragment;

typedef struct Selection {
    Fragment fragments[NUMBERS]; /* or just the first, for one on demand */
    bool tidies;                 /* the result is trimmed, and loses its rows of blank lines */
} Selection;

/* NULL on failure. */
Selection *ct_select_fragments(ct_run *run, const ct_layers *layers);

/* ---- variables.c ---- */

/* All `AICODE_` variables and those of `data`, which override them. */
ct_value ct_aicode_variables(ct_run *run, const ct_layers *layers, ct_value data);

#endif
