/* footprint TEMPLATE DATA RENDERS prints what rendering asks of the allocator. With two counts of
 * renders under callgrind, it also gives the instructions of one. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "cantrip_host.h"

static size_t allocations, live, peak;

static void *resize(void *data, void *block, size_t size) {
    live -= malloc_usable_size(block);
    if (size == 0) {
        free(block);
        return NULL;
    }
    block = realloc(block, size);
    allocations++;
    live += malloc_usable_size(block);
    peak = live > peak ? live : peak;
    return block;
}

static bool report(ct_engine *engine, const ct_template *compiled, ct_value data, long renders) {
    size_t before = peak = live;
    allocations = 0;
    ct_run *run = ct_run_new(engine);
    bool done = ct_render(run, compiled, data);
    size_t first = allocations;
    for (long i = 1; done && i < renders; i++)
        done = ct_render(run, compiled, data);
    printf("{\"first\": %zu, \"later\": %.2f, \"peak\": %zu}\n", first,
           (double)(allocations - first) / (double)(renders - 1), peak - before);
    ct_run_free(run);
    return done;
}

int main(int count, char **words) {
    if (count != 4)
        return 2;
    ct_engine *engine = ct_engine_new(&(ct_allocator){resize, NULL});
    ct_run *run = ct_run_new(engine);
    ct_text source = ct_read_file(run, words[1], ct_run_limits(run)->source, "source");
    ct_template *compiled = ct_compile(run, words[1], source.bytes, source.length,
                                       &(ct_options){.dialect = CT_DIALECT_JINJA});
    bool done = compiled &&
                report(engine, compiled, ct_read_data(run, words[2]), strtol(words[3], NULL, 10));
    ct_template_release(compiled);
    ct_run_free(run);
    ct_engine_free(engine);
    return !done;
}
