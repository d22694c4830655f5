/* The bytecode as text. */
#include "runtime/print.h"
#include "runtime/text.h"
#include "vm/program.h"

enum {
    LONGEST_SHOWN = 40
};

static void write_operand_value(ct_run *run, const Program *program, int32_t operand) {
    if (operand >= 0) {
        ct_write_format(run, "r%d", operand);
        return;
    }
    ct_value constant = program->constants[operand];
    const char *cut = is_string(constant) ? string_at(run, constant, LONGEST_SHOWN) : NULL;
    ct_write_repr(run, cut ? substring(constant, constant.as.bytes, cut) : constant);
    if (cut && cut < end_of(constant))
        write_text(run, "...");
}

static void write_list(ct_run *run, const Program *program, const OperandList *list) {
    write_byte(run, '(');
    for (int32_t i = 0; i < list->count + list->named; i++) {
        write_text(run, i ? ", " : "");
        if (i >= list->count)
            ct_write_format(
                run, "%.*s=", STRING_ARGS(program->constants[list->values[i + list->named]]));
        write_operand_value(run, program, list->values[i]);
    }
    write_byte(run, ')');
}

static void write_operand(ct_run *run, const Program *program, OperandKind kind, int32_t operand,
                          uint32_t index) {
    switch (kind) {
    case OPERAND_NUMBER:
        ct_write_format(run, "%d", operand);
        break;
    case OPERAND_LIST:
        write_list(run, program, operand_list(program, operand));
        break;
    case OPERAND_FILTER:
    case OPERAND_SPELL:
    case OPERAND_METHOD:
    case OPERAND_NAME:
        write_string(run, program->links[operand].name);
        break;
    case OPERAND_CODE:
        ct_write_format(run, "f%d", operand);
        break;
    case OPERAND_JUMP:
        ct_write_format(run, "-> %u", index + (uint32_t)operand);
        break;
    default:
        write_operand_value(run, program, operand);
    }
}

static void write_instruction(ct_run *run, const Program *program, uint32_t index) {
    const Instruction *at = &program->code[index];
    const OpcodeInfo *info = &ct_opcodes[at->opcode];
    const int32_t operands[] = {at->a, at->b, at->c, at->d};
    ct_write_format(run, "%5u %5u:%-4u %s", index, program->places[index].line,
                    program->places[index].column, info->name);
    if (info->modes > 1)
        ct_write_format(run, "/%u", at->mode);
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (info->operands[i] != OPERAND_NONE && write_byte(run, ' '))
            write_operand(run, program, info->operands[i], operands[i], index);
    write_byte(run, '\n');
}

ct_value ct_disassemble(ct_run *run, const ct_template *compiled) {
    static const char kinds[FUNCTION_KINDS][12] = {"template", "block", "macro", "loop",
                                                   "loop filter"};
    if (ct_is_encrypted(compiled))
        return LITERAL("The template is encrypted, so its bytecode is left out.\n");
    size_t start = output_size(run);
    for (uint32_t i = 0; i < compiled->header.counts[PART_FUNCTIONS]; i++) {
        const Function *function = &compiled->functions[i];
        ct_value name = compiled->constants[function->name];
        ct_write_format(run, "%sf%u: %s%s%.*s", i ? "\n" : "", i, kinds[function->kind],
                        size_of(name) ? " " : "", STRING_ARGS(name));
        if (function->kind == FUNCTION_MACRO)
            write_list(run, compiled, operand_list(compiled, function->parameters));
        ct_write_format(run, ", %u registers\n", function->registers);
        for (uint32_t at = 0; at < function->count; at++)
            write_instruction(run, compiled, function->start + at);
    }
    ct_value listing = ct_capture(run, start, 0);
    report_outcome(run);
    return listing;
}
