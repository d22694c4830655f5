/* `{% optional %}`, and fitting a prompt into its budget.
 *
 * The template first runs with all its parts. If that is too long, its effects are undone and it
 * runs again without some. So a part that is dropped never runs in the pass that counts. A part is
 * known again by the part around it, its place in the template, and how often that place came
 * before. */
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/conversation/offer.h"
#include "ext/agent/rows.h"
#include "ext/agent/state/state.h"
#include "ext/chat/api/offered.h"
#include "ext/chat/tokens/budget.h"
#include "grammar/ast.h"
#include "runtime/number.h"
#include "runtime/text.h"
#include "vm/frame.h"

/* A part that is being written. */
typedef struct OpenPart {
    size_t number; /* its position plus one; 0 if the first pass did not have it */
    size_t start, first_message;
} OpenPart;

typedef struct Fitting {
    Budget budget; /* first, so that its functions can find the rest */
    ct_value data;
    Savepoint start;
    uint64_t random;
    bool is_first_pass;
    ct_value numbers; /* of the parts, by their identity */
    ct_value counts;  /* how often each identity, or each call of a spell, has come in this pass */
    ct_value results; /* of those spells, each with its events */
    VECTOR(OpenPart) open;
} Fitting;

static int64_t count_of(ct_run *run, ct_value counts, ct_value key) {
    ct_value count = ct_item(run, counts, key);
    return is_integer(count) ? count.as.integer : 0;
}

/* A key for the next time that these bytes come in this pass. */
static ct_value occurrence_of(ct_run *run, Fitting *fitting, ct_value what) {
    ct_value count = ct_integer(count_of(run, fitting->counts, what) + 1);
    ct_keep(run);
    ct_put(run, fitting->counts, what, count);
    return ct_list_of(run, (ct_value[]){what, count}, 2, FLAVOR_TUPLE);
}

/* ---- Parts ---- */

bool ct_enter_part(ct_run *run, double priority, bool is_turn) {
    Fitting *fitting = agent_of(run)->fitting;
    if (!fitting)
        return true;
    size_t parent = fitting->open.count ? fitting->open.items[fitting->open.count - 1].number : 0;
    ct_value identity =
        occurrence_of(run, fitting, ct_format(run, "%zu %p", parent, (const void *)run->place));
    if (fitting->is_first_pass &&
        PUSH(run, fitting->budget.parts,
             (OptionalPart){.priority = priority, .parent = parent, .is_turn = is_turn}))
        ct_put(run, fitting->numbers, identity, ct_integer((int64_t)fitting->budget.parts.count));
    size_t number = run->failed ? 0 : (size_t)count_of(run, fitting->numbers, identity);
    const OptionalPart *part = number ? &fitting->budget.parts.items[number - 1] : NULL;
    if (part && part->is_dropped) {
        ct_event(run, "dropped", "line", ct_integer(run->place ? run->place->line : 0), "tokens",
                 ct_integer(part->tokens), NULL);
        return false;
    }
    return PUSH(run, fitting->open,
                (OpenPart){number, output_size(run), agent_of(run)->effects->messages.count});
}

/* The output from `start`, and the calls of the messages from `first`, which are not in it. */
static ct_value countable_text(ct_run *run, size_t start, size_t first) {
    const Messages *messages = &agent_of(run)->effects->messages;
    ct_value text = ct_select_view(run, ct_read_output_ranges(run, start), CT_TEXT, false);
    for (size_t i = first; i < messages->count && !run->failed; i++) {
        ct_value fields = messages->items[i].fields, calls = ct_get(run, fields, "tool_calls");
        ct_value pieces[] = {text, is_given(calls) ? ct_to_json(run, calls) : LITERAL(""),
                             ct_string_at(run, fields, "reasoning_content")};
        if (!run->failed && (size_of(pieces[1]) || size_of(pieces[2])))
            text = ct_concatenate(run, pieces, COUNT_OF(pieces));
    }
    return text;
}

void ct_leave_part(ct_run *run) {
    Fitting *fitting = agent_of(run)->fitting;
    if (!fitting || fitting->open.count == 0)
        return;
    OpenPart open = fitting->open.items[--fitting->open.count];
    if (fitting->is_first_pass && open.number && open.start <= output_size(run))
        fitting->budget.parts.items[open.number - 1].text =
            countable_text(run, open.start, open.first_message);
    ct_keep(run);
}

static ct_value enter_optional(ct_run *run, const ct_value *args) {
    ct_value priority = scalar_of(run, args[0]);
    if (!is_number(priority) || ct_real_of(priority) != ct_real_of(priority))
        return ct_fail_type(run, "the priority of an optional part", "a number", priority);
    bool is_kept = ct_enter_part(run, ct_real_of(priority), false);
    return run->failed ? failure() : ct_boolean(is_kept);
}

static ct_value leave_optional(ct_run *run, const ct_value *args) {
    ct_leave_part(run);
    return run->failed ? failure() : ct_none();
}

static const ct_intrinsic rows[] = {
    {INTERNAL_ROW(ROW_OPTIONAL, "priority=0", enter_optional, "`{% optional %}`.")},
    {INTERNAL_ROW(ROW_END_OPTIONAL, "", leave_optional, "`{% endoptional %}`.")},
};
DEFINE_TABLE(ct_optional_table, rows);

ct_value ct_cast_once(ct_run *run, const Binding *spell, const ct_arguments *arguments) {
    Fitting *fitting = agent_of(run)->fitting;
    Effects *effects = agent_of(run)->effects;
    ct_value values =
        ct_to_json(run, ct_list_of(run, arguments->values, arguments->named, FLAVOR_LIST));
    ct_value key = occurrence_of(run, fitting,
                                 ct_format(run, "%s %.*s", spell->row->name, STRING_ARGS(values)));
    ct_value known = run->failed ? failure() : ct_item(run, fitting->results, key);
    if (!is_undefined(known)) {
        ct_items events = ct_items_at(run, known, "events");
        for (size_t i = 0; i < events.count; i++)
            PUSH(run, effects->events, events.values[i]);
        return run->failed ? failure() : ct_get(run, known, "result");
    }
    size_t start = output_size(run), first_event = effects->events.count;
    ct_value result = ct_bind_and_call(run, spell, arguments);
    result = is_type(result, CT_WRITTEN) ? ct_capture(run, start, 0) : result;
    ct_keep(run);
    if (!run->failed)
        ct_put(run, fitting->results, key,
               RECORD(run, "result", result, "events",
                      ct_list_slice(run, ct_events(run), first_event,
                                    effects->events.count - first_event)));
    return result;
}

/* ---- Passes ---- */

static int64_t count_tools(ct_run *run, const Budget *budget) {
    ct_value tools = ct_setup_tools(run);
    if (!is_given(tools) || !ct_truth(run, tools))
        return 0;
    return ct_count_tokens(run, budget->tokenizer,
                           ct_to_json(run, ct_tools_for_counting(run, ct_items_of(run, tools))));
}

static int64_t count_prompt(ct_run *run, const Budget *budget) {
    return run->failed ? 0
                       : ct_count_tokens(run, budget->tokenizer, countable_text(run, 0, 0)) +
                             count_tools(run, budget);
}

static int64_t measure(ct_run *run, Budget *budget) {
    Fitting *fitting = (Fitting *)budget;
    ct_roll_back(run, fitting->start);
    agent_of(run)->effects->messages.count = 0;
    output_truncate(run, 0);
    fitting->is_first_pass = false;
    fitting->counts = ct_map(run);
    run->copies = NULL;
    run->modules = run->noticed = ct_undefined();
    run->random = fitting->random;
    run->steps = 0;
    if (ct_run_template(run, agent_of(run)->compiled, fitting->data, false))
        ct_run_take_views(run);
    ct_add_own_rounds(run);
    return count_prompt(run, budget);
}

/* One more pass, with spans, shows which lines the text comes from. */
static ct_value name_largest(ct_run *run, Budget *budget) {
    bool was_tracing = run->tracing;
    run->tracing = true;
    measure(run, budget);
    ct_items spans = run->failed ? (ct_items){0} : ct_items_of(run, ct_spans(run));
    ct_value counts = ct_map(run), texts = ct_map(run),
             whole = ct_select_view(run, ct_read_output_ranges(run, 0), CT_TEXT, false);
    run->tracing = was_tracing;
    for (const ct_value *span = spans.values;
         span && span < spans.values + spans.count && !run->failed; span++) {
        ct_value line =
            ct_format(run, "line %d of %.*s", (int)count_of(run, *span, LITERAL("line")),
                      STRING_ARGS(ct_string_at(run, *span, "template")));
        ct_value earlier = ct_item(run, texts, line),
                 text = substring(whole, whole.as.bytes + count_of(run, *span, LITERAL("start")),
                                  whole.as.bytes + count_of(run, *span, LITERAL("end")));
        ct_put(run, texts, line,
               is_string(earlier) ? ct_concatenate(run, (ct_value[]){earlier, text}, 2) : text);
    }
    ct_entries lines = ct_entries_of(run, texts);
    for (size_t i = 0; i < lines.count; i++)
        ct_put(run, counts, lines.values[i].key,
               ct_integer(ct_count_tokens(run, budget->tokenizer, lines.values[i].value)));
    ct_set(run, counts, "the tools", ct_integer(count_tools(run, budget)));
    return ct_name_largest(run, counts);
}

bool ct_start_fitting(ct_run *run) {
    Agent *agent = agent_of(run);
    const ct_setup *setup = &agent->setup;
    if (!setup->budget || !agent->compiled || agent->compiled->options.stage != CT_PROMPT)
        return true;
    if (!ct_effects(run) || !(agent->fitting = allocate(run, sizeof(Fitting))))
        return false;
    *agent->fitting = (Fitting){.budget = {.limit = setup->budget,
                                           .step = setup->budget_step,
                                           .tokenizer = setup->tokenizer,
                                           .measure = measure,
                                           .name_largest = name_largest},
                                .start = ct_savepoint(run),
                                .random = run->random,
                                .is_first_pass = true,
                                .numbers = ct_map(run),
                                .counts = ct_map(run),
                                .results = ct_map(run)};
    return !run->failed;
}

bool ct_fit_prompt(ct_run *run, ct_value data) {
    Fitting *fitting = agent_of(run)->fitting;
    if (!fitting)
        return true;
    fitting->data = data;
    fitting->budget.tokens = count_prompt(run, &fitting->budget);
    return ct_fit_budget(run, &fitting->budget) &&
           ct_set_detail(run, "tokens", ct_integer(fitting->budget.tokens)) &&
           ct_set_detail(run, "estimated", ct_boolean(!fitting->budget.tokenizer));
}
