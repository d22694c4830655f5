/* `sys`: the clock, the state's variables, and documents. */
#include "ext/agent/rows.h"
#include "runtime/number.h"
#include "runtime/unicode.h"

enum {
    TIME_SIZE = sizeof "14:30:25" - 1
};

bool ct_local_time(ct_run *run, struct tm *local) {
    time_t now = (time_t)ct_now(run);
    if (localtime_r(&now, local))
        return spend(run, 96);
    ct_fail(run, "the clock is out of range");
    return false;
}

ct_value ct_date_time(ct_run *run, const struct tm *local) {
    const int fields[] = {local->tm_mon + 1, local->tm_mday, local->tm_hour, local->tm_min,
                          local->tm_sec};
    int64_t year = (int64_t)local->tm_year + 1900;
    size_t start = output_size(run);
    /* Every talk has a time, and printf would be a tenth of the cost of sending one. */
    if (year >= 1000)
        write_integer(run, year);
    else
        ct_write_format(run, "%04d", (int)year);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        write_bytes(
            run, (char[]){"-- ::"[i], (char)('0' + fields[i] / 10), (char)('0' + fields[i] % 10)},
            3);
    return ct_capture(run, start, STRING_ASCII);
}

static ct_value sys_datetime(ct_run *run, const ct_value *args) {
    struct tm local;
    return ct_local_time(run, &local) ? ct_date_time(run, &local) : failure();
}

static ct_value sys_date(ct_run *run, const ct_value *args) {
    ct_value now = sys_datetime(run, args);
    return ct_failed(now) ? now : substring(now, now.as.bytes, end_of(now) - TIME_SIZE - 1);
}

static ct_value sys_time(ct_run *run, const ct_value *args) {
    ct_value now = sys_datetime(run, args);
    return ct_failed(now) ? now : substring(now, end_of(now) - TIME_SIZE, end_of(now));
}

static ct_value sys_is_null_or_empty(ct_run *run, const ct_value *args) {
    if (is_string(args[0]))
        return spend(run, size_of(args[0]) / 4) ? ct_boolean(size_of(trimmed(args[0])) == 0)
                                                : failure();
    return ct_call_intrinsic(run, CT_TEST, "empty", &(ct_arguments){.values = args, .count = 1});
}

static bool is_nothing(ct_value value) {
    return is_undefined(value) || is_none(value) || string_is(value, "");
}

static ct_value sys_contains(ct_run *run, const ct_value *args) {
    return ct_boolean(!is_nothing(args[0]) && !is_nothing(args[1]) &&
                      ct_contains(run, args[0], args[1]));
}

static ct_value global_sys(ct_run *run, const ct_value *args) {
    return ct_dotted_scope(run, LITERAL("sys."));
}

static ct_value sys_space(ct_run *run, const ct_value *args) {
    return ct_variables(run, needed_part(run, "space"), LITERAL("sys.space."));
}

/* The row's data names the part. */
static ct_value sys_part(ct_run *run, const ct_value *args) {
    const char *part = ct_intrinsic_data(run);
    return ct_variables(run, needed_part(run, part), LITERAL(""));
}

static ct_value sys_test(ct_run *run, const ct_value *args) {
    const ct_value names[] = {LITERAL("input"), LITERAL("right_answer"), LITERAL("answer"),
                              LITERAL("test_standard")};
    ct_value test = ct_map(run);
    for (size_t i = 0; i < COUNT_OF(names) && !is_undefined(run->data) && !run->failed; i++) {
        ct_value value = ct_subscript(run, run->data, names[i]);
        if (!is_undefined(value))
            ct_put(run, test, names[i], value);
    }
    return test;
}

static ct_value sys_file(ct_run *run, const ct_value *args) {
    if (!ct_expect_string(run, args[0], "name"))
        return failure();
    ct_value files = needed_part(run, "files");
    ct_value content = ct_get(run, ct_item(run, files, args[0]), "content");
    return is_undefined(content) ? ct_missing_key(run, files, args[0], "file") : content;
}

/* ---- Documents ---- */

static ct_value sys_get_documents_json(ct_run *run, const ct_value *args) {
    ct_value found = ct_list(run);
    if (is_nothing(args[0]))
        return found;
    bool is_one = is_string(args[0]) || is_number(args[0]);
    ct_items ids = is_one ? (ct_items){args, 1} : ct_items_of(run, args[0]);
    for (size_t i = 0; i < ids.count && spend(run, 8); i++) {
        ct_value document = ct_find_record(run, "documents", ids.values[i]);
        if (is_undefined(document))
            needed_part(run, "documents");
        if (!is_undefined(document))
            ct_append(run, found, document);
    }
    return found;
}

static void write_field(ct_run *run, ct_value document, const char *name) {
    ct_value value = ct_get(run, document, name);
    if (!is_nothing(value))
        ct_write_value(run, value);
}

static ct_value write_documents(ct_run *run, const ct_value *args, bool titled) {
    ct_items documents = ct_items_of(run, sys_get_documents_json(run, args));
    for (size_t i = 0; i < documents.count && spend(run, 8); i++) {
        write_text(run, i ? "\n\n" : "");
        if (titled) {
            write_text(run, "# ");
            write_field(run, documents.values[i], "title");
            write_byte(run, '\n');
        }
        write_field(run, documents.values[i], "content");
    }
    return ct_written();
}

static ct_value sys_get_document(ct_run *run, const ct_value *args) {
    return write_documents(run, args, true);
}

static ct_value sys_get_documents_text(ct_run *run, const ct_value *args) {
    return write_documents(run, args, false);
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_GLOBAL, "sys", NULL, global_sys, "The names that start with `sys.`."),
     .traits = CT_FIXED_MEMBERS},
    {AGENT_ROW(CT_FUNCTION, "sys.time", NULL, sys_time, "The local time: `14:30:25`.")},
    {AGENT_ROW(CT_FUNCTION, "sys.date", NULL, sys_date, "The local date: `2026-08-04`.")},
    {AGENT_ROW(CT_FUNCTION, "sys.datetime", NULL, sys_datetime,
               "The local date and time: `2026-08-04 14:30:25`.")},
    {AGENT_ROW(CT_FUNCTION, "sys.is_null_or_empty", "value", sys_is_null_or_empty,
               "Whether the value is `empty`, or a string of white space.")},
    {AGENT_ROW(CT_FUNCTION, "sys.contains", "whole, part", sys_contains,
               "`part in whole`; false if either is none, undefined or an empty string.")},
    {AGENT_ROW(CT_GLOBAL, "sys.space", NULL, sys_space, "The workspace's variables.")},
    {AGENT_ROW(CT_GLOBAL, "space", NULL, sys_space, "Short for `sys.space`, before `.` or `[`."),
     .form = CT_FORM_ROOT},
    {AGENT_ROW(CT_GLOBAL, "sys.task", NULL, sys_part, "The task's variables."), .data = "task"},
    {AGENT_ROW(CT_GLOBAL, "sys.project", NULL, sys_part, "The project's variables."),
     .data = "project"},
    {AGENT_ROW(CT_GLOBAL, "sys.user", NULL, sys_part, "The user's record, with `tel`."),
     .data = "user"},
    {AGENT_ROW(CT_GLOBAL, "role.input", NULL, sys_part, "The input mapping, with `user_input`."),
     .data = "input"},
    {AGENT_ROW(CT_GLOBAL, "role.开始", NULL, sys_part, "The same as `role.input`."),
     .data = "input"},
    {AGENT_ROW(CT_GLOBAL, "sys.test", NULL, sys_test,
               "The data's `input`, `right_answer`, `answer` and `test_standard`, for grading.")},
    {AGENT_ROW(CT_FUNCTION, "sys.file", "name", sys_file,
               "The content of a file that was made with the file tools.")},
    {AGENT_ROW(CT_FUNCTION, "sys.get_document", "ids", sys_get_document,
               "For each known id, or a lone one: `# TITLE`, a newline and the content, joined by "
               "a blank line.")},
    {AGENT_ROW(CT_FUNCTION, "sys.space.get_document", "ids", sys_get_document,
               "The same as `sys.get_document`.")},
    {AGENT_ROW(CT_FUNCTION, "sys.get_documents_text", "ids", sys_get_documents_text,
               "The contents of those documents, joined by a blank line.")},
    {AGENT_ROW(CT_FUNCTION, "sys.get_documents_json", "ids", sys_get_documents_json,
               "The records of those documents.")},
};
DEFINE_TABLE(ct_system_table, rows);
