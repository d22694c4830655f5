/* The verifier. The VM checks the type of every value, and trusts only what is proved here:
 *
 * - each operand names something that exists, of the right kind;
 * - loops nest, and no jump enters or leaves one;
 * - a loop's body writes only its own registers, which are cleared when its memory goes back;
 * - only NEXT jumps backward, so every cycle spends steps. */
#include "vm/program.h"

typedef struct Verifier {
    const Program *program;
    const Function *function;
    const Instruction *code; /* the function's */
    int32_t *enclosing;      /* for each instruction, the LOOP that it is inside, or -1 */
    int64_t list_budget;     /* keeps lists that overlap from taking quadratic time */
    uint32_t registers, constants;
} Verifier;

static inline bool is_value(const Verifier *verifier, int32_t operand) {
    return (uint32_t)operand + verifier->constants < verifier->registers + verifier->constants;
}

static inline bool is_text(const Verifier *verifier, int32_t operand) {
    return (uint32_t)~operand < verifier->constants &&
           is_string(verifier->program->constants[operand]);
}

static inline bool is_link(const Verifier *verifier, int32_t operand, LinkKind first,
                           LinkKind last) {
    const Program *program = verifier->program;
    return (uint32_t)operand < program->header.counts[PART_LINKS] &&
           program->link_records[operand].kind >= first &&
           program->link_records[operand].kind <= last;
}

static bool is_list(Verifier *verifier, int64_t offset, bool all_text) {
    int64_t room = (int64_t)verifier->program->header.counts[PART_OPERANDS] - offset - 2;
    if (offset < 0 || room < 0)
        return false;
    const OperandList *list = operand_list(verifier->program, offset);
    int64_t values = (int64_t)list->count + list->named, total = values + list->named;
    if (list->count < 0 || list->named < 0 || total > room || (verifier->list_budget -= total) < 0)
        return false;
    for (int64_t i = 0; i < total; i++)
        if (i >= values || all_text ? !is_text(verifier, list->values[i])
                                    : !is_value(verifier, list->values[i]))
            return false;
    return true;
}

static inline bool is_target(const Verifier *verifier, int32_t loop, int32_t operand) {
    return (uint32_t)operand < verifier->registers &&
           (loop < 0 || operand > verifier->code[loop].a);
}

ALWAYS_INLINE bool check_operand(Verifier *verifier, int32_t loop, OperandKind kind,
                                 int32_t operand) {
    switch (kind) {
    case OPERAND_NONE:
        return operand == 0;
    case OPERAND_TARGET:
        return is_target(verifier, loop, operand);
    case OPERAND_VALUE:
        return is_value(verifier, operand);
    case OPERAND_TEXT:
        return is_text(verifier, operand);
    case OPERAND_LIST:
        return is_list(verifier, operand, false);
    case OPERAND_FILTER:
        return is_link(verifier, operand, LINK_FILTER, LINK_BUILTIN);
    case OPERAND_SPELL:
        return is_link(verifier, operand, LINK_SPELL, LINK_SPELL);
    case OPERAND_METHOD:
        return is_link(verifier, operand, LINK_METHOD, LINK_METHOD);
    case OPERAND_NAME:
        return is_link(verifier, operand, LINK_NAME, LINK_DATA);
    case OPERAND_CODE:
        return (uint32_t)operand < verifier->program->header.counts[PART_FUNCTIONS];
    default:
        return true;
    }
}

static bool is_closure(const Function *function) {
    return function->kind != FUNCTION_TEMPLATE && function->kind != FUNCTION_BLOCK;
}

static bool reaches_register(const Verifier *verifier, int32_t levels, int32_t slot) {
    const Function *function = verifier->function;
    /* Statements nest no deeper than a few thousand, and this bounds the walk. */
    if (levels < 1 || levels > UINT16_MAX)
        return false;
    for (; levels > 0 && is_closure(function); levels--)
        function = &verifier->program->functions[function->parent];
    return levels == 0 && (uint32_t)slot < function->registers;
}

static bool is_child(const Verifier *verifier, int32_t operand, bool is_filter) {
    const Function *functions = verifier->program->functions, *child = &functions[operand];
    return is_closure(child) && &functions[child->parent] == verifier->function &&
           (child->kind == FUNCTION_FILTER) == is_filter;
}

/* What one opcode needs beyond the kinds of its operands. */
ALWAYS_INLINE bool check_rule(const Verifier *verifier, int32_t loop, Opcode opcode,
                              const Instruction *at) {
    const Program *program = verifier->program;
    switch (opcode) {
    case OP_RETURN:
        return loop < 0;
    case OP_OUTER:
        return reaches_register(verifier, at->b, at->c);
    case OP_SLICE:
        return operand_list(program, at->c)->count == 3;
    case OP_MAP:
        return operand_list(program, at->b)->count % 2 == 0;
    case OP_UNPACK:
        return at->c >= 0 && (uint32_t)at->c <= verifier->registers - (uint32_t)at->a;
    case OP_SUM:
    case OP_CONCATENATE:
    case OP_PRINT_SUM:
        return operand_list(program, at->b)->count > 0;
    case OP_FILTER:
    case OP_METHOD:
    case OP_CALL:
        return operand_list(program, at->c)->count >=
               (at->opcode == OP_METHOD) + (at->mode & CALL_SPREAD ? 2 : 0);
    case OP_CLOSURE:
        return is_child(verifier, at->b, false);
    case OP_FILTER_ITEMS:
        return is_child(verifier, at->c, true);
    case OP_IF_COMPARE:
        return (uint32_t)at->c < COMPARISON_COUNT;
    case OP_LOOP:
        return at->mode != LOOP_RECURSIVE || verifier->function->kind == FUNCTION_LOOP;
    case OP_NEXT:
    case OP_NEXT_PAIR:
    case OP_END_LOOP:
    case OP_LOOP_FIELD:
    case OP_WHOLE_PASS:
        return loop >= 0;
    case OP_EXTENDS:
        return verifier->function->kind == FUNCTION_TEMPLATE;
    case OP_BLOCK:
        return program->functions[at->a].kind == FUNCTION_BLOCK;
    default:
        return true;
    }
}

/* The loop that is running once the instruction at `index` has run. */
static inline int32_t loop_after(const Verifier *verifier, int32_t index) {
    int32_t loop = verifier->enclosing[index];
    uint16_t opcode = verifier->code[index].opcode;
    if (opcode == OP_LOOP)
        return index;
    return opcode == OP_END_LOOP ? verifier->enclosing[loop] : loop;
}

/* Each opcode has a case of its own, in which its kinds of operand are constants. */
static inline bool check_instruction(Verifier *verifier, int32_t loop, const Instruction *at) {
    switch (at->opcode) {
#define X(name, first, second, third, fourth, modes)                                          \
    case OP_##name:                                                                           \
        return at->mode < (modes) && check_operand(verifier, loop, OPERAND_##first, at->a) && \
               check_operand(verifier, loop, OPERAND_##second, at->b) &&                      \
               check_operand(verifier, loop, OPERAND_##third, at->c) &&                       \
               check_rule(verifier, loop, OP_##name, at);
        OPCODES(X)
#undef X
    default:
        return false;
    }
}

static bool check_instructions(Verifier *verifier) {
    int32_t count = (int32_t)verifier->function->count, loop = -1;
    for (int32_t i = 0; i < count; loop = loop_after(verifier, i++)) {
        verifier->enclosing[i] = loop;
        if (!check_instruction(verifier, loop, &verifier->code[i]))
            return false;
    }
    return count > 0 && verifier->code[count - 1].opcode == OP_RETURN;
}

static bool check_jumps(const Verifier *verifier) {
    int32_t count = (int32_t)verifier->function->count;
    for (int32_t i = 0; i < count; i++) {
        const Instruction *at = &verifier->code[i];
        bool jumps = ct_opcodes[at->opcode].operands[3] == OPERAND_JUMP;
        if (!jumps && at->d == 0)
            continue;
        int64_t target = (int64_t)i + at->d;
        bool goes_back = at->opcode == OP_NEXT || at->opcode == OP_NEXT_PAIR;
        if (!jumps || goes_back != (at->d <= 0) || target < 0 || target >= count ||
            verifier->enclosing[target] != loop_after(verifier, i))
            return false;
    }
    return true;
}

static bool check_signature(Verifier *verifier, uint32_t index, uint32_t start) {
    const Program *program = verifier->program;
    const Function *function = &program->functions[index];
    if (function->kind >= FUNCTION_KINDS || (function->kind == FUNCTION_TEMPLATE) != (index == 0) ||
        (is_closure(function) ? function->parent >= index : function->parent != 0) ||
        function->start != start || function->count > program->header.counts[PART_CODE] - start ||
        /* Each register is some instruction's target or some list's name. */
        function->registers > program->section.length || !is_text(verifier, function->name) ||
        !is_list(verifier, function->parameters, true))
        return false;
    uint32_t given = (uint32_t)operand_list(program, function->parameters)->count +
                     (uint32_t)__builtin_popcount(function->flags & ~NAMES_CALLER);
    uint32_t fixed = function->kind == FUNCTION_LOOP ? 2 : function->kind == FUNCTION_FILTER;
    return given <= function->registers && fixed <= function->registers;
}

bool ct_verify(ct_run *run, const Program *program) {
    const uint32_t *counts = program->header.counts;
    Verifier verifier = {.program = program,
                         .list_budget = counts[PART_OPERANDS],
                         .constants = counts[PART_CONSTANTS]};
    if (counts[PART_FUNCTIONS] == 0 || counts[PART_PLACES] != counts[PART_CODE])
        return ct_fail_damaged(run, "a section lacks a part");
    for (uint32_t i = 0; i < counts[PART_LINKS]; i++)
        if (program->link_records[i].kind >= LINK_KINDS ||
            !is_text(&verifier, program->link_records[i].name))
            return ct_fail_damaged(run, "a link is not valid");
    uint32_t start = 0;
    for (uint32_t i = 0; i < counts[PART_FUNCTIONS]; start += program->functions[i++].count)
        if (!check_signature(&verifier, i, start))
            return ct_fail_damaged(run, "a function is not valid");
    if (start != counts[PART_CODE] ||
        !(verifier.enclosing = allocate_array(run, start, sizeof(int32_t))))
        return ct_fail_damaged(run, "there is code outside any function");
    for (uint32_t i = 0; i < counts[PART_FUNCTIONS]; i++) {
        verifier.function = &program->functions[i];
        verifier.code = program->code + verifier.function->start;
        verifier.registers = verifier.function->registers;
        if (!check_instructions(&verifier) || !check_jumps(&verifier))
            return ct_fail_damaged(run, "an instruction is not valid");
    }
    return true;
}
