/* Any output of a model reads the same whole and streamed. The first byte chooses the template from
 * tests/formats, and the second the manner. */
#include <glob.h>

#include "tests/fuzz/fuzz.h"

static const char request[] = "{\"messages\": [{\"role\": \"user\", \"content\": \"?\"}], "
                              "\"tools\": [{\"name\": \"f\", \"parameters\": "
                              "{\"properties\": {\"s\": {\"type\": \"string\"}, \"n\": {\"type\": "
                              "[\"integer\", \"string\"]}, \"l\": {\"type\": \"array\"}}}}]}";

static ct_parser *parser_for(uint8_t choice) {
    static ct_parser *parsers[64];
    static size_t count;
    glob_t found;
    if (count == 0 && glob(FORMATS "/*.jinja", 0, NULL, &found) == 0 &&
        glob(FORMATS "/unusual/*.jinja", GLOB_APPEND, NULL, &found) == 0) {
        ct_run *run = fuzz_run();
        for (; count < found.gl_pathc; count++) {
            ct_chat *chat =
                ct_chat_new(run, "model", ct_read_chat_config(run, found.gl_pathv[count]));
            parsers[count] =
                chat ? ct_parser_new(run, chat,
                                     ct_parse_json(run, "request", request, sizeof request - 1),
                                     ct_undefined())
                     : NULL;
            require(parsers[count], "each format has a parser");
            ct_chat_free(chat);
        }
        ct_run_free(run);
        globfree(&found);
    }
    require(count > 0, "there are formats");
    return parsers[choice % count];
}

/* Adds the content of new deltas to a list. */
static void take_deltas(ct_run *run, ct_parser *parser, ct_value content) {
    ct_items deltas = ct_items_of(run, ct_parser_deltas(run, parser));
    for (size_t i = 0; i < deltas.count; i++) {
        ct_text json = ct_text_of(ct_to_json(run, deltas.values[i]));
        require(!ct_failed(ct_string(run, json.bytes, json.length)), "no delta splits a character");
        if (ct_type_of(ct_get(run, deltas.values[i], "content")) == CT_STRING)
            ct_append(run, content, ct_get(run, deltas.values[i], "content"));
    }
}

static void check_message(ct_run *run, ct_value message, ct_value content) {
    ct_value calls = ct_get(run, message, "tool_calls"), errors = ct_get(run, message, "errors");
    ct_value whole = ct_get(run, message, "content");
    require(ct_length(run, content) ? ct_equal(run, whole, ct_join(run, content, ""))
                                    : ct_type_of(whole) == CT_NONE,
            "the deltas join to the content");
    for (int64_t i = 0; ct_is_list(calls) && i < ct_length(run, calls); i++) {
        ct_text json = ct_text_of(
            ct_get(run, ct_get(run, ct_item(run, calls, ct_integer(i)), "function"), "arguments"));
        require(ct_is_mapping(ct_parse_json(run, "arguments", json.bytes, json.length)) ||
                    ct_last_error(run)->kind == CT_ERROR_LIMIT,
                "a call's arguments are a JSON object");
    }
    /* Only a stream has announced a call that then turns out malformed. */
    for (int64_t i = 0; ct_is_list(errors) && i < ct_length(run, errors); i++)
        ct_set(run, ct_item(run, errors, ct_integer(i)), "index", ct_none());
}

/* How an output is given to the parser. */
typedef struct Manner {
    size_t piece;
    bool has_tokens; /* all from a `<` to its `>` is a token, unless a `#` stands before it */
    bool is_truncated;
} Manner;

static size_t size_of_token(ct_text output, size_t at) {
    if (output.bytes[at] != '<' || (at > 0 && output.bytes[at - 1] == '#'))
        return 0;
    const char *end = memchr(output.bytes + at, '>', output.length - at);
    return end ? (size_t)(end + 1 - output.bytes) - at : 0;
}

/* Feeds what comes next, and gives its size. */
static size_t feed(ct_run *run, ct_parser *parser, ct_text output, size_t at, Manner manner) {
    size_t token = manner.has_tokens ? size_of_token(output, at) : 0, size = token ? token : 1;
    while (!token && size < manner.piece && at + size < output.length &&
           !(manner.has_tokens && size_of_token(output, at + size)))
        size++;
    require(manner.has_tokens
                ? ct_parser_feed_segment(run, parser, output.bytes + at, size, token > 0)
                : ct_parser_feed(run, parser, output.bytes + at, size),
            "any text can be fed");
    return size;
}

static ct_value read_output(ct_run *run, ct_parser *parser, ct_text output, Manner manner) {
    ct_value content = ct_list(run);
    ct_run_limits(run)->memory = 1 << 28;
    ct_parser_restart(parser);
    for (size_t at = 0; at < output.length;) {
        at += feed(run, parser, output, at, manner);
        take_deltas(run, parser, content);
    }
    if (!(manner.is_truncated ? ct_parser_end_truncated : ct_parser_end)(run, parser))
        return ct_none();
    take_deltas(run, parser, content);
    ct_value message = ct_parser_message(run, parser);
    check_message(run, message, content);
    return ct_to_json(run, message);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2)
        return 0;
    ct_text output = {(const char *)bytes + 2, size - 2};
    ct_parser *parser = parser_for(bytes[0]);
    ct_run *run = fuzz_run();
    Manner manner = {size, bytes[1] & 0x80, bytes[1] & 0x40};
    ct_value whole = read_output(run, parser, output, manner);
    manner.piece = bytes[1] % 9 + 1U;
    ct_value split = read_output(run, parser, output, manner);
    if (!ct_equal(run, whole, split)) {
        fprintf(stderr, "%s\n%s\n", ct_to_cstring(run, whole), ct_to_cstring(run, split));
        require(false, "the split makes no difference");
    }
    ct_run_free(run);
    return 0;
}
