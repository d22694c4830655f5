/* Run ids, which make a retry harmless.
 *
 * `$runs` has a mapping for each id, from the kind of run to its result, so that a prompt and its
 * reply can share an id. Once an id is no longer among the latest, its results become `true`. */
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/state/state.h"
#include "ext/chat/api/api.h"
#include "runtime/output.h"
#include "runtime/text.h"

enum {
    KEPT_IDS = 16
};

static const char view_names[][8] = {"text", "history", "display"};

bool ct_is_retry(const ct_run *run) {
    return agent_of(run)->effects && !is_undefined(agent_of(run)->effects->earlier);
}

/* A store of format 1 kept one result for an id, and not its kind. */
static const char *kind_of_old_result(ct_run *run, const Draft *draft, ct_value result) {
    ct_value outputs =
        ct_draft_read(run, draft, KEYS(LITERAL("nodes"), ct_current_node(run), LITERAL("outputs")));
    ct_value text = ct_string_at(run, result, "text");
    ct_items events = ct_items_at(run, result, "events");
    if (ct_is_list(outputs) && (ct_contains(run, outputs, text) ||
                                ct_contains(run, outputs, ct_get(run, result, "history"))))
        return strcmp(agent_of(run)->kind, "output") == 0 ? "output" : "reply";
    if (events.count && string_is(ct_get(run, events.values[0], "type"), "command"))
        return "call";
    return size_of(text) ? "prompt" : "result";
}

/* A new mapping with the results of an id, by kind. */
static ct_value results_of(ct_run *run, const Draft *draft, ct_value id) {
    ct_value stored = ct_draft_read(run, draft, KEYS(RUNS_KEY, id));
    if (!ct_is_mapping(stored))
        return ct_map(run);
    stored = ct_plain(run, stored);
    return is_undefined(ct_get(run, stored, "events"))
               ? stored
               : RECORD(run, kind_of_old_result(run, draft, stored), stored);
}

bool ct_find_earlier_result(ct_run *run, const Draft *draft) {
    const char *id = setup_of(run)->run_id;
    ct_value result =
        id ? ct_get(run, results_of(run, draft, ct_cstring(run, id)), agent_of(run)->kind)
           : ct_undefined();
    if (ct_is_mapping(result))
        agent_of(run)->effects->earlier = result;
    else if (is_given(result))
        ct_fail_as(run, CT_ERROR_STORE,
                   "the run '%s' was committed before, so nothing was changed; its result is gone, "
                   "since only those of the %d latest ids are kept",
                   id, KEPT_IDS);
    return is_given(result);
}

static void set(ct_run *run, Draft *draft, ct_items path, ct_value value) {
    ct_apply(run, draft, (ct_delta){CT_SET, path, value}, ct_undefined());
}

static void add_latest_id(ct_run *run, Draft *draft, ct_value id) {
    ct_value stored = ct_draft_read(run, draft, KEYS(LATEST_RUNS_KEY));
    ct_value ids = ct_is_list(stored) ? ct_plain(run, stored) : ct_list(run);
    if (ct_contains(run, ids, id) || !ct_append(run, ids, id))
        return;
    if (ids.as.list->count > KEPT_IDS) {
        ct_value oldest = ids.as.list->items[0], results = results_of(run, draft, oldest);
        for (size_t i = 0; !run->failed && i < results.as.map->count; i++)
            results.as.map->entries[i].value = ct_boolean(true);
        set(run, draft, KEYS(RUNS_KEY, oldest), results);
        ids = ct_list_slice(run, ids, 1, KEPT_IDS);
    }
    set(run, draft, KEYS(LATEST_RUNS_KEY), ids);
}

/* A provider's own tool may hold a secret, such as the token for an MCP server. A prompt that has
 * one is kept without its tools, and a retry uses those that it is given. */
static ct_value prompt_to_keep(ct_run *run) {
    ct_value prompt = agent_of(run)->effects->messages.count ? ct_prompt(run) : ct_undefined();
    ct_items tools = ct_items_at(run, prompt, "tools");
    for (size_t i = 0; i < tools.count; i++)
        if (is_given(ct_get(run, tools.values[i], "own")))
            return ct_without_keys(run, prompt, "tools");
    return prompt;
}

void ct_keep_result(ct_run *run, Draft *draft) {
    ct_value id = ct_cstring(run, setup_of(run)->run_id), results = results_of(run, draft, id);
    ct_value result = RECORD(run, "events", ct_events(run), "details", ct_details(run), "prompt",
                             prompt_to_keep(run));
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_value copy = ct_copy_string(run, text.bytes, text.length);
        if (view == CT_TEXT || !ct_equal(run, copy, ct_get(run, result, "text")))
            ct_set(run, result, view_names[view], copy);
    }
    ct_set(run, results, agent_of(run)->kind, result);
    set(run, draft, KEYS(RUNS_KEY, id), results);
    add_latest_id(run, draft, id);
}

void ct_give_earlier_result(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    output_truncate(run, 0);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_value text = ct_get(run, effects->earlier, view_names[view]);
        ct_write_hidden(run, is_string(text) ? text : ct_string_at(run, effects->earlier, "text"),
                        HIDDEN_FROM_ALL & ~(1U << view));
    }
    ct_run_take_views(run);
    ct_items events = ct_items_at(run, effects->earlier, "events");
    for (size_t i = 0; i < events.count; i++)
        (void)PUSH(run, effects->events, events.values[i]);
    effects->details = ct_get(run, effects->earlier, "details");
}
