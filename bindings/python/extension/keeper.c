/* The references that a run holds. Each goes with the values that point into its object, so a loop
 * over a generator keeps only its last few items alive. */
#include "bindings/python/extension/objects.h"

enum {
    DEEPEST_PARKED = 4
};

/* The bytes that a value may point to in an object, unless they are ASCII. */
static inline ct_text wide_text_in(PyObject *owner) {
    if (PyBytes_CheckExact(owner))
        return (ct_text){PyBytes_AS_STRING(owner), (size_t)PyBytes_GET_SIZE(owner)};
    if (!PyUnicode_Check(owner) || PyUnicode_IS_ASCII(owner))
        return (ct_text){0};
    const PyCompactUnicodeObject *string = (const PyCompactUnicodeObject *)owner;
    return (ct_text){string->utf8, (size_t)string->utf8_length};
}

/* A run remembers its place in a few strings, so those must stay where they are. */
static void keep_bookmarked(Session *session, PyObject *owner, unsigned bookmarks) {
    for (unsigned i = 0; bookmarks >> i; i++) {
        if (bookmarks >> i & 1) {
            Py_XSETREF(session->bookmarked[i], Py_NewRef(owner));
            session->has_bookmarked = true;
        }
    }
}

static void release(ct_run *run, const ct_hold *newest, const ct_hold *kept) {
    Entry entry = py_enter(run);
    entry.session->is_releasing = true;
    for (const ct_hold *hold = newest; hold != kept; hold = hold->older) {
        PyObject *object = hold->resource;
        ct_text text = wide_text_in(object);
        if (text.bytes)
            keep_bookmarked(entry.session, object, ct_bookmarks_in(run, text));
        Py_DECREF(object);
    }
    entry.session->is_releasing = false;
    if (entry.relocked)
        py_unlock(entry.session);
}

/* Whether the value would come back from Python just as it is. */
static bool survives(ct_run *run, ct_value value, int depth) {
    ct_type type = ct_type_of(value);
    if (type == CT_OBJECT)
        return py_original(value) != NULL;
    if (!ct_is_tuple(value))
        return type != CT_UNDEFINED && type <= CT_STRING;
    ct_items items = ct_items_of(run, value);
    bool all = depth < DEEPEST_PARKED && !py_is_group(run, value);
    for (size_t i = 0; all && i < items.count; i++)
        all = survives(run, items.values[i], depth + 1);
    return all;
}

static void *park(ct_run *run, ct_value item) {
    if (ct_has_changed_data(run) && !py_session_of(run)->jinja)
        return NULL; /* Python would get copies of what the render has changed */
    if (!survives(run, item, 0))
        return NULL;
    Entry entry = py_enter(run);
    PyObject *original = py_original(item);
    PyObject *object = original ? Py_NewRef(original) : py_operand(entry.session, item);
    py_leave(entry, object ? ct_none() : py_fail(entry.session));
    return object;
}

static ct_value unpark(ct_run *run, void *parked) {
    Entry entry = py_enter(run);
    return py_leave(entry, py_take(entry.session, parked));
}

int py_visit_holds(const Session *session, visitproc visit, void *arg) {
    /* A run without the lock may let go of some at any time, and its caller keeps it alive. */
    if (session->thread)
        return 0;
    for (const ct_hold *hold = ct_newest_hold(session->run); hold; hold = hold->older)
        Py_VISIT(hold->resource);
    return 0;
}

const ct_keeper py_keeper = {sizeof(ct_keeper), release, park, unpark};
