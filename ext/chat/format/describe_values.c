/* Describing how a template writes the values of arguments that are not one JSON object. */
#include "ext/chat/format/describe.h"
#include "runtime/text.h"

/* What the template wrote for one sample. Both are undefined if it cannot be found. */
typedef struct Written {
    ct_value text;
    ct_value word; /* what filled the pattern's {word} */
} Written;

/* Finds a sample by the pattern of an argument. It stands where probes otherwise have a number. */
static Written find_sample(Prober *prober, ct_value pattern, Sample sample) {
    ct_value answer = ct_probe_answer(prober, WITH_CALL | bits_of_sample(sample));
    ct_value key = ct_probe_key(PROBE_NUMBER_POSITION);
    ct_value rest = text_before(text_after(answer, ct_probe_value(PROBE_NUMBER_POSITION - 1)),
                                ct_probe_key(PROBE_NUMBER_POSITION + 1));
    ct_value head = text_before(pattern, ct_hole(HOLE_VALUE));
    ct_value closer = ct_replace_text(prober->run, text_after(pattern, ct_hole(HOLE_VALUE)),
                                      ct_hole(HOLE_KEY), key);
    const char *key_start = find_text(rest, key);
    for (const char *at = rest.as.bytes; key_start && at <= key_start; at++) {
        Scan scan = {.at = at, .end = end_of(rest), .is_last = true, .key = key};
        if (ct_match(&scan, head) != MATCH_YES)
            continue;
        /* All that follows the number, up to the next key, follows each sample too. */
        ct_value usual =
            text_after(ct_probe_answer(prober, WITH_CALL), ct_probe_value(PROBE_NUMBER_POSITION));
        ct_value value = from(rest, scan.at);
        ct_value text =
            ct_without_suffix(value, text_before(usual, ct_probe_key(PROBE_NUMBER_POSITION + 1)));
        if (size_of(text) == size_of(value))
            text = text_before(value, closer);
        return (Written){trimmed(text), scan.word};
    }
    return (Written){0};
}

static ct_value with_sample_holes(ct_run *run, ct_value text) {
    text = ct_replace_text(run, text, SAMPLE_KEY, ct_hole(HOLE_KEY));
    text = ct_replace_text(run, text, SAMPLE_SECOND_KEY, ct_hole(HOLE_KEY));
    return ct_spell_holes(run, ct_replace_text(run, text, SAMPLE_ITEM, ct_hole(HOLE_VALUE)));
}

/* What the template does to a string that holds markup. */
static void describe_strings(Prober *prober, ct_value calls) {
    ct_value answer = ct_probe_answer(prober, WITH_CALL | bits_of_sample(SAMPLE_MARKUP));
    if (find_text(answer, LITERAL("<![CDATA[zqitem")))
        ct_set(prober->run, calls, "cdata", ct_boolean(true));
    if (find_text(answer, LITERAL("zqitem&lt;")))
        ct_set(prober->run, calls, "entities", ct_boolean(true));
}

/* A template may put bare quotes around an argument, and yet leave a list to Python's `str`. */
static void describe_inner_escapes(Prober *prober, ct_value calls) {
    ct_run *run = prober->run;
    ct_items quotes = ct_items_at(run, calls, "quotes");
    if (quotes.count == 0 || ct_truth(run, ct_get(run, calls, "escapes")))
        return;
    ct_value answer = ct_probe_answer(prober, WITH_CALL | bits_of_sample(SAMPLE_LISTED_BACKSLASH));
    if (find_text(answer, JOIN(run, quotes.values[0], LITERAL("zqitem\\\\"))))
        ct_set(run, calls, "inner_escapes", ct_boolean(true));
}

void ct_describe_values(Prober *prober, ct_value calls) {
    static const char *const names[] = {
        [SAMPLE_INTEGER] = "integer", [SAMPLE_FRACTION] = "number", [SAMPLE_TRUE] = "true",
        [SAMPLE_FALSE] = "false",     [SAMPLE_NULL] = "null",       [SAMPLE_LIST] = "array",
        [SAMPLE_MAPPING] = "object"};
    ct_run *run = prober->run;
    ct_value pattern = ct_read_holes(run, ct_string_at(run, calls, "argument"));
    ct_value values = ct_map(run), words = ct_map(run);
    bool has_word = find_text(pattern, ct_hole(HOLE_WORD));
    for (Sample sample = SAMPLE_INTEGER; sample < COUNT_OF(names); sample++) {
        bool is_digits = sample == SAMPLE_INTEGER || sample == SAMPLE_FRACTION;
        if (is_digits && !has_word)
            continue;
        Written written = find_sample(prober, pattern, sample);
        if (is_string(written.text) && !is_digits)
            ct_set(run, values, names[sample], with_sample_holes(run, written.text));
        if (is_string(written.word))
            ct_set(run, words, names[sample], written.word);
    }
    ct_set(run, calls, "values", values);
    if (has_word)
        ct_set(run, calls, "words", words);
    describe_strings(prober, calls);
    describe_inner_escapes(prober, calls);
}
