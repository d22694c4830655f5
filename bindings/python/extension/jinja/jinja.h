/* cantrip.jinja, for which Jinja2 is the specification. It is a ct_language: every object that is
 * not read natively stays itself, and each operation on it goes to Python's own protocol. */
#ifndef CT_PYTHON_JINJA_H
#define CT_PYTHON_JINJA_H

#include "bindings/python/extension/objects.h"

/* The items of a cantrip.jinja._rules.Rules: what a render needs to know of its template. */
typedef enum Rule {
    RULE_ENVIRONMENT,
    RULE_TRAITS,
    RULE_UNDEFINED,     /* the class */
    RULE_GUARDED_NAMES, /* a set of the attributes that the sandbox must be asked about */
    RULE_FILTERS,       /* these three are dicts, or None while the environment has the defaults */
    RULE_TESTS,
    RULE_POLICIES,
    RULE_EVAL_CONTEXTS, /* a pair: without autoescaping, and with it */
    RULE_NAME,          /* of the template */
    RULE_GLOBALS,       /* a list of mappings, of which the first hides the rest */
    RULE_COUNT,
} Rule;

/* As cantrip.jinja._rules has them. */
typedef enum Trait {
    TRAIT_STRICT = 1,
    TRAIT_OWN_UNDEFINED = 2, /* the class is neither the plain one nor the strict one */
    TRAIT_SANDBOXED = 4,
    TRAIT_IMMUTABLE = 8,
    TRAIT_GUARDS_ACCESS = 16, /* the environment has its own rules for attributes or items */
    TRAIT_GUARDS_CALLS = 32,
    TRAIT_ASYNC = 64,
} Trait;

typedef struct Loan Loan;

/* The context that a function was last given, and what it was made from. */
typedef struct KnownContext {
    PyObject *object;
    const ct_template *rendered;
    PyObject *data; /* borrowed */
    ct_entries given, assigned;
    bool escapes;
} KnownContext;

/* What a session has beside, if its engine is cantrip.jinja's. */
struct Jinja {
    ct_language language;
    const ct_template *compiled;
    PyObject *rules; /* of `compiled`; borrowed, and NULL outside a render */
    unsigned traits;
    /* The templates that were included: their `_loaded` by address, and by who asked for what. */
    PyObject *included, *found;
    KnownContext context;
    int64_t data_tally; /* see constants.c */

    Loan *loans;
    PyObject *user;   /* the thread or greenlet that is in the run, once something is lent */
    PyObject *module; /* that owns the session, if it is a module's; borrowed */
};

/* From cantrip.jinja._support. */
typedef struct Support {
    PyObject *module;                       /* that one */
    PyObject *filters, *constants, *causes; /* its neighbours of these names */
    PyObject *usual_policies;
    PyObject *escape;
    PyObject *trims_full_lines;                            /* as in ct_language */
    PyObject *markup, *mapping, *number, *undefined_types; /* classes */
    PyObject *functions;                /* the default globals that are built in */
    PyObject *marks;                    /* of pass_context and its two kin */
    PyObject *dict_names, *other_names; /* sets of the attributes that native values have */
    PyObject *current_user, *wait_for, *make_context, *make_error, *find_template;
    /* Interned strings. */
    PyObject *html, *call, *pass_arg, *unsafe_callable, *alters_data, *getattr, *getitem, *finalize;
} Support;

extern Support py_support;

static inline bool py_has_trait(const Session *session, Trait trait) {
    return session->jinja->traits & trait;
}
/* Calls a function of cantrip.jinja._support, with arguments as for Py_BuildValue. */
#define PY_SUPPORT(name, format, ...) \
    PyObject_CallMethod(py_support.module, name, "(" format ")", __VA_ARGS__)
/* The same for cantrip.jinja._causes, whose functions first get the running template's rules. */
#define PY_CAUSE(session, name, format, ...)                                                 \
    PyObject_CallMethod(py_support.causes, name, "(O" format ")", py_running_rules(session), \
                        ##__VA_ARGS__)

/* ---- language.c ---- */

/* Readies the session for a render, and forgets that render. */
void py_begin_jinja(Session *session, const ct_template *compiled, PyObject *rules);
void py_end_jinja(Session *session);
/* The rules of a template that the render has run, those of the one that is running, and one rule
 * of that. All are borrowed. */
PyObject *py_rules_of(const Session *session, const ct_template *compiled);
PyObject *py_running_rules(const Session *session);
PyObject *py_rule(const Session *session, Rule rule);
/* An object of the environment's class for one of the engine's undefined values. */
PyObject *py_undefined_object(Session *session, ct_value undefined);
/* The value, or such an object in place of an undefined one if the class is the program's own. */
ct_value py_as_undefined(ct_run *run, ct_value value);

/* ---- foreign.c ---- */

ct_value py_take_foreign(Session *session, PyObject *object);
/* `py_take`, after waiting for what is awaitable in an async environment. */
ct_value py_take_awaited(Session *session, PyObject *object);
bool py_is_undefined(PyObject *object);
/* The safe string that an object offers of itself, or else none. */
ct_value py_markup_of(Session *session, PyObject *object);
/* The string or number that a foreign object stands for, or else the value itself. */
ct_value py_plain(ct_run *run, ct_value value);

/* ---- calls.c ---- */

ct_value py_call_foreign(ct_run *run, void *self, const ct_arguments *arguments);
/* Calls a function of one of this package's modules with the environment, and then the values. */
ct_value py_call_helper(Session *session, PyObject *module, const char *name, ct_items values);
/* For a row whose `data` is the name of a filter or a test of the environment's. */
ct_value py_apply_filter(ct_run *run, const ct_value *args);
ct_value py_apply_test(ct_run *run, const ct_value *args);
bool py_define_hooks(ct_engine *engine);

/* ---- constants.c ---- */

bool py_define_constant_hooks(ct_engine *engine);

/* ---- builtins.c ---- */

bool py_adapt_builtins(ct_engine *engine);

/* ---- handover.c ---- */

/* A list, a mapping or another object of the engine's, for Python; a new reference. */
PyObject *py_hand_over(Session *session, ct_value value);

/* ---- loans.c ---- */

extern PyTypeObject py_loan_type, py_lazy_loan_type, py_module_type;

PyObject *py_lend(Session *session, ct_value value);
/* Whether the object is a loan of this session's, and if so of which value. */
bool py_take_back(const Session *session, PyObject *object, ct_value *value);
void py_end_loans(Session *session);
PyObject *py_open_module(PyObject *module, PyObject *args);

#endif
