/* The objects that are read natively: see objects.h. */
#include "bindings/python/extension/objects.h"

#include "bindings/python/extension/jinja/jinja.h"

enum {
    SMALL_DICT = 8,
    PLACE_COUNT = 1024
};

static inline bool is_plain_string(PyObject *object) {
    return PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object);
}

static inline ct_value hold_string(Session *session, PyObject *owner, const char *bytes,
                                   Py_ssize_t size, bool ascii) {
    ct_value value = size <= INT32_MAX
                         ? ct_held_string(session->run, owner, bytes, (size_t)size, ascii)
                         : ct_fail_as(session->run, CT_ERROR_LIMIT, "a string is over 2 GiB");
    if (ct_failed(value))
        Py_DECREF(owner);
    return value;
}

/* `py_value`, with its commonest cases inline. */
static inline __attribute__((always_inline)) ct_value value_of(Session *session, PyObject *object) {
    if (is_plain_string(object))
        return hold_string(session, Py_NewRef(object), (const char *)((PyASCIIObject *)object + 1),
                           PyUnicode_GET_LENGTH(object), true);
    if (PyDict_CheckExact(object))
        return py_wrap(session, &py_dict_class, Py_NewRef(object));
    int overflow = 1;
    long long integer =
        PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
    return overflow ? py_take(session, Py_NewRef(object)) : ct_integer(integer);
}

/* ---- Lists ---- */

static int64_t list_length(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    Py_ssize_t count = PyList_GET_SIZE(self);
    py_leave(entry, ct_none());
    return count;
}

static ct_value list_item(ct_run *run, void *self, ct_value index) {
    Entry entry = py_enter(run);
    /* Another thread may have shortened it. */
    PyObject *item = PyList_GetItem(self, index.as.integer);
    return py_leave(entry, item ? py_value(entry.session, item) : py_fail(entry.session));
}

static ct_value list_step(ct_run *run, void *self, int64_t index) {
    Entry entry = py_enter(run);
    return py_leave(entry, index < PyList_GET_SIZE(self)
                               ? value_of(entry.session, PyList_GET_ITEM(self, index))
                               : ct_bare(CT_DONE));
}

const ct_class py_list_class = {"list",
                                CT_SEQUENCE,
                                .length = list_length,
                                .item = list_item,
                                .size = sizeof(ct_class),
                                .step = list_step};

/* ---- Dicts ---- */

static __attribute__((noinline)) ct_value look_up(Session *session, PyObject *dict, ct_value name) {
    PyObject *key = py_operand(session, name);
    PyObject *found = key ? Py_XNewRef(PyDict_GetItemWithError(dict, key)) : NULL;
    /* Jinja takes a key that cannot be hashed for one that is not there. */
    if (!found && key && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_Clear();
    Py_XDECREF(key);
    return key && !found && !PyErr_Occurred() ? ct_undefined() : py_take(session, found);
}

/* Going through a few keys is quicker than making one to look up. */
static __attribute__((noinline)) ct_value search(Session *session, PyObject *dict, ct_value name,
                                                 uint8_t *place) {
    if (PyDict_GET_SIZE(dict) > SMALL_DICT)
        return look_up(session, dict, name);
    PyObject *key, *item;
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &item);) {
        if (!is_plain_string(key))
            return look_up(session, dict, name);
        if (py_spells(key, ct_text_of(name))) {
            *place = (uint8_t)(at - 1);
            return py_value(session, item);
        }
    }
    return ct_undefined();
}

/* Records of one shape keep a key at one place, so the place where it was last is tried first. */
static ct_value dict_item(ct_run *run, void *self, ct_value name) {
    static uint8_t places[PLACE_COUNT]; /* by the address of the name */
    Entry entry = py_enter(run);
    if (ct_type_of(name) != CT_STRING)
        return py_leave(entry, look_up(entry.session, self, name));
    uint8_t *place = &places[(uintptr_t)name.as.bytes % PLACE_COUNT];
    Py_ssize_t at = *place;
    PyObject *key, *item;
    if (PyDict_Next(self, &at, &key, &item) && is_plain_string(key) &&
        py_spells(key, ct_text_of(name)))
        return py_leave(entry, value_of(entry.session, item));
    return py_leave(entry, search(entry.session, self, name, place));
}

ct_value py_take_entries(Session *session, PyObject *dict) {
    if (!dict)
        return py_fail(session);
    size_t count = 0, room = (size_t)PyDict_GET_SIZE(dict);
    ct_entry *entries = ct_allocate(session->run, (room + 1) * sizeof *entries);
    PyObject *key, *item;
    /* Reading an item can run Python's code, which may change the dict. */
    for (Py_ssize_t at = 0; entries && count < room && PyDict_Next(dict, &at, &key, &item);) {
        Py_INCREF(item);
        entries[count].key = value_of(session, key);
        entries[count++].value = value_of(session, item);
        Py_DECREF(item);
    }
    Py_DECREF(dict);
    return ct_has_failed(session->run) ? ct_bare(CT_FAILED)
                                       : ct_map_with(session->run, entries, count);
}

const ct_class py_dict_class = {"dict", CT_MAPPING, .length = py_length, .item = dict_item,
                                .entries = py_entries};

/* ---- Strings, numbers and tuples ---- */

/* UTF-8 has no place for half of a surrogate pair. Jinja2 passes one through, so cantrip.jinja
 * encodes it as any other code point; the rest of the package mends the text. */
static ct_value take_surrogates(Session *session, PyObject *string) {
    PyObject *other = session->jinja ? PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass")
                                     : PyObject_CallOneArg(py_hooks.mend, string);
    Py_DECREF(string);
    if (!other || !session->jinja)
        return py_take_string(session, other);
    return hold_string(session, other, PyBytes_AS_STRING(other), PyBytes_GET_SIZE(other), false);
}

ct_value py_take_string(Session *session, PyObject *string) {
    Py_ssize_t size;
    const char *bytes = string ? PyUnicode_AsUTF8AndSize(string, &size) : NULL;
    if (bytes)
        return hold_string(session, string, bytes, size, PyUnicode_IS_ASCII(string));
    if (string && PyErr_ExceptionMatches(PyExc_UnicodeEncodeError)) {
        PyErr_Clear();
        return take_surrogates(session, string);
    }
    Py_XDECREF(string);
    return py_fail(session);
}

ct_value py_take_integer(Session *session, PyObject *integer) {
    int overflow = 0;
    long long small = integer ? PyLong_AsLongLongAndOverflow(integer, &overflow) : -1;
    PyObject *text = overflow ? PyNumber_ToBase(integer, 10) : NULL;
    Py_XDECREF(integer);
    if (!overflow)
        return small == -1 && PyErr_Occurred() ? py_fail(session) : ct_integer(small);
    ct_value digits = py_take_string(session, text);
    return ct_failed(digits)
               ? digits
               : ct_parse_integer(session->run, digits.as.bytes, ct_text_of(digits).length);
}

/* A tuple cannot change, so it cannot hold itself; but it can be nested very deep. */
ct_value py_take_tuple(Session *session, PyObject *tuple) {
    if (!tuple || Py_EnterRecursiveCall(" in a tuple")) {
        Py_XDECREF(tuple);
        return py_fail(session);
    }
    ct_value list = ct_list(session->run);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple) && ct_spend(session->run, 2); i++)
        ct_append(session->run, list, py_value(session, PyTuple_GET_ITEM(tuple, i)));
    Py_LeaveRecursiveCall();
    Py_DECREF(tuple);
    return ct_has_failed(session->run) ? ct_bare(CT_FAILED) : ct_tuple(list);
}

static inline ct_value drop_for(PyObject *object, ct_value value) {
    Py_DECREF(object);
    return value;
}

ct_value py_take(Session *session, PyObject *object) {
    if (!object)
        return py_fail(session);
    if (is_plain_string(object))
        return hold_string(session, object, PyUnicode_DATA(object), PyUnicode_GET_LENGTH(object),
                           true);
    if (PyUnicode_CheckExact(object))
        return py_take_string(session, object);
    if (PyDict_CheckExact(object))
        return py_wrap(session, &py_dict_class, object);
    if (PyList_CheckExact(object))
        return py_wrap(session, &py_list_class, object);
    if (PyLong_CheckExact(object))
        return py_take_integer(session, object);
    if (PyFloat_CheckExact(object))
        return drop_for(object, ct_float(PyFloat_AS_DOUBLE(object)));
    if (PyBool_Check(object))
        return drop_for(object, ct_boolean(object == Py_True));
    if (object == Py_None)
        return drop_for(object, ct_none());
    if (PyTuple_CheckExact(object))
        return py_take_tuple(session, object);
    return session->jinja ? py_take_foreign(session, object) : py_take_record(session, object);
}

ct_value py_value(Session *session, PyObject *object) {
    return value_of(session, object);
}

PyObject *py_original(ct_value value) {
    if (ct_type_of(value) != CT_OBJECT)
        return NULL;
    PyObject *object = ct_foreign_self(value);
    if (!object)
        object = ct_self(value, &py_dict_class);
    if (!object)
        object = ct_self(value, &py_list_class);
    return object ? object : py_record_of(value);
}
