#include "stdlib/library.h"

bool ct_add_tables(Registry *registry, const ct_allocator *allocator, const Table *const *tables) {
    for (; *tables; tables++)
        if (!ct_registry_add(registry, allocator, (*tables)->rows, (*tables)->count,
                             sizeof(ct_intrinsic), true))
            return false;
    return true;
}
