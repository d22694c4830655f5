/* Describing which shapes of a request a template prints as they are meant. ext/chat/adapt.c
 * changes the others, and ext/chat/losses.c watches the messages that it may leave out. */
#include "ext/chat/format/describe.h"
#include "runtime/text.h"

#define WORD LITERAL("Zqword")
#define SECOND_WORD LITERAL("Zqlast")
#define PICTURE LITERAL("zqpicture.png")

static const char *const roles[] = {"system", "user", "assistant", "tool", "developer"};

static ct_value message_of(ct_run *run, const char *role, ct_value content) {
    return RECORD(run, "role", ct_cstring(run, role), "content", content);
}

static ct_value text_part(ct_run *run, ct_value text) {
    return RECORD(run, "type", LITERAL("text"), "text", text);
}

static ct_value one_part(ct_run *run) {
    return ct_list_of(run, (ct_value[]){text_part(run, WORD)}, 1, FLAVOR_LIST);
}

static ct_value pair_of(ct_run *run, ct_value first, ct_value second) {
    return ct_list_of(run, (ct_value[]){first, second}, 2, FLAVOR_LIST);
}

/* Renders the shortest conversation in which a message of this role has this content. */
static ct_value render_role(Prober *prober, const char *role, ct_value content, unsigned bits) {
    ct_run *run = prober->run;
    bool is_user = strcmp(role, "user") == 0, is_tool = strcmp(role, "tool") == 0;
    bool is_answer = strcmp(role, "assistant") == 0;
    bool is_instruction = !is_user && !is_tool && !is_answer;
    bits |= is_tool ? WITH_CALL | WITH_FOLLOWER : 0;
    bits |= (is_answer ? WITH_CONTENT : WITH_PROMPT) | (is_instruction ? WITH_SYSTEM : 0);
    ct_value messages = ct_probe_messages(prober, bits);
    ct_value message =
        ct_item(run, messages, ct_integer(is_instruction ? 0 : ct_length(run, messages) - 1));
    ct_set(run, message, "role", ct_cstring(run, role));
    ct_set(run, message, "content", content);
    return ct_render_messages(prober, messages, bits);
}

/* Whether a part was printed whole, as JSON or in Python's notation. */
static bool has_printed_part(ct_value text) {
    return find_text(text, LITERAL("'text': ")) || find_text(text, LITERAL("\"text\":")) ||
           find_text(text, LITERAL("'type': 'image")) ||
           find_text(text, LITERAL("\"type\": \"image"));
}

static bool has_both_words(ct_value text) {
    return find_text(text, WORD) && find_text(text, SECOND_WORD);
}

/* Sets the roles whose content may be a string, those whose content may be a list of parts, and
 * those whose content must be a list of one part. */
static void describe_content(Prober *prober, ct_value can) {
    ct_run *run = prober->run;
    ct_value strings = ct_list(run), parts = ct_list(run), single_parts = ct_list(run);
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        ct_value plain = render_role(prober, roles[i], WORD, 0);
        ct_value listed = render_role(
            prober, roles[i], pair_of(run, text_part(run, WORD), text_part(run, SECOND_WORD)), 0);
        if (find_text(plain, WORD))
            ct_append(run, strings, ct_cstring(run, roles[i]));
        if (has_both_words(listed) && !has_printed_part(listed))
            ct_append(run, parts, ct_cstring(run, roles[i]));
        else if (!find_text(plain, WORD) &&
                 find_text(render_role(prober, roles[i], one_part(run), 0), WORD))
            ct_append(run, single_parts, ct_cstring(run, roles[i]));
    }
    ct_set(run, can, "strings", strings);
    ct_set(run, can, "parts", parts);
    ct_set(run, can, "single_part", single_parts);
}

/* A template that does not know the role may print its message as the user's or the assistant's. */
static bool knows_developer(Prober *prober, unsigned bits) {
    ct_run *run = prober->run;
    ct_value content = WORD;
    if (prober->manner & WITH_PARTS)
        content = one_part(run);
    ct_value text = render_role(prober, "developer", content, bits);
    if (!find_text(text, WORD))
        return false;
    ct_value header = text_before(text, WORD);
    if (size_of(header) > LONGEST_HOLE)
        header = from(header, end_of(header) - LONGEST_HOLE);
    return find_text(prober->source, LITERAL("developer")) ||
           find_text(header, LITERAL("eveloper")) || find_text(header, LITERAL("DEVELOPER")) ||
           ct_equal(run, text, render_role(prober, "system", content, bits));
}

/* The type of the part for which the template prints a picture; false if it prints none. */
static ct_value picture_type(Prober *prober) {
    ct_run *run = prober->run;
    ct_value text = text_part(run, WORD);
    const ct_value pictures[] = {
        RECORD(run, "type", LITERAL("image_url"), "image_url", RECORD(run, "url", PICTURE)),
        RECORD(run, "type", LITERAL("image"), "image", PICTURE, "url", PICTURE)};
    /* A template that only parts its parts prints the same for one that it cannot know. */
    ct_value without = render_role(prober, "user", one_part(run), 0);
    ct_value unknown =
        render_role(prober, "user", pair_of(run, RECORD(run, "type", WORD), text), 0);
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        ct_value with = render_role(prober, "user", pair_of(run, pictures[i], text), 0);
        if (find_text(with, WORD) && !has_printed_part(with) && !ct_equal(run, with, without) &&
            !ct_equal(run, with, unknown))
            return ct_get(run, pictures[i], "type");
    }
    return ct_boolean(false);
}

/* The keys under which the template reads reasoning; "content" stands for a part of that. */
static ct_value reasoning_keys(Prober *prober, unsigned reasoning_bits) {
    static const char *const keys[] = {"reasoning_content", "reasoning", "thinking"};
    ct_run *run = prober->run;
    ct_value found = ct_list(run);
    unsigned bits = reasoning_bits & ~(unsigned)WITH_PARTS;
    for (size_t i = 0; i < COUNT_OF(keys) && reasoning_bits; i++) {
        ct_value messages = ct_probe_messages(prober, bits & ~(unsigned)WITH_REASONING);
        ct_set(run, ct_item(run, messages, ct_integer(ct_length(run, messages) - 1)), keys[i],
               PROBE_REASONING);
        if (find_text(ct_render_messages(prober, messages, bits), PROBE_REASONING))
            ct_append(run, found, ct_cstring(run, keys[i]));
    }
    if (reasoning_bits && ct_length(run, found) == 0)
        ct_append(run, found, LITERAL("content"));
    return found;
}

/* ---- Messages that may be left out ---- */

static bool keeps_first_system(Prober *prober) {
    static const unsigned probes[] = {WITH_PROMPT, WITH_PROMPT | WITHOUT_TOOLS, WITH_CONTENT};
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        if (!find_text(ct_render_probe(prober, WITH_SYSTEM | probes[i]), PROBE_SYSTEM))
            return false;
    return true;
}

/* One more system message follows the first, and another stands between two turns. */
static bool keeps_later_system(Prober *prober) {
    ct_run *run = prober->run;
    unsigned bits = WITH_SYSTEM | WITH_CONTENT | WITH_FOLLOWER | WITH_PROMPT;
    ct_items usual = ct_items_of(run, ct_probe_messages(prober, bits));
    ct_value messages = ct_list(run);
    for (size_t i = 0; i < usual.count; i++) {
        if (i == 1 || i + 1 == usual.count)
            ct_append(run, messages, message_of(run, "system", i == 1 ? WORD : SECOND_WORD));
        ct_append(run, messages, usual.values[i]);
    }
    ct_value text = ct_render_messages(prober, messages, bits);
    return has_both_words(text) && find_text(text, PROBE_SYSTEM);
}

static ct_value kept_messages(Prober *prober, bool has_calls) {
    ct_run *run = prober->run;
    ct_value kept = ct_list(run);
    ct_value talk = ct_render_probe(prober, WITH_CONTENT | WITH_FOLLOWER | WITH_PROMPT);
    ct_value round = ct_render_probe(prober, WITH_CALL | WITH_FOLLOWER | WITH_PROMPT);
    if (keeps_first_system(prober))
        ct_append(run, kept, LITERAL("first_system"));
    if (keeps_later_system(prober))
        ct_append(run, kept, LITERAL("later_system"));
    if (find_text(talk, PROBE_QUESTION) && find_text(talk, PROBE_FOLLOWER))
        ct_append(run, kept, LITERAL("user"));
    if (find_text(talk, PROBE_CONTENT))
        ct_append(run, kept, LITERAL("assistant"));
    if (find_text(round, PROBE_FOLLOWER))
        ct_append(run, kept, LITERAL("tool"));
    if (has_calls)
        ct_append(run, kept, LITERAL("calls"));
    ct_value both = ct_render_probe(prober, WITH_CALL | WITH_CONTENT);
    if (find_text(both, PROBE_CONTENT))
        ct_append(run, kept, LITERAL("content_beside_calls"));
    if (has_calls && find_text(both, ct_probe_value(0)))
        ct_append(run, kept, LITERAL("calls_beside_content"));
    return kept;
}

/* ---- Calls and tools ---- */

/* Whether the template writes the same call when these bits of its manner are the other way. */
static bool writes_same_call(Prober *prober, unsigned bits) {
    ct_value usual = ct_probe(prober, WITH_CALL);
    prober->call_manner ^= bits;
    ct_value other = ct_probe(prober, WITH_CALL);
    prober->call_manner ^= bits;
    return is_string(usual) && is_string(other) && is_blank(ct_without_prefix(usual, other)) &&
           is_blank(ct_without_prefix(other, usual));
}

static void describe_call_shapes(Prober *prober, ct_value can, bool has_calls) {
    ct_run *run = prober->run;
    bool needs_text = prober->call_manner & WITH_TEXT_ARGUMENTS;
    bool needs_null = prober->call_manner & WITH_NULL_CONTENT;
    bool takes_text = needs_text || (has_calls && writes_same_call(prober, WITH_TEXT_ARGUMENTS));
    ct_value with_null = ct_probe(prober, WITH_CALL | WITH_NULL_CONTENT);
    bool prints_null =
        find_text(with_null, LITERAL("None")) && !writes_same_call(prober, WITH_NULL_CONTENT);
    ct_set(run, can, "arguments", needs_text ? LITERAL("text") : LITERAL("mapping"));
    ct_set(run, can, "text_arguments", ct_boolean(takes_text));
    ct_set(run, can, "null_content",
           ct_boolean(needs_null || (is_string(with_null) && !prints_null)));
    ct_set(run, can, "empty_content", ct_boolean(!needs_null));
    bool refuses_all_three =
        is_string(ct_probe(prober, WITH_CALL | WITH_CONTENT)) &&
        !is_string(ct_probe(prober, WITH_CALL | WITH_CONTENT | WITH_REASONING));
    ct_set(run, can, "full_answers", ct_boolean(!refuses_all_three));
}

static void describe_tool_shapes(Prober *prober, ct_value can) {
    ct_run *run = prober->run;
    ct_value described = ct_render_probe(prober, WITH_PROMPT);
    ct_value bare = ct_render_probe(prober, WITH_PROMPT | WITHOUT_DESCRIPTIONS);
    bool takes_bare = !find_text(described, PROBE_NAME) || find_text(bare, PROBE_NAME);
    ct_set(run, can, "undescribed_tools", ct_boolean(takes_bare));
    bool takes_null =
        is_string(ct_render_probe(prober, WITH_PROMPT | WITHOUT_TOOLS)) ||
        !is_string(ct_render_probe(prober, WITH_PROMPT | WITHOUT_TOOLS | WITHOUT_NULLS));
    ct_set(run, can, "null_tools", ct_boolean(takes_null));
}

void ct_describe_requests(Prober *prober, ct_value can, bool has_calls, unsigned reasoning_bits) {
    ct_run *run = prober->run;
    describe_call_shapes(prober, can, has_calls);
    describe_tool_shapes(prober, can);
    describe_content(prober, can);
    bool takes_parts = ct_contains(run, ct_get(run, can, "parts"), LITERAL("user"));
    ct_set(run, can, "pictures", takes_parts ? picture_type(prober) : ct_boolean(false));
    ct_set(run, can, "developer", ct_boolean(knows_developer(prober, WITHOUT_TOOLS)));
    ct_set(run, can, "developer_with_tools", ct_boolean(knows_developer(prober, 0)));
    ct_set(run, can, "reasoning_keys", reasoning_keys(prober, reasoning_bits));
    ct_set(run, can, "keeps", kept_messages(prober, has_calls));
}
