/* Engines, and what needs no state: compiling, bundles and `check`. */
#include "bindings/python/extension/binding.h"

int py_read_engine(PyObject *capsule, void *engine) {
    return (*(Engine **)engine = PyCapsule_GetPointer(capsule, "engine")) != NULL;
}

int py_read_template(PyObject *capsule, void *compiled) {
    return (*(ct_template **)compiled = PyCapsule_GetPointer(capsule, "template")) != NULL;
}

int py_read_options(PyObject *tuple, void *options) {
    int dialect, stage, strict, trims, strips, keeps_newline, escapes;
    unsigned hooks, given = 0;
    if (!PyArg_ParseTuple(tuple, "iipppppI|I", &dialect, &stage, &strict, &trims, &strips,
                          &keeps_newline, &escapes, &hooks, &given))
        return 0;
    *(ct_options *)options = (ct_options){.dialect = (ct_dialect)dialect,
                                          .stage = (ct_stage)stage,
                                          .strict = strict,
                                          .trim_blocks = trims,
                                          .lstrip_blocks = strips,
                                          .keep_trailing_newline = keeps_newline,
                                          .autoescape = escapes,
                                          .hooks = hooks,
                                          .given = given};
    return 1;
}

/* ---- Python's functions as intrinsics ---- */

static ct_value apply_function(ct_run *run, void *function, ct_value positional, ct_value named) {
    return py_apply(run, function, positional, named);
}

static ct_value give_global(ct_run *run, void *object, ct_value positional, ct_value named) {
    Entry entry = py_enter(run);
    return py_leave(entry, py_value(entry.session, object));
}

/* Each row is (role, name, function), and for a tool also its summary and its schema. */
static bool define_rows(Engine *engine, PyObject *rows) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(rows); i++) {
        ct_host_function *function = &engine->functions[i];
        int role;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(rows, i), "isO|zz", &role, &function->name,
                              &function->self, &function->summary, &function->schema))
            return false;
        function->role = (ct_role)role;
        function->apply = role == CT_ROLE_GLOBAL ? give_global : apply_function;
        if (!ct_define_function(engine->engine, function))
            return PyErr_NoMemory();
    }
    return true;
}

/* ---- Loaders: `find(name)` gives (source, label), with or without options, or None ---- */

static bool load_source(ct_run *run, void *find, const char *name, ct_source *source) {
    Entry entry = py_enter(run);
    PyObject *answer = PyObject_CallFunction(find, "s", name);
    ct_options *options = answer && PyTuple_Check(answer) && PyTuple_GET_SIZE(answer) > 2
                              ? ct_allocate(run, sizeof *options)
                              : NULL;
    if (options && !py_read_options(PyTuple_GET_ITEM(answer, 2), options))
        Py_CLEAR(answer);
    source->options = options;
    ct_value found = py_leave(entry, py_take(entry.session, answer));
    if (!ct_is_tuple(found))
        return false;
    source->text = ct_text_of(ct_item(run, found, ct_integer(0)));
    source->label = ct_to_cstring(run, ct_item(run, found, ct_integer(1)));
    return true;
}

static uint64_t source_version(ct_run *run, void *find, const char *name) {
    Entry entry = py_enter(run);
    PyObject *found = PyObject_CallFunction(find, "s", name);
    Py_hash_t hash = found ? PyObject_Hash(found) : -1;
    Py_XDECREF(found);
    py_leave(entry, hash == -1 ? py_fail(entry.session) : ct_none());
    return (uint64_t)hash;
}

static void set_sources(Session *session, PyObject *loader, ct_text bundle) {
    Engine *engine = session->engine;
    ct_run *run = session->run;
    if (PyList_Check(loader)) {
        ct_items folders = ct_items_of(run, py_value(session, loader));
        const char **paths = ct_allocate(run, (folders.count + 1) * sizeof *paths);
        for (size_t i = 0; paths && i < folders.count; i++)
            paths[i] = ct_to_cstring(run, folders.values[i]);
        if (!ct_has_failed(run) && (engine->folders = ct_folders_open(run, paths, folders.count)))
            engine->loader = ct_folders_loader(engine->folders);
    } else {
        engine->loader = (ct_loader){load_source, source_version, loader};
    }
    ct_set_loader(engine->engine, &engine->loader);
    if (bundle.bytes &&
        (engine->bundle = ct_bundle_open_bytes(run, "the bundle", bundle.bytes, bundle.length)))
        ct_set_bundle(engine->engine, engine->bundle);
}

/* ---- Engines ---- */

static void destroy_engine(PyObject *capsule) {
    Engine *engine = PyCapsule_GetPointer(capsule, "engine");
    py_free_idle_sessions(engine);
    ct_bundle_free(engine->bundle);
    ct_folders_free(engine->folders);
    ct_engine_free(engine->engine);
    PyMem_Free(engine);
    py_drop_owner(capsule);
}

static void set_limits(Session *session, PyObject *limits) {
    ct_value settings = ct_map(session->run);
    ct_set(session->run, settings, "limits", py_value(session, limits));
    ct_configure(session->run, settings);
    session->engine->limits = *ct_run_limits(session->run);
}

static bool read_default_limits(Engine *engine) {
    ct_run *run = ct_run_new(engine->engine);
    if (run)
        engine->limits = *ct_run_limits(run);
    ct_run_free(run);
    return run != NULL;
}

/* A setting is a keyword argument here, or a key of `limits`. */
static ct_setting_name name_setting(const char *setting) {
    static const char limits[] = "limits.";
    ct_setting_name name;
    if (strncmp(setting, limits, strlen(limits)) == 0)
        snprintf(name.text, sizeof name.text, "limits={\"%s\": …}", setting + strlen(limits));
    else if (strcmp(setting, "handler") == 0)
        snprintf(name.text, sizeof name.text, "Environment.spells");
    else if (strcmp(setting, "segments") == 0)
        snprintf(name.text, sizeof name.text, "ChatTemplate.segments");
    else if (strcmp(setting, "global") == 0)
        snprintf(name.text, sizeof name.text, "global_=");
    else
        snprintf(name.text, sizeof name.text, "%s=", setting);
    return name;
}

static PyObject *new_engine(PyObject *module, PyObject *args) {
    PyObject *rows, *loader, *limits;
    const char *bundle;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O!Oz#O!", &PyTuple_Type, &rows, &loader, &bundle, &size,
                          &PyDict_Type, &limits))
        return NULL;
    Engine *engine =
        PyMem_Calloc(1, sizeof *engine + (size_t)PyTuple_GET_SIZE(rows) * sizeof(ct_host_function));
    PyObject *capsule = py_capsule(engine, "engine", destroy_engine, NULL);
    if (!capsule || !(engine->engine = ct_engine_new(NULL)) || !ct_host_define(engine->engine) ||
        !read_default_limits(engine)) {
        Py_XDECREF(capsule);
        return PyErr_NoMemory();
    }
    ct_set_setting_namer(engine->engine, name_setting);
    Session *session = define_rows(engine, rows) ? py_acquire(engine) : NULL;
    if (session) {
        set_limits(session, limits);
        set_sources(session, loader, (ct_text){bundle, (size_t)size});
    }
    PyObject *result = session ? py_release(session, Py_NewRef(capsule)) : NULL;
    Py_DECREF(capsule);
    return result;
}

/* Has the library check an environment's settings, and gives the tuple for `py_read_options`. */
static PyObject *read_settings(PyObject *module, PyObject *args) {
    Engine *engine;
    PyObject *settings, *limits;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&OO", py_read_engine, &engine, &settings, &limits) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_run *run = session->run;
    ct_options options = {0};
    ct_value run_settings = ct_map(run);
    ct_set(run, run_settings, "limits", py_value(session, limits));
    ct_read_options(run, py_value(session, settings), &options);
    ct_configure(run, run_settings);
    *ct_run_limits(run) = engine->limits;
    return py_release(session, Py_BuildValue("iiiiiiiiI", options.dialect, options.stage,
                                             options.strict, options.trim_blocks,
                                             options.lstrip_blocks, options.keep_trailing_newline,
                                             options.autoescape, 0, options.given));
}

/* ---- Templates ---- */

static void destroy_template(PyObject *capsule) {
    ct_template_release(PyCapsule_GetPointer(capsule, "template"));
    py_drop_owner(capsule);
}

/* Without a source, the template is looked for by its name. */
static PyObject *compile(PyObject *module, PyObject *args) {
    Engine *engine;
    const char *name, *source, *key_file;
    Py_ssize_t size;
    ct_options options;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&sz#O&z", py_read_engine, &engine, &name, &source, &size,
                          py_read_options, &options, &key_file) ||
        !(session = py_acquire(engine)))
        return NULL;
    session->host = (ct_host){.key_file = key_file};
    ct_template *compiled = source ? ct_compile(session->run, name, source, (size_t)size, &options)
                                   : ct_get_template(session->run, name, &options);
    session->host = (ct_host){0};
    return py_release(
        session, py_capsule(compiled, "template", destroy_template, PyTuple_GET_ITEM(args, 0)));
}

/* Takes a mapping from names to templates, a label, and the key file for encrypted includes. */
static PyObject *pack(PyObject *module, PyObject *args) {
    Engine *engine;
    PyObject *named, *name, *capsule;
    const char *label, *key_file;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&O!zz", py_read_engine, &engine, &PyDict_Type, &named, &label,
                          &key_file) ||
        !(session = py_acquire(engine)))
        return NULL;
    session->host = (ct_host){.key_file = key_file};
    ct_packer *packer = ct_packer_new(session->run);
    bool is_added = packer != NULL;
    for (Py_ssize_t at = 0; is_added && PyDict_Next(named, &at, &name, &capsule);) {
        const char *text = PyUnicode_AsUTF8(name);
        ct_template *compiled;
        is_added = text && py_read_template(capsule, &compiled) &&
                   ct_packer_add(session->run, packer, text, compiled);
    }
    ct_text bytes = is_added ? ct_packer_finish(packer, label) : (ct_text){0};
    session->host = (ct_host){0};
    return py_release(session,
                      bytes.bytes ? PyBytes_FromStringAndSize(bytes.bytes, (Py_ssize_t)bytes.length)
                                  : NULL);
}

static PyObject *bundle_names(PyObject *module, PyObject *capsule) {
    Engine *engine;
    Session *session;
    if (!py_read_engine(capsule, &engine) || !(session = py_acquire(engine)))
        return NULL;
    return py_release(
        session, engine->bundle ? py_object(session, ct_bundle_names(session->run, engine->bundle))
                                : PyList_New(0));
}

static PyObject *check(PyObject *module, PyObject *args) {
    Engine *engine;
    const char *name, *text;
    Py_ssize_t size;
    ct_options options;
    PyObject *data, *state;
    Session *session;
    if (!PyArg_ParseTuple(args, "O&sz#O&OO", py_read_engine, &engine, &name, &text, &size,
                          py_read_options, &options, &data, &state) ||
        !(session = py_acquire(engine)))
        return NULL;
    ct_run *run = session->run;
    ct_source source = {.text = {text, (size_t)size}};
    if (!text && !engine->loader.load(run, engine->loader.data, name, &source)) {
        ct_fail_as(run, CT_ERROR_NOT_FOUND, "there is no source for a template named '%s'", name);
        return py_release(session, NULL);
    }
    return py_release(
        session, py_object(session, ct_check(run, name, source.text, &options,
                                             py_value(session, data), py_value(session, state))));
}

PyMethodDef py_engine_functions[] = {
    {"new_engine", new_engine, METH_VARARGS, NULL},
    {"read_settings", read_settings, METH_VARARGS, NULL},
    {"compile", compile, METH_VARARGS, NULL},
    {"pack", pack, METH_VARARGS, NULL},
    {"bundle_names", bundle_names, METH_O, NULL},
    {"check", check, METH_VARARGS, NULL},
    {0},
};
