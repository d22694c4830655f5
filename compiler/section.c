/* Lays the compiler's tables out as a section, and turns labels into distances. */
#include "compiler/compiler.h"

#include "runtime/list.h"

static size_t target_of(const Compiler *compiler, const Instruction *jump) {
    return (size_t)compiler->labels.items[jump->d - 1];
}

/* The end of nested branches is a row of jumps, and one is enough. They all go forward. */
static void shorten_jumps(const Compiler *compiler, Unit *unit) {
    for (size_t i = unit->code.count; i-- > 0;) {
        Instruction *jump = &unit->code.items[i].instruction;
        if (!jump->d || target_of(compiler, jump) <= i)
            continue;
        const Instruction *target = &unit->code.items[target_of(compiler, jump)].instruction;
        if (target->opcode == OP_JUMP)
            jump->d = target->d;
        if (jump->opcode == OP_JUMP && target_of(compiler, jump) == i + 1)
            jump->opcode = OP_DROPPED;
    }
}

/* Finds where each instruction will be once the dropped ones are gone. NULL on failure. */
static int32_t *renumber(Compiler *compiler, Unit *unit) {
    int32_t *positions = allocate_array(compiler->run, unit->code.count, sizeof *positions);
    if (compiler->optimizes)
        shorten_jumps(compiler, unit);
    int32_t kept = 0;
    for (size_t i = 0; positions && i < unit->code.count; i++) {
        positions[i] = kept;
        kept += unit->code.items[i].instruction.opcode != OP_DROPPED;
    }
    unit->function.count = (uint32_t)kept;
    return positions;
}

static void write_code(const Compiler *compiler, const Unit *unit, const int32_t *positions,
                       Instruction *restrict code, Place *restrict places) {
    const Emitted *end = unit->code.items + unit->code.count;
    int32_t position = 0;
    for (const Emitted *emitted = unit->code.items; emitted < end; emitted++) {
        if (emitted->instruction.opcode == OP_DROPPED)
            continue;
        code[position] = emitted->instruction;
        if (emitted->instruction.d)
            code[position].d = positions[target_of(compiler, &emitted->instruction)] - position;
        places[position++] = emitted->place;
    }
}

static void write_constants(const Compiler *compiler, Constant *record, char *text) {
    uint32_t offset = 0;
    const Literal *end = compiler->constants.items + compiler->constants.count;
    for (const Literal *literal = compiler->constants.items; literal < end; literal++, record++) {
        ct_value value = literal->value;
        uint16_t type = (uint16_t)ct_type_of(value);
        if (has_text(value)) {
            *record = (Constant){.type = type,
                                 .flags = literal->is_variable ? CONSTANT_IS_VARIABLE : 0,
                                 .size = (uint32_t)size_of(value),
                                 .offset = offset,
                                 .line = literal->line};
            copy_bytes(text + offset, value.as.bytes, size_of(value));
            offset += size_of(value);
        } else if (type == CT_LIST || type == CT_MAP) {
            uint32_t count = type == CT_MAP ? value.as.map->count : value.as.list->count;
            *record = (Constant){.type = type, .size = count, .bits = literal->members};
        } else {
            *record = (Constant){.type = type, .bits = (uint64_t)value.as.integer};
        }
    }
}

static SectionHeader make_header(const Compiler *compiler, uint32_t instructions, bool inherits) {
    const ct_options *options = compiler->options;
    SectionHeader header = {.dialect = (uint8_t)options->dialect, .stage = (uint8_t)options->stage};
    header.flags =
        (uint16_t)(options->strict * SECTION_STRICT | options->trim_blocks * SECTION_TRIM_BLOCKS |
                   options->lstrip_blocks * SECTION_LSTRIP_BLOCKS |
                   options->keep_trailing_newline * SECTION_KEEP_TRAILING_NEWLINE |
                   options->autoescape * SECTION_AUTOESCAPE |
                   options->unoptimized * SECTION_UNOPTIMIZED |
                   options->generated * SECTION_GENERATED | inherits * SECTION_INHERITS);
    header.counts[PART_CONSTANTS] = (uint32_t)compiler->constants.count;
    header.counts[PART_PLACES] = header.counts[PART_CODE] = instructions;
    header.counts[PART_FUNCTIONS] = (uint32_t)compiler->units.count;
    header.counts[PART_LINKS] = (uint32_t)compiler->links.count;
    header.counts[PART_OPERANDS] = (uint32_t)compiler->operands.count;
    header.counts[PART_TEXT] = compiler->text_size;
    return header;
}

ct_text ct_assemble(Compiler *compiler, bool inherits) {
    ct_run *run = compiler->run;
    int32_t **positions = allocate_array(run, compiler->units.count, sizeof(int32_t *));
    uint32_t instructions = 0;
    for (size_t i = 0; positions && i < compiler->units.count; i++) {
        Unit *unit = compiler->units.items[i];
        positions[i] = renumber(compiler, unit);
        unit->function.start = instructions;
        instructions += unit->function.count;
    }
    SectionHeader header = make_header(compiler, instructions, inherits);
    size_t offsets[PART_COUNT], size = sizeof header;
    for (int part = 0; part < PART_COUNT; part++) {
        offsets[part] = size;
        size += (size_t)header.counts[part] * ct_part_sizes[part];
    }
    char *section = run->failed ? NULL : allocate(run, size);
    if (!section)
        return (ct_text){0};
    memcpy(section, &header, sizeof header);
    write_constants(compiler, (Constant *)(section + offsets[PART_CONSTANTS]),
                    section + offsets[PART_TEXT]);
    for (size_t i = 0; i < compiler->units.count; i++) {
        const Unit *unit = compiler->units.items[i];
        ((Function *)(section + offsets[PART_FUNCTIONS]))[i] = unit->function;
        write_code(compiler, unit, positions[i],
                   (Instruction *)(section + offsets[PART_CODE]) + unit->function.start,
                   (Place *)(section + offsets[PART_PLACES]) + unit->function.start);
    }
    copy_bytes(section + offsets[PART_LINKS], (const char *)compiler->links.items,
               compiler->links.count * sizeof(LinkRecord));
    copy_bytes(section + offsets[PART_OPERANDS], (const char *)compiler->operands.items,
               compiler->operands.count * sizeof(int32_t));
    return (ct_text){section, size};
}
