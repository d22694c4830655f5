/* The store's agents: adding them, and asking them. A model may have written an agent's prompt, so
 * that is a template which can reach nothing. */
#include "host/process.h"
#include "host/services/requests.h"
#include "host/services/services.h"

enum {
    STEPS_PER_MILLISECOND = 200000,
    STEPS_PER_ENGINE = 20000
};

/* A field as a string: "" if it is missing or none. An id or a tel may be a number. */
static ct_value field(ct_run *run, ct_value record, const char *key) {
    ct_value value = ct_get(run, record, key);
    return ct_type_of(value) <= CT_NONE ? ct_nothing(run) : ct_to_string(run, value);
}

static ct_value current_user(ct_run *run) {
    return field(run, ct_get(run, ct_state(run), "user"), "tel");
}

/* Another user's agent is refused in the same words as one that does not exist. */
static ct_value find_usable(ct_run *run, ct_value id) {
    ct_value agent = ct_find_record(run, "agents", id);
    if (ct_is_mapping(agent) && (ct_is_word(ct_get(run, agent, "privacy"), "Public") ||
                                 ct_equal(run, field(run, agent, "owner"), current_user(run))))
        return agent;
    return ct_fail(run, "no agent with the id \"%.*s\" is public or this user's own",
                   STRING_ARGS(id));
}

/* ---- Prompts ---- */

static ct_value render_in(ct_run *run, ct_run *apart, ct_text source) {
    *ct_run_limits(apart) = *ct_run_limits(run);
    ct_set_now(apart, ct_now(run));
    ct_template *compiled = ct_compile(apart, "prompt", source.bytes, source.length, NULL);
    bool rendered = compiled && ct_render(apart, compiled, ct_undefined());
    ct_template_release(compiled);
    ct_text text = ct_output(apart, CT_TEXT);
    if (rendered)
        return ct_string(run, text.bytes, text.length);
    const ct_error *error = ct_last_error(apart);
    return ct_fail(run,
                   "the agent's prompt, which has no state, files, includes or grants, fails at "
                   "its line %u, column %u: %s",
                   error->line, error->column, error->message);
}

/* It takes an engine of its own, which has no loader, no bundle, no handler and no key. */
static ct_value render_prompt(ct_run *run, ct_value prompt) {
    if (!ct_spend(run, STEPS_PER_ENGINE))
        return ct_nothing(run);
    int64_t start = ct_milliseconds();
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *apart = engine && ct_host_define(engine) ? ct_run_new(engine) : NULL;
    ct_value text = apart ? render_in(run, apart, ct_text_of(prompt))
                          : ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    ct_run_free(apart);
    ct_engine_free(engine);
    /* The caller pays, also for a failure, or each agent would get the limit on steps anew. */
    uint64_t spent = (uint64_t)(ct_milliseconds() - start) * STEPS_PER_MILLISECOND;
    return ct_spend(run, spent) ? text : ct_nothing(run);
}

ct_value ct_spell_call_agent(ct_run *run, const ct_value *args) {
    ct_value agent = find_usable(run, args[0]);
    if (!ct_text_of(args[1]).length)
        return ct_fail(run, "there is no question; put it between the tags");
    const char *prompt = ct_to_cstring(run, render_prompt(run, field(run, agent, "prompt"))),
               *model = ct_to_cstring(run, field(run, agent, "model")),
               *question = ct_to_cstring(run, args[1]);
    return ct_has_failed(run) ? ct_nothing(run) : ct_ask_model(run, model, prompt, question);
}

/* ---- Adding ---- */

/* Only these keys of `wanted` count: an id or an owner is never the caller's to choose. */
static ct_value add_agent(ct_run *run, ct_value wanted) {
    static const char *const keys[] = {"name", "description", "privacy", "prompt", "model"};
    ct_value agent = ct_map(run);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        ct_value value = ct_get(run, wanted, keys[i]);
        if (ct_type_of(value) > CT_NONE && ct_type_of(value) != CT_STRING)
            return ct_fail(run, "the agent's \"%s\" must be a string, not %s", keys[i],
                           ct_type_name(value));
        ct_set(run, agent, keys[i], field(run, wanted, keys[i]));
    }
    ct_value privacy = field(run, agent, "privacy");
    bool is_public = ct_is_word(privacy, "Public");
    if (!ct_text_of(field(run, agent, "name")).length)
        return ct_fail(run, "the agent needs a \"name\"");
    if (!is_public && !ct_is_word(privacy, "Personal") && ct_text_of(privacy).length)
        return ct_fail(run, "privacy must be \"Personal\" or \"Public\", not \"%.*s\"",
                       STRING_ARGS(privacy));
    ct_set(run, agent, "privacy", ct_cstring(run, is_public ? "Public" : "Personal"));
    ct_set(run, agent, "owner", current_user(run));
    if (ct_failed(render_prompt(run, field(run, agent, "prompt"))) ||
        !ct_change(run, CT_APPEND, agent, "agents"))
        return ct_nothing(run);
    ct_value agents = ct_get(run, ct_state(run), "agents");
    return field(run, ct_item(run, agents, ct_integer(-1)), "id");
}

ct_value ct_spell_create_agent(ct_run *run, const ct_value *args) {
    ct_value wanted = ct_parse_foreign_json(run, ct_text_of(args[0]), "the agent's description");
    if (!ct_is_mapping(wanted))
        return ct_fail(run, "describe the agent as a JSON object, with \"name\", \"description\", "
                            "\"privacy\", \"prompt\" and \"model\"");
    return add_agent(run, wanted);
}

ct_value ct_spell_copy_agent(ct_run *run, const ct_value *args) {
    ct_value original = find_usable(run, args[0]), wanted = ct_map(run);
    ct_set(run, wanted, "name",
           ct_type_of(args[1]) == CT_STRING ? args[1] : field(run, original, "name"));
    ct_set(run, wanted, "privacy", args[2]);
    ct_set(run, wanted, "description",
           ct_type_of(args[3]) == CT_STRING ? args[3] : field(run, original, "description"));
    ct_set(run, wanted, "prompt", field(run, original, "prompt"));
    ct_set(run, wanted, "model", field(run, original, "model"));
    return ct_has_failed(run) ? ct_nothing(run) : add_agent(run, wanted);
}
