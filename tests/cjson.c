/* cJSON trees as data, as an intrinsic's result, and made from values. */
#include <cJSON.h>
#include <stdlib.h>

#include "cantrip_agent.h"
#include "cantrip_cjson.h"
#include "cantrip_values.h"
#include "check.h"

static bool render(ct_run *run, const char *source, ct_value data) {
    ct_template *compiled = ct_compile(run, "test", source, strlen(source), NULL);
    bool rendered = compiled && ct_render(run, compiled, data);
    ct_template_release(compiled);
    return rendered;
}

static bool renders(ct_run *run, const char *source, const cJSON *tree, const char *expected) {
    if (!render(run, source, ct_from_cjson(run, tree)))
        fputs(ct_last_error(run)->report, stderr);
    return text_is(ct_output(run, CT_TEXT), expected);
}

static bool prints_as(cJSON *tree, const char *expected) {
    char *text = cJSON_PrintUnformatted(tree);
    bool same = text && text_is(ct_ctext(text), expected);
    free(text);
    cJSON_Delete(tree);
    return same;
}

static ct_value parse(ct_run *run, const char *json) {
    return ct_parse_json(run, "test", json, strlen(json));
}

/* Cantrip's own reader of JSON is the oracle, for containers on both sides of the cached size. */
static void test_same_as_json_text(ct_run *run, int size) {
    static const char *const sources[] = {
        "{{ list }} {{ map }} {{ map | tojson(indent=1) }} {{ list | tojson }}",
        "{% for x in list %}{{ loop.index }}/{{ loop.length }}{{ x.name }}{{ x.tags }}{% endfor %}",
        "{% for k, v in map.items() %}{{ k }}={{ v }}{{ map[k] }}{% endfor %}{{ map | length }}",
        "{% for i in range(list | length) %}{{ list[i].n }}{{ list[-i - 1].half }}{% endfor %}",
        "{{ list[1:] }}{{ list[::-2] }}{{ list[99] is defined }}{{ list | last }}{{ not list }}",
        "{{ 'k1' in map }}{{ 'k' in map }}{{ 1 in map }}",
        "{{ map.zzz is defined }}{{ map.get('k35') }}",
        "{{ list | selectattr('even') | map(attribute='n') | sum }}{{ map | dictsort }}",
        "{{ list == list[:] }}{{ map == dict(map) }}{{ list + [1] }}{{ map is mapping }}",
        "{% do list.append(1) %}{% do map.update(k0=none) %}{{ list }}{{ map }}",
        "{% for x in list %}{% do x.tags.append(2) %}{% endfor %}{{ list }}",
    };
    cJSON *tree = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(tree, "list"), *map = cJSON_AddObjectToObject(tree, "map");
    for (int i = 0; i < size; i++) {
        cJSON *item = cJSON_Parse("{\"name\": \"é\\\"<\", \"tags\": [null, {}]}");
        cJSON_AddNumberToObject(item, "n", i);
        cJSON_AddNumberToObject(item, "half", i + 0.5);
        cJSON_AddBoolToObject(item, "even", i % 2 == 0);
        cJSON_AddItemToArray(list, item);
        cJSON_AddNumberToObject(map, ct_to_cstring(run, ct_format(run, "k%d", i)), -i);
    }
    char *json = cJSON_PrintUnformatted(tree);
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        CHECK(render(run, sources[i], parse(run, json)));
        char *expected = strdup(ct_output(run, CT_TEXT).bytes);
        CHECK(renders(run, sources[i], tree, expected));
        free(expected);
    }
    CHECK(prints_as(ct_to_cjson(run, ct_from_cjson(run, tree)), json));
    CHECK(prints_as(tree, json)); /* so no render has changed it */
    free(json);
}

static void test_in_place(ct_run *run) {
    cJSON *tree = cJSON_Parse("{\"a\": \"one\", \"A\": 1.0, \"a\": 2, \"far\": 1e300}");
    ct_value data = ct_from_cjson(run, tree);
    CHECK(ct_text_of(ct_get(run, data, "a")).bytes == tree->child->valuestring);
    CHECK(ct_length(run, data) == 3);
    cJSON_AddRawToObject(tree, "raw", "[1.0, 123456789012345678901234567890, \"\\u0000\"]");
    cJSON_AddItemReferenceToObject(tree, "same", tree->child);
    CHECK(renders(run, "{{ a }} {{ A }} {{ far }} {{ raw }} {{ same }}", tree,
                  "one 1 1e+300 [1.0,123456789012345678901234567890,\"\\u0000\"] one"));
    cJSON_AddStringToObject(tree, "bad", "\xff");
    CHECK(renders(run, "{{ a }}", tree, "one"));
    CHECK(!render(run, "{{ bad }}", data) && error_holds(run, "not valid UTF-8"));
    cJSON_Delete(tree);
    ct_from_cjson(run, cJSON_Parse("{"));
    CHECK(ct_has_failed(run) && error_holds(run, "the cJSON tree is NULL"));
    ct_run_reset(run);
}

/* Steps count the work, so a limit on them shows that indexing is linear. */
static void test_long_containers(ct_run *run) {
    cJSON *tree = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(tree, "list");
    for (int i = 0; i < 20000; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(1));
    const char *source = "{% for i in range(list | length) if list[i] > 1 %}{{ i }}{% endfor %}";
    uint64_t steps = ct_run_limits(run)->steps;
    ct_run_limits(run)->steps = 2000000;
    CHECK(renders(run, source, tree, ""));
    /* Nothing is remembered from one render to the next. */
    cJSON_SetNumberValue(cJSON_GetArrayItem(list, 500), 2);
    CHECK(renders(run, source, tree, "500"));
    ct_run_limits(run)->steps = steps;
    cJSON_Delete(tree);
}

static ct_value look_up(ct_run *run, const ct_value *args) {
    cJSON *order = cJSON_CreateObject();
    cJSON_AddItemToObject(order, "id", ct_to_cjson(run, args[0]));
    cJSON_AddStringToObject(order, "status", "open");
    return ct_adopt_cjson(run, order);
}

static void test_conversions(ct_run *run) {
    CHECK(render(run, "{% for n in [1, 2] %}{{ look_up(n).values() | join(' ') }};{% endfor %}",
                 ct_undefined()));
    CHECK(text_is(ct_output(run, CT_TEXT), "1 open;2 open;"));
    CHECK(render(run, "{{ look_up({1: (2, 3), none: 0.5}).id }}", ct_undefined()));
    CHECK(text_is(ct_output(run, CT_TEXT), "{\"1\":[2,3],\"null\":0.5}"));
    CHECK(!render(run, "{{ look_up([look_up]) }}", ct_undefined()) &&
          error_holds(run, "has no form in JSON"));
    CHECK(!render(run, "{% set a = [] %}{% do a.append(a) %}{{ look_up(a) }}", ct_undefined()) &&
          error_holds(run, "nesting"));

    const char *integers = "[999999999999999,9007199254740993,-123456789012345678901234567890]";
    CHECK(prints_as(ct_to_cjson(run, parse(run, integers)), integers));
    CHECK(!ct_to_cjson(run, parse(run, "{\"a\": [1, \"x\\u0000\"]}")) && error_holds(run, "NUL"));
    ct_run_reset(run);

    const char *reply = "command=|<|order(count=2)|>|";
    CHECK(ct_reply_begin(run, NULL) && ct_reply_feed(run, reply, strlen(reply)) &&
          ct_reply_end(run, false));
    cJSON *events = ct_to_cjson(run, ct_events(run));
    CHECK(events && prints_as(cJSON_DetachItemFromObject(events->child, "args"), "{\"count\":2}"));
    cJSON_Delete(events);
}

int main(void) {
    static const ct_intrinsic row = {
        .kind = CT_FUNCTION, .name = "look_up", .parameters = "id", .function = look_up};
    static const int sizes[] = {0, 1, 31, 32, 33, 34, 100};
    ct_engine *engine = ct_engine_new(NULL);
    ct_define(engine, &row, 1);
    ct_run *run = ct_run_new(engine);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        test_same_as_json_text(run, sizes[i]);
    test_in_place(run);
    test_long_containers(run);
    test_conversions(run);
    ct_run_free(run);
    ct_engine_free(engine);
    return report();
}
