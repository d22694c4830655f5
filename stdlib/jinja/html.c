/* The filters that write HTML, or take it apart. */
#include "runtime/access.h"
#include "runtime/print.h"
#include "runtime/text.h"
#include "runtime/unicode.h"
#include "stdlib/jinja/entities.h"
#include "stdlib/library.h"

static ct_value filter_safe(ct_run *run, const ct_value *args) {
    return ct_safe(ct_to_string(run, args[0]));
}

static ct_value filter_escape(ct_run *run, const ct_value *args) {
    return ct_write_escaped(run, args[0]) ? with_flags(ct_written(), STRING_SAFE) : failure();
}

static ct_value filter_forceescape(ct_run *run, const ct_value *args) {
    ct_value text = without_flags(ct_to_string(run, args[0]), STRING_SAFE);
    return filter_escape(run, &text);
}

/* Drops each stretch from `opener` to the next `closer`. One that is never closed stays. */
static ct_value drop_between(ct_run *run, ct_value text, ct_value opener, ct_value closer) {
    if (ct_failed(text))
        return text;
    size_t start = output_size(run);
    const char *at = text.as.bytes, *end = end_of(text), *open, *close;
    while (!run->failed && (open = ct_search(run, at, end, opener)) &&
           (close = ct_search(run, open + size_of(opener), end, closer))) {
        write_bytes(run, at, (size_t)(open - at));
        at = close + size_of(closer);
    }
    write_bytes(run, at, (size_t)(end - at));
    return ct_capture(run, start, 0);
}

static ct_value collapse_space(ct_run *run, ct_value text) {
    if (ct_failed(text) || !spend(run, size_of(text)))
        return failure();
    size_t start = output_size(run);
    text = trimmed(text);
    for (const char *at = text.as.bytes, *end = end_of(text); at < end && !run->failed;) {
        const char *word_end = skip_word(at, end);
        write_bytes(run, at, (size_t)(word_end - at));
        at = skip_space(word_end, end);
        if (at < end)
            write_byte(run, ' ');
    }
    return ct_capture(run, start, 0);
}

static ct_value filter_striptags(ct_run *run, const ct_value *args) {
    ct_value text = ct_to_string(run, args[0]);
    text = drop_between(run, text, LITERAL("<!--"), LITERAL("-->"));
    text = drop_between(run, text, LITERAL("<"), LITERAL(">"));
    text = collapse_space(run, text);
    if (ct_failed(text))
        return text;
    ct_write_unescaped(run, text);
    return ct_written();
}

/* Escaping does not write_barrier the characters that would end a name, so those are refused. */
static bool check_attribute_name(ct_run *run, ct_value name) {
    if (!is_string(name))
        return !ct_failed(ct_fail_type(run, "xmlattr: each key", "a string", name));
    for (const char *at = name.as.bytes; at < end_of(name); at++)
        if (*at && strchr(" \t\n\v\f\r/>=", *at))
            return !ct_failed(ct_fail(run,
                                      "xmlattr: the name '%.*s' holds white space, '/', '>' or '='",
                                      STRING_ARGS(name)));
    return spend(run, size_of(name));
}

static ct_value filter_xmlattr(ct_run *run, const ct_value *args) {
    if (!ct_is_mapping(args[0]))
        return ct_fail_type(run, "xmlattr: the value", "a mapping", args[0]);
    ct_entries entries = ct_entries_of(run, args[0]);
    bool spaced = ct_truth(run, args[1]);
    for (size_t i = 0; i < entries.count && spend(run, 2); i++) {
        ct_entry entry = entries.values[i];
        if (is_none(entry.value) || counts_as_undefined(entry.value))
            continue;
        if (!check_attribute_name(run, entry.key))
            return failure();
        if (spaced)
            write_byte(run, ' ');
        spaced = true;
        ct_write_escaped(run, entry.key);
        write_text(run, "=\"");
        ct_write_escaped(run, entry.value);
        write_byte(run, '"');
    }
    return with_flags(ct_written(), run->options.autoescape ? STRING_SAFE : 0);
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FILTER, "safe", "value", filter_safe, "The text, exempt from autoescaping."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "escape", "s, /", filter_escape,
         "The text with HTML's special characters escaped, unless it is safe already."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "e", "s, /", filter_escape, "The same as `escape`."), .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "forceescape", "value", filter_forceescape, "Escapes even text that is safe.")},
    {ROW(CT_FILTER, "striptags", "value", filter_striptags,
         "The text without tags and comments, with single spaces and with entities resolved.")},
    {ROW(CT_FILTER, "xmlattr", "d, autospace=true", filter_xmlattr,
         "A mapping as a tag's attributes, without those that are none or undefined.")},
};
DEFINE_TABLE(ct_html_table, rows);
