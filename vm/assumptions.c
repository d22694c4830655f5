/* What the compiler assumed of its host, checked against the host that loads the program.
 *
 * The same source can compile to different code. `{{ a | b }}` is a filter where the host has `b`,
 * and else a list of two nodes; a tag is a spell or plain text. So a program is refused by a host
 * on which its source would have meant something else. */
#include "vm/program.h"

#include "runtime/spell.h"

static void refuse_own_row(ct_run *run, const Binding *row, ct_value name) {
    ct_fail_as(run, CT_ERROR_BUNDLE,
               "this host has a %s '%.*s' of its own, which the compiler did not know; declare it "
               "and compile again",
               ct_kind_name(row->row->kind), STRING_ARGS(name));
}

static const Instruction *end_of_code(const Program *program) {
    return program->code + program->header.counts[PART_CODE];
}

/* Whether the code has `{{ a | name }}` as a list of nodes. That is a call of this row, with the
 * names among its arguments. */
static bool is_in_node_list(const Program *program, int32_t name) {
    for (const Instruction *call = program->code; call < end_of_code(program); call++) {
        if (call->opcode != OP_FILTER || !string_is(program->links[call->b].name, "{{reference}}"))
            continue;
        const OperandList *arguments = operand_list(program, call->c);
        for (int32_t i = 0; i < arguments->count; i++)
            if (arguments->values[i] == name)
                return true;
    }
    return false;
}

static bool is_as_assumed(const Program *program, const LinkRecord *record, const Binding *row) {
    if (record->kind == LINK_SPELL)
        return record->flags == ct_spell_signature(row);
    if (record->kind == LINK_TEXT) {
        unsigned where = CT_IN_TEMPLATES | (program->options.stage == CT_OUTPUT ? CT_AT_OUTPUT : 0);
        return !(row->row->where & where);
    }
    if (record->kind == LINK_FILTER && !record->flags)
        return !is_in_node_list(program, record->name);
    return !(record->flags & LINK_INLINED) || row->is_standard;
}

static void check_link(ct_run *run, const Program *program, const LinkRecord *record,
                       const Link *link) {
    const Binding *row = linked_row(link, record->kind);
    bool is_needed = record->flags || record->kind == LINK_SPELL;
    if (!row && is_needed)
        ct_fail_as(run, CT_ERROR_BUNDLE, "the template needs the %s '%.*s', which this host lacks",
                   ct_kind_name(ct_row_kind_of[record->kind]), STRING_ARGS(link->name));
    else if (row && !is_as_assumed(program, record, row))
        refuse_own_row(run, row, link->name);
}

/* The name that an instruction reads as `mapping.name`, on the promise that it is no method; or
 * undefined. */
static ct_value plain_member_of(const Program *program, const Instruction *instruction) {
    if (instruction->opcode == OP_MEMBER || instruction->opcode == OP_PRINT_MEMBER)
        return program->constants[instruction->c];
    return instruction->opcode == OP_IF_MEMBER_IS ? program->constants[instruction->b]
                                                  : ct_undefined();
}

static void check_members(ct_run *run, const Program *program) {
    for (const Instruction *at = program->code; at < end_of_code(program) && !run->failed; at++) {
        ct_value name = plain_member_of(program, at);
        const Binding *row = is_string(name) ? ct_registry_find(run->registry, CT_MAP_METHOD, name,
                                                                program->options.dialect)
                                             : NULL;
        if (row)
            refuse_own_row(run, row, name);
    }
}

bool ct_check_assumptions(ct_run *run, const Program *program) {
    for (size_t i = 0; i < program->header.counts[PART_LINKS] && !run->failed; i++)
        check_link(run, program, &program->link_records[i], &program->links[i]);
    if (run->registry->has_own_map_methods)
        check_members(run, program);
    return !run->failed;
}
