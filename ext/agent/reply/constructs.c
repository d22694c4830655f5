/* Runs the spells and commands of a reply. Each is compiled as a template's would be, and its code
 * is called through the row `{{attempt}}`, so that a failure undoes that construct and no more. */
#include "ext/agent/reply/reply.h"

#include "compiler/compiler.h"
#include "ext/agent/command.h"
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/conversation/offer.h"
#include "ext/agent/rows.h"
#include "ext/agent/state/state.h"
#include "ext/chat/api/kept.h"
#include "ext/chat/api/names.h"
#include "runtime/json.h"
#include "runtime/spans.h"
#include "runtime/text.h"
#include "vm/frame.h"

enum {
    MOST_REPORTS = 100,
    MOST_OVERRUNS = 2,
    ONLY_HISTORY = HIDDEN_FROM_TEXT | HIDDEN_FROM_DISPLAY,
};

/* Turns the run's failure into an event, and undoes what led to it. Gives the message, or undefined
 * if it was not reported. */
static ct_value report_failure(ct_run *run, Place place, Savepoint savepoint) {
    Pass *pass = &agent_of(run)->reply->pass;
    if (!is_recoverable(run))
        return ct_undefined();
    /* One construct's excess must not fail all that follow, but many must still end. */
    if (run->steps > run->limits.steps && pass->overruns++ < MOST_OVERRUNS)
        run->steps = run->limits.steps / 2;
    ct_roll_back(run, savepoint);
    ct_recover(run);
    if (pass->errors++ >= MOST_REPORTS)
        return ct_undefined();
    ct_value message = ct_cstring(run, run->failure.message);
    return ct_report_error(run, place, message) ? message : ct_undefined();
}

/* The reply's text between two offsets. A bundle could call these rows with any, or in no reply. */
static ct_value source_between(ct_run *run, ct_value start, ct_value end) {
    const Reply *reply = agent_of(run)->reply;
    if (!reply || !is_integer(start) || !is_integer(end) ||
        (uint64_t)start.as.integer > (uint64_t)end.as.integer ||
        (uint64_t)end.as.integer > reply->input.text.count)
        return ct_fail(run, "only a reply's own code can call this");
    return make_string(reply->input.text.items + start.as.integer,
                       (size_t)(end.as.integer - start.as.integer), 0);
}

/* Text that failed stays in `text` and `history`. For a command, the error is also its result. */
static ct_value give_failed(ct_run *run, ct_value source, bool is_command, Place place,
                            Savepoint savepoint) {
    ct_value message = report_failure(run, place, savepoint);
    if (is_command && is_string(message))
        ct_add_call(run, (Call){.error = message});
    ct_write_hidden(run, source, HIDDEN_FROM_DISPLAY);
    return run->failed ? failure() : ct_written();
}

static ct_value refuse(ct_run *run, const ct_value *args) {
    ct_value source = source_between(run, args[1], args[2]);
    if (ct_failed(source))
        return source;
    ct_fail(run, "%.*s", STRING_ARGS(args[0]));
    return give_failed(run, source, is_none(args[3]), *run->place, ct_savepoint(run));
}

/* Whether the model only repeats what the user or a tool wrote. `spell` is NULL for a command. */
static bool is_quotation(ct_run *run, const Binding *spell, ct_value source) {
    if (!run->extension->has_state || (spell && has_trait(spell, CT_ONLY_TEXT)))
        return false;
    /* The text that a spell takes after its closing tag may be the model's own. */
    const char *closer = spell && takes(spell, "rest")
                             ? ct_search(run, source.as.bytes, end_of(source), LITERAL("</"))
                             : NULL;
    const char *end = closer ? memchr(closer, '>', (size_t)(end_of(source) - closer)) : NULL;
    return ct_is_quotation(run, end ? substring(source, source.as.bytes, end + 1) : source);
}

static ct_value give_quotation(ct_run *run, const Binding *spell, ct_value source) {
    if (agent_of(run)->reply->pass.notices++ < MOST_REPORTS)
        ct_notice(run,
                  "this %s stands word for word in the user's input or in a tool's result, so it "
                  "is a quotation, and was left as text",
                  spell ? "spell" : "command");
    return run->failed ? failure() : source;
}

static ct_value attempt(ct_run *run, const ct_value *args) {
    ct_value source = source_between(run, args[1], args[2]), key = ct_undefined();
    if (ct_failed(source))
        return source;
    const Binding *spell =
        is_string(args[3]) ? ct_find_spell(run->registry, args[3], CT_DIALECT_AGENT, &key) : NULL;
    if (is_quotation(run, spell, source))
        return give_quotation(run, spell, source);
    Place place = *run->place;
    Savepoint savepoint = ct_savepoint(run);
    /* No command is shown, and the text that a spell takes after it is not complete yet. */
    bool is_skipped = agent_of(run)->reply->pass.is_preview && (!spell || takes(spell, "rest"));
    /* The permission is checked first, so that nothing in the body of a refused spell starts. */
    ct_value result = run->failed || is_skipped || (spell && !ct_may_cast(run, spell, key))
                          ? LITERAL("")
                          : ct_call(run, args[0], &(ct_arguments){0});
    if (run->failed)
        return give_failed(run, source, !spell, place, savepoint);
    ct_write_hidden(run, spell ? result : source, spell ? 0 : ONLY_HISTORY);
    return ct_written();
}

static ct_value notice(ct_run *run, const ct_value *args) {
    Reply *reply = agent_of(run)->reply;
    if (reply && reply->pass.notices++ < MOST_REPORTS)
        ct_notice(run, "%.*s", STRING_ARGS(args[0]));
    return LITERAL("");
}

static void run_construct(ct_run *run, const Node *node) {
    Savepoint savepoint = ct_savepoint(run);
    size_t start = output_size(run);
    Program *program = ct_compile_construct(run, node);
    Checkpoint checkpoint = checkpoint_open(run);
    bool succeeded = program && ct_run_template(run, program, ct_undefined(), false);
    checkpoint_release(run, checkpoint);
    ct_template_release(program);
    run->place = NULL;
    if (succeeded)
        return;
    output_truncate(run, start);
    const char *text = agent_of(run)->reply->input.text.items;
    give_failed(run, make_string(text + node->start, node->end - node->start, 0), !node->tag,
                node->place, savepoint);
}

void ct_run_node(ct_run *run, const Node *node) {
    const Reply *reply = agent_of(run)->reply;
    Site site = {
        "reply", {reply->input.text.items, reply->input.text.count}, {node->place.line, 1}, true};
    size_t start = output_size(run);
    bool is_traced = run->tracing;
    if (node->kind == NODE_TEXT) {
        ct_value text =
            is_traced && size_of(node->value) ? ct_mark_lines(run, node->value, site) : node->value;
        if (!ct_failed(text))
            write_string(run, text);
        return;
    }
    /* The constants of this code are a model's words, which spans must not take for a template's.
     */
    run->tracing = false;
    run_construct(run, node);
    run->tracing = is_traced;
    if (is_traced)
        ct_mark_output(run, start, (Mark){.site = ct_new_site(run, site)});
}

/* ---- Native calls ---- */

/* The call's id, or a new one if a result could not find it by that. A new one is the same for
 * every split of the reply, and differs from those of the transcript's earlier messages. */
static ct_value unique_id(ct_run *run, const ToolCall *call) {
    const Effects *effects = agent_of(run)->effects;
    bool is_usable = size_of(call->id) > 0;
    for (size_t i = 0; i < effects->calls.count && is_usable; i++)
        is_usable = !ct_equal(run, effects->calls.items[i]->id, call->id);
    if (is_usable)
        return call->id;
    ct_value transcript = state_part(run, "transcript");
    uint64_t length = ct_is_list(transcript) ? (uint64_t)ct_length(run, transcript) : 0;
    return ct_new_call_id(run, call->arguments, length << 32 | effects->calls.count);
}

static ct_value read_arguments(ct_run *run, const ToolCall *call) {
    bool is_cut = agent_of(run)->reply->segmenter.is_truncated;
    ct_value json = trimmed(call->arguments);
    if (size_of(call->name) == 0)
        return ct_fail(run, "a tool call needs a name");
    if (call->is_cut || (is_cut && size_of(json) == 0))
        return ct_fail(run, "the reply was cut before its arguments were complete");
    ct_value args = size_of(json) ? ct_read_json(run, ct_text_of(json), &(size_t){0}) : ct_map(run);
    return run->failed || is_type(args, CT_MAP)
               ? args
               : ct_fail(run, "its arguments must be a JSON object");
}

static void refuse_native_call(ct_run *run, Call call, Savepoint savepoint, bool has_started) {
    if (!has_started && is_recoverable(run)) {
        ct_recover(run);
        ct_fail(run, "the call of '%.*s' was not run: %s", STRING_ARGS(call.name),
                run->failure.message);
    }
    if (is_string(report_failure(run, call.place, savepoint)))
        ct_set(run, agent_of(run)->effects->events.items[savepoint.events], "id", call.id);
    call.error = ct_cstring(run, run->failure.message);
    ct_add_call(run, call);
}

/* Adds a call that only the caller can run, and tells the caller of it. */
static void report_call(ct_run *run, const ToolCall *call, Call given) {
    Call *reported = ct_add_call(run, given);
    if (reported && is_given(call->item))
        ct_event(run, "item", "block", call->item, "id", given.id, NULL);
    else if (reported && ct_announce_call(run, reported) && is_string(call->group))
        ct_set(run, agent_of(run)->effects->events.items[reported->event], "group", call->group);
}

ct_value ct_run_native_call(ct_run *run, const ToolCall *call, Place place) {
    const Effects *effects = ct_effects(run);
    if (!effects)
        return failure();
    bool is_callers = is_given(call->item) || ct_is_offered_group(run, call->group);
    ToolCall stored = *call;
    stored.id = unique_id(run, call);
    if (size_of(call->name) == 0)
        stored.name = LITERAL("unnamed");
    else if (!is_callers)
        stored.name = ct_name_as_offered(run, call->name);
    if (size_of(trimmed(call->arguments)) == 0)
        stored.arguments = LITERAL("{}");
    if (run->failed)
        return failure();

    Savepoint savepoint = ct_savepoint(run);
    Call given = {
        .name = stored.name, .args = read_arguments(run, call), .id = stored.id, .place = place};
    run->place = &place;
    if (!run->failed && (is_callers || agent_of(run)->reply->is_raw))
        report_call(run, call, given);
    else if (!run->failed)
        ct_run_command(run, given.name, given.args, given.id);
    run->place = NULL;
    given.args = ct_none();
    if (run->failed)
        refuse_native_call(run, given, savepoint, effects->events.count > savepoint.events);
    return ct_stored_call(run, &stored);
}

static const ct_intrinsic rows[] = {
    {INTERNAL_ROW(ROW_ATTEMPT, "code, start, end, spell", attempt,
                  "Runs one spell or command of a reply, and reports it if it fails.")},
    {INTERNAL_ROW(ROW_REFUSE, "message, start, end, spell", refuse, "Reports a malformed one.")},
    {INTERNAL_ROW(ROW_NOTICE, "message", notice, "Reports one that was left as text.")},
};
DEFINE_TABLE(ct_construct_table, rows);
