/* Python's lists and tuples as values. */
#include "bindings/python/extension/quick_values.h"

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
