/* What only an embedding program can do: cancel a handler, share one among threads, and decrypt
 * templates in its own way. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "cantrip_host.h"
#include "check.h"

enum {
    THREADS = 4
};

static void *echo_often(void *engine) {
    ct_run *run = ct_run_new(engine);
    bool right = true;
    for (int i = 0; i < 20 && right; i++) {
        ct_run_reset(run);
        right = ct_call_command(run, "echo", ct_parse_yaml(run, "args", "n: 7", 4));
        ct_value event = ct_item(run, ct_events(run), ct_integer(0));
        ct_value args = ct_get(run, ct_get(run, event, "result"), "args");
        right = right && ct_equal(run, ct_get(run, args, "n"), ct_integer(7));
    }
    ct_run_free(run);
    return right ? engine : NULL;
}

static void share_a_handler(ct_engine *engine) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, echo_often, engine);
    for (int i = 0; i < THREADS; i++) {
        void *right = NULL;
        CHECK(pthread_join(threads[i], &right) == 0 && right);
    }
}

static void *cancel_soon(void *run) {
    usleep(200000);
    ct_cancel(run);
    return NULL;
}

static void cancel_a_handler(ct_run *run) {
    pthread_t thread;
    time_t start = time(NULL);
    pthread_create(&thread, NULL, cancel_soon, run);
    CHECK(!ct_call_command(run, "wait", ct_map(run)));
    CHECK(ct_last_error(run)->kind == CT_ERROR_CANCELLED);
    CHECK(time(NULL) - start < 10);
    pthread_join(thread, NULL);
}

static ct_text reverse(ct_run *run, void *data, ct_text ciphertext) {
    char *clear = ct_allocate(run, ciphertext.length);
    for (size_t i = 0; clear && i < ciphertext.length; i++)
        clear[i] = ciphertext.bytes[ciphertext.length - 1 - i];
    return (ct_text){clear, ciphertext.length};
}

static void decrypt_with_a_hook(ct_engine *engine, ct_run *run) {
    static const char source[] = CT_ENCRYPTED_PREFIX "}} 3 * 2 {{";
    ct_set_source_hook(engine, NULL, NULL);
    CHECK(!ct_compile(run, "t", source, strlen(source), NULL));
    CHECK(error_holds(run, "cannot decrypt"));
    ct_set_source_hook(engine, reverse, NULL);
    ct_template *compiled = ct_compile(run, "t", source, strlen(source), NULL);
    if (CHECK(compiled && ct_is_encrypted(compiled) && ct_render(run, compiled, ct_undefined())))
        CHECK(text_is(ct_output(run, CT_TEXT), "6"));
    ct_template_release(compiled);
}

int main(void) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = ct_run_new(engine);
    ct_handler *echo = ct_handler_define(run, engine, "echo", (const char *[]){"cat", NULL}),
               *wait =
                   ct_handler_define(run, engine, "wait", (const char *[]){"sleep", "30", NULL});
    if (CHECK(echo && wait)) {
        share_a_handler(engine);
        cancel_a_handler(run);
    }
    decrypt_with_a_hook(engine, run);
    ct_run_free(run);
    ct_handler_free(echo);
    ct_handler_free(wait);
    ct_engine_free(engine);
    return report();
}
