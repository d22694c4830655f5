/* A host that holds its data in cJSON, and has a filter and a function of its own. Build it with:
 *
 *     cc embed.c $(pkg-config --cflags --libs cantrip-cjson) -o embed
 */
#include <stdio.h>
#include <string.h>

#include <cJSON.h>
#include <cantrip_cjson.h>

/* `args` has one value for each parameter of the row below. */
static ct_value mask(ct_run *run, const ct_value *args) {
    if (ct_type_of(args[1]) != CT_INTEGER)
        return ct_fail(run, "mask: shown must be an integer, not %s", ct_type_name(args[1]));
    ct_value text = ct_to_string(run, args[0]);
    int64_t length = ct_length(run, text);
    for (int64_t i = 0; i < length; i++) {
        if (length - i > args[1].as.integer)
            ct_write(run, "*", 1);
        else
            ct_write_value(run, ct_item(run, text, ct_integer(i)));
    }
    return ct_written();
}

/* A real host would ask its database. The run deletes the tree when it is done with it. */
static ct_value orders_of(ct_run *run, const ct_value *args) {
    return ct_adopt_cjson(run, cJSON_Parse("[{\"id\": 1041}, {\"id\": 1077}]"));
}

static const ct_intrinsic rows[] = {
    {.kind = CT_FILTER,
     .name = "mask",
     .parameters = "text, shown=4",
     .function = mask,
     .summary = "Hides all but the last characters."},
    {.kind = CT_FUNCTION,
     .name = "orders_of",
     .parameters = "phone",
     .function = orders_of,
     .summary = "A caller's open orders."},
};

static bool greet(ct_run *run) {
    const char *source =
        "Caller {{ phone | mask }} has {{ orders_of(phone) | length }} open orders.\n";
    ct_template *greeting = ct_compile(run, "greeting", source, strlen(source), NULL);
    if (!greeting)
        return false;

    /* The template reads the tree in place. If parsing failed, so does the render. */
    cJSON *caller = cJSON_Parse("{\"phone\": \"5550100123\"}");
    bool rendered = ct_render(run, greeting, ct_from_cjson(run, caller));
    fputs(ct_output(run, CT_TEXT).bytes, stdout);
    cJSON_Delete(caller);
    ct_template_release(greeting);
    return rendered;
}

int main(void) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = engine && ct_define(engine, rows, 2) ? ct_run_new(engine) : NULL;
    bool succeeded = run && greet(run);
    if (!succeeded)
        fputs(run ? ct_last_error(run)->report : "out of memory\n", stderr);
    ct_run_free(run);
    ct_engine_free(engine);
    return !succeeded;
}
