/* What a run has pending: events, staged work, and the way back from both. */
#include <stdarg.h>
#include <stdio.h>

#include "ext/agent/state/state.h"
#include "runtime/list.h"
#include "runtime/scan.h"

Effects *ct_effects(ct_run *run) {
    if (!run->active) {
        ct_fail(run, "the state and events can be reached only during a render");
    } else if (!agent_of(run)->effects &&
               (agent_of(run)->effects = allocate(run, sizeof *agent_of(run)->effects))) {
        *agent_of(run)->effects = (Effects){0};
        run->extension->has_state = true;
        ct_keep(run);
    }
    return run->failed ? NULL : agent_of(run)->effects;
}

Savepoint ct_savepoint(ct_run *run) {
    const Effects *effects = agent_of(run)->effects;
    if (!effects)
        return (Savepoint){0};
    const Draft *draft = effects->draft;
    return (Savepoint){.events = effects->events.count,
                       .calls = effects->calls.count,
                       .log = effects->log.count,
                       .staged = effects->staged.count,
                       .draft = draft,
                       .edits = draft ? draft->edits.count : 0,
                       .changes = draft ? draft->changes.count : 0};
}

void ct_roll_back(ct_run *run, Savepoint savepoint) {
    Effects *effects = agent_of(run)->effects;
    if (!effects)
        return;
    while (effects->staged.count > savepoint.staged) {
        Staged staged = effects->staged.items[--effects->staged.count];
        if (staged.staging->discard)
            staged.staging->discard(run, staged.data);
    }
    if (effects->draft && effects->draft == savepoint.draft) {
        ct_draft_undo(effects->draft, savepoint.edits);
        effects->draft->changes.count = savepoint.changes;
    } else {
        ct_drop_draft(effects);
    }
    effects->events.count = savepoint.events;
    effects->calls.count = savepoint.calls;
    effects->log.count = savepoint.log;
}

bool ct_stage_work(ct_run *run, const ct_staging *staging, void *data) {
    Effects *effects = ct_effects(run);
    ct_keep(run);
    if (effects && PUSH(run, effects->staged, (Staged){staging, data}))
        return true;
    if (staging->discard)
        staging->discard(run, data);
    return false;
}

void *ct_slot(ct_run *run, const void *key, size_t size) {
    /* Discarding happens on a run that has failed, and may need its slot. */
    for (Slot *slot = run->active && agent_of(run)->effects ? agent_of(run)->effects->slots : NULL;
         slot; slot = slot->next)
        if (slot->key == key)
            return slot + 1;
    Effects *effects = ct_effects(run);
    Slot *slot = effects ? allocate(run, sizeof *slot + size) : NULL;
    if (!slot)
        return NULL;
    *slot = (Slot){key, effects->slots};
    effects->slots = slot;
    ct_keep(run);
    return memset(slot + 1, 0, size);
}

bool ct_count_program(ct_run *run) {
    Effects *effects = ct_effects(run);
    if (effects && ++effects->programs > run->limits.programs)
        ct_fail_limit(run, "the programs and requests of this run pass", run->limits.programs,
                      "programs");
    return ct_begin_irreversible(run, ct_undefined());
}

/* ---- Events ---- */

bool ct_event(ct_run *run, const char *type, ...) {
    Effects *effects = ct_effects(run);
    ct_value event = ct_map(run);
    ct_set(run, event, "type", ct_cstring(run, type));
    va_list arguments;
    va_start(arguments, type);
    for (const char *name; (name = va_arg(arguments, const char *));) {
        ct_value value = va_arg(arguments, ct_value);
        if (!is_undefined(value))
            ct_set(run, event, name, ct_plain(run, value));
    }
    va_end(arguments);
    ct_keep(run);
    return effects && ct_spend(run, 32) && PUSH(run, effects->events, event);
}

/* It is as long as an error's message may be. */
static ct_value message_of(ct_run *run, const char *format, va_list arguments) {
    char message[sizeof run->failure.message];
    vsnprintf(message, sizeof message, format, arguments);
    return ct_string(run, message, ct_scan_utf8(message, strlen(message)));
}

static bool add_notice(ct_run *run, ct_value message) {
    if (run->has_secrets)
        message =
            LITERAL("the text of this notice is left out, as it could quote an encrypted template");
    Place place = run->place ? *run->place : (Place){0, 0};
    return ct_event(run, "notice", "message", message, "line", ct_integer(place.line), "column",
                    ct_integer(place.column), NULL);
}

ct_value ct_error_event(ct_run *run, Place place, ct_value message) {
    ct_keep(run);
    return RECORD(run, "type", LITERAL("error"), "message", message, "line", ct_integer(place.line),
                  "column", ct_integer(place.column));
}

bool ct_report_error(ct_run *run, Place place, ct_value message) {
    Effects *effects = ct_effects(run);
    ct_value event = ct_error_event(run, place, message);
    return effects && !run->failed && PUSH(run, effects->events, event);
}

bool ct_notice(ct_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ct_value message = message_of(run, format, arguments);
    va_end(arguments);
    return add_notice(run, message);
}

ct_value ct_missing(ct_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ct_value message = message_of(run, format, arguments);
    va_end(arguments);
    if ((run->options.strict || setup_of(run)->is_stateless) && !run->failed)
        return ct_fail_as(run, CT_ERROR_UNDEFINED, "%.*s", STRING_ARGS(message));
    return add_notice(run, message) ? LITERAL("") : failure();
}

ct_value ct_changes(ct_run *run) {
    static const char *const operations[] = {"set", "append", "append", "remove"};
    const Draft *draft = agent_of(run)->effects ? agent_of(run)->effects->draft : NULL;
    ct_value changes = ct_list(run);
    for (size_t i = 0; draft && i < draft->changes.count; i++) {
        const ct_delta *change = &draft->changes.items[i];
        if (!is_reserved(change->path.values[0]))
            ct_append(run, changes,
                      RECORD(run, "operation", ct_cstring(run, operations[change->operation]),
                             "path",
                             ct_list_of(run, change->path.values, change->path.count, FLAVOR_LIST),
                             "value", change->operation == CT_REMOVE ? ct_none() : change->value));
    }
    return report_outcome(run) ? changes : failure();
}
