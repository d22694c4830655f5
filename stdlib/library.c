#include "stdlib/library.h"

/* The tables of each family are listed beside it. */
static const Table *const *const families[] = {ct_string_tables,  ct_jinja_tables,
                                               ct_agent_tables,   ct_spell_tables,
                                               ct_command_tables, ct_file_tool_tables};

bool ct_add_standard_library(Registry *registry, const ct_allocator *allocator) {
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const Table *const *table = families[i]; *table; table++)
            if (!ct_registry_add(registry, allocator, (*table)->rows, (*table)->count, true))
                return false;
    return true;
}
