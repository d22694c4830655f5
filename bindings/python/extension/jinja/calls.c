/* Calls of Python's functions, what they ask for before their arguments, and the compiler's hooks.
 */
#include "bindings/python/extension/jinja/jinja.h"

/* The first three are in the order of cantrip.jinja.utils.MARKS. */
typedef enum Asks {
    ASKS_CONTEXT,
    ASKS_EVAL_CONTEXT,
    ASKS_ENVIRONMENT,
    ASKS_NOTHING,
    ASKS_FAILED,
} Asks;

/* ---- The marks on a function ---- */

/* A mark of a function or its like; NULL without an exception if it has none. */
static inline PyObject *find_mark(PyObject *function, PyObject *name) {
    if (PyMethod_Check(function))
        function = PyMethod_GET_FUNCTION(function);
    if (PyCFunction_Check(function) ||
        (PyFunction_Check(function) && !((PyFunctionObject *)function)->func_dict))
        return NULL;
    return py_find_attribute(function, name);
}

static inline Asks read_mark(PyObject *function) {
    PyObject *mark = find_mark(function, py_support.pass_arg);
    if (!mark)
        return PyErr_Occurred() ? ASKS_FAILED : ASKS_NOTHING;
    Asks asks = ASKS_CONTEXT;
    while (asks < ASKS_NOTHING && PyTuple_GET_ITEM(py_support.marks, asks) != mark)
        asks++;
    Py_DECREF(mark);
    return asks;
}

/* An object that is called may have the mark on its `__call__`. */
static Asks read_marks(PyObject *callee) {
    if (PyFunction_Check(callee) || PyMethod_Check(callee) || PyCFunction_Check(callee))
        return read_mark(callee);
    if (py_is_undefined(callee))
        return ASKS_NOTHING;
    PyObject *method = PyType_Check(callee) ? NULL : py_find_attribute(callee, py_support.call);
    Asks asks = method ? read_mark(method) : ASKS_NOTHING;
    Py_XDECREF(method);
    if (PyErr_Occurred())
        return ASKS_FAILED;
    return asks == ASKS_NOTHING ? read_mark(callee) : asks;
}

/* Whether the environment's `call` must decide. */
static bool needs_permission(const Session *session, PyObject *callee) {
    if (!py_has_trait(session, TRAIT_SANDBOXED))
        return false;
    if (py_has_trait(session, TRAIT_GUARDS_CALLS))
        return true;
    PyObject *mark = find_mark(callee, py_support.unsafe_callable);
    if (!mark && !PyErr_Occurred())
        mark = find_mark(callee, py_support.alters_data);
    bool is_marked = mark != NULL;
    Py_XDECREF(mark);
    return is_marked;
}

/* ---- The context ---- */

static ct_entries entries_or_none(ct_run *run, ct_value mapping) {
    return ct_is_mapping(mapping) ? ct_entries_of(run, mapping) : (ct_entries){0};
}

/* A dict of the variables that are set. */
static PyObject *variables_object(Session *session, ct_entries entries) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < entries.count; i++) {
        if (ct_type_of(entries.values[i].value) == CT_UNDEFINED)
            continue;
        PyObject *name = py_name(session, entries.values[i].key);
        PyObject *value = name ? py_object(session, entries.values[i].value) : NULL;
        if (!value || PyDict_SetItem(dict, name, value) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(name);
        Py_XDECREF(value);
    }
    return dict;
}

static bool are_same(ct_entries left, ct_entries right) {
    // NOLINTBEGIN(bugprone-suspicious-memory-comparison): a false alarm only makes a new context
    return left.count == right.count &&
           (!left.count || memcmp(left.values, right.values, left.count * sizeof(ct_entry)) == 0);
    // NOLINTEND(bugprone-suspicious-memory-comparison)
}

static ct_entries copy_of(ct_run *run, ct_entries entries) {
    ct_entry *copy = entries.count ? ct_allocate(run, entries.count * sizeof *copy) : NULL;
    if (!copy)
        return (ct_entries){0};
    ct_keep(run);
    return (ct_entries){memcpy(copy, entries.values, entries.count * sizeof *copy), entries.count};
}

/* Borrowed. It is made again only when the template's variables have changed. */
static PyObject *context_object(Session *session) {
    ct_run *run = session->run;
    ct_context running = ct_running_context(run);
    KnownContext *known = &session->jinja->context;
    KnownContext now = {.rendered = running.rendered,
                        .data = py_original(running.data),
                        .given = entries_or_none(run, running.given),
                        .assigned = entries_or_none(run, running.assigned),
                        .escapes = ct_running_options(run)->autoescape};
    if (known->object && known->rendered == now.rendered && known->data == now.data &&
        known->escapes == now.escapes && are_same(known->given, now.given) &&
        are_same(known->assigned, now.assigned))
        return known->object;
    now.given = copy_of(run, now.given);
    now.assigned = copy_of(run, now.assigned);
    PyObject *given = variables_object(session, now.given);
    PyObject *assigned = given ? variables_object(session, now.assigned) : NULL;
    if (assigned)
        now.object = PyObject_CallFunctionObjArgs(
            py_support.make_context, session->jinja->rules, py_rules_of(session, now.rendered),
            now.data ? now.data : Py_None, given, assigned, now.escapes ? Py_True : Py_False, NULL);
    Py_XDECREF(given);
    Py_XDECREF(assigned);
    PyObject *older = known->object;
    *known = now;
    Py_XDECREF(older);
    return now.object;
}

/* With the variables that the loop or the block around the call has set. */
static PyObject *context_with(Session *session, ct_entries locals) {
    PyObject *context = Py_XNewRef(context_object(session));
    if (context && locals.count)
        Py_SETREF(context, PyObject_CallMethod(context, "derived", "(N)",
                                               variables_object(session, locals)));
    return context;
}

/* ---- Calls ---- */

static PyObject *first_argument(Session *session, Asks asks, ct_entries locals) {
    if (asks == ASKS_CONTEXT)
        return context_with(session, locals);
    if (asks == ASKS_ENVIRONMENT)
        return Py_NewRef(py_rule(session, RULE_ENVIRONMENT));
    bool escapes = ct_running_options(session->run)->autoescape;
    return Py_NewRef(PyTuple_GET_ITEM(py_rule(session, RULE_EVAL_CONTEXTS), escapes));
}

static inline PyObject *call_as_asked(Session *session, PyObject *function, Asks asks,
                                      ct_entries locals, const ct_arguments *arguments) {
    if (asks == ASKS_NOTHING)
        return py_call(session, function, NULL, 0, arguments);
    PyObject *first = asks == ASKS_FAILED ? NULL : first_argument(session, asks, locals);
    PyObject *result = first ? py_call(session, function, &first, 1, arguments) : NULL;
    Py_XDECREF(first);
    return result;
}

static PyObject *call_by_sandbox(Session *session, PyObject *callee, ct_entries locals,
                                 const ct_arguments *arguments) {
    PyObject *call = PyObject_GetAttrString(py_rule(session, RULE_ENVIRONMENT), "call");
    PyObject *first[] = {call ? context_with(session, locals) : NULL, callee};
    PyObject *result = first[0] ? py_call(session, call, first, 2, arguments) : NULL;
    Py_XDECREF(first[0]);
    Py_XDECREF(call);
    return result;
}

static ct_value call_object(Session *session, PyObject *callee, ct_entries locals,
                            const ct_arguments *arguments) {
    PyObject *result = NULL;
    if (needs_permission(session, callee))
        result = call_by_sandbox(session, callee, locals, arguments);
    else if (!py_has_trait(session, TRAIT_SANDBOXED) || !PyErr_Occurred())
        result = call_as_asked(session, callee, read_marks(callee), locals, arguments);
    if (result || !PyErr_Occurred() || !PyErr_ExceptionMatches(PyExc_StopIteration))
        return py_take_awaited(session, result);
    PyErr_Clear();
    return py_take(session, PY_CAUSE(session, "stopped", ""));
}

/* The name of the engine's own function that does what a default global does, or NULL. */
static const char *builtin_name(PyObject *callee) {
    /* In the order of cantrip.jinja._support.FUNCTIONS. */
    static const char *const names[] = {"range", "dict", "namespace", "cycler", "joiner", "lipsum"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (PyTuple_GET_ITEM(py_support.functions, i) == callee)
            return names[i];
    return NULL;
}

ct_value py_call_foreign(ct_run *run, void *self, const ct_arguments *arguments) {
    const char *name = PyFunction_Check(self) ? NULL : builtin_name(self);
    if (name)
        return ct_call_intrinsic(run, CT_FUNCTION, name, arguments);
    Entry entry = py_enter(run);
    return py_leave(entry, call_object(entry.session, self, (ct_entries){0}, arguments));
}

ct_value py_call_helper(Session *session, PyObject *module, const char *name, ct_items values) {
    PyObject *function = PyObject_GetAttrString(module, name);
    PyObject *environment = py_rule(session, RULE_ENVIRONMENT);
    ct_arguments arguments = {.values = values.values, .count = values.count};
    PyObject *result = function ? py_call(session, function, &environment, 1, &arguments) : NULL;
    Py_XDECREF(function);
    return py_take(session, result);
}

/* ---- The environment's filters and tests ---- */

/* The sandbox is not asked about these. */
static ct_value apply_own(Entry entry, PyObject *function, const ct_arguments *arguments) {
    PyObject *result = function ? call_as_asked(entry.session, function, read_mark(function),
                                                (ct_entries){0}, arguments)
                                : NULL;
    Py_XDECREF(function);
    return py_leave(entry, py_take_awaited(entry.session, result));
}

static ct_value apply_named(ct_run *run, Rule rule, const ct_value *args) {
    PyObject *name = ct_intrinsic_data(run);
    Entry entry = py_enter(run);
    PyObject *functions = py_rule(entry.session, rule);
    PyObject *function = PyDict_Check(functions) ? PyDict_GetItemWithError(functions, name) : NULL;
    if (!function)
        return ct_fail(run, "no %s is named '%s'", rule == RULE_FILTERS ? "filter" : "test",
                       PyUnicode_AsUTF8(name));
    ct_arguments arguments = py_spread(run, args[0], args[1]);
    return ct_has_failed(run) ? ct_bare(CT_FAILED)
                              : apply_own(entry, Py_NewRef(function), &arguments);
}

ct_value py_apply_filter(ct_run *run, const ct_value *args) {
    return apply_named(run, RULE_FILTERS, args);
}

ct_value py_apply_test(ct_run *run, const ct_value *args) {
    return apply_named(run, RULE_TESTS, args);
}

/* ---- The compiler's hooks: see ct_hook ---- */

static ct_value hook_attribute(ct_run *run, const ct_value *args) {
    return py_session_of(run)->jinja->language.access(run, args[0], args[1], CT_ACCESS_MEMBER);
}

static ct_value hook_item(ct_run *run, const ct_value *args) {
    return py_session_of(run)->jinja->language.access(run, args[0], args[1], CT_ACCESS_SUBSCRIPT);
}

static ct_value hook_print(ct_run *run, const ct_value *args) {
    Entry entry = py_enter(run);
    PyObject *finalize =
        PyObject_GetAttr(py_rule(entry.session, RULE_ENVIRONMENT), py_support.finalize);
    if (finalize == Py_None) {
        Py_DECREF(finalize);
        return py_leave(entry, args[0]);
    }
    return apply_own(entry, finalize, &(ct_arguments){.values = args, .count = 1});
}

static ct_value hook_variable(ct_run *run, const ct_value *args) {
    bool is_plain = ct_type_of(args[0]) != CT_UNDEFINED ||
                    ct_undefined_kind_of(args[0]) == CT_UNDEFINED_LENIENT;
    return is_plain ? args[0] : py_as_undefined(run, args[0]);
}

static ct_value hook_import(ct_run *run, const ct_value *args) {
    ct_value found = ct_own_attribute(run, args[0], args[1]);
    if (ct_type_of(found) != CT_UNDEFINED)
        return found;
    Entry entry = py_enter(run);
    PyObject *template = py_operand(entry.session, args[2]);
    PyObject *name = template ? py_operand(entry.session, args[1]) : NULL;
    PyObject *undefined = PY_CAUSE(entry.session, "missing_import", "NNL", template, name,
                                   (long long)args[3].as.integer);
    return py_leave(entry, py_take(entry.session, undefined));
}

static ct_value hook_operator(ct_run *run, const ct_value *args) {
    ct_arguments arguments = py_spread(run, args[0], args[1]);
    return apply_own(py_enter(run), PyObject_GetAttrString(py_support.module, "intercept"),
                     &arguments);
}

/* What is about to be called, with the variables for its context. */
typedef struct Callee {
    ct_value function, locals;
} Callee;

static ct_value call_with_locals(ct_run *run, void *self, const ct_arguments *arguments) {
    const Callee *callee = self;
    Entry entry = py_enter(run);
    PyObject *function = py_object(entry.session, callee->function);
    ct_value result = function ? call_object(entry.session, function,
                                             ct_entries_of(run, callee->locals), arguments)
                               : py_fail(entry.session);
    Py_XDECREF(function);
    return py_leave(entry, result);
}

static ct_value hook_locals(ct_run *run, const ct_value *args) {
    static const ct_class callee_class = {"function", .call = call_with_locals};
    Session *session = py_session_of(run);
    PyObject *function = ct_foreign_self(args[0]);
    Asks asks = function ? read_marks(function) : ASKS_NOTHING;
    if (asks == ASKS_FAILED)
        return py_fail(session);
    if (asks != ASKS_CONTEXT && !py_has_trait(session, TRAIT_GUARDS_CALLS))
        return args[0];
    Callee *callee = ct_allocate(run, sizeof *callee);
    if (!callee)
        return ct_bare(CT_FAILED);
    *callee = (Callee){args[0], args[1]};
    return ct_object(run, &callee_class, callee);
}

bool py_define_hooks(ct_engine *engine) {
    static const ct_intrinsic rows[] = {
        {CT_FILTER, "$attribute", "owner, name", .function = hook_attribute},
        {CT_FILTER, "$item", "owner, key", .function = hook_item},
        {CT_FILTER, "$print", "value", .function = hook_print},
        {CT_FILTER, "$variable", "value", .function = hook_variable},
        {CT_FILTER, "$import", "module, name, template, line", .function = hook_import},
        {CT_FILTER, "$operator", "*args, **kwargs", .function = hook_operator},
        {CT_FILTER, "$locals", "callee, variables", .function = hook_locals},
    };
    return ct_define(engine, rows, sizeof rows / sizeof *rows);
}
