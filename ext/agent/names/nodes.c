/* Reading a node from the state, and choosing the nodes that run next. */
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/rows.h"

/* A name that is missing may be no error, so looking for a like one must stay cheap. */
enum {
    MOST_CANDIDATES = 256,
    LONG_NAME = 64
};

ct_value ct_find_node(ct_run *run, ct_value name) {
    ct_value node = ct_item(run, state_part(run, "nodes"), name);
    return ct_is_mapping(node) || ct_failed(node) ? node : ct_undefined();
}

int64_t ct_node_count(ct_run *run, ct_value node, const char *part) {
    ct_value items = ct_get(run, node, part);
    int64_t count = ct_is_list(items) || ct_is_mapping(items) ? ct_length(run, items) : 0;
    return count > 0 ? count : 0;
}

ct_value ct_node_latest(ct_run *run, ct_value node, const char *part) {
    ct_value items = ct_get(run, node, part);
    return ct_is_list(items) ? ct_item(run, items, ct_integer(-1)) : ct_undefined();
}

ct_value ct_node_output(ct_run *run, ct_value node) {
    return ct_node_latest(run, node, "outputs");
}

ct_value ct_missing_node(ct_run *run, ct_value name) {
    return ct_missing_key(run, state_part(run, "nodes"), name, "node");
}

ct_value ct_missing_key(ct_run *run, ct_value mapping, ct_value name, const char *what) {
    ct_value hint = ct_key_hint(run, mapping, name);
    if (ct_failed(hint))
        return hint;
    return ct_missing(run, "there is no %s '%.*s'%.*s", what, STRING_ARGS(name), STRING_ARGS(hint));
}

ct_value ct_key_hint(ct_run *run, ct_value mapping, ct_value name) {
    Suggestion suggestion = {.wanted = name};
    int64_t count = ct_is_mapping(mapping) ? ct_length(run, mapping) : 0;
    size_t size = size_of(name) < LONG_NAME ? size_of(name) : LONG_NAME;
    if (count > 0 && count <= MOST_CANDIDATES && spend(run, (size_t)count * (32 + 2 * size * size)))
        ct_suggest_keys(run, &suggestion, mapping);
    if (!is_string(suggestion.best))
        return run->failed ? failure() : LITERAL("");
    return ct_format(run, "; did you mean '%.*s'?", STRING_ARGS(suggestion.best));
}

bool ct_check_successor(ct_run *run, ct_value name) {
    if (!is_string(name) || size_of(name) == 0)
        return !ct_failed(ct_fail(run, "the node to go to needs a name"));
    ct_value successors = ct_node_part(run, LITERAL("next"));
    if (!ct_is_list(successors) || ct_contains(run, successors, name))
        return !run->failed;
    ct_value here = ct_current_node(run), choices = ct_to_json(run, successors);
    if (!run->failed)
        ct_fail(run, "'%.*s' cannot follow '%.*s'; the nodes that can are %.*s", STRING_ARGS(name),
                STRING_ARGS(here), STRING_ARGS(choices));
    return false;
}

bool ct_hand_over(ct_run *run, ct_value name, ct_value message) {
    return ct_check_successor(run, name) && ct_choose_next(run, name) &&
           (is_undefined(message) || ct_change(run, CT_APPEND, message, "nodes.*.inputs", name));
}
