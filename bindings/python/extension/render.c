/* `Template.render`. As a method in Python, it would cost more than a small render does. */
#include "bindings/python/extension/binding.h"

static PyObject *loaded_name, *environment_name, *current_name, *globals_name;

/* The template's (engine, handle), compiled again if its environment has changed. */
static PyObject *loaded_of(PyObject *template) {
    PyObject *loaded = PyObject_GetAttr(template, loaded_name);
    PyObject *environment = loaded ? PyObject_GetAttr(template, environment_name) : NULL;
    PyObject *current = environment ? PyObject_GetAttr(environment, current_name) : NULL;
    if (!current)
        Py_CLEAR(loaded);
    else if (PyTuple_GetItem(loaded, 0) != current)
        Py_SETREF(loaded, PyObject_CallMethod(template, "_load", NULL));
    Py_XDECREF(environment);
    Py_XDECREF(current);
    return loaded;
}

/* What `dict()` makes of the arguments, with no copy of a lone dict. */
static PyObject *variables_of(PyObject *const *args, Py_ssize_t count, PyObject *names) {
    if (count == 1 && !names && PyDict_CheckExact(args[0]))
        return Py_NewRef(args[0]);
    return PyObject_Vectorcall((PyObject *)&PyDict_Type, args, (size_t)count, names);
}

/* The variables, over those of cantrip.jinja's `Template.globals`. */
static PyObject *with_globals(PyObject *template, PyObject *variables) {
    PyObject *globals = PyObject_GetAttr(template, globals_name);
    PyObject *all = !globals                   ? NULL
                    : PyObject_IsTrue(globals) ? PyNumber_Or(globals, variables)
                                               : Py_NewRef(variables);
    Py_XDECREF(globals);
    return all;
}

/* A plain render has no result to hold its events, so each notice becomes a warning. */
static bool warn_of_notices(ct_run *run, PyObject *template) {
    ct_items events = ct_items_of(run, ct_events(run));
    for (size_t i = 0; i < events.count; i++) {
        ct_value event = events.values[i];
        if (!ct_string_is(ct_get(run, event, "type"), "notice"))
            continue;
        PyObject *name = PyObject_GetAttrString(template, "name");
        PyObject *message = name ? py_text(ct_text_of(ct_string_at(run, event, "message"))) : NULL;
        bool warned =
            message && PyErr_WarnFormat(py_hooks.template_warning, 1, "%S:%d:%d: %U", name,
                                        (int)ct_integer_at(run, event, "line"),
                                        (int)ct_integer_at(run, event, "column"), message) == 0;
        Py_XDECREF(name);
        Py_XDECREF(message);
        if (!warned)
            return false;
    }
    return true;
}

static PyObject *render_with(PyObject *template, PyObject *capsule, PyObject *variables) {
    Engine *engine;
    ct_template *compiled;
    Session *session;
    if (!py_read_template(capsule, &compiled) ||
        !py_read_engine(PyCapsule_GetContext(capsule), &engine) || !(session = py_acquire(engine)))
        return NULL;
    ct_run_setup(session->run)->is_stateless = true;
    session->template = template;
    session->variables = engine->bridge ? with_globals(template, variables) : Py_NewRef(variables);
    bool done = ct_render(session->run, compiled, py_take(session, session->variables)) &&
                warn_of_notices(session->run, template);
    return py_release(session, done ? py_text(ct_output(session->run, CT_TEXT)) : NULL);
}

static PyObject *render(PyObject *template, PyObject *const *args, Py_ssize_t count,
                        PyObject *names) {
    PyObject *loaded = loaded_of(template);
    PyObject *variables = loaded ? variables_of(args, count, names) : NULL;
    PyObject *text =
        variables ? render_with(template, PyTuple_GetItem(loaded, 1), variables) : NULL;
    Py_XDECREF(loaded);
    Py_XDECREF(variables);
    return text;
}

PyObject *py_render_method(void) {
    static PyMethodDef definition = {
        "render", (PyCFunction)(void (*)(void))render, METH_FASTCALL | METH_KEYWORDS,
        "The text, for variables given as `dict()` takes them. No data is changed."};
    if (!(loaded_name = PyUnicode_InternFromString("_loaded")) ||
        !(environment_name = PyUnicode_InternFromString("environment")) ||
        !(globals_name = PyUnicode_InternFromString("globals")) ||
        !(current_name = PyUnicode_InternFromString("_current")))
        return NULL;
    /* As a method of `object`, it can be one of any class. */
    return PyDescr_NewMethod(&PyBaseObject_Type, &definition);
}
