/* Runs with a state. They may wait for a store, a program or a server, so they let go of the
 * interpreter's lock. Each has a session of its own, which one thread uses at a time. */
#include "bindings/python/extension/binding.h"
#include "cantrip_grammar.h"

/* A session's handle. Unlike a capsule, it shows the collector what it holds: an open reply holds
 * its tools, which may be methods of whatever holds the reply. */
typedef struct SessionHandle {
    PyObject_HEAD Session *session; /* NULL once it is closed */
    PyObject *arguments;            /* of `new_session`, which the session borrows from */
} SessionHandle;

static int visit_session(PyObject *self, visitproc visit, void *arg) {
    const SessionHandle *handle = (SessionHandle *)self;
    Py_VISIT(handle->arguments);
    return handle->session ? py_visit_holds(handle->session, visit, arg) : 0;
}

/* The collector calls this before it clears any of the objects that the session borrows. */
static void close_session(PyObject *self) {
    Session *session = ((SessionHandle *)self)->session;
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    ((SessionHandle *)self)->session = NULL;
    if (session && session->shown) {
        ct_fail_as(session->run, CT_ERROR_CANCELLED, "the reply was dropped");
        ct_reply_abandon(session->run);
        Py_CLEAR(session->shown);
    }
    if (session)
        py_retire(session);
    PyErr_Restore(type, exception, traceback);
}

static void free_session(PyObject *self) {
    PyObject_GC_UnTrack(self);
    close_session(self);
    Py_XDECREF(((SessionHandle *)self)->arguments);
    PyObject_GC_Del(self);
}

static PyTypeObject session_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "cantrip._core.Session",
    .tp_basicsize = sizeof(SessionHandle),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_dealloc = free_session,
    .tp_traverse = visit_session,
    .tp_finalize = close_session,
};

int py_read_session(PyObject *handle, void *session) {
    if (Py_IS_TYPE(handle, &session_type) &&
        (*(Session **)session = ((SessionHandle *)handle)->session))
        return 1;
    PyErr_SetString(PyExc_ValueError, "this is no open session");
    return 0;
}

/* It takes over both. On failure the session is freed. */
static PyObject *wrap_session(Session *session, PyObject *arguments) {
    SessionHandle *handle = arguments && PyType_Ready(&session_type) == 0
                                ? (SessionHandle *)PyType_GenericAlloc(&session_type, 0)
                                : NULL;
    if (!handle) {
        py_free_session(session);
        Py_XDECREF(arguments);
        return NULL;
    }
    handle->session = session;
    handle->arguments = arguments;
    PyObject *result = py_checked(session, Py_NewRef(handle));
    Py_DECREF(handle);
    return result;
}

/* The keywords are the handles and the host's settings; the library reads all the others from
 * `settings`. The handle keeps the arguments, and so the engine, the store and all the strings. */
static PyObject *new_session(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"engine",    "settings",  "store",      "tokenizer",
                            "root",      "link_base", "search_url", "search_key",
                            "model_url", "model_key", "key_file",   NULL};
    Engine *engine;
    ct_setup setup = {.is_interrupted = py_is_interrupted, .image_url = ct_host_image_url};
    ct_host host = {0};
    PyObject *settings = Py_None, *store = Py_None;
    Session *session;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "O&|O$OO&zzzzzzz", names, py_read_engine, &engine, &settings, &store,
            py_read_tokenizer, &setup.tokenizer, &host.root, &host.link_base, &host.search_url,
            &host.search_key, &host.model_url, &host.model_key, &host.key_file) ||
        !(session = py_acquire(engine)))
        return NULL;
    session->host = host;
    setup.host = &session->host;
    setup.store = py_store(session, store);
    *ct_run_setup(session->run) = setup;
    ct_configure(session->run, py_value(session, settings));
    return wrap_session(session,
                        Py_BuildValue("ON", args, keywords ? PyDict_Copy(keywords) : PyDict_New()));
}

/* Any thread may call it, while another uses the session. */
static PyObject *cancel(PyObject *module, PyObject *capsule) {
    Session *session;
    if (!py_read_session(capsule, &session))
        return NULL;
    ct_cancel(session->run);
    Py_RETURN_NONE;
}

static PyObject *result_of(Session *session, bool succeeded) {
    return py_checked(session, succeeded ? py_result(session, ct_result(session->run)) : NULL);
}

static PyObject *render_prompt(PyObject *module, PyObject *args) {
    Session *session;
    ct_template *compiled;
    PyObject *data;
    if (!PyArg_ParseTuple(args, "O&O&O", py_read_session, &session, py_read_template, &compiled,
                          &data))
        return NULL;
    ct_value variables = py_value(session, data);
    bool done;
    UNLOCKED(session, done = ct_render_prompt(session->run, compiled, variables));
    if (!done)
        return py_checked(session, NULL);
    /* Only the library reads the JSON of the prompt, so it is not decoded. */
    ct_value result = ct_result(session->run);
    ct_text prompt = ct_text_of(ct_string_at(session->run, result, "prompt"));
    PyObject *fields = NULL;
    if (!ct_failed(result) && ct_set(session->run, result, "prompt", ct_none()))
        fields = py_result(session, result);
    PyObject *json =
        fields ? PyBytes_FromStringAndSize(prompt.bytes, (Py_ssize_t)prompt.length) : NULL;
    if (!json || PyDict_SetItemString(fields, "prompt", json) < 0)
        Py_CLEAR(fields);
    Py_XDECREF(json);
    return py_checked(session, fields);
}

static PyObject *trace_template(PyObject *module, PyObject *args) {
    Session *session;
    ct_template *compiled;
    const char *title;
    PyObject *data;
    if (!PyArg_ParseTuple(args, "O&O&sO", py_read_session, &session, py_read_template, &compiled,
                          &title, &data))
        return NULL;
    if (!ct_render(session->run, compiled, py_value(session, data)))
        return py_checked(session, NULL);
    return py_checked(session, py_object(session, ct_trace_page(session->run, title, false)));
}

static PyObject *compare_prompts(PyObject *module, PyObject *args) {
    Session *session;
    ct_template *compiled;
    PyObject *first, *second;
    int fixes_clock;
    if (!PyArg_ParseTuple(args, "O&O&OOp", py_read_session, &session, py_read_template, &compiled,
                          &first, &second, &fixes_clock))
        return NULL;
    ct_value comparison = ct_compare_prompts(session->run, compiled, py_value(session, first),
                                             py_value(session, second), fixes_clock);
    return py_checked(session, py_object(session, comparison));
}

/* Takes the bytes that `render_prompt` gave. */
static int read_prompt(PyObject *json, void *prompt) {
    const char *bytes = PyBytes_AsString(json);
    if (bytes)
        *(ct_value *)prompt = ct_borrow(bytes, (size_t)PyBytes_GET_SIZE(json), false);
    return bytes != NULL;
}

static PyObject *make_request(PyObject *module, PyObject *args) {
    Session *session;
    ct_value prompt;
    PyObject *api;
    if (!PyArg_ParseTuple(args, "O&O&O", py_read_session, &session, read_prompt, &prompt, &api))
        return NULL;
    ct_value request = ct_request_of(session->run, prompt, py_value(session, api));
    return py_checked(session, py_result(session, request));
}

static PyObject *command_grammar(PyObject *module, PyObject *args) {
    Session *session;
    ct_value prompt;
    PyObject *settings;
    if (!PyArg_ParseTuple(args, "O&O&O", py_read_session, &session, read_prompt, &prompt,
                          &settings))
        return NULL;
    ct_value result = ct_command_grammar(session->run, prompt, py_value(session, settings));
    return py_checked(session, py_object(session, result));
}

static PyObject *picture_url(PyObject *module, PyObject *args) {
    Session *session;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O&y#", py_read_session, &session, &bytes, &size))
        return NULL;
    ct_value url = ct_picture_url(session->run, bytes, (size_t)size);
    return py_checked(session,
                      py_object(session, ct_type_of(url) == CT_UNDEFINED ? ct_none() : url));
}

static PyObject *call_command(PyObject *module, PyObject *args) {
    Session *session;
    const char *name;
    PyObject *arguments;
    if (!PyArg_ParseTuple(args, "O&sO", py_read_session, &session, &name, &arguments))
        return NULL;
    ct_value value = py_value(session, arguments);
    bool done;
    UNLOCKED(session, done = ct_call_command(session->run, name, value));
    return result_of(session, done);
}

static PyObject *hand_back(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"session", "id", "name", "result", "error", NULL};
    Session *session;
    const char *id, *name, *error;
    PyObject *result;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&zzOz", names, py_read_session, &session,
                                     &id, &name, &result, &error))
        return NULL;
    ct_value value = py_value(session, result);
    bool done;
    UNLOCKED(session, done = ct_hand_back_to(session->run, id, name, value, error));
    return result_of(session, done);
}

static PyObject *import_state(PyObject *module, PyObject *args) {
    Session *session;
    const char *json;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O&s#", py_read_session, &session, &json, &size))
        return NULL;
    ct_run *run = session->run;
    bool done;
    UNLOCKED(session,
             done = ct_import_state(run, ct_parse_json(run, "the state", json, (size_t)size)));
    return py_checked(session, done ? Py_NewRef(Py_None) : NULL);
}

static PyObject *export_state(PyObject *module, PyObject *capsule) {
    Session *session;
    if (!py_read_session(capsule, &session))
        return NULL;
    bool done;
    UNLOCKED(session, done = ct_export_state(session->run));
    return py_checked(session, done ? py_text(ct_output(session->run, CT_TEXT)) : NULL);
}

static PyObject *compose(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"session", "builtin",   "local",    "global_", "project",
                            "home",    "workspace", "fragment", "options", "data",
                            "lists",   "subagent",  NULL};
    Session *session;
    ct_layers layers = {.size = sizeof layers};
    ct_options options;
    PyObject *data, *given;
    int lists;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&zzzzzzzOOpz", names, py_read_session,
                                     &session, &layers.builtin, &layers.local, &layers.global,
                                     &layers.project, &layers.home, &layers.workspace,
                                     &layers.fragment, &given, &data, &lists, &layers.subagent) ||
        (given != Py_None && !py_read_options(given, &options)))
        return NULL;
    layers.options = given != Py_None ? &options : NULL;
    if (lists)
        return py_checked(session, py_object(session, ct_list_fragments(session->run, &layers)));
    return result_of(session, ct_compose(session->run, &layers, py_value(session, data)));
}

/* ---- Replies ---- */

static bool keep_event(void *run, ct_value event) {
    Entry entry = py_enter(run);
    PyObject *dict = py_object(entry.session, event);
    bool added = dict && PyList_Append(entry.session->shown, dict) == 0;
    Py_XDECREF(dict);
    return !ct_failed(py_leave(entry, added ? ct_none() : py_fail(entry.session)));
}

/* If it `streams`, the events of the stream are appended to the list `shown`. */
static PyObject *begin_reply(PyObject *module, PyObject *args) {
    Session *session;
    PyObject *shown, *model, *settings;
    int streams;
    if (!PyArg_ParseTuple(args, "O&O!pOO", py_read_session, &session, &PyList_Type, &shown,
                          &streams, &model, &settings))
        return NULL;
    ct_reply_options options = {.listen = streams ? keep_event : NULL, .data = session->run};
    if (model != Py_None && !(options.model = PyCapsule_GetPointer(model, "chat")))
        return NULL;
    if (!ct_read_reply_options(session->run, py_value(session, settings), &options))
        return py_checked(session, NULL);
    session->shown = Py_NewRef(shown);
    UNLOCKED(session, ct_reply_begin(session->run, &options));
    return py_checked(session, Py_NewRef(Py_None));
}

static PyObject *feed_reply(PyObject *module, PyObject *args) {
    Session *session;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O&s#", py_read_session, &session, &bytes, &size))
        return NULL;
    UNLOCKED(session, ct_reply_feed(session->run, bytes, (size_t)size));
    return py_checked(session, Py_NewRef(Py_None));
}

static PyObject *feed_object(PyObject *module, PyObject *args) {
    Session *session;
    const char *json;
    Py_ssize_t size;
    int is_event;
    if (!PyArg_ParseTuple(args, "O&s#p", py_read_session, &session, &json, &size, &is_event))
        return NULL;
    UNLOCKED(session, ct_reply_feed_object(session->run, json, (size_t)size, is_event));
    return py_checked(session, Py_NewRef(Py_None));
}

static PyObject *end_reply(PyObject *module, PyObject *args) {
    Session *session;
    int truncated;
    if (!PyArg_ParseTuple(args, "O&p", py_read_session, &session, &truncated))
        return NULL;
    bool done;
    UNLOCKED(session, done = ct_reply_end(session->run, truncated));
    Py_CLEAR(session->shown);
    return result_of(session, done);
}

PyMethodDef py_agent_functions[] = {
    KEYWORD_FUNCTION(new_session),
    {"cancel", cancel, METH_O, NULL},
    {"render_prompt", render_prompt, METH_VARARGS, NULL},
    {"trace_template", trace_template, METH_VARARGS, NULL},
    {"compare_prompts", compare_prompts, METH_VARARGS, NULL},
    {"command_grammar", command_grammar, METH_VARARGS, NULL},
    {"make_request", make_request, METH_VARARGS, NULL},
    {"call_command", call_command, METH_VARARGS, NULL},
    KEYWORD_FUNCTION(hand_back),
    {"picture_url", picture_url, METH_VARARGS, NULL},
    {"import_state", import_state, METH_VARARGS, NULL},
    {"export_state", export_state, METH_O, NULL},
    KEYWORD_FUNCTION(compose),
    {"begin_reply", begin_reply, METH_VARARGS, NULL},
    {"feed_reply", feed_reply, METH_VARARGS, NULL},
    {"feed_object", feed_object, METH_VARARGS, NULL},
    {"end_reply", end_reply, METH_VARARGS, NULL},
    {0},
};
