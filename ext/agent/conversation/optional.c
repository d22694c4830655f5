/* `{% optional %}`, and fitting a prompt into its budget.
 *
 * The template first runs with all its parts. If that is too long, its effects are undone and it
 * runs again without some. So a part that is dropped never runs in the pass that counts. A part is
 * known again by the part around it, its place in the template, and how often that place came
 * before. */
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/conversation/offer.h"
#include "ext/agent/front/front.h"
#include "ext/agent/rows.h"
#include "ext/agent/state/state.h"
#include "ext/chat/api/offered.h"
#include "ext/chat/tokens/history.h"
#include "grammar/ast.h"
#include "runtime/number.h"
#include "runtime/text.h"
#include "vm/frame.h"

/* A part that is being written. */
typedef struct OpenPart {
    size_t number; /* its position plus one; 0 if the first pass did not have it */
    size_t start, first_event;
} OpenPart;

typedef struct Fitting {
    Budget budget; /* first, so that its functions can find the rest */
    ct_value data;
    Savepoint start;
    uint64_t random;
    ct_value numbers;            /* of the blocks and of the lists of messages, by their identity */
    VECTOR(PartRange) histories; /* the parts of each of those lists */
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

/* ---- Counting ---- */

/* The tokens of the output from `start`, and of what its messages and its events from `first_event`
 * add to a request. Each message is counted by itself, so that the next turn finds it in the cache.
 * If `outside` is given, the text that is in no message is put there instead of being counted. */
static int64_t count_output(ct_run *run, const Budget *budget, size_t start, size_t first_event,
                            ct_value *outside) {
    const Effects *effects = agent_of(run)->effects;
    ct_value loose = ct_list(run), piece;
    int64_t count = 0;
    Mark mark, next;
    for (RangeReader reader = ct_read_output_ranges(run, start), stretch = reader;
         !run->failed && ct_next_range(&reader, &piece, &mark); stretch = reader) {
        for (RangeReader ahead = reader;
             ct_next_range(&ahead, &piece, &next) && next.message == mark.message;)
            reader = ahead;
        stretch.end = reader.at;
        ct_value text = ct_select_view(run, stretch, CT_TEXT, false);
        if (mark.message == 0 || mark.message > effects->messages.count) {
            ct_append(run, loose, text);
            continue;
        }
        ct_value fields = effects->messages.items[mark.message - 1].fields;
        /* A message may have content that was never written to the output. */
        if (is_undefined(ct_get(run, fields, "content")))
            count += ct_count_tokens(run, budget->tokenizer, text) +
                     ct_count_beside_text(run, budget, fields);
        else
            count += ct_count_message(run, budget, fields);
    }
    for (size_t i = first_event; i < effects->events.count; i++)
        if (string_is(ct_get(run, effects->events.items[i], "type"), "picture"))
            count += PICTURE_TOKENS;
    ct_value text = run->failed ? ct_undefined() : ct_join(run, loose, "");
    if (!outside)
        return count + ct_count_tokens(run, budget->tokenizer, text);
    *outside = text;
    return count;
}

/* ---- Parts ---- */

static size_t innermost_part(const Fitting *fitting) {
    return fitting->open.count ? fitting->open.items[fitting->open.count - 1].number : 0;
}

/* The number that the first pass gave to the tag that is running; 0 if that pass did not have it.
 */
static size_t number_of_tag(ct_run *run, Fitting *fitting, size_t new_number) {
    ct_value place = ct_format(run, "%zu %p", innermost_part(fitting), (const void *)run->place);
    ct_value identity = occurrence_of(run, fitting, place);
    if (fitting->budget.is_first_pass)
        ct_put(run, fitting->numbers, identity, ct_integer((int64_t)new_number));
    return run->failed ? 0 : (size_t)count_of(run, fitting->numbers, identity);
}

static ct_value running_line(const ct_run *run) {
    return ct_integer(run->place ? run->place->line : 0);
}

/* Whether a block is kept. If so, `leave_block` follows it. */
static bool enter_block(ct_run *run, double priority) {
    Fitting *fitting = agent_of(run)->fitting;
    if (!fitting)
        return true;
    Budget *budget = &fitting->budget;
    if (budget->is_first_pass)
        PUSH(run, budget->parts,
             (OptionalPart){.priority = priority, .parent = innermost_part(fitting)});
    size_t number = number_of_tag(run, fitting, budget->parts.count);
    const OptionalPart *part = number ? &budget->parts.items[number - 1] : NULL;
    if (part && part->is_dropped) {
        ct_event(run, "dropped", "line", running_line(run), "tokens", ct_integer(part->tokens),
                 NULL);
        return false;
    }
    return PUSH(run, fitting->open,
                (OpenPart){number, output_size(run), agent_of(run)->effects->events.count});
}

static void leave_block(ct_run *run) {
    Fitting *fitting = agent_of(run)->fitting;
    if (!fitting || fitting->open.count == 0)
        return;
    OpenPart open = fitting->open.items[--fitting->open.count];
    if (fitting->budget.is_first_pass && open.number && open.start <= output_size(run)) {
        OptionalPart *part = &fitting->budget.parts.items[open.number - 1];
        part->tokens =
            count_output(run, &fitting->budget, open.start, open.first_event, &part->text);
    }
    ct_keep(run);
}

ct_items ct_fit_messages(ct_run *run, ct_value messages) {
    Fitting *fitting = agent_of(run)->fitting;
    if (!fitting)
        return ct_items_of(run, messages);
    ct_items items;
    MessageSource source;
    if (!ct_source_of_transcript(messages, &source)) {
        items = ct_items_of(run, messages);
        source = ct_source_of_items(&items);
    }
    if (fitting->budget.is_first_pass)
        PUSH(run, fitting->histories, (PartRange){0});
    size_t number = number_of_tag(run, fitting, fitting->histories.count);
    PartRange unknown = {0}, *range = number ? &fitting->histories.items[number - 1] : &unknown;
    ct_value events = ct_list(run), list = ct_list(run);
    PlacedMessages kept =
        ct_fit_history(run, &fitting->budget, source, innermost_part(fitting), range, events);
    ct_keep(run);
    ct_items dropped = ct_items_of(run, events);
    for (size_t i = 0; i < dropped.count; i++) {
        ct_set(run, dropped.values[i], "line", running_line(run));
        PUSH(run, agent_of(run)->effects->events, dropped.values[i]);
    }
    for (size_t i = 0; i < kept.count; i++)
        ct_append(run, list, kept.items[i].value);
    return ct_items_of(run, list);
}

static ct_value enter_optional(ct_run *run, const ct_value *args) {
    ct_value priority = scalar_of(run, args[0]);
    if (!is_number(priority) || ct_real_of(priority) != ct_real_of(priority))
        return ct_fail_type(run, "the priority of an optional part", "a number", priority);
    bool is_kept = enter_block(run, ct_real_of(priority));
    return run->failed ? failure() : ct_boolean(is_kept);
}

static ct_value leave_optional(ct_run *run, const ct_value *args) {
    leave_block(run);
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

/* With a model, what must fit is the prompt that its chat template writes. */
static int64_t count_for_model(ct_run *run, const Budget *budget) {
    ct_value prompt = ct_prompt(run);
    ct_value applied = ct_failed(prompt) ? prompt : ct_apply_model(run, prompt, CT_CHAT_SEGMENTS);
    run->failed |= ct_failed(applied);
    ct_items segments = ct_items_at(run, applied, "segments");
    ct_items messages = ct_items_at(run, prompt, "messages");
    int64_t count = 0;
    for (size_t i = 0; i < segments.count; i++) {
        ct_value segment = segments.values[i];
        if (is_given(ct_get(run, segment, "id")))
            count++;
        else
            count += ct_count_tokens(run, budget->tokenizer, ct_get(run, segment, "token")) +
                     ct_count_tokens(run, budget->tokenizer, ct_get(run, segment, "text"));
    }
    for (size_t i = 0; i < messages.count; i++)
        count += ct_count_pictures(run, messages.values[i]);
    return count;
}

static int64_t count_prompt(ct_run *run, const Budget *budget) {
    if (run->failed)
        return 0;
    if (setup_of(run)->model)
        return count_for_model(run, budget);
    return count_output(run, budget, 0, 0, NULL) + count_tools(run, budget);
}

static int64_t measure(ct_run *run, Budget *budget) {
    Fitting *fitting = (Fitting *)budget;
    ct_roll_back(run, fitting->start);
    agent_of(run)->effects->messages.count = 0;
    output_truncate(run, 0);
    if (budget->is_first_pass) {
        fitting->numbers = ct_map(run);
        fitting->histories.count = 0;
    }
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

/* Adds to `counts` what each message has beside its text. */
static void count_unwritten(ct_run *run, const Budget *budget, ct_value counts) {
    const Messages *messages = &agent_of(run)->effects->messages;
    for (size_t i = 0; i < messages->count; i++)
        ct_put(run, counts, ct_format(run, "what message %zu has beside its text", i + 1),
               ct_integer(ct_count_beside_text(run, budget, messages->items[i].fields)));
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
    count_unwritten(run, budget, counts);
    return ct_name_largest(run, counts);
}

/* No prompt comes near this, and sums of such numbers cannot overflow. */
static int64_t bounded(uint64_t tokens) {
    return tokens < INT32_MAX ? (int64_t)tokens : INT32_MAX;
}

bool ct_start_fitting(ct_run *run) {
    Agent *agent = agent_of(run);
    const ct_setup *setup = &agent->setup;
    if (!setup->budget || !agent->compiled || agent->compiled->options.stage != CT_PROMPT)
        return true;
    if (!ct_effects(run) || !(agent->fitting = allocate(run, sizeof(Fitting))))
        return false;
    *agent->fitting = (Fitting){.budget = {.limit = bounded(setup->budget),
                                           .step = bounded(setup->budget_step),
                                           .tokenizer = setup->tokenizer,
                                           .is_additive = !setup->model,
                                           .measure = measure,
                                           .name_largest = name_largest},
                                .start = ct_savepoint(run),
                                .random = run->random,
                                .numbers = ct_map(run),
                                .counts = ct_map(run),
                                .results = ct_map(run)};
    ct_start_budget(&agent->fitting->budget);
    return !run->failed;
}

bool ct_fit_prompt(ct_run *run, ct_value data) {
    Fitting *fitting = agent_of(run)->fitting;
    if (!fitting)
        return true;
    fitting->data = data;
    fitting->budget.is_chinese = *ct_in_language(run, "yes", "") != 0;
    fitting->budget.tokens = count_prompt(run, &fitting->budget);
    return ct_fit_budget(run, &fitting->budget) &&
           ct_set_detail(run, "tokens", ct_integer(fitting->budget.tokens)) &&
           ct_set_detail(run, "estimated", ct_boolean(!fitting->budget.tokenizer));
}
