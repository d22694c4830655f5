/* Models' chat templates. */
#include "python/extension/binding.h"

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

static PyObject *render_chat(PyObject *module, PyObject *args) {
    PyObject *capsule, *conversation, *arguments;
    int with_spans;
    Engine *engine;
    const ct_chat *chat;
    Session *session;
    if (!PyArg_ParseTuple(args, "OOOp", &capsule, &conversation, &arguments, &with_spans) ||
        !(chat = PyCapsule_GetPointer(capsule, "chat")) ||
        !py_read_engine(PyCapsule_GetContext(capsule), &engine) || !(session = py_acquire(engine)))
        return NULL;
    ct_run *run = session->run;
    ct_set_spans(run, with_spans);
    PyObject *result = py_text(
        ct_chat_render(run, chat, py_value(session, conversation), py_value(session, arguments)));
    if (result && with_spans)
        result = Py_BuildValue("NN", result, py_object(session, ct_spans(run)));
    ct_set_spans(run, false);
    return py_release(session, result);
}

PyMethodDef py_chat_functions[] = {
    {"new_chat", new_chat, METH_VARARGS, NULL},
    {"render_chat", render_chat, METH_VARARGS, NULL},
    {0},
};
