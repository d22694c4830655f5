/* What the files of the extension share. It is a thin layer: the classes are in Python, and hold
 * the library's handles as capsules. */
#ifndef CT_PYTHON_BINDING_H
#define CT_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "cantrip_host.h"
#include "cantrip_language.h"
#include "cantrip_stores.h"

typedef struct Session Session;
typedef struct Jinja Jinja;
typedef struct Handed Handed;
typedef struct Decoded Decoded;

/* The functions, the loader and the bundle's bytes are borrowed from the Python object
 * that owns the capsule, so that the collector sees any cycle through them. */
typedef struct Engine {
    ct_engine *engine;
    ct_loader loader;
    ct_folders *folders;
    ct_bundle *bundle;
    ct_limits limits;
    Session *idle;
    bool is_jinja; /* it is cantrip.jinja's */
    ct_host_function functions[];
} Engine;

/* A run, with what Python needs beside it. */
struct Session {
    ct_keeper keeper; /* first, so that a run leads back to its session */
    ct_host host;
    ct_run *run;
    Engine *engine;
    Session *next_idle;
    Jinja *jinja;                       /* NULL unless the engine is cantrip.jinja's */
    PyObject *bookmarked[CT_BOOKMARKS]; /* see keeper.c */
    bool has_bookmarked, is_releasing;
    /* Python was given a copy of a string, so one that it gives back may be no original. */
    bool has_copied_string;
    PyObject *exception;   /* from Python code that the run called */
    PyThreadState *thread; /* while the run goes on without the interpreter's lock */
    PyObject *shown;       /* while a reply is open: the events that have not been taken */
    /* What the callback in progress has given Python: see jinja/handover.c. */
    Handed *handed, *last_handed;
    PyObject *copies;
    Decoded *decoded;          /* while `py_result` works: the strings that it has made */
    unsigned forks;            /* how many had been noted when its run was last seeded */
    int64_t next_signal_check; /* in milliseconds; 0 until its run has first asked */
};

/* From cantrip._values and cantrip.errors. */
typedef struct Hooks {
    PyObject *undefined, *markup, *listed, *kind_of, *scalar, *attribute, *iterate, *missing,
        *round, *mend, *make_error, *command_error, *template_warning;
} Hooks;

extern Hooks py_hooks;
extern PyMethodDef py_engine_functions[], py_agent_functions[], py_chat_functions[],
    py_store_functions[], py_platform_functions[], py_jinja_functions[];

/* ---- session.c ---- */

/* For the child of a fork to call, so that its runs draw other random numbers than its siblings'.
 */
void py_note_fork(void);
/* NULL, with an exception, on failure. */
Session *py_acquire(Engine *engine);
/* Gives `result`, or raises the run's failure if it has one or `result` is NULL. */
PyObject *py_checked(Session *session, PyObject *result);
/* The same, and the session goes back to its engine. */
PyObject *py_release(Session *session, PyObject *result);
void py_free_session(Session *session);
/* Ends a session that had settings of its own. It is kept for the next run if few others are. */
void py_retire(Session *session);
void py_free_idle_sessions(Engine *engine);
/* False, with an exception, if the stack has no room for another render. */
bool py_has_stack(void);
/* Fails the run with the current exception, which `py_checked` raises again. */
ct_value py_fail(Session *session);
/* Lets Ctrl-C through, and whatever else the handler of a signal raises. */
bool py_is_interrupted(ct_run *run);
/* Wraps a handle, and keeps `owner` alive until `destroy` has called `py_drop_owner`. */
PyObject *py_capsule(void *handle, const char *name, PyCapsule_Destructor destroy, PyObject *owner);
void py_drop_owner(PyObject *capsule);

/* Every callback stands between these two, since its run may have let go of the lock. */
typedef struct Entry {
    Session *session;
    bool relocked;
} Entry;

static inline void py_unlock(Session *session) {
    session->thread = PyThreadState_Get();
    PyEval_SaveThread();
}
static inline void py_lock(Session *session) {
    PyEval_RestoreThread(session->thread);
    session->thread = NULL;
}
static inline Session *py_session_of(const ct_run *run) {
    return (Session *)ct_keeper_of(run);
}
static inline Entry py_enter(ct_run *run) {
    Session *session = py_session_of(run);
    Entry entry = {session, session->thread != NULL};
    if (entry.relocked)
        py_lock(session);
    return entry;
}
/* Takes note of what Python has done with all that was handed to it. */
void py_settle(Session *session);
static inline ct_value py_leave(Entry entry, ct_value result) {
    if (entry.session->handed)
        py_settle(entry.session);
    if (entry.relocked)
        py_unlock(entry.session);
    return result;
}

/* ---- Python's objects as values, which hold them for as long as they last: see objects.h ---- */

ct_value py_value(Session *session, PyObject *object);
/* The same for a new reference, or for NULL with an exception. */
ct_value py_take(Session *session, PyObject *object);
/* The object that a value stands for, borrowed; NULL if it stands for none. */
PyObject *py_original(ct_value value);
/* Calls a function with a tuple and a mapping of arguments. Unlike the rest, it takes the lock. */
ct_value py_apply(ct_run *run, PyObject *function, ct_value positional, ct_value named);

/* Shows the collector what a session's values hold. */
int py_visit_holds(const Session *session, visitproc visit, void *arg);

/* ---- results.c: values as Python's objects ---- */

/* These give new references; or NULL, with an exception or a failed run. */
PyObject *py_object(Session *session, ct_value value);
/* The same for a whole result, in which many strings come more than once. */
PyObject *py_result(Session *session, ct_value value);
PyObject *py_text(ct_text text);
/* Whether the value is one of the pairs that `groupby` gives. */
bool py_is_group(ct_run *run, ct_value value);

/* ---- agent.c ---- */

int py_read_session(PyObject *handle, void *session);

/* Evaluates a call of the library without the lock. */
#define UNLOCKED(session, statement) \
    do {                             \
        py_unlock(session);          \
        statement;                   \
        py_lock(session);            \
    } while (0)
/* A row of a table of functions, for one that takes keywords. */
#define KEYWORD_FUNCTION(name) \
    { #name, (PyCFunction)(void (*)(void))(name), METH_VARARGS | METH_KEYWORDS, NULL }

/* ---- tokenizers.c ---- */

PyObject *py_new_tokenizer(PyObject *module, PyObject *args);
/* A converter for "O&", which takes None too. */
int py_read_tokenizer(PyObject *handle, void *tokenizer);

/* ---- stores.c ---- */

/* The store for a capsule, or for what cantrip.stores.platform_handle gives; NULL for None. */
ct_store *py_store(Session *session, PyObject *object);

/* ---- platform.c ---- */

ct_store *py_platform_store(Session *session, PyObject *tuple);

/* ---- render.c ---- */

/* A template's attribute `_loaded` is a tuple of these. Only cantrip.jinja's have rules. */
enum {
    LOADED_SNAPSHOT,
    LOADED_HANDLE,
    LOADED_RULES
};

/* Its parts, which are borrowed. */
typedef struct Loaded {
    PyObject *snapshot, *rules;
    ct_template *compiled;
    Engine *engine;
} Loaded;

int py_read_loaded(PyObject *tuple, Loaded *parts);
bool py_add_template_types(PyObject *module);

/* ---- engine.c: converters for PyArg_ParseTuple's "O&" ---- */

int py_read_engine(PyObject *capsule, void *engine);
int py_read_template(PyObject *capsule, void *compiled);
int py_read_options(PyObject *tuple, void *options);

#endif
