/* Fails each allocation in turn, and then each size of the limit on memory, which fails the
 * arena's in turn. Every outcome must be the right text or a clear error, with nothing leaked. */
#include <malloc.h>
#include <stdlib.h>

#include "cantrip_agent.h"
#include "cantrip_grammar.h"
#include "cantrip_values.h"
#include "tests/samples.h"

typedef struct Heap {
    long calls, failing, live;
    size_t bytes;
} Heap;

static void *resize(void *data, void *block, size_t size) {
    Heap *heap = data;
    if (size == 0) {
        heap->live--;
        heap->bytes -= malloc_usable_size(block);
        free(block);
        return NULL;
    }
    if (++heap->calls == heap->failing)
        return NULL;
    heap->live += !block;
    heap->bytes -= malloc_usable_size(block);
    block = realloc(block, size);
    heap->bytes += malloc_usable_size(block);
    return block;
}

static bool process_reply(ct_run *run) {
    const char *reply = "<think>a</think><answer>b<outbset:task.c>d</"
                        "outbset:task.c>|<|notify(message=[1, {e: 'f'}])|>|";
    ct_reply_begin(run, NULL);
    ct_reply_feed(run, reply, strlen(reply));
    return ct_reply_end(run, false) && text_is(ct_output(run, CT_TEXT), "bd");
}

/* From source through the cache, from a bundle, and then a reply. */
static bool do_everything(ct_engine *engine, ct_run *run) {
    ct_set_loader(engine, &(ct_loader){.load = load_sample});
    if (!render_sample(run) || !CHECK(text_is(ct_output(run, CT_TEXT), sample_text)))
        return false;
    ct_text bytes = pack_samples(run);
    ct_bundle *bundle =
        bytes.bytes ? ct_bundle_open_bytes(run, "samples", bytes.bytes, bytes.length) : NULL;
    ct_set_bundle(engine, bundle);
    bool rendered =
        bundle && render_sample(run) && CHECK(text_is(ct_output(run, CT_TEXT), sample_text));
    ct_set_bundle(engine, NULL);
    ct_bundle_free(bundle);
    return rendered && process_reply(run);
}

static bool attempt(Heap *heap, size_t filler, uint64_t memory, ct_error_kind expected) {
    ct_engine *engine = ct_engine_new(&(ct_allocator){resize, heap});
    ct_run *run = engine ? ct_run_new(engine) : NULL;
    bool succeeded = false;
    if (run) {
        ct_allocate(run, filler);
        ct_run_limits(run)->memory = memory;
        succeeded = do_everything(engine, run);
        if (!succeeded && !CHECK(ct_last_error(run)->kind == expected))
            fputs(ct_last_error(run)->report, stderr);
    }
    ct_run_free(run);
    ct_engine_free(engine);
    CHECK(heap->live == 0);
    return succeeded;
}

static void test_a_huge_render_is_given_back(void) {
    const char *source = "{% set text = 'a' * size %}{{ text }}{{ text }}";
    Heap heap = {0};
    ct_engine *engine = ct_engine_new(&(ct_allocator){resize, &heap});
    ct_run *run = ct_run_new(engine);
    ct_template *compiled = ct_compile(run, "huge", source, strlen(source), NULL);
    for (int round = 0; round < 2; round++) {
        ct_value data = ct_map(run), small = ct_map(run);
        ct_set(run, data, "size", ct_integer(50 << 20));
        ct_set(run, small, "size", ct_integer(1));
        CHECK(ct_render(run, compiled, data) && ct_output(run, CT_TEXT).length == 100 << 20);
        /* A reset gives it back, and so does the next render. */
        if (round == 0)
            ct_run_reset(run);
        else
            CHECK(ct_render(run, compiled, small));
        CHECK(heap.bytes < 40 << 20);
    }
    ct_template_release(compiled);
    ct_run_free(run);
    ct_engine_free(engine);
}

static const char grammar_request[] =
    "{\"tools\": [{\"name\": \"f\", \"parameters\": {\"properties\": {\"a\": {\"maximum\": 2.5}, "
    "\"b\": {\"type\": \"string\", \"pattern\": \"^[a-c]{300}|d\"}, \"c\": {\"enum\": [{\"é\": "
    "[1]}]}}}}], "
    "\"response_format\": {\"type\": \"json_object\"}, \"reply_format\": {\"reasoning\": "
    "{\"open\": "
    "\"<r>\", \"close\": \"</r>\"}, \"calls\": {\"call\": \"{name}({arguments})\", \"argument\": "
    "\"{key}={value}\", \"quotes\": [\"'\"]}}}";

/* Whether both kinds of grammar could be made within a limit on memory. */
static bool make_grammars(ct_engine *engine, const ct_chat *chat, ct_value request,
                          const char *name, uint64_t memory) {
    ct_run *run = ct_run_new(engine);
    ct_value syntax = ct_cstring(run, name), messages = ct_list(run);
    ct_value settings = CT_RECORD_OF(run, "syntax", syntax), tools = ct_get(run, request, "tools");
    ct_allocate(run, 32 << 10);
    ct_run_limits(run)->memory = memory;
    bool succeeded = !ct_failed(ct_chat_grammar(run, chat, messages, request, syntax)) &&
                     !ct_failed(ct_command_grammar(run, tools, settings));
    if (!succeeded && !CHECK(ct_last_error(run)->kind == CT_ERROR_LIMIT))
        fputs(ct_last_error(run)->report, stderr);
    ct_run_free(run);
    return succeeded;
}

static void test_grammars_run_out_of_memory_anywhere(void) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *keeper = ct_run_new(engine);
    ct_value request =
        ct_parse_json(keeper, "request", grammar_request, sizeof grammar_request - 1);
    ct_chat *chat = ct_chat_new(keeper, "model",
                                CT_RECORD_OF(keeper, "chat_template", ct_cstring(keeper, "Go.")));
    static const char *const syntaxes[] = {"lark", "gbnf"};
    for (size_t i = 0; i < 2 && CHECK(make_grammars(engine, chat, request, syntaxes[i], 1 << 30));
         i++)
        for (uint64_t memory = 0; !make_grammars(engine, chat, request, syntaxes[i], memory);)
            memory += 104;
    ct_chat_free(chat);
    ct_run_free(keeper);
    ct_engine_free(engine);
}

int main(void) {
    enum {
        FIRST_CHUNK = 32 << 10,
        PLENTY = 1 << 30
    };
    Heap whole = {0};
    CHECK(attempt(&whole, 0, PLENTY, CT_ERROR_MEMORY));
    /* The filler moves the place where the arena next asks the heap. */
    for (size_t filler = 0; filler < FIRST_CHUNK; filler += 1000)
        for (long failing = 1; failing <= whole.calls + 2; failing++)
            attempt(&(Heap){.failing = failing}, filler, PLENTY, CT_ERROR_MEMORY);
    int refusals = 0;
    for (uint64_t memory = 0; memory < 4 * FIRST_CHUNK; memory += 56)
        refusals += !attempt(&(Heap){0}, FIRST_CHUNK, memory, CT_ERROR_LIMIT);
    CHECK(refusals > 100);
    test_a_huge_render_is_given_back();
    test_grammars_run_out_of_memory_anywhere();
    return report();
}
