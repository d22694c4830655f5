/* The store's agents: adding them, and asking them. A model may have written an agent's prompt, so
 * that is a template which can reach only its own name and the shared skills. */
#include <string.h>

#include "ext/host/process.h"
#include "ext/host/services/requests.h"
#include "ext/host/services/services.h"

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
                   CT_STRING_ARGS(id));
}

/* ---- Prompts ---- */

static ct_value unavailable(ct_run *run, const ct_value *args) {
    return ct_missing(run, "<%s> is not available to an agent's prompt",
                      (const char *)ct_intrinsic_data(run));
}

static bool load_nothing(ct_run *run, void *data, const char *name, ct_source *source) {
    source->text = (ct_text){"", 0};
    return ct_notice(run, "an agent's prompt cannot include '%s'", name);
}

/* The names of the standard spells, and rows to hide the host's with. */
typedef struct Spells {
    ct_run *run;
    ct_value standard;
    ct_intrinsic *withheld;
    size_t count;
} Spells;

static void note_standard(void *data, const ct_intrinsic *row) {
    const Spells *spells = data;
    if (row->kind == CT_SPELL)
        ct_set(spells->run, spells->standard, row->name, ct_none());
}

static void withhold(void *data, const ct_intrinsic *row) {
    Spells *spells = data;
    bool reads_skills = strcmp(row->name, "skills") == 0 || strcmp(row->name, "select") == 0 ||
                        strcmp(row->name, "skills_file") == 0;
    if (row->kind != CT_SPELL || !(row->where & CT_IN_TEMPLATES) || reads_skills ||
        ct_type_of(ct_get(spells->run, spells->standard, row->name)) == CT_NONE)
        return;
    if (spells->withheld) {
        ct_intrinsic *copy = &spells->withheld[spells->count];
        *copy = *row;
        copy->function = unavailable;
        copy->data = (void *)row->name;
        copy->grants = 0;
    }
    spells->count++;
}

/* Gives an engine the host's spells, of which all but those for shared skills only give a notice.
 */
static bool define_for_agent(ct_run *run, ct_engine *engine) {
    Spells spells = {.run = run, .standard = ct_map(run)};
    ct_each_intrinsic(engine, CT_DIALECT_AGENT, note_standard, &spells);
    if (!ct_host_define(engine))
        return false;
    ct_each_intrinsic(engine, CT_DIALECT_AGENT, withhold, &spells);
    spells =
        (Spells){run, spells.standard, ct_allocate(run, spells.count * sizeof(ct_intrinsic)), 0};
    if (ct_has_failed(run))
        return false;
    ct_each_intrinsic(engine, CT_DIALECT_AGENT, withhold, &spells);
    ct_set_loader(engine, &(ct_loader){.load = load_nothing});
    return ct_define(engine, spells.withheld, spells.count);
}

static void pass_on_notices(ct_run *run, ct_run *apart) {
    ct_items events = ct_items_of(apart, ct_events(apart));
    for (size_t i = 0; i < events.count; i++)
        if (ct_is_word(ct_get(apart, events.values[i], "type"), "notice"))
            ct_notice(run, "in the agent's prompt: %.*s",
                      CT_STRING_ARGS(ct_get(apart, events.values[i], "message")));
}

static ct_value render_in(ct_run *run, ct_run *apart, ct_value agent) {
    ct_text source = ct_text_of(field(run, agent, "prompt")),
            name = ct_text_of(field(run, agent, "name"));
    ct_host host = {.root = ct_host_of(run)->root};
    ct_value state = ct_map(apart);
    ct_set(apart, state, "agent", ct_string(apart, name.bytes, name.length));
    *ct_run_setup(apart) =
        (ct_setup){.state = state, .host = &host, .language = ct_in_language(run, "zh", "en")};
    *ct_run_limits(apart) = *ct_run_limits(run);
    ct_name_settings_as(apart, run);
    ct_set_now(apart, ct_now(run));
    ct_template *compiled =
        ct_has_failed(run) ? NULL : ct_compile(apart, "prompt", source.bytes, source.length, NULL);
    bool rendered = compiled && ct_render(apart, compiled, ct_undefined());
    ct_template_release(compiled);
    ct_text text = ct_output(apart, CT_TEXT);
    pass_on_notices(run, apart);
    if (rendered)
        return ct_string(run, text.bytes, text.length);
    const ct_error *error = ct_last_error(apart);
    return ct_fail(run,
                   "the agent's prompt, which has no state, files, includes or grants, fails at "
                   "its line %u, column %u: %s",
                   error->line, error->column, error->message);
}

/* It takes an engine of its own, which has no bundle, no handler and no key. */
static ct_value render_prompt(ct_run *run, ct_value agent) {
    if (!ct_spend(run, STEPS_PER_ENGINE))
        return ct_nothing(run);
    int64_t start = ct_milliseconds();
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *apart = engine && define_for_agent(run, engine) ? ct_run_new(engine) : NULL;
    ct_value text =
        apart ? render_in(run, apart, agent) : ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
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
    const char *prompt = ct_to_cstring(run, render_prompt(run, agent)),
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
        if (ct_is_given(value) && ct_type_of(value) != CT_STRING)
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
                       CT_STRING_ARGS(privacy));
    ct_set(run, agent, "privacy", ct_cstring(run, is_public ? "Public" : "Personal"));
    ct_set(run, agent, "owner", current_user(run));
    if (ct_failed(render_prompt(run, agent)) || !ct_change(run, CT_APPEND, agent, "agents"))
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
