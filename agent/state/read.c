/* Reading the parts of the state that every command and spell asks for. These go down the draft
 * itself, and make a view only of what they give. */
#include "agent/state/state.h"

static ct_value member(ct_run *run, const Draft *draft, ct_value container, ct_value key) {
    const Part *part = part_of(container);
    bool is_mapping = part ? !part->is_list : ct_is_mapping(container);
    return is_mapping && !run->failed ? ct_draft_get(run, draft, container, key) : ct_undefined();
}

static ct_value shown(ct_run *run, const Draft *draft, ct_value value) {
    return run->failed           ? failure()
           : is_undefined(value) ? ct_undefined()
                                 : ct_draft_show(run, draft, value);
}

ct_value ct_state_part(ct_run *run, ct_value key) {
    const Draft *draft = ct_draft(run);
    return draft ? shown(run, draft, ct_draft_get(run, draft, draft->root, key)) : failure();
}

ct_value ct_current_node(ct_run *run) {
    if (setup_of(run)->node && *setup_of(run)->node)
        return ct_cstring(run, setup_of(run)->node);
    ct_value node = ct_state_part(run, LITERAL("node"));
    return run->failed ? failure() : is_string(node) && size_of(node) ? node : LITERAL("main");
}

ct_value ct_node_part(ct_run *run, ct_value key) {
    const Draft *draft = ct_draft(run);
    ct_value nodes = draft ? ct_draft_get(run, draft, draft->root, LITERAL("nodes")) : failure();
    if (is_undefined(nodes) || ct_failed(nodes))
        return shown(run, draft, nodes);
    return shown(run, draft,
                 member(run, draft, member(run, draft, nodes, ct_current_node(run)), key));
}
