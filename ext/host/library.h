/* Shared libraries that are opened on first use, since each one that is linked slows every start.
 *
 * A library is a `feature` option, which ext/host/meson.build turns into a macro such as
 * CT_HAS_YAML if its headers are there. The macro is the soname of the library that those headers
 * are for. The code that needs it lists the functions that it calls:
 *
 *     #define YAML_FUNCTIONS(X) X(yaml_parser_initialize) X(yaml_parser_parse)
 *     CT_LIBRARY(Yaml, open_yaml, CT_HAS_YAML, YAML_FUNCTIONS)
 *
 *     Yaml yaml;
 *     if (open_yaml(run, &yaml))
 *         yaml.yaml_parser_initialize(&parser);
 *
 * The table is the caller's own, so threads share nothing but the system's loader. A library stays
 * loaded, and filling a table again takes microseconds. */
#ifndef CT_HOST_LIBRARY_H
#define CT_HOST_LIBRARY_H

#include "cantrip.h"

#define CT_LIBRARY_FIELD(name) __typeof__(name) *(name);
#define CT_LIBRARY_NAME(name) #name "\0"

/* Defines the type `Table`, and `bool opener(ct_run *, Table *)`. */
#define CT_LIBRARY(Table, opener, soname, FUNCTIONS)                            \
    typedef struct Table {                                                      \
        FUNCTIONS(CT_LIBRARY_FIELD)                                             \
    } Table; /* NOLINT(bugprone-macro-parentheses): it names a type */          \
    static inline bool opener(ct_run *run, struct Table *table) {               \
        return ct_open_library(run, soname, FUNCTIONS(CT_LIBRARY_NAME), table); \
    }

/* Fills `table` with a pointer for each of `names`, which end in a NUL each and then one more. */
bool ct_open_library(ct_run *run, const char *soname, const char *names, void *table);

/* For a build without a library's headers: fails with the Debian packages that have them. */
ct_value ct_fail_unbuilt(ct_run *run, const char *purpose, const char *packages);

#endif
