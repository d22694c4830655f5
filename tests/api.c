/* The C API, as a host uses it. */
#include <stdlib.h>

#include "cantrip_agent.h"
#include "tests/samples.h"

static ct_engine *engine;
static ct_run *run;

static bool render(const char *source, ct_value data) {
    ct_template *compiled =
        ct_compile(run, "test", source, strlen(source), &(ct_options){.dialect = CT_DIALECT_JINJA});
    bool rendered = compiled && ct_render(run, compiled, data);
    ct_template_release(compiled);
    return rendered;
}

static bool gives(const char *source, ct_value data, const char *expected) {
    if (!render(source, data))
        fputs(ct_last_error(run)->report, stderr);
    return text_is(ct_output(run, CT_TEXT), expected);
}

/* ---- A host's own objects ---- */

typedef struct Order {
    const char *item;
    int64_t count;
} Order;

static Order orders[] = {{"rope", 2}, {"tarp", 5}};

static ct_value order_attribute(ct_run *caller, void *self, ct_value name) {
    const Order *order = self;
    if (ct_equal(caller, name, ct_borrow("item", 4, true)))
        return ct_borrow(order->item, strlen(order->item), true);
    return ct_equal(caller, name, ct_borrow("count", 5, true)) ? ct_integer(order->count)
                                                               : ct_undefined();
}

static int64_t orders_length(ct_run *caller, void *self) {
    return 2;
}

static ct_value orders_item(ct_run *caller, void *self, ct_value index) {
    static const ct_class order_class = {.name = "Order", .attribute = order_attribute};
    return ct_object(caller, &order_class, (Order *)self + index.as.integer);
}

static void test_objects(void) {
    static const ct_class orders_class = {
        .name = "Orders", .protocol = CT_SEQUENCE, .length = orders_length, .item = orders_item};
    ct_value data = ct_map(run);
    ct_set(run, data, "orders", ct_object(run, &orders_class, orders));
    CHECK(gives("{% for o in orders %}{{ o.item }}{{ loop.last }}{% endfor %}{{ orders | "
                "sum('count') }}{{ orders[-1:][0]['item'] }}",
                data, "ropeFalsetarpTrue7tarp"));
    orders[0].count = 3;
    CHECK(gives("{% do orders.pop() %}{{ orders | sum('count') }}", data, "3"));
    CHECK(gives("{{ orders | length }}", data, "2"));
}

/* ---- Intrinsics ---- */

static ct_value describe(ct_run *caller, const ct_value *args) {
    for (int i = 0; i < 6; i++)
        if (ct_write_value(caller, args[i]))
            ct_write(caller, "|", 1);
    return ct_written();
}

static ct_value apply(ct_run *caller, const ct_value *args) {
    ct_value text = ct_call(caller, args[0], &(ct_arguments){.values = &args[1], .count = 1});
    return ct_call_intrinsic(caller, CT_FILTER, "upper",
                             &(ct_arguments){.values = &text, .count = 1});
}

static ct_value always(ct_run *caller, const ct_value *args) {
    return ct_boolean(true);
}

static ct_value render_inner(ct_run *caller, const ct_value *args) {
    ct_template *inner = ct_get_template(caller, "base", NULL);
    ct_value text = inner ? ct_render_value(caller, inner, args[0]) : ct_bare(CT_FAILED);
    ct_template_release(inner);
    return text;
}

static void test_intrinsics(void) {
    static const ct_intrinsic rows[] = {
        {.kind = CT_FUNCTION,
         .name = "describe",
         .parameters = "a, /, b='x, y', c=-1.5, d?, *rest, **more",
         .function = describe},
        {.kind = CT_FUNCTION, .name = "apply", .parameters = "macro, value", .function = apply},
        {.kind = CT_FILTER, .name = "inner", .parameters = "data", .function = render_inner},
        {.kind = CT_GLOBAL, .name = "ready", .function = always},
    };
    static const ct_intrinsic bad = {
        .kind = CT_FILTER, .name = "bad", .parameters = "a=1, b", .function = always};
    CHECK(ct_define(engine, rows, 4) && !ct_define(engine, &bad, 1));
    ct_set_loader(engine, &(ct_loader){.load = load_sample});
    CHECK(gives("{{ describe(1, c=2, a=3) }} {{ describe(1, 2, 3, 4, 5) }}", ct_undefined(),
                "1|x, y|2||()|{'a': 3}| 1|2|3|4|(5,)|{}|"));
    CHECK(gives("{% macro m(x) %}a{{ x }}{% endmacro %}{{ apply(m, 'b') }}{{ ready }}{{ {'title': "
                "'t'} | inner }}",
                ct_undefined(), "ABTrue<t|1>"));
    CHECK(!render("\n {{ apply() }}", ct_undefined()) &&
          error_holds(run, "needs the argument 'macro'"));
    const ct_error *error = ct_last_error(run);
    CHECK(error->kind == CT_ERROR_RUNTIME && error->line == 2 && error->column == 5 &&
          strcmp(error->name, "test") == 0);
}

/* ---- Output, errors and the cache ---- */

static bool count_calls(void *target, const char *bytes, size_t length) {
    return ++*(int *)target < 2;
}

static void test_output(void) {
    ct_template *compiled = ct_compile(run, "test", "a{{ 1 // n }}", 13, NULL);
    ct_value zero = ct_parse_json(run, "zero", "{\"n\": 0}", 8),
             one = ct_parse_json(run, "one", "{\"n\": 1}", 8);
    int calls = 0;
    CHECK(!ct_render_to(run, compiled, zero, count_calls, &calls) && calls == 0 &&
          ct_output(run, CT_TEXT).length == 0);
    CHECK(ct_render_to(run, compiled, one, count_calls, &calls) && calls == 1);
    CHECK(!ct_render_to(run, compiled, one, count_calls, &calls) &&
          error_holds(run, "could not be written"));
    ct_set(run, one, "s", ct_string(run, "\xff", 1));
    CHECK(!ct_render(run, compiled, one) && error_holds(run, "UTF-8"));
    CHECK(!ct_render(run, compiled, ct_parse_json(run, "bad", "{\n\"a\" 1}", 8)) &&
          error_holds(run, "bad:2:5: error: invalid JSON: expected ':'"));
    ct_template_release(compiled);
}

typedef struct Shelf {
    const char *source;
    int loads;
} Shelf;

static bool load_from_shelf(ct_run *caller, void *data, const char *name, ct_source *source) {
    Shelf *shelf = data;
    shelf->loads++;
    source->text = (ct_text){shelf->source, strlen(shelf->source)};
    return true;
}

static uint64_t shelf_version(ct_run *caller, void *data, const char *name) {
    return strlen(((Shelf *)data)->source);
}

static void test_cache(void) {
    Shelf shelf = {"a", 0};
    ct_set_loader(engine, &(ct_loader){load_from_shelf, shelf_version, &shelf});
    CHECK(gives("{% include 'x' %}", ct_undefined(), "a") &&
          gives("{% include 'x' %}", ct_undefined(), "a") && shelf.loads == 1);
    shelf.source = "bb";
    CHECK(gives("{% include 'x' %}", ct_undefined(), "bb") && shelf.loads == 2);
    ct_set_loader(engine, NULL);
}

static void *count_allocations(void *data, void *block, size_t size) {
    *(long *)data += size > 0;
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

static void test_warm_render(void) {
    long allocations = 0;
    ct_engine *counted = ct_engine_new(&(ct_allocator){count_allocations, &allocations});
    ct_run *warm = ct_run_new(counted);
    ct_set_loader(counted, &(ct_loader){.load = load_sample});
    ct_template *compiled = ct_get_template(warm, "main", NULL);
    ct_value data = parse_sample_data(warm);
    CHECK(ct_render(warm, compiled, data));
    long cold = allocations;
    for (int i = 0; i < 100; i++)
        CHECK(ct_render(warm, compiled, data));
    CHECK(allocations == cold);
    ct_template_release(compiled);
    ct_run_free(warm);
    ct_engine_free(counted);
}

/* ---- Bundles ---- */

typedef struct Disk {
    ct_text bytes;
    size_t read;
} Disk;

static bool read_disk(void *data, uint64_t offset, void *target, size_t length) {
    Disk *disk = data;
    disk->read += length;
    return memcpy(target, disk->bytes.bytes + offset, length);
}

static bool loads_whole(const char *bytes, size_t size) {
    ct_bundle *bundle = ct_bundle_open_bytes(run, "b", bytes, size);
    size_t loaded = 0;
    for (ct_template *compiled; bundle && loaded < SAMPLE_COUNT &&
                                (compiled = ct_bundle_load(run, bundle, sample_names[loaded]));
         loaded++)
        ct_template_release(compiled);
    ct_bundle_free(bundle);
    return loaded == SAMPLE_COUNT;
}

static void test_damage(void) {
    ct_text packed = pack_samples(run);
    char *bytes = (char *)packed.bytes;
    CHECK(loads_whole(bytes, packed.length));
    size_t refused = 0;
    for (size_t i = 0; i < packed.length; i++) {
        refused += !loads_whole(bytes, i) && ct_last_error(run)->kind == CT_ERROR_BUNDLE;
        bytes[i] ^= (char)(1 << i % 8);
        refused +=
            !loads_whole(bytes, packed.length) && ct_last_error(run)->kind == CT_ERROR_BUNDLE;
        bytes[i] ^= (char)(1 << i % 8);
    }
    CHECK(refused == packed.length * 2);
}

static void test_large_bundle(void) {
    enum {
        COUNT = 1000
    };
    static const char *names[COUNT];
    static const ct_template *templates[COUNT];
    ct_template *compiled =
        ct_compile(run, "t", sample_sources[0], strlen(sample_sources[0]), NULL);
    for (int i = 0; i < COUNT; i++) {
        names[i] = ct_to_cstring(run, ct_integer(i));
        templates[i] = compiled;
    }
    Disk disks[] = {{ct_bundle_pack(run, names, templates, 1), 0},
                    {ct_bundle_pack(run, names, templates, COUNT), 0}};
    for (Disk *disk = disks; disk < disks + 2; disk++) {
        ct_bundle *bundle = ct_bundle_open(run, "b", read_disk, disk, disk->bytes.length);
        ct_template *loaded = ct_bundle_load(run, bundle, "0");
        CHECK(loaded != NULL);
        ct_template_release(loaded);
        ct_bundle_free(bundle);
    }
    CHECK(disks[1].read < disks[0].read + 600);
    ct_template_release(compiled);
}

/* A host that differs from the compiler's is refused, rather than given other text. */
static void test_linking(void) {
    static const ct_intrinsic rows[] = {
        {.kind = CT_TEST, .name = "defined", .parameters = "value", .function = always},
        {.kind = CT_SPELL, .name = "weather", .function = always, .where = CT_IN_TEMPLATES},
        {.kind = CT_MAP_METHOD, .name = "size", .parameters = "mapping", .function = always},
    };
    const char *sources[] = {"{{ 1 | inner }}", "{% if a is defined %}{% endif %}", "<weather>",
                             "{{ a.size }}"};
    const char *errors[] = {"needs the filter 'inner'", "test 'defined' of its own",
                            "spell 'weather' of its own", "method 'size' of its own"};
    ct_engine *other = ct_engine_new(NULL);
    ct_run *other_run = ct_run_new(other);
    CHECK(ct_define(other, rows, 3));
    for (int i = 0; i < 4; i++) {
        ct_template *compiled = ct_compile(run, "t", sources[i], strlen(sources[i]), NULL);
        ct_text bytes =
            ct_bundle_pack(run, (const char *[]){"t"}, (const ct_template *[]){compiled}, 1);
        ct_bundle *bundle = ct_bundle_open_bytes(other_run, "b", bytes.bytes, bytes.length);
        CHECK(!ct_bundle_load(other_run, bundle, "t") && error_holds(other_run, errors[i]));
        ct_bundle_free(bundle);
        ct_template_release(compiled);
    }
    const char *both = "{% if a is defined %}<weather>{% endif %}";
    ct_template *own = ct_compile(other_run, "t", both, strlen(both), NULL);
    CHECK(ct_render(other_run, own, ct_undefined()) &&
          text_is(ct_output(other_run, CT_TEXT), "True"));
    ct_template_release(own);
    ct_run_free(other_run);
    ct_engine_free(other);
}

static void test_other_delimiters(void) {
    const ct_options jinja = {.dialect = CT_DIALECT_JINJA};
    ct_engine *other = ct_engine_new(NULL);
    ct_run *other_run = ct_run_new(other);
    CHECK(ct_set_syntax(other, &(ct_syntax){.variable_start = "<<", .variable_end = ">>"}));
    ct_template *usual = ct_compile(run, "t", "<< 1 >>", 7, &jinja);
    ct_template *own = ct_compile(other_run, "t", "<< 1 >>", 7, &jinja);
    ct_text bytes = ct_bundle_pack(run, (const char *[]){"own", "usual"},
                                   (const ct_template *[]){own, usual}, 2);
    ct_bundle *bundle = ct_bundle_open_bytes(other_run, "b", bytes.bytes, bytes.length);
    ct_set_bundle(other, bundle);
    CHECK(!ct_get_template(other_run, "usual", NULL) && error_holds(other_run, "delimiters"));
    ct_template *loaded = ct_get_template(other_run, "own", NULL);
    CHECK(loaded != NULL);
    ct_template_release(loaded);
    ct_template_release(own);
    ct_template_release(usual);
    ct_bundle_free(bundle);
    ct_run_free(other_run);
    ct_engine_free(other);
}

int main(void) {
    engine = ct_engine_new(NULL);
    run = ct_run_new(engine);
    test_objects();
    test_intrinsics();
    test_output();
    test_cache();
    test_warm_render();
    test_damage();
    test_large_bundle();
    test_linking();
    test_other_delimiters();
    ct_run_free(run);
    ct_engine_free(engine);
    return report();
}
