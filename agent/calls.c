/* Commands from outside a reply: running one, and handing back the result of one. */
#include "agent/command.h"
#include "agent/effects.h"

typedef struct Request {
    const char *name;
    ct_value value;
    const char *error;
} Request;

static ct_value call(ct_run *run, void *data) {
    const Request *request = data;
    ct_value result = ct_serve_command(run, ct_cstring(run, request->name), request->value);
    return run->failed ? failure() : ct_to_json(run, result);
}

bool ct_call_command(ct_run *run, const char *name, ct_value args) {
    run->failed |= ct_failed(args);
    return ct_transact(run, call, &(Request){name, args, NULL});
}

static ct_value answer(ct_run *run, void *data) {
    const Request *request = data;
    ct_value name = ct_cstring(run, request->name);
    ct_value result = request->error                 ? ct_cstring(run, request->error)
                      : is_undefined(request->value) ? ct_none()
                                                     : request->value;
    /* A parallel run may answer the same call first. */
    return ct_redo_at_commit(run, answer, data) && ct_answer_call(run, name, result, request->error)
               ? LITERAL("")
               : failure();
}

bool ct_hand_back(ct_run *run, const char *name, ct_value result, const char *error) {
    run->failed |= ct_failed(result);
    return ct_transact(run, answer, &(Request){name, result, error});
}
