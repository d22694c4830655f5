/* <run> and <set_by_code>. */
#include <string.h>

#include "ext/host/services/sandbox.h"
#include "ext/host/services/services.h"

static ct_value or_empty(ct_run *run, ct_value value) {
    return ct_is_mapping(value) ? value : ct_map(run);
}

/* What the code printed, or else its `result` as JSON. NULL bytes if it failed or did not start. */
static ct_text run_code(ct_run *run, ct_value code, bool wants_result) {
    if (!ct_may_start(run))
        return (ct_text){0};
    ct_value job = ct_map(run), variables = ct_map(run), state = ct_state(run);
    ct_set(run, variables, "task", or_empty(run, ct_get(run, state, "task")));
    ct_set(run, variables, "project", or_empty(run, ct_get(run, state, "project")));
    ct_set(run, variables, "data", or_empty(run, ct_render_data(run)));
    ct_set(run, job, "variables", variables);
    ct_set(run, job, "code", code);
    ct_set(run, job, "wants_result", ct_boolean(wants_result));
    ct_value json = ct_to_json(run, job);
    return ct_has_failed(run) ? (ct_text){0} : ct_run_sandboxed(run, GUEST_CODE, ct_text_of(json));
}

ct_value ct_spell_run(ct_run *run, const ct_value *args) {
    ct_value language = args[0];
    if (!ct_is_word(language, "python") && !ct_is_word(language, "python3"))
        return ct_fail(run, "only Python can be run: write lang=\"python\", not \"%.*s\"",
                       CT_STRING_ARGS(language));
    ct_text output = run_code(run, args[1], false);
    if (!output.length)
        return ct_nothing(run);
    return ct_mended_string(run, output.bytes,
                            output.length - (output.bytes[output.length - 1] == '\n'));
}

ct_value ct_spell_set_by_code(ct_run *run, const ct_value *args) {
    ct_text target = ct_text_of(args[0]);
    const char *end = target.bytes + target.length, *dot = memchr(target.bytes, '.', target.length);
    ct_value scope = ct_borrow(target.bytes, dot ? (size_t)(dot - target.bytes) : 0, false);
    bool in_task = ct_is_word(scope, "task");
    if (!dot || dot + 1 == end || (!in_task && !ct_is_word(scope, "project")))
        return ct_fail(run, "var must be \"task.NAME\" or \"project.NAME\", not \"%.*s\"",
                       CT_STRING_ARGS(args[0]));
    ct_text json = run_code(run, args[1], true);
    if (!json.bytes)
        return ct_nothing(run);
    ct_value result = ct_parse_foreign_json(run, json, "the code's result");
    if (!ct_failed(result))
        ct_change(run, CT_SET, result, in_task ? "task.*" : "project.*",
                  ct_string(run, dot + 1, (size_t)(end - dot - 1)));
    return ct_nothing(run);
}
