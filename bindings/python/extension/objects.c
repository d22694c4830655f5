/* Python's objects as values. Nothing is copied: a template reads them in place. */
#include "bindings/python/extension/binding.h"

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
    KIND_UNDEFINED,
    KIND_BORROWED,
    KIND_DICT,
    KIND_LIST,
    KIND_COUNT,
} Kind;

enum {
    NAME_COUNT = 512,
    LONGEST_NAME = 64,
    SMALL_DICT = 8
};

/* Names are too short for a call of memcmp to pay. */
static inline bool spells(PyObject *ascii, ct_text text) {
    const char *bytes = PyUnicode_DATA(ascii);
    size_t size = text.length;
    if ((size_t)PyUnicode_GET_LENGTH(ascii) != size)
        return false;
    if (size < 4)
        return size == 0 || (bytes[0] == text.bytes[0] && bytes[size / 2] == text.bytes[size / 2] &&
                             bytes[size - 1] == text.bytes[size - 1]);
    for (size_t at = 0; at + 4 < size; at += 4)
        if (memcmp(bytes + at, text.bytes + at, 4) != 0)
            return false;
    return memcmp(bytes + size - 4, text.bytes + size - 4, 4) == 0;
}

static inline bool is_plain_string(PyObject *object) {
    return PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object);
}

/* `py_value`, with its commonest cases inline. */
static inline ct_value value_of(Session *session, PyObject *object) {
    if (is_plain_string(object) && PyUnicode_GET_LENGTH(object) <= INT32_MAX)
        return py_hold(session, Py_NewRef(object))
                   ? ct_borrow(PyUnicode_DATA(object), (size_t)PyUnicode_GET_LENGTH(object), true)
                   : ct_bare(CT_FAILED);
    int overflow = 1;
    long long integer =
        PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
    return overflow ? py_take(session, Py_NewRef(object)) : ct_integer(integer);
}

/* Templates ask for the same few names, so each is made and hashed once. A new reference. */
static PyObject *key_of(Session *session, ct_value key) {
    static PyObject *names[NAME_COUNT][2]; /* the newer of a pair is first */
    ct_text text = ct_text_of(key);
    if (ct_type_of(key) != CT_STRING || text.length == 0 || text.length > LONGEST_NAME)
        return py_object(session, key);
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    size_t hash =
        bytes[0] * 961U + bytes[text.length / 2] * 31U + bytes[text.length - 1] + text.length * 97;
    PyObject **pair = names[hash % NAME_COUNT];
    for (int i = 0; i < 2; i++)
        if (pair[i] && spells(pair[i], text))
            return Py_NewRef(pair[i]);
    PyObject *made = py_text(text);
    if (made && PyUnicode_IS_ASCII(made)) {
        PyUnicode_InternInPlace(&made);
        Py_XSETREF(pair[1], pair[0]);
        pair[0] = Py_NewRef(made);
    }
    return made;
}

/* ---- The callbacks ---- */

static ct_value attribute(ct_run *run, void *self, ct_value name) {
    Entry entry = py_enter(run);
    PyObject *key = key_of(entry.session, name);
    PyObject *found = !key ? NULL
                      : entry.session->engine->bridge
                          ? py_ask_bridge(entry.session, "attribute", PyTuple_Pack(2, self, key))
                          : PyObject_CallFunctionObjArgs(py_hooks.attribute, self, key, NULL);
    Py_XDECREF(key);
    return py_leave(entry, py_take(entry.session, found));
}

static int64_t length(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    Py_ssize_t count = PyObject_Length(self);
    py_leave(entry, count < 0 ? py_fail(entry.session) : ct_none());
    return count;
}

static ct_value sequence_item(ct_run *run, void *self, ct_value index) {
    Entry entry = py_enter(run);
    return py_leave(entry, py_take(entry.session, PySequence_GetItem(self, index.as.integer)));
}

static int64_t list_length(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    Py_ssize_t count = PyList_GET_SIZE(self);
    py_leave(entry, ct_none());
    return count;
}

static ct_value list_item(ct_run *run, void *self, ct_value index) {
    Entry entry = py_enter(run);
    /* Another thread may have shortened it. */
    PyObject *item = index.as.integer < PyList_GET_SIZE(self)
                         ? PyList_GET_ITEM(self, index.as.integer)
                         : PyList_GetItem(self, index.as.integer);
    return py_leave(entry, item ? value_of(entry.session, item) : py_fail(entry.session));
}

/* It asks before it takes, so that reading never adds to a defaultdict. */
static PyObject *look_up(PyObject *mapping, PyObject *key) {
    if (PyDict_CheckExact(mapping))
        return Py_XNewRef(PyDict_GetItemWithError(mapping, key));
    return PySequence_Contains(mapping, key) > 0 ? PyObject_GetItem(mapping, key) : NULL;
}

static ct_value mapping_item(ct_run *run, void *self, ct_value name) {
    Entry entry = py_enter(run);
    PyObject *key = key_of(entry.session, name), *found = key ? look_up(self, key) : NULL;
    /* Jinja takes a key that cannot be hashed for one that is not there. */
    if (!found && key && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_Clear();
    Py_XDECREF(key);
    bool is_missing = key && !found && !PyErr_Occurred();
    return py_leave(entry, is_missing ? ct_undefined() : py_take(entry.session, found));
}

/* Going through a few keys is quicker than making one to look up. */
static ct_value dict_item(ct_run *run, void *self, ct_value name) {
    Entry entry = py_enter(run);
    bool is_sure = ct_type_of(name) == CT_STRING && PyDict_GET_SIZE(self) <= SMALL_DICT;
    PyObject *key, *item;
    for (Py_ssize_t at = 0, left = PyDict_GET_SIZE(self);
         is_sure && left-- > 0 && PyDict_Next(self, &at, &key, &item);)
        if ((is_sure = is_plain_string(key)) && spells(key, ct_text_of(name)))
            return py_leave(entry, value_of(entry.session, item));
    return py_leave(entry, is_sure ? ct_undefined() : mapping_item(run, self, name));
}

static ct_value entries(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    Session *session = entry.session;
    PyObject *dict = PyDict_CheckExact(self) ? Py_NewRef(self)
                                             : PyObject_CallOneArg((PyObject *)&PyDict_Type, self);
    if (!dict)
        return py_leave(entry, py_fail(session));
    ct_value map = ct_map(run);
    PyObject *key, *item;
    for (Py_ssize_t at = 0; !ct_failed(map) && PyDict_Next(dict, &at, &key, &item);) {
        Py_INCREF(item);
        ct_value name = py_value(session, key);
        if (!ct_put(run, map, name, py_take(session, item)))
            map = ct_bare(CT_FAILED);
    }
    Py_DECREF(dict);
    return py_leave(entry, map);
}

static ct_value next(ct_run *run, void *self) {
    if (ct_run_setup(run)->budget)
        return ct_fail_as(run, CT_ERROR_DATA,
                          "with a budget a template may run several times, so its data cannot hold "
                          "an iterator; pass a list");
    ct_mark_unrepeatable(run);
    Entry entry = py_enter(run);
    PyObject *item = PyIter_Next(self);
    return py_leave(entry,
                    item || PyErr_Occurred() ? py_take(entry.session, item) : ct_bare(CT_DONE));
}

static ct_value call(ct_run *run, void *self, const ct_arguments *arguments) {
    ct_value positional = ct_list(run), named = ct_map(run);
    for (size_t i = 0; i < arguments->count; i++)
        ct_append(run, positional, arguments->values[i]);
    for (size_t i = 0; i < arguments->named; i++)
        ct_put(run, named, arguments->names[i], arguments->values[arguments->count + i]);
    return ct_has_failed(run) ? ct_bare(CT_FAILED)
                              : py_apply(run, self, ct_tuple(positional), named);
}

static ct_value text(ct_run *run, void *self, bool quoted) {
    Entry entry = py_enter(run);
    return py_leave(entry,
                    py_take(entry.session, quoted ? PyObject_Repr(self) : PyObject_Str(self)));
}

static bool truth(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    int is_true = PyObject_IsTrue(self);
    py_leave(entry, is_true < 0 ? py_fail(entry.session) : ct_none());
    return is_true > 0;
}

static int compare(ct_run *run, void *self, void *other, bool orders) {
    Entry entry = py_enter(run);
    int is_equal = PyObject_RichCompareBool(self, other, Py_EQ);
    int is_less = is_equal == 0 && orders ? PyObject_RichCompareBool(self, other, Py_LT) : 0;
    py_leave(entry, is_equal < 0 || is_less < 0 ? py_fail(entry.session) : ct_none());
    return is_equal ? 0 : is_less ? -1 : 1;
}

static uint64_t hash(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    Py_hash_t found = PyObject_Hash(self);
    py_leave(entry, found == -1 ? py_fail(entry.session) : ct_none());
    return (uint64_t)found;
}

/* Calls a function of cantrip._values with the object, and with a value unless that is a signal. */
static ct_value ask(ct_run *run, PyObject *hook, void *self, ct_value value) {
    Entry entry = py_enter(run);
    PyObject *other = ct_type_of(value) == CT_DONE ? NULL : py_object(entry.session, value);
    PyObject *answer = other || ct_type_of(value) == CT_DONE
                           ? PyObject_CallFunctionObjArgs(hook, self, other, NULL)
                           : NULL;
    Py_XDECREF(other);
    return py_leave(entry, py_take(entry.session, answer));
}

static ct_value scalar(ct_run *run, void *self) {
    return ask(run, py_hooks.scalar, self, ct_bare(CT_DONE));
}

static ct_value iterate(ct_run *run, void *self) {
    return ask(run, py_hooks.iterate, self, ct_bare(CT_DONE));
}

static ct_value missing(ct_run *run, void *self, ct_value key) {
    return ask(run, py_hooks.missing, self, key);
}

static bool contains(ct_run *run, void *self, ct_value item) {
    return ct_truth(run, ask(run, py_hooks.contains, self, item));
}

static ct_value operate(ct_run *run, const char *name, ct_items operands) {
    ct_value arguments = ct_list(run);
    ct_append(run, arguments, ct_cstring(run, name));
    for (size_t i = 0; i < operands.count; i++)
        ct_append(run, arguments, operands.values[i]);
    return ct_has_failed(run) ? ct_bare(CT_FAILED)
                              : py_apply(run, py_hooks.operate, ct_tuple(arguments), ct_map(run));
}

#define ANY_OBJECT .attribute = attribute, .text = text, .truth = truth, .size = sizeof(ct_class)
#define RECORD                                                                          \
    ANY_OBJECT, .scalar = scalar, .compare = compare, .hash = hash, .operate = operate, \
                .missing = missing

static const ct_class classes[KIND_COUNT] = {
    [KIND_DICT] = {"dict", CT_MAPPING, .length = length, .item = dict_item, .entries = entries},
    [KIND_LIST] = {"list", CT_SEQUENCE, .length = list_length, .item = list_item},
    [KIND_RECORD] = {"object", CT_RECORD, RECORD},
    [KIND_TEXT] = {"str", CT_RECORD, RECORD, .length = length, .iterate = iterate,
                   .contains = contains},
    [KIND_UNDEFINED] = {"Undefined", CT_RECORD, RECORD, .length = length, .iterate = iterate,
                        .contains = contains, .call = call, .is_undefined = true},
    [KIND_CALLABLE] = {"function", CT_RECORD, ANY_OBJECT, .call = call},
    [KIND_SEQUENCE] = {"sequence", CT_SEQUENCE, ANY_OBJECT, .length = length, .item = sequence_item,
                       .iterate = iterate, .contains = contains},
    [KIND_MAPPING] = {"mapping", CT_MAPPING, ANY_OBJECT, .length = length, .item = mapping_item,
                      .entries = entries, .iterate = iterate, .missing = missing},
    [KIND_ITERATOR] = {"iterator", CT_ITERATOR, ANY_OBJECT, .next = next},
};

PyObject *py_original(ct_value value) {
    PyObject *object = NULL;
    for (int kind = 0; !object && kind < KIND_COUNT; kind++)
        object = ct_self(value, &classes[kind]);
    return object;
}

/* ---- Making values, of objects that the session holds ---- */

static ct_value string_value(Session *session, PyObject *string) {
    Py_ssize_t size = PyUnicode_GET_LENGTH(string);
    bool is_plain = PyUnicode_IS_COMPACT_ASCII(string);
    const char *bytes = is_plain ? PyUnicode_DATA(string) : PyUnicode_AsUTF8AndSize(string, &size);
    if (!bytes && PyErr_ExceptionMatches(PyExc_UnicodeEncodeError)) {
        PyErr_Clear();
        return py_take(session, PyObject_CallOneArg(py_hooks.mend, string));
    }
    if (!bytes)
        return py_fail(session);
    if (size > INT32_MAX)
        return ct_fail_as(session->run, CT_ERROR_LIMIT, "a string is over 2 GiB");
    return ct_borrow(bytes, (size_t)size, is_plain);
}

static ct_value integer_value(Session *session, PyObject *integer) {
    int overflow;
    long long small = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (!overflow)
        return small == -1 && PyErr_Occurred() ? py_fail(session) : ct_integer(small);
    ct_value digits = py_take(session, PyNumber_ToBase(integer, 10));
    return ct_failed(digits)
               ? digits
               : ct_parse_integer(session->run, digits.as.bytes, ct_text_of(digits).length);
}

/* A tuple cannot change, so it cannot hold itself; but it can be nested very deep. */
static ct_value tuple_value(Session *session, PyObject *tuple) {
    if (Py_EnterRecursiveCall(" in a tuple"))
        return py_fail(session);
    ct_value list = ct_list(session->run);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple) && ct_spend(session->run, 2); i++)
        ct_append(session->run, list, py_value(session, PyTuple_GET_ITEM(tuple, i)));
    Py_LeaveRecursiveCall();
    return ct_has_failed(session->run) ? ct_bare(CT_FAILED) : ct_tuple(list);
}

static ct_value other_value(Session *session, PyObject *object) {
    PyObject *answer = PyObject_CallOneArg(py_hooks.kind_of, (PyObject *)Py_TYPE(object));
    if (!answer)
        return py_fail(session);
    Kind kind = (Kind)PyLong_AsLong(answer);
    Py_DECREF(answer);
    switch (kind) {
    case KIND_HIDDEN:
        return ct_undefined();
    case KIND_UNDEFINED: /* optimised code knows only the engine's own */
        return session->engine->bridge && ct_running_options(session->run)->unoptimized
                   ? ct_object(session->run, &classes[kind], object)
                   : ct_undefined();
    case KIND_BORROWED:
        return py_take_back(session, object);
    case KIND_STRING:
        return string_value(session, object);
    case KIND_MARKUP: {
        ct_value html =
            py_take(session, PyObject_CallMethod(py_hooks.markup, "text_of", "O", object));
        return ct_failed(html) ? html : ct_safe(html);
    }
    case KIND_INTEGER:
        return integer_value(session, object);
    case KIND_FLOAT:
        return ct_float(PyFloat_AS_DOUBLE(object));
    case KIND_COLLECTION:
        return py_take(session, PyObject_CallOneArg(py_hooks.listed, object));
    default:
        return ct_object(session->run, &classes[kind], object);
    }
}

ct_value py_take(Session *session, PyObject *object) {
    if (!object)
        return py_fail(session);
    if (PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyBool_Check(object) ||
        object == Py_None) {
        ct_value value = PyLong_CheckExact(object)    ? integer_value(session, object)
                         : PyFloat_CheckExact(object) ? ct_float(PyFloat_AS_DOUBLE(object))
                         : object == Py_None          ? ct_none()
                                                      : ct_boolean(object == Py_True);
        Py_DECREF(object);
        return value;
    }
    if (!py_hold(session, object))
        return ct_bare(CT_FAILED);
    if (PyUnicode_CheckExact(object))
        return string_value(session, object);
    if (PyDict_CheckExact(object) || PyList_CheckExact(object))
        return ct_object(session->run, &classes[PyDict_CheckExact(object) ? KIND_DICT : KIND_LIST],
                         object);
    return PyTuple_CheckExact(object) ? tuple_value(session, object) : other_value(session, object);
}

ct_value py_value(Session *session, PyObject *object) {
    return value_of(session, object);
}

ct_value py_apply(ct_run *run, PyObject *function, ct_value positional, ct_value named) {
    Entry entry = py_enter(run);
    PyObject *tuple = py_object(entry.session, positional);
    PyObject *keywords = tuple ? py_object(entry.session, named) : NULL;
    ct_value result =
        py_take(entry.session, !keywords ? NULL
                               : entry.session->engine->bridge
                                   ? py_call_bridged(entry.session, function, tuple, keywords)
                                   : PyObject_Call(function, tuple, keywords));
    Py_XDECREF(tuple);
    Py_XDECREF(keywords);
    return py_leave(entry, result);
}
