/* cantrip._core. */
#include "python/extension/binding.h"

Hooks py_hooks;

static bool import_hook(const char *module, const char *name, PyObject **hook) {
    PyObject *found = PyImport_ImportModule(module);
    *hook = found ? PyObject_GetAttrString(found, name) : NULL;
    Py_XDECREF(found);
    return *hook != NULL;
}

static bool import_hooks(void) {
    return import_hook("cantrip._values", "UNDEFINED", &py_hooks.undefined) &&
           import_hook("cantrip._values", "Markup", &py_hooks.markup) &&
           import_hook("cantrip._values", "Listed", &py_hooks.listed) &&
           import_hook("cantrip._values", "kind_of", &py_hooks.kind_of) &&
           import_hook("cantrip._values", "scalar", &py_hooks.scalar) &&
           import_hook("cantrip._values", "attribute", &py_hooks.attribute) &&
           import_hook("cantrip.errors", "make_error", &py_hooks.make_error) &&
           import_hook("cantrip.errors", "CommandError", &py_hooks.command_error);
}

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "cantrip._core", .m_size = -1,
                                     .m_methods = py_engine_functions};
    PyObject *module = import_hooks() ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddFunctions(module, py_agent_functions) < 0 ||
                   PyModule_AddFunctions(module, py_chat_functions) < 0 ||
                   PyModule_AddObject(module, "render", py_render_method()) < 0 ||
                   PyModule_AddStringConstant(module, "VERSION", ct_version()) < 0))
        Py_CLEAR(module);
    return module;
}
