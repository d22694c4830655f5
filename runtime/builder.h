/* Builds the arguments of a template's command as it runs, from flat steps. */
#ifndef CT_RUNTIME_BUILDER_H
#define CT_RUNTIME_BUILDER_H

#include "runtime/run.h"

/* Bundles hold these numbers. */
typedef enum BuildStep {
    BUILD_OPEN,
    BUILD_ADD,   /* an item; or in turn a key and its value */
    BUILD_ITEMS, /* the items of a list; any other value as one item */
    /* These close the innermost bracket. */
    BUILD_LIST,
    BUILD_MAP,
    BUILD_ARGUMENTS, /* keys and values, or one mapping */
} BuildStep;

/* Start it with `run` and `name` alone. */
typedef struct Builder {
    ct_run *run;
    ct_value name;      /* of the command */
    ct_value arguments; /* undefined until their bracket closes */
    VECTOR(ct_value)
    stack;       /* for each open bracket: the `base` of the one around it, its members */
    size_t base; /* where the innermost one's members start */
} Builder;

/* Steps in a wrong order, and a repeated key, fail the run. */
void ct_build(Builder *builder, BuildStep step, ct_value value);

ct_value ct_fail_repeated_key(ct_run *run, ct_value command, ct_value key);

/* The names of the hidden filters that a template's command is compiled to. */
#define START_COMMAND "#command"
#define BUILD_COMMAND "#build"

#endif
