/* Data files. libyaml gives untyped scalars, and YAML 1.2's core schema types them: so `no` and
 * `12:30` stay text. A number with a leading zero stays text too, since it is a code or a phone
 * number far more often than not. */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cantrip_host.h"
#include "ext/host/library.h"

#ifdef CT_HAS_YAML
#include <yaml.h>

#define YAML_FUNCTIONS(X)     \
    X(yaml_parser_initialize) \
    X(yaml_parser_set_input_string) X(yaml_parser_parse) X(yaml_event_delete) X(yaml_parser_delete)
CT_LIBRARY(Yaml, open_yaml, CT_HAS_YAML, YAML_FUNCTIONS)

#define DIGITS "0123456789"

typedef struct Reader {
    ct_run *run;
    Yaml yaml;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    yaml_mark_t mark;   /* where a failure is */
    ct_value anchors;
    uint64_t depth;
} Reader;

static ct_value read_node(Reader *reader);

static bool advance(Reader *reader) {
    reader->yaml.yaml_event_delete(&reader->event);
    if (ct_has_failed(reader->run))
        return false;
    const yaml_parser_t *parser = &reader->parser;
    bool parsed = reader->yaml.yaml_parser_parse(&reader->parser, &reader->event);
    reader->mark = parsed ? reader->event.start_mark : parser->problem_mark;
    if (!parsed)
        ct_fail_as(reader->run, CT_ERROR_DATA, "invalid YAML: %s%s%s",
                   parser->problem ? parser->problem : "out of memory", parser->context ? ", " : "",
                   parser->context ? parser->context : "");
    return parsed;
}

/* Whether `text` is one of the words, which each have a space on both sides. */
static bool is_one_of(const char *text, const char *words) {
    size_t length = strlen(text);
    for (const char *at = words; length && (at = strstr(at, text)); at++)
        if (at > words && at[-1] == ' ' && at[length] == ' ' && !strchr(text, ' '))
            return true;
    return false;
}

static bool is_float(const char *digits) {
    size_t whole = strspn(digits, DIGITS),
           fraction = digits[whole] == '.' ? strspn(digits + whole + 1, DIGITS) : 0;
    const char *at = digits + whole + (digits[whole] == '.') + fraction;
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        at = strspn(exponent, DIGITS) ? exponent + strspn(exponent, DIGITS) : at;
    }
    return whole + fraction > 0 && !*at;
}

static ct_value read_float(ct_run *run, const char *text) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    double real = strtod_l(text, NULL, plain);
    freelocale(plain);
    return ct_float(real);
}

/* Undefined if the text is no number. */
static ct_value read_number(ct_run *run, const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'o') && text[2] &&
        !text[2 + strspn(text + 2, text[1] == 'x' ? DIGITS "abcdefABCDEF" : "01234567")]) {
        errno = 0;
        long long integer = strtoll(text + 2, NULL, text[1] == 'x' ? 16 : 8);
        return errno ? ct_undefined() : ct_integer(integer);
    }
    if (is_one_of(digits, " .inf .Inf .INF "))
        return ct_float(*text == '-' ? -INFINITY : INFINITY);
    if (is_one_of(text, " .nan .NaN .NAN "))
        return ct_float(NAN);
    if (!is_float(digits) || (digits[0] == '0' && strspn(digits, DIGITS) > 1))
        return ct_undefined();
    text += *text == '+';
    return digits[strspn(digits, DIGITS)] ? read_float(run, text)
                                          : ct_parse_integer(run, text, strlen(text));
}

static ct_value read_scalar(Reader *reader) {
    const yaml_event_t *event = &reader->event;
    const char *text = (const char *)event->data.scalar.value,
               *tag = (const char *)event->data.scalar.tag;
    if (tag && strcmp(tag, "!") != 0 &&
        (strncmp(tag, "tag:yaml.org,2002:", 18) != 0 ||
         !is_one_of(tag + 18, " str int float bool null ")))
        return ct_fail_as(reader->run, CT_ERROR_DATA,
                          "the YAML tag '%s' is not supported; quote the value to keep it as text",
                          tag);
    ct_value value = ct_undefined();
    if (tag ? strcmp(tag, YAML_STR_TAG) != 0 && strcmp(tag, "!") != 0
            : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        if (!*text || is_one_of(text, " ~ null Null NULL "))
            return ct_none();
        if (is_one_of(text, " true True TRUE false False FALSE "))
            return ct_boolean((*text | 0x20) == 't');
        value = tag && strcmp(tag, YAML_FLOAT_TAG) == 0 && is_float(text + (*text == '-'))
                    ? read_float(reader->run, text)
                    : read_number(reader->run, text);
    }
    return ct_type_of(value) == CT_UNDEFINED
               ? ct_string(reader->run, text, event->data.scalar.length)
               : value;
}

/* `<<: *base` adds the keys that the mapping does not set itself. */
static void merge(ct_run *run, ct_value map, ct_value sources) {
    ct_items items = ct_is_list(sources) ? ct_items_of(run, sources) : (ct_items){&sources, 1};
    for (size_t i = 0; i < items.count; i++) {
        ct_entries entries = ct_entries_of(run, items.values[i]);
        for (const ct_entry *entry = entries.values;
             entry && entry < entries.values + entries.count; entry++)
            if (ct_type_of(ct_item(run, map, entry->key)) == CT_UNDEFINED)
                ct_put(run, map, entry->key, entry->value);
    }
}

static void read_entry(Reader *reader, ct_value map) {
    const yaml_event_t *event = &reader->event;
    if (event->type != YAML_SCALAR_EVENT && event->type != YAML_ALIAS_EVENT) {
        ct_fail_as(reader->run, CT_ERROR_DATA,
                   "a key must be text or a number; if this is a {{ … }}, put quotes around it");
        return;
    }
    bool merges = event->type == YAML_SCALAR_EVENT &&
                  event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                  strcmp((const char *)event->data.scalar.value, "<<") == 0;
    ct_value key = read_node(reader), value = advance(reader) ? read_node(reader) : key;
    if (merges)
        merge(reader->run, map, value);
    else
        ct_put(reader->run, map, key, value);
}

static ct_value read_collection(Reader *reader) {
    ct_run *run = reader->run;
    bool is_map = reader->event.type == YAML_MAPPING_START_EVENT;
    if (++reader->depth > ct_run_limits(run)->nesting)
        return ct_fail_limit(run, "the nesting of values passes", ct_run_limits(run)->nesting,
                             "nesting");
    ct_value collection = is_map ? ct_map(run) : ct_list(run);
    while (advance(reader) &&
           reader->event.type != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
        if (is_map)
            read_entry(reader, collection);
        else
            ct_append(run, collection, read_node(reader));
    }
    reader->depth--;
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : collection;
}

static ct_value read_node(Reader *reader) {
    ct_run *run = reader->run;
    /* Every kind of node starts with its anchor. */
    const char *anchor = (const char *)reader->event.data.alias.anchor;
    ct_value name = anchor ? ct_cstring(run, anchor) : ct_undefined();
    if (reader->event.type == YAML_ALIAS_EVENT) {
        ct_value value = ct_item(run, reader->anchors, name);
        return ct_type_of(value) != CT_UNDEFINED
                   ? value
                   : ct_fail_as(run, CT_ERROR_DATA,
                                "no finished value before this has the anchor '%s'", anchor);
    }
    ct_value value =
        reader->event.type == YAML_SCALAR_EVENT ? read_scalar(reader) : read_collection(reader);
    if (anchor)
        ct_put(run, reader->anchors, name, value);
    return value;
}

static ct_value read_stream(Reader *reader) {
    ct_value value = ct_none();
    while (advance(reader) && reader->event.type != YAML_STREAM_END_EVENT) {
        if (reader->event.type != YAML_DOCUMENT_START_EVENT || !advance(reader))
            continue;
        yaml_mark_t start = reader->mark;
        ct_value document = read_node(reader);
        if (ct_type_of(value) == CT_NONE) {
            value = document;
        } else if (ct_type_of(document) != CT_NONE && !ct_failed(document)) {
            reader->mark = start;
            ct_fail_as(reader->run, CT_ERROR_DATA,
                       "the file has a second YAML document; expected one");
        }
    }
    return value;
}

/* libyaml counts characters, and errors want bytes. */
static size_t offset_of(ct_text text, size_t characters) {
    size_t offset = 0;
    while (offset < text.length && ((text.bytes[offset] & 0xc0) == 0x80 || characters-- > 0))
        offset++;
    return offset;
}

ct_value ct_parse_yaml(ct_run *run, const char *name, const char *bytes, size_t length) {
    ct_text text = {bytes, length};
    Reader reader = {.run = run, .anchors = ct_map(run)};
    if (ct_has_failed(run) || !ct_check_encoding(run, name, &text) || !open_yaml(run, &reader.yaml))
        return ct_bare(CT_FAILED);
    if (!reader.yaml.yaml_parser_initialize(&reader.parser))
        return ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    reader.yaml.yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.bytes,
                                             text.length);
    ct_value value = read_stream(&reader);
    if (ct_has_failed(run)) {
        bool in_bytes = reader.parser.error == YAML_READER_ERROR;
        ct_fail_in(run, name, text,
                   in_bytes ? reader.parser.problem_offset : offset_of(text, reader.mark.index));
        value = ct_bare(CT_FAILED);
    }
    reader.yaml.yaml_event_delete(&reader.event);
    reader.yaml.yaml_parser_delete(&reader.parser);
    return value;
}

#else

ct_value ct_parse_yaml(ct_run *run, const char *name, const char *bytes, size_t length) {
    return ct_fail_unbuilt(run, "YAML", "libyaml-dev");
}

#endif

ct_value ct_read_data(ct_run *run, const char *path) {
    ct_text text = ct_read_file(run, path, ct_run_limits(run)->data, "data");
    const char *extension = strrchr(path, '.');
    if (!text.bytes)
        return ct_bare(CT_FAILED);
    if (extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0))
        return ct_parse_yaml(run, path, text.bytes, text.length);
    return ct_parse_json(run, strcmp(path, "-") == 0 ? "<stdin>" : path, text.bytes, text.length);
}
