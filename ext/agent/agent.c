/* Plugs the agent language into the engine. */
#include "ext/agent/agent.h"

#include "ext/agent/command.h"
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/front/front.h"
#include "ext/agent/state/state.h"
#include "runtime/text.h"
#include "stdlib/library.h"
#include "vm/frame.h"

// clang-format off
#define TABLES(X) \
    X(list_member) X(reference) X(role) X(system) X(talk) X(transcript) \
    X(check_spell) X(flow_spell) X(output_spell) X(variable_spell) X(view_spell) \
    X(flow_command) X(prompt) X(template_command) X(format1_command) X(tools_prompt) \
    X(file_writer) X(file_reader) X(construct) X(message) X(optional)
// clang-format on

#define X(name) extern const Table ct_##name##_table;
TABLES(X)
#undef X

static bool add_rows(Registry *registry, const ct_allocator *allocator) {
#define X(name) &ct_##name##_table,
    static const Table *const tables[] = {TABLES(X) NULL};
#undef X
    return ct_add_tables(registry, allocator, tables);
}

ct_setup *ct_run_setup(ct_run *run) {
    return &agent_of(run)->setup;
}

static void reset(ct_run *run) {
    agent_of(run)->effects = NULL;
    agent_of(run)->compiled = NULL;
}

/* False if the run has failed, or is a retry. */
static bool open_state(ct_run *run, const char *kind) {
    agent_of(run)->kind = kind;
    if (!ct_effects_open(run))
        return false;
    agent_of(run)->effects->starts_turn = setup_of(run)->input != NULL;
    return (!agent_of(run)->effects->starts_turn || ct_start_turn(run)) && ct_start_fitting(run);
}

ALWAYS_INLINE bool begin_as(ct_run *run, const ct_template *compiled, const char *kind) {
    Agent *agent = agent_of(run);
    bool has_work = agent->setup.input || agent->setup.store || agent->setup.budget;
    agent->effects = NULL;
    agent->fitting = NULL;
    agent->compiled = compiled;
    agent->extension.has_state =
        has_work || !is_undefined(agent->setup.state) || !is_undefined(agent->setup.tools);
    return LIKELY(!has_work) || open_state(run, kind);
}

static bool begin(ct_run *run, const ct_template *compiled) {
    return begin_as(run, compiled, compiled->options.stage == CT_OUTPUT ? "output" : "prompt");
}

static void finish_template(ct_run *run, const ct_template *compiled, ct_value data) {
    if (compiled->options.stage == CT_PROMPT) {
        ct_add_own_rounds(run);
        if (ct_fit_prompt(run, data))
            ct_finish_prompt(run);
        return;
    }
    /* A template at the output stage speaks for its node, as a reply does. Its calls need a step,
     * for their results to be handed back to. */
    ct_value history = ct_stored_view(run, CT_HISTORY);
    if (ct_settle_next(run) && ct_record_output(run, history) &&
        agent_of(run)->effects->calls.count)
        ct_record_step(run, history, ct_undefined());
}

/* Runs a template from its start, with none of what its last attempt did. */
static void run_again(ct_run *run, const ct_template *compiled, ct_value data) {
    output_truncate(run, 0);
    run->copies = NULL;
    run->modules = run->noticed = ct_undefined();
    run->steps = 0;
    if (begin(run, compiled) && ct_run_template(run, compiled, data, false))
        ct_run_take_views(run);
}

static void rendered(ct_run *run, const ct_template *compiled, ct_value data) {
    for (unsigned attempts = 1;; attempts++) {
        if (!run->failed && !ct_is_retry(run))
            finish_template(run, compiled, data);
        if (ct_effects_settle(run, attempts))
            return;
        run_again(run, compiled, data);
    }
}

static bool is_interrupted(ct_run *run) {
    return setup_of(run)->is_interrupted && setup_of(run)->is_interrupted(run);
}

const ExtensionType ct_agent_extension = {
    .size = sizeof(Agent),
    .add_rows = add_rows,
    .begin = begin,
    .rendered = rendered,
    .commit = ct_effects_close,
    .reset = reset,
    .is_interrupted = is_interrupted,
    .configure = ct_configure_setup,
    .prepare_result = ct_prepare_result,
    .add_to_result = ct_add_to_result,
    .cast = ct_cast,
    .begin_section = ct_open_message,
    .end_section = ct_close_message,
    .notice = ct_notice,
    .missing = ct_missing,
};

bool ct_begin_work(ct_run *run, const char *kind) {
    if (!ct_run_begin(run))
        return false;
    run->options = (ct_options){.dialect = CT_DIALECT_AGENT, .stage = CT_OUTPUT};
    begin_as(run, NULL, kind);
    return true;
}

bool ct_transact(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data) {
    if (!ct_begin_work(run, "work"))
        return false;
    if (!run->failed && !ct_is_retry(run)) {
        ct_value result = work(run, data);
        if (is_type(result, CT_WRITTEN) || ct_write_value(run, result))
            ct_run_take_views(run);
    }
    return ct_commit(run);
}

bool ct_transact_freely(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data) {
    uint64_t steps = run->limits.steps;
    run->limits.steps = INT64_MAX;
    bool succeeded = ct_transact(run, work, data);
    run->limits.steps = steps;
    return succeeded;
}

ct_value ct_events(ct_run *run) {
    const Effects *effects = agent_of(run)->effects;
    static const List no_events;
    return effects ? ct_list_of(run, effects->events.items, effects->events.count, FLAVOR_LIST)
                   : list_value((List *)&no_events, FLAVOR_LIST);
}
