/* What cantrip.jinja needs beyond the rest: the compiler's hooks, calls that may want the context,
 * and the engine's own objects, such as macros, lent to Python for one render. */
#include "bindings/python/extension/binding.h"

#define LOAN "loan"

PyObject *py_ask_bridge(Session *session, const char *method, PyObject *arguments) {
    PyObject *function = arguments ? PyObject_GetAttrString(session->engine->bridge, method) : NULL;
    PyObject *result = function ? PyObject_CallObject(function, arguments) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(arguments);
    return result;
}

/* A list of the template, its data, and the variables that it has set. */
static PyObject *frame_of(Session *session) {
    if (!session->frame)
        session->frame = Py_BuildValue("[OO{}]", session->template, session->variables);
    return session->frame;
}

PyObject *py_call_bridged(Session *session, PyObject *function, PyObject *tuple,
                          PyObject *keywords) {
    PyObject *escapes = ct_running_options(session->run)->autoescape ? Py_True : Py_False;
    return py_ask_bridge(
        session, "call",
        Py_BuildValue("OOOOO", function, tuple, keywords, frame_of(session), escapes));
}

/* ---- Hooks ---- */

/* Makes a list, a mapping or an undefined value one of Python's, which then keeps its identity. */
static ct_value own_value(ct_run *run, const ct_value *args) {
    ct_type type = ct_type_of(args[0]);
    if (type != CT_UNDEFINED && type != CT_MAP &&
        (type != CT_LIST || strcmp(ct_type_name(args[0]), "list") != 0))
        return args[0];
    Entry entry = py_enter(run);
    return py_leave(entry, py_take(entry.session, py_object(entry.session, args[0])));
}

static ct_value note_context(ct_run *run, const ct_value *args) {
    Entry entry = py_enter(run);
    PyObject *variables = frame_of(entry.session) ? py_object(entry.session, args[1]) : NULL;
    return py_leave(entry, variables && PyList_SetItem(entry.session->frame, 2, variables) == 0
                               ? args[0]
                               : py_fail(entry.session));
}

/* Few functions ask for the context, and only those pay for it. */
static ct_value note_context_if_asked(ct_run *run, const ct_value *args) {
    Entry entry = py_enter(run);
    PyObject *callee = py_original(args[0]);
    PyObject *answer =
        callee ? py_ask_bridge(entry.session, "first_argument_of", PyTuple_Pack(1, callee))
               : Py_NewRef(Py_None);
    if (!answer)
        return py_leave(entry, py_fail(entry.session));
    bool asks = answer != Py_None;
    Py_DECREF(answer);
    return py_leave(entry, asks ? note_context(run, args) : args[0]);
}

static const ct_intrinsic hook_rows[] = {
    {CT_FILTER, "$value", "value", .function = own_value},
    {CT_FILTER, "$context", "value, variables", .function = note_context},
    {CT_FILTER, "$callee", "value, variables", .function = note_context_if_asked},
};

/* ---- Loans ---- */

PyObject *py_lend(Session *session, ct_value value) {
    ct_value *kept = ct_allocate(session->run, sizeof *kept);
    ct_keep(session->run);
    if (!kept || (!session->loans && !(session->loans = PyList_New(0))))
        return NULL;
    *kept = value;
    PyObject *loan = PyCapsule_New(kept, LOAN, NULL);
    if (loan &&
        (PyCapsule_SetContext(loan, session) < 0 || PyList_Append(session->loans, loan) < 0))
        Py_CLEAR(loan);
    return py_ask_bridge(session, "borrow", Py_BuildValue("Ns", loan, ct_type_name(value)));
}

void py_end_loans(Session *session) {
    for (Py_ssize_t i = 0; session->loans && i < PyList_GET_SIZE(session->loans); i++)
        PyCapsule_SetContext(PyList_GET_ITEM(session->loans, i), NULL);
    Py_CLEAR(session->loans);
    Py_CLEAR(session->frame);
}

/* The session that a loan is from; NULL, with an exception, once that has ended. */
static Session *lender_of(PyObject *loan) {
    Session *session = PyCapsule_IsValid(loan, LOAN) ? PyCapsule_GetContext(loan) : NULL;
    if (!session)
        PyErr_SetString(PyExc_TypeError,
                        "a template's macro, loop or namespace lasts only for its render");
    return session;
}

ct_value py_take_back(Session *session, PyObject *borrowed) {
    PyObject *loan = PyObject_GetAttrString(borrowed, "_loan");
    Session *lender = loan ? lender_of(loan) : NULL;
    ct_value value =
        lender == session ? *(ct_value *)PyCapsule_GetPointer(loan, LOAN) : ct_undefined();
    Py_XDECREF(loan);
    return !lender ? py_fail(session) : value;
}

static ct_value call_with(ct_run *run, ct_value callee, ct_items positional, ct_entries named) {
    ct_value *values = ct_allocate(run, (positional.count + 2 * named.count + 1) * sizeof *values);
    if (!values)
        return ct_bare(CT_FAILED);
    for (size_t i = 0; i < positional.count; i++)
        values[i] = positional.values[i];
    for (size_t i = 0; i < named.count; i++) {
        values[positional.count + i] = named.values[i].value;
        values[positional.count + named.count + i] = named.values[i].key;
    }
    return ct_call(run, callee,
                   &(ct_arguments){values, positional.count,
                                   values + positional.count + named.count, named.count});
}

/* With a tuple and a dict it calls the lent value. With a name it applies that filter to it, and to
 * any further argument. */
static PyObject *use_loan(PyObject *module, PyObject *args) {
    PyObject *loan, *first, *second = NULL;
    Session *session;
    if (!PyArg_ParseTuple(args, "OO|O", &loan, &first, &second) || !(session = lender_of(loan)))
        return NULL;
    ct_run *run = session->run;
    ct_value values[] = {*(ct_value *)PyCapsule_GetPointer(loan, LOAN),
                         second ? py_value(session, second) : ct_none()};
    ct_value result = PyTuple_Check(first)
                          ? call_with(run, values[0], ct_items_of(run, py_value(session, first)),
                                      ct_entries_of(run, values[1]))
                          : ct_call_intrinsic(run, CT_FILTER, PyUnicode_AsUTF8(first),
                                              &(ct_arguments){values, second ? 2 : 1, NULL, 0});
    PyObject *object = py_checked(session, py_object(session, result));
    ct_recover(run); /* the failure is now an exception, which Python may catch */
    return object;
}

/* ---- The engine's own names ---- */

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

/* The strings must outlive the engine, as the bridge must. */
static PyObject *set_bridge(PyObject *module, PyObject *args) {
    Engine *engine;
    ct_syntax syntax = {0};
    PyObject *bridge;
    if (!PyArg_ParseTuple(args, "O&O(zzzzzzzzz)", py_read_engine, &engine, &bridge,
                          &syntax.block_start, &syntax.block_end, &syntax.variable_start,
                          &syntax.variable_end, &syntax.comment_start, &syntax.comment_end,
                          &syntax.line_statement, &syntax.line_comment, &syntax.newline))
        return NULL;
    engine->bridge = bridge;
    if (!ct_define(engine->engine, hook_rows, sizeof hook_rows / sizeof *hook_rows))
        return PyErr_NoMemory();
    if (!ct_set_syntax(engine->engine, &syntax))
        return PyErr_Format(PyExc_ValueError,
                            "no delimiter can be empty, and the three that open a tag must differ");
    Py_RETURN_NONE;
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
    {"outline", outline, METH_VARARGS, NULL},
    {"use_loan", use_loan, METH_VARARGS, NULL},
    {"list_intrinsics", list_intrinsics, METH_O, NULL},
    {"set_bridge", set_bridge, METH_VARARGS, NULL},
    {0},
};
