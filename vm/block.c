/* Blocks: finding the one that overrides the rest, `super` and `self`. */
#include "vm/frame.h"

/* A block as one template of a chain defines it. `function` is NULL if none does. */
typedef struct Block {
    Object object;
    Context *context;
    Ancestor *ancestor;
    const Function *function;
} Block;

static Block find_block(ct_run *run, Context *context, Ancestor *from, ct_value name) {
    for (; from; from = from->parent) {
        const Program *program = from->program;
        uint32_t count = program->header.counts[PART_FUNCTIONS];
        spend(run, count / 4);
        for (const Function *function = program->functions; function < program->functions + count;
             function++)
            if (function->kind == FUNCTION_BLOCK &&
                same_key(&program->constants[function->name], name))
                return (Block){.context = context, .ancestor = from, .function = function};
    }
    return (Block){0};
}

static bool run_block(ct_run *run, const Block *block) {
    return ct_execute_nested(
        run, frame_new(run, block->function, block->context, block->ancestor, NULL));
}

static Block overridden_by(ct_run *run, const Block *block) {
    ct_value name = block->ancestor->program->constants[block->function->name];
    return find_block(run, block->context, block->ancestor->parent, name);
}

bool ct_run_block(ct_run *run, const Frame *frame, const Instruction *instruction) {
    const Function *function = &frame->program->functions[instruction->a];
    const OperandList *locals = operand_list(frame->program, instruction->b);
    ct_value name = frame->program->constants[function->name];
    Context *context = locals->named ? ct_derive_context(run, frame, locals) : frame->context;
    if (!context)
        return false;
    Block block = {.context = context, .ancestor = frame->ancestor, .function = function};
    /* The search ends at this frame's own template at the latest. */
    if (context->youngest != frame->ancestor)
        block = find_block(run, context, context->youngest, name);
    if (instruction->mode && !overridden_by(run, &block).function) {
        ct_fail(run, "the block '%.*s' is required, and no template fills it", STRING_ARGS(name));
        return false;
    }
    return run_block(run, &block);
}

static ct_value reference_to(ct_run *run, Block block);

static ct_value reference_to_parent(ct_run *run, Block parent, ct_value name) {
    if (parent.function)
        return reference_to(run, parent);
    ct_value reason = ct_format(run, "no parent template has the block '%.*s'", STRING_ARGS(name));
    return ct_failed(reason) ? reason : make_undefined(reason, UNDEFINED_REASON);
}

static ct_value call_block(ct_run *run, void *self, const ct_arguments *arguments) {
    if (arguments->count || arguments->named)
        return ct_fail(run, "a block takes no arguments");
    return run_block(run, self) ? written_text(run) : failure();
}

static ct_value block_attribute(ct_run *run, void *self, ct_value name) {
    const Block *block = self;
    ct_value own_name = block->ancestor->program->constants[block->function->name];
    if (string_is(name, "name"))
        return own_name;
    return string_is(name, "super") ? reference_to_parent(run, overridden_by(run, block), own_name)
                                    : ct_undefined();
}

static ct_value reference_to(ct_run *run, Block block) {
    static const ct_class block_class = {
        .name = "BlockReference", .attribute = block_attribute, .call = call_block};
    if (!block.function)
        return ct_undefined();
    Block *copy = allocate(run, sizeof *copy);
    if (!copy)
        return failure();
    *copy = block;
    copy->object = (Object){&block_class, copy};
    return make_object(&copy->object);
}

ct_value ct_super_reference(ct_run *run, const Frame *frame, ct_value name) {
    return reference_to_parent(run, find_block(run, frame->context, frame->ancestor->parent, name),
                               name);
}

static ct_value self_attribute(ct_run *run, void *self, ct_value name) {
    Context *context = self;
    return reference_to(run, find_block(run, context, context->youngest, tagged(name)));
}

ct_value ct_self_reference(ct_run *run, const Frame *frame) {
    static const ct_class self_class = {.name = "TemplateReference", .attribute = self_attribute};
    return ct_object(run, &self_class, frame->context);
}
