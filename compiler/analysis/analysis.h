/* What a template reads and uses, found from its tree.
 *
 * An expression stands for the paths of the data that it may be, such as `messages[].role`. The
 * analysis follows those through loops, assignments, macros and includes. */
#ifndef CT_COMPILER_ANALYSIS_ANALYSIS_H
#define CT_COMPILER_ANALYSIS_ANALYSIS_H

#include "compiler/compiler.h"

/* A template's name for errors, its source and its tree. */
typedef struct Document {
    const char *name;
    ct_text source;
    const Node *tree;
    const Node *parent; /* the name of the template that it extends */
    bool is_open;       /* it is being studied, further out */
} Document;

/* Where something was first met. */
typedef struct Finding {
    const Document *document;
    Place place;
    bool is_optional; /* the template tests for it, or has a default */
    bool is_certain;  /* it is read under no condition, and by no other name */
} Finding;

typedef enum Subject {
    FOUND_INPUT,
    FOUND_NODE,
    FOUND_SPELL,
    FOUND_COMMAND,
    FOUND_INCLUDE,
    FOUND_OPTIONAL, /* a part that a budget may drop, as NAME:LINE */
    FOUND_STATE,    /* a variable of the state that is read, such as `task.V` */
    FOUND_WRITTEN,  /* and one that is set */
    FOUND_TESTED,   /* a path that may be absent, whether or not it is read */
    FOUND_SELECTED, /* the items of a list that a filter chooses among, so that any may lack a field
                     */
    SUBJECT_COUNT,
} Subject;

typedef struct VariableScope {
    struct VariableScope *outer;
    bool sees_data; /* not so in a template that is imported without context */
    Map *variables; /* each a list of paths, or an object for a macro or an import */
} VariableScope;

typedef struct Analysis {
    ct_run *run;
    ct_options options;
    /* Loads another template, for an include of this variant. NULL if it cannot, which it reports
     * as a render would. */
    Document *(*load)(struct Analysis *analysis, ct_value name, Place place, unsigned variant);
    Map *found[SUBJECT_COUNT]; /* from names to Findings */
    unsigned grants;
    ct_value data; /* whose names hide nodes and built-ins; undefined if it is not known */

    Document *document;
    VariableScope *names;
    Map *fields; /* of all namespaces, by name */
    VECTOR(struct Macro *) macros;
    ct_value caller; /* the body of the `call` block whose macro is about to be followed */
    size_t visits, depth;
    size_t conditions; /* how many conditions the node being visited is under */
} Analysis;

/* Set `run`, `options`, `data` and `load` first. */
void ct_analyze(Analysis *analysis, Document *document);

static inline Finding *finding_of(const ct_entry *entry) {
    return (Finding *)entry->value.as.object;
}

/* The first name of `{{a|b}}` if that names nodes, or else NULL. */
const Node *ct_node_list_of(const Analysis *analysis, const Node *node);

/* ---- Between statements.c and expressions.c ---- */

void ct_note(Analysis *analysis, Subject subject, ct_value name, Place place, bool is_optional);
void ct_visit_statements(Analysis *analysis, const Node *nodes);
/* The paths that an expression may be, as a list; or the object of a macro or an import. They are
 * noted as read, and as optional where `is_tested`. */
ct_value ct_paths_of(Analysis *analysis, const Node *node, bool is_tested);
/* The paths of the items of those; of the values of those mappings; of either. */
ct_value ct_item_paths(Analysis *analysis, ct_value paths);
ct_value ct_value_paths(Analysis *analysis, ct_value paths);
ct_value ct_either_paths(Analysis *analysis, ct_value left, ct_value right);
/* A name's paths: its own, if no variable has the name. */
ct_value ct_paths_of_name(Analysis *analysis, ct_value name);
/* Notes that some namespace's field of this name may be these paths. */
void ct_set_field(Analysis *analysis, ct_value name, ct_value paths);
/* Follows a call, if `callee` is a macro. */
void ct_follow_call(Analysis *analysis, ct_value callee, const Node *arguments);

extern const ct_class ct_import_class; /* its `self` is the imported VariableScope */

#endif
