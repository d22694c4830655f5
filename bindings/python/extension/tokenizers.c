/* Python's functions as the library's tokenizers.
 *
 * A tokenizer's handle is a tuple of its capsule and its function. The capsule only borrows the
 * function, because the collector can see a cycle through a tuple, and not through a capsule. */
#include "bindings/python/extension/binding.h"

/* A list of the run's own, so that nothing of Python's needs to be held. */
static ct_value copy_ids(Session *session, PyObject *ids) {
    PyObject *items = PySequence_Tuple(ids);
    if (!items)
        return py_fail(session);
    Py_ssize_t count = PyTuple_GET_SIZE(items);
    ct_value *numbers, copy = ct_list_to_fill(session->run, (size_t)count, &numbers);
    for (Py_ssize_t i = 0; i < count && !ct_failed(copy); i++) {
        numbers[i] = ct_integer(PyLong_AsLongLong(PyTuple_GET_ITEM(items, i)));
        if (numbers[i].as.integer == -1 && PyErr_Occurred())
            copy = py_fail(session);
    }
    Py_DECREF(items);
    return copy;
}

static ct_value encode(ct_run *run, void *function, ct_text text, bool is_start) {
    Entry entry = py_enter(run);
    PyObject *ids = PyObject_CallFunction(function, "s#", text.bytes, (Py_ssize_t)text.length);
    ct_value copy = ids ? copy_ids(entry.session, ids) : py_fail(entry.session);
    Py_XDECREF(ids);
    return py_leave(entry, copy);
}

/* A list of `(text, place, has_tokens)`. */
static PyObject *list_stretches(const ct_stretch *stretches, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        ct_stretch stretch = stretches[i];
        PyObject *item = Py_BuildValue("s#iO", stretch.text.bytes, (Py_ssize_t)stretch.text.length,
                                       (int)stretch.place, stretch.has_tokens ? Py_True : Py_False);
        if (item)
            PyList_SET_ITEM(list, (Py_ssize_t)i, item);
        else
            Py_CLEAR(list);
    }
    return list;
}

static ct_value encode_batch(ct_run *run, void *function, const ct_stretch *stretches,
                             size_t count) {
    Entry entry = py_enter(run);
    PyObject *given = list_stretches(stretches, count);
    PyObject *lists = given ? PyObject_CallOneArg(function, given) : NULL;
    ct_value copies = lists ? ct_list(run) : py_fail(entry.session);
    for (Py_ssize_t i = 0; lists && i < PyList_Size(lists) && !ct_has_failed(run); i++)
        ct_append(run, copies, copy_ids(entry.session, PyList_GET_ITEM(lists, i)));
    Py_XDECREF(given);
    Py_XDECREF(lists);
    return py_leave(entry, copies);
}

static void destroy_tokenizer(PyObject *capsule) {
    ct_tokenizer_free(PyCapsule_GetPointer(capsule, "tokenizer"));
    py_drop_owner(capsule);
}

/* With a table of spaces, which may be empty, the function takes batches. */
PyObject *py_new_tokenizer(PyObject *module, PyObject *args) {
    Engine *engine;
    PyObject *function;
    Py_ssize_t cache_size, id_count = 0;
    const char *spaces = NULL;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&On|y#", py_read_engine, &engine, &function, &cache_size, &spaces,
                          &id_count) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_run *run = session->run;
    ct_tokenizer *tokenizer =
        spaces ? ct_batch_tokenizer_new(run, encode_batch, function, (size_t)cache_size,
                                        (const uint8_t *)spaces, (size_t)id_count)
               : ct_tokenizer_new(run, encode, function, (size_t)cache_size);
    PyObject *capsule =
        py_capsule(tokenizer, "tokenizer", destroy_tokenizer, PyTuple_GET_ITEM(args, 0));
    return py_release(session, capsule ? Py_BuildValue("NO", capsule, function) : NULL);
}

int py_read_tokenizer(PyObject *handle, void *tokenizer) {
    PyObject *capsule = handle == Py_None ? NULL : PyTuple_GetItem(handle, 0);
    *(ct_tokenizer **)tokenizer = capsule ? PyCapsule_GetPointer(capsule, "tokenizer") : NULL;
    return !PyErr_Occurred();
}
