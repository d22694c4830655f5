/* Rendering. */
#include "engine/engine.h"

#include "vm/frame.h"

ALWAYS_INLINE bool run_template(ct_run *run, const Program *program, ct_value data, bool nested) {
    /* The call that gave CT_FAILED has left its error. */
    if (ct_failed(data))
        run->failed = true;
    else if (!is_type(data, CT_MAP) && !is_undefined(data) && !is_type(data, CT_OBJECT))
        ct_fail_as(run, CT_ERROR_DATA, "the data must be a mapping of variables, not %s",
                   ct_type_name(data));
    bool is_lone = !nested && !run->tracing && !has_language(run) &&
                   !(program->header.flags & SECTION_INHERITS);
    if (!run->failed && (LIKELY(is_lone) ? run_lone_template(run, program, data)
                                         : ct_run_template(run, program, data, nested)))
        return true;
    ct_fail_in(run, program->name, (ct_text){0}, 0);
    return false;
}

/* Tells the agent language of a render. False if that knows the result already. */
ALWAYS_INLINE bool may_run(ct_run *run, const ct_template *compiled) {
    run->escapes_by_default = compiled->options.autoescape;
    return !run->extension || run->extension->type->begin(run, compiled);
}

ALWAYS_INLINE bool has_agent_work(const ct_run *run, const ct_template *compiled) {
    return run->extension && (run->extension->has_state || compiled->options.stage == CT_OUTPUT);
}

/* All that comes between running the template and the commit. */
static void take_result(ct_run *run, const ct_template *compiled, ct_value data, bool has_run) {
    if (has_run)
        ct_run_take_views(run);
    if (has_agent_work(run, compiled))
        run->extension->type->rendered(run, compiled, data);
}

ALWAYS_INLINE bool commit(ct_run *run) {
    if (run->extension && UNLIKELY(run->extension->has_state))
        run->extension->type->commit(run);
    return ct_run_end(run);
}

bool ct_render(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!ct_run_begin(run))
        return false;
    if (!may_run(run, compiled))
        return commit(run);
    bool has_run = run_template(run, compiled, data, false);
    if (LIKELY(has_run && !run->has_views && !has_agent_work(run, compiled)))
        return ct_run_end_plainly(run);
    take_result(run, compiled, data, has_run);
    return commit(run);
}

bool ct_render_pending(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!ct_run_begin(run))
        return false;
    if (may_run(run, compiled))
        take_result(run, compiled, data, run_template(run, compiled, data, false));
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
