/* Python's int() and float(). They give undefined for a value that has no such meaning, and fail
 * the run for one that is undefined or out of range. */
#ifndef CT_STDLIB_STRING_PARSE_H
#define CT_STDLIB_STRING_PARSE_H

#include "runtime/run.h"

/* `base` is for a string: from 2 to 36, or 0 to go by its prefix. */
ct_value ct_read_integer(ct_run *run, ct_value value, int64_t base);
ct_value ct_read_real(ct_run *run, ct_value value);

#endif
