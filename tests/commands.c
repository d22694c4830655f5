/* Properties of the command reader: what is written sloppily reads back, for any split, and broken
 * commands take linear time. */
#include <stdlib.h>
#include <time.h>

#include "cantrip_agent.h"
#include "check.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(writer, ...)                         \
    ((const char *[]){__VA_ARGS__})[random_below( \
        &(writer)->seed, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

typedef struct Writer {
    ct_run *run;
    uint64_t seed;
    size_t length;
    char text[1 << 16];
} Writer;

static void put(Writer *writer, const char *text) {
    writer->length = (size_t)(stpcpy(writer->text + writer->length, text) - writer->text);
}

static ct_value write_escaped_string(Writer *writer) {
    char text[128] = "", *end = text;
    for (uint32_t i = random_below(&writer->seed, 7); i > 0; i--)
        end = stpcpy(end, PICK(writer, "\"", "'", "\\", "\n", ")|>|", "command=|<|u(", "｜>",
                               ", k=", "]}", "“", "文", "n", " "));
    ct_value string = ct_cstring(writer->run, text);
    put(writer, ct_to_cstring(writer->run, ct_to_json(writer->run, string)));
    return string;
}

/* Its inner quotes pair up, and are not escaped. */
static ct_value write_sloppy_string(Writer *writer) {
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"},           {"“", "”"},
                                            {"‘", "’"},   {"\"\"\"", "\"\"\""}, {"'''", "'''"}};
    const char *const *pair = quotes[random_below(&writer->seed, COUNT_OF(quotes))];
    put(writer, pair[0]);
    size_t start = writer->length;
    for (uint32_t i = random_below(&writer->seed, 5); i > 0; i--)
        put(writer, PICK(writer, "按\"确定\"键", "a 'b' c", "说“好”了", "one\ntwo", ":)", "x, y",
                         "[", "|>|"));
    ct_value string = ct_string(writer->run, writer->text + start, writer->length - start);
    put(writer, pair[1]);
    return string;
}

static ct_value write_scalar(Writer *writer) {
    static const char *const spellings[][2] = {{"12", "12"},
                                               {"-3.5", "-3.5"},
                                               {"True", "true"},
                                               {"false", "false"},
                                               {"None", "null"},
                                               {"null", "null"},
                                               {"007", "\"007\""},
                                               {"北京 朝阳", "\"北京 朝阳\""},
                                               {"(1+2)*3", "\"(1+2)*3\""},
                                               {"it's", "\"it's\""}};
    const char *const *pair = spellings[random_below(&writer->seed, COUNT_OF(spellings))];
    put(writer, pair[0]);
    return ct_parse_json(writer->run, "scalar", pair[1], strlen(pair[1]));
}

static ct_value write_value(Writer *writer, int depth);

static ct_value write_members(Writer *writer, int depth, bool has_keys) {
    static const char *const keys[] = {"a", "名字", "x-y", "k_2"};
    ct_value members = has_keys ? ct_map(writer->run) : ct_list(writer->run);
    const char *quote = PICK(writer, "", "", "\"", "'"),
               *sign = PICK(writer, "=", " = ", "＝", ": ", "：");
    uint32_t count = random_below(&writer->seed, COUNT_OF(keys) + 1);
    put(writer, PICK(writer, "", " ", "\n  "));
    for (uint32_t i = 0; i < count; i++) {
        if (has_keys) {
            put(writer, quote);
            put(writer, keys[i]);
            put(writer, quote);
            put(writer, sign);
            ct_set(writer->run, members, keys[i], write_value(writer, depth));
        } else {
            ct_append(writer->run, members, write_value(writer, depth));
        }
        put(writer, i + 1 < count ? PICK(writer, ",", ", ", "，", "\n", " ,\r\n\t")
                                  : PICK(writer, "", ",", "\n"));
    }
    return members;
}

static ct_value write_value(Writer *writer, int depth) {
    uint32_t kind = random_below(&writer->seed, depth < 3 ? 5 : 3);
    if (kind < 3)
        return (kind == 0   ? write_escaped_string
                : kind == 1 ? write_sloppy_string
                            : write_scalar)(writer);
    put(writer, kind == 3 ? PICK(writer, "[", "［") : PICK(writer, "{", "｛"));
    ct_value members = write_members(writer, depth + 1, kind == 4);
    put(writer, kind == 3 ? PICK(writer, "]", "］") : PICK(writer, "}", "｝"));
    return members;
}

static ct_value write_command(Writer *writer) {
    writer->length = 0;
    put(writer, PICK(writer, "<command=|<|", "<command = |<| ", "<|<|", "<command=<|",
                     "<command＝｜<｜\n"));
    put(writer, PICK(writer, "t(", "t (", "t（"));
    ct_value args = write_members(writer, 0, true);
    put(writer, PICK(writer, ")|>|.", ") |>|.", "）｜>｜.", ")\n|>."));
    return args;
}

static bool reply(ct_run *run, const char *text, size_t length, size_t piece) {
    bool fed = ct_reply_begin(run, NULL);
    for (size_t at = 0; fed && at < length; at += piece)
        fed = ct_reply_feed(run, text + at, piece < length - at ? piece : length - at);
    return ct_reply_end(run, false) && fed;
}

/* The events and the text, as a string that belongs to `keeper`. */
static const char *outcome(ct_run *run, ct_run *keeper, const Writer *writer, size_t piece) {
    ct_run_reset(run);
    CHECK(reply(run, writer->text, writer->length, piece));
    return ct_to_cstring(keeper, ct_format(keeper, "%s%s",
                                           ct_to_cstring(run, ct_to_json(run, ct_events(run))),
                                           ct_output(run, CT_TEXT).bytes));
}

static void check_same(const char *actual, const char *expected, const Writer *writer) {
    if (!CHECK(text_is((ct_text){actual, strlen(actual)}, expected)))
        fprintf(stderr, "for %s\n", writer->text);
}

static void test_reading_back(ct_run *run, Writer *writer) {
    ct_run *keeper = writer->run;
    for (int i = 0; i < 3000 && checks_failed < 5; i++) {
        ct_run_reset(keeper);
        const char *args = ct_to_cstring(keeper, ct_to_json(keeper, write_command(writer)));
        ct_value expected =
            ct_format(keeper, "[{\"type\":\"command\",\"name\":\"t\",\"args\":%s}]<.", args);
        check_same(outcome(run, keeper, writer, SIZE_MAX / 2), ct_to_cstring(keeper, expected),
                   writer);
        check_same(outcome(run, keeper, writer, 1 + (size_t)i % 7), ct_to_cstring(keeper, expected),
                   writer);
    }
}

static void test_splits_agree(ct_run *run, Writer *writer) {
    for (int i = 0; i < 5000 && checks_failed < 5; i++) {
        ct_run_reset(writer->run);
        writer->length = 0;
        for (int part = 0; part < 14; part++)
            put(writer, PICK(writer, "|<|t(", "|<|t(a=", "command", "=", "|", "｜", "<", ">", "|>|",
                             ")|>|", "\"", "\"\"\"", "'", "“", "\\", "(", ")", "[", "]", "{", "}",
                             ",", ":", " ", "\n", "k", "1", "b="));
        const char *whole = outcome(run, writer->run, writer, SIZE_MAX / 2);
        check_same(outcome(run, writer->run, writer, 1), whole, writer);
    }
}

static double seconds_for(ct_run *run, const char *const shape[3], size_t count) {
    char *text = malloc(strlen(shape[0]) + strlen(shape[1]) * count + strlen(shape[2]) + 1),
         *end = stpcpy(text, shape[0]);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, shape[1]);
    end = stpcpy(end, shape[2]);
    ct_run_reset(run);
    clock_t start = clock();
    CHECK(reply(run, text, (size_t)(end - text), 3));
    clock_t stop = clock();
    free(text);
    return (double)(stop - start) / CLOCKS_PER_SEC;
}

static void test_linear_time(ct_run *run) {
    /* A start, what repeats, and an end. */
    static const char *const shapes[][3] = {
        {"", "|<|a(", ""},
        {"", "|<|a(b=\"", ""},
        {"", "|<|a() ", ""},
        {"", "|<|a(b=\"<|\"x\")|>| \"", ""},
        {"|<|", "a", " x"},
        {"|<|a", " ", "x"},
        {"command", " ", "x"},
        {"command=", "\n", "x"},
        {"|<|a(b=", "(", ")|>|"},
        {"|<|a(b=", "[", ")|>|"},
        {"|<|a(b=1", ")", "x|>|"},
        {"|<|a(b=x", ", y", ")|>|"},
        {"|<|a(b=x", " ", "y)|>|"},
        {"|<|a(b=x", ";", ")|>|"},
        {"|<|a(b=\"", "|>|", ""},
        {"|<|a(b=\"", "\" x ", ")|>|"},
        {"|<|a(b=\"\"\"", "\"", ")|>|"},
        {"|<|a(=", "a1", "|>|"},
        {"|<|a(=", "(", "|>|"},
        {"|<|a(=", "( ", "|>|"},
        {"|<|a(b=[", "1,", "])|>|"},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        double small = seconds_for(run, shapes[i], 10000),
               large = seconds_for(run, shapes[i], 100000);
        if (!CHECK(large < 30 * small + 0.05))
            fprintf(stderr, "%s%s…: %g s, then %g s\n", shapes[i][0], shapes[i][1], small, large);
    }
}

int main(void) {
    static Writer writer = {.seed = 2026};
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = ct_run_new(engine);
    writer.run = ct_run_new(engine);
    test_reading_back(run, &writer);
    test_splits_agree(run, &writer);
    test_linear_time(run);
    ct_run_free(writer.run);
    ct_run_free(run);
    ct_engine_free(engine);
    return report();
}
