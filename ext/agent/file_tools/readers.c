/* The file tools that read and list files. */
#include <inttypes.h>

#include "ext/agent/file_tools/file_tools.h"
#include "runtime/list.h"

/* ---- Reading ---- */

static void copy_field(ct_run *run, ct_value target, ct_value record, const char *field) {
    ct_set(run, target, field, ct_file_field(run, record, field));
}

/* Newest first. An id is the entry's time in milliseconds, raised to pass the one before it: that
 * is settled here, since parallel runs may write within one second. */
static ct_value list_logs(ct_run *run, ct_value file) {
    ct_items logs = ct_items_of(run, ct_file_list(run, file, "logs"));
    List *listed = list_new(run, logs.count);
    int64_t id = 0;
    for (size_t i = 0; listed && i < logs.count; i++) {
        ct_value time = ct_get(run, logs.values[i], "time"), entry = ct_map(run);
        bool is_timed =
            is_integer(time) && time.as.integer > 0 && time.as.integer < INT64_MAX / 2000;
        id = is_timed && time.as.integer * 1000 > id ? time.as.integer * 1000 : id + 1;
        ct_set(run, entry, "log_id", ct_format(run, "log_%" PRId64, id));
        copy_field(run, entry, logs.values[i], "agent");
        copy_field(run, entry, logs.values[i], "comment");
        copy_field(run, entry, logs.values[i], "timestamp");
        listed->items[logs.count - 1 - i] = entry;
    }
    return listed && spend(run, 64 * logs.count) ? list_value(listed, FLAVOR_LIST) : failure();
}

static int64_t count_versions(ct_run *run, ct_value file) {
    return ct_length(run, ct_file_list(run, file, "versions")) + ct_file_lacks_version(run, file);
}

/* Versions count from 1. A file that lacks its last version stands for that itself. */
static ct_value version_at(ct_run *run, ct_value file, int64_t number) {
    ct_value version = ct_item(run, ct_file_list(run, file, "versions"), ct_integer(number - 1));
    return is_undefined(version) ? file : version;
}

/* Newest first, and without their text. */
static ct_value list_versions(ct_run *run, ct_value file) {
    ct_value listed = ct_list(run);
    for (int64_t number = count_versions(run, file); number > 0 && spend(run, 64); number--) {
        ct_value version = version_at(run, file, number), entry = ct_map(run);
        ct_set(run, entry, "version", ct_integer(number));
        copy_field(run, entry, version, "agent");
        copy_field(run, entry, version, "timestamp");
        copy_field(run, entry, version, "summary");
        ct_append(run, listed, entry);
    }
    return listed;
}

/* `version` is the record that the text is read from. Undefined for a field that files lack. */
static ct_value read_field(ct_run *run, ct_value file, ct_value version, ct_value field) {
    if (string_is(field, "content") || string_is(field, "summary"))
        return ct_file_field(run, version, string_is(field, "content") ? "content" : "summary");
    if (string_is(field, "logs"))
        return list_logs(run, file);
    return string_is(field, "versions") ? list_versions(run, file) : ct_undefined();
}

/* Adds the fields to `entry`, or else gives why it cannot. */
static const char *read_fields(ct_run *run, ct_value entry, ct_value file, ct_value fields,
                               ct_value number) {
    ct_value version = file;
    if (is_given(number)) {
        if (!is_type(number, CT_INTEGER) || number.as.integer < 1 ||
            number.as.integer > count_versions(run, file))
            return "there is no such version; the field \"versions\" gives their numbers";
        version = version_at(run, file, number.as.integer);
        ct_set(run, entry, "version", number);
    }
    fields = ct_truth(run, fields) ? fields : LITERAL("content");
    ct_items wanted = one_or_many(run, &fields);
    for (size_t i = 0; i < wanted.count && spend(run, 16); i++) {
        ct_value value = read_field(run, file, version, wanted.values[i]);
        if (is_undefined(value))
            return "fields picks from \"content\", \"summary\", \"logs\" and \"versions\"";
        ct_put(run, entry, wanted.values[i], value);
    }
    return NULL;
}

static ct_value own_or(ct_run *run, ct_value request, const char *key, ct_value otherwise) {
    ct_value value = ct_get(run, request, key);
    return is_given(value) ? value : otherwise;
}

/* A request is a name, or a mapping that may have its own `fields`, `version` and `scope`. */
static ct_value read_one(ct_run *run, ct_value request, ct_value fields, ct_value version) {
    ct_value name = own_or(run, request, "filename", request);
    if (!is_string(name))
        return ct_fail(run, "read_file: each file needs a filename that is a string");
    ct_value entry = ct_map(run), file = find_file(run, name);
    ct_set(run, entry, "filename", name);
    ct_set(run, entry, "scope", LITERAL("conversation"));
    const char *problem = ct_check_scope(ct_get(run, request, "scope"));
    if (!problem)
        problem = is_undefined(file)
                      ? NO_SUCH_FILE
                      : read_fields(run, entry, file, own_or(run, request, "fields", fields),
                                    own_or(run, request, "version", version));
    if (problem) {
        entry = ct_map(run);
        ct_set(run, entry, "filename", name);
        ct_set(run, entry, "error", ct_cstring(run, problem));
    }
    return entry;
}

static ct_value read_file(ct_run *run, const ct_value *args) {
    const char *problem = ct_check_extras(run, args[4]);
    if (is_given(args[0]) == is_given(args[1]))
        return ct_fail(run, "read_file needs either 'filename' or 'files'");
    ct_value result = ct_tool_result(run, !problem, problem, ct_undefined()), files = ct_list(run);
    ct_items requests = one_or_many(run, is_given(args[0]) ? &args[0] : &args[1]);
    for (size_t i = 0; !problem && i < requests.count && ct_spend(run, 64); i++)
        ct_append(run, files, read_one(run, requests.values[i], args[2], args[3]));
    ct_set(run, result, "files", files);
    return result;
}

/* ---- Listing ---- */

/* In the order that they were made. */
static ct_items file_names(ct_run *run) {
    ct_value files = state_part(run, "files");
    return is_undefined(files) ? (ct_items){0} : ct_items_of(run, files);
}

static ct_value list_all_files(ct_run *run, const ct_value *args) {
    const char *problem = ct_check_extras(run, args[0]), *project = setup_of(run)->project;
    ct_value result = ct_tool_result(run, !problem, problem, ct_undefined()), files = ct_list(run);
    if (problem)
        return result;
    ct_items names = file_names(run);
    for (size_t i = 0; i < names.count && spend(run, 32); i++) {
        ct_value entry = ct_map(run);
        ct_set(run, entry, "filename", names.values[i]);
        ct_set(run, entry, "source", LITERAL("conversation"));
        ct_append(run, files, entry);
    }
    ct_set(run, result, "total_count", ct_integer((int64_t)names.count));
    ct_set(run, result, "project_id", project ? ct_cstring(run, project) : ct_none());
    ct_set(run, result, "files", files);
    return result;
}

static bool is_under(ct_value name, ct_value folder) {
    size_t size = size_of(folder);
    return is_string(name) && (size == 0 || (size_of(name) > size && name.as.bytes[size] == '/' &&
                                             same_bytes(name.as.bytes, folder.as.bytes, size)));
}

static ct_value list_files_by_directory(ct_run *run, const ct_value *args) {
    if (!ct_expect_string(run, args[0], "directory"))
        return failure();
    const char *problem = ct_check_extras(run, args[1]);
    ct_value result = ct_tool_result(run, !problem, problem, ct_undefined()), files = ct_list(run);
    if (problem)
        return result;
    const char *start = args[0].as.bytes, *end = end_of(args[0]);
    while (start < end &&
           (*start == '/' || (*start == '.' && (start + 1 == end || start[1] == '/'))))
        start++;
    while (start < end && end[-1] == '/')
        end--;
    ct_items names = file_names(run);
    for (size_t i = 0; i < names.count && spend(run, 8); i++)
        if (is_under(names.values[i], substring(args[0], start, end)))
            ct_append(run, files, names.values[i]);
    ct_set(run, result, "directory", args[0]);
    ct_set(run, result, "file_count", ct_integer(ct_length(run, files)));
    ct_set(run, result, "files", files);
    return result;
}

// clang-format off
#define REQUEST_PROPERTIES \
    FILENAME_PROPERTY "," \
    PROPERTY("fields", A_LIST_OF("{\"type\":\"string\",\"enum\":" \
                                 "[\"content\",\"summary\",\"logs\",\"versions\"]}"), \
             "What to read; by default the content") "," \
    PROPERTY("version", "\"integer\"", "An older version, counted from 1; by default the newest")

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_COMMAND, "read_file", "filename?, files?, fields?, version?, **context",
               read_file, "Reads one file, by `filename`, or several, by `files`."),
     .traits = CT_BUILT_IN,
     .schema = SCHEMA(
         REQUEST_PROPERTIES ","
         PROPERTY("files", A_LIST_OF(SCHEMA(REQUEST_PROPERTIES, "\"filename\"")),
                  "Several files, instead of filename"), "")},
    {AGENT_ROW(CT_COMMAND, "list_all_files", "**context", list_all_files,
               "Lists this conversation's files, oldest first."),
     .traits = CT_BUILT_IN,
     .schema = SCHEMA("", "")},
    {AGENT_ROW(CT_COMMAND, "list_files_by_directory", "directory, **context",
               list_files_by_directory, "Lists the files in a folder and in its subfolders."),
     .traits = CT_BUILT_IN,
     .schema = SCHEMA(PROPERTY("directory", A_STRING, "Such as notes"), "\"directory\"")},
};
// clang-format on
DEFINE_TABLE(ct_file_reader_table, rows);
