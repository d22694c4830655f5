/* Changing case, for intrinsics that compare without it. */
#ifndef CT_STDLIB_STRING_CASE_H
#define CT_STDLIB_STRING_CASE_H

#include "stdlib/string/characters.h"

/* Python's str.lower. It gives the string itself when nothing changes. */
ct_value ct_lower(ct_run *run, ct_value string);

#endif
