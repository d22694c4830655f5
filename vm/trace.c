/* What the VM does before each instruction while spans are on, or a probe is set. */
#include "vm/trace.h"

#include "runtime/spans.h"
#include "vm/frame.h"

static void release(void *program) {
    ct_program_release(program);
}

/* Text between tags knows its lines. A literal takes the place of whatever prints it. */
static ct_value mark_constant(ct_run *run, const Program *program, const Constant *record,
                              ct_value text) {
    MarkedRange *range = NULL;
    ct_value marked =
        record->line
            ? ct_mark_lines(run, text,
                            (Site){program->name, program->source, {record->line, 1}, false})
            : ct_marked_copy(run, text, 1, &range);
    if (range)
        *range = (MarkedRange){(uint32_t)size_of(text), {.flags = MARK_TEMPLATE}};
    return ct_failed(marked) ? text : marked;
}

const Program *ct_traced(ct_run *run, const Program *program) {
    ct_value key = ct_integer((int64_t)(intptr_t)program), known = ct_item(run, run->traced, key);
    if (!is_undefined(known))
        return &traced_program_in(known)->program;
    size_t constant_count = program->header.counts[PART_CONSTANTS],
           code_count = program->header.counts[PART_CODE];
    TracedProgram *traced = allocate(run, sizeof *traced + constant_count * sizeof(ct_value) +
                                              code_count * sizeof(uint32_t));
    /* The spans name its source after the caller may have let go of it. */
    if (!traced || !ct_defer(run, release, ct_program_retain((Program *)program)))
        return NULL;
    ct_value *constants = (ct_value *)(traced + 1) + constant_count;
    memcpy(&traced->program, program, offsetof(Program, references));
    traced->program.constants = constants;
    traced->sites = memset(constants, 0, code_count * sizeof(uint32_t));
    for (int32_t i = 0; i < (int32_t)constant_count; i++) {
        ct_value constant = program->constants[~i];
        constants[~i] = is_string(constant) && size_of(constant)
                            ? mark_constant(run, program, &program->constant_records[i], constant)
                            : constant;
    }
    return !run->failed && ct_remember(run, &run->traced, key,
                                       (ct_value){CT_INTEGER, {.object = (Object *)traced}})
               ? &traced->program
               : NULL;
}

bool ct_trace_step(ct_run *run, const Program *program, const Instruction *at) {
    if (run->probe) {
        run->probe->name = program->name;
        run->probe->line = place_of(program, at)->line;
    }
    if (!run->tracing)
        return true;
    uint32_t *site = &((const TracedProgram *)program)->sites[at - program->code];
    if (run->output.stamped < output_size(run))
        ct_stamp_output(run, run->site);
    if (!*site)
        *site =
            ct_new_site(run, (Site){program->name, program->source, *place_of(program, at), false});
    run->site = *site;
    return !run->failed;
}
