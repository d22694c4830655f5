/* str.format: replacement fields in braces, and the language of their specifications. */
#include "runtime/access.h"
#include "runtime/print.h"
#include "runtime/scan.h"
#include "stdlib/string/characters.h"
#include "stdlib/string/methods.h"
#include "stdlib/string/parse.h"
#include "stdlib/string/spec.h"

/* What is left to read of some part of the format. */
typedef struct Reader {
    const char *at, *end;
} Reader;

static Reader reader_of(ct_value text) {
    return (Reader){text.as.bytes, end_of(text)};
}

/* Takes the next byte if it is one of `letters`; or else gives NUL. */
static char take(Reader *reader, const char *letters) {
    if (reader->at < reader->end && is_one_of(*reader->at, letters))
        return *reader->at++;
    return '\0';
}

static ct_value take_until(Reader *reader, const char *stops) {
    const char *start = reader->at;
    reader->at += ct_scan_any(start, (size_t)(reader->end - start), stops);
    return make_string(start, (size_t)(reader->at - start), 0);
}

/* Takes decimal digits; -1 if there are none. */
static int64_t take_count(ct_run *run, Reader *reader) {
    int64_t count = -1;
    for (const char *next = reader->at; next < reader->end && !run->failed; reader->at = next) {
        int digit = ct_decimal_value(utf8_next(&next));
        if (digit < 0)
            break;
        count = (count < 0 ? 0 : count * 10) + digit;
        if (count > INT32_MAX)
            ct_fail(run, "a number in the format is too large");
    }
    return count;
}

/* ---- Specifications: [[fill]align][sign][z][#][0][width][grouping][.precision][type] ---- */

static bool read_spec(ct_run *run, ct_value text, bool for_number, Spec *spec) {
    Reader reader = reader_of(text), after_fill = reader;
    utf8_next(&after_fill.at);
    *spec = plain_spec(take(&after_fill, "<>^="));
    bool has_fill = spec->align;
    if (has_fill) {
        spec->fill = substring(text, reader.at, after_fill.at - 1);
        reader = after_fill;
    } else {
        spec->align = take(&reader, "<>^=");
    }
    spec->sign = take(&reader, "+- ");
    spec->drops_zero_sign = take(&reader, "z");
    spec->alternate = take(&reader, "#");
    bool pads_with_zeros = !has_fill && take(&reader, "0");
    if (pads_with_zeros)
        spec->fill = LITERAL("0");
    if (!spec->align && for_number)
        spec->align = pads_with_zeros ? '=' : '>';
    else if (!spec->align)
        spec->align = '<';
    int64_t width = take_count(run, &reader);
    spec->width = width > 0 ? width : 0;
    spec->grouping = take(&reader, ",_");
    if (take(&reader, ".") && (spec->precision = take_count(run, &reader)) < 0)
        return false;
    spec->type = take(&reader, "sbcdoxXneEfFgG%");
    return reader.at == reader.end && !run->failed;
}

static bool suits_text(const Spec *spec) {
    return (!spec->type || spec->type == 's') && !spec->sign && !spec->drops_zero_sign &&
           !spec->alternate && !spec->grouping && spec->align != '=';
}

static bool suits_integer(const Spec *spec) {
    if (spec->precision >= 0 || spec->drops_zero_sign)
        return false;
    if (spec->type == 'c')
        return !spec->sign && !spec->alternate && !spec->grouping;
    if (is_one_of(spec->type, "boxX"))
        return spec->grouping != ',';
    return !spec->type || spec->type == 'd' || (spec->type == 'n' && !spec->grouping);
}

static bool suits_real(const Spec *spec, ct_value number) {
    if (is_one_of(spec->type, "eEfFgG%"))
        return true;
    return is_type(number, CT_FLOAT) && (!spec->type || (spec->type == 'n' && !spec->grouping));
}

/* Python's format(). Where Python's result is of another class than str, this gives it too. */
static ct_value write_formatted(ct_run *run, ct_value value, ct_value text) {
    Spec spec;
    ct_value hosted = is_type(value, CT_OBJECT)
                          ? ct_host_operation(run, "format", (ct_value[]){value, text}, 2)
                          : ct_undefined();
    if (!is_undefined(hosted)) {
        ct_write_value(run, scalar_of(run, hosted));
    } else if (size_of(text) == 0) {
        ct_write_value(run, value);
    } else if (is_undefined(value)) {
        ct_fail_undefined(run, value);
    } else if (!read_spec(run, text, is_number(value), &spec)) {
        ct_fail(run, "'%.*s' is not a format specification", STRING_ARGS(text));
    } else if (is_string(value) && suits_text(&spec)) {
        size_t start = output_size(run);
        ct_write_text_to_spec(run, value, &spec);
        if (is_safe(value) &&
            same_string(value, make_string(run->output.start + start, output_size(run) - start, 0)))
            return value;
    } else if (is_whole(value) && suits_integer(&spec)) {
        ct_write_integer_to_spec(run, value, &spec);
    } else if (is_number(value) && suits_real(&spec, value)) {
        ct_value real = ct_read_real(run, value);
        if (!ct_failed(real))
            ct_write_real_to_spec(run, real.as.real, &spec);
    } else {
        ct_fail(run, "the format specification '%.*s' does not suit %s", STRING_ARGS(text),
                ct_type_name(value));
    }
    return is_foreign(hosted) ? hosted : ct_undefined();
}

/* ---- Fields: {name.attribute[key]!conversion:specification} ---- */

typedef struct Formatter {
    ct_items positional;
    ct_value named;
    size_t next;   /* the index for the next `{}` */
    bool numbered; /* a field has given its own index */
    bool escaping;
    /* In Jinja's sandbox, which chat templates run in, fields reach into values as templates do. */
    bool sandboxed;
    size_t start; /* of the result, in the output */
    /* If the last field is all of the result, str.format gives that object, of whatever class. */
    ct_value whole;
} Formatter;

typedef struct Field {
    ct_value name, spec;
    char conversion;
    bool is_last; /* nothing follows it in the format */
} Field;

/* Reads a field from after its `{` to after its `}`. */
static bool read_field(ct_run *run, Reader *reader, Field *field) {
    const char *start = reader->at;
    for (take_until(reader, "{}[:!"); take(reader, "["); take_until(reader, "{}[:!"))
        take_until(reader, "]");
    *field =
        (Field){.name = make_string(start, (size_t)(reader->at - start), 0), .spec = LITERAL("")};
    if (take(reader, "!") && !(field->conversion = take(reader, "sra")))
        return !ct_failed(ct_fail(run, "'!' in a format must be followed by s, r or a"));
    if (take(reader, ":")) {
        start = reader->at;
        for (size_t open = 0; reader->at < reader->end && (open || *reader->at != '}');
             reader->at++)
            open = open + (*reader->at == '{') - (*reader->at == '}');
        field->spec = make_string(start, (size_t)(reader->at - start), 0);
    }
    field->is_last = reader->end - reader->at == 1;
    return take(reader, "}") ||
           !ct_failed(ct_fail(run, "a field in the format lacks its '}'; write '{{' for a brace"));
}

/* A name that is all digits is an index. */
static ct_value key_for(ct_run *run, ct_value name) {
    Reader reader = reader_of(name);
    int64_t index = take_count(run, &reader);
    return index >= 0 && reader.at == reader.end ? ct_integer(index) : name;
}

static ct_value find_argument(ct_run *run, Formatter *formatter, ct_value name, bool has_path) {
    /* Markup and the sandbox use string.Formatter, which numbers only the fields with no path. */
    bool counts = !has_path || !(formatter->escaping || formatter->sandboxed);
    ct_value key = key_for(run, name);
    if (counts && size_of(name) == 0)
        key = ct_integer((int64_t)formatter->next++);
    else if (counts && is_integer(key))
        formatter->numbered = true;
    if (formatter->numbered && formatter->next > 0)
        return ct_fail(run, "a format cannot mix numbered fields with '{}'");
    if (is_string(key))
        return ct_field_item(run, formatter->named, key);
    if ((size_t)key.as.integer >= formatter->positional.count)
        return ct_fail(run, "not enough arguments for the format");
    return formatter->positional.values[key.as.integer];
}

/* Follows one `.attribute` or `[key]`. */
static ct_value follow(ct_run *run, const Formatter *formatter, ct_value value, Reader *path) {
    char opener = take(path, ".[");
    ct_value name = take_until(path, opener == '[' ? "]" : ".[");
    if (!opener || size_of(name) == 0 || (opener == '[' && !take(path, "]")))
        return ct_fail(run, "a field's name may be followed only by '.attribute' or '[key]'");
    if (opener == '[')
        return (formatter->sandboxed ? ct_subscript : ct_field_item)(run, value,
                                                                     key_for(run, name));
    if (formatter->sandboxed)
        return ct_member(run, value, name);
    ct_value found = ct_attribute(run, value, name);
    if (counts_as_undefined(found))
        return ct_fail(run, "the format asks for the attribute '%.*s', which %s lacks",
                       STRING_ARGS(name), ct_type_name(value));
    return found;
}

static ct_value find_value(ct_run *run, Formatter *formatter, const Field *field) {
    Reader path = reader_of(field->name);
    ct_value name = take_until(&path, ".[");
    ct_value value = find_argument(run, formatter, name, path.at < path.end);
    while (path.at < path.end && !run->failed && spend(run, 8))
        value = follow(run, formatter, value, &path);
    if (run->failed)
        return failure();
    return field->conversion ? ct_convert_field(run, value, field->conversion) : value;
}

static void expand(ct_run *run, Formatter *formatter, ct_value format, bool nested);

static void write_field(ct_run *run, Formatter *formatter, const Field *field, bool nested) {
    ct_value value = find_value(run, formatter, field), spec = field->spec;
    size_t start = output_size(run);
    if (memchr(spec.as.bytes, '{', size_of(spec))) {
        if (nested)
            ct_fail(run, "fields in a format nest only one level deep");
        expand(run, formatter, spec, true);
        spec = ct_capture(run, start, 0);
    }
    if (run->failed)
        return;
    if (!formatter->escaping) {
        ct_value result = write_formatted(run, value, spec);
        if (field->is_last && !nested && !formatter->sandboxed && start == formatter->start &&
            output_size(run) > start)
            formatter->whole = result;
    } else if (size_of(spec) == 0) {
        ct_write_escaped(run, value);
    } else if (is_safe(value)) {
        ct_fail(run, "in a safe format, a safe string cannot take a specification");
    } else {
        write_formatted(run, value, spec);
        ct_write_escaped(run, ct_capture(run, start, 0));
    }
}

static void expand(ct_run *run, Formatter *formatter, ct_value format, bool nested) {
    Reader reader = reader_of(format);
    spend(run, size_of(format) / 2);
    while (reader.at < reader.end && !run->failed && spend(run, 12)) {
        const char *plain = reader.at;
        take_until(&reader, "{}");
        write_string(run, substring(format, plain, reader.at));
        char brace = take(&reader, "{}");
        Field field;
        if (brace && take(&reader, brace == '{' ? "{" : "}"))
            write_string(run, substring(format, reader.at - 1, reader.at));
        else if (brace == '}')
            ct_fail(run, "the format has a single '}'; write '}}' for a brace");
        else if (brace && read_field(run, &reader, &field))
            write_field(run, formatter, &field, nested);
    }
}

static ct_value format_with(ct_run *run, ct_value format, ct_items positional, ct_value named) {
    Formatter formatter = {.positional = positional,
                           .named = named,
                           .escaping = is_safe(format),
                           .sandboxed = run->options.dialect == CT_DIALECT_CHAT ||
                                        (has_language(run) && run->language->is_sandboxed),
                           .start = output_size(run)};
    expand(run, &formatter, format, false);
    if (!is_undefined(formatter.whole) && !run->failed) {
        output_truncate(run, formatter.start);
        return formatter.whole;
    }
    return with_flags(ct_written(), format.head & STRING_SAFE);
}

static ct_value format_method(ct_run *run, const ct_value *args) {
    return format_with(run, args[0], ct_items_of(run, args[1]), args[2]);
}

static ct_value format_map(ct_run *run, const ct_value *args) {
    return format_with(run, args[0], (ct_items){0}, args[1]);
}

static const ct_intrinsic rows[] = {
    {METHOD("format", "text, /, *args, **kwargs", format_method, "Fills the fields in braces.")},
    {METHOD("format_map", "text, mapping, /", format_map,
            "Fills the fields in braces from a mapping.")},
};
DEFINE_TABLE(ct_format_table, rows);
