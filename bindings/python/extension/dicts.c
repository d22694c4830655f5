/* Python's dicts as values. */
#include "bindings/python/extension/quick_values.h"

enum {
    SMALL_DICT = 8,
    MEDIUM_DICT = 64,
    LOOKUPS_PER_SEARCH = 17, /* a prime, so that each name of a template gets its turn */
    PLACE_COUNT = 1024
};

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
