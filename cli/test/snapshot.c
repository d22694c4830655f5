/* The text of a snapshot. It is for people to read in a review, so a prompt's text stands in it as
 * it is, under a heading such as `== system`. Two different prompts never give the same text. */
#include "cli/test/test.h"

static void add_line(ct_run *run, ct_value lines, int indent, const char *before, ct_text text) {
    ct_append(run, lines, ct_format(run, "%*s%s", indent, "", before));
    /* A carriage return would not survive a change of line endings, so it gets a visible sign. */
    for (const char *found; text.length && (found = memchr(text.bytes, '\r', text.length));) {
        size_t length = (size_t)(found - text.bytes);
        ct_append(run, lines, ct_string(run, text.bytes, length));
        ct_append(run, lines, ct_borrow_cstring("␍"));
        text = (ct_text){found + 1, text.length - length - 1};
    }
    ct_append(run, lines, ct_string(run, text.bytes, text.length));
    ct_append(run, lines, ct_borrow_cstring("\n"));
}

/* Takes the first line off a text. After the last one, the text's bytes are NULL. */
static ct_text take_line(ct_text *text) {
    const char *newline = memchr(text->bytes, '\n', text->length);
    ct_text line = {text->bytes, newline ? (size_t)(newline - text->bytes) : text->length};
    *text = newline ? (ct_text){newline + 1, text->length - line.length - 1} : (ct_text){0};
    return line;
}

static void add_heading(ct_run *run, ct_value lines, ct_text title) {
    add_line(run, lines, 0, "== ", title);
}

/* A line that looks like a heading gets a backslash before it, and so does one that has that. */
static void add_body(ct_run *run, ct_value lines, ct_value text) {
    for (ct_text rest = ct_text_of(text); rest.bytes && !ct_has_failed(run);) {
        ct_text line = take_line(&rest);
        bool needs_escape = ct_text_starts_with(line, "== ") || ct_text_starts_with(line, "\\");
        add_line(run, lines, 0, needs_escape ? "\\" : "", line);
    }
}

void test_write_text(ct_run *run, ct_value lines, const char *title, ct_value text) {
    add_heading(run, lines, ct_ctext(title));
    add_body(run, lines, text);
}

/* ---- Outlines ---- */

static void add_children(ct_run *run, ct_value lines, int indent, ct_value container);

/* A label, and its value as JSON. A list, a mapping or a text of several lines goes below it. */
static void add_entry(ct_run *run, ct_value lines, int indent, ct_value label, ct_value value) {
    ct_text text = ct_is_string(value) ? ct_text_of(value) : ct_ctext("");
    bool has_lines = memchr(text.bytes, '\n', text.length);
    bool has_children = (ct_is_list(value) || ct_is_mapping(value)) && ct_truth(run, value);
    if (!has_lines && !has_children)
        label = ct_format(run, "%.*s %.*s", CT_STRING_ARGS(label),
                          CT_STRING_ARGS(ct_to_json(run, value)));
    add_line(run, lines, indent, "", ct_text_of(label));
    if (has_children)
        add_children(run, lines, indent + 2, value);
    while (has_lines && text.bytes) {
        ct_text line = take_line(&text);
        add_line(run, lines, indent + 2, line.length ? "| " : "|", line);
    }
}

static void add_children(ct_run *run, ct_value lines, int indent, ct_value container) {
    ct_items items = ct_items_of(run, container);
    for (size_t i = 0; i < items.count && !ct_has_failed(run); i++) {
        if (ct_is_list(container)) {
            add_entry(run, lines, indent, ct_borrow_cstring("-"), items.values[i]);
            continue;
        }
        ct_text key = ct_text_of(ct_to_json(run, ct_to_string(run, items.values[i])));
        if (!ct_has_failed(run))
            add_entry(run, lines, indent,
                      ct_format(run, "%.*s:", (int)key.length - 2, key.bytes + 1),
                      ct_item(run, container, items.values[i]));
    }
}

void test_write_value(ct_run *run, ct_value lines, const char *title, ct_value value) {
    if (!ct_is_given(value) || !ct_truth(run, value))
        return;
    add_heading(run, lines, ct_ctext(title));
    add_children(run, lines, 0, value);
}

/* A copy of a mapping without these keys, which end with NULL. */
static ct_value without(ct_run *run, ct_value mapping, const char *const *keys) {
    ct_value copy = ct_map(run);
    ct_entries entries = ct_entries_of(run, mapping);
    for (const ct_entry *entry = entries.values; entry < entries.values + entries.count; entry++) {
        const char *const *key = keys;
        while (*key && !ct_string_is(entry->key, *key))
            key++;
        if (!*key)
            ct_put(run, copy, entry->key, entry->value);
    }
    return copy;
}

/* Places are left out, or else a new comment in the template would change every snapshot. */
void test_write_events(ct_run *run, ct_value lines, const char *title, ct_value events) {
    static const char *const places[] = {"line", "column", NULL};
    ct_value shown = ct_list(run);
    ct_items items = ct_items_of(run, events);
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, shown, without(run, items.values[i], places));
    test_write_value(run, lines, title, shown);
}

/* ---- Prompts ---- */

static void write_message(ct_run *run, ct_value lines, ct_value message) {
    static const char *const not_fields[] = {"role", "content", "place", "node", "template", NULL};
    ct_value title = ct_get(run, message, "role"), content = ct_get(run, message, "content");
    ct_value fields = without(run, message, not_fields);
    if (!ct_is_string(content))
        ct_set(run, fields, "content", content);
    add_heading(run, lines, ct_text_of(title));
    if (ct_is_string(content))
        add_body(run, lines, content);
    test_write_value(run, lines, "with", fields);
}

void test_write_prompt(ct_run *run, ct_value lines, ct_value prompt) {
    ct_items messages = ct_items_at(run, prompt, "messages");
    for (size_t i = 0; i < messages.count; i++)
        write_message(run, lines, messages.values[i]);
    test_write_value(run, lines, "tools", ct_get(run, prompt, "tools"));
}

/* The last heading keeps blank lines at the end of a text from an editor that trims files. */
ct_value test_finish_snapshot(ct_run *run, ct_value lines) {
    add_heading(run, lines, ct_ctext("end"));
    return ct_join(run, lines, "");
}

ct_text test_normalize_snapshot(ct_run *run, ct_text file) {
    char *copy = ct_allocate(run, file.length + 1);
    if (!copy)
        return ct_ctext("");
    size_t length = 0;
    for (size_t i = ct_text_starts_with(file, "\xef\xbb\xbf") ? 3 : 0; i < file.length; i++)
        if (file.bytes[i] != '\r')
            copy[length++] = file.bytes[i];
    while (length > 0 && copy[length - 1] == '\n')
        length--;
    copy[length++] = '\n';
    return (ct_text){copy, length};
}
