/* What a template gets for attributes, items, names and other templates. */
#include "bindings/python/extension/jinja/jinja.h"

#include <frameobject.h> /* before 3.11, Python.h leaves out PyFrame_Check */

PyObject *py_rules_of(const Session *session, const ct_template *compiled) {
    const Jinja *jinja = session->jinja;
    if (!jinja->included || compiled == jinja->compiled)
        return jinja->rules;
    PyObject *address = PyLong_FromVoidPtr((void *)compiled);
    PyObject *loaded = address ? PyDict_GetItem(jinja->included, address) : NULL;
    Py_XDECREF(address);
    return loaded ? PyTuple_GET_ITEM(loaded, LOADED_RULES) : jinja->rules;
}

PyObject *py_running_rules(const Session *session) {
    return session->jinja->included ? py_rules_of(session, ct_running_context(session->run).running)
                                    : session->jinja->rules;
}

PyObject *py_rule(const Session *session, Rule rule) {
    return PyTuple_GET_ITEM(py_running_rules(session), rule);
}

/* ---- Undefined values ---- */

/* Calls the environment's class with keywords, and takes over their dict. */
static PyObject *make_undefined(Session *session, PyObject *keywords) {
    PyObject *made =
        keywords ? PyObject_VectorcallDict(py_rule(session, RULE_UNDEFINED), NULL, 0, keywords)
                 : NULL;
    Py_XDECREF(keywords);
    return made;
}

PyObject *py_undefined_object(Session *session, ct_value undefined) {
    ct_text text = ct_text_of(undefined);
    PyObject *words = text.length ? py_text(text) : Py_NewRef(Py_None);
    switch (ct_undefined_kind_of(undefined)) {
    case CT_UNDEFINED_NAME:
        return make_undefined(session, Py_BuildValue("{sN}", "name", words));
    case CT_UNDEFINED_REASON:
        return PY_CAUSE(session, "because", "N", words);
    case CT_UNDEFINED_PARAMETER:
        return PY_CAUSE(session, "missing_argument", "N", words);
    default:
        return PY_SUPPORT("Undefined", "N", words);
    }
}

ct_value py_as_undefined(ct_run *run, ct_value value) {
    Session *session = py_session_of(run);
    if (ct_type_of(value) != CT_UNDEFINED || !py_has_trait(session, TRAIT_OWN_UNDEFINED))
        return value;
    return py_take(session, py_undefined_object(session, value));
}

/* ---- Attributes and items ---- */

/* Python's own `str.format` would follow any attribute that its fields name. */
static bool may_be_format(PyObject *value) {
    if (PyCFunction_CheckExact(value))
        return strncmp(((PyCFunctionObject *)value)->m_ml->ml_name, "format", 6) == 0;
    if (PyMethod_Check(value))
        value = PyMethod_GET_FUNCTION(value);
    if (!PyFunction_Check(value))
        return Py_IS_TYPE(value, &PyMethodDescr_Type);
    PyObject *name = ((PyFunctionObject *)value)->func_name;
    return PyUnicode_IS_COMPACT_ASCII(name) && (py_spells(name, (ct_text){"format", 6}) ||
                                                py_spells(name, (ct_text){"format_map", 10}));
}

/* False for nearly every attribute, which then needs no call of `Environment._guard`. */
static bool needs_guard(const Session *session, PyObject *owner, PyObject *name, PyObject *value) {
    if (may_be_format(value) || PyFrame_Check(owner) || PyCode_Check(owner) ||
        PyTraceBack_Check(owner))
        return true;
    Py_ssize_t length = PyUnicode_GET_LENGTH(name);
    bool is_private = length > 0 && PyUnicode_READ_CHAR(name, 0) == '_';
    if (!py_has_trait(session, TRAIT_SANDBOXED))
        return is_private && length > 1 && PyUnicode_READ_CHAR(name, 1) == '_';
    return is_private ||
           PySet_Contains(PyTuple_GET_ITEM(session->jinja->rules, RULE_GUARDED_NAMES), name) != 0;
}

/* NULL without an exception if there is none. */
static inline PyObject *find_attribute(Session *session, PyObject *owner, PyObject *name) {
    PyObject *value = py_find_attribute(owner, name);
    if (!value || !needs_guard(session, owner, name, value))
        return value;
    return PyObject_CallMethod(py_rule(session, RULE_ENVIRONMENT), "_guard", "OON", owner, name,
                               value);
}

static PyObject *find_attribute_by_key(Session *session, PyObject *owner, PyObject *key) {
    PyObject *name = PyUnicode_Check(key) ? PyObject_Str(key) : NULL;
    PyObject *value = name ? find_attribute(session, owner, name) : NULL;
    Py_XDECREF(name);
    return value;
}

/* Jinja2's `Environment.getattr` and `getitem`; NULL without an exception for what is missing. */
static inline PyObject *reach(Session *session, PyObject *owner, PyObject *key, ct_access how) {
    if (how == CT_ACCESS_ITEM)
        return PyObject_GetItem(owner, key);
    if (how == CT_ACCESS_SUBSCRIPT) {
        PyObject *item = py_find_item(owner, key);
        return item || PyErr_Occurred() ? item : find_attribute_by_key(session, owner, key);
    }
    PyObject *value = find_attribute(session, owner, key);
    if (value || how == CT_ACCESS_ATTRIBUTE || PyErr_Occurred())
        return value;
    return py_find_item(owner, key);
}

/* The same by the environment's own methods. */
static PyObject *reach_by_environment(Session *session, PyObject *owner, PyObject *key,
                                      ct_access how) {
    PyObject *environment = py_rule(session, RULE_ENVIRONMENT);
    if (how == CT_ACCESS_ITEM)
        return PyObject_GetItem(owner, key);
    if (how == CT_ACCESS_ATTRIBUTE)
        return PY_SUPPORT("attribute_alone", "OOO", environment, owner, key);
    return PyObject_CallMethodObjArgs(
        environment, how == CT_ACCESS_MEMBER ? py_support.getattr : py_support.getitem, owner, key,
        NULL);
}

static ct_value access_member(ct_run *run, ct_value subject, ct_value name, ct_access how) {
    Entry entry = py_enter(run);
    Session *session = entry.session;
    PyObject *owner = py_operand(session, subject), *found = NULL;
    PyObject *key = owner ? py_name(session, name) : NULL;
    if (key && py_has_trait(session, TRAIT_GUARDS_ACCESS))
        found = reach_by_environment(session, owner, key, how);
    else if (key)
        found = reach(session, owner, key, how);
    bool is_missing = !found && key && !PyErr_Occurred();
    if (is_missing && py_has_trait(session, TRAIT_OWN_UNDEFINED)) {
        found = make_undefined(
            session, Py_BuildValue("{sOsN}", "obj", owner, "name", py_operand(session, name)));
        is_missing = false;
    }
    Py_XDECREF(owner);
    Py_XDECREF(key);
    return py_leave(entry, is_missing ? ct_undefined() : py_take_awaited(session, found));
}

/* Whether Python's type for a native value may have a member that the engine has not given. */
static bool python_may_have(Session *session, ct_value owner, ct_value key, ct_value missing) {
    if (ct_type_of(key) != CT_STRING)
        return ct_foreign_self(key) && !ct_is_mapping(owner);
    bool is_dict = ct_is_mapping(owner);
    /* A key that a dict lacks is by far the commonest case. */
    if (is_dict && ct_text_of(missing).length > 0 && key.as.bytes[0] != '_')
        return false;
    PyObject *name = py_operand(session, key);
    int found =
        name ? PySet_Contains(is_dict ? py_support.dict_names : py_support.other_names, name) : -1;
    Py_XDECREF(name);
    if (found < 0)
        py_fail(session);
    return found > 0;
}

/* For an object of the engine's, such as a loop. */
static ct_value missing_member(ct_run *run, ct_value owner, ct_value key) {
    Entry entry = py_enter(run);
    PyObject *undefined = PY_CAUSE(entry.session, "missing_member", "sN", ct_type_name(owner),
                                   py_operand(entry.session, key));
    return py_leave(entry, py_take(entry.session, undefined));
}

static ct_value fall_back(ct_run *run, ct_value owner, ct_value key, ct_access how,
                          ct_value missing) {
    Session *session = py_session_of(run);
    if (ct_type_of(owner) > CT_LIST && !ct_is_list(owner) && !ct_is_mapping(owner) &&
        !ct_is_given(ct_viewed_mapping(owner)))
        return py_has_trait(session, TRAIT_OWN_UNDEFINED) ? missing_member(run, owner, key)
                                                          : missing;
    if (!py_has_trait(session, TRAIT_OWN_UNDEFINED) &&
        !python_may_have(session, owner, key, missing))
        return ct_has_failed(run) ? ct_bare(CT_FAILED) : missing;
    ct_value found = access_member(run, owner, key, how);
    return ct_type_of(found) == CT_UNDEFINED ? missing : found;
}

/* ---- Keys ---- */

static uint64_t hash_key(ct_run *run, ct_value key) {
    Entry entry = py_enter(run);
    PyObject *object = py_operand(entry.session, key);
    Py_hash_t hash = object ? PyObject_Hash(object) : -1;
    Py_XDECREF(object);
    py_leave(entry, hash == -1 ? py_fail(entry.session) : ct_none());
    return (uint64_t)hash;
}

static bool is_keyed_as(const PyTypeObject *type, const PyTypeObject *base) {
    return type->tp_hash == base->tp_hash && type->tp_richcompare == base->tp_richcompare;
}

static ct_value plain_key(ct_run *run, ct_value key) {
    const PyTypeObject *type = Py_TYPE(ct_foreign_self(key));
    bool is_plain = is_keyed_as(type, &PyUnicode_Type) || is_keyed_as(type, &PyLong_Type);
    return is_plain ? py_plain(run, key) : ct_undefined();
}

/* ---- Globals ---- */

/* NULL without an exception if there is none. */
static PyObject *find_global(PyObject *rules, PyObject *name) {
    PyObject *mappings = PyTuple_GET_ITEM(rules, RULE_GLOBALS), *found = NULL;
    for (Py_ssize_t i = 0; !found && i < PyList_GET_SIZE(mappings); i++) {
        PyObject *mapping = Py_NewRef(PyList_GET_ITEM(mappings, i));
        if (PyDict_CheckExact(mapping))
            found = Py_XNewRef(PyDict_GetItemWithError(mapping, name));
        else if (PySequence_Contains(mapping, name) > 0)
            found = PyObject_GetItem(mapping, name);
        Py_DECREF(mapping);
        if (!found && PyErr_Occurred())
            break;
    }
    return found;
}

/* A template sees the globals of the one that was rendered, and then its own. */
static ct_value global(ct_run *run, ct_value name) {
    Session *session = py_session_of(run);
    PyObject *key = py_name(session, name);
    PyObject *found = key ? find_global(session->jinja->rules, key) : NULL;
    if (!found && session->jinja->included && !PyErr_Occurred())
        found = find_global(py_rules_of(session, ct_running_context(run).running), key);
    Py_XDECREF(key);
    if (found || PyErr_Occurred())
        return py_take(session, found);
    return py_as_undefined(run, ct_undefined_name(name));
}

/* ---- Other templates ---- */

static bool remember(PyObject **dict, PyObject *key, PyObject *value) {
    return key && (*dict || (*dict = PyDict_New())) && PyDict_SetItem(*dict, key, value) == 0;
}

/* The template's `_loaded`, or None. The environment is asked once in a render for each name. */
static PyObject *find_loaded(Session *session, PyObject *name, ct_wanted wanted) {
    Jinja *jinja = session->jinja;
    PyObject *asker = py_rules_of(session, ct_running_context(session->run).running);
    bool is_known = PyUnicode_CheckExact(name) && !jinja->module;
    PyObject *key = is_known ? PyTuple_Pack(2, PyTuple_GET_ITEM(asker, RULE_NAME), name) : NULL;
    PyObject *loaded = key && jinja->found ? Py_XNewRef(PyDict_GetItem(jinja->found, key)) : NULL;
    if (!loaded && (key || !is_known)) {
        loaded = PyObject_CallFunction(py_support.find_template, "OOi", asker, name, (int)wanted);
        if (loaded && loaded != Py_None && key && !remember(&jinja->found, key, loaded))
            Py_CLEAR(loaded);
    }
    Py_XDECREF(key);
    return loaded;
}

static const ct_template *find_template(ct_run *run, ct_value name, ct_wanted wanted) {
    Entry entry = py_enter(run);
    Session *session = entry.session;
    PyObject *object = py_operand(session, name);
    PyObject *loaded = object ? find_loaded(session, object, wanted) : NULL, *address = NULL;
    ct_template *compiled = NULL;
    bool succeeded = loaded == Py_None;
    if (loaded && loaded != Py_None &&
        py_read_template(PyTuple_GET_ITEM(loaded, LOADED_HANDLE), &compiled))
        succeeded =
            remember(&session->jinja->included, address = PyLong_FromVoidPtr(compiled), loaded);
    Py_XDECREF(address);
    Py_XDECREF(loaded);
    Py_XDECREF(object);
    py_leave(entry, succeeded ? ct_none() : py_fail(session));
    return succeeded ? compiled : NULL;
}

/* ---- A render's start and end ---- */

void py_begin_jinja(Session *session, const ct_template *compiled, PyObject *rules) {
    Jinja *jinja = session->jinja;
    unsigned traits = (unsigned)PyLong_AsLong(PyTuple_GET_ITEM(rules, RULE_TRAITS));
    session->has_copied_string = false;
    jinja->compiled = compiled;
    jinja->rules = rules;
    jinja->traits = traits;
    jinja->language = (ct_language){sizeof(ct_language),
                                    access_member,
                                    fall_back,
                                    global,
                                    py_as_undefined,
                                    find_template,
                                    hash_key,
                                    plain_key,
                                    .is_strict = traits & TRAIT_STRICT,
                                    .is_sandboxed = traits & TRAIT_SANDBOXED,
                                    .guards_access = traits & TRAIT_GUARDS_ACCESS,
                                    .forbids_changes = traits & TRAIT_IMMUTABLE,
                                    .trims_full_lines = py_support.trims_full_lines == Py_True};
    ct_set_language(session->run, &jinja->language);
}

void py_end_jinja(Session *session) {
    Jinja *jinja = session->jinja;
    if (jinja->loans)
        py_end_loans(session);
    ct_set_language(session->run, NULL);
    jinja->module = jinja->rules = NULL;
    Py_CLEAR(jinja->user);
    Py_CLEAR(jinja->context.object);
    Py_CLEAR(jinja->found);
    Py_CLEAR(jinja->included);
}
