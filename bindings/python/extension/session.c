/* Runs: their reuse, the objects that they keep alive, and their failures as exceptions. */
#include "bindings/python/extension/binding.h"

/* A long loop holds the same objects again and again. From this many, repeats are dropped. */
enum {
    MANY_HELD = 1 << 16
};

/* The lowest address of this thread's stack. */
static uintptr_t find_stack(size_t *size) {
#ifdef __APPLE__
    *size = pthread_get_stacksize_np(pthread_self());
    return (uintptr_t)pthread_get_stackaddr_np(pthread_self()) - *size;
#else
    pthread_attr_t thread;
    void *lowest = NULL;
    *size = 0;
    if (pthread_getattr_np(pthread_self(), &thread) == 0) {
        pthread_attr_getstack(&thread, &lowest, size);
        pthread_attr_destroy(&thread);
    }
    return (uintptr_t)lowest;
#endif
}

/* A render that a callback starts is outside the limits of the one around it. */
static bool has_stack(void) {
    enum {
        NEEDED = 512 << 10
    };
    static _Thread_local uintptr_t floor;
    if (!floor) {
        size_t size;
        uintptr_t lowest = find_stack(&size);
        floor = lowest + (size / 2 < NEEDED ? size / 2 : NEEDED);
    }
    /* Far below the floor is another stack, such as a coroutine's. */
    if (floor - (uintptr_t)__builtin_frame_address(0) > NEEDED)
        return true;
    PyErr_SetString(PyExc_RecursionError, "renders are nested too deep");
    return false;
}

/* Taking the interpreter's lock may mean a wait for other threads, so a run that has let go of it
 * looks for signals only now and then, and a short one never does. */
static bool is_time_for_signals(Session *session) {
    const int64_t interval = 50;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    bool is_first = session->next_signal_check == 0;
    if (now < session->next_signal_check)
        return false;
    session->next_signal_check = now + interval;
    return !is_first;
}

bool py_is_interrupted(ct_run *run) {
    Session *session = (Session *)ct_run_setup(run)->host;
    if (session->thread && !is_time_for_signals(session))
        return false;
    Entry entry = py_enter(run);
    return ct_failed(py_leave(entry, PyErr_CheckSignals() < 0 ? py_fail(session) : ct_none()));
}

Session *py_acquire(Engine *engine) {
    if (!has_stack())
        return NULL;
    Session *session = engine->idle;
    if (session) {
        engine->idle = session->next_idle;
    } else {
        session = PyMem_Calloc(1, sizeof *session);
        if (!session || !(session->run = ct_run_new(engine->engine))) {
            PyMem_Free(session);
            PyErr_NoMemory();
            return NULL;
        }
        session->engine = engine;
        *ct_run_limits(session->run) = engine->limits;
    }
    *ct_run_setup(session->run) =
        (ct_setup){.host = &session->host, .is_interrupted = py_is_interrupted};
    return session;
}

static void raise_failure(Session *session) {
    if (session->exception) {
        PyErr_SetObject((PyObject *)Py_TYPE(session->exception), session->exception);
        /* Its traceback may lead back to this session, by a cycle that the collector cannot see. */
        Py_CLEAR(session->exception);
        return;
    }
    const ct_error *error = ct_last_error(session->run);
    PyObject *fields = Py_BuildValue("iyyIIy", (int)error->kind, error->message, error->name,
                                     error->line, error->column, error->report);
    PyObject *exception = !fields ? NULL
                          : session->engine->bridge
                              ? py_ask_bridge(session, "error", Py_NewRef(fields))
                              : PyObject_CallObject(py_hooks.make_error, fields);
    Py_XDECREF(fields);
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
}

PyObject *py_checked(Session *session, PyObject *result) {
    if (result && !session->exception && !ct_has_failed(session->run))
        return result;
    Py_XDECREF(result);
    if (!PyErr_Occurred())
        raise_failure(session);
    return NULL;
}

static void let_go(Session *session) {
    if (session->engine->bridge)
        py_end_loans(session);
    ct_run_reset(session->run);
    Py_CLEAR(session->exception);
    while (session->held_count)
        Py_DECREF(session->held[--session->held_count]);
}

PyObject *py_release(Session *session, PyObject *result) {
    result = py_checked(session, result);
    let_go(session);
    session->next_idle = session->engine->idle;
    session->engine->idle = session;
    return result;
}

void py_free_session(Session *session) {
    let_go(session);
    ct_run_free(session->run);
    PyMem_Free(session->held);
    PyMem_Free(session);
}

ct_value py_fail(Session *session) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    if (!type)
        return ct_fail(session->run, "a value could not be passed to Python");
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    PyObject *reason =
        PyErr_GivenExceptionMatches(type, py_hooks.command_error) ? PyObject_Str(exception) : NULL;
    const char *message = reason ? PyUnicode_AsUTF8(reason) : NULL;
    PyErr_Clear();
    if (message)
        ct_fail(session->run, "%s", message);
    else if (!session->exception)
        session->exception = Py_NewRef(exception);
    Py_XDECREF(reason);
    Py_XDECREF(traceback);
    Py_DECREF(exception);
    Py_DECREF(type);
    /* A reply goes on after an ordinary failure, but not after this kind. */
    return ct_fail_as(session->run, CT_ERROR_CANCELLED, "Python raised an exception");
}

static int by_address(const void *left, const void *right) {
    uintptr_t first = (uintptr_t) * (PyObject *const *)left,
              second = (uintptr_t) * (PyObject *const *)right;
    return (first > second) - (first < second);
}

static void drop_repeats(Session *session) {
    qsort(session->held, session->held_count, sizeof(PyObject *), by_address);
    size_t kept = 1;
    for (size_t i = 1; i < session->held_count; i++) {
        if (session->held[i] == session->held[kept - 1])
            Py_DECREF(session->held[i]);
        else
            session->held[kept++] = session->held[i];
    }
    session->held_count = kept;
}

bool py_make_room(Session *session) {
    if (session->held_count >= MANY_HELD)
        drop_repeats(session);
    if (session->held_count < session->held_capacity / 2)
        return true;
    size_t capacity = session->held_capacity * 2 + 64;
    uint64_t limit = session->engine->limits.memory;
    /* No object is smaller than this, so an endless iterator meets the limit on memory. */
    if (session->held_count * 32 > limit)
        return !ct_failed(ct_fail_limit(session->run, "the objects read pass", limit, "memory"));
    PyObject **held = PyMem_Realloc(session->held, capacity * sizeof(PyObject *));
    if (!held)
        return !ct_failed(ct_fail_as(session->run, CT_ERROR_MEMORY, "out of memory"));
    session->held = held;
    session->held_capacity = capacity;
    return true;
}

PyObject *py_capsule(void *handle, const char *name, PyCapsule_Destructor destroy,
                     PyObject *owner) {
    PyObject *capsule = handle ? PyCapsule_New(handle, name, destroy) : NULL;
    if (capsule)
        PyCapsule_SetContext(capsule, Py_XNewRef(owner));
    return capsule;
}

void py_drop_owner(PyObject *capsule) {
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}
