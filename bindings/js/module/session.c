/* Sessions, and the calls between JavaScript and the module. */
#include <stdlib.h>
#include <time.h>

#include "bindings/js/module/module.h"

enum {
    MOST_ARGUMENTS = 8,
    /* A session keeps room for a message of this many words. */
    KEPT_WORDS = 1 << 16,
};

/* Gives the address of the answer's message; NULL if JavaScript threw an exception, which it keeps
 * to throw again. */
IMPORT(answer) const int32_t *js_answer(Question question, int32_t index, const int32_t *message);
/* How many seconds the local time is ahead of UTC at this moment. */
IMPORT(time_zone_offset) int32_t js_time_zone_offset(double seconds);

/* The module has one thread, but a function that one operation calls may start another. */
static Session *current;

Session *js_current(void) {
    return current;
}

/* After a trap, no operation has put back the session of the one around it. */
EXPORT(set_current) void js_set_current(Session *session) {
    current = session;
}

EXPORT(new_session) Session *js_new_session(Engine *engine) {
    Session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    memset(&session->run, 0, sizeof *session - offsetof(Session, run));
    session->run = ct_run_new(engine->engine);
    if (!session->run) {
        free(session);
        return NULL;
    }
    session->engine = engine;
    *ct_run_limits(session->run) = engine->limits;
    return session;
}

static void abandon_reply(Session *session) {
    if (!session->is_replying)
        return;
    Session *outer = current;
    current = session;
    session->is_replying = false;
    ct_reply_abandon(session->run);
    current = outer;
}

EXPORT(reset_session) void js_reset_session(Session *session) {
    abandon_reply(session);
    ct_run_reset(session->run);
    if (session->word_capacity > KEPT_WORDS) {
        free(session->words);
        session->words = NULL;
        session->word_capacity = 0;
    }
}

EXPORT(free_session) void js_free_session(Session *session) {
    abandon_reply(session);
    ct_run_free(session->run);
    free(session->stored.bytes);
    free(session->words);
    free(session);
}

/* Room for JavaScript to write a message in. It lasts as the run's values do. */
EXPORT(reserve) void *js_reserve(Session *session, size_t size) {
    return ct_allocate(session->run, size);
}

/* An error's message starts with TAG_END, which no value does. NULL without memory for it. */
static const int32_t *write_error(Session *session) {
    ct_run *run = session->run;
    const ct_error *error = ct_last_error(run);
    const ct_value fields[] = {
        ct_integer(error->kind),        ct_borrow_cstring(error->message),
        ct_borrow_cstring(error->name), ct_integer(error->line),
        ct_integer(error->column),      ct_borrow_cstring(error->report),
    };
    session->word_count = 0;
    bool written = js_write_word(session, TAG_END, 0) && js_write_word(session, TAG_LIST, 0);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        written = written && js_write(session, fields[i]);
    return written && js_write_word(session, TAG_END, 0) ? session->words : NULL;
}

const int32_t *js_serve(Session *session, const int32_t *message, Operation *operation) {
    Session *outer = current;
    ct_run *run = session->run;
    current = session;
    session->word_count = 0;
    ct_value args[MOST_ARGUMENTS], result = ct_bare(CT_FAILED);
    for (size_t i = 0; message && i < MOST_ARGUMENTS; i++) {
        args[i] = js_read(run, &message);
        if (ct_type_of(args[i]) == CT_DONE || ct_failed(args[i]))
            break;
    }
    if (message && !ct_has_failed(run))
        result = operation(session, run, args);
    bool succeeded = !ct_failed(result) && !ct_has_failed(run) && js_write(session, result);
    current = outer;
    return succeeded ? session->words : write_error(session);
}

ct_value js_ask(Question question, int32_t index, ct_value argument) {
    Session *session = current;
    ct_run *run = session->run;
    size_t start = session->word_count;
    bool written = js_write(session, argument);
    const int32_t *answer = written ? js_answer(question, index, session->words + start) : NULL;
    session->word_count = start;
    /* A reply goes on after an ordinary failure, but not after this kind. */
    if (!answer)
        return ct_fail_as(run, CT_ERROR_CANCELLED, "JavaScript threw an exception");
    ct_value value = js_read(run, &answer);
    if (ct_type_of(value) != CT_DONE)
        return value;
    /* As in the other direction, TAG_END starts an error. */
    ct_value reason = js_read(run, &answer);
    return ct_failed(reason) ? reason : ct_fail(run, "%.*s", CT_STRING_ARGS(reason));
}

/* WebAssembly's C library knows no time zone, so the build has the library call this instead. */
struct tm *js_localtime_r(const time_t *seconds, struct tm *local) {
    int32_t offset = js_time_zone_offset((double)*seconds);
    time_t shifted = *seconds + offset;
    if (!gmtime_r(&shifted, local))
        return NULL;
    local->tm_gmtoff = offset;
    local->tm_zone = offset ? "" : "UTC";
    return local;
}
