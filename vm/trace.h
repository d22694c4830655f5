/* The copies of programs that run while spans are on. */
#ifndef CT_VM_TRACE_H
#define CT_VM_TRACE_H

#include "cantrip_tools.h"
#include "vm/program.h"

/* A program whose string constants are marked as the template's own. */
typedef struct TracedProgram {
    Program program;
    uint32_t *sites; /* for each instruction; 0 until it has run */
} TracedProgram;

/* The program in one of the values of `run->traced`. */
static inline const TracedProgram *traced_program_in(ct_value value) {
    return (const TracedProgram *)value.as.object;
}

#endif
