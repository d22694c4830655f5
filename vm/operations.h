/* What instructions do beyond their commonest case, kept out of the interpreter's loop. */
#ifndef CT_VM_OPERATIONS_H
#define CT_VM_OPERATIONS_H

#include "vm/frame.h"

ct_value ct_build_list(ct_run *run, const Frame *frame, const OperandList *items, Flavor flavor);
ct_value ct_build_map(ct_run *run, const Frame *frame, const OperandList *pairs);
/* `+` and `~` on all the operands. */
ct_value ct_sum(ct_run *run, const Frame *frame, const OperandList *operands);
ct_value ct_join_operands(ct_run *run, const Frame *frame, const Instruction *concatenate);
/* Prints any value. */
bool ct_print(ct_run *run, const Frame *frame, const Instruction *at, ct_value value);
bool ct_set_attribute(ct_run *run, ct_value target, ct_value name, ct_value value);
ct_value ct_convert(ct_run *run, ct_value value, Conversion conversion);
/* Whether `position` is in the output, from `earliest` on. Only a damaged bundle's is not. */
bool ct_check_position(ct_run *run, ct_value position, size_t earliest);
/* Places the run's failure at an instruction, or notes that as a caller. */
void ct_locate_failure(ct_run *run, const Frame *frame, const Instruction *instruction);

#endif
