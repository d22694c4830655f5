/* What a template does with any object, by Python's own protocols. */
#include "bindings/python/extension/objects.h"

enum {
    NAME_COUNT = 512,
    LONGEST_NAME = 64,
    RECENT_HOLDS = 6,
    FEW_ARGUMENTS = 10
};

/* ---- Strings as objects ---- */

/* Templates use the same few names and words, so each is made and hashed once. */
static PyObject *short_string(Session *session, ct_value string, bool interns) {
    static PyObject *names[NAME_COUNT][2]; /* the newer of a pair is first */
    ct_text text = ct_text_of(string);
    if (text.length == 0 || text.length > LONGEST_NAME)
        return py_object(session, string);
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    size_t hash =
        bytes[0] * 961U + bytes[text.length / 2] * 31U + bytes[text.length - 1] + text.length * 97;
    PyObject **pair = names[hash % NAME_COUNT];
    for (int i = 0; i < 2; i++)
        if (pair[i] && py_spells(pair[i], text) && (!interns || PyUnicode_CHECK_INTERNED(pair[i])))
            return Py_NewRef(pair[i]);
    PyObject *made = py_text(text);
    if (made && PyUnicode_IS_COMPACT_ASCII(made)) {
        if (interns)
            PyUnicode_InternInPlace(&made);
        Py_XSETREF(pair[1], pair[0]);
        pair[0] = Py_NewRef(made);
    }
    return made;
}

static bool is_text_of(PyObject *object, ct_text text) {
    if (!PyUnicode_CheckExact(object))
        return false;
    if (PyUnicode_IS_COMPACT_ASCII(object))
        return PyUnicode_DATA(object) == text.bytes &&
               (size_t)PyUnicode_GET_LENGTH(object) == text.length;
    const PyCompactUnicodeObject *wide = (const PyCompactUnicodeObject *)object;
    return wide->utf8 == text.bytes && (size_t)wide->utf8_length == text.length;
}

PyObject *py_source_of(const Session *session, ct_value string, size_t holds) {
    for (const ct_hold *hold = ct_newest_hold(session->run); hold && holds-- > 0;
         hold = hold->older)
        if (is_text_of(hold->resource, ct_text_of(string)))
            return hold->resource;
    return NULL;
}

PyObject *py_operand(Session *session, ct_value value) {
    PyObject *foreign = ct_foreign_self(value);
    if (foreign)
        return Py_NewRef(foreign);
    if (ct_type_of(value) != CT_STRING || ct_is_safe(value))
        return py_object(session, value);
    PyObject *source = py_source_of(session, value, RECENT_HOLDS);
    session->has_copied_string |= !source;
    return source ? Py_NewRef(source) : short_string(session, value, false);
}

PyObject *py_name(Session *session, ct_value name) {
    return ct_type_of(name) == CT_STRING ? short_string(session, name, true)
                                         : py_operand(session, name);
}

/* ---- Items ---- */

/* An exception costs more than a whole lookup, so one that is sure to come is not asked for. */
static bool may_have_item(PyObject *owner, PyObject *key) {
    const PyMappingMethods *mapping = Py_TYPE(owner)->tp_as_mapping;
    const PySequenceMethods *sequence = Py_TYPE(owner)->tp_as_sequence;
    if (!mapping || !mapping->mp_subscript)
        return (sequence && sequence->sq_item) || PyType_Check(owner);
    return mapping->mp_subscript != PyTuple_Type.tp_as_mapping->mp_subscript ||
           !PyUnicode_CheckExact(key);
}

PyObject *py_find_item(PyObject *owner, PyObject *key) {
    if (!may_have_item(owner, key))
        return NULL;
    PyObject *item = PyObject_GetItem(owner, key);
    if (!item &&
        (PyErr_ExceptionMatches(PyExc_LookupError) || PyErr_ExceptionMatches(PyExc_TypeError) ||
         PyErr_ExceptionMatches(PyExc_AttributeError)))
        PyErr_Clear();
    return item;
}

/* ---- Calls ---- */

static PyObject *keyword_names(Session *session, const ct_arguments *arguments) {
    PyObject *names = PyTuple_New((Py_ssize_t)arguments->named);
    for (size_t i = 0; names && i < arguments->named; i++) {
        PyObject *name = py_name(session, arguments->names[i]);
        PyTuple_SET_ITEM(names, (Py_ssize_t)i, name);
        if (!name)
            Py_CLEAR(names);
    }
    return names;
}

PyObject *py_call(Session *session, PyObject *function, PyObject *const *first, size_t first_count,
                  const ct_arguments *arguments) {
    size_t given = arguments->count + arguments->named, made = 0;
    /* With a spare place in front, a method need not copy its arguments. */
    size_t room = 1 + first_count + given;
    PyObject *few[FEW_ARGUMENTS];
    PyObject **all = room <= FEW_ARGUMENTS ? few : ct_allocate(session->run, room * sizeof(void *));
    if (!all)
        return NULL;
    for (size_t i = 0; i < first_count; i++)
        all[1 + i] = first[i];
    PyObject **objects = all + 1 + first_count;
    while (made < given && (objects[made] = py_operand(session, arguments->values[made])))
        made++;
    PyObject *names = made == given && arguments->named ? keyword_names(session, arguments) : NULL;
    PyObject *result = NULL;
    if (made == given && (names || !arguments->named))
        result = PyObject_Vectorcall(
            function, all + 1, (first_count + arguments->count) | PY_VECTORCALL_ARGUMENTS_OFFSET,
            names);
    Py_XDECREF(names);
    while (made)
        Py_DECREF(objects[--made]);
    return result;
}

ct_arguments py_spread(ct_run *run, ct_value positional, ct_value named) {
    ct_items items = ct_items_of(run, positional);
    ct_entries entries = ct_entries_of(run, named);
    if (entries.count == 0)
        return (ct_arguments){.values = items.values, .count = items.count};
    ct_value *values = ct_allocate(run, (items.count + 2 * entries.count) * sizeof *values);
    if (!values)
        return (ct_arguments){0};
    ct_value *names = values + items.count + entries.count;
    for (size_t i = 0; i < items.count; i++)
        values[i] = items.values[i];
    for (size_t i = 0; i < entries.count; i++) {
        values[items.count + i] = entries.values[i].value;
        names[i] = entries.values[i].key;
    }
    return (ct_arguments){values, items.count, names, entries.count};
}

ct_value py_apply(ct_run *run, PyObject *function, ct_value positional, ct_value named) {
    ct_arguments arguments = py_spread(run, positional, named);
    if (ct_has_failed(run))
        return ct_bare(CT_FAILED);
    Entry entry = py_enter(run);
    return py_leave(entry,
                    py_take(entry.session, py_call(entry.session, function, NULL, 0, &arguments)));
}

/* ---- Operators ---- */

static PyObject *power(PyObject *base, PyObject *exponent) {
    return PyNumber_Power(base, exponent, Py_None);
}

static PyObject *round_to(PyObject *number, PyObject *digits) {
    return PyObject_CallFunctionObjArgs(py_hooks.round, number, digits, NULL);
}

typedef struct Operator {
    char name[8];
    PyObject *(*unary)(PyObject *);
    PyObject *(*binary)(PyObject *, PyObject *);
    int comparison; /* where it has neither */
} Operator;

static const Operator *operator_named(const char *name) {
    static const Operator operators[] = {
        {"==", .comparison = Py_EQ},
        {"!=", .comparison = Py_NE},
        {"<", .comparison = Py_LT},
        {">", .comparison = Py_GT},
        {"<=", .comparison = Py_LE},
        {">=", .comparison = Py_GE},
        {"format", .binary = PyObject_Format},
        {"+", .binary = PyNumber_Add},
        {"-", .binary = PyNumber_Subtract},
        {"*", .binary = PyNumber_Multiply},
        {"/", .binary = PyNumber_TrueDivide},
        {"//", .binary = PyNumber_FloorDivide},
        {"%", .binary = PyNumber_Remainder},
        {"**", .binary = power},
        {"round", .binary = round_to},
        {"neg", .unary = PyNumber_Negative},
        {"pos", .unary = PyNumber_Positive},
        {"abs", .unary = PyNumber_Absolute},
        {"int", .unary = PyNumber_Long},
    };
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (operators[i].name[0] == name[0] && operators[i].name[1] == name[1] &&
            (!name[1] || !name[2] || strcmp(operators[i].name, name) == 0))
            return &operators[i];
    return NULL;
}

static PyObject *apply_operator(const char *name, PyObject *const *operands, size_t count) {
    if (count == 4) {
        PyObject *slice = PySlice_New(operands[1], operands[2], operands[3]);
        PyObject *part = slice ? PyObject_GetItem(operands[0], slice) : NULL;
        Py_XDECREF(slice);
        return part;
    }
    const Operator *found = operator_named(name);
    if (!found || count != (found->unary ? 1 : 2))
        return PyErr_Format(PyExc_TypeError, "there is no operator '%s'", name);
    if (found->unary)
        return found->unary(operands[0]);
    return found->binary ? found->binary(operands[0], operands[1])
                         : PyObject_RichCompare(operands[0], operands[1], found->comparison);
}

PyObject *py_operate(Session *session, const char *name, ct_items operands) {
    PyObject *objects[4];
    size_t made = 0;
    while (made < operands.count && (objects[made] = py_operand(session, operands.values[made])))
        made++;
    PyObject *result = made == operands.count ? apply_operator(name, objects, made) : NULL;
    while (made)
        Py_DECREF(objects[--made]);
    return result;
}

/* ---- The callbacks that every kind of object shares ---- */

/* Ends a callback for which Python gave a number, or -1 with an exception. */
static Py_ssize_t leave_with(Entry entry, Py_ssize_t answer) {
    py_leave(entry, answer == -1 ? py_fail(entry.session) : ct_none());
    return answer;
}

int64_t py_length(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    return leave_with(entry, PyObject_Length(self));
}

bool py_truth(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    return leave_with(entry, PyObject_IsTrue(self)) > 0;
}

uint64_t py_hash(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    return (uint64_t)leave_with(entry, PyObject_Hash(self));
}

bool py_contains(ct_run *run, void *self, ct_value item) {
    Entry entry = py_enter(run);
    PyObject *object = py_operand(entry.session, item);
    int found = object ? PySequence_Contains(self, object) : -1;
    Py_XDECREF(object);
    return leave_with(entry, found) > 0;
}

ct_value py_entries(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    PyObject *dict = PyDict_CheckExact(self) ? Py_NewRef(self)
                                             : PyObject_CallOneArg((PyObject *)&PyDict_Type, self);
    return py_leave(entry, py_take_entries(entry.session, dict));
}

ct_value py_next(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    PyObject *item = PyIter_Next(self);
    return py_leave(entry,
                    item || PyErr_Occurred() ? py_take(entry.session, item) : ct_bare(CT_DONE));
}

ct_value py_print(ct_run *run, void *self, bool quoted) {
    Entry entry = py_enter(run);
    return py_leave(
        entry, py_take_string(entry.session, quoted ? PyObject_Repr(self) : PyObject_Str(self)));
}
