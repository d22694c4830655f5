/* Runs one case of tests/cases with libcantrip alone, for a system that has no host. It reads the
 * case as JSON from standard input, and prints what `cantrip render --json` would. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cantrip_agent.h"

typedef struct Case {
    ct_run *keeper, *run;
    ct_value fields;
} Case;

static ct_value field(const Case *test, const char *name) {
    return ct_get(test->keeper, test->fields, name);
}

static bool is_set(const Case *test, const char *name) {
    return ct_truth(test->keeper, field(test, name));
}

static bool load(ct_run *run, void *data, const char *name, ct_source *source) {
    ct_value text = ct_get(run, field(data, "files"), name);
    source->text = ct_text_of(text);
    source->label = ct_to_cstring(run, ct_format(run, "src/%s", name));
    return ct_type_of(text) == CT_STRING;
}

static ct_options options_of(const Case *test) {
    return (ct_options){.dialect = (ct_dialect)field(test, "dialect").as.integer,
                        .stage = is_set(test, "output") ? CT_OUTPUT : CT_PROMPT,
                        .strict = is_set(test, "strict"),
                        .trim_blocks = is_set(test, "trim-blocks"),
                        .lstrip_blocks = is_set(test, "lstrip-blocks"),
                        .keep_trailing_newline = is_set(test, "keep-trailing-newline"),
                        .autoescape = is_set(test, "autoescape")};
}

/* The template goes through a bundle, so that the format is tested too. But a bundle has no source
 * for errors to quote. */
static bool render(const Case *test) {
    ct_options options = options_of(test);
    const ct_template *compiled = ct_get_template(test->run, "case", &options);
    if (is_set(test, "error"))
        return compiled && ct_render(test->run, compiled, field(test, "data"));
    ct_text bytes = compiled ? ct_bundle_pack(test->keeper, (const char *[]){"case"}, &compiled, 1)
                             : (ct_text){0};
    ct_bundle *bundle =
        bytes.bytes ? ct_bundle_open_bytes(test->run, "bundle", bytes.bytes, bytes.length) : NULL;
    compiled = bundle ? ct_bundle_load(test->run, bundle, "case") : NULL;
    return compiled && ct_render(test->run, compiled, field(test, "data"));
}

static bool reply(const Case *test) {
    ct_text text = ct_text_of(field(test, "reply"));
    ct_reply_begin(test->run, NULL);
    ct_reply_feed(test->run, text.bytes, text.length);
    return ct_reply_end(test->run, false);
}

static void print_result(ct_run *run) {
    static const char *const views[] = {"text", "history", "display"};
    ct_value result = ct_map(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_set(run, result, views[view], ct_string(run, text.bytes, text.length));
    }
    ct_set(run, result, "events", ct_events(run));
    ct_set(run, result, "state", ct_state_after(run));
    puts(ct_to_cstring(run, ct_to_json(run, result)));
}

int main(void) {
    static char input[1 << 22];
    ct_engine *engine = ct_engine_new(NULL);
    Case test = {.keeper = ct_run_new(engine), .run = ct_run_new(engine)};
    test.fields = ct_parse_json(test.keeper, "case", input, fread(input, 1, sizeof input, stdin));
    ct_set_loader(engine, &(ct_loader){.load = load, .data = &test});
    ct_set_now(test.run, field(&test, "now").as.integer);
    ct_run_setup(test.run)->state = field(&test, "state");
    if (ct_type_of(field(&test, "reply")) == CT_STRING ? reply(&test) : render(&test))
        return print_result(test.run), 0;
    return fputs(ct_last_error(test.run)->report, stderr), 1;
}
