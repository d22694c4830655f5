/* The standard host's spells and commands: each family adds its rows. */
#ifndef CT_HOST_INTRINSICS_H
#define CT_HOST_INTRINSICS_H

#include "cantrip_host.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* The five fields that every row has. */
#define ROW(KIND, NAME, PARAMETERS, FUNCTION, SUMMARY)                                  \
    .kind = (KIND), .name = (NAME), .parameters = (PARAMETERS), .function = (FUNCTION), \
    .summary = (SUMMARY)

/* A string value for a literal. */
#define TEXT(literal) ct_borrow("" literal, sizeof(literal) - 1, false)

/* Calls a method of strings that takes no arguments. */
ct_value ct_string_method(ct_run *run, const char *name, ct_value string);
/* The run's settings; never NULL. */
const ct_host *ct_host_of(ct_run *run);
/* A hash for naming a file after its source: the same in every run. */
uint64_t ct_fingerprint(ct_text text);

#endif
