/* What the agent language adds to a run's result. */
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/front/front.h"
#include "ext/agent/state/state.h"
#include "ext/chat/api/request.h"

static ct_value request_for(ct_run *run, ct_value prompt, ct_value api_name) {
    int api = ct_read_choice(run, "format", ct_api_names, api_name);
    return api < 0 ? failure() : ct_request(run, prompt, (ct_api)api, setup_of(run)->image_url);
}

ct_value ct_request_of(ct_run *run, ct_value prompt, ct_value api) {
    if (!is_string(prompt))
        return ct_fail(run, "only the result of a prompt has a request");
    return request_for(run, ct_parse_json(run, "the prompt", prompt.as.bytes, size_of(prompt)),
                       api);
}

/* The prompt's own run is still busy, so the model's template gets a run of its own. */
ct_value ct_apply_model(ct_run *run, ct_value prompt, ct_chat_result wanted) {
    const ct_setup *setup = setup_of(run);
    ct_value request = ct_write_request(run, prompt, CT_OPENAI, FOR_TEMPLATE, setup->image_url);
    ct_value arguments = ct_map(run);
    ct_put_all(run, arguments, setup->model_arguments);
    ct_set(run, arguments, "add_generation_prompt", ct_boolean(true));
    if (run->failed)
        return failure();
    ct_run *apart = ct_run_new(run->engine);
    if (!apart)
        return ct_fail_memory(run);
    apart->limits = run->limits;
    ct_set_now(apart, ct_now(run));
    ct_value applied = ct_chat_apply(apart, setup->model, request, arguments, wanted, NULL);
    if (ct_failed(applied)) {
        const ct_error *error = ct_last_error(apart);
        ct_fail_setting(run, error->kind, error->setting, "in the model's chat template: %s",
                        error->message);
    } else {
        applied = ct_plain(run, applied);
    }
    ct_run_free(apart);
    return applied;
}

/* All that a reply needs to know of the prompt that it answers. */
static ct_value make_ticket(ct_run *run) {
    ct_value tools = setup_of(run)->tools;
    return RECORD(run, "node", ct_current_node(run), "tools",
                  is_given(tools) ? tools : ct_boolean(false), "template",
                  ct_get(run, ct_details(run), "template"));
}

/* The fields that are made from the prompt's messages. */
static void add_prompt_fields(ct_run *run, ct_value fields) {
    const ct_setup *setup = setup_of(run);
    if (!setup->request && !setup->messages && !setup->answerable && !setup->model)
        return;
    ct_value prompt = ct_prompt(run);
    if (ct_failed(prompt)) {
        run->failed = true;
        return;
    }
    if (setup->request)
        ct_set(run, fields, "request", request_for(run, prompt, ct_cstring(run, setup->request)));
    if (setup->messages && !run->failed)
        ct_set(run, fields, "messages", ct_messages(run, setup->image_url));
    if (setup->answerable && !run->failed)
        ct_set(run, fields, "prompt", ct_to_json(run, prompt));
    if (setup->model && !run->failed)
        ct_put_all(run, fields,
                   ct_apply_model(run, prompt, setup->segments ? CT_CHAT_SEGMENTS : CT_CHAT_TEXT));
}

void ct_prepare_result(ct_run *run) {
    Effects *effects = ct_effects(run);
    if (!effects)
        return;
    effects->prepared = ct_map(run);
    if (setup_of(run)->answerable) {
        ct_set(run, effects->prepared, "node", ct_plain(run, ct_current_node(run)));
        ct_set(run, effects->prepared, "ticket", ct_to_json(run, make_ticket(run)));
    }
    if (!ct_is_retry(run))
        add_prompt_fields(run, effects->prepared);
    ct_keep(run);
}

void ct_add_to_result(ct_run *run, ct_value result) {
    const Effects *effects = agent_of(run)->effects;
    bool is_prompt = effects && is_given(effects->prepared);
    /* Other callers may have released their template, which the details would name. */
    if (is_prompt || !agent_of(run)->compiled)
        ct_put_all(run, result, ct_details(run));
    if (is_prompt)
        ct_put_all(run, result, effects->prepared);
    /* A retry has the first run's messages only after its commit. */
    if (is_prompt && ct_is_retry(run))
        add_prompt_fields(run, result);

    /* So far, the result has only the events of the model's chat template. */
    ct_value lists[] = {ct_events(run), ct_get(run, result, "events")}, events = ct_list(run);
    for (size_t list = 0; list < COUNT_OF(lists) && !run->failed; list++) {
        ct_items items = ct_items_of(run, lists[list]);
        for (size_t i = 0; i < items.count; i++)
            ct_append(run, events, items.values[i]);
    }
    ct_set(run, result, "events", events);
    if (!is_undefined(setup_of(run)->state))
        ct_set(run, result, "state", ct_state_after(run));
}
