#include "runtime/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

#include "runtime/habits.h"
#include "runtime/map.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

enum {
    EXCERPT_COLUMNS = 200,
    /* Endless recursion has hundreds of callers, and the nearest tell the story. */
    CALLERS_SHOWN = 12,
    LONGEST_SUGGESTION = 64,
};

static void append_list(char *buffer, size_t capacity, const char *format, va_list arguments) {
    size_t used = strlen(buffer);
    vsnprintf(buffer + used, capacity - used, format, arguments);
    /* A cut may split a character, and a file's name may be any bytes. */
    for (char *at = buffer + used, *end = at + strlen(at); at < end;) {
        at += ct_scan_utf8(at, (size_t)(end - at));
        if (at < end)
            *at++ = '?';
    }
}

CT_PRINTF(3) static void append(char *buffer, size_t capacity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(buffer, capacity, format, arguments);
    va_end(arguments);
}

static void begin(ct_run *run, ct_error_kind kind, const char *format, va_list arguments) {
    if (run->failed)
        return;
    Failure *failure = &run->failure;
    /* The arguments may point into the last message, which `report` is free to outlive. */
    failure->report[0] = '\0';
    append_list(failure->report, sizeof failure->message, format, arguments);
    memcpy(failure->message, failure->report, strlen(failure->report) + 1);
    failure->error = (ct_error){.kind = kind};
    failure->callers = 0;
    failure->setting[0] = failure->suggestion[0] = '\0';
    failure->quotes_nothing = kind == CT_ERROR_MEMORY || kind == CT_ERROR_CANCELLED;
    failure->unknown = ct_undefined();
    failure->name[0] = failure->details[0] = '\0';
    run->failed = true;
    /* The next step that is spent finds no fuel, so no loop outlives a failure. */
    if (run->fuel > 0) {
        run->steps -= (uint64_t)run->fuel;
        run->fuel = 0;
    }
}

ct_value ct_fail(ct_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    begin(run, CT_ERROR_RUNTIME, format, arguments);
    va_end(arguments);
    return failure();
}

ct_value ct_fail_as(ct_run *run, ct_error_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    begin(run, kind, format, arguments);
    va_end(arguments);
    return failure();
}

void ct_error_append(ct_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(run->failure.message, sizeof run->failure.message, format, arguments);
    va_end(arguments);
}

void ct_error_conceal(ct_run *run) {
    run->failure.suggestion[0] = '\0';
    static const char *const causes[] = {
        [CT_ERROR_SYNTAX] = "the syntax is wrong",
        [CT_ERROR_UNDEFINED] = "a value is undefined",
        [CT_ERROR_RUNTIME] = "an operation or a spell failed",
        [CT_ERROR_NOT_FOUND] = "a template was not found",
        [CT_ERROR_DATA] = "some data could not be used",
        [CT_ERROR_BUNDLE] = "a bundle could not be used",
        [CT_ERROR_LIMIT] = "a limit was passed",
        [CT_ERROR_IO] = "a file, a program or a request failed",
        [CT_ERROR_PERMISSION] = "something was not allowed",
        [CT_ERROR_STORE] = "the store could not be used",
        [CT_ERROR_SETTING] = "a setting is wrong",
    };
    Failure *failure = &run->failure;
    failure->details[0] = '\0';
    failure->callers = 0;
    if (failure->quotes_nothing)
        return;
    snprintf(failure->message, sizeof failure->message,
             "%s; the details are left out, since the template is encrypted",
             causes[failure->error.kind]);
    if (failure->error.kind == CT_ERROR_LIMIT && failure->setting[0])
        ct_error_append(run, "; %s raises the limit", ct_name_setting(run, failure->setting).text);
}

bool ct_has_failed(const ct_run *run) {
    return run->failed;
}

void ct_recover(ct_run *run) {
    run->failed = false;
}

ct_value ct_fail_memory(ct_run *run) {
    return ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
}

ct_setting_name ct_name_setting(const ct_run *run, const char *setting) {
    if (run->setting_namer)
        return run->setting_namer(setting);
    ct_setting_name name;
    snprintf(name.text, sizeof name.text, "%s", setting);
    return name;
}

void ct_name_settings_as(ct_run *run, const ct_run *other) {
    run->setting_namer = other->setting_namer;
}

ct_value ct_fail_setting(ct_run *run, ct_error_kind kind, const char *setting, const char *format,
                         ...) {
    static const char placeholder[] = "{setting}";
    if (run->failed)
        return failure();
    /* The name goes into the format, so that no argument's text is searched for the placeholder. */
    char named_format[512];
    const char *found = strstr(format, placeholder);
    if (found) {
        snprintf(named_format, sizeof named_format, "%.*s%s%s", (int)(found - format), format,
                 ct_name_setting(run, setting).text, found + strlen(placeholder));
        format = named_format;
    }
    va_list arguments;
    va_start(arguments, format);
    begin(run, kind, format, arguments);
    va_end(arguments);
    snprintf(run->failure.setting, sizeof run->failure.setting, "%s", setting);
    return failure();
}

ct_value ct_fail_limit(ct_run *run, const char *what, uint64_t limit, const char *field) {
    char setting[sizeof run->failure.setting];
    snprintf(setting, sizeof setting, "limits.%s", field);
    return ct_fail_setting(run, CT_ERROR_LIMIT, setting,
                           "%s the limit of %" PRIu64 "; {setting} raises it", what, limit);
}

const char *ct_nesting_problem(ct_run *run, const char *problem) {
    const char *advised =
        ct_to_cstring(run, ct_format(run, "%s; %s raises it", problem,
                                     ct_name_setting(run, "limits.nesting").text));
    ct_keep(run);
    return advised ? advised : problem;
}

ct_value ct_fail_undefined(ct_run *run, ct_value undefined) {
    ct_value name = make_string(undefined.as.bytes, size_of(undefined), 0);
    if (run->failed || size_of(name) == 0)
        return ct_fail_as(run, CT_ERROR_UNDEFINED, "this value is undefined");
    if (undefined.head & UNDEFINED_REASON)
        return ct_fail_as(run, CT_ERROR_UNDEFINED, "%.*s", STRING_ARGS(name));
    bool member = undefined.head & UNDEFINED_MEMBER;
    Suggestion suggestion = {.wanted = name};
    if (member)
        ct_suggest_keys(run, &suggestion, run->missed);
    if (member && !is_string(suggestion.best))
        ct_suggest_for_habit(&suggestion, HABIT_MEMBER);
    ct_fail_as(run, CT_ERROR_UNDEFINED, "%s'%.*s' is undefined", member ? "the attribute " : "",
               STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
    if (!member)
        run->failure.unknown = name;
    return failure();
}

ct_value ct_fail_type(ct_run *run, const char *what, const char *expected, ct_value found) {
    if (is_undefined(found))
        return ct_fail_undefined(run, found);
    return ct_fail(run, "%s must be %s, not %s", what, expected, ct_type_name(found));
}

Place ct_advance_place(Place place, const char *start, const char *end) {
    /* From one token to the next is only a few bytes. */
    for (; end - start < 32 && start < end; start++) {
        if (*start == '\n')
            place = (Place){place.line + 1, 0};
        place.column += !is_continuation(*start);
    }
    if (start >= end)
        return place;
    const char *newline = memrchr(start, '\n', (size_t)(end - start));
    if (newline) {
        place = (Place){
            place.line + 1 + (uint32_t)ct_count_byte(start, (size_t)(newline - start), '\n'), 1};
        start = newline + 1;
    }
    place.column += (uint32_t)ct_count_code_points(start, (size_t)(end - start));
    return place;
}

static ct_text line_of(ct_text source, uint32_t number) {
    const char *start = source.bytes, *end = start + source.length;
    for (;; number--) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        if (!newline || number <= 1)
            return (ct_text){start, (size_t)((newline ? newline : end) - start)};
        start = newline + 1;
    }
}

/* Takes one character off the line. Controls and bad bytes must not reach a terminal. */
static int32_t take_shown(ct_text *line) {
    int32_t code;
    utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)line->bytes, (utf8proc_ssize_t)line->length, &code);
    if (size < 0) {
        size = 1;
        code = REPLACEMENT_CHARACTER;
    }
    line->bytes += size;
    line->length -= (size_t)size;
    return code < 0x20 || (code >= 0x7f && code < 0xa0) ? ' ' : code;
}

static void add_excerpt(Failure *failure, ct_text line, uint32_t column) {
    /* A long line is shown from shortly before the caret; a character is at most 2 wide. */
    uint32_t skipped = line.length > EXCERPT_COLUMNS && column > 80 ? column - 40 : 0;
    for (uint32_t i = 0; i < skipped && line.length; i++)
        take_shown(&line);
    char shown[EXCERPT_COLUMNS * 4];
    size_t size = 0;
    int width = 0, caret = 0;
    for (uint32_t at = skipped + 1; line.length && size + 4 <= sizeof shown; at++) {
        int32_t code = take_shown(&line);
        width += utf8proc_charwidth(code);
        if (width > EXCERPT_COLUMNS)
            break;
        size += utf8_encode(code, shown + size);
        if (at < column)
            caret = width;
    }
    append(failure->details, sizeof failure->details, "%.*s\n%*s^\n", (int)size, shown, caret, "");
}

void ct_error_place(ct_run *run, const char *name, ct_text source, Place place) {
    Failure *failure = &run->failure;
    /* The first place stays. So does the first file's name, until a place with a line comes. */
    if (failure->error.line || (failure->name[0] && !place.line))
        return;
    failure->error.line = place.line;
    failure->error.column = place.column;
    failure->name[0] = '\0';
    append(failure->name, sizeof failure->name, "%s", name);
    if (source.length && place.line)
        add_excerpt(failure, line_of(source, place.line), place.column);
}

void ct_fail_in(ct_run *run, const char *name, ct_text file, size_t offset) {
    Place place = {0, 0};
    if (file.bytes)
        place = ct_advance_place((Place){1, 1}, file.bytes,
                                 file.bytes + (offset < file.length ? offset : file.length));
    ct_error_place(run, name, file, place);
}

void ct_error_caller(ct_run *run, const char *name, Place place, const char *how) {
    Failure *failure = &run->failure;
    if (failure->callers++ < CALLERS_SHOWN)
        append(failure->details, sizeof failure->details, "%s:%u:%u: note: %s from here\n", name,
               place.line, place.column, how);
}

const ct_error *ct_last_error(ct_run *run) {
    Failure *failure = &run->failure;
    ct_error *error = &failure->error;
    char *report = failure->report;
    const size_t capacity = sizeof failure->report;
    report[0] = '\0';
    if (error->line)
        append(report, capacity, "%s:%u:%u: ", failure->name, error->line, error->column);
    else if (failure->name[0])
        append(report, capacity, "%s: ", failure->name);
    append(report, capacity, "error: %s\n%s", failure->message, failure->details);
    if (failure->callers > CALLERS_SHOWN)
        append(report, capacity, "note: and %u more callers\n", failure->callers - CALLERS_SHOWN);
    error->message = failure->message;
    error->name = failure->name;
    error->report = report;
    error->setting = failure->setting;
    return error;
}

bool ct_diagnose(ct_run *run, ct_value diagnostics, const char *code) {
    if (is_undefined(diagnostics) || !is_recoverable(run))
        return false;
    const Failure *failure = &run->failure;
    ct_recover(run);
    if (ct_length(run, diagnostics) >= MOST_DIAGNOSTICS)
        return true;
    ct_value diagnostic = ct_map(run);
    ct_set(run, diagnostic, "code", ct_cstring(run, code));
    ct_set(run, diagnostic, "message", ct_cstring(run, failure->message));
    ct_set(run, diagnostic, "file", ct_cstring(run, failure->name));
    ct_set(run, diagnostic, "line", ct_integer(failure->error.line));
    ct_set(run, diagnostic, "column", ct_integer(failure->error.column));
    ct_set(run, diagnostic, "excerpt", ct_cstring(run, failure->details));
    if (*failure->suggestion) {
        ct_set(run, diagnostic, "misspelt", ct_cstring(run, failure->misspelt));
        ct_set(run, diagnostic, "suggestion", ct_cstring(run, failure->suggestion));
    }
    return ct_append(run, diagnostics, diagnostic);
}

static size_t decode_folded(ct_value name, int32_t *codes) {
    size_t count = 0;
    for (const char *at = name.as.bytes; at < end_of(name);)
        codes[count++] = utf8proc_tolower(utf8_next(&at));
    return count;
}

static unsigned least(unsigned left, unsigned right) {
    return left < right ? left : right;
}

/* Insertions, deletions, changes and swaps of neighbours each count 1. */
static size_t edit_distance(const int32_t *left, size_t rows, const int32_t *right,
                            size_t columns) {
    uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            unsigned best = (unsigned)(i + j);
            if (i && j)
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (left[i - 1] != right[j - 1]));
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                best = least(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void ct_suggest(Suggestion *suggestion, ct_value candidate) {
    if (!is_string(candidate) || size_of(candidate) > LONGEST_SUGGESTION ||
        size_of(suggestion->wanted) > LONGEST_SUGGESTION ||
        same_string(candidate, suggestion->wanted))
        return;
    int32_t wanted[LONGEST_SUGGESTION], offered[LONGEST_SUGGESTION];
    size_t length = decode_folded(suggestion->wanted, wanted);
    size_t distance = edit_distance(wanted, length, offered, decode_folded(candidate, offered));
    bool close = distance <= (length + 1) / 3 && distance <= 3;
    if (close && (!is_string(suggestion->best) || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void ct_suggest_keys(ct_run *run, Suggestion *suggestion, ct_value mapping) {
    if (is_type(mapping, CT_NAMESPACE))
        mapping = map_value(mapping.as.map);
    if (!ct_is_mapping(mapping))
        return;
    ct_entries entries = ct_entries_of(run, mapping);
    for (size_t i = 0; i < entries.count; i++)
        ct_suggest(suggestion, entries.values[i].key);
}

void ct_error_suggest(ct_run *run, const Suggestion *suggestion) {
    Failure *failure = &run->failure;
    if (suggestion->advice)
        ct_error_append(run, "; %s", suggestion->advice);
    if (!is_string(suggestion->best))
        return;
    ct_error_append(run, "; did you mean '%.*s'?", STRING_ARGS(suggestion->best));
    if (size_of(suggestion->wanted) < sizeof failure->misspelt &&
        size_of(suggestion->best) < sizeof failure->suggestion) {
        snprintf(failure->misspelt, sizeof failure->misspelt, "%.*s",
                 STRING_ARGS(suggestion->wanted));
        snprintf(failure->suggestion, sizeof failure->suggestion, "%.*s",
                 STRING_ARGS(suggestion->best));
    }
}

void ct_suggest_among(ct_run *run, ct_value wanted, ct_items names) {
    Suggestion suggestion = {.wanted = wanted};
    for (size_t i = 0; is_string(wanted) && i < names.count; i++)
        ct_suggest(&suggestion, names.values[i]);
    ct_error_suggest(run, &suggestion);
}
