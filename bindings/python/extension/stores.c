/* Stores: SQLite's, and the state that a Conversation keeps in Python's memory. */
#include "bindings/python/extension/binding.h"

/* ---- In memory: each function calls the method of that name in cantrip._memory.Access ---- */

static bool begin(ct_run *run, ct_transaction *transaction) {
    Entry entry = py_enter(run);
    PyObject *state =
        PyObject_CallMethod(transaction->store->data, "begin", "i", transaction->writes);
    transaction->data = entry.session;
    transaction->state = py_take(entry.session, state);
    py_leave(entry, ct_none());
    return state != NULL;
}

static bool commit(ct_run *run, ct_transaction *transaction, const ct_delta *changes, size_t count,
                   ct_value after) {
    ct_value list = ct_list(run);
    for (const ct_delta *change = changes; change < changes + count; change++) {
        ct_value fields = ct_list(run), path = ct_list(run);
        for (size_t i = 0; i < change->path.count; i++)
            ct_append(run, path, change->path.values[i]);
        ct_append(run, fields, ct_integer(change->operation));
        ct_append(run, fields, path);
        ct_append(run, fields, change->operation == CT_REMOVE ? ct_none() : change->value);
        ct_append(run, list, fields);
    }
    Entry entry = py_enter(run);
    PyObject *given = ct_has_failed(run) ? NULL : py_object(entry.session, list);
    PyObject *done =
        given ? PyObject_CallMethod(transaction->store->data, "commit", "N", given) : NULL;
    return !ct_failed(py_leave(entry, py_take(entry.session, done)));
}

static void end(ct_transaction *transaction) {
    Session *session = transaction->data;
    Entry entry = py_enter(session->run);
    PyObject *done = PyObject_CallMethod(transaction->store->data, "end", "i", transaction->writes);
    if (!done)
        PyErr_WriteUnraisable(transaction->store->data);
    Py_XDECREF(done);
    py_leave(entry, ct_none());
}

static ct_value find(ct_run *run, ct_transaction *transaction, ct_value list, ct_value term) {
    Entry entry = py_enter(run);
    PyObject *positions =
        PyObject_CallMethod(transaction->store->data, "find", "iNN", transaction->writes,
                            py_text(ct_text_of(list)), py_text(ct_text_of(term)));
    return py_leave(entry, py_take(entry.session, positions));
}

static PyObject *check_state(PyObject *module, PyObject *args) {
    Engine *engine;
    PyObject *state;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&O", py_read_engine, &engine, &state) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_check_state(session->run, py_value(session, state));
    return py_release(session, Py_NewRef(Py_None));
}

/* ---- SQLite ---- */

static int read_store(PyObject *capsule, void *store) {
    return (*(ct_store **)store = PyCapsule_GetPointer(capsule, "store")) != NULL;
}

ct_store *py_store(Session *session, PyObject *object) {
    if (object == Py_None || PyCapsule_CheckExact(object))
        return object == Py_None ? NULL : PyCapsule_GetPointer(object, "store");
    session->memory =
        (ct_store){.begin = begin, .commit = commit, .end = end, .find = find, .data = object};
    return &session->memory;
}

static void destroy_store(PyObject *capsule) {
    ct_store_close(PyCapsule_GetPointer(capsule, "store"));
}

static PyObject *open_store(PyObject *module, PyObject *args) {
    Session *session;
    const char *path;
    if (!PyArg_ParseTuple(args, "O&s", py_read_session, &session, &path))
        return NULL;
    ct_store *store;
    UNLOCKED(session, store = ct_store_attach(session->run, path));
    return py_checked(session, py_capsule(store, "store", destroy_store, NULL));
}

/* Calls a function of the library that takes a store and a string. */
static PyObject *look_after(PyObject *args, bool (*work)(ct_run *, ct_store *, const char *)) {
    Session *session;
    ct_store *store;
    const char *text;
    if (!PyArg_ParseTuple(args, "O&O&s", py_read_session, &session, read_store, &store, &text))
        return NULL;
    UNLOCKED(session, work(session->run, store, text));
    return py_checked(session, Py_NewRef(Py_None));
}

static PyObject *back_up_store(PyObject *module, PyObject *args) {
    return look_after(args, ct_store_backup);
}

static PyObject *delete_conversation(PyObject *module, PyObject *args) {
    return look_after(args, ct_store_delete);
}

static PyObject *list_conversations(PyObject *module, PyObject *args) {
    Session *session;
    ct_store *store;
    if (!PyArg_ParseTuple(args, "O&O&", py_read_session, &session, read_store, &store))
        return NULL;
    ct_value ids;
    UNLOCKED(session, ids = ct_store_conversations(session->run, store));
    return py_checked(session, py_object(session, ids));
}

static PyObject *check_unguarded(PyObject *module, PyObject *args) {
    Session *session;
    const char *path;
    if (!PyArg_ParseTuple(args, "O&y", py_read_session, &session, &path))
        return NULL;
    ct_check_unguarded(session->run, path);
    return py_checked(session, Py_NewRef(Py_None));
}

PyMethodDef py_store_functions[] = {
    {"check_unguarded", check_unguarded, METH_VARARGS, NULL},
    {"check_state", check_state, METH_VARARGS, NULL},
    {"open_store", open_store, METH_VARARGS, NULL},
    {"back_up_store", back_up_store, METH_VARARGS, NULL},
    {"delete_conversation", delete_conversation, METH_VARARGS, NULL},
    {"list_conversations", list_conversations, METH_VARARGS, NULL},
    {0},
};
