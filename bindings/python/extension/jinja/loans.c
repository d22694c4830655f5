/* The engine's own objects in Python's hands: macros, loops, namespaces and lazy filters' results.
 *
 * A loan points into a run, so it lasts only as long as that is open: for a render, or for as long
 * as Python has any part of a module. One thread or greenlet at a time may be in a run. */
#include "bindings/python/extension/jinja/jinja.h"

/* How long a call waits for another thread to leave a module, before it is refused. */
enum {
    PATIENCE_SECONDS = 60
};

struct Loan {
    PyObject_HEAD Session *session; /* NULL once the run has ended */
    ct_value value;
    PyObject *module;
    Loan *next, **link; /* in the session's list */
};

/* A render that stays open. */
typedef struct Module {
    PyObject_HEAD Session *session;
    PyObject *loaded, *lock;
} Module;

PyObject *py_lend(Session *session, ct_value value) {
    Jinja *jinja = session->jinja;
    if (!jinja->user && !(jinja->user = PyObject_CallNoArgs(py_support.current_user)))
        return NULL;
    Loan *loan = PyObject_GC_New(Loan, ct_is_iterator(value) ? &py_lazy_loan_type : &py_loan_type);
    if (!loan)
        return NULL;
    loan->session = session;
    loan->value = value;
    loan->module = Py_XNewRef(jinja->module);
    loan->link = &jinja->loans;
    if ((loan->next = jinja->loans))
        loan->next->link = &loan->next;
    jinja->loans = loan;
    PyObject_GC_Track(loan);
    return (PyObject *)loan;
}

static void end_loan(Loan *loan) {
    if (loan->session && (*loan->link = loan->next))
        loan->next->link = loan->link;
    loan->session = NULL;
}

void py_end_loans(Session *session) {
    while (session->jinja->loans)
        end_loan(session->jinja->loans);
}

bool py_take_back(const Session *session, PyObject *object, ct_value *value) {
    if ((!Py_IS_TYPE(object, &py_loan_type) && !Py_IS_TYPE(object, &py_lazy_loan_type)) ||
        ((Loan *)object)->session != session)
        return false;
    *value = ((Loan *)object)->value;
    return true;
}

/* ---- Going back into the run ---- */

typedef struct Request Request;
struct Request {
    ct_value (*work)(Session *session, ct_value value, const Request *request);
    PyObject *first, *second;
    ct_value value;
    PyObject *result; /* NULL without an exception for CT_DONE */
};

static void serve(ct_run *run, void *data) {
    Session *session = py_session_of(run);
    Request *request = data;
    ct_value answer = request->work(session, request->value, request);
    if (ct_type_of(answer) == CT_DONE && !ct_has_failed(run))
        return;
    request->result = py_checked(session, py_object(session, answer));
    /* A failure is now an exception, which Python may catch. */
    ct_recover(run);
    py_settle(session);
}

/* Makes the caller the run's user, unless it has another. */
static bool admit(Session *session) {
    PyObject *caller = PyObject_CallNoArgs(py_support.current_user);
    if (!caller)
        return false;
    Jinja *jinja = session->jinja;
    if (!jinja->user)
        jinja->user = Py_NewRef(caller);
    int is_user = PyObject_RichCompareBool(jinja->user, caller, Py_EQ);
    Py_DECREF(caller);
    if (is_user == 0 || (is_user > 0 && session->is_releasing))
        PyErr_SetString(PyExc_TypeError, "a template's macro, loop or namespace can be used "
                                         "only by the thread or task that is rendering it");
    return is_user > 0 && !session->is_releasing;
}

static PyObject *enter(Loan *loan, Request request) {
    Session *session = loan->session;
    if (!session)
        return PyErr_Format(PyExc_TypeError,
                            "a template's macro, loop or namespace lasts only for its render");
    bool is_idle = !session->jinja->user;
    if (!admit(session))
        return NULL;
    /* Python may have changed what it was given with the loan. */
    py_settle(session);
    request.value = loan->value;
    ct_reenter(session->run, serve, &request);
    if (is_idle)
        Py_CLEAR(session->jinja->user);
    return request.result;
}

/* Releases a lock, whether or not there is an exception. */
static void unlock(PyObject *lock) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    Py_XDECREF(PyObject_CallMethod(lock, "release", NULL));
    PyErr_Restore(type, exception, traceback);
}

/* Threads take turns in a module. */
static PyObject *use(PyObject *self, Request request) {
    Loan *loan = (Loan *)self;
    if (!py_has_stack())
        return NULL;
    if (!loan->module || !loan->session)
        return enter(loan, request);
    PyObject *lock = ((Module *)loan->module)->lock;
    PyObject *acquired = PyObject_CallMethod(lock, "acquire", "Oi", Py_True, PATIENCE_SECONDS);
    PyObject *result = NULL;
    if (acquired == Py_True) {
        result = enter(loan, request);
        unlock(lock);
    } else if (acquired) {
        PyErr_SetString(PyExc_RuntimeError, "another thread is still in this template's module");
    }
    Py_XDECREF(acquired);
    return result;
}

/* ---- What Python can do with a loan ---- */

static ct_value read_attribute(Session *session, ct_value owner, const Request *request) {
    ct_value found = ct_own_attribute(session->run, owner, py_value(session, request->first));
    /* A loop's `previtem` is there even when it is undefined, and then has a reason. */
    bool is_missing =
        ct_type_of(found) == CT_UNDEFINED && ct_undefined_kind_of(found) == CT_UNDEFINED_NAME;
    return is_missing ? ct_bare(CT_DONE) : found;
}

static PyObject *get_attribute(PyObject *self, PyObject *name) {
    if (PyUnicode_GET_LENGTH(name) > 1 && PyUnicode_READ_CHAR(name, 0) == '_' &&
        PyUnicode_READ_CHAR(name, 1) == '_')
        return PyObject_GenericGetAttr(self, name);
    PyObject *found = use(self, (Request){.work = read_attribute, .first = name});
    return found || PyErr_Occurred() ? found : PyObject_GenericGetAttr(self, name);
}

static ct_value call_value(Session *session, ct_value callee, const Request *request) {
    ct_run *run = session->run;
    ct_arguments arguments =
        py_spread(run, py_value(session, request->first),
                  request->second ? py_value(session, request->second) : ct_map(run));
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_call(run, callee, &arguments);
}

/* In an async environment, Python awaits what a macro gives. */
static PyObject *call(PyObject *self, PyObject *args, PyObject *keywords) {
    const Loan *loan = (Loan *)self;
    bool is_async = loan->session && py_has_trait(loan->session, TRAIT_ASYNC) &&
                    strcmp(ct_type_name(loan->value), "Macro") == 0;
    PyObject *result = use(self, (Request){.work = call_value, .first = args, .second = keywords});
    return result && is_async ? PY_SUPPORT("resolved", "N", result) : result;
}

static ct_value write_text(Session *session, ct_value value, const Request *request) {
    return ct_to_string(session->run, value);
}

static PyObject *to_text(PyObject *self) {
    return use(self, (Request){.work = write_text});
}

static ct_value take_next(Session *session, ct_value iterator, const Request *request) {
    return ct_next_item(session->run, iterator);
}

static PyObject *next_item(PyObject *self) {
    return use(self, (Request){.work = take_next});
}

/* One value may be lent several times, and must have the same hash each time. */
static Py_hash_t hash_loan(PyObject *self) {
    return 0;
}

static int visit_loan(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Loan *)self)->module);
    return 0;
}

static void free_loan(PyObject *self) {
    PyObject_GC_UnTrack(self);
    end_loan((Loan *)self);
    Py_XDECREF(((Loan *)self)->module);
    PyObject_GC_Del(self);
}

#define LOAN_TYPE(name)                                                              \
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "cantrip.jinja.runtime." name,          \
                                .tp_basicsize = sizeof(Loan),                        \
                                .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, \
                                .tp_dealloc = free_loan, .tp_traverse = visit_loan,  \
                                .tp_repr = to_text, .tp_hash = hash_loan

PyTypeObject py_loan_type = {LOAN_TYPE("Borrowed"), .tp_getattro = get_attribute, .tp_call = call};
PyTypeObject py_lazy_loan_type = {LOAN_TYPE("BorrowedIterator"), .tp_iter = PyObject_SelfIter,
                                  .tp_iternext = next_item};

/* ---- Modules ---- */

static int visit_module(PyObject *self, visitproc visit, void *arg) {
    const Module *module = (Module *)self;
    Py_VISIT(module->loaded);
    if (!module->session)
        return 0;
    const Jinja *jinja = module->session->jinja;
    Py_VISIT(jinja->included);
    Py_VISIT(jinja->context.object);
    return py_visit_holds(module->session, visit, arg);
}

static int close_module(PyObject *self) {
    Module *module = (Module *)self;
    Session *session = module->session;
    module->session = NULL;
    if (session) {
        ct_commit(session->run);
        py_free_session(session);
    }
    Py_CLEAR(module->loaded);
    return 0;
}

static void free_module(PyObject *self) {
    PyObject_GC_UnTrack(self);
    close_module(self);
    Py_XDECREF(((Module *)self)->lock);
    PyObject_GC_Del(self);
}

PyTypeObject py_module_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "cantrip._core.Module",
    .tp_basicsize = sizeof(Module),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_dealloc = free_module,
    .tp_traverse = visit_module,
    .tp_clear = close_module,
};

/* Takes a template's `_loaded`, a dict of variables and a lock, and lends what `import` gives. */
PyObject *py_open_module(PyObject *module, PyObject *args) {
    PyObject *loaded, *variables, *lock;
    Loaded parts;
    if (!PyArg_ParseTuple(args, "OO!O", &loaded, &PyDict_Type, &variables, &lock) ||
        !py_read_loaded(loaded, &parts))
        return NULL;
    Module *opened = (Module *)PyType_GenericAlloc(&py_module_type, 0);
    Session *session = opened ? py_acquire(parts.engine) : NULL;
    PyObject *loan = NULL;
    if (session) {
        opened->loaded = Py_NewRef(loaded);
        opened->lock = Py_NewRef(lock);
        ct_run_setup(session->run)->is_stateless = true;
        py_begin_jinja(session, parts.compiled, parts.rules);
        session->jinja->module = (PyObject *)opened;
        ct_value value = ct_open_module(session->run, parts.compiled, py_value(session, variables));
        if (ct_failed(value)) {
            py_release(session, NULL);
        } else {
            opened->session = session;
            loan = py_lend(session, value);
            Py_CLEAR(session->jinja->user);
        }
    }
    Py_XDECREF(opened);
    return loan;
}
