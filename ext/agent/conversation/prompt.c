/* What a prompt gives beside its text: its messages, its tools, and which template it was. */
#include "engine/engine.h"
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/conversation/offer.h"
#include "ext/agent/rows.h"
#include "ext/agent/state/state.h"
#include "ext/chat/api/request.h"
#include "grammar/ast.h"
#include "vm/program.h"

/* The template being rendered at 0, and then each that it has included; NULL past the last. */
static const Program *template_at(const ct_run *run, size_t position) {
    const Map *included = is_type(run->templates, CT_MAP) ? run->templates.as.map : NULL;
    if (position == 0)
        return agent_of(run)->compiled;
    return included && position <= included->count
               ? included->entries[position - 1].value.as.object->self
               : NULL;
}

/* ---- Messages ---- */

/* [name, line, column] of what is running. */
static ct_value running_place(ct_run *run) {
    const Program *program;
    for (size_t i = 0; run->place && (program = template_at(run, i)); i++) {
        if ((uintptr_t)run->place - (uintptr_t)program->places >=
            program->header.counts[PART_PLACES] * sizeof(Place))
            continue;
        ct_value place[] = {ct_cstring(run, program->name), ct_integer(run->place->line),
                            ct_integer(run->place->column)};
        return ct_list_of(run, place, COUNT_OF(place), FLAVOR_LIST);
    }
    return ct_none();
}

static ct_value begin_message(ct_run *run, ct_value fields, ct_value place) {
    Effects *effects = ct_effects(run);
    return effects ? ct_begin_message(run, &effects->messages,
                                      (Message){.fields = fields,
                                                .place = place,
                                                .first_event = effects->events.count})
                   : failure();
}

ct_value ct_open_message(ct_run *run, ct_value header) {
    const ct_value known[] = {LITERAL("role"), LITERAL("name"), LITERAL("tool_calls"),
                              LITERAL("tool_call_id"), LITERAL("cache")};
    if (is_undefined(header))
        return ct_fail_undefined(run, header);
    ct_value fields = ct_plain(run, is_type(header, CT_MAP) ? header : RECORD(run, "role", header));
    ct_value names = ct_list_of(run, known, COUNT_OF(known), FLAVOR_LIST);
    for (size_t i = 0; !run->failed && i < fields.as.map->count; i++) {
        ct_value key = fields.as.map->entries[i].key;
        if (ct_contains(run, names, key))
            continue;
        ct_fail(run, "a message takes name, tool_calls, tool_call_id and cache, but not '%.*s'",
                STRING_ARGS(key));
        ct_suggest_among(run, key, (ct_items){known, COUNT_OF(known)});
    }
    return begin_message(run, fields, running_place(run));
}

bool ct_close_message(ct_run *run, ct_value number, size_t start) {
    Effects *effects = ct_effects(run);
    return effects && ct_end_message(run, &effects->messages, number, start, effects->events.count);
}

/* `cache` is the mark for the message, or else none. */
static void write_message(ct_run *run, ct_value message, ct_value place, ct_value cache) {
    if (!ct_is_mapping(message)) {
        ct_fail_type(run, "each of the messages", "a mapping with a role and its content", message);
        return;
    }
    ct_value fields = ct_plain_with_views(run, message);
    if (!run->failed && is_undefined(ct_get(run, fields, "content")))
        ct_set(run, fields, "content", ct_none());
    if (!run->failed && is_given(cache))
        ct_set(run, fields, "cache", cache);
    ct_value number = begin_message(run, fields, place),
             text = ct_text_of_content(run, ct_get(run, fields, "content"));
    size_t start = output_size(run);
    if (!run->failed && write_string(run, ct_get(run, fields, "role")) && write_text(run, ": ") &&
        write_string(run, text) && write_byte(run, '\n'))
        ct_close_message(run, number, start);
}

/* Whether a message is a result, and the prompt's latest calls do not have its call. */
static bool is_orphan(ct_run *run, ct_value message) {
    if (!field_is(run, message, "role", "tool"))
        return false;
    const Effects *effects = agent_of(run)->effects;
    size_t count = effects ? effects->messages.count : 0;
    while (count && field_is(run, effects->messages.items[count - 1].fields, "role", "tool"))
        count--;
    ct_items calls = {0};
    if (count)
        calls = ct_items_at(run, effects->messages.items[count - 1].fields, "tool_calls");
    for (size_t i = 0; i < calls.count && spend(run, 8); i++)
        if (same_string(ct_string_at(run, calls.values[i], "id"),
                        ct_string_at(run, message, "tool_call_id")))
            return false;
    return true;
}

static ct_value write_messages(ct_run *run, const ct_value *args) {
    if (is_undefined(args[0]))
        return permit_undefined(run, args[0]) ? ct_missing(run, "the messages are undefined")
                                              : failure();
    if (!ct_is_iterable(args[0]) || is_string(args[0]) || ct_is_mapping(args[0]))
        return ct_fail_type(run, "the messages", "a list", args[0]);
    ct_value place = running_place(run);
    ct_items messages = ct_fit_messages(run, args[0]);
    /* A slice may start among the results of calls that it has cut off. */
    size_t first = 0;
    while (first < messages.count && is_orphan(run, messages.values[first]))
        first++;
    for (size_t i = first; i < messages.count && !run->failed && spend(run, 32); i++)
        write_message(run, messages.values[i], place,
                      i + 1 == messages.count ? args[1] : ct_none());
    return run->failed ? failure() : ct_written();
}

static const ct_intrinsic rows[] = {
    {INTERNAL_ROW(ROW_MESSAGES, "messages, cache=none", write_messages, "`{% messages %}`.")},
};
DEFINE_TABLE(ct_message_table, rows);

void ct_add_own_rounds(ct_run *run) {
    if (agent_of(run)->compiled->options.dialect != CT_DIALECT_GRAPH || run->failed)
        return;
    ct_items rounds = ct_rounds_of_turn(run);
    run->place = NULL;
    rounds = ct_fit_messages(run, ct_list_of(run, rounds.values, rounds.count, FLAVOR_LIST));
    for (size_t i = 0; i < rounds.count && !run->failed; i++) {
        ct_value number = begin_message(run, ct_plain(run, rounds.values[i]), ct_none());
        if (!run->failed)
            ct_close_message(run, number, output_size(run));
    }
    if (rounds.count && !run->failed)
        ct_run_take_views(run);
}

/* ---- The results ---- */

static ct_value gather_messages(ct_run *run) {
    const Effects *effects = agent_of(run)->effects;
    return ct_gather_messages(run, effects ? &effects->messages : &(Messages){0}, ct_events(run));
}

/* By node, the template of its latest prompt. Only a store keeps it for the reply. */
#define TEMPLATES_KEY LITERAL("$templates")

static ct_value remembered_template(ct_run *run) {
    ct_value templates = ct_state_part(run, TEMPLATES_KEY);
    return ct_is_mapping(templates) ? ct_plain(run, ct_item(run, templates, ct_current_node(run)))
                                    : ct_undefined();
}

static bool remember_template(ct_run *run) {
    if (!setup_of(run)->store)
        return true;
    ct_value template = ct_identify_rendered(run, agent_of(run)->compiled);
    ct_value before = remembered_template(run);
    if (!is_given(before) || !ct_equal(run, template, before))
        ct_change_path(run, CT_SET, template, KEYS(TEMPLATES_KEY, ct_current_node(run)));
    return ct_set_detail(run, "template", template);
}

ct_value ct_answered_template(ct_run *run) {
    ct_value ticketed = ct_get(run, setup_of(run)->ticket, "template");
    return is_given(ticketed) ? ticketed : remembered_template(run);
}

bool ct_finish_prompt(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    if (effects && effects->messages.count)
        effects->messages.is_english = ct_speaks_english(run);
    bool has_results = false;
    for (size_t i = 0; effects && i < effects->messages.count; i++)
        has_results |= string_is(ct_get(run, effects->messages.items[i].fields, "role"), "tool");
    /* A result without its call must fail the render, before it commits. */
    ct_value messages = has_results ? gather_messages(run) : ct_undefined();
    ct_value tools = run->failed ? failure() : ct_setup_tools(run);
    if (effects)
        effects->gathered = RECORD(run, "messages", messages, "tools", tools);
    return !run->failed && ct_remember_offer(run, tools) && remember_template(run);
}

ct_value ct_prompt(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    ct_value prompt = ct_is_retry(run) ? ct_get(run, effects->earlier, "prompt") : ct_undefined();
    ct_value gathered = effects && is_given(effects->gathered) ? effects->gathered : ct_undefined();
    ct_value messages = ct_get(run, gathered, "messages");
    if (effects)
        effects->gathered = ct_undefined(); /* the caller may change what it is given */
    if (!is_given(prompt))
        prompt = RECORD(run, "messages", is_given(messages) ? messages : gather_messages(run),
                        "language",
                        effects && effects->messages.is_english ? LITERAL("en") : ct_undefined(),
                        "tools", ct_get(run, gathered, "tools"));
    /* The result of a run id may have been stored without its tools. */
    if (is_undefined(ct_get(run, prompt, "tools")) && !run->failed) {
        prompt = ct_map_copy(run, prompt);
        ct_put_all(run, prompt, RECORD(run, "tools", ct_setup_tools(run)));
    }
    return report_outcome(run) ? prompt : failure();
}

bool ct_has_messages(ct_run *run) {
    const Effects *effects = agent_of(run)->effects;
    return effects && effects->messages.count > 0;
}

ct_value ct_messages(ct_run *run, ct_image_url *image_url) {
    ct_value body = ct_write_request(run, ct_prompt(run), CT_OPENAI, FOR_VIEW, image_url);
    return report_outcome(run) ? ct_get(run, body, "messages") : failure();
}

bool ct_set_detail(ct_run *run, const char *key, ct_value value) {
    Effects *effects = ct_effects(run);
    if (effects && is_undefined(effects->details))
        effects->details = ct_map(run);
    ct_keep(run);
    return effects && (is_undefined(value) || ct_set(run, effects->details, key, value));
}

ct_value ct_details(ct_run *run) {
    const Agent *agent = agent_of(run);
    ct_value details = agent->effects && is_given(agent->effects->details)
                           ? ct_map_copy(run, agent->effects->details)
                           : ct_map(run);
    if (agent->compiled && is_undefined(ct_get(run, details, "template")))
        ct_set(run, details, "template", ct_identify_rendered(run, agent->compiled));
    return report_outcome(run) ? details : failure();
}
