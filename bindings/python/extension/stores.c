/* Stores, and the operations on a conversation's history. */
#include "bindings/python/extension/binding.h"

static int read_store(PyObject *capsule, void *store) {
    return (*(ct_store **)store = PyCapsule_GetPointer(capsule, "store")) != NULL;
}

ct_store *py_store(Session *session, PyObject *object) {
    if (object == Py_None)
        return NULL;
    if (PyTuple_Check(object))
        return py_platform_store(session, object);
    return PyCapsule_GetPointer(object, "store");
}

/* ---- In memory ---- */

static void destroy_memory(PyObject *capsule) {
    ct_memory_store_free(PyCapsule_GetPointer(capsule, "store"));
}

static PyObject *new_memory(PyObject *module, PyObject *args) {
    Engine *engine;
    const char *saved;
    Py_ssize_t size;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&z#", py_read_engine, &engine, &saved, &size) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_store *store = ct_memory_store_new(session->run, (ct_text){saved, (size_t)size});
    return py_release(session, py_capsule(store, "store", destroy_memory, NULL));
}

static PyObject *save_memory(PyObject *module, PyObject *args) {
    Engine *engine;
    ct_store *store;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&O&", py_read_engine, &engine, read_store, &store) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_value text = ct_memory_store_save(session->run, store);
    return py_release(session, ct_failed(text) ? NULL : py_text(ct_text_of(text)));
}

static PyObject *memory_after(PyObject *module, PyObject *capsule) {
    Session *session;
    if (!py_read_session(capsule, &session))
        return NULL;
    ct_store *store = ct_memory_store_after(session->run);
    return py_checked(session, py_capsule(store, "store", destroy_memory, NULL));
}

static ct_value parse_state(ct_run *run, const char *json, Py_ssize_t size) {
    return json ? ct_parse_json(run, "the state", json, (size_t)size) : ct_undefined();
}

static PyObject *replace_state(PyObject *module, PyObject *args) {
    Session *session;
    const char *state, *origin;
    Py_ssize_t state_size, origin_size;
    if (!PyArg_ParseTuple(args, "O&s#z#", py_read_session, &session, &state, &state_size, &origin,
                          &origin_size))
        return NULL;
    ct_run *run = session->run;
    bool done;
    UNLOCKED(session, done = ct_replace_state(run, parse_state(run, state, state_size),
                                              parse_state(run, origin, origin_size)));
    return py_checked(session, done ? Py_NewRef(Py_None) : NULL);
}

/* ---- History ---- */

static PyObject *undo(PyObject *module, PyObject *args) {
    Session *session;
    int whole_turn;
    if (!PyArg_ParseTuple(args, "O&p", py_read_session, &session, &whole_turn))
        return NULL;
    bool done;
    UNLOCKED(session, done = ct_undo(session->run, whole_turn));
    return py_checked(session, done ? py_object(session, ct_result(session->run)) : NULL);
}

static PyObject *compact(PyObject *module, PyObject *args) {
    Session *session;
    const char *summary;
    Py_ssize_t size;
    long long before;
    if (!PyArg_ParseTuple(args, "O&s#L", py_read_session, &session, &summary, &size, &before))
        return NULL;
    ct_run *run = session->run;
    bool done;
    UNLOCKED(session, done = ct_compact(run, ct_string(run, summary, (size_t)size), before));
    return py_checked(session, done ? py_object(session, ct_result(run)) : NULL);
}

/* ---- SQLite ---- */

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
    {"new_memory", new_memory, METH_VARARGS, NULL},
    {"save_memory", save_memory, METH_VARARGS, NULL},
    {"memory_after", memory_after, METH_O, NULL},
    {"replace_state", replace_state, METH_VARARGS, NULL},
    {"undo", undo, METH_VARARGS, NULL},
    {"compact", compact, METH_VARARGS, NULL},
    {"open_store", open_store, METH_VARARGS, NULL},
    {"back_up_store", back_up_store, METH_VARARGS, NULL},
    {"delete_conversation", delete_conversation, METH_VARARGS, NULL},
    {"list_conversations", list_conversations, METH_VARARGS, NULL},
    {0},
};
