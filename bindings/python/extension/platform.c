/* A store of the platform's own: see PlatformStore in cantrip/stores.py.
 *
 * Its methods are called from here and not through Python code of ours, where a signal's exception
 * could come between taking the lock and giving it back. */
#include "bindings/python/extension/binding.h"

typedef struct Platform {
    PyObject *store, *id, *start_renewing; /* the session keeps these alive */
    PyObject *text;                        /* that was loaded last */
    PyObject *manager, *save;              /* while the lock is held */
    PyObject *stop_renewing;               /* while the run has a claim */
} Platform;

/* Ends a callback, which has failed if an exception is set. */
static bool leave(Entry entry) {
    return !ct_failed(py_leave(entry, PyErr_Occurred() ? py_fail(entry.session) : ct_none()));
}

/* Takes the reference to a manager that has raised. A signal's exception can come in contextlib's
 * own code, and leave the generator paused with the lock for as long as the traceback lives. */
static void abandon_manager(PyObject *manager) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyObject *generator = manager ? PyObject_GetAttrString(manager, "gen") : NULL;
    if (generator && PyGen_Check(generator))
        Py_XDECREF(PyObject_CallMethod(generator, "close", NULL));
    Py_XDECREF(generator);
    Py_XDECREF(manager);
    PyErr_Restore(type, exception, traceback);
}

/* Leaves the `with` block. An exception that is set is passed to it, and stays set. */
static void exit_manager(Platform *platform) {
    PyObject *type, *exception, *traceback, *manager = platform->manager;
    platform->manager = NULL;
    /* A signal that is waiting would otherwise end `__exit__` before its first line. */
    if (!PyErr_Occurred())
        PyErr_CheckSignals();
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    Py_XDECREF(PyObject_CallMethod(manager, "__exit__", "OOO", type ? type : Py_None,
                                   exception ? exception : Py_None,
                                   traceback ? traceback : Py_None));
    if (PyErr_Occurred())
        abandon_manager(manager);
    else
        Py_DECREF(manager);
    Py_CLEAR(platform->save);
    if (type)
        PyErr_Restore(type, exception, traceback);
}

/* Enters the block of `edit`, and gives the text. */
static PyObject *enter_manager(Platform *platform) {
    PyObject *manager = PyObject_CallMethod(platform->store, "edit", "O", platform->id);
    PyObject *pair = manager ? PyObject_CallMethod(manager, "__enter__", NULL) : NULL;
    if (!pair) {
        abandon_manager(manager);
        return NULL;
    }
    PyObject *text = NULL;
    platform->manager = manager;
    if (PyTuple_Check(pair) && PyTuple_GET_SIZE(pair) == 2) {
        text = Py_NewRef(PyTuple_GET_ITEM(pair, 0));
        platform->save = Py_NewRef(PyTuple_GET_ITEM(pair, 1));
    } else {
        PyErr_SetString(
            PyExc_TypeError,
            "a store's edit() must give a pair: the text, and a function that saves one");
    }
    Py_DECREF(pair);
    return text;
}

static void read_text(PyObject *given, ct_text *text) {
    Py_ssize_t size = 0;
    if (PyUnicode_Check(given))
        text->bytes = PyUnicode_AsUTF8AndSize(given, &size);
    else if (given != Py_None)
        PyErr_Format(PyExc_TypeError,
                     "a store must give the very text that it saved, or None, not %s",
                     Py_TYPE(given)->tp_name);
    text->length = text->bytes ? (size_t)size : 0;
}

static bool load(ct_run *run, void *data, bool locks, ct_text *text) {
    Platform *platform = data;
    Entry entry = py_enter(run);
    Py_CLEAR(platform->text);
    if (locks)
        platform->text = enter_manager(platform);
    else
        platform->text = PyObject_CallMethod(platform->store, "load", "O", platform->id);
    if (platform->text)
        read_text(platform->text, text);
    if (locks && platform->manager && PyErr_Occurred())
        exit_manager(platform);
    return leave(entry);
}

static bool unlock(ct_run *run, void *data, ct_text text) {
    Platform *platform = data;
    Entry entry = py_enter(run);
    if (text.bytes)
        Py_XDECREF(
            PyObject_CallFunction(platform->save, "s#", text.bytes, (Py_ssize_t)text.length));
    exit_manager(platform);
    return leave(entry);
}

static bool keep_claim(ct_run *run, void *data, const char *claim) {
    Platform *platform = data;
    Entry entry = py_enter(run);
    if (claim) {
        platform->stop_renewing = PyObject_CallFunction(platform->start_renewing, "s", claim);
    } else {
        Py_XDECREF(PyObject_CallNoArgs(platform->stop_renewing));
        Py_CLEAR(platform->stop_renewing);
    }
    return leave(entry);
}

/* A session is reset with the interpreter's lock held. */
static void release_text(void *data) {
    Platform *platform = data;
    Py_CLEAR(platform->text);
}

ct_store *py_platform_store(Session *session, PyObject *tuple) {
    ct_run *run = session->run;
    Platform *platform = ct_allocate(run, sizeof *platform);
    if (!platform)
        return NULL;
    *platform = (Platform){.store = PyTuple_GET_ITEM(tuple, 0),
                           .id = PyTuple_GET_ITEM(tuple, 1),
                           .start_renewing = PyTuple_GET_ITEM(tuple, 2)};
    if (!ct_defer(run, release_text, platform))
        return NULL;
    return ct_platform_store(
        run,
        &(ct_platform){.load = load, .unlock = unlock, .keep_claim = keep_claim, .data = platform});
}

static PyObject *renew_claim(PyObject *module, PyObject *args) {
    Session *session;
    const char *claim;
    if (!PyArg_ParseTuple(args, "O&s", py_read_session, &session, &claim))
        return NULL;
    bool done;
    UNLOCKED(session, done = ct_renew_claim(session->run, claim));
    return py_checked(session, done ? Py_NewRef(Py_None) : NULL);
}

PyMethodDef py_platform_functions[] = {
    {"renew_claim", renew_claim, METH_VARARGS, NULL},
    {0},
};
