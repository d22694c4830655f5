/* Rendering. */
#include "engine/engine.h"

#include "runtime/command.h"
#include "runtime/effects.h"
#include "runtime/text.h"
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

/* A run whose id was committed before ends with that result. */
static void take_result(ct_run *run, ct_value result) {
    static const char names[][8] = {"text", "history", "display"};
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_value text = ct_to_string(run, ct_get(run, result, names[view]));
        text = ct_failed(text) ? text
                               : ct_concatenate(run, (ct_value[]){text, make_string("", 1, 0)}, 2);
        run->last.views[view] = (ct_text){text.as.bytes, size_of(text) - 1};
    }
    run->last.events = ct_get(run, result, "events");
}

ct_value ct_begin_work(ct_run *run) {
    if (UNLIKELY(run->active))
        return ct_fail(run, "this run is already rendering");
    ct_run_begin(run);
    return UNLIKELY(starts_with_effects(run)) && !run->failed ? ct_effects_open(run)
                                                              : ct_undefined();
}

bool ct_end_work(ct_run *run, ct_value earlier) {
    if (UNLIKELY(run->effects != NULL)) {
        ct_value first = ct_effects_close(run, run->last.views);
        earlier = is_undefined(earlier) ? first : earlier;
        if (!run->failed && !is_undefined(earlier))
            take_result(run, earlier);
    }
    return ct_run_end(run);
}

/* A template at the output stage speaks for its node, as a reply does. */
static void record_output(ct_run *run) {
    const ct_text *views = run->last.views;
    ct_value text = ct_copy_string(run, views[CT_TEXT].bytes, views[CT_TEXT].length);
    ct_value history = ct_copy_string(run, views[CT_HISTORY].bytes, views[CT_HISTORY].length);
    /* Its calls need a step, for their results to be handed back to. */
    if (!run->failed && ct_record_output(run, text, history) && ct_has_commands(run))
        ct_record_step(run, history);
}

bool ct_render(ct_run *run, const ct_template *compiled, ct_value data) {
    bool was_active = run->active;
    ct_value earlier = ct_begin_work(run);
    run->escapes_by_default = compiled->options.autoescape;
    if (is_undefined(earlier) && run_template(run, compiled, data, false)) {
        ct_run_take_views(run);
        if (UNLIKELY(compiled->options.stage == CT_OUTPUT) && !run->failed)
            record_output(run);
    }
    return !was_active && ct_end_work(run, earlier);
}

bool ct_transact(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data) {
    bool was_active = run->active;
    ct_value earlier = ct_begin_work(run);
    if (is_undefined(earlier) && !run->failed) {
        run->options = (ct_options){.dialect = CT_DIALECT_AGENT, .stage = CT_OUTPUT};
        ct_value result = work(run, data);
        if (is_type(result, CT_WRITTEN) || ct_write_value(run, result))
            ct_run_take_views(run);
    }
    return !was_active && ct_end_work(run, earlier);
}

ct_value ct_render_data(const ct_run *run) {
    return run->data;
}

ct_value ct_events(ct_run *run) {
    static const List no_events;
    return is_undefined(run->last.events) ? list_value((List *)&no_events, FLAVOR_LIST)
                                          : run->last.events;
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
