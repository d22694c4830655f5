/* Starting a turn, and recording what a node gave in it. */
#include "ext/agent/conversation/conversation.h"
#include "runtime/output.h"
#include "runtime/unicode.h"

static bool has_items(ct_run *run, ct_value list) {
    return ct_is_list(list) && ct_length(run, list) > 0;
}

static void start_turn(ct_run *run, void *unused) {
    ct_value input = ct_mended_string(run, setup_of(run)->input, strlen(setup_of(run)->input));
    ct_value nodes = ct_state_part(run, LITERAL("nodes"));
    ct_entries entries = ct_is_mapping(nodes) ? ct_entries_of(run, nodes) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        if (has_items(run, ct_get(run, entries.values[i].value, "steps")))
            ct_change(run, CT_SET, ct_list(run), "nodes.*.steps", entries.values[i].key);
    ct_change_path(run, CT_REMOVE, ct_undefined(), KEYS(TURN_KEY));
    ct_change(run, CT_SET, input, "input.user_input");
    ct_change(run, CT_APPEND, input, "nodes.start.outputs");
    ct_change(run, CT_APPEND, input, "nodes.*.inputs", ct_current_node(run));
    ct_change(run, CT_SET, ct_list(run), "next");
    ct_change(run, CT_SET, ct_boolean(false), "terminated");
    ct_value parts = setup_of(run)->input_parts;
    ct_value content = has_items(run, parts) ? ct_plain(run, parts) : input;
    ct_add_to_transcript(run, RECORD(run, "role", LITERAL("user"), "content", content));
}

bool ct_start_turn(ct_run *run) {
    return ct_perform(run, start_turn, NULL);
}

/* Drops the nodes that an earlier run chose. */
static bool forget_next(ct_run *run) {
    if (!ct_has_changed(run, LITERAL("next")) &&
        has_items(run, ct_state_part(run, LITERAL("next"))))
        ct_change(run, CT_SET, ct_list(run), "next");
    return !run->failed;
}

bool ct_choose_next(ct_run *run, ct_value node) {
    return forget_next(run) && ct_change(run, CT_APPEND_UNIQUE, node, "next");
}

bool ct_settle_next(ct_run *run) {
    ct_value next = forget_next(run) ? ct_state_part(run, LITERAL("next")) : failure();
    return ct_set_detail(run, "next", ct_is_list(next) ? ct_plain(run, next) : ct_list(run));
}

ct_value ct_stored_view(ct_run *run, ct_view view) {
    ct_keep(run);
    return ct_select_view(run, ct_read_output_ranges(run, 0), view, true);
}

bool ct_record_output(ct_run *run, ct_value history) {
    ct_value text = run->output.ranges.count ? ct_stored_view(run, CT_TEXT) : history;
    if (!run->failed && skip_space(text.as.bytes, end_of(text)) == end_of(text))
        text = history;
    return !run->failed &&
           ct_change_path(run, CT_APPEND, text,
                          KEYS(LITERAL("nodes"), ct_current_node(run), LITERAL("outputs")));
}
