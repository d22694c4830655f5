/* The standard library: every file of intrinsics ends in a table of rows. */
#ifndef CT_STDLIB_LIBRARY_H
#define CT_STDLIB_LIBRARY_H

#include "runtime/intrinsic.h"

typedef struct Table {
    const ct_intrinsic *rows;
    size_t count;
} Table;

/* The five fields that every row has. Name any others after it: `{ROW(...), .mutates = true}`. */
#define ROW(KIND, NAME, PARAMETERS, FUNCTION, SUMMARY)                                  \
    .kind = (KIND), .name = (NAME), .parameters = (PARAMETERS), .function = (FUNCTION), \
    .summary = (SUMMARY)
#define IN_DIALECT(dialect) (1U << (dialect))
#define DEFINE_TABLE(name, rows) const Table name = {rows, COUNT_OF(rows)}

/* Each ends with NULL. */
extern const Table *const ct_string_tables[], *const ct_jinja_tables[];

bool ct_add_tables(Registry *registry, const ct_allocator *allocator, const Table *const *tables);

#endif
