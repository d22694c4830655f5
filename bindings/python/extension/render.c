/* The base class of both kinds of template. As a method in Python, `render` would cost more than a
 * small render does. */
#include "bindings/python/extension/jinja/jinja.h"

#include <structmember.h>

/* An environment as it was at one moment. */
typedef struct Snapshot {
    PyObject_HEAD char is_stale; /* the environment has changed since */
} Snapshot;

static PyTypeObject snapshot_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "cantrip._core.Snapshot",
    .tp_basicsize = sizeof(Snapshot),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_members = (PyMemberDef[]){{"is_stale", T_BOOL, offsetof(Snapshot, is_stale), 0, NULL}, {0}},
};

typedef struct Renderer {
    PyObject_HEAD PyObject *loaded; /* the attribute `_loaded`; NULL until it is set */
    Loaded parts;                   /* of that */
} Renderer;

int py_read_loaded(PyObject *tuple, Loaded *parts) {
    PyObject *handle;
    parts->rules = NULL;
    if (!PyArg_Parse(tuple, PyObject_Length(tuple) > LOADED_RULES ? "(O!OO!)" : "(O!O)",
                     &snapshot_type, &parts->snapshot, &handle, &PyTuple_Type, &parts->rules) ||
        !py_read_template(handle, &parts->compiled) ||
        !py_read_engine(PyCapsule_GetContext(handle), &parts->engine))
        return 0;
    if (PyTuple_Check(tuple) &&
        parts->engine->is_jinja == (parts->rules && PyTuple_GET_SIZE(parts->rules) == RULE_COUNT))
        return 1;
    PyErr_SetString(PyExc_TypeError, "this is no loaded template");
    return 0;
}

/* ---- Rendering ---- */

/* What `dict()` makes of the arguments, with no copy of a lone dict. */
static PyObject *variables_of(PyObject *const *args, Py_ssize_t count, PyObject *names) {
    if (count == 1 && !names && PyDict_CheckExact(args[0]))
        return Py_NewRef(args[0]);
    if (count == 1 && PyUnicode_Check(args[0]))
        return PyErr_Format(PyExc_TypeError, "render takes the template's variables, as in "
                                             "render(name=\"Ada\"), and not a string");
    return PyObject_Vectorcall((PyObject *)&PyDict_Type, args, (size_t)count, names);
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

/* Has the template load itself again if its environment has changed. */
static inline bool refresh(Renderer *template) {
    if (template->loaded && !((Snapshot *)template->parts.snapshot)->is_stale)
        return true;
    PyObject *loaded = PyObject_CallMethod((PyObject *)template, "_load", NULL);
    Py_XDECREF(loaded);
    return loaded && template->loaded;
}

static inline PyObject *render_with(Renderer *template, PyObject *variables) {
    Session *session = py_acquire(template->parts.engine);
    if (!session)
        return NULL;
    /* A callback may load the template again. */
    PyObject *loaded = Py_NewRef(template->loaded);
    const ct_template *compiled = template->parts.compiled;
    ct_run *run = session->run;
    ct_run_setup(run)->is_stateless = true;
    if (session->jinja)
        py_begin_jinja(session, compiled, template->parts.rules);
    bool done = ct_render(run, compiled, ct_object(run, &py_dict_class, variables)) &&
                warn_of_notices(run, (PyObject *)template);
    PyObject *text = py_release(session, done ? py_text(ct_output(run, CT_TEXT)) : NULL);
    Py_DECREF(loaded);
    return text;
}

static bool is_async(const Renderer *template) {
    PyObject *rules = template->parts.rules;
    return rules && PyLong_AsLong(PyTuple_GET_ITEM(rules, RULE_TRAITS)) & TRAIT_ASYNC;
}

static PyObject *render(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    PyObject *variables = variables_of(args, count, names), *text = NULL;
    if (variables && refresh((Renderer *)self))
        text = is_async((Renderer *)self)
                   ? PyObject_CallMethod(self, "_render_in_loop", "(O)", variables)
                   : render_with((Renderer *)self, variables);
    Py_XDECREF(variables);
    return text;
}

static PyObject *render_here(PyObject *self, PyObject *mapping) {
    PyObject *variables = variables_of(&mapping, 1, NULL);
    PyObject *text =
        variables && refresh((Renderer *)self) ? render_with((Renderer *)self, variables) : NULL;
    Py_XDECREF(variables);
    return text;
}

/* ---- The class ---- */

static PyObject *get_loaded(PyObject *self, void *unused) {
    return refresh((Renderer *)self) ? Py_NewRef(((Renderer *)self)->loaded) : NULL;
}

static int set_loaded(PyObject *self, PyObject *loaded, void *unused) {
    Renderer *template = (Renderer *)self;
    Loaded parts = {0};
    if (loaded && !py_read_loaded(loaded, &parts))
        return -1;
    template->parts = parts;
    Py_XSETREF(template->loaded, Py_XNewRef(loaded));
    return 0;
}

static int visit_renderer(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Renderer *)self)->loaded);
    return 0;
}

static int clear_renderer(PyObject *self) {
    return set_loaded(self, NULL, NULL);
}

static void free_renderer(PyObject *self) {
    PyObject_GC_UnTrack(self);
    clear_renderer(self);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef methods[] = {
    {"render", (PyCFunction)(void (*)(void))render, METH_FASTCALL | METH_KEYWORDS,
     "The text, for variables given as `dict()` takes them."},
    {"_render_here", render_here, METH_O, "The same, with no loop for an async environment."},
    {0},
};

static PyTypeObject renderer_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "cantrip._core.Renderer",
    .tp_basicsize = sizeof(Renderer),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .tp_dealloc = free_renderer,
    .tp_traverse = visit_renderer,
    .tp_clear = clear_renderer,
    .tp_methods = methods,
    .tp_getset = (PyGetSetDef[]){{"_loaded", get_loaded, set_loaded, NULL, NULL}, {0}},
};

bool py_add_template_types(PyObject *module) {
    snapshot_type.tp_new = renderer_type.tp_new = PyBaseObject_Type.tp_new;
    return PyModule_AddType(module, &snapshot_type) == 0 &&
           PyModule_AddType(module, &renderer_type) == 0;
}
