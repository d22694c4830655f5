/* The parts of an Office file, and their names. */
#include <string.h>
#include <strings.h>

#include "ext/host/documents/docx.h"
#include "ext/host/documents/zip.h"

Part *ct_find_part(const Package *package, const char *name) {
    for (size_t i = 0; i < package->count; i++)
        if (strcasecmp(package->parts[i].name, name) == 0)
            return &package->parts[i];
    return NULL;
}

bool ct_add_part(ct_run *run, Package *package, const char *name, ct_text content) {
    if (!name || !content.bytes)
        return false;
    if (package->count >= package->capacity) {
        size_t capacity = 2 * package->count + 16;
        Part *grown = ct_allocate(run, capacity * sizeof *grown);
        if (!grown)
            return false;
        if (package->count)
            memcpy(grown, package->parts, package->count * sizeof *grown);
        *package = (Package){grown, package->count, capacity};
    }
    package->parts[package->count++] = (Part){name, content};
    return true;
}

bool ct_has_extension(const char *name, const char *extensions) {
    const char *extension = strrchr(name, '.');
    const char *found = extension ? strcasestr(extensions, extension) : NULL;
    for (; found; found = strcasestr(found + 1, extension))
        if (strcspn(found, " ") == strlen(extension))
            return true;
    return false;
}

bool ct_is_docx(const char *name) {
    return ct_has_extension(name, ".docx");
}
