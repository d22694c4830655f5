#include "ext/host/library.h"

#include <dlfcn.h>
#include <string.h>

bool ct_open_library(ct_run *run, const char *soname, const char *names, void *table) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE), *function = library;
    for (char *slot = table; function && *names; names += strlen(names) + 1) {
        function = dlsym(library, names);
        slot = mempcpy(slot, &function, sizeof function);
    }
    if (!function)
        ct_fail(run, "cannot load %s (%s); install the package that has it", soname, dlerror());
    if (library)
        dlclose(library);
    return function != NULL;
}

ct_value ct_fail_unbuilt(ct_run *run, const char *purpose, const char *packages) {
    return ct_fail(run, "Cantrip was built without %s; install %s, and build it again", purpose,
                   packages);
}
