/* The filters that pick from a value, or reduce its items to one result. */
#include "runtime/arithmetic.h"
#include "runtime/print.h"
#include "runtime/unicode.h"
#include "stdlib/jinja/generators.h"
#include "stdlib/jinja/path.h"
#include "stdlib/library.h"

static ct_value filter_default(ct_run *run, const ct_value *args) {
    bool lacking =
        counts_as_undefined(args[0]) || (ct_truth(run, args[2]) && !ct_truth(run, args[0]));
    return lacking ? args[1] : args[0];
}

static ct_value filter_attr(ct_run *run, const ct_value *args) {
    return ct_expect_string(run, args[1], "name") ? ct_attribute(run, args[0], args[1]) : failure();
}

static ct_value filter_length(ct_run *run, const ct_value *args) {
    int64_t length = ct_length(run, args[0]);
    return length < 0 ? failure() : ct_integer(length);
}

static ct_value filter_list(ct_run *run, const ct_value *args) {
    ct_value source = current(run, args[0]);
    if (!is_type(source, CT_LIST))
        return ct_as_list(run, source);
    return without_flags(ct_list_slice(run, source, 0, source.as.list->count), FLAG_MASK);
}

static ct_value filter_first(ct_run *run, const ct_value *args) {
    Cursor cursor;
    ct_value item;
    if (ct_iterate(run, args[0], &cursor) && ct_next(run, &cursor, &item))
        return item;
    return run->failed ? failure() : UNDEFINED_BECAUSE("an empty sequence has no first item");
}

static ct_value no_last_item(void) {
    return UNDEFINED_BECAUSE("an empty sequence has no last item");
}

static ct_value filter_last(ct_run *run, const ct_value *args) {
    ct_value source = current(run, args[0]);
    if (has_protocol(source, CT_ITERATOR))
        return ct_fail(run, "last cannot read a %s backward; put '| list' first",
                       ct_type_name(source));
    if (is_string(source) && size_of(source) > 0) {
        const char *start = end_of(source);
        utf8_previous(&start);
        return substring(source, start, end_of(source));
    }
    Cursor cursor;
    ct_value item;
    if (is_mapping_or_view(source)) {
        item = ct_last_of_view(run, source);
        return is_type(item, CT_DONE) ? no_last_item() : item;
    }
    if (LATER_FUNCTION(source, last))
        source = source.as.object->type->last(run, source.as.object->self, 1);
    int64_t length = ct_iterate(run, source, &cursor) ? ct_length(run, source) : 0;
    cursor.position = (uint64_t)length - 1;
    if (length > 0 && ct_next(run, &cursor, &item))
        return item;
    return run->failed ? failure() : no_last_item();
}

static ct_value filter_random(ct_run *run, const ct_value *args) {
    int64_t length = ct_length(run, args[0]);
    if (length <= 0)
        return length ? failure() : UNDEFINED_BECAUSE("an empty sequence has no item to choose");
    ct_value index = ct_integer((int64_t)(ct_random(run) % (uint64_t)length));
    if (is_string(args[0]) || ct_is_list(args[0]) ||
        (ct_is_mapping(args[0]) && ct_contains(run, args[0], index)))
        return ct_item(run, args[0], index);
    return ct_fail_type(run, "random: the value", "a list or a string", args[0]);
}

static ct_value swept(ct_run *run, Checkpoint *checkpoint, ct_value carried) {
    ct_sweep(run, checkpoint, &carried, 1);
    return carried;
}

/* The next item's attribute, or CT_DONE. Of a stream, the item itself is not kept. */
static ct_value next_piece(ct_run *run, Cursor *cursor, const Path *path) {
    Checkpoint checkpoint = checkpoint_open(run);
    ct_value item, piece = ct_bare(CT_DONE);
    if (ct_next(run, cursor, &item)) {
        piece = ct_follow_path(run, path, item);
        if (path->count && is_stream(run, cursor->source))
            piece = swept(run, &checkpoint, piece);
    }
    checkpoint_close(run, checkpoint);
    return piece;
}

/* With autoescaping, one safe string among the pieces has all the others escaped. */
static ct_value join_markup(ct_run *run, ct_value source, ct_value separator, const Path *path) {
    VECTOR(ct_value) pieces = {0};
    Cursor cursor;
    bool safe = is_safe(separator);
    ct_iterate_all(run, source, &cursor);
    for (ct_value item; !is_type(item = next_piece(run, &cursor, path), CT_DONE);) {
        ct_value markup = is_foreign(item) ? ct_host_operation(run, "markup", &item, 1) : item;
        if (is_foreign(item) && !is_safe(separator))
            item = is_none(markup) ? ct_to_string(run, item) : markup;
        safe |= is_safe(item);
        if (ct_failed(item) || !PUSH(run, pieces, item))
            return failure();
    }
    bool (*write)(ct_run *, ct_value) = safe ? ct_write_escaped : ct_write_value;
    for (size_t i = 0; i < pieces.count && !run->failed && spend(run, 6); i++)
        if (i == 0 || write(run, separator))
            write(run, pieces.items[i]);
    return with_flags(ct_written(), safe ? STRING_SAFE : 0);
}

static ct_value filter_join(ct_run *run, const ct_value *args) {
    ct_value separator = ct_to_string(run, args[1]);
    Path path = ct_parse_path(run, args[2]);
    Cursor cursor;
    if (run->options.autoescape && !run->failed)
        return join_markup(run, args[0], separator, &path);
    if (!ct_iterate_all(run, args[0], &cursor))
        return failure();
    bool sweeps = is_stream(run, cursor.source);
    Checkpoint checkpoint = checkpoint_open(run);
    for (ct_value item; !run->failed && ct_next(run, &cursor, &item);) {
        if (path.count)
            item = ct_follow_path(run, &path, item);
        if (is_string(item))
            write_string(run, item);
        else if (spend(run, 6))
            ct_write_value(run, item);
        write_string(run, separator);
        if (sweeps)
            ct_sweep(run, &checkpoint, NULL, 0);
    }
    checkpoint_close(run, checkpoint);
    if (cursor.position > 0 && !run->failed)
        output_truncate(run, output_size(run) - size_of(separator));
    return ct_written();
}

ALWAYS_INLINE ct_value added(ct_run *run, ct_value total, ct_value item) {
    int64_t sum;
    if (total.head == CT_INTEGER && item.head == CT_INTEGER &&
        !__builtin_add_overflow(total.as.integer, item.as.integer, &sum))
        return ct_integer(sum);
    if (total.head == CT_FLOAT && item.head == CT_FLOAT)
        return ct_float(total.as.real + item.as.real);
    return ct_operate(run, OPERATOR_ADD, total, item);
}

static ct_value filter_sum(ct_run *run, const ct_value *args) {
    Path path = ct_parse_path(run, args[1]);
    ct_value total = args[2];
    Cursor cursor;
    if (is_string(total))
        return ct_fail(run, "sum cannot add strings; use join");
    if (!ct_iterate_all(run, args[0], &cursor))
        return failure();
    bool sweeps = is_stream(run, cursor.source);
    Checkpoint checkpoint = checkpoint_open(run);
    for (ct_value item; !run->failed && ct_next(run, &cursor, &item);) {
        total = added(run, total, path.count ? ct_follow_path(run, &path, item) : item);
        if (sweeps)
            total = swept(run, &checkpoint, total);
    }
    checkpoint_close(run, checkpoint);
    return run->failed ? failure() : total;
}

/* The first item whose key no other beats. */
static ct_value extreme(ct_run *run, const ct_value *args, Comparison beats) {
    Cursor cursor;
    ct_value best;
    if (!ct_iterate_all(run, args[0], &cursor) || !ct_next(run, &cursor, &best))
        return run->failed ? failure()
                           : UNDEFINED_BECAUSE("an empty sequence has no least or greatest item");
    Path path = ct_parse_key_path(run, args[2], args[1]);
    ct_value best_key = ct_follow_path(run, &path, best);
    bool sweeps = is_stream(run, cursor.source);
    Checkpoint checkpoint = checkpoint_open(run);
    for (ct_value item; !run->failed && ct_next(run, &cursor, &item) && spend(run, 2);) {
        ct_value key = ct_follow_path(run, &path, item);
        if (ct_compare(run, beats, key, best_key)) {
            best = item;
            best_key = key;
        }
        if (sweeps) {
            ct_value carried[] = {best, best_key};
            ct_sweep(run, &checkpoint, carried, 2);
            best = carried[0];
            best_key = carried[1];
        }
    }
    checkpoint_close(run, checkpoint);
    return run->failed ? failure() : best;
}

static ct_value filter_min(ct_run *run, const ct_value *args) {
    return extreme(run, args, COMPARE_LESS);
}

static ct_value filter_max(ct_run *run, const ct_value *args) {
    return extreme(run, args, COMPARE_GREATER);
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FILTER, "default", "value, default_value='', boolean=false", filter_default,
         "`default_value` if the value is undefined, or with `boolean`, if it is false."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "d", "value, default_value='', boolean=false", filter_default,
         "The same as `default`."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "attr", "obj, name", filter_attr, "An attribute or method, but never an item."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "length", "obj, /", filter_length, "The number of items or characters.")},
    {ROW(CT_FILTER, "count", "obj, /", filter_length, "The same as `length`.")},
    {ROW(CT_FILTER, "list", "value", filter_list, "The items or characters, as a new list."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "first", "seq", filter_first, "The first item; undefined if there is none."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "last", "seq", filter_last, "The last item; undefined if there is none."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "random", "seq", filter_random, "One of the items, by chance.")},
    {ROW(CT_FILTER, "join", "value, d='', attribute=none", filter_join,
         "The items as one text, with `d` between them."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "sum", "iterable, attribute=none, start=0", filter_sum,
         "`start` plus each item.")},
    {ROW(CT_FILTER, "min", "value, case_sensitive=false, attribute=none", filter_min,
         "The least item; undefined if there is none.")},
    {ROW(CT_FILTER, "max", "value, case_sensitive=false, attribute=none", filter_max,
         "The greatest item; undefined if there is none.")},
};
DEFINE_TABLE(ct_sequence_table, rows);
