/* How cantrip.Environment sees an object that is not read natively: as a mapping, a sequence or a
 * record, by its type. So the state, JSON and chat templates can read it too. */
#include "bindings/python/extension/objects.h"

/* As cantrip._values.Kind has them. */
typedef enum Kind {
    KIND_RECORD,
    KIND_CALLABLE,
    KIND_SEQUENCE,
    KIND_MAPPING,
    KIND_COLLECTION,
    KIND_ITERATOR,
    KIND_HIDDEN,
    KIND_STRING,
    KIND_MARKUP,
    KIND_INTEGER,
    KIND_FLOAT,
    KIND_TEXT,
    KIND_COUNT,
} Kind;

enum {
    TYPE_COUNT = 256
};

/* Calls a function of cantrip._values with the object, and with a value unless that is CT_DONE. */
static ct_value ask(ct_run *run, PyObject *hook, PyObject *self, ct_value value) {
    Entry entry = py_enter(run);
    ct_arguments arguments = {.values = &value, .count = ct_type_of(value) != CT_DONE};
    return py_leave(entry,
                    py_take(entry.session, py_call(entry.session, hook, &self, 1, &arguments)));
}

/* A container has more rules than a record: see cantrip._values.attribute. */
static ct_value container_attribute(ct_run *run, void *self, ct_value name) {
    return ask(run, py_hooks.attribute, self, name);
}

static ct_value attribute(ct_run *run, void *self, ct_value name) {
    ct_text text = ct_text_of(name);
    if (text.length == 0 || text.bytes[0] == '_')
        return ct_undefined();
    if (PyType_Check(self) || PyUnicode_Check(self))
        return container_attribute(run, self, name);
    Entry entry = py_enter(run);
    PyObject *key = py_name(entry.session, name);
    PyObject *found = key ? py_find_attribute(self, key) : NULL;
    /* A database's row has its columns as items. */
    if (key && !found && !PyErr_Occurred())
        found = py_find_item(self, key);
    Py_XDECREF(key);
    bool is_missing = key && !found && !PyErr_Occurred();
    return py_leave(entry, is_missing ? ct_undefined() : py_take(entry.session, found));
}

/* A named tuple is mostly read as a record. */
static ct_value sequence_attribute(ct_run *run, void *self, ct_value name) {
    return (PyTuple_Check(self) ? attribute : container_attribute)(run, self, name);
}

static ct_value sequence_item(ct_run *run, void *self, ct_value index) {
    Entry entry = py_enter(run);
    return py_leave(entry, py_take(entry.session, PySequence_GetItem(self, index.as.integer)));
}

/* It asks before it takes, so that reading never adds to a defaultdict. */
static ct_value mapping_item(ct_run *run, void *self, ct_value name) {
    Entry entry = py_enter(run);
    PyObject *key = py_operand(entry.session, name);
    PyObject *found =
        key && PySequence_Contains(self, key) > 0 ? PyObject_GetItem(self, key) : NULL;
    /* Jinja takes a key that cannot be hashed for one that is not there. */
    if (!found && key && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_Clear();
    Py_XDECREF(key);
    bool is_missing = key && !found && !PyErr_Occurred();
    return py_leave(entry, is_missing ? ct_undefined() : py_take(entry.session, found));
}

static ct_value next(ct_run *run, void *self) {
    if (ct_run_setup(run)->budget)
        return ct_fail_as(run, CT_ERROR_DATA,
                          "with a budget a template may run several times, so its data cannot hold "
                          "an iterator; pass a list");
    ct_mark_unrepeatable(run);
    return py_next(run, self);
}

static ct_value call(ct_run *run, void *self, const ct_arguments *arguments) {
    Entry entry = py_enter(run);
    return py_leave(entry,
                    py_take(entry.session, py_call(entry.session, self, NULL, 0, arguments)));
}

static int compare(ct_run *run, void *self, void *other, bool orders) {
    Entry entry = py_enter(run);
    int is_equal = PyObject_RichCompareBool(self, other, Py_EQ);
    int is_less = is_equal == 0 && orders ? PyObject_RichCompareBool(self, other, Py_LT) : 0;
    py_leave(entry, is_equal < 0 || is_less < 0 ? py_fail(entry.session) : ct_none());
    if (is_equal)
        return 0;
    return is_less ? -1 : 1;
}

static ct_value scalar(ct_run *run, void *self) {
    if (!PyUnicode_Check(self) && !PyLong_Check(self))
        return ask(run, py_hooks.scalar, self, ct_bare(CT_DONE));
    Entry entry = py_enter(run);
    return py_leave(entry, (PyLong_Check(self) ? py_take_integer
                                               : py_take_string)(entry.session, Py_NewRef(self)));
}

static ct_value iterate(ct_run *run, void *self) {
    return ask(run, py_hooks.iterate, self, ct_bare(CT_DONE));
}

static ct_value missing(ct_run *run, void *self, ct_value key) {
    return ask(run, py_hooks.missing, self, key);
}

static ct_value record_missing(ct_run *run, void *self, ct_value key) {
    /* `attribute` has looked for an item of this name. */
    return ct_type_of(key) == CT_STRING ? ct_undefined() : missing(run, self, key);
}

/* Where the objects lack the operator, the engine tries what they stand for. */
static ct_value operate(ct_run *run, const char *name, ct_items operands) {
    Entry entry = py_enter(run);
    PyObject *result = py_operate(entry.session, name, operands);
    if (result || !PyErr_Occurred() ||
        (!PyErr_ExceptionMatches(PyExc_TypeError) && !PyErr_ExceptionMatches(PyExc_ValueError)))
        return py_leave(entry, py_take(entry.session, result));
    PyErr_Clear();
    return py_leave(entry, ct_undefined());
}

#define ANY_OBJECT .text = py_print, .truth = py_truth, .size = sizeof(ct_class)
#define RECORD                                                                                 \
    ANY_OBJECT, .attribute = attribute, .scalar = scalar, .compare = compare, .hash = py_hash, \
                .operate = operate, .missing = record_missing

static const ct_class classes[KIND_COUNT] = {
    [KIND_RECORD] = {"object", CT_RECORD, RECORD},
    [KIND_TEXT] = {"str", CT_RECORD, RECORD, .length = py_length, .iterate = iterate,
                   .contains = py_contains},
    [KIND_CALLABLE] = {"function", CT_RECORD, ANY_OBJECT, .attribute = attribute, .call = call},
    [KIND_SEQUENCE] = {"sequence", CT_SEQUENCE, ANY_OBJECT, .attribute = sequence_attribute,
                       .length = py_length, .item = sequence_item, .iterate = iterate,
                       .contains = py_contains},
    [KIND_MAPPING] = {"mapping", CT_MAPPING, ANY_OBJECT, .attribute = container_attribute,
                      .length = py_length, .item = mapping_item, .entries = py_entries,
                      .iterate = iterate, .missing = missing},
    [KIND_ITERATOR] = {"iterator", CT_ITERATOR, ANY_OBJECT, .attribute = attribute, .next = next},
};

PyObject *py_record_of(ct_value value) {
    PyObject *object = NULL;
    for (int kind = 0; !object && kind < KIND_COUNT; kind++)
        object = ct_self(value, &classes[kind]);
    return object;
}

/* KIND_COUNT, with an exception, on failure. */
static Kind kind_of(PyObject *type) {
    static struct {
        PyObject *type;
        Kind kind;
    } known[TYPE_COUNT];
    size_t at = ((uintptr_t)type >> 4 ^ (uintptr_t)type >> 12) % TYPE_COUNT;
    if (known[at].type == type)
        return known[at].kind;
    PyObject *answer = PyObject_CallOneArg(py_hooks.kind_of, type);
    if (!answer)
        return KIND_COUNT;
    Kind kind = known[at].kind = (Kind)PyLong_AsLong(answer);
    Py_XSETREF(known[at].type, Py_NewRef(type));
    Py_DECREF(answer);
    return kind;
}

/* For the kinds whose value does not hold the object itself. */
static ct_value convert(Session *session, PyObject *object, Kind kind) {
    switch (kind) {
    case KIND_HIDDEN:
        return ct_undefined();
    case KIND_STRING:
        return py_take_string(session, Py_NewRef(object));
    case KIND_MARKUP: {
        ct_value html =
            py_take(session, PyObject_CallMethod(py_hooks.markup, "text_of", "(O)", object));
        return ct_failed(html) ? html : ct_safe(html);
    }
    case KIND_INTEGER:
        return py_take_integer(session, Py_NewRef(object));
    case KIND_FLOAT:
        return ct_float(PyFloat_AS_DOUBLE(object));
    case KIND_COLLECTION:
        return py_take(session, PyObject_CallOneArg(py_hooks.listed, object));
    default:
        return py_fail(session);
    }
}

ct_value py_take_record(Session *session, PyObject *object) {
    Kind kind = kind_of((PyObject *)Py_TYPE(object));
    if (kind < KIND_COUNT && classes[kind].name)
        return py_wrap(session, &classes[kind], object);
    ct_value value = convert(session, object, kind);
    Py_DECREF(object);
    return value;
}
