/* Models' chat templates. */
#include "bindings/python/extension/binding.h"
#include "cantrip_grammar.h"

static void destroy_chat(PyObject *capsule) {
    ct_chat_free(PyCapsule_GetPointer(capsule, "chat"));
    py_drop_owner(capsule);
}

/* Without a configuration, `name` is the path of one. It gives (chat, configuration). */
static PyObject *new_chat(PyObject *module, PyObject *args) {
    Engine *engine;
    const char *name;
    PyObject *config;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&sO", py_read_engine, &engine, &name, &config) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_run *run = session->run;
    ct_value source =
        config == Py_None ? ct_read_chat_config(run, name) : py_value(session, config);
    ct_chat *chat = ct_failed(source) ? NULL : ct_chat_new(run, name, source);
    PyObject *capsule = py_capsule(chat, "chat", destroy_chat, PyTuple_GET_ITEM(args, 0));
    return py_release(
        session,
        capsule ? Py_BuildValue("NN", capsule, py_object(session, ct_chat_config_of(chat))) : NULL);
}

/* A session of the engine that a capsule's owner leads to. */
static Session *session_for(PyObject *capsule) {
    Engine *engine;
    return py_read_engine(PyCapsule_GetContext(capsule), &engine) ? py_acquire(engine) : NULL;
}

/* ---- Prompts ---- */

static PyObject *apply_chat(PyObject *module, PyObject *args) {
    PyObject *capsule, *conversation, *arguments;
    int wanted, with_spans;
    ct_tokenizer *tokenizer;
    const ct_chat *chat;
    Session *session;
    if (!PyArg_ParseTuple(args, "OOOiO&p", &capsule, &conversation, &arguments, &wanted,
                          py_read_tokenizer, &tokenizer, &with_spans) ||
        !(chat = PyCapsule_GetPointer(capsule, "chat")) || !(session = session_for(capsule)))
        return NULL;
    ct_run *run = session->run;
    ct_set_spans(run, with_spans);
    ct_value result =
        ct_chat_apply(run, chat, py_value(session, conversation), py_value(session, arguments),
                      (ct_chat_result)wanted, tokenizer);
    if (with_spans && !ct_failed(result))
        ct_set(run, result, "spans", ct_spans(run));
    ct_set_spans(run, false);
    return py_release(session, py_object(session, result));
}

/* Gives a list of results, for at least the first of the conversations. */
static PyObject *apply_chat_batch(PyObject *module, PyObject *args) {
    PyObject *capsule, *conversations, *arguments;
    int wanted;
    ct_tokenizer *tokenizer;
    const ct_chat *chat;
    Session *session;
    if (!PyArg_ParseTuple(args, "OOOiO&", &capsule, &conversations, &arguments, &wanted,
                          py_read_tokenizer, &tokenizer) ||
        !(chat = PyCapsule_GetPointer(capsule, "chat")) || !(session = session_for(capsule)))
        return NULL;
    ct_run *run = session->run;
    ct_value results =
        ct_chat_apply_batch(run, chat, ct_items_of(run, py_value(session, conversations)),
                            py_value(session, arguments), (ct_chat_result)wanted, tokenizer);
    return py_release(session, py_result(session, results));
}

/* With arguments, the description; without, the control tokens. */
static PyObject *study_chat(PyObject *module, PyObject *args) {
    PyObject *capsule, *arguments = NULL;
    const ct_chat *chat;
    Session *session;
    if (!PyArg_ParseTuple(args, "O|O", &capsule, &arguments) ||
        !(chat = PyCapsule_GetPointer(capsule, "chat")) || !(session = session_for(capsule)))
        return NULL;
    ct_run *run = session->run;
    return py_release(
        session,
        py_object(session, arguments ? ct_chat_describe(run, chat, py_value(session, arguments))
                                     : ct_chat_control_tokens(run, chat)));
}

static PyObject *chat_grammar(PyObject *module, PyObject *args) {
    PyObject *capsule, *conversation, *arguments, *syntax;
    const ct_chat *chat;
    Session *session;
    if (!PyArg_ParseTuple(args, "OOOO", &capsule, &conversation, &arguments, &syntax) ||
        !(chat = PyCapsule_GetPointer(capsule, "chat")) || !(session = session_for(capsule)))
        return NULL;
    ct_value result = ct_chat_grammar(session->run, chat, py_value(session, conversation),
                                      py_value(session, arguments), py_value(session, syntax));
    return py_release(session, py_object(session, result));
}

/* ---- Parsers ---- */

static void destroy_parser(PyObject *capsule) {
    ct_parser_free(PyCapsule_GetPointer(capsule, "parser"));
    py_drop_owner(capsule);
}

static PyObject *new_parser(PyObject *module, PyObject *args) {
    PyObject *capsule, *conversation, *arguments;
    const ct_chat *chat;
    Session *session;
    if (!PyArg_ParseTuple(args, "OOO", &capsule, &conversation, &arguments) ||
        !(chat = PyCapsule_GetPointer(capsule, "chat")) || !(session = session_for(capsule)))
        return NULL;
    ct_parser *parser = ct_parser_new(session->run, chat, py_value(session, conversation),
                                      py_value(session, arguments));
    return py_release(session,
                      py_capsule(parser, "parser", destroy_parser, PyCapsule_GetContext(capsule)));
}

/* A piece is text, or a list of segments, each of them `(text, is_token)`. */
static bool feed_piece(ct_run *run, ct_parser *parser, PyObject *piece) {
    const char *bytes;
    Py_ssize_t size;
    if (!PyList_Check(piece))
        return PyArg_Parse(piece, "s#", &bytes, &size) &&
               (size == 0 || ct_parser_feed(run, parser, bytes, (size_t)size));
    for (Py_ssize_t i = 0; i < PyList_Size(piece); i++) {
        int is_token;
        if (!PyArg_Parse(PyList_GetItem(piece, i), "(s#p)", &bytes, &size, &is_token) ||
            !ct_parser_feed_segment(run, parser, bytes, (size_t)size, is_token))
            return false;
    }
    return true;
}

/* Takes a piece, and gives the new deltas; or, if `gives_message`, the message so far. */
static PyObject *feed_parser(PyObject *module, PyObject *args) {
    PyObject *capsule, *piece;
    int is_last, gives_message, is_truncated = false;
    ct_parser *parser;
    Session *session;
    if (!PyArg_ParseTuple(args, "OOpp|p", &capsule, &piece, &is_last, &gives_message,
                          &is_truncated) ||
        !(parser = PyCapsule_GetPointer(capsule, "parser")) || !(session = session_for(capsule)))
        return NULL;
    ct_run *run = session->run;
    bool is_read = feed_piece(run, parser, piece);
    if (is_read && is_last)
        is_read = is_truncated ? ct_parser_end_truncated(run, parser) : ct_parser_end(run, parser);
    if (!is_read)
        return py_release(session, NULL);
    return py_release(session, py_object(session, gives_message ? ct_parser_message(run, parser)
                                                                : ct_parser_deltas(run, parser)));
}

PyMethodDef py_chat_functions[] = {
    {"new_chat", new_chat, METH_VARARGS, NULL},
    {"new_tokenizer", py_new_tokenizer, METH_VARARGS, NULL},
    {"apply_chat", apply_chat, METH_VARARGS, NULL},
    {"apply_chat_batch", apply_chat_batch, METH_VARARGS, NULL},
    {"study_chat", study_chat, METH_VARARGS, NULL},
    {"chat_grammar", chat_grammar, METH_VARARGS, NULL},
    {"new_parser", new_parser, METH_VARARGS, NULL},
    {"feed_parser", feed_parser, METH_VARARGS, NULL},

    {0},
};
