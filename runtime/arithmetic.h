/* Python's operators, on 64-bit integers: an overflow is an error. */
#ifndef CT_RUNTIME_ARITHMETIC_H
#define CT_RUNTIME_ARITHMETIC_H

#include "runtime/value.h"

typedef enum Operator {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_FLOOR_DIVIDE,
    OPERATOR_MODULO,
    OPERATOR_POWER,
    OPERATOR_COUNT,
} Operator;

ct_value ct_operate(ct_run *run, Operator operator, ct_value left, ct_value right);
/* Unary minus, or unary plus. */
ct_value ct_apply_sign(ct_run *run, ct_value number, bool negate);
const char *ct_operator_name(Operator operator);

#endif
