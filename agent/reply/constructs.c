/* Runs the spells and commands of a reply. Each is compiled as a template's would be, and its code
 * is called through the row `{{attempt}}`, so that a failure undoes that construct and no more. */
#include "agent/reply/reply.h"

#include "agent/command.h"
#include "agent/rows.h"
#include "compiler/compiler.h"
#include "runtime/json.h"
#include "runtime/spans.h"
#include "runtime/text.h"
#include "vm/frame.h"

enum {
    MOST_REPORTS = 100,
    MOST_OVERRUNS = 2,
    ONLY_HISTORY = HIDDEN_FROM_TEXT | HIDDEN_FROM_DISPLAY,
};

/* Turns the run's failure into an event, and undoes what led to it. */
static void report_failure(ct_run *run, Place place, Savepoint savepoint) {
    Pass *pass = &agent_of(run)->reply->pass;
    if (!is_recoverable(run))
        return;
    /* One construct's excess must not fail all that follow, but many must still end. */
    if (run->steps > run->limits.steps && pass->overruns++ < MOST_OVERRUNS)
        run->steps = run->limits.steps / 2;
    ct_roll_back(run, savepoint);
    ct_recover(run);
    if (pass->errors++ < MOST_REPORTS)
        ct_event(run, "error", "message", ct_cstring(run, run->failure.message), "line",
                 ct_integer(place.line), "column", ct_integer(place.column), NULL);
}

/* The reply's text between two offsets. A bundle could call these rows with any, or in no reply. */
static ct_value source_between(ct_run *run, ct_value start, ct_value end) {
    const Reply *reply = agent_of(run)->reply;
    if (!reply || !is_integer(start) || !is_integer(end) ||
        (uint64_t)start.as.integer > (uint64_t)end.as.integer ||
        (uint64_t)end.as.integer > reply->text.count)
        return ct_fail(run, "only a reply's own code can call this");
    return make_string(reply->text.items + start.as.integer,
                       (size_t)(end.as.integer - start.as.integer), 0);
}

/* Text that failed stays in `text` and `history`. */
static ct_value give_failed(ct_run *run, ct_value source, Place place, Savepoint savepoint) {
    report_failure(run, place, savepoint);
    ct_write_hidden(run, source, HIDDEN_FROM_DISPLAY);
    return run->failed ? failure() : ct_written();
}

static ct_value refuse(ct_run *run, const ct_value *args) {
    ct_value source = source_between(run, args[1], args[2]);
    if (ct_failed(source))
        return source;
    ct_fail(run, "%.*s", STRING_ARGS(args[0]));
    return give_failed(run, source, *run->place, ct_savepoint(run));
}

static ct_value attempt(ct_run *run, const ct_value *args) {
    ct_value source = source_between(run, args[1], args[2]), key = ct_undefined();
    if (ct_failed(source))
        return source;
    const Binding *spell =
        is_string(args[3]) ? ct_find_spell(run->registry, args[3], CT_DIALECT_AGENT, &key) : NULL;
    Place place = *run->place;
    Savepoint savepoint = ct_savepoint(run);
    /* No command is shown, and the text that a spell takes after it is not complete yet. */
    bool is_skipped = agent_of(run)->reply->pass.is_preview && (!spell || takes(spell, "rest"));
    /* The permission is checked first, so that nothing in the body of a refused spell starts. */
    ct_value result = is_skipped || (spell && !ct_may_cast(run, spell, key))
                          ? LITERAL("")
                          : ct_call(run, args[0], &(ct_arguments){0});
    if (run->failed)
        return give_failed(run, source, place, savepoint);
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
    const char *text = agent_of(run)->reply->text.items;
    give_failed(run, make_string(text + node->start, node->end - node->start, 0), node->place,
                savepoint);
}

void ct_run_node(ct_run *run, const Node *node) {
    const Reply *reply = agent_of(run)->reply;
    Site site = {"reply", {reply->text.items, reply->text.count}, {node->place.line, 1}, true};
    size_t start = output_size(run);
    bool is_traced = run->tracing;
    if (node->kind == NODE_TEXT) {
        is_traced ? ct_write_lines(run, ct_text_of(node->value), site, true)
                  : (void)write_string(run, node->value);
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

void ct_run_native_call(ct_run *run, const NativeCall *call, Place place, bool may_be_cut) {
    Savepoint savepoint = ct_savepoint(run);
    ct_value json = trimmed(call->arguments);
    ct_value spelling = ct_concatenate(
        run, (ct_value[]){LITERAL("command=|<|"), call->name, LITERAL("("), json, LITERAL(")|>|")},
        5);
    size_t stop;
    if (agent_of(run)->reply->segmenter.options.is_raw) {
        ct_write_hidden(run, spelling, ONLY_HISTORY);
        return;
    }
    ct_value args = size_of(json) == 0 && !may_be_cut ? ct_map(run)
                                                      : ct_read_json(run, ct_text_of(json), &stop);
    if (size_of(call->name) == 0 || (!run->failed && !is_type(args, CT_MAP)))
        ct_fail(run, "a tool call needs a name, and a JSON object of arguments");
    if (run->failed && is_recoverable(run)) {
        ct_recover(run);
        ct_fail(run, "the call of '%.*s' was not run: %s", STRING_ARGS(call->name),
                run->failure.message);
    }
    run->place = &place;
    if (!run->failed && ct_run_command(run, call->name, args))
        ct_write_hidden(run, spelling, ONLY_HISTORY);
    else
        give_failed(run, spelling, place, savepoint);
    run->place = NULL;
    if (size_of(call->id))
        ct_add_to_event(run, savepoint.events, "id", call->id);
}

static const ct_intrinsic rows[] = {
    {INTERNAL_ROW(ROW_ATTEMPT, "code, start, end, spell", attempt,
                  "Runs one spell or command of a reply, and reports it if it fails.")},
    {INTERNAL_ROW(ROW_REFUSE, "message, start, end", refuse, "Reports a malformed one.")},
    {INTERNAL_ROW(ROW_NOTICE, "message", notice, "Reports one that was left as text.")},
};
DEFINE_TABLE(ct_construct_table, rows);
