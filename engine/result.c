/* A run's result as one mapping, for front ends. */
#include "cantrip_front.h"
#include "runtime/extension.h"
#include "runtime/map.h"
#include "runtime/text.h"

bool ct_render_prompt(ct_run *run, const ct_template *compiled, ct_value data) {
    if (!ct_render_pending(run, compiled, data))
        return false;
    if (run->extension)
        run->extension->type->prepare_result(run);
    return ct_commit(run);
}

/* A copy of a view, since the output buffer moves when more is written. Most views are the same as
 * the one before them, and then share its copy. */
static ct_value copy_view(ct_run *run, ct_view view, ct_value earlier_copy) {
    ct_text text = ct_output(run, view);
    if (is_string(earlier_copy) && text.length == size_of(earlier_copy) &&
        same_bytes(text.bytes, earlier_copy.as.bytes, text.length))
        return earlier_copy;
    return ct_copy_string(run, text.bytes, text.length);
}

ct_value ct_result(ct_run *run) {
    ct_value text = copy_view(run, CT_TEXT, ct_undefined());
    ct_value history = copy_view(run, CT_HISTORY, text);
    ct_value result = RECORD(run, "text", text, "history", history, "display",
                             copy_view(run, CT_DISPLAY, history), "events", ct_list(run));
    if (run->extension && !run->failed)
        run->extension->type->add_to_result(run, result);
    if (run->tracing && !run->failed)
        ct_set(run, result, "spans", ct_spans(run));
    return run->failed ? failure() : result;
}
