/* Python's objects as values. Nothing is copied: a template reads them in place.
 *
 * Strings, numbers, None, lists, tuples and dicts of exactly those types are read natively. Any
 * other object goes to records.c for cantrip.Environment, or to jinja/foreign.c for cantrip.jinja.
 * Both build their classes from the callbacks of protocols.c. */
#ifndef CT_PYTHON_OBJECTS_H
#define CT_PYTHON_OBJECTS_H

#include "bindings/python/extension/binding.h"

/* Names are too short for a call of memcmp to pay. The string must be compact and ASCII. */
static inline bool py_spells(PyObject *string, ct_text text) {
    const char *bytes = (const char *)((PyASCIIObject *)string + 1);
    size_t size = text.length;
    if ((size_t)PyUnicode_GET_LENGTH(string) != size)
        return false;
    if (size < 4)
        return size == 0 || (bytes[0] == text.bytes[0] && bytes[size / 2] == text.bytes[size / 2] &&
                             bytes[size - 1] == text.bytes[size - 1]);
    for (size_t at = 0; at + 4 < size; at += 4)
        if (memcmp(bytes + at, text.bytes + at, 4) != 0)
            return false;
    return memcmp(bytes + size - 4, text.bytes + size - 4, 4) == 0;
}

/* ---- objects.c, lists.c and dicts.c ---- */

extern const ct_class py_dict_class, py_list_class;

/* Takes over the reference, which goes when the value does. */
static inline ct_value py_wrap(Session *session, const ct_class *type, PyObject *object) {
    ct_value value = ct_held_object(session->run, type, object);
    if (ct_failed(value))
        Py_DECREF(object);
    return value;
}
/* These take a new reference, or NULL with an exception, and read a subclass as its base type. */
ct_value py_take_string(Session *session, PyObject *string);
ct_value py_take_integer(Session *session, PyObject *integer);
ct_value py_take_tuple(Session *session, PyObject *tuple);
ct_value py_take_entries(Session *session, PyObject *dict);

/* ---- keeper.c ---- */

extern const ct_keeper py_keeper;

/* ---- protocols.c ---- */

/* The object that a string is all of, if it is among so many of the run's newest holds; borrowed.
 */
PyObject *py_source_of(const Session *session, ct_value string, size_t holds);
/* These give new references, as `py_object` does. The first is quicker for a string that came from
 * Python just now, or that comes again and again. The second also interns a string. */
PyObject *py_operand(Session *session, ct_value value);
PyObject *py_name(Session *session, ct_value name);
/* `getattr`, but NULL without an exception where there is no such attribute. */
static inline PyObject *py_find_attribute(PyObject *owner, PyObject *name) {
    PyObject *found;
#if PY_VERSION_HEX >= 0x030d0000
    PyObject_GetOptionalAttr(owner, name, &found);
#else
    _PyObject_LookupAttr(owner, name, &found);
#endif
    return found;
}
/* `owner[key]`, but NULL without an exception where Jinja takes the item for missing. */
PyObject *py_find_item(PyObject *owner, PyObject *key);
/* Calls a function, with `first_count` objects before the template's arguments. */
PyObject *py_call(Session *session, PyObject *function, PyObject *const *first, size_t first_count,
                  const ct_arguments *arguments);
/* The arguments that a tuple and a mapping stand for. On failure there are none. */
ct_arguments py_spread(ct_run *run, ct_value positional, ct_value named);
/* Applies one of the operators that ct_class lists, or a comparison, or "slice" or "format". */
PyObject *py_operate(Session *session, const char *name, ct_items operands);

/* Callbacks for a ct_class whose `self` is one of Python's objects. */
int64_t py_length(ct_run *run, void *self);
ct_value py_entries(ct_run *run, void *self);
ct_value py_next(ct_run *run, void *self);
ct_value py_print(ct_run *run, void *self, bool quoted);
bool py_truth(ct_run *run, void *self);
uint64_t py_hash(ct_run *run, void *self);
bool py_contains(ct_run *run, void *self, ct_value item);

/* ---- records.c ---- */

ct_value py_take_record(Session *session, PyObject *object);
/* The object that such a value stands for, borrowed; NULL if it is another kind of value. */
PyObject *py_record_of(ct_value value);

#endif
