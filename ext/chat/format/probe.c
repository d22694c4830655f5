/* Making probes, and rendering them. */
#include "ext/chat/format/describe.h"
#include "runtime/text.h"

enum {
    PROBE_NUMBER = 739548,
    LONGEST_PROBE = 1 << 20 /* bytes of output */
};

ct_value ct_probe_key(int position) {
    static const char keys[PROBE_ARGUMENT_COUNT][7] = {"zqkeya", "zqkeyb", "zqkeyc", "zqkeyd"};
    return make_string(keys[position], 6, STRING_ASCII);
}

ct_value ct_probe_value(int position) {
    static const char values[PROBE_ARGUMENT_COUNT][7] = {"zqvala", "zqvalb", "739548", "zqvald"};
    return make_string(values[position], 6, STRING_ASCII);
}

static ct_value make_tool(ct_run *run, ct_value name, ct_value description) {
    ct_value properties = ct_map(run), required = ct_list(run);
    for (int i = 0; i < PROBE_ARGUMENT_COUNT; i++)
        ct_put(run, properties, ct_probe_key(i),
               RECORD(run, "type",
                      i == PROBE_NUMBER_POSITION ? LITERAL("integer") : LITERAL("string"),
                      "description", LITERAL("A value.")));
    ct_value parameters =
        RECORD(run, "type", LITERAL("object"), "properties", properties, "required", required);
    return RECORD(run, "type", LITERAL("function"), "function",
                  RECORD(run, "name", name, "description", description, "parameters", parameters));
}

static ct_value make_tools(ct_run *run, ct_value description) {
    const ct_value tools[] = {make_tool(run, PROBE_NAME, description),
                              make_tool(run, PROBE_SECOND_NAME, description)};
    return ct_list_of(run, tools, COUNT_OF(tools), FLAVOR_LIST);
}

static ct_value make_sample(ct_run *run, Sample sample) {
    ct_value mapping;
    switch (sample) {
    case SAMPLE_INTEGER:
        return ct_integer(PROBE_NUMBER);
    case SAMPLE_FRACTION:
        return ct_float(0.5);
    case SAMPLE_TRUE:
    case SAMPLE_FALSE:
        return ct_boolean(sample == SAMPLE_TRUE);
    case SAMPLE_LIST:
        return ct_list_of(run, (ct_value[]){SAMPLE_ITEM, SAMPLE_ITEM}, 2, FLAVOR_LIST);
    case SAMPLE_MAPPING:
        mapping = ct_map(run);
        ct_put(run, mapping, SAMPLE_KEY, SAMPLE_ITEM);
        ct_put(run, mapping, SAMPLE_SECOND_KEY, SAMPLE_ITEM);
        return mapping;
    case SAMPLE_LISTED_BACKSLASH:
        return ct_list_of(run, (ct_value[]){LITERAL("zqitem\\")}, 1, FLAVOR_LIST);
    case SAMPLE_MARKUP:
        return LITERAL("zqitem<&>\nzqitem");
    default:
        return ct_none();
    }
}

static ct_value make_argument(ct_run *run, unsigned bits, int position) {
    if (position == PROBE_NUMBER_POSITION)
        return make_sample(run, (Sample)(bits / FIRST_SAMPLE_BIT));
    return position == 0 && bits & WITH_BACKSLASH ? LITERAL("zqvala\\") : ct_probe_value(position);
}

static ct_value make_call(ct_run *run, unsigned bits, ct_value name, ct_value id) {
    ct_value arguments = ct_map(run);
    for (int i = 0; i < PROBE_ARGUMENT_COUNT && !(bits & WITHOUT_ARGUMENTS); i++)
        ct_put(run, arguments, ct_probe_key(i), make_argument(run, bits, i));
    return RECORD(run, "id", id, "type", LITERAL("function"), "function",
                  RECORD(run, "name", name, "arguments",
                         bits & WITH_TEXT_ARGUMENTS ? ct_to_json(run, arguments) : arguments));
}

static ct_value make_content(ct_run *run, unsigned bits, ct_value reasoning, ct_value text) {
    if (!(bits & WITH_PARTS) && is_given(text))
        return text;
    if (!(bits & WITH_PARTS))
        return bits & WITH_NULL_CONTENT ? ct_none() : LITERAL("");
    ct_value parts = ct_list(run);
    if (is_given(reasoning))
        ct_append(run, parts, RECORD(run, "type", LITERAL("thinking"), "thinking", reasoning));
    if (is_given(text))
        ct_append(run, parts, RECORD(run, "type", LITERAL("text"), "text", text));
    return parts;
}

static ct_value make_message(ct_run *run, unsigned bits, ct_value role, ct_value text) {
    return RECORD(run, "role", role, "content", make_content(run, bits, ct_undefined(), text));
}

/* Templates look for reasoning under any of three keys. */
static ct_value make_answer(ct_run *run, unsigned bits) {
    ct_value reasoning = bits & WITH_REASONING ? PROBE_REASONING : ct_undefined(),
             calls = bits & WITH_CALL ? ct_list(run) : ct_undefined();
    if (bits & WITH_CALL)
        ct_append(run, calls, make_call(run, bits, PROBE_NAME, PROBE_ID));
    if (bits & WITH_SECOND_CALL)
        ct_append(run, calls, make_call(run, bits, PROBE_SECOND_NAME, PROBE_SECOND_ID));
    return RECORD(
        run, "role", LITERAL("assistant"), "content",
        make_content(run, bits, reasoning, bits & WITH_CONTENT ? PROBE_CONTENT : ct_undefined()),
        "reasoning_content", reasoning, "reasoning", reasoning, "thinking", reasoning, "tool_calls",
        calls);
}

/* Adds the bits that this template needs. */
static unsigned in_manner(const Prober *prober, unsigned bits) {
    return bits | prober->manner | (bits & WITH_CALL ? prober->call_manner : 0);
}

ct_value ct_probe_messages(const Prober *prober, unsigned bits) {
    ct_run *run = prober->run;
    bits = in_manner(prober, bits);
    ct_value messages = ct_list(run);
    if (bits & WITH_SYSTEM)
        ct_append(run, messages, make_message(run, bits, LITERAL("system"), PROBE_SYSTEM));
    if (bits & WITH_DEVELOPER)
        ct_append(run, messages, make_message(run, bits, LITERAL("developer"), PROBE_SYSTEM));
    ct_append(run, messages, make_message(run, bits, LITERAL("user"), PROBE_QUESTION));
    if (bits & (WITH_CONTENT | WITH_REASONING | WITH_CALL))
        ct_append(run, messages, make_answer(run, bits));
    if (bits & WITH_FOLLOWER)
        ct_append(run, messages,
                  bits & (WITH_CALL | WITH_RESULT)
                      ? RECORD(run, "role", LITERAL("tool"), "tool_call_id", PROBE_ID, "name",
                               PROBE_NAME, "content", PROBE_FOLLOWER)
                      : make_message(run, bits, LITERAL("user"), PROBE_FOLLOWER));
    return messages;
}

ct_value ct_render_messages(Prober *prober, ct_value messages, unsigned bits) {
    ct_run *run = prober->run;
    bits = in_manner(prober, bits);
    if (is_undefined(prober->tools))
        prober->tools = make_tools(run, LITERAL("A tool."));
    ct_value variables = ct_map_copy(run, prober->tokens);
    ct_put(run, variables, LITERAL("messages"), messages);
    if (!(bits & WITHOUT_NULLS)) {
        ct_put(run, variables, LITERAL("tools"), ct_none());
        ct_put(run, variables, LITERAL("documents"), ct_none());
    }
    if (!(bits & WITHOUT_TOOLS))
        ct_put(run, variables, LITERAL("tools"),
               bits & WITHOUT_DESCRIPTIONS ? make_tools(run, ct_undefined()) : prober->tools);
    ct_put(run, variables, LITERAL("add_generation_prompt"), ct_boolean(bits & WITH_PROMPT));
    if (bits & (WITH_THINKING_ON | WITH_THINKING_OFF)) {
        ct_put(run, variables, LITERAL("enable_thinking"), ct_boolean(!(bits & WITH_THINKING_OFF)));
        ct_put(run, variables, LITERAL("thinking"), ct_boolean(!(bits & WITH_THINKING_OFF)));
    }
    if (run->failed)
        return ct_undefined();
    if (!ct_render(run, prober->compiled, variables)) {
        const char *message = ct_last_error(run)->message;
        prober->failure = ct_mended_string(run, message, strlen(message));
        return ct_undefined();
    }
    ct_text text = ct_output(run, CT_TEXT);
    ct_value copy =
        text.length > LONGEST_PROBE ? failure() : ct_copy_string(run, text.bytes, text.length);
    return ct_failed(copy) ? ct_undefined() : copy;
}

ct_value ct_render_probe(Prober *prober, unsigned bits) {
    bits = in_manner(prober, bits);
    ct_value text = ct_item(prober->run, prober->outputs, ct_integer(bits));
    if (is_undefined(text)) {
        text = ct_render_messages(prober, ct_probe_messages(prober, bits), bits);
        ct_put(prober->run, prober->outputs, ct_integer(bits), is_string(text) ? text : ct_none());
    }
    return is_string(text) ? text : ct_undefined();
}

ct_value ct_probe(Prober *prober, unsigned bits) {
    ct_value text = ct_render_probe(prober, bits);
    return find_text(text, PROBE_QUESTION) ? text_after(text, PROBE_QUESTION) : ct_undefined();
}

ct_value ct_probe_answer(Prober *prober, unsigned bits) {
    ct_value text = ct_probe(prober, bits);
    if (!is_string(text))
        return LITERAL("");
    text = ct_without_prefix(text, prober->header);
    ct_value opened = ct_without_prefix(text, prober->reasoning_open),
             closed = ct_without_prefix(opened, prober->reasoning_close);
    return size_of(closed) < size_of(opened) ? closed : text;
}
