/* The class of every object that is not read natively. */
#include "bindings/python/extension/jinja/jinja.h"

static bool is_awaitable(PyObject *object) {
    const PyAsyncMethods *methods = Py_TYPE(object)->tp_as_async;
    /* A generator may be a coroutine of the old kind. `wait_for` gives any other back. */
    return (methods && methods->am_await) || PyGen_CheckExact(object);
}

ct_value py_take_awaited(Session *session, PyObject *object) {
    if (py_has_trait(session, TRAIT_ASYNC) && object && is_awaitable(object))
        Py_SETREF(object, PyObject_CallOneArg(py_support.wait_for, object));
    return py_take(session, object);
}

static ct_value iterate(ct_run *run, void *self) {
    static const ct_class iterator_class = {"iterator", CT_ITERATOR, .next = py_next};
    Session *session = py_session_of(run);
    const PyAsyncMethods *methods = Py_TYPE(self)->tp_as_async;
    PyObject *iterator = py_has_trait(session, TRAIT_ASYNC) && methods && methods->am_aiter
                             ? PY_SUPPORT("wait_through", "O", self)
                             : PyObject_GetIter(self);
    return iterator ? py_wrap(session, &iterator_class, iterator) : py_fail(session);
}

/* As `**` reads a mapping. */
static ct_value entries(ct_run *run, void *self) {
    PyObject *dict = PyDict_New();
    if (dict && PyDict_Update(dict, self) < 0)
        Py_CLEAR(dict);
    return py_take_entries(py_session_of(run), dict);
}

/* ---- What an object stands for ---- */

static ct_value take_real(Session *session, PyObject *number) {
    double real = PyFloat_AsDouble(number);
    return real == -1 && PyErr_Occurred() ? py_fail(session) : ct_float(real);
}

/* A number of another family, such as NumPy's or a Decimal, if it can be one of Python's own. */
static ct_value other_number(Session *session, PyObject *object) {
    const PyNumberMethods *methods = Py_TYPE(object)->tp_as_number;
    PyObject *number = NULL;
    if (methods && methods->nb_index)
        number = PyNumber_Index(object);
    else if (methods && methods->nb_float && PyObject_IsInstance(object, py_support.number) > 0)
        number = PyNumber_Float(object);
    if (!number && PyErr_Occurred() &&
        (PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_ValueError)))
        PyErr_Clear();
    return number || PyErr_Occurred() ? py_take(session, number) : ct_undefined();
}

static ct_value scalar(ct_run *run, void *self) {
    Session *session = py_session_of(run);
    if (PyUnicode_Check(self)) {
        ct_value string = py_take_string(session, Py_NewRef(self));
        bool is_safe = PyObject_TypeCheck(self, (PyTypeObject *)py_support.markup);
        return is_safe && !ct_failed(string) ? ct_safe(string) : string;
    }
    if (PyLong_Check(self))
        return py_take_integer(session, Py_NewRef(self));
    if (PyTuple_Check(self))
        return py_take_tuple(session, Py_NewRef(self));
    return PyFloat_Check(self) ? take_real(session, self) : other_number(session, self);
}

ct_value py_plain(ct_run *run, ct_value value) {
    PyObject *object = ct_foreign_self(value);
    ct_value plain = object ? scalar(run, object) : ct_undefined();
    return ct_type_of(plain) == CT_UNDEFINED ? value : plain;
}

ct_value py_markup_of(Session *session, PyObject *object) {
    PyObject *method = py_find_attribute(object, py_support.html);
    if (!method)
        return PyErr_Occurred() ? py_fail(session) : ct_none();
    PyObject *html = PyObject_CallNoArgs(method);
    Py_DECREF(method);
    if (html)
        Py_SETREF(html, PyObject_Str(html));
    ct_value string = py_take_string(session, html);
    return ct_failed(string) ? string : ct_safe(string);
}

static ct_value escape(Session *session, PyObject *object) {
    /* Whether a string of another class is its characters or its `str()` depends on MarkupSafe's
     * version. */
    if (PyUnicode_Check(object))
        return py_take(session, PyObject_CallOneArg(py_support.escape, object));
    ct_value markup = py_markup_of(session, object);
    return ct_type_of(markup) == CT_NONE ? py_print(session->run, object, false) : markup;
}

/* As Python's json module has it. */
static ct_value as_json(Session *session, PyObject *object) {
    if (PyList_Check(object) || PyTuple_Check(object))
        return py_take(session, PySequence_List(object));
    if (PyDict_Check(object))
        return py_take(session, PY_SUPPORT("dict_of_items", "O", object));
    if (PyUnicode_Check(object) || PyLong_Check(object) || PyFloat_Check(object))
        return scalar(session->run, object);
    PyErr_Format(PyExc_TypeError, "Object of type %s is not JSON serializable",
                 Py_TYPE(object)->tp_name);
    return py_fail(session);
}

static ct_value items_of(Session *session, PyObject *object) {
    int is_mapping = PyObject_IsInstance(object, py_support.mapping);
    if (is_mapping == 0)
        PyErr_Format(PyExc_TypeError, "items: the value must be a mapping, not %s",
                     Py_TYPE(object)->tp_name);
    return py_take(session, is_mapping > 0 ? PyObject_CallMethod(object, "items", NULL) : NULL);
}

/* Templates often compare an enum's member with a string, as in `message.role == 'user'`. If the
 * member compares as `str` does, that needs no call. Gives undefined for any other operation. */
static ct_value equate_strings(const char *name, ct_items operands) {
    bool is_equality = (name[0] == '=' || name[0] == '!') && ct_is_string(operands.values[1]);
    PyObject *object = is_equality ? ct_foreign_self(operands.values[0]) : NULL;
    if (!object || Py_TYPE(object)->tp_richcompare != PyUnicode_Type.tp_richcompare ||
        !PyUnicode_Check(object) || !PyUnicode_IS_ASCII(object))
        return ct_undefined();
    ct_text text = ct_text_of(operands.values[1]);
    bool are_equal = (size_t)PyUnicode_GET_LENGTH(object) == text.length &&
                     memcmp(PyUnicode_DATA(object), text.bytes, text.length) == 0;
    return ct_boolean(are_equal == (name[0] == '='));
}

static ct_value operate(ct_run *run, const char *name, ct_items operands) {
    ct_value known = equate_strings(name, operands);
    if (ct_type_of(known) != CT_UNDEFINED)
        return known;
    Entry entry = py_enter(run);
    Session *session = entry.session;
    PyObject *only = operands.count == 1 ? ct_foreign_self(operands.values[0]) : NULL;
    if (only && strcmp(name, "escape") == 0)
        return escape(session, only);
    if (only && strcmp(name, "markup") == 0)
        return py_markup_of(session, only);
    if (only && strcmp(name, "json") == 0)
        return as_json(session, only);
    if (only && strcmp(name, "lower") == 0)
        return py_take(session, PyObject_CallMethod(only, "lower", NULL));
    if (only && strcmp(name, "items") == 0)
        return items_of(session, only);
    return py_leave(entry, py_take(session, py_operate(session, name, operands)));
}

#define FOREIGN                                                                                  \
    CT_FOREIGN, .length = py_length, .entries = entries, .call = py_call_foreign,                \
                .text = py_print, .truth = py_truth, .scalar = scalar, .size = sizeof(ct_class), \
                .contains = py_contains, .iterate = iterate, .operate = operate

static const ct_class object_class = {"object", FOREIGN};
static const ct_class undefined_class = {"Undefined", FOREIGN, .is_undefined = true};

bool py_is_undefined(PyObject *object) {
    /* Each of these classes has `__aiter__`, and few others do. */
    const PyAsyncMethods *methods = Py_TYPE(object)->tp_as_async;
    if (!methods || !methods->am_aiter)
        return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(py_support.undefined_types); i++)
        if (PyObject_TypeCheck(object,
                               (PyTypeObject *)PyTuple_GET_ITEM(py_support.undefined_types, i)))
            return true;
    return false;
}

ct_value py_take_foreign(Session *session, PyObject *object) {
    ct_value value;
    /* The engine's safe strings are Python's Markup. */
    if (Py_IS_TYPE(object, (PyTypeObject *)py_support.markup)) {
        value = py_take_string(session, object);
        return ct_failed(value) ? value : ct_safe(value);
    }
    if (session->jinja->loans && py_take_back(session, object, &value)) {
        Py_DECREF(object);
        return value;
    }
    return py_wrap(session, py_is_undefined(object) ? &undefined_class : &object_class, object);
}
