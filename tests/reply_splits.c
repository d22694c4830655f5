/* A reply gives the same result for every split, and what is streamed adds up to its display. */
#include "cantrip_agent.h"
#include "tests/check.h"

enum {
    REPLIES = 4000,
    LONGEST = 1 << 12
};

static const char *const pieces[] = {
    "text ",
    "中文😀",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "`",
    "``",
    "```",
    "\n```\n",
    "~~~\n",
    "```mermaid\n",
    "<",
    ">",
    "</",
    "|",
    "\"",
    "'",
    "“",
    "\xff",
    "\xe4\xb8",
    "\xef\xbb\xbf",
    "<think>",
    "</think>",
    "<reasoning>",
    "</reasoning>",
    "<answer>",
    "</answer>",
    "<hidden>",
    "</hidden>",
    "<set:task.a>",
    "</set:task.a>",
    "<outbset:task.b>",
    "</outbset:task.b>",
    "<front_show>",
    "</front_show>",
    "<del var=\"a\" />",
    "<del var='b'>",
    "</del>",
    "<goto nodename=“n”>",
    "</goto>",
    "<goto nodename=",
    "<no_escaping>",
    "</no_escaping>",
    "<label_check>",
    "</label_check>",
    "<capture_char name=\"t\">",
    "</capture>",
    "__source_code__begin:",
    "__source_code__end:",
    "--code--",
    "--",
    "_",
    "<take>",
    "</take>",
    "<slow>x</slow>",
    "<raw_output>",
    "command=",
    "command = ",
    "|<|",
    "<|",
    "｜<｜",
    "|>|",
    "notify(message=",
    "f(",
    ")",
    "a=1",
    "command=|<|notify(message=\"hi\")|>|",
    "|<|f(a=[1, {b: 'c'}])|>|",
};

typedef struct Screen {
    char bytes[LONGEST * 4];
    size_t size;
} Screen;

static bool show(void *data, const char *bytes, size_t length) {
    Screen *screen = data;
    if (bytes)
        memcpy(screen->bytes + screen->size, bytes, length);
    screen->size = bytes ? screen->size + length : 0;
    return true;
}

static ct_value echo(ct_run *run, const ct_value *args) {
    ++*(int *)ct_intrinsic_data(run);
    return args[0];
}

static ct_value take(ct_run *run, const ct_value *args) {
    return ct_change(run, CT_APPEND, args[1], "task.taken") ? ct_borrow("", 0, true)
                                                            : ct_bare(CT_FAILED);
}

static int slow_calls;
static const ct_intrinsic rows[] = {
    {.kind = CT_SPELL,
     .name = "slow",
     .parameters = "body",
     .function = echo,
     .data = &slow_calls,
     .traits = CT_IRREVERSIBLE,
     .where = CT_AT_OUTPUT},
    {.kind = CT_SPELL,
     .name = "take",
     .parameters = "body, rest",
     .function = take,
     .traits = CT_NAME_BODY | CT_EXACT_BODY,
     .where = CT_AT_OUTPUT},
};

/* All of the result as JSON. With `longest` 0 the reply is fed whole, and not watched. */
static ct_value process(ct_run *run, ct_text reply, unsigned variant, uint64_t *chance,
                        uint32_t longest) {
    static Screen screen;
    screen.size = 0;
    slow_calls = 0;
    ct_run_reset(run);
    ct_run_setup(run)->state = ct_map(run);
    ct_reply_begin(run, &(ct_reply_options){.thinking = variant == 1,
                                            .show = longest ? show : NULL,
                                            .data = &screen});
    for (size_t at = 0, size; at < reply.length; at += size) {
        size = longest ? 1 + random_below(chance, longest) : reply.length;
        ct_reply_feed(run, reply.bytes + at,
                      size = size < reply.length - at ? size : reply.length - at);
    }
    CHECK(slow_calls == 0);
    if (!CHECK(ct_reply_end(run, variant == 2)))
        fputs(ct_last_error(run)->report, stderr);
    CHECK(!longest ||
          text_is((ct_text){screen.bytes, screen.size}, ct_output(run, CT_DISPLAY).bytes));
    ct_value result = ct_list(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++)
        ct_append(run, result, ct_cstring(run, ct_output(run, (ct_view)view).bytes));
    ct_append(run, result, ct_events(run));
    ct_append(run, result, ct_state_after(run));
    ct_append(run, result, ct_integer(slow_calls));
    return ct_to_json(run, result);
}

/* Only what could still start a tag or `command=` is held back. */
static void test_promptness(ct_run *run) {
    static Screen screen;
    const char *steps[][2] = {{"<answer>Hello <b", "Hello "},
                              {"> and `co", "Hello <b> and `"},
                              {"de` comm", "Hello <b> and `code` "},
                              {"on <slow>x</slow> later", "Hello <b> and `code` common "}};
    ct_run_reset(run);
    ct_run_setup(run)->state = ct_undefined();
    ct_reply_begin(run, &(ct_reply_options){.show = show, .data = &screen});
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        CHECK(ct_reply_feed(run, steps[i][0], strlen(steps[i][0])) &&
              text_is((ct_text){screen.bytes, screen.size}, steps[i][1]));
    slow_calls = 0;
    ct_reply_abandon(run);
    CHECK(slow_calls == 0 && ct_length(run, ct_events(run)) == 0);
}

int main(void) {
    ct_engine *engine = ct_engine_new(NULL);
    CHECK(ct_define(engine, rows, 2));
    ct_run *whole = ct_run_new(engine), *split = ct_run_new(engine);
    ct_set_now(whole, 0);
    ct_set_now(split, 0);
    uint64_t chance = 0x5eed;
    for (int i = 0; i < REPLIES && checks_failed < 5; i++) {
        char reply[LONGEST], *end = reply;
        for (uint32_t count = 1 + random_below(&chance, 16); count > 0; count--)
            end = stpcpy(end, pieces[random_below(&chance, sizeof pieces / sizeof *pieces)]);
        ct_text text = {reply, (size_t)(end - reply)};
        unsigned variant = random_below(&chance, 8);
        const char *expected = ct_to_cstring(whole, process(whole, text, variant, &chance, 0));
        for (uint32_t longest = 1; longest < 40; longest *= 3)
            if (!CHECK(
                    expected &&
                    text_is(ct_text_of(process(split, text, variant, &chance, longest)), expected)))
                fprintf(stderr, "for the reply: %s\n", reply);
    }
    test_promptness(split);
    ct_run_free(whole);
    ct_run_free(split);
    ct_engine_free(engine);
    return report();
}
