/* cantrip.jinja's engines. One serves every environment with the same delimiters, limits and names
 * of functions, since the functions themselves are looked up when they are called. */
#include "bindings/python/extension/jinja/jinja.h"

Support py_support;

static PyObject *set_support(PyObject *module, PyObject *support) {
    const struct {
        const char *name;
        PyObject **target;
    } members[] =
        {
            {"_filters", &py_support.filters},
            {"_constants", &py_support.constants},
            {"_causes", &py_support.causes},
            {"Markup", &py_support.markup},
            {"escape", &py_support.escape},
            {"TRIMS_FULL_LINES", &py_support.trims_full_lines},
            {"Mapping", &py_support.mapping},
            {"Number", &py_support.number},
            {"UNDEFINED_TYPES", &py_support.undefined_types},
            {"FUNCTIONS", &py_support.functions},
            {"MARKS", &py_support.marks},
            {"POLICIES", &py_support.usual_policies},
            {"DICT_NAMES", &py_support.dict_names},
            {"OTHER_NAMES", &py_support.other_names},
            {"current_user", &py_support.current_user},
            {"wait_for", &py_support.wait_for},
            {"make_context", &py_support.make_context},
            {"make_error", &py_support.make_error},
            {"find_template", &py_support.find_template},
        },
      names[] = {
          {"__html__", &py_support.html},
          {"__call__", &py_support.call},
          {"jinja_pass_arg", &py_support.pass_arg},
          {"unsafe_callable", &py_support.unsafe_callable},
          {"alters_data", &py_support.alters_data},
          {"getattr", &py_support.getattr},
          {"getitem", &py_support.getitem},
          {"finalize", &py_support.finalize},
      };
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (!(*members[i].target = PyObject_GetAttrString(support, members[i].name)))
            return NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!(*names[i].target = PyUnicode_InternFromString(names[i].name)))
            return NULL;
    if (PyType_Ready(&py_loan_type) < 0 || PyType_Ready(&py_lazy_loan_type) < 0 ||
        PyType_Ready(&py_module_type) < 0)
        return NULL;
    py_support.module = Py_NewRef(support);
    Py_RETURN_NONE;
}

static bool define_named(ct_engine *engine, ct_intrinsic_kind kind, PyObject *names) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        PyObject *name = PyTuple_GET_ITEM(names, i);
        ct_intrinsic row = {kind, PyUnicode_AsUTF8(name), "*args, **kwargs",
                            kind == CT_FILTER ? py_apply_filter : py_apply_test, .data = name};
        if (!row.name || !ct_define(engine, &row, 1))
            return false;
    }
    return true;
}

/* Makes a plain engine cantrip.jinja's. The capsule keeps the arguments, which are only strings. */
static PyObject *set_up_jinja(PyObject *module, PyObject *args) {
    Engine *engine;
    ct_syntax syntax = {0};
    PyObject *filters, *tests;
    if (!PyArg_ParseTuple(args, "O&O!O!(zzzzzzzzz)", py_read_engine, &engine, &PyTuple_Type,
                          &filters, &PyTuple_Type, &tests, &syntax.block_start, &syntax.block_end,
                          &syntax.variable_start, &syntax.variable_end, &syntax.comment_start,
                          &syntax.comment_end, &syntax.line_statement, &syntax.line_comment,
                          &syntax.newline))
        return NULL;
    PyObject *strings = PyTuple_GetSlice(args, 1, PyTuple_GET_SIZE(args));
    if (!strings)
        return NULL;
    PyCapsule_SetContext(PyTuple_GET_ITEM(args, 0), strings);
    py_free_idle_sessions(engine);
    engine->is_jinja = true;
    if (!py_adapt_builtins(engine->engine) || !py_define_hooks(engine->engine) ||
        !py_define_constant_hooks(engine->engine) ||
        !define_named(engine->engine, CT_FILTER, filters) ||
        !define_named(engine->engine, CT_TEST, tests))
        return PyErr_Occurred() ? NULL : PyErr_NoMemory();
    if (!ct_set_syntax(engine->engine, &syntax))
        return PyErr_Format(PyExc_ValueError,
                            "no delimiter can be empty, and the three that open a tag must differ");
    Py_RETURN_NONE;
}

static void add_name(void *list, const ct_intrinsic *row) {
    PyObject *pair =
        row->form == CT_FORM_PLAIN ? Py_BuildValue("is", (int)row->kind, row->name) : NULL;
    if (pair)
        PyList_Append(list, pair);
    Py_XDECREF(pair);
}

static PyObject *list_intrinsics(PyObject *module, PyObject *capsule) {
    Engine *engine;
    PyObject *list = py_read_engine(capsule, &engine) ? PyList_New(0) : NULL;
    if (list)
        ct_each_intrinsic(engine->engine, CT_DIALECT_JINJA, add_name, list);
    if (PyErr_Occurred())
        Py_CLEAR(list);
    return list;
}

static PyObject *outline(PyObject *module, PyObject *args) {
    Engine *engine;
    const char *name, *source;
    Py_ssize_t size;
    ct_options options;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&ss#O&", py_read_engine, &engine, &name, &source, &size,
                          py_read_options, &options) ||
        !(session = py_acquire(engine)))
        return NULL;
    return py_release(session,
                      py_object(session, ct_outline(session->run, name,
                                                    (ct_text){source, (size_t)size}, &options)));
}

PyMethodDef py_jinja_functions[] = {
    {"set_support", set_support, METH_O, NULL},
    {"set_up_jinja", set_up_jinja, METH_VARARGS, NULL},
    {"list_intrinsics", list_intrinsics, METH_O, NULL},
    {"outline", outline, METH_VARARGS, NULL},
    {"open_module", py_open_module, METH_VARARGS, NULL},
    {0},
};
