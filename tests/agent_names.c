/* What a host sees of `sys`: it can add names, and its talks are read only as far as needed. */
#include "cantrip_agent.h"
#include "check.h"

enum {
    TALK_COUNT = 1000000
};

static bool renders(ct_run *run, const char *source) {
    ct_template *compiled = ct_compile(run, "case", source, strlen(source), NULL);
    bool succeeded = compiled && ct_render(run, compiled, ct_undefined());
    ct_template_release(compiled);
    return succeeded;
}

static bool gives(ct_run *run, const char *source, const char *expected) {
    return renders(run, source) && text_is(ct_output(run, CT_TEXT), expected);
}

static ct_value row_data(ct_run *run, const ct_value *args) {
    return ct_cstring(run, ct_intrinsic_data(run));
}

static void test_added_names(ct_engine *engine, ct_run *run) {
    static const ct_intrinsic rows[] = {
        {.kind = CT_FUNCTION, .name = "sys.crm.orders.latest", .function = row_data, .data = "o"},
        {.kind = CT_GLOBAL, .name = "sys.region", .function = row_data, .data = "east"},
        {.kind = CT_FUNCTION, .name = "sys.time", .function = row_data, .data = "noon"},
        {.kind = CT_FUNCTION, .name = "sys.chat_room.topic", .function = row_data, .data = "t"},
    };
    CHECK(ct_define(engine, rows, sizeof rows / sizeof *rows));
    CHECK(gives(run, "{{ sys.crm.orders.latest() }} {{ sys.region }} {{ sys.time() }}",
                "o east noon"));
    CHECK(gives(run, "{{ chat_room.topic() }} {{ sys.cr is defined }}", "t False"));
    CHECK(!renders(run, "{{ sys.crm.order.latest() }}"));
    CHECK(error_holds(run, "did you mean 'orders'?"));
}

static int64_t talk_count(ct_run *run, void *self) {
    return TALK_COUNT;
}

static ct_value counted_talk(ct_run *run, void *self, ct_value index) {
    ++*(int *)self;
    ct_value talk = ct_map(run);
    ct_set(run, talk, "message", ct_format(run, "m%d", (int)index.as.integer));
    return talk;
}

static bool begin_reading(ct_run *run, ct_transaction *transaction) {
    static const ct_class talks = {
        .name = "list", .protocol = CT_SEQUENCE, .length = talk_count, .item = counted_talk};
    transaction->state = ct_map(run);
    return ct_set(run, transaction->state, "talks",
                  ct_object(run, &talks, transaction->store->data));
}

static void end_reading(ct_transaction *transaction) {
}

static void test_lazy_talks(ct_run *run) {
    int reads = 0;
    ct_store store = {.begin = begin_reading, .end = end_reading, .data = &reads};
    *ct_run_setup(run) = (ct_setup){.store = &store, .conversation = "c", .dry_run = true};
    CHECK(gives(run,
                "{% set all = sys.chat_room.get_talks() %}{{ all.message.last(1) }} "
                "{{ all.last[2].message }} {{ all.first(1).message }} {{ all|length }}",
                "[\"m999999\"] m999998 [\"m0\"] 1000000"));
    CHECK(reads == 3);
    *ct_run_setup(run) = (ct_setup){0};
}

int main(void) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = ct_run_new(engine);
    test_added_names(engine, run);
    test_lazy_talks(run);
    ct_run_free(run);
    ct_engine_free(engine);
    return report();
}
