/* cantrip._core. */
#include "bindings/python/extension/binding.h"

Hooks py_hooks;

static bool import_hook(const char *module, const char *name, PyObject **hook) {
    PyObject *found = PyImport_ImportModule(module);
    *hook = found ? PyObject_GetAttrString(found, name) : NULL;
    Py_XDECREF(found);
    return *hook != NULL;
}

static bool import_hooks(void) {
    const struct {
        const char *name;
        PyObject **hook;
    } values[] = {
        {"UNDEFINED", &py_hooks.undefined}, {"Markup", &py_hooks.markup},
        {"Listed", &py_hooks.listed},       {"kind_of", &py_hooks.kind_of},
        {"scalar", &py_hooks.scalar},       {"attribute", &py_hooks.attribute},
        {"iterate", &py_hooks.iterate},     {"missing", &py_hooks.missing},

        {"mend", &py_hooks.mend},
    };
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (!import_hook("cantrip._values", values[i].name, values[i].hook))
            return false;
    return import_hook("builtins", "round", &py_hooks.round) &&
           import_hook("cantrip.errors", "make_error", &py_hooks.make_error) &&
           import_hook("cantrip.errors", "TemplateWarning", &py_hooks.template_warning) &&
           import_hook("cantrip.errors", "CommandError", &py_hooks.command_error);
}

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "cantrip._core", .m_size = -1,
                                     .m_methods = py_engine_functions};
    pthread_atfork(NULL, NULL, py_note_fork);
    PyObject *module = import_hooks() ? PyModule_Create(&definition) : NULL;
    if (module &&
        (PyModule_AddFunctions(module, py_agent_functions) < 0 ||
         PyModule_AddFunctions(module, py_chat_functions) < 0 ||
         PyModule_AddFunctions(module, py_store_functions) < 0 ||
         PyModule_AddFunctions(module, py_platform_functions) < 0 ||
         PyModule_AddIntConstant(module, "RENEWAL_MILLISECONDS", CT_RENEWAL_MILLISECONDS) < 0 ||
         PyModule_AddFunctions(module, py_jinja_functions) < 0 || !py_add_template_types(module) ||
         PyModule_AddStringConstant(module, "VERSION", ct_version()) < 0))
        Py_CLEAR(module);
    return module;
}
