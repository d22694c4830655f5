/* Rendering. */
#include "engine/engine.h"

#include "vm/frame.h"

static bool run_template(ct_run *run, const Program *program, ct_value data, bool nested) {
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

bool ct_render(ct_run *run, const ct_template *compiled, ct_value data) {
    if (run->active)
        return !ct_failed(ct_fail(run, "this run is already rendering; use ct_render_value"));
    ct_run_begin(run);
    run->escapes_by_default = compiled->options.autoescape;
    run_template(run, compiled, data, false);
    return ct_run_end(run);
}

ct_text ct_output(ct_run *run, ct_view view) {
    return run->last.views[view].bytes ? run->last.views[view] : (ct_text){"", 0};
}

bool ct_render_to(ct_run *run, const ct_template *compiled, ct_value data,
                  bool (*sink)(void *target, const char *bytes, size_t length), void *target) {
    if (!ct_render(run, compiled, data))
        return false;
    ct_text text = ct_output(run, CT_TEXT);
    if (!sink(target, text.bytes, text.length))
        ct_fail(run, "the output could not be written");
    return settle(run);
}

ct_value ct_render_value(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!run->active)
        return ct_fail(run, "no render is in progress; use ct_render");
    size_t start = output_size(run);
    run_template(run, compiled, data, true);
    return ct_capture(run, start, 0);
}
