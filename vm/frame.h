/* The state of running code, and what the interpreter leaves to the files beside it. */
#ifndef CT_VM_FRAME_H
#define CT_VM_FRAME_H

#include "runtime/access.h"
#include "runtime/extension.h"
#include "vm/program.h"

/* One of a chain of templates, each of which extends the next. */
typedef struct Ancestor {
    const Program *program;
    struct Ancestor *parent;
} Ancestor;

/* Where names that are not in registers are found: in `variables`, `locals` and then `data`. */
typedef struct Context {
    const Map *only; /* `data`, if it is a Map and the other two are NULL */
    ct_value data;
    Map *variables; /* set at the top level; NULL unless blocks or an importer will look */
    Map *locals;    /* from the includer, or from around a scoped block */
    Map *exports;   /* the variables that an importer sees; NULL if there is none */
    Ancestor *youngest;
} Context;

/* Frames are in the arena, so a macro can outlive the call that defined it. */
typedef struct Frame {
    const Program *program;
    const Function *function;
    Context *context;
    Ancestor *ancestor; /* the one whose program this is */
    const struct Frame *outer;
    bool passed; /* the result of a loop's filter */
    ct_value registers[];
} Frame;

/* A function, with the frame whose registers it may read. */
typedef struct Closure {
    Object object;
    const Function *function;
    const Frame *outer;
} Closure;

/* Makes the registers from `first` on undefined. A frame has too few for a call of memset to pay.
 */
ALWAYS_INLINE void clear_registers(Frame *frame, size_t first) {
    for (size_t i = frame->function->registers; i > first; i--) {
        frame->registers[i - 1] = ct_undefined();
        __asm__(""); /* or the compiler would make that call */
    }
}

/* The caller must set or clear its registers. NULL on failure. */
ALWAYS_INLINE Frame *blank_frame(ct_run *run, const Function *function, Context *context,
                                 Ancestor *ancestor, const Frame *outer) {
    size_t size = function->registers * sizeof(ct_value);
    Frame *frame = spend(run, function->count) ? allocate(run, sizeof *frame + size) : NULL;
    if (frame)
        *frame = (Frame){ancestor->program, function, context, ancestor, outer, false};
    return frame;
}

/* Its registers start undefined. NULL on failure. */
static inline Frame *frame_new(ct_run *run, const Function *function, Context *context,
                               Ancestor *ancestor, const Frame *outer) {
    Frame *frame = blank_frame(run, function, context, ancestor, outer);
    if (frame)
        clear_registers(frame, 0);
    return frame;
}

static inline Frame *closure_frame(ct_run *run, const Closure *closure) {
    const Frame *outer = closure->outer;
    return frame_new(run, closure->function, outer->context, outer->ancestor, outer);
}

ALWAYS_INLINE const ct_value *operand_at(const ct_value *registers, const ct_value *constants,
                                         int32_t operand) {
    return (operand < 0 ? constants : registers) + operand;
}
static inline ct_value operand_of(const Frame *frame, int32_t operand) {
    ct_value value;
    copy_value(&value, operand_at(frame->registers, frame->program->constants, operand));
    return value;
}

/* Runs a frame's function to its end. */
bool ct_execute(ct_run *run, Frame *frame);
/* The same, as one more level of macros and includes. `frame` may be NULL, after a failure. */
bool ct_execute_nested(ct_run *run, Frame *frame);

/* ---- call.c ---- */

extern const ct_class ct_macro_class;
ct_value ct_closure(ct_run *run, const Function *function, const Frame *outer);
/* The result of these two may be CT_WRITTEN. The first is for CALL, and is quickest for a macro
 * that is given all its arguments by position. The second is for FILTER, METHOD or CALL, whatever
 * its arguments. */
ct_value ct_call_value(ct_run *run, const Frame *frame, const Instruction *call);
ct_value ct_call_instruction(ct_run *run, const Frame *frame, const Instruction *call);
/* What a macro, a block or a recursive loop gives once it has written its text. */
static inline ct_value written_text(const ct_run *run) {
    return with_flags(ct_written(), run->options.autoescape ? STRING_SAFE : 0);
}

/* ---- context.c ---- */

/* Gives the run a template's options, and returns those to put back afterwards. */
ALWAYS_INLINE ct_options enter_options(ct_run *run, const Program *program) {
    ct_options outer;
    memcpy(&outer, &run->options, sizeof outer); /* as a block, and not field by field */
    run->options = program->options;
    run->options.strict |= outer.strict;
    return outer;
}

/* What a name means that no variable has. */
ALWAYS_INLINE ct_value global_or_node(ct_run *run, const Link *link) {
    if (link->rows[0])
        return ct_global_value(run, link->rows[0]);
    if (link->rows[1] && run->extension->has_state)
        return ct_invoke(run, link->rows[1], &(ct_arguments){.values = &link->name, .count = 1});
    return make_undefined(link->name, 0);
}
/* A variable of the context, or else the link's global, or else undefined. */
ct_value ct_look_up(ct_run *run, const Context *context, const Link *link);
bool ct_export(ct_run *run, const Context *context, ct_value name, ct_value value, bool hidden);
/* Runs a template, and then those that it extends. */
bool ct_run_template(ct_run *run, const Program *program, ct_value data, bool nested);
/* Runs a template, and gives what `import` does. */
ct_value ct_make_module(ct_run *run, const Program *program, ct_value data);
/* The same, and quicker, for a whole render of a template that has no blocks and extends none,
 * without spans or a binding's language. */
ALWAYS_INLINE bool run_lone_template(ct_run *run, const Program *program, ct_value data) {
    struct Surroundings {
        Context context;
        Ancestor ancestor;
    } *around = allocate(run, sizeof *around);
    if (!around)
        return false;
    around->ancestor = (Ancestor){program, NULL};
    around->context = (Context){.only = is_type(data, CT_MAP) ? data.as.map : NULL,
                                .data = data,
                                .youngest = &around->ancestor};
    Frame *frame = frame_new(run, program->functions, &around->context, &around->ancestor, NULL);
    ct_options outer = enter_options(run, program);
    run->data = data;
    run->has_secrets |= program->ciphertext_section.length != 0;
    bool succeeded = frame && ct_execute(run, frame);
    run->data = ct_undefined();
    memcpy(&run->options, &outer, sizeof outer);
    return succeeded;
}
bool ct_include(ct_run *run, const Frame *frame, const Instruction *include);
ct_value ct_import(ct_run *run, const Frame *frame, const Instruction *import);
bool ct_extend(ct_run *run, const Frame *frame, ct_value name);
/* The frame's context, with the variables of a list on top. NULL on failure. */
Context *ct_derive_context(ct_run *run, const Frame *frame, const OperandList *locals);

/* ---- trace.c ---- */

/* What to run in a program's place while spans are on; NULL on failure. */
const Program *ct_traced(ct_run *run, const Program *program);
bool ct_trace_step(ct_run *run, const Program *program, const Instruction *at);

/* ---- block.c ---- */

bool ct_run_block(ct_run *run, const Frame *frame, const Instruction *block);
ct_value ct_self_reference(ct_run *run, const Frame *frame);
ct_value ct_super_reference(ct_run *run, const Frame *frame, ct_value name);

#endif
