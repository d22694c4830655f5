/* A binding's calls back into a render that is open: see cantrip_language.h. */
#include "engine/engine.h"

#include "vm/frame.h"

static ct_value mapping_or_undefined(Map *map) {
    return map ? map_value(map) : ct_undefined();
}

ct_context ct_running_context(const ct_run *run) {
    const Frame *frame = run->frame;
    if (!frame)
        return (ct_context){0};
    const Context *context = frame->context;
    return (ct_context){.running = frame->program,
                        .rendered = context->youngest->program,
                        .data = context->data,
                        .given = mapping_or_undefined(context->locals),
                        .assigned = mapping_or_undefined(context->variables)};
}

ct_value ct_open_module(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!ct_run_begin(run))
        return failure();
    run->escapes_by_default = compiled->options.autoescape;
    run->options = compiled->options;
    run->options.strict |= has_language(run) && run->language->is_strict;
    bool may_run = !run->failed && (!run->extension || run->extension->type->begin(run, compiled));
    ct_value module = may_run ? ct_make_module(run, compiled, data) : failure();
    if (ct_failed(module))
        ct_commit(run);
    return module;
}

void ct_reenter(ct_run *run, void (*work)(ct_run *run, void *data), void *data) {
    if (run->depth == 0) {
        run->steps = 0;
        run->fuel = 0;
    }
    size_t start = output_size(run);
    bool escapes = run->options.autoescape;
    Checkpoint checkpoint = checkpoint_open(run);
    work(run, data);
    /* A failure inside an `autoescape` block skips the block's end. */
    run->options.autoescape = escapes;
    output_truncate(run, start);
    checkpoint_release(run, checkpoint);
}
