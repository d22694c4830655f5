/* Reading the commonest objects without a call. */
#ifndef CT_PYTHON_QUICK_VALUES_H
#define CT_PYTHON_QUICK_VALUES_H

#include "bindings/python/extension/objects.h"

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

#endif
