/* Which code of a template no render has run. While both spans and a probe are on, the VM gives
 * each instruction that it runs a site, so those are all that is read here. */
#include "vm/trace.h"

#include "runtime/hash.h"
#include "runtime/map.h"
#include "runtime/unicode.h"

typedef enum Role {
    ROLE_WORK,
    ROLE_GLUE,       /* it only joins other code, and has no source of its own */
    ROLE_TEST,       /* a conditional jump */
    ROLE_ONLY_FAILS, /* it stands for a mistake in the data, and so is no branch to take */
} Role;

/* What is kept of an instruction, since its program may be gone by the end. */
typedef struct Step {
    uint32_t first_line, last_line;
    uint8_t role;
    bool starts_function, has_run;
} Step;

typedef struct Record {
    ct_value name;
    size_t count;
    Step steps[];
} Record;

struct ct_branches {
    ct_run *run;
    ct_probe probe;
    ct_value records; /* by a hash of each program's name and code */
};

static const ct_class record_class = {.name = "record"};

ct_branches *ct_branches_new(ct_run *run) {
    ct_branches *branches = allocate(run, sizeof *branches);
    if (branches)
        *branches = (ct_branches){.run = run, .records = ct_map(run)};
    return run->failed ? NULL : branches;
}

void ct_watch_branches(ct_run *run, ct_branches *branches) {
    ct_set_spans(run, true);
    ct_set_probe(run, &branches->probe);
}

/* ---- Noting what ran ---- */

static Role role_of(const Program *program, const Instruction *at) {
    switch (at->opcode) {
    case OP_JUMP:
    case OP_RETURN:
    case OP_NEXT:
    case OP_NEXT_PAIR:
    case OP_END_LOOP:
    case OP_WHOLE_PASS:
    case OP_UNSET:
        return ROLE_GLUE;
    case OP_FILTER:
        return program->links[at->b].rows[0] ? ROLE_WORK : ROLE_ONLY_FAILS;
    default:
        return at->d && at->opcode != OP_LOOP ? ROLE_TEST : ROLE_WORK;
    }
}

static Step step_of(const Program *program, const Instruction *at) {
    uint32_t line = place_of(program, at)->line;
    Step step = {.first_line = line, .last_line = line, .role = (uint8_t)role_of(program, at)};
    if (ct_opcodes[at->opcode].operands[0] != OPERAND_TEXT)
        return step;
    /* Text between tags may start on an earlier line, and go on over several. */
    ct_value text = program->constants[at->a];
    line = program->constant_records[~at->a].line;
    if (!line)
        return step;
    step.first_line = line;
    ct_value visible = trimmed(text);
    for (const char *byte = text.as.bytes; size_of(visible) && byte < end_of(visible); byte++)
        line += *byte == '\n';
    if (line > step.last_line)
        step.last_line = line;
    return step;
}

static Record *record_of(ct_branches *branches, const Program *program) {
    ct_run *run = branches->run;
    size_t count = program->header.counts[PART_CODE], name_size = strlen(program->name);
    ct_value key = ct_integer((int64_t)hash_bytes(program->section.bytes, program->section.length,
                                                  hash_bytes(program->name, name_size, 0)));
    Record *record = ct_self(ct_item(run, branches->records, key), &record_class);
    if (record || !(record = allocate(run, sizeof *record + count * sizeof(Step))))
        return record;
    *record = (Record){.name = ct_mended_string(run, program->name, name_size), .count = count};
    for (size_t i = 0; i < count; i++)
        record->steps[i] = step_of(program, &program->code[i]);
    for (size_t i = 0; i < program->header.counts[PART_FUNCTIONS]; i++)
        record->steps[program->functions[i].start].starts_function = true;
    ct_put(run, branches->records, key, ct_object(run, &record_class, record));
    return record;
}

void ct_note_branches(ct_run *run, ct_branches *branches) {
    for (size_t i = 0; is_type(run->traced, CT_MAP) && i < run->traced.as.map->count; i++) {
        const TracedProgram *traced = traced_program_in(run->traced.as.map->entries[i].value);
        /* The lines of an encrypted template are part of its secret. */
        Record *record =
            ct_is_encrypted(&traced->program) ? NULL : record_of(branches, &traced->program);
        for (size_t step = 0; record && step < record->count; step++)
            record->steps[step].has_run |= traced->sites[step] != 0;
    }
}

/* ---- Listing what did not ---- */

/* Steps in a row that never ran are a branch, unless they are only the rest of a condition: in
 * `{% if a or b %}`, the test of `b`. */
static void add_branch(ct_run *run, ct_value list, ct_value name, const Step *first,
                       const Step *end) {
    uint32_t first_line = UINT32_MAX, last_line = 0;
    Role last_role = ROLE_GLUE;
    for (const Step *step = first; step < end; step++) {
        if (step->role == ROLE_GLUE)
            continue;
        last_role = step->role;
        first_line = step->first_line < first_line ? step->first_line : first_line;
        last_line = step->last_line > last_line ? step->last_line : last_line;
    }
    if (last_role == ROLE_WORK)
        ct_append(run, list,
                  RECORD(run, "template", name, "line", ct_integer(first_line), "last_line",
                         ct_integer(last_line)));
}

ct_value ct_untaken_branches(ct_branches *branches) {
    ct_run *run = branches->run;
    ct_value list = ct_list(run);
    ct_entries records = ct_entries_of(run, branches->records);
    for (size_t i = 0; i < records.count; i++) {
        const Record *record = ct_self(records.values[i].value, &record_class);
        const Step *limit = record->steps + record->count;
        for (const Step *first = record->steps, *end; first < limit; first = end) {
            end = first + 1;
            if (first->has_run)
                continue;
            while (end < limit && !end->has_run && !end->starts_function)
                end++;
            add_branch(run, list, record->name, first, end);
        }
    }
    return run->failed ? failure() : list;
}
