/* Rendering. */
#include "engine/engine.h"

#include "vm/frame.h"

ALWAYS_INLINE bool run_template(ct_run *run, const Program *program, ct_value data, bool nested) {
    /* The call that gave CT_FAILED has left its error. */
    run->failed |= ct_failed(data);
    if (!is_type(data, CT_MAP) && !is_undefined(data) && !is_type(data, CT_OBJECT))
        ct_fail_as(run, CT_ERROR_DATA, "the data must be a mapping of variables, not %s",
                   ct_type_name(data));
    if (!run->failed && ct_run_template(run, program, data, nested))
        return true;
    ct_fail_in(run, program->name, (ct_text){0}, 0);
    return false;
}

/* Does all of a render but its commit. */
ALWAYS_INLINE void render(ct_run *run, const ct_template *compiled, ct_value data) {
    const Extension *extension = run->extension;
    run->escapes_by_default = compiled->options.autoescape;
    if (extension && !extension->type->begin(run, compiled))
        return;
    if (run_template(run, compiled, data, false))
        ct_run_take_views(run);
    if (extension && UNLIKELY(extension->has_state || compiled->options.stage == CT_OUTPUT))
        extension->type->rendered(run, compiled, data);
}

ALWAYS_INLINE bool commit(ct_run *run) {
    if (run->extension && UNLIKELY(run->extension->has_state))
        run->extension->type->commit(run);
    return ct_run_end(run);
}

bool ct_render(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!ct_run_begin(run))
        return false;
    render(run, compiled, data);
    return commit(run);
}

bool ct_render_pending(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!ct_run_begin(run))
        return false;
    render(run, compiled, data);
    return !run->failed || commit(run);
}

bool ct_commit(ct_run *run) {
    if (run->active)
        return commit(run);
    ct_fail(run, "no render is waiting to be committed");
    return report_outcome(run);
}

ct_value ct_render_data(const ct_run *run) {
    return run->data;
}

ct_text ct_output(ct_run *run, ct_view view) {
    ct_text text = run->last.views[view];
    if (text.bytes)
        return text;
    run->output.start[text.length] = '\0';
    return (ct_text){run->output.start, text.length};
}

bool ct_render_to(ct_run *run, const ct_template *compiled, ct_value data,
                  bool (*sink)(void *target, const char *bytes, size_t length), void *target) {
    if (!ct_render_pending(run, compiled, data))
        return false;
    ct_text text = ct_output(run, CT_TEXT);
    if (!sink(target, text.bytes, text.length))
        ct_fail_as(run, CT_ERROR_IO, "the output could not be written");
    return ct_commit(run);
}

ct_value ct_render_value(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!run->active)
        return ct_fail(run, "no render is in progress; use ct_render");
    size_t start = output_size(run);
    run_template(run, compiled, data, true);
    return ct_capture(run, start, 0);
}
