/* Jinja's global functions, and the two that chat templates add. */
#include <locale.h>
#include <time.h>

#include "stdlib/jinja/pairs.h"
#include "stdlib/library.h"

enum {
    LONGEST_CHAT_RANGE = 100000, /* what Jinja's sandbox allows */
    FIRST_DATE_ROOM = 1024,
    MOST_DATE_GROWTH = 256, /* the bytes of text for each of the format, where Python gives up */
};

static ct_value global_range(ct_run *run, const ct_value *args) {
    bool has_start = !is_absent(args[1]);
    ct_value start = has_start ? args[0] : ct_integer(0), stop = args[has_start], step = args[2];
    if (!ct_expect_integer(run, start, "start") || !ct_expect_integer(run, stop, "stop") ||
        !ct_expect_integer(run, step, "step"))
        return failure();
    ct_value range = ct_range(run, start.as.integer, stop.as.integer, step.as.integer);
    if (run->options.dialect == CT_DIALECT_CHAT && ct_length(run, range) > LONGEST_CHAT_RANGE)
        return ct_fail(run, "a range in a chat template may have at most %d items",
                       LONGEST_CHAT_RANGE);
    return range;
}

static ct_value global_dict(ct_run *run, const ct_value *args) {
    if (is_absent(args[0]))
        return args[1];
    ct_value mapping = ct_map(run);
    bool filled = !ct_failed(mapping) && ct_put_entries(run, mapping.as.map, args[0]) &&
                  ct_put_entries(run, mapping.as.map, args[1]);
    return filled ? mapping : failure();
}

static ct_value global_namespace(ct_run *run, const ct_value *args) {
    ct_value mapping = global_dict(run, args);
    return ct_failed(mapping) ? mapping : (ct_value){CT_NAMESPACE, mapping.as};
}

/* ---- cycler and joiner ---- */

static bool expect_no_arguments(ct_run *run, const ct_arguments *arguments, const char *callee) {
    if (arguments->count || arguments->named)
        ct_fail(run, "%s takes no arguments", callee);
    return !run->failed;
}

typedef struct Cycler {
    Object object, next, reset;
    ct_value items;
    uint32_t position;
} Cycler;

static ct_value cycler_next(ct_run *run, void *self, const ct_arguments *arguments) {
    Cycler *cycler = self;
    if (!expect_no_arguments(run, arguments, "a cycler's next"))
        return failure();
    ct_value item = cycler->items.as.list->items[cycler->position];
    cycler->position = (cycler->position + 1) % cycler->items.as.list->count;
    return item;
}

static ct_value cycler_reset(ct_run *run, void *self, const ct_arguments *arguments) {
    if (!expect_no_arguments(run, arguments, "a cycler's reset"))
        return failure();
    ((Cycler *)self)->position = 0;
    return ct_none();
}

static ct_value cycler_attribute(ct_run *run, void *self, ct_value name) {
    Cycler *cycler = self;
    if (string_is(name, "next"))
        return make_object(&cycler->next);
    if (string_is(name, "reset"))
        return make_object(&cycler->reset);
    if (string_is(name, "current"))
        return cycler->items.as.list->items[cycler->position];
    if (string_is(name, "pos"))
        return ct_integer(cycler->position);
    return string_is(name, "items") ? cycler->items : ct_undefined();
}

static const ct_class cycler_class = {.name = "Cycler", .attribute = cycler_attribute};
static const ct_class next_class = {.name = "method", .call = cycler_next};
static const ct_class reset_class = {.name = "method", .call = cycler_reset};

static ct_value global_cycler(ct_run *run, const ct_value *args) {
    if (args[0].as.list->count == 0)
        return ct_fail(run, "cycler needs at least one item");
    Cycler *cycler = allocate(run, sizeof *cycler);
    if (!cycler)
        return failure();
    *cycler = (Cycler){.object = {&cycler_class, cycler},
                       .next = {&next_class, cycler},
                       .reset = {&reset_class, cycler},
                       .items = args[0]};
    return make_object(&cycler->object);
}

typedef struct Joiner {
    Object object;
    ct_value separator;
    bool used;
} Joiner;

static ct_value joiner_call(ct_run *run, void *self, const ct_arguments *arguments) {
    Joiner *joiner = self;
    if (!expect_no_arguments(run, arguments, "a joiner"))
        return failure();
    ct_value text = joiner->used ? joiner->separator : LITERAL("");
    joiner->used = true;
    return text;
}

static ct_value joiner_attribute(ct_run *run, void *self, ct_value name) {
    const Joiner *joiner = self;
    if (string_is(name, "sep"))
        return joiner->separator;
    return string_is(name, "used") ? ct_boolean(joiner->used) : ct_undefined();
}

static const ct_class joiner_class = {
    .name = "Joiner", .attribute = joiner_attribute, .call = joiner_call};

static ct_value global_joiner(ct_run *run, const ct_value *args) {
    Joiner *joiner = allocate(run, sizeof *joiner);
    if (!joiner)
        return failure();
    *joiner = (Joiner){.object = {&joiner_class, joiner}, .separator = args[0]};
    return make_object(&joiner->object);
}

/* ---- For chat templates ---- */

static ct_value global_raise_exception(ct_run *run, const ct_value *args) {
    ct_value message = ct_to_string(run, args[0]);
    return ct_failed(message) ? message : ct_fail(run, "%.*s", STRING_ARGS(message));
}

/* Fills in what Python does before it calls strftime. The clock counts whole seconds. */
static const char *format_for_libc(ct_run *run, ct_value format) {
    size_t start = output_size(run);
    for (const char *at = format.as.bytes, *end = end_of(format); at < end && spend(run, 2);) {
        size_t size = *at == '%' && at + 1 < end ? 2 : 1;
        if (size == 2 && at[1] == 'f')
            write_text(run, "000000");
        else if (size == 1 || (at[1] != 'z' && at[1] != 'Z'))
            write_bytes(run, at, size);
        at += size;
    }
    return ct_to_cstring(run, ct_capture(run, start, 0));
}

/* strftime gives 0 both for an empty text and for one that does not fit. */
static void write_date(ct_run *run, const char *format, const struct tm *date, locale_t locale) {
    size_t most = strlen(format) * MOST_DATE_GROWTH;
    for (size_t room = FIRST_DATE_ROOM; spend(run, room / 4) && output_reserve(run, room);
         room *= 2) {
        size_t size = strftime_l(run->output.top, room, format, date, locale);
        run->output.top += size;
        if (size > 0 || room >= most)
            return;
    }
}

static ct_value global_strftime_now(ct_run *run, const ct_value *args) {
    time_t now = (time_t)ct_now(run);
    struct tm date;
    if (!localtime_r(&now, &date))
        return ct_fail(run, "strftime_now: the clock is out of range");
    /* Like `datetime.now()`, this time has no zone. */
    date.tm_isdst = -1;
    date.tm_zone = "";
    const char *format =
        ct_expect_string(run, args[0], "format") ? format_for_libc(run, args[0]) : NULL;
    if (!format)
        return failure();
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!locale)
        return ct_fail_memory(run);
    write_date(run, format, &date, locale);
    freelocale(locale);
    return ct_written();
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FUNCTION, "range", "start, stop?, step=1, /", global_range,
         "The integers from `start` up to but without `stop`; with one argument, from 0 to it.")},
    {ROW(CT_FUNCTION, "dict", "entries?, /, **kwargs", global_dict,
         "A new mapping, from a mapping or a list of pairs, and the named arguments."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FUNCTION, "namespace", "entries?, /, **kwargs", global_namespace,
         "An object whose attributes `set` can change, also from inside a loop."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FUNCTION, "cycler", "*items", global_cycler,
         "An object that goes round the items, with `next()`, `reset()` and `current`."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FUNCTION, "joiner", "sep=', '", global_joiner,
         "A function that gives nothing when first called, and `sep` from then on."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FUNCTION, "raise_exception", "message", global_raise_exception,
         "Fails the render with this message."),
     .dialects = IN_DIALECT(CT_DIALECT_CHAT)},
    {ROW(CT_FUNCTION, "strftime_now", "format", global_strftime_now,
         "The local date and time, in a format of Python's strftime."),
     .dialects = IN_DIALECT(CT_DIALECT_CHAT)},
};
DEFINE_TABLE(ct_global_table, rows);
