/* The file tools that change files. */
#include "ext/agent/effects.h"
#include "ext/agent/file_tools/file_tools.h"
#include "runtime/text.h"

#define EXTENSIONS                                                                               \
    "md txt py js ts tsx jsx json yaml yml xml html css sql sh bash env gitignore java cpp c h " \
    "go "                                                                                        \
    "rs rb php swift kt scala r m"

enum {
    LONGEST_NAME = 1024
};

/* ---- Names ---- */

static bool has_known_extension(ct_value name) {
    const char *dot = memrchr(name.as.bytes, '.', size_of(name));
    size_t size = dot ? (size_t)(end_of(name) - dot) - 1 : 0;
    if (!dot || memchr(dot, '/', size + 1))
        return true;
    for (const char *known = EXTENSIONS; *known; known += strspn(known, " ")) {
        size_t length = strcspn(known, " "), same = 0;
        while (length == size && same < size && (dot[1 + same] | 0x20) == known[same])
            same++;
        if (same == length)
            return true;
        known += length;
    }
    return false;
}

/* Why a new file cannot have this name; NULL if it can. */
static const char *check_name(ct_value name) {
    const char *start = name.as.bytes, *end = end_of(name);
    if (size_of(name) == 0 || size_of(name) > LONGEST_NAME)
        return "a file's name must have from 1 to 1024 bytes";
    for (const char *at = start; at < end; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f || strchr("\\:*?\"<>|", *at))
            return "a file's name cannot hold a control character, or any of \\ : * ? \" < > |";
        if (*at == '.' && at + 1 < end && at[1] == '.')
            return "a file's name cannot hold ..";
        if (*at == '/' && (at == start || at + 1 == end || at[1] == '/'))
            return "a file's name cannot start or end with /, or hold //";
    }
    return has_known_extension(name) ? NULL
                                     : "a file's extension must be absent or one of: " EXTENSIONS;
}

/* ---- Editing text ---- */

/* Without overlaps. An empty text is in an empty content once, and in any other nowhere. */
static int64_t count_places(ct_run *run, ct_value content, ct_value text, const char **first) {
    *first = content.as.bytes;
    if (size_of(text) == 0)
        return size_of(content) == 0;
    int64_t count = 0;
    for (const char *at = *first; spend(run, 4) && (at = ct_search(run, at, end_of(content), text));
         at += size_of(text))
        *first = count++ ? *first : at;
    return count;
}

/* The content with its one `old_text` replaced; undefined unless `*count` is 1. */
static ct_value replace_once(ct_run *run, ct_value content, ct_value old_text, ct_value new_text,
                             int64_t *count) {
    const char *at;
    *count = run->failed ? 0 : count_places(run, content, old_text, &at);
    if (*count != 1)
        return ct_undefined();
    ct_value parts[] = {substring(content, content.as.bytes, at), new_text,
                        substring(content, at + size_of(old_text), end_of(content))};
    return ct_concatenate(run, parts, COUNT_OF(parts));
}

/* ---- Versions and logs ---- */

static ct_value signed_record(ct_run *run) {
    struct tm local;
    ct_value record = ct_map(run);
    ct_set(run, record, "agent", ct_current_node(run));
    if (ct_local_time(run, &local))
        ct_set(run, record, "timestamp", ct_date_time(run, &local));
    return record;
}

static void add_log(ct_run *run, ct_value name, ct_value comment) {
    ct_value entry = signed_record(run);
    ct_set(run, entry, "comment", ct_as_content(run, comment));
    ct_set(run, entry, "time", ct_integer(ct_now(run)));
    ct_change(run, CT_APPEND, entry, "files.*.logs", name);
}

static ct_value version_of(ct_run *run, ct_value record, ct_value summary, ct_value content) {
    ct_set(run, record, "summary", summary);
    ct_set(run, record, "content", content);
    return record;
}

/* `file` is the record so far. An undefined `summary` leaves the old one. */
static void store(ct_run *run, ct_value name, ct_value file, ct_value summary, ct_value content) {
    ct_value old_summary = ct_file_field(run, file, "summary");
    if (!is_undefined(file) && ct_file_lacks_version(run, file))
        ct_change(run, CT_APPEND,
                  version_of(run, ct_map(run), old_summary, ct_file_field(run, file, "content")),
                  "files.*.versions", name);
    if (is_undefined(summary))
        summary = old_summary;
    else
        ct_change(run, CT_SET, summary = ct_as_content(run, summary), "files.*.summary", name);
    ct_change(run, CT_SET, content, "files.*.content", name);
    ct_change(run, CT_APPEND, version_of(run, signed_record(run), summary, content),
              "files.*.versions", name);
}

static ct_value conclude(ct_run *run, ct_value name, ct_value log, const char *message) {
    if (ct_truth(run, log))
        add_log(run, name, log);
    return ct_tool_result(run, true, message, name);
}

/* ---- The tools ---- */

/* Sets `*file`, and gives why the call cannot change it; NULL if it can. */
static const char *find_existing(ct_run *run, ct_value name, ct_value extras, ct_value *file) {
    const char *problem =
        ct_expect_string(run, name, "filename") ? ct_check_extras(run, extras) : "";
    *file = problem ? ct_undefined() : find_file(run, name);
    return problem ? problem : is_undefined(*file) ? NO_SUCH_FILE : run->failed ? "" : NULL;
}

static ct_value create_file(ct_run *run, const ct_value *args) {
    ct_value name = args[0], content = args[1], summary = args[2], log = args[3];
    if (!ct_expect_string(run, name, "filename"))
        return failure();
    const char *problem = ct_check_extras(run, args[4]);
    problem = problem ? problem : check_name(name);
    if (!problem && !is_undefined(find_file(run, name)))
        problem = "the file exists; use update_file or rewrite_file to change it";
    if (!problem) {
        store(run, name, ct_undefined(), summary, ct_as_content(run, content));
        add_log(run, name, log);
    }
    return ct_tool_result(run, !problem, problem ? problem : "the file was created", name);
}

static ct_value rewrite_file(ct_run *run, const ct_value *args) {
    ct_value name = args[0], content = args[1], summary = args[2], log = args[3], file;
    const char *problem = find_existing(run, name, args[4], &file);
    if (problem)
        return ct_tool_result(run, false, problem, name);
    store(run, name, file, summary, ct_as_content(run, content));
    return conclude(run, name, log, "the file was rewritten");
}

/* Gives undefined, or else the result that says why not. */
static ct_value update_content(ct_run *run, ct_value name, ct_value file, ct_value old_text,
                               ct_value new_text) {
    int64_t count;
    ct_value content =
        replace_once(run, ct_file_field(run, file, "content"), old_text, new_text, &count);
    if (count == 1) {
        store(run, name, file, ct_undefined(), content);
        return ct_undefined();
    }
    ct_value result = ct_tool_result(run, false,
                                     count ? "old_content is in the file more than once"
                                           : "old_content is not in the file",
                                     name);
    ct_set(run, result, "hint",
           count ? LITERAL("quote more of the text around it, so that it matches once")
                 : LITERAL("read the file, and quote its text exactly, white space included"));
    if (count)
        ct_set(run, result, "occurrences", ct_integer(count));
    return result;
}

static ct_value update_summary(ct_run *run, ct_value name, ct_value file, ct_value old_text,
                               ct_value new_text) {
    ct_value summary = ct_file_field(run, file, "summary");
    if (ct_equal(run, summary, old_text)) {
        ct_change(run, CT_SET, new_text, "files.*.summary", name);
        return ct_undefined();
    }
    ct_value result = ct_tool_result(run, false, "old_content must be the whole summary", name);
    ct_set(run, result, "current_summary", summary);
    return result;
}

static ct_value update_file(ct_run *run, const ct_value *args) {
    ct_value name = args[0], type = args[3], log = args[4], file;
    const char *problem = find_existing(run, name, args[5], &file);
    if (!problem && !string_is(type, "content") && !string_is(type, "summary"))
        problem = "update_type must be \"content\" or \"summary\"";
    if (problem)
        return ct_tool_result(run, false, problem, name);
    ct_value refusal = (string_is(type, "content") ? update_content : update_summary)(
        run, name, file, ct_as_content(run, args[1]), ct_as_content(run, args[2]));
    return is_undefined(refusal) ? conclude(run, name, log, "the file was updated") : refusal;
}

static ct_value delete_files(ct_run *run, const ct_value *args) {
    const char *problem = ct_check_extras(run, args[1]);
    ct_items names = one_or_many(run, &args[0]);
    ct_value deleted = ct_list(run), failed = ct_list(run);
    for (size_t i = 0; i < names.count && spend(run, 16); i++) {
        ct_value name = names.values[i];
        if (!is_string(name))
            return ct_fail(run, "delete_files: filenames must be a list of strings");
        bool goes = !problem && !is_undefined(find_file(run, name));
        if (goes)
            ct_change(run, CT_REMOVE, ct_none(), "files.*", name);
        ct_append(run, goes ? deleted : failed, name);
    }
    if (!problem && ct_truth(run, failed))
        problem = "those in failed_files do not exist";
    ct_value result =
        ct_tool_result(run, !problem, problem ? problem : "the files were deleted", ct_undefined());
    ct_set(run, result, "deleted_count", ct_integer(ct_length(run, deleted)));
    ct_set(run, result, "deleted_files", deleted);
    ct_set(run, result, "failed_files", failed);
    return result;
}

// clang-format off
#define LOG_PROPERTY PROPERTY("log", A_STRING, "What was done and why, for the file's log")
#define WHOLE_FILE SCHEMA( \
    FILENAME_PROPERTY "," \
    PROPERTY("content", A_STRING, "The whole text") "," \
    PROPERTY("summary", A_STRING, "What the file holds, in a sentence or two") "," \
    LOG_PROPERTY, "\"filename\",\"content\"")

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_COMMAND, "create_file", "filename, content, summary='', log='', **context",
               create_file, "Creates a text file in this conversation. Fails if it exists."),
     .traits = CT_BUILT_IN | CT_REPLAYED,
     .schema = WHOLE_FILE},
    {AGENT_ROW(CT_COMMAND, "rewrite_file", "filename, content, summary?, log='', **context",
               rewrite_file, "Replaces all of a file, and keeps the old text as a version."),
     .traits = CT_BUILT_IN | CT_REPLAYED,
     .schema = WHOLE_FILE},
    {AGENT_ROW(CT_COMMAND, "update_file",
               "filename, old_content, new_content, update_type='content', log='', **context",
               update_file, "Replaces text that is in a file exactly once, or else its summary."),
     .traits = CT_BUILT_IN | CT_REPLAYED,
     .schema = SCHEMA(
         FILENAME_PROPERTY ","
         PROPERTY("old_content", A_STRING, "The exact text to replace, or the whole summary") ","
         PROPERTY("new_content", A_STRING, "What takes its place") ","
         PROPERTY("update_type", A_STRING ",\"enum\":[\"content\",\"summary\"]",
                  "What to change; by default the content") ","
         LOG_PROPERTY, "\"filename\",\"old_content\",\"new_content\"")},
    {AGENT_ROW(CT_COMMAND, "delete_files", "filenames, **context", delete_files,
               "Deletes files, with all their versions and logs."),
     .grants = CT_ALLOW_DELETE,
     .traits = CT_BUILT_IN | CT_REPLAYED,
     .schema = SCHEMA(PROPERTY("filenames", A_LIST_OF("{\"type\":\"string\"}"), "Their names"),
                      "\"filenames\"")},
};
// clang-format on
DEFINE_TABLE(ct_file_writer_table, rows);
