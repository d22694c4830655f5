/* Runs with a state. They may wait for a store, a program or a server, so they let go of the
 * interpreter's lock. Each has a session of its own, which one thread uses at a time. */
#include "python/extension/binding.h"

/* Evaluates a call of the library without the lock. */
#define UNLOCKED(session, statement) \
    do {                             \
        py_unlock(session);          \
        statement;                   \
        py_lock(session);            \
    } while (0)

static int read_session(PyObject *capsule, void *session) {
    return (*(Session **)session = PyCapsule_GetPointer(capsule, "session")) != NULL;
}

static int read_store(PyObject *capsule, void *store) {
    *(ct_store **)store = capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, "store");
    return !PyErr_Occurred();
}

static bool close_reply(Session *session, bool *truncated) {
    ct_completion *completion = session->completion;
    session->completion = NULL;
    return !completion || ct_completion_end(completion, truncated);
}

static void destroy_session(PyObject *capsule) {
    Session *session = PyCapsule_GetPointer(capsule, "session");
    if (session->shown) {
        ct_fail_as(session->run, CT_ERROR_CANCELLED, "the reply was dropped");
        close_reply(session, &(bool){false});
        ct_reply_abandon(session->run);
        Py_CLEAR(session->shown);
    }
    py_free_session(session);
    py_drop_owner(capsule);
}

/* The capsule keeps `args`, and so the engine, the store and all these strings. */
static PyObject *new_session(PyObject *module, PyObject *args) {
    Engine *engine;
    ct_setup setup = {0};
    ct_host host = {0};
    const char *state;
    int dry_run;
    PyObject *now;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&O&zzzzzzIpOzzzzzzz", py_read_engine, &engine, read_store,
                          &setup.store, &state, &setup.conversation, &setup.project, &setup.run_id,
                          &setup.node, &setup.input, &setup.grants, &dry_run, &now, &host.root,
                          &host.link_base, &host.search_url, &host.search_key, &host.model_url,
                          &host.model_key, &host.key_file) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_run *run = session->run;
    session->host = host;
    setup.host = &session->host;
    setup.dry_run = dry_run;
    if (state && !ct_failed(setup.state = ct_parse_json(run, "the state", state, strlen(state))))
        ct_check_state(run, setup.state);
    if (now != Py_None)
        ct_set_now(run, PyLong_AsLongLong(now));
    *ct_run_setup(run) = setup;
    PyObject *capsule = py_capsule(session, "session", destroy_session, args);
    PyObject *result = py_checked(session, Py_XNewRef(capsule));
    Py_XDECREF(capsule);
    return result;
}

/* (text, history, display, events, state, messages, spans) */
static PyObject *result_of(Session *session, bool done, ct_value messages, ct_value spans) {
    ct_run *run = session->run;
    if (!done || ct_has_failed(run))
        return py_checked(session, NULL);
    ct_value result = ct_list(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_append(run, result, ct_borrow(text.bytes, text.length, false));
    }
    ct_append(run, result, ct_events(run));
    ct_append(run, result, ct_run_setup(run)->store ? ct_none() : ct_state_after(run));
    ct_append(run, result, messages);
    ct_append(run, result, spans);
    return py_checked(session, py_object(session, result));
}

static PyObject *plain_result(Session *session, bool done) {
    return result_of(session, done, ct_none(), ct_none());
}

static PyObject *run_template(PyObject *module, PyObject *args) {
    Session *session;
    ct_template *compiled;
    PyObject *data;
    int with_messages, with_spans;
    if (!PyArg_ParseTuple(args, "O&O&Opp", read_session, &session, py_read_template, &compiled,
                          &data, &with_messages, &with_spans))
        return NULL;
    ct_run *run = session->run;
    ct_value variables = py_value(session, data);
    bool done;
    ct_set_spans(run, with_spans);
    UNLOCKED(session, done = ct_render(run, compiled, variables));
    return result_of(session, done,
                     done && with_messages ? ct_messages(run, ct_host_image_url) : ct_none(),
                     done && with_spans ? ct_spans(run) : ct_none());
}

static PyObject *call_command(PyObject *module, PyObject *args) {
    Session *session;
    const char *name;
    PyObject *arguments;
    if (!PyArg_ParseTuple(args, "O&sO", read_session, &session, &name, &arguments))
        return NULL;
    ct_value value = py_value(session, arguments);
    bool done;
    UNLOCKED(session, done = ct_call_command(session->run, name, value));
    return plain_result(session, done);
}

static PyObject *hand_back(PyObject *module, PyObject *args) {
    Session *session;
    const char *name, *error;
    PyObject *result;
    if (!PyArg_ParseTuple(args, "O&sOz", read_session, &session, &name, &result, &error))
        return NULL;
    ct_value value = py_value(session, result);
    bool done;
    UNLOCKED(session, done = ct_hand_back(session->run, name, value, error));
    return plain_result(session, done);
}

static ct_value merge_and_export(ct_run *run, void *data) {
    const char *json = data;
    if (!json)
        return ct_to_json(run, ct_state(run));
    ct_value state = ct_parse_json(run, "the state", json, strlen(json));
    return !ct_failed(state) && ct_check_state(run, state) && ct_merge_state(run, state)
               ? ct_borrow("", 0, true)
               : ct_bare(CT_FAILED);
}

/* Merges JSON into the state; without any, the result's text is the state as JSON. */
static PyObject *exchange_state(PyObject *module, PyObject *args) {
    Session *session;
    char *json;
    if (!PyArg_ParseTuple(args, "O&z", read_session, &session, &json))
        return NULL;
    bool done;
    UNLOCKED(session, done = ct_transact(session->run, merge_and_export, json));
    return plain_result(session, done);
}

static PyObject *compose(PyObject *module, PyObject *args) {
    Session *session;
    ct_layers layers = {0};
    ct_options options;
    PyObject *data, *given;
    int lists;
    if (!PyArg_ParseTuple(args, "O&zzzzzzzOOp", read_session, &session, &layers.builtin,
                          &layers.local, &layers.global, &layers.project, &layers.home,
                          &layers.workspace, &layers.fragment, &given, &data, &lists) ||
        (given != Py_None && !py_read_options(given, &options)))
        return NULL;
    layers.options = given != Py_None ? &options : NULL;
    if (lists)
        return py_checked(session, py_object(session, ct_list_fragments(session->run, &layers)));
    return plain_result(session, ct_compose(session->run, &layers, py_value(session, data)));
}

/* ---- Replies ---- */

static bool show(void *data, const char *bytes, size_t length) {
    Entry entry = py_enter(data);
    PyObject *piece = bytes ? py_text((ct_text){bytes, length}) : Py_NewRef(Py_None);
    bool added = piece && PyList_Append(entry.session->shown, piece) == 0;
    Py_XDECREF(piece);
    return !ct_failed(py_leave(entry, added ? ct_none() : py_fail(entry.session)));
}

/* The pieces of `display` are appended to `shown`, with None for "drop what was shown". */
static PyObject *begin_reply(PyObject *module, PyObject *args) {
    Session *session;
    PyObject *shown;
    int streams, thinking, raw, is_completion;
    if (!PyArg_ParseTuple(args, "O&O!pppp", read_session, &session, &PyList_Type, &shown, &streams,
                          &thinking, &raw, &is_completion))
        return NULL;
    ct_reply_options options = {thinking, raw, streams ? show : NULL, session->run};
    bool begun;
    session->shown = Py_NewRef(shown);
    UNLOCKED(session, begun = ct_reply_begin(session->run, &options));
    if (begun && is_completion)
        session->completion = ct_completion_begin(session->run);
    return py_checked(session, Py_NewRef(Py_None));
}

static PyObject *feed_reply(PyObject *module, PyObject *args) {
    Session *session;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O&s#", read_session, &session, &bytes, &size))
        return NULL;
    if (session->completion)
        UNLOCKED(session, ct_completion_feed(session->completion, bytes, (size_t)size));
    else
        UNLOCKED(session, ct_reply_feed(session->run, bytes, (size_t)size));
    return py_checked(session, Py_NewRef(Py_None));
}

static PyObject *end_reply(PyObject *module, PyObject *args) {
    Session *session;
    int given;
    if (!PyArg_ParseTuple(args, "O&p", read_session, &session, &given))
        return NULL;
    bool truncated = given, done;
    close_reply(session, &truncated);
    UNLOCKED(session, done = ct_reply_end(session->run, truncated));
    Py_CLEAR(session->shown);
    return plain_result(session, done);
}

/* ---- Stores ---- */

static void destroy_store(PyObject *capsule) {
    ct_store_close(PyCapsule_GetPointer(capsule, "store"));
}

static PyObject *open_store(PyObject *module, PyObject *args) {
    Session *session;
    const char *path;
    if (!PyArg_ParseTuple(args, "O&s", read_session, &session, &path))
        return NULL;
    ct_store *store;
    UNLOCKED(session, store = ct_store_open(session->run, path));
    return py_checked(session, py_capsule(store, "store", destroy_store, NULL));
}

static PyObject *back_up_store(PyObject *module, PyObject *args) {
    Session *session;
    ct_store *store;
    const char *path;
    if (!PyArg_ParseTuple(args, "O&O&s", read_session, &session, read_store, &store, &path))
        return NULL;
    UNLOCKED(session, ct_store_backup(session->run, store, path));
    return py_checked(session, Py_NewRef(Py_None));
}

PyMethodDef py_agent_functions[] = {
    {"new_session", new_session, METH_VARARGS, NULL},
    {"run_template", run_template, METH_VARARGS, NULL},
    {"call_command", call_command, METH_VARARGS, NULL},
    {"hand_back", hand_back, METH_VARARGS, NULL},
    {"exchange_state", exchange_state, METH_VARARGS, NULL},
    {"compose", compose, METH_VARARGS, NULL},
    {"begin_reply", begin_reply, METH_VARARGS, NULL},
    {"feed_reply", feed_reply, METH_VARARGS, NULL},
    {"end_reply", end_reply, METH_VARARGS, NULL},
    {"open_store", open_store, METH_VARARGS, NULL},
    {"back_up_store", back_up_store, METH_VARARGS, NULL},
    {0},
};
