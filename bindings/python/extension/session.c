/* Runs: their reuse, and their failures as exceptions. */
#include "bindings/python/extension/jinja/jinja.h"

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
bool py_has_stack(void) {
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
    Session *session = py_session_of(run);
    if (session->thread && !is_time_for_signals(session))
        return false;
    Entry entry = py_enter(run);
    bool is_interrupted = PyErr_CheckSignals() < 0 && ct_failed(py_fail(session));
    /* It may be called inside another callback, whose values `py_leave` would settle too early. */
    if (entry.relocked)
        py_unlock(session);
    return is_interrupted;
}

static Session *new_session(Engine *engine) {
    Session *session = PyMem_Calloc(1, sizeof *session + (engine->is_jinja ? sizeof(Jinja) : 0));
    if (!session || !(session->run = ct_run_new(engine->engine))) {
        PyMem_Free(session);
        PyErr_NoMemory();
        return NULL;
    }
    session->keeper = py_keeper;
    session->engine = engine;
    session->jinja = engine->is_jinja ? (Jinja *)(session + 1) : NULL;
    ct_set_keeper(session->run, &session->keeper);
    *ct_run_limits(session->run) = engine->limits;
    return session;
}

static unsigned forks;

void py_note_fork(void) {
    forks++;
}

static void seed_after_fork(Session *session) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    uint64_t nanoseconds = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    ct_seed_random(session->run, nanoseconds ^ (uint64_t)getpid() << 40);
    session->forks = forks;
}

Session *py_acquire(Engine *engine) {
    if (!py_has_stack())
        return NULL;
    Session *session = engine->idle;
    if (session)
        engine->idle = session->next_idle;
    else if (!(session = new_session(engine)))
        return NULL;
    if (session->forks != forks)
        seed_after_fork(session);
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
    PyObject *make = session->jinja ? py_support.make_error : py_hooks.make_error;
    PyObject *exception = fields ? PyObject_CallObject(make, fields) : NULL;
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
    if (session->handed)
        py_settle(session);
    if (session->jinja)
        py_end_jinja(session);
    ct_run_reset(session->run);
    Py_CLEAR(session->exception);
    for (int i = 0; session->has_bookmarked && i < CT_BOOKMARKS; i++)
        Py_CLEAR(session->bookmarked[i]);
    session->has_bookmarked = false;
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
    PyMem_Free(session);
}

void py_retire(Session *session) {
    Engine *engine = session->engine;
    if (engine->idle && engine->idle->next_idle) {
        py_free_session(session);
        return;
    }
    let_go(session);
    ct_unconfigure(session->run);
    session->host = (ct_host){0};
    session->next_signal_check = 0;
    session->next_idle = engine->idle;
    engine->idle = session;
}

void py_free_idle_sessions(Engine *engine) {
    for (Session *session; (session = engine->idle); py_free_session(session))
        engine->idle = session->next_idle;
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
