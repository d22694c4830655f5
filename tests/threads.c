/* Threads share an engine, its cache, a template and data; and one cancels another. */
#include <pthread.h>

#include "tests/samples.h"

enum {
    THREADS = 8,
    RENDERS = 200
};

typedef struct Worker {
    pthread_t thread;
    ct_engine *engine;
    const ct_template *compiled, *mutating;
    ct_value data;
    int right;
} Worker;

static void *work(void *argument) {
    Worker *worker = argument;
    ct_run *run = ct_run_new(worker->engine);
    for (int i = 0; i < RENDERS; i++)
        worker->right += ct_render(run, worker->compiled, worker->data) &&
                         text_is(ct_output(run, CT_TEXT), sample_text) &&
                         ct_render(run, worker->mutating, worker->data) &&
                         text_is(ct_output(run, CT_TEXT), "5");
    ct_run_free(run);
    return NULL;
}

static ct_template *compile(ct_run *run, const char *source) {
    return ct_compile(run, "test", source, strlen(source), NULL);
}

static void *cancel(void *run) {
    ct_cancel(run);
    return NULL;
}

static ct_value start_canceller(ct_run *run, const ct_value *args) {
    return ct_boolean(pthread_create(ct_intrinsic_data(run), NULL, cancel, run) == 0);
}

static void test_cancel(ct_engine *engine, ct_run *run) {
    static pthread_t canceller;
    static const ct_intrinsic row = {
        .kind = CT_FUNCTION, .name = "begin", .function = start_canceller, .data = &canceller};
    CHECK(ct_define(engine, &row, 1));
    ct_template *endless = compile(run, "{{ begin() }}{% for _ in range(10 ** 18) %}{% endfor %}"),
                *quick = compile(run, "a");
    ct_run_limits(run)->steps = UINT64_MAX;
    CHECK(!ct_render(run, endless, ct_undefined()) &&
          ct_last_error(run)->kind == CT_ERROR_CANCELLED);
    pthread_join(canceller, NULL);
    CHECK(ct_render(run, quick, ct_undefined()));
    ct_template_release(endless);
    ct_template_release(quick);
}

int main(void) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = ct_run_new(engine);
    ct_set_loader(engine, &(ct_loader){.load = load_sample});
    ct_template *compiled = ct_get_template(run, "main", NULL);
    ct_template *mutating = compile(run, "{% do rows.append(0) %}{{ (rows[0:] + [0]) | length }}");
    ct_value data = parse_sample_data(run);
    Worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] =
            (Worker){.engine = engine, .compiled = compiled, .mutating = mutating, .data = data};
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(workers[i].thread, NULL) == 0 && workers[i].right == RENDERS);
    ct_template_release(compiled);
    ct_template_release(mutating);
    test_cancel(engine, run);
    ct_run_free(run);
    ct_engine_free(engine);
    return report();
}
