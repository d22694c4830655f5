/* Runs with a state. They may wait for a store, a program or a server, so they let go of the
 * interpreter's lock. Each has a session of its own, which one thread uses at a time. */
#include "bindings/python/extension/binding.h"

int py_read_session(PyObject *capsule, void *session) {
    return (*(Session **)session = PyCapsule_GetPointer(capsule, "session")) != NULL;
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

/* Lets Ctrl-C through, as KeyboardInterrupt. */
static bool is_interrupted(ct_run *run) {
    Entry entry = py_enter(run);
    return ct_failed(
        py_leave(entry, PyErr_CheckSignals() < 0 ? py_fail(entry.session) : ct_none()));
}

/* The capsule keeps the arguments, and so the engine, the store and all these strings. */
static PyObject *new_session(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"engine",      "store",     "tools",     "now",       "conversation",
                            "project",     "run_id",    "node",      "input",     "language",
                            "grants",      "dry_run",   "root",      "link_base", "search_url",
                            "search_key",  "model_url", "model_key", "key_file",  "budget",
                            "budget_step", "tokenizer", NULL};
    Engine *engine;
    ct_setup setup = {.is_interrupted = is_interrupted};
    ct_host host = {0};
    int dry_run = false;
    unsigned long long budget = 0, budget_step = 0;
    PyObject *store = Py_None, *tools = Py_None, *now = Py_None;
    Session *session;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "O&|$OOOzzzzzzIpzzzzzzzKKO&", names, py_read_engine, &engine, &store,
            &tools, &now, &setup.conversation, &setup.project, &setup.run_id, &setup.node,
            &setup.input, &setup.language, &setup.grants, &dry_run, &host.root, &host.link_base,
            &host.search_url, &host.search_key, &host.model_url, &host.model_key, &host.key_file,
            &budget, &budget_step, py_read_tokenizer, &setup.tokenizer) ||
        !(session = py_acquire(engine)))
        return NULL;
    session->host = host;
    setup.host = &session->host;
    setup.dry_run = dry_run;
    setup.budget = budget;
    setup.budget_step = budget_step;
    setup.store = py_store(session, store);
    setup.tools = tools == Py_None ? ct_undefined() : py_value(session, tools);
    if (now != Py_None)
        ct_set_now(session->run, PyLong_AsLongLong(now));
    *ct_run_setup(session->run) = setup;
    PyObject *owner = Py_BuildValue("ON", args, keywords ? PyDict_Copy(keywords) : PyDict_New());
    PyObject *capsule = owner ? py_capsule(session, "session", destroy_session, owner) : NULL;
    PyObject *result = py_checked(session, Py_XNewRef(capsule));
    Py_XDECREF(owner);
    Py_XDECREF(capsule);
    return result;
}

/* A dict of the views, the events and the details, added to `fields`. */
static PyObject *result_with(Session *session, bool done, ct_value fields) {
    static const char *const names[] = {"text", "history", "display"};
    ct_run *run = session->run;
    if (!done || ct_has_failed(run))
        return py_checked(session, NULL);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_set(run, fields, names[view], ct_borrow(text.bytes, text.length, false));
    }
    ct_set(run, fields, "events", ct_events(run));
    return py_checked(session, py_object(session, fields));
}

static PyObject *result_of(Session *session, bool done) {
    return result_with(session, done, done ? ct_details(session->run) : ct_undefined());
}

/* Messages that cannot be made must fail the render before it commits. */
static bool render(ct_run *run, const ct_template *compiled, ct_value variables,
                   bool with_messages) {
    if (!ct_render_pending(run, compiled, variables))
        return false;
    if (with_messages)
        ct_messages(run, ct_host_image_url);
    return ct_commit(run);
}

static PyObject *run_template(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"session", "template", "data", "messages", "spans", NULL};
    Session *session;
    ct_template *compiled;
    PyObject *data;
    int with_messages, with_spans;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&O&Opp", names, py_read_session, &session,
                                     py_read_template, &compiled, &data, &with_messages,
                                     &with_spans))
        return NULL;
    ct_run *run = session->run;
    ct_value variables = py_value(session, data);
    bool done;
    ct_set_spans(run, with_spans);
    UNLOCKED(session, done = render(run, compiled, variables, with_messages));
    if (!done)
        return py_checked(session, NULL);
    ct_value fields = ct_details(run);
    ct_set(run, fields, "_prompt", ct_prompt(run));
    if (with_messages)
        ct_set(run, fields, "messages", ct_messages(run, ct_host_image_url));
    if (with_spans)
        ct_set(run, fields, "spans", ct_spans(run));
    return result_with(session, true, fields);
}

/* With one mapping of data, the page of a trace; with two, the comparison of their prompts. */
static PyObject *study_template(PyObject *module, PyObject *args) {
    Session *session;
    ct_template *compiled;
    const char *title;
    int fixes_clock;
    PyObject *first, *second = NULL;
    if (!PyArg_ParseTuple(args, "O&O&spO|O", py_read_session, &session, py_read_template, &compiled,
                          &title, &fixes_clock, &first, &second))
        return NULL;
    ct_run *run = session->run;
    ct_value data = py_value(session, first), result = ct_bare(CT_FAILED);
    ct_run_setup(run)->dry_run = true;
    ct_set_spans(run, true);
    if (second)
        result = ct_compare_prompts(run, compiled, data, py_value(session, second), fixes_clock);
    else if (ct_render(run, compiled, data))
        result = ct_trace_page(run, title, false);
    return py_checked(session, py_object(session, result));
}

static PyObject *make_request(PyObject *module, PyObject *args) {
    Session *session;
    PyObject *prompt;
    int api;
    if (!PyArg_ParseTuple(args, "O&Oi", py_read_session, &session, &prompt, &api))
        return NULL;
    ct_value request =
        ct_request(session->run, py_value(session, prompt), (ct_api)api, ct_host_image_url);
    return py_checked(session, py_object(session, request));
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

static ct_value merge_or_export(ct_run *run, void *data) {
    const ct_text *json = data;
    if (!json->bytes)
        return ct_to_json(run, ct_state(run));
    ct_value state = ct_parse_json(run, "the state", json->bytes, json->length);
    return !ct_failed(state) && ct_merge_state(run, state) ? ct_borrow("", 0, true)
                                                           : ct_bare(CT_FAILED);
}

/* Merges JSON into the state; without any, it gives the state as JSON. */
static PyObject *exchange_state(PyObject *module, PyObject *args) {
    Session *session;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O&z#", py_read_session, &session, &bytes, &size))
        return NULL;
    /* No template runs here, and the work is bounded by the size of the state. */
    ct_run_limits(session->run)->steps = INT64_MAX;
    bool done;
    UNLOCKED(session,
             done = ct_transact(session->run, merge_or_export, &(ct_text){bytes, (size_t)size}));
    return py_checked(session, done ? py_text(ct_output(session->run, CT_TEXT)) : NULL);
}

static PyObject *compose(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"session",   "builtin",  "local",   "global_", "project", "home",
                            "workspace", "fragment", "options", "data",    "lists",   NULL};
    Session *session;
    ct_layers layers = {0};
    ct_options options;
    PyObject *data, *given;
    int lists;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&zzzzzzzOOp", names, py_read_session,
                                     &session, &layers.builtin, &layers.local, &layers.global,
                                     &layers.project, &layers.home, &layers.workspace,
                                     &layers.fragment, &given, &data, &lists) ||
        (given != Py_None && !py_read_options(given, &options)))
        return NULL;
    layers.options = given != Py_None ? &options : NULL;
    if (lists)
        return py_checked(session, py_object(session, ct_list_fragments(session->run, &layers)));
    bool done = ct_compose(session->run, &layers, py_value(session, data));
    return result_with(session, done, ct_map(session->run));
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
static PyObject *begin_reply(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"session", "shown", "streams",         "thinking", "raw",
                            "syntax",  "model", "model_arguments", NULL};
    Session *session;
    PyObject *shown, *model, *arguments;
    int streams, thinking, raw;
    unsigned syntax;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&O!pppIOO", names, py_read_session, &session,
                                     &PyList_Type, &shown, &streams, &thinking, &raw, &syntax,
                                     &model, &arguments))
        return NULL;
    ct_reply_options options = {.thinking = thinking,
                                .raw = raw,
                                .show = streams ? show : NULL,
                                .data = session->run,
                                .syntax = syntax};
    if (model != Py_None && !(options.model = PyCapsule_GetPointer(model, "chat")))
        return NULL;
    /* The parser renders on a run of its own, which cannot read Python's objects. */
    ct_text json = ct_text_of(ct_to_json(session->run, py_value(session, arguments)));
    if (!ct_has_failed(session->run))
        options.model_arguments = ct_parse_json(session->run, "arguments", json.bytes, json.length);
    session->shown = Py_NewRef(shown);
    UNLOCKED(session, ct_reply_begin(session->run, &options));
    return py_checked(session, Py_NewRef(Py_None));
}

/* Takes a piece of text, or of a chat API's answer. */
static PyObject *feed_reply(PyObject *module, PyObject *args) {
    Session *session;
    const char *bytes;
    Py_ssize_t size;
    int is_answer;
    if (!PyArg_ParseTuple(args, "O&s#p", py_read_session, &session, &bytes, &size, &is_answer))
        return NULL;
    if (is_answer && !session->completion)
        session->completion = ct_completion_begin(session->run);
    if (session->completion)
        UNLOCKED(session, ct_completion_feed(session->completion, bytes, (size_t)size));
    else
        UNLOCKED(session, ct_reply_feed(session->run, bytes, (size_t)size));
    return py_checked(session, Py_NewRef(Py_None));
}

static PyObject *end_reply(PyObject *module, PyObject *args) {
    Session *session;
    int given;
    if (!PyArg_ParseTuple(args, "O&p", py_read_session, &session, &given))
        return NULL;
    bool truncated = given, done;
    close_reply(session, &truncated);
    UNLOCKED(session, done = ct_reply_end(session->run, truncated));
    Py_CLEAR(session->shown);
    return result_of(session, done);
}

PyMethodDef py_agent_functions[] = {
    KEYWORD_FUNCTION(new_session),
    KEYWORD_FUNCTION(run_template),
    {"study_template", study_template, METH_VARARGS, NULL},
    {"make_request", make_request, METH_VARARGS, NULL},
    {"call_command", call_command, METH_VARARGS, NULL},
    KEYWORD_FUNCTION(hand_back),
    {"exchange_state", exchange_state, METH_VARARGS, NULL},
    KEYWORD_FUNCTION(compose),
    KEYWORD_FUNCTION(begin_reply),
    {"feed_reply", feed_reply, METH_VARARGS, NULL},
    {"end_reply", end_reply, METH_VARARGS, NULL},
    {0},
};
