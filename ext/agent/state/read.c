/* Reading the parts of the state that every command and spell asks for. */
#include "ext/agent/state/state.h"

ct_value ct_read_path(ct_run *run, ct_items path) {
    const Draft *draft = ct_draft(run);
    return draft ? ct_draft_read(run, draft, path) : failure();
}

ct_value ct_state(ct_run *run) {
    const Draft *draft = ct_draft(run);
    return draft ? ct_draft_state(run, draft, true) : failure();
}

ct_value ct_state_after(ct_run *run) {
    const Effects *effects = agent_of(run)->effects;
    if (setup_of(run)->store)
        return ct_fail(run, "this run's state is in its store");
    if (effects && effects->draft)
        return ct_plain(run, ct_draft_state(run, effects->draft, false));
    return is_undefined(setup_of(run)->state) ? ct_map(run) : setup_of(run)->state;
}

ct_value ct_current_node(ct_run *run) {
    if (setup_of(run)->node && *setup_of(run)->node)
        return ct_cstring(run, setup_of(run)->node);
    ct_value node = ct_state_part(run, LITERAL("node"));
    return run->failed ? failure() : is_string(node) && size_of(node) ? node : LITERAL("main");
}

ct_value ct_node_part(ct_run *run, ct_value key) {
    return ct_read_path(run, KEYS(LITERAL("nodes"), ct_current_node(run), key));
}

const char *ct_in_language(ct_run *run, const char *chinese, const char *english) {
    const char *given = setup_of(run)->language;
    ct_value language = given ? ct_cstring(run, given) : ct_state_part(run, LITERAL("language"));
    bool is_english =
        is_string(language) && size_of(language) >= 2 && same_bytes(language.as.bytes, "en", 2);
    return is_english ? english : chinese;
}
