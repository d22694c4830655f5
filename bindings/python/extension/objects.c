/* The objects that are read natively: see objects.h. */
#include "bindings/python/extension/objects.h"

#include "bindings/python/extension/jinja/jinja.h"

enum {
    SMALL_DICT = 8,
    MEDIUM_DICT = 64,
    LOOKUPS_PER_SEARCH = 17, /* a prime, so that each name of a template gets its turn */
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

/* False unless the integer has at most one of Python's digits, which has 30 bits. */
static inline bool read_small_integer(PyLongObject *object, int64_t *integer) {
#if PY_VERSION_HEX >= 0x030c0000
    if (!PyUnstable_Long_IsCompact(object))
        return false;
    *integer = PyUnstable_Long_CompactValue(object);
#else
    Py_ssize_t sign = Py_SIZE(object);
    if (sign < -1 || sign > 1)
        return false;
    *integer = sign ? sign * (int64_t)object->ob_digit[0] : 0;
#endif
    return true;
}

/* `py_value`, with its commonest cases inline. */
static inline __attribute__((always_inline)) ct_value value_of(Session *session, PyObject *object) {
    int64_t integer;
    if (PyLong_CheckExact(object) && read_small_integer((PyLongObject *)object, &integer))
        return ct_integer(integer);
    if (is_plain_string(object))
        return hold_string(session, Py_NewRef(object), (const char *)((PyASCIIObject *)object + 1),
                           PyUnicode_GET_LENGTH(object), true);
    if (PyDict_CheckExact(object))
        return py_wrap(session, &py_dict_class, Py_NewRef(object));
    return py_take(session, Py_NewRef(object));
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

static __attribute__((noinline)) ct_value step_to_any(ct_run *run, void *self, int64_t index) {
    Entry entry = py_enter(run);
    return py_leave(entry, index < PyList_GET_SIZE(self)
                               ? value_of(entry.session, PyList_GET_ITEM(self, index))
                               : ct_bare(CT_DONE));
}

/* A number needs no call, and so no registers saved. */
static ct_value list_step(ct_run *run, void *self, int64_t index) {
    int64_t integer;
    PyObject *item = !py_session_of(run)->thread && index < PyList_GET_SIZE(self)
                         ? PyList_GET_ITEM(self, index)
                         : NULL;
    if (item && PyLong_CheckExact(item) && read_small_integer((PyLongObject *)item, &integer))
        return ct_integer(integer);
    return step_to_any(run, self, index);
}

/* Reads an item of a tuple that the run holds, and so needs no hold of its own. */
static inline ct_value value_in_tuple(Session *session, PyObject *item) {
    if (is_plain_string(item) && PyUnicode_GET_LENGTH(item) <= INT32_MAX)
        return ct_borrow((const char *)((PyASCIIObject *)item + 1),
                         (size_t)PyUnicode_GET_LENGTH(item), true);
    return PyFloat_CheckExact(item) ? ct_float(PyFloat_AS_DOUBLE(item)) : value_of(session, item);
}

/* Takes over the reference, and gives a list. */
static ct_value take_items(Session *session, PyObject *tuple) {
    if (!tuple || !ct_hold_resource(session->run, tuple)) {
        Py_XDECREF(tuple);
        return py_fail(session);
    }
    size_t count = (size_t)PyTuple_GET_SIZE(tuple);
    ct_value *items, list = ct_list_to_fill(session->run, count, &items);
    if (ct_failed(list) || !ct_spend(session->run, 2 * count))
        return ct_bare(CT_FAILED);
    for (size_t i = 0; i < count; i++)
        if (ct_failed(items[i] = value_in_tuple(session, PyTuple_GET_ITEM(tuple, i))))
            return items[i];
    return list;
}

static ct_value list_items(ct_run *run, void *self) {
    Entry entry = py_enter(run);
    return py_leave(entry, take_items(entry.session, PyList_AsTuple(self)));
}

static ct_value list_slice(ct_run *run, void *self, int64_t start, int64_t step, int64_t count) {
    Entry entry = py_enter(run);
    PyObject *slice = PyTuple_New((Py_ssize_t)count);
    for (Py_ssize_t i = 0; slice && i < count; i++) {
        int64_t at = start + i * step;
        /* Another thread may have shortened it. */
        PyObject *item = at < PyList_GET_SIZE(self) ? PyList_GET_ITEM(self, at) : Py_None;
        PyTuple_SET_ITEM(slice, i, Py_NewRef(item));
    }
    return py_leave(entry, take_items(entry.session, slice));
}

/* Most searches are for a word among words, which needs no item to be read as a value. */
static bool list_contains(ct_run *run, void *self, ct_value wanted) {
    Entry entry = py_enter(run);
    Py_ssize_t at = 0, count = PyList_GET_SIZE(self);
    bool found = false;
    while (ct_is_string(wanted) && !found && at < count &&
           is_plain_string(PyList_GET_ITEM(self, at)))
        found = py_spells(PyList_GET_ITEM(self, at++), ct_text_of(wanted));
    py_leave(entry, ct_none());
    return ct_spend(run, (uint64_t)at) &&
           (found ||
            ct_has_item_from(run, ct_object(run, &py_list_class, self), (size_t)at, wanted));
}

const ct_class py_list_class = {"list",
                                CT_SEQUENCE,
                                .length = list_length,
                                .item = list_item,
                                .slice = list_slice,
                                .size = sizeof(ct_class),
                                .contains = list_contains,
                                .step = list_step,
                                .items = list_items};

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

/* Going through a few keys is quicker than making one to look up. Going through some more is worth
 * it now and then, to learn a key's place. */
static __attribute__((noinline)) ct_value search(Session *session, PyObject *dict, ct_value name,
                                                 uint8_t *place) {
    static unsigned lookups;
    Py_ssize_t size = PyDict_GET_SIZE(dict);
    if (size > MEDIUM_DICT || (size > SMALL_DICT && lookups++ % LOOKUPS_PER_SEARCH != 0))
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

static int64_t dict_next(ct_run *run, void *self, size_t *place, ct_value *key, ct_value *value) {
    Entry entry = py_enter(run);
    Py_ssize_t at = (Py_ssize_t)*place, size = PyDict_GET_SIZE(self);
    PyObject *name, *item;
    if (PyDict_Next(self, &at, &name, &item)) {
        Py_INCREF(item); /* reading the key may change the dict */
        if (key)
            *key = value_of(entry.session, name);
        if (value)
            *value = value_of(entry.session, item);
        Py_DECREF(item);
    }
    *place = (size_t)at;
    py_leave(entry, ct_none());
    return size;
}

static ct_value dict_last(ct_run *run, void *self, int64_t count) {
    Entry entry = py_enter(run);
    ct_entry *entries = ct_allocate(run, (size_t)count * sizeof *entries);
    PyObject *keys = PyObject_CallOneArg((PyObject *)&PyReversed_Type, self), *key;
    int64_t first = count;
    while (entries && keys && first > 0 && (key = PyIter_Next(keys))) {
        entries[--first].value = py_take(entry.session, PyObject_GetItem(self, key));
        entries[first].key = py_take(entry.session, key);
    }
    Py_XDECREF(keys);
    if (PyErr_Occurred() || ct_has_failed(run))
        return py_leave(entry, py_fail(entry.session));
    return py_leave(entry, ct_map_with(run, entries + first, (size_t)(count - first)));
}

const ct_class py_dict_class = {"dict",
                                CT_MAPPING,
                                .length = py_length,
                                .item = dict_item,
                                .entries = py_entries,
                                .size = sizeof(ct_class),
                                .last = dict_last,
                                .next_entry = dict_next};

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
    ct_value list = take_items(session, tuple);
    Py_LeaveRecursiveCall();
    return ct_tuple(list);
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
