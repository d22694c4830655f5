#include "runtime/print.h"

#include "runtime/access.h"
#include "runtime/json.h"
#include "runtime/number.h"
#include "runtime/scan.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

/* The containers that are being printed, so that one inside itself prints as `[...]`. */
typedef struct Enclosing {
    ct_value container;
    const struct Enclosing *outer;
} Enclosing;

static bool write_repr(ct_run *run, ct_value value, const Enclosing *enclosing);

void ct_write_escape(ct_run *run, int32_t code) {
    if (code == '\n')
        write_text(run, "\\n");
    else if (code == '\r')
        write_text(run, "\\r");
    else if (code == '\t')
        write_text(run, "\\t");
    else if (code == '\\' || code == '\'')
        ct_write_format(run, "\\%c", code);
    else if (code < 0x100)
        ct_write_format(run, "\\x%02x", code);
    else
        ct_write_format(run, code < 0x10000 ? "\\u%04x" : "\\U%08x", code);
}

static bool write_quoted(ct_run *run, ct_value string) {
    if (string.head & STRING_JSON_INERT)
        return write_byte(run, '\'') && write_string(run, string) && write_byte(run, '\'');
    const char *plain = string.as.bytes, *end = end_of(string);
    bool apostrophes = memchr(plain, '\'', size_of(string)) && !memchr(plain, '"', size_of(string));
    char quote = apostrophes ? '"' : '\'';
    if (!spend(run, size_of(string) / 2))
        return false;
    write_byte(run, quote);
    for (const char *at = plain, *next = at; at < end && !run->failed; at = next) {
        int32_t code = utf8_next(&next);
        if (code < 0x7f ? code >= ' ' && code != quote && code != '\\' : ct_is_printable(code))
            continue;
        write_string(run, substring(string, plain, at));
        size_t start = output_size(run);
        ct_write_escape(run, code);
        hide_like(run, start, substring(string, at, next));
        plain = next;
    }
    write_string(run, substring(string, plain, end));
    return write_byte(run, quote);
}

static void write_items(ct_run *run, ct_value list, const Enclosing *enclosing) {
    ct_items items = ct_items_of(run, list);
    for (size_t i = 0; i < items.count && spend(run, 4); i++) {
        if (i > 0)
            write_text(run, ", ");
        write_repr(run, items.values[i], enclosing);
    }
    if (items.count == 1 && ct_is_tuple(list))
        write_byte(run, ',');
}

static void write_entries(ct_run *run, ct_value mapping, const Enclosing *enclosing) {
    ct_entries entries = ct_entries_of(run, mapping);
    for (size_t i = 0; i < entries.count && spend(run, 8); i++) {
        if (i > 0)
            write_text(run, ", ");
        write_repr(run, entries.values[i].key, enclosing);
        write_text(run, ": ");
        write_repr(run, entries.values[i].value, enclosing);
    }
}

const char *ct_brackets_of(ct_value container) {
    if (ct_is_mapping(container))
        return "{}";
    return ct_is_tuple(container) ? "()" : "[]";
}

static bool write_container(ct_run *run, ct_value container, const Enclosing *outer) {
    const char *brackets = ct_brackets_of(container);
    Enclosing enclosing = {current(run, container), outer};
    size_t searched = 0;
    for (; outer && !ct_identical(outer->container, enclosing.container); searched++)
        outer = outer->outer;
    write_byte(run, brackets[0]);
    if (outer) {
        write_text(run, "...");
    } else if (spend(run, searched) && nest(run)) {
        (ct_is_mapping(container) ? write_entries : write_items)(run, container, &enclosing);
        unnest(run);
    }
    return write_byte(run, brackets[1]) && !run->failed;
}

static bool write_object(ct_run *run, ct_value value, bool quoted, const Enclosing *enclosing) {
    const Object *object = value.as.object;
    if (object->type->text) {
        ct_value text = object->type->text(run, object->self, quoted);
        return is_string(text) && write_string(run, text);
    }
    if (ct_is_list(value) || ct_is_mapping(value))
        return write_container(run, value, enclosing);
    if (is_mapping_view(value))
        return ct_write_format(run, "%s(", object->type->name) &&
               write_container(run, value, enclosing) && write_byte(run, ')');
    return ct_write_format(run, "<%s object>", object->type->name);
}

static bool write_repr(ct_run *run, ct_value value, const Enclosing *enclosing) {
    switch (ct_type_of(value)) {
    case CT_UNDEFINED:
        return write_text(run, "Undefined");
    case CT_NONE:
        return write_text(run, "None");
    case CT_BOOLEAN:
        return write_text(run, value.as.integer ? "True" : "False");
    case CT_INTEGER:
        return write_integer(run, value.as.integer);
    case CT_FLOAT:
        return ct_write_real(run, value.as.real);
    case CT_BIG_INTEGER:
        return write_bytes(run, value.as.bytes, size_of(value));
    case CT_STRING:
        if (!is_safe(value))
            return write_quoted(run, value);
        return write_text(run, "Markup(") && write_quoted(run, value) && write_byte(run, ')');
    case CT_LIST:
    case CT_MAP:
        return write_container(run, value, enclosing);
    case CT_NAMESPACE:
        return write_text(run, "<Namespace ") &&
               write_container(run, map_value(value.as.map), enclosing) && write_byte(run, '>');
    case CT_OBJECT:
        return write_object(run, value, true, enclosing);
    default:
        return false;
    }
}

bool ct_write_repr(ct_run *run, ct_value value) {
    return write_repr(run, value, NULL);
}

/* A model reads JSON better than Python's notation, but Jinja's dialects must match Jinja2. */
static bool prints_as_json(const ct_run *run, ct_value value) {
    ct_dialect dialect = run->options.dialect;
    return dialect != CT_DIALECT_JINJA && dialect != CT_DIALECT_CHAT &&
           (ct_is_mapping(value) || (ct_is_list(value) && !ct_is_range(value)));
}

static bool write_as_json(ct_run *run, ct_value value) {
    JsonStyle style = {
        .item_separator = LITERAL(","), .key_separator = LITERAL(":"), .lenient = true};
    return ct_write_json(run, value, &style);
}

bool ct_write_value(ct_run *run, ct_value value) {
    if (UNLIKELY(is_immediate(value) && (value.head & FLAG_MASK))) {
        size_t start = output_size(run);
        return ct_write_value(run, without_flags(value, FLAG_MASK)) &&
               hide_output(run, start, ct_hidden_views(run, value));
    }
    if (is_string(value))
        return write_string(run, value);
    if (is_undefined(value))
        return permit_undefined(run, value);
    if (!is_immediate(value) && prints_as_json(run, value))
        return write_as_json(run, value);
    if (is_type(value, CT_OBJECT))
        return write_object(run, value, false, NULL);
    return write_repr(run, value, NULL);
}

ct_value ct_to_string(ct_run *run, ct_value value) {
    if (is_string(value))
        return value;
    size_t start = output_size(run);
    ct_write_value(run, value);
    return ct_capture(run, start, is_immediate(value) ? STRING_ASCII : 0);
}

const char *ct_to_cstring(ct_run *run, ct_value value) {
    ct_value string = ct_to_string(run, value);
    char *copy = ct_failed(string) ? NULL : allocate(run, size_of(string) + 1);
    if (!copy)
        return NULL;
    memcpy(copy, string.as.bytes, size_of(string));
    copy[size_of(string)] = '\0';
    if (strlen(copy) == size_of(string))
        return copy;
    ct_fail(run, "a name or path cannot hold a NUL character");
    return NULL;
}

static const char *entity_for(char special) {
    switch (special) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&#34;";
    default:
        return "&#39;";
    }
}

/* An object's text is safe if its class says so, as an imported template's is. */
static ct_value text_to_escape(ct_run *run, ct_value value) {
    if (is_foreign(value))
        return ct_host_operation(run, "escape", &value, 1);
    if (is_type(value, CT_OBJECT) && value.as.object->type->text && !prints_as_json(run, value))
        return value.as.object->type->text(run, value.as.object->self, false);
    return ct_to_string(run, value);
}

bool ct_write_escaped(ct_run *run, ct_value value) {
    ct_value string = text_to_escape(run, value);
    if (!is_string(string) || is_safe(string))
        return is_string(string) && write_string(run, string);
    for (const char *at = string.as.bytes, *end = end_of(string); spend(run, 4); at++) {
        const char *plain = at;
        at += ct_scan_any(at, (size_t)(end - at), "&<>\"'");
        write_string(run, substring(string, plain, at));
        if (at == end)
            break;
        size_t start = output_size(run);
        write_text(run, entity_for(*at));
        hide_like(run, start, substring(string, at, at + 1));
    }
    return !run->failed;
}

ct_value ct_escape(ct_run *run, ct_value value) {
    if (is_safe(value))
        return value;
    size_t start = output_size(run);
    ct_write_escaped(run, value);
    return ct_capture(run, start, STRING_SAFE);
}

/* With autoescaping, `~` leaves a foreign string as it is, unless that offers markup. */
static ct_value foreign_operand(ct_run *run, ct_value value) {
    if (!is_string(scalar_of(run, value)))
        return ct_to_string(run, value);
    ct_value markup = ct_host_operation(run, "markup", &value, 1);
    return is_none(markup) ? value : markup;
}

ct_value ct_join_texts(ct_run *run, ct_value *values, size_t count, bool escaping) {
    bool safe = false;
    for (size_t i = 0; escaping && i < count; i++) {
        if (is_foreign(values[i]))
            values[i] = foreign_operand(run, values[i]);
        safe |= is_safe(values[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (safe)
            values[i] = ct_escape(run, values[i]);
        else if (escaping && is_foreign(values[i]))
            values[i] = scalar_of(run, values[i]); /* its characters, whatever it prints as */
        else if (!is_string(values[i]))
            values[i] = ct_to_string(run, values[i]);
    }
    if (run->failed)
        return failure();
    ct_value joined = ct_concatenate(run, values, count);
    return safe ? ct_safe(joined) : joined;
}

ct_value ct_join(ct_run *run, ct_value items, const char *separator) {
    ct_value between = ct_cstring(run, separator);
    ct_items values = run->failed ? (ct_items){0} : ct_items_of(run, items);
    size_t start = output_size(run);
    for (size_t i = 0; i < values.count && spend(run, 2); i++)
        if (i == 0 || write_string(run, between))
            ct_write_value(run, values.values[i]);
    return ct_capture(run, start, 0);
}
