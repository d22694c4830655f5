#include "ext/agent/file_tools/file_tools.h"

ct_value ct_file_field(ct_run *run, ct_value record, const char *field) {
    return ct_as_content(run, ct_get(run, record, field));
}

ct_value ct_as_content(ct_run *run, ct_value value) {
    if (is_undefined(value) || is_none(value))
        return LITERAL("");
    return is_string(value) || ct_failed(value) ? value : ct_to_json(run, value);
}

ct_value ct_file_list(ct_run *run, ct_value file, const char *field) {
    ct_value list = ct_get(run, file, field);
    return ct_is_list(list) ? list : ct_list(run);
}

bool ct_file_lacks_version(ct_run *run, ct_value file) {
    ct_value versions = ct_file_list(run, file, "versions");
    return ct_length(run, versions) <= 0 ||
           !ct_equal(run, ct_file_field(run, file, "content"),
                     ct_file_field(run, ct_item(run, versions, ct_integer(-1)), "content"));
}

const char *ct_check_scope(ct_value scope) {
    if (is_undefined(scope) || is_none(scope) || string_is(scope, "conversation"))
        return NULL;
    return "files belong to one conversation, so scope can only be \"conversation\"";
}

const char *ct_check_extras(ct_run *run, ct_value extras) {
    /* Prompts of other systems teach these. Whose a file is, and who wrote it, is the run's to say.
     */
    static const char *const ignored[] = {"scope", "agent", "user_id", "conversation_id",
                                          "project_id"};
    const ct_intrinsic *row = run->callee->row;
    ct_entries entries = ct_entries_of(run, extras);
    for (size_t i = 0; i < entries.count && !run->failed; i++) {
        size_t known = 0;
        while (known < COUNT_OF(ignored) && !string_is(entries.values[i].key, ignored[known]))
            known++;
        if (known == COUNT_OF(ignored))
            ct_fail(run, "%s takes no argument named '%.*s'", row->name,
                    STRING_ARGS(entries.values[i].key));
    }
    return ct_check_scope(ct_get(run, extras, "scope"));
}

ct_value ct_tool_result(ct_run *run, bool success, const char *message, ct_value filename) {
    ct_value result = ct_map(run);
    ct_set(run, result, "success", ct_boolean(success));
    if (message)
        ct_set(run, result, "message", ct_cstring(run, message));
    if (!is_undefined(filename))
        ct_set(run, result, "filename", filename);
    return run->failed ? failure() : result;
}
