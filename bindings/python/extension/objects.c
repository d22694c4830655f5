/* Strings and numbers as values, and the choice of how any object is read: see objects.h. */
#include "bindings/python/extension/jinja/jinja.h"
#include "bindings/python/extension/quick_values.h"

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
