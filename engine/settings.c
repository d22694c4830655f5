#include "engine/settings.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/engine.h"
#include "runtime/extension.h"
#include "runtime/hash.h"
#include "runtime/output.h"
#include "runtime/text.h"

/* ---- One setting ---- */

/* A wrong value, as an error shows it. */
static ct_value shown(ct_run *run, ct_value value) {
    if (is_string(value))
        return ct_format(run, "'%.*s'", STRING_ARGS(value));
    if (is_type(value, CT_INTEGER))
        return ct_to_string(run, value);
    return ct_cstring(run, ct_type_name(value));
}

static void refuse(ct_run *run, const char *setting, ct_value expected, ct_value value) {
    ct_value found = shown(run, value);
    ct_fail_setting(run, CT_ERROR_SETTING, setting, "{setting} takes %.*s, not %.*s",
                    STRING_ARGS(expected), STRING_ARGS(found));
}

int ct_read_choice(ct_run *run, const char *setting, const char *const *choices, ct_value name) {
    for (int position = 0; choices[position]; position++)
        if (string_is(name, choices[position]))
            return position;
    size_t start = output_size(run);
    for (size_t i = 0; choices[i]; i++) {
        if (i > 0)
            write_text(run, choices[i + 1] ? ", " : " or ");
        write_text(run, choices[i]);
    }
    refuse(run, setting, ct_capture(run, start, 0), name);
    return -1;
}

static uint64_t read_count(ct_run *run, const char *setting, const Setting *row, ct_value value) {
    uint64_t count = (uint64_t)value.as.integer;
    if (!is_type(value, CT_INTEGER) || count < row->least || count > row->most)
        refuse(run, setting,
               ct_format(run, "a whole number from %" PRIu64 " to %" PRIu64, row->least, row->most),
               value);
    return count;
}

static const char *read_name(ct_run *run, const char *setting, ct_value value) {
    /* An unset variable of the caller's would otherwise make all who call share one name. */
    if (is_string(value) && size_of(value) == 0)
        ct_fail_setting(run, CT_ERROR_SETTING, setting, "{setting} cannot be empty");
    else if (!is_string(value) || memchr(value.as.bytes, '\0', size_of(value)))
        refuse(run, setting, LITERAL("a name"), value);
    return ct_to_cstring(run, value);
}

static const char *read_text(ct_run *run, const char *setting, ct_value value) {
    if (!is_string(value)) {
        refuse(run, setting, LITERAL("text"), value);
        return NULL;
    }
    if (memchr(value.as.bytes, '\0', size_of(value))) {
        ct_value operands[] = {value, make_string("", 1, STRING_ASCII),
                               ct_cstring(run, "\xef\xbf\xbd")};
        value = ct_call_intrinsic(run, CT_STRING_METHOD, "replace",
                                  &(ct_arguments){operands, COUNT_OF(operands), NULL, 0});
    }
    return ct_to_cstring(run, value);
}

/* The names in a string that has commas or spaces between them. */
static ct_value split_names(ct_run *run, ct_value text) {
    ct_value names = ct_list(run);
    const char *start = text.as.bytes, *end = end_of(text);
    for (const char *at = start; at <= end; at++) {
        if (at < end && *at != ',' && *at != ' ')
            continue;
        if (at > start)
            ct_append(run, names, substring(text, start, at));
        start = at + 1;
    }
    return names;
}

static unsigned read_bits(ct_run *run, const char *setting, const Setting *row, ct_value value) {
    if (is_string(value))
        value = split_names(run, value);
    if (!ct_is_iterable(value)) {
        refuse(run, setting, LITERAL("a list of names"), value);
        return 0;
    }
    ct_items names = ct_items_of(run, value);
    unsigned bits = 0;
    for (size_t i = 0; i < names.count; i++) {
        int position = ct_read_choice(run, setting, row->choices, names.values[i]);
        if (position >= 0)
            bits |= 1U << position;
    }
    return bits;
}

/* `setting` is the name for errors. A field is left as it was if its value is wrong. */
static void read_setting(ct_run *run, const char *setting, const Setting *row, ct_value value,
                         void *field) {
    switch (row->kind) {
    case SETTING_FLAG:
        *(bool *)field = ct_truth(run, value);
        break;
    case SETTING_COUNT: {
        uint64_t count = read_count(run, setting, row, value);
        if (!run->failed)
            *(uint64_t *)field = count;
        break;
    }
    case SETTING_NAME:
        *(const char **)field = read_name(run, setting, value);
        break;
    case SETTING_TEXT:
        *(const char **)field = read_text(run, setting, value);
        break;
    case SETTING_WORD:
    case SETTING_CHOICE: {
        int position = ct_read_choice(run, setting, row->choices, value);
        if (position >= 0 && row->kind == SETTING_WORD)
            *(const char **)field = row->choices[position];
        else if (position >= 0)
            *(unsigned *)field = (unsigned)position;
        break;
    }
    case SETTING_BITS:
        *(unsigned *)field = read_bits(run, setting, row, value);
        break;
    case SETTING_VALUE:
        *(ct_value *)field = value;
        break;
    }
}

/* ---- A mapping of settings ---- */

static const Setting *find_setting(const Setting *table, ct_value name) {
    for (const Setting *row = table; row->name; row++)
        if (string_is(name, row->name))
            return row;
    return NULL;
}

static void refuse_unknown(ct_run *run, const Setting *table, const char *prefix, ct_value name) {
    name = ct_to_string(run, name);
    if (run->failed)
        return;
    Suggestion suggestion = {.wanted = name};
    for (const Setting *row = table; row->name; row++)
        ct_suggest(&suggestion, make_string(row->name, strlen(row->name), STRING_ASCII));
    ct_fail_as(run, CT_ERROR_SETTING, "there is no setting '%s%.*s'", prefix, STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
}

static ct_entries entries_of_settings(ct_run *run, ct_value settings) {
    run->failed |= ct_failed(settings);
    if (run->failed || !is_given(settings))
        return (ct_entries){0};
    if (ct_is_mapping(settings))
        return ct_entries_of(run, settings);
    ct_fail_as(run, CT_ERROR_SETTING, "settings must be a mapping, not %s", ct_type_name(settings));
    return (ct_entries){0};
}

/* In errors, `prefix` stands before the name of each setting. */
static bool read_group(ct_run *run, const Setting *table, const char *prefix, ct_value settings,
                       void *target) {
    ct_entries entries = entries_of_settings(run, settings);
    for (size_t i = 0; i < entries.count && !run->failed; i++) {
        const Setting *row = find_setting(table, entries.values[i].key);
        if (!row) {
            refuse_unknown(run, table, prefix, entries.values[i].key);
        } else if (is_given(entries.values[i].value)) {
            char prefixed[sizeof run->failure.setting];
            if (*prefix)
                snprintf(prefixed, sizeof prefixed, "%s%s", prefix, row->name);
            read_setting(run, *prefix ? prefixed : row->name, row, entries.values[i].value,
                         (char *)target + row->offset);
        }
    }
    return !run->failed;
}

bool ct_read_settings(ct_run *run, const Setting *table, ct_value settings, void *target) {
    return read_group(run, table, "", settings, target);
}

/* ---- The options of templates ---- */

static const char *const dialects[] = {"agent", "jinja", "chat", "spell", "graph", NULL};
static const char *const stages[] = {"prompt", "output", NULL};

#define OPTION(field, its_kind) \
    .name = #field, .kind = (its_kind), .offset = offsetof(ct_options, field)
static const Setting option_table[] = {
    {OPTION(dialect, SETTING_CHOICE), .choices = dialects},
    {OPTION(stage, SETTING_CHOICE), .choices = stages},
    {OPTION(strict, SETTING_FLAG)},
    {OPTION(trim_blocks, SETTING_FLAG)},
    {OPTION(lstrip_blocks, SETTING_FLAG)},
    {OPTION(keep_trailing_newline, SETTING_FLAG)},
    {OPTION(autoescape, SETTING_FLAG)},
    {OPTION(unoptimized, SETTING_FLAG)},
    {0},
};

/* The first rows of that table change what a template means. Row n has bit n of `given`. */
enum {
    MEANINGFUL_OPTIONS = 7
};

bool ct_read_options_sized(ct_run *run, ct_value settings, ct_options *given, size_t size) {
    ct_options options;
    copy_sized(&options, sizeof options, given, size);
    if (!ct_read_settings(run, option_table, settings, &options))
        return false;
    for (unsigned i = 0; i < MEANINGFUL_OPTIONS; i++)
        if (ct_is_given(ct_get(run, settings, option_table[i].name)))
            options.given |= 1U << i;
    copy_sized(given, size, &options, sizeof options);
    return true;
}

uint32_t ct_delimiters_of(const ct_engine *engine, ct_dialect dialect) {
    const ct_syntax *syntax = &engine->syntax;
    if (!syntax->block_start || dialect != CT_DIALECT_JINJA)
        return USUAL_DELIMITERS;
    const char *parts[] = {syntax->block_start,    syntax->block_end,     syntax->variable_start,
                           syntax->variable_end,   syntax->comment_start, syntax->comment_end,
                           syntax->line_statement, syntax->line_comment,  syntax->newline};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_bytes(parts[i], parts[i] ? strlen(parts[i]) : 0, hash);
    return (uint32_t)(hash % (UNKNOWN_DELIMITERS - 1)) + 1;
}

static unsigned value_of_option(const ct_options *options, const Setting *row) {
    const void *field = (const char *)options + row->offset;
    return row->kind == SETTING_FLAG ? *(const bool *)field : *(const unsigned *)field;
}

static const char *word_for(const Setting *row, unsigned value) {
    if (row->choices)
        return row->choices[value];
    return value ? "on" : "off";
}

bool ct_check_settings(ct_run *run, const Program *bundled, const ct_options *asked) {
    const ct_options *compiled = &bundled->options;
    if (compiled->generated)
        return true;
    /* A dialect turns some flags on by itself, so those are nobody's choice. */
    ct_options its_own = ct_options_of_dialect(compiled->dialect);
    ct_options hosts_own = ct_options_of_dialect(asked->dialect);
    for (unsigned i = 0; i < MEANINGFUL_OPTIONS && !run->failed; i++) {
        const Setting *row = &option_table[i];
        unsigned wanted = value_of_option(asked, row), found = value_of_option(compiled, row);
        bool is_flag = row->kind == SETTING_FLAG;
        bool is_asked =
            (asked->given & 1U << i) || (wanted && !(is_flag && value_of_option(&hosts_own, row)));
        if (is_asked && wanted != found && !(is_flag && value_of_option(&its_own, row)))
            ct_fail_as(run, CT_ERROR_BUNDLE,
                       "the bundle's template was compiled with %s %s, but this host asks for %s; "
                       "compile it again with the host's settings",
                       row->name, word_for(row, found), word_for(row, wanted));
    }
    uint32_t delimiters = ct_delimiters_of(run->engine, compiled->dialect);
    if (delimiters != USUAL_DELIMITERS && bundled->delimiters != UNKNOWN_DELIMITERS &&
        bundled->delimiters != delimiters)
        ct_fail_as(run, CT_ERROR_BUNDLE,
                   "the bundle's template was compiled with other delimiters than this host has");
    if (run->failed)
        ct_fail_in(run, bundled->name, (ct_text){0}, 0);
    return !run->failed;
}

/* ---- The settings of a run ---- */

enum {
    /* The compiler and the VM recurse, and this many levels fit in the usual 8 MiB of stack. */
    DEEPEST = 3000,
    /* Offsets into a template or a reply have 32 bits. */
    LONGEST_TEXT = 1 << 30,
    MOST_SECONDS = 1 << 20,
};

#define LIMIT(name, largest) #name, SETTING_COUNT, offsetof(ct_limits, name), .most = (largest)
static const Setting limit_table[] = {
    {LIMIT(source, LONGEST_TEXT)},
    {LIMIT(reply, LONGEST_TEXT)},
    {LIMIT(data, INT64_MAX)},
    {LIMIT(file, INT64_MAX)},
    {LIMIT(nesting, DEEPEST)},
    {LIMIT(depth, DEEPEST)},
    {LIMIT(steps, INT64_MAX)},
    {LIMIT(memory, INT64_MAX)},
    {LIMIT(programs, INT64_MAX)},
    {LIMIT(seconds, MOST_SECONDS)},
    {0},
};

static void set_clock(ct_run *run, ct_value seconds) {
    if (is_type(seconds, CT_INTEGER))
        ct_set_now(run, seconds.as.integer);
    else
        refuse(run, "now", LITERAL("a whole number of seconds"), seconds);
}

static void set_seed(ct_run *run, ct_value seed) {
    if (is_type(seed, CT_INTEGER))
        run->random = hash_bytes(&seed.as.integer, sizeof seed.as.integer, 0);
    else
        refuse(run, "seed", LITERAL("a whole number"), seed);
}

void ct_unconfigure(ct_run *run) {
    run->now_is_fixed = false;
    ct_set_spans(run, false);
    atomic_store(&run->cancelled, false);
}

bool ct_configure(ct_run *run, ct_value settings) {
    ct_entries entries = entries_of_settings(run, settings);
    ct_value others = ct_map(run), limits = ct_undefined();
    for (size_t i = 0; i < entries.count && !run->failed; i++) {
        ct_value name = entries.values[i].key, value = entries.values[i].value;
        if (!is_given(value))
            continue;
        if (string_is(name, "limits"))
            limits = value;
        else if (string_is(name, "now"))
            set_clock(run, value);
        else if (string_is(name, "seed"))
            set_seed(run, value);
        else if (string_is(name, "spans"))
            ct_set_spans(run, ct_truth(run, value));
        else
            ct_put(run, others, name, value);
    }
    if (!run->failed && others.as.map->count && extension_of(run))
        run->extension->type->configure(run, others);
    /* The limits come last, so that a low one does not stop the reading of the rest. */
    ct_limits changed = run->limits;
    if (read_group(run, limit_table, "limits.", limits, &changed))
        run->limits = changed;
    return !run->failed;
}
