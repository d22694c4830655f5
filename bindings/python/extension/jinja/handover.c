/* The template's own lists and mappings, when Python is given one.
 *
 * Python gets a copy. If it changes or keeps the copy, that takes the original's place for the rest
 * of the render, so the two never differ. Otherwise the copy is dropped, and costs nothing more. */
#include "bindings/python/extension/jinja/jinja.h"

struct Handed {
    Handed *next; /* what a container holds comes after it */
    ct_value value;
    PyObject *object;
    PyObject *before; /* a list of a copy's items, or its keys and values; NULL for a loan */
};

/* Takes over the reference. NULL on failure. */
static Handed *note(Session *session, ct_value value, PyObject *object) {
    Handed *handed = object ? ct_allocate(session->run, sizeof *handed) : NULL;
    if (!handed) {
        Py_XDECREF(object);
        return NULL;
    }
    *handed = (Handed){.value = value, .object = object};
    *(session->handed ? &session->last_handed->next : &session->handed) = handed;
    return session->last_handed = handed;
}

static bool add(Session *session, PyObject *list, ct_value value) {
    PyObject *object = py_object(session, value);
    bool added = object && PyList_Append(list, object) == 0;
    Py_XDECREF(object);
    return added;
}

static bool fill_list(Session *session, ct_value value, PyObject *list, PyObject *before) {
    ct_items items = ct_items_of(session->run, value);
    for (size_t i = 0; i < items.count; i++)
        if (!add(session, before, items.values[i]))
            return false;
    return PyList_SetSlice(list, 0, 0, before) == 0;
}

static bool fill_dict(Session *session, ct_value value, PyObject *dict, PyObject *before) {
    ct_entries entries = ct_entries_of(session->run, value);
    for (size_t i = 0; i < entries.count; i++)
        if (!add(session, before, entries.values[i].key) ||
            !add(session, before, entries.values[i].value) ||
            PyDict_SetItem(dict, PyList_GET_ITEM(before, 2 * i),
                           PyList_GET_ITEM(before, 2 * i + 1)) < 0)
            return false;
    return true;
}

/* A finalizer may have the copy settled before it is full, so this has its own references. */
static PyObject *new_copy(Session *session, ct_value value, PyObject *address) {
    bool is_list = ct_is_list(value);
    PyObject *before = PyList_New(0), *copy = is_list ? PyList_New(0) : PyDict_New();
    Handed *handed = before ? note(session, value, Py_XNewRef(copy)) : NULL;
    if (handed)
        handed->before = Py_NewRef(before);
    if (!handed || PyDict_SetItem(session->copies, address, copy) < 0 ||
        !(is_list ? fill_list : fill_dict)(session, value, copy, before))
        Py_CLEAR(copy);
    Py_XDECREF(before);
    return copy;
}

/* A container that is reached twice is one object both times. */
static PyObject *copy_container(Session *session, ct_value value) {
    if (!session->copies && !(session->copies = PyDict_New()))
        return NULL;
    PyObject *address = PyLong_FromVoidPtr(value.as.list);
    if (!address)
        return NULL;
    PyObject *known = PyDict_GetItem(session->copies, address);
    PyObject *copy = known ? Py_NewRef(known) : new_copy(session, value, address);
    Py_DECREF(address);
    return copy;
}

static PyObject *copy_tuple(Session *session, ct_value value) {
    ct_items items = ct_items_of(session->run, value);
    PyObject *tuple = PyTuple_New((Py_ssize_t)items.count);
    for (size_t i = 0; tuple && i < items.count; i++) {
        PyObject *item = py_operand(session, items.values[i]);
        PyTuple_SET_ITEM(tuple, (Py_ssize_t)i, item);
        if (!item)
            Py_CLEAR(tuple);
    }
    return tuple && py_is_group(session->run, value) ? PY_SUPPORT("make_group", "N", tuple) : tuple;
}

/* The name of a view's type is that of its method, after "dict_". */
static PyObject *python_view(Session *session, ct_value view) {
    PyObject *dict = py_object(session, ct_viewed_mapping(view));
    if (dict)
        Py_SETREF(dict, PyObject_CallMethod(dict, ct_type_name(view) + strlen("dict_"), NULL));
    return dict;
}

static long long bound_of(ct_run *run, ct_value range, const char *name) {
    return ct_own_attribute(run, range, ct_borrow(name, strlen(name), true)).as.integer;
}

PyObject *py_hand_over(Session *session, ct_value value) {
    ct_run *run = session->run;
    value = ct_current_container(run, value);
    PyObject *original = py_original(value);
    if (original)
        return Py_NewRef(original);
    if (ct_is_tuple(value))
        return copy_tuple(session, value);
    if (ct_is_given(ct_viewed_mapping(value)))
        return python_view(session, value);
    if (ct_type_of(value) == CT_LIST || ct_type_of(value) == CT_MAP)
        return copy_container(session, value);
    if (ct_is_list(value))
        return PyObject_CallFunction((PyObject *)&PyRange_Type, "LLL",
                                     bound_of(run, value, "start"), bound_of(run, value, "stop"),
                                     bound_of(run, value, "step"));
    const Handed *handed = note(session, value, py_lend(session, value));
    return handed ? Py_NewRef(handed->object) : NULL;
}

static bool has_changed(PyObject *object, PyObject *before) {
    Py_ssize_t count = PyList_GET_SIZE(before);
    PyObject **was = PySequence_Fast_ITEMS(before), *key, *item;
    if (PyList_Check(object))
        return PyList_GET_SIZE(object) != count ||
               (count > 0 &&
                memcmp(PySequence_Fast_ITEMS(object), was, (size_t)count * sizeof(void *)) != 0);
    bool differs = PyDict_GET_SIZE(object) * 2 != count;
    for (Py_ssize_t at = 0; !differs && PyDict_Next(object, &at, &key, &item); was += 2)
        differs = key != was[0] || item != was[1];
    return differs;
}

void py_settle(Session *session) {
    const Handed *handed = session->handed;
    session->handed = NULL;
    Py_CLEAR(session->copies);
    for (; handed; handed = handed->next) {
        bool is_copy = handed->before != NULL;
        bool changed = is_copy && has_changed(handed->object, handed->before);
        Py_XDECREF(handed->before);
        bool is_used = (changed || Py_REFCNT(handed->object) > 1) && !ct_has_failed(session->run);
        if (is_used && is_copy) {
            ct_replace_container(session->run, handed->value, py_take(session, handed->object));
            continue;
        }
        if (Py_REFCNT(handed->object) > 1)
            ct_keep(session->run);
        Py_DECREF(handed->object);
    }
}
