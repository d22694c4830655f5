/* Values as Python's objects. These are copies, but for what came from Python. */
#include "bindings/python/extension/jinja/jinja.h"

/* cantrip.jinja lets half of a surrogate pair through: see objects.c. */
static PyObject *decode(ct_text text) {
    return PyUnicode_DecodeUTF8(text.bytes, (Py_ssize_t)text.length, "surrogatepass");
}

PyObject *py_text(ct_text text) {
    return text.bytes ? decode(text) : NULL;
}

struct Decoded {
    const char *bytes;
    size_t length;
    PyObject *string;
};

enum {
    DECODED_BITS = 7,
    DECODED_COUNT = 1 << DECODED_BITS,
};

/* Keys repeat in each message, and a text is often in all three views. Such strings share their
 * bytes, so each is decoded only once. */
static PyObject *shared_string(Session *session, ct_text text) {
    if (!session->decoded)
        return decode(text);
    uint64_t mixed = (uintptr_t)text.bytes * UINT64_C(0x9e3779b97f4a7c15);
    Decoded *known = &session->decoded[mixed >> (64 - DECODED_BITS)];
    if (!known->string || known->bytes != text.bytes || known->length != text.length) {
        Py_XDECREF(known->string);
        *known = (Decoded){text.bytes, text.length, decode(text)};
    }
    return Py_XNewRef(known->string);
}

bool py_is_group(ct_run *run, ct_value value) {
    return ct_is_tuple(value) && ct_length(run, value) == 2 &&
           ct_type_of(ct_own_attribute(run, value, ct_borrow("list", 4, true))) == CT_LIST;
}

static PyObject *string_object(ct_value value, PyObject *type) {
    PyObject *string = decode(ct_text_of(value));
    if (string)
        Py_SETREF(string, PyObject_CallOneArg(type, string));
    return string;
}

static bool is_same_string(ct_value left, ct_value right) {
    return ct_type_of(left) == CT_STRING && left.head == right.head &&
           left.as.bytes == right.as.bytes;
}

/* Whether two values are mappings with the very same strings as keys. */
static bool have_same_keys(ct_run *run, ct_value left, ct_value right) {
    if (ct_type_of(left) != CT_MAP || ct_type_of(right) != CT_MAP)
        return false;
    ct_entries one = ct_entries_of(run, left), other = ct_entries_of(run, right);
    for (size_t i = 0; i < one.count && one.count == other.count; i++)
        if (!is_same_string(one.values[i].key, other.values[i].key))
            return false;
    return one.count == other.count;
}

/* In a list of records, such as spans, it is quickest to copy the last dict and change it. */
static PyObject *record_object(Session *session, ct_value record, ct_value last,
                               PyObject *last_dict) {
    if (!ct_allocate(session->run, sizeof(PyListObject)))
        return NULL;
    const ct_entry *entry = ct_entries_of(session->run, record).values,
                   *before = ct_entries_of(session->run, last).values;
    PyObject *dict = PyDict_Copy(last_dict), *key;
    for (Py_ssize_t at = 0; dict && PyDict_Next(last_dict, &at, &key, NULL); entry++, before++) {
        ct_type type = ct_type_of(entry->value);
        if (is_same_string(entry->value, before->value) ||
            ((type == CT_INTEGER || type == CT_BOOLEAN) &&
             entry->value.head == before->value.head &&
             entry->value.as.integer == before->value.as.integer))
            continue;
        PyObject *item = py_object(session, entry->value);
        if (!item || PyDict_SetItem(dict, key, item) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(item);
    }
    return dict;
}

static PyObject *list_object(Session *session, ct_items items, bool is_tuple) {
    PyObject *list = PyList_New((Py_ssize_t)items.count);
    for (size_t i = 0; list && i < items.count; i++) {
        PyObject *item = i > 0 && have_same_keys(session->run, items.values[i], items.values[i - 1])
                             ? record_object(session, items.values[i], items.values[i - 1],
                                             PyList_GET_ITEM(list, i - 1))
                             : py_object(session, items.values[i]);
        PyList_SET_ITEM(list, (Py_ssize_t)i, item);
        if (!item)
            Py_CLEAR(list);
    }
    if (list && is_tuple)
        Py_SETREF(list, PyList_AsTuple(list));
    return list;
}

static PyObject *dict_object(Session *session, ct_entries entries) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < entries.count; i++) {
        PyObject *key = py_object(session, entries.values[i].key);
        PyObject *item = key ? py_object(session, entries.values[i].value) : NULL;
        if (!item || PyDict_SetItem(dict, key, item) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(key);
        Py_XDECREF(item);
    }
    return dict;
}

static PyObject *container_object(Session *session, ct_value value) {
    ct_run *run = session->run;
    PyObject *original = py_original(value);
    /* The change may be anywhere inside it. */
    if (original &&
        !(ct_has_changed_data(run) && (PyList_Check(original) || PyDict_Check(original))))
        return (PyObject *)Py_TYPE(original) == py_hooks.listed
                   ? PyObject_GetAttrString(original, "_whole")
                   : Py_NewRef(original);
    if (ct_is_mapping(value))
        return dict_object(session, ct_entries_of(run, value));
    if (ct_is_iterable(value))
        return list_object(session, ct_items_of(run, value), ct_is_tuple(value));
    ct_fail(run, "a %s cannot be passed to Python", ct_type_name(value));
    return NULL;
}

PyObject *py_object(Session *session, ct_value value) {
    switch (ct_type_of(value)) {
    case CT_FAILED:
        return NULL;
    case CT_UNDEFINED:
        if (session->jinja && session->jinja->rules)
            return py_undefined_object(session, value);
        ct_truth(session->run, value); /* in strict mode, this fails */
        return ct_has_failed(session->run) ? NULL : Py_NewRef(py_hooks.undefined);
    case CT_NONE:
        Py_RETURN_NONE;
    case CT_BOOLEAN:
        return PyBool_FromLong(value.as.integer);
    case CT_INTEGER:
        return PyLong_FromLongLong(value.as.integer);
    case CT_FLOAT:
        return PyFloat_FromDouble(value.as.real);
    case CT_BIG_INTEGER:
        return string_object(value, (PyObject *)&PyLong_Type);
    case CT_STRING:
        session->has_copied_string = true;
        if (!ct_is_safe(value))
            return shared_string(session, ct_text_of(value));
        return string_object(value, session->jinja ? py_support.markup : py_hooks.markup);
    default:
        break;
    }
    /* A list that shares its parts can stand for more objects than memory holds. */
    if (!ct_allocate(session->run, sizeof(PyListObject)) || Py_EnterRecursiveCall(" in a value"))
        return NULL;
    bool is_in_jinja = session->jinja && session->jinja->rules;
    PyObject *container = (is_in_jinja ? py_hand_over : container_object)(session, value);
    Py_LeaveRecursiveCall();
    return container;
}

PyObject *py_result(Session *session, ct_value value) {
    Decoded decoded[DECODED_COUNT] = {0};
    session->decoded = decoded;
    PyObject *result = py_object(session, value);
    session->decoded = NULL;
    for (size_t i = 0; i < DECODED_COUNT; i++)
        Py_XDECREF(decoded[i].string);
    return result;
}
