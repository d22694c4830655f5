/* Holding a model's calls to what the request has offered and chosen. */
#include "ext/chat/format/parser.h"
#include "runtime/text.h"

bool ct_is_offered(const ct_parser *parser, ct_value name) {
    return is_string(name) && is_given(parser->offer.tools) &&
           !is_undefined(ct_item(parser->run, parser->offer.tools, name));
}

Schema ct_parameters_of_call(const ct_parser *parser) {
    ct_value name = current_call(parser)->name;
    return schema_of(ct_is_offered(parser, name) ? ct_item(parser->run, parser->offer.tools, name)
                                                 : ct_undefined());
}

bool ct_lists_argument(const ct_parser *parser, ct_value key) {
    ct_value names = ct_listed_names(parser->run, ct_parameters_of_call(parser));
    return !parser->run->failed && ct_contains(parser->run, names, key);
}

/* Undefined if the request allows a call of this tool here. */
static ct_value objection_to(const ct_parser *parser, ct_value name) {
    const Offer *offer = &parser->offer;
    ct_run *run = parser->run;
    if (parser->passes_all_names)
        return ct_undefined();
    if (offer->choice == CHOICE_NONE)
        return LITERAL("the request allows no call");
    if (is_given(offer->tools) && !ct_is_offered(parser, name))
        return ct_format(run, "the request has no tool named '%.*s'", STRING_ARGS(name));
    if (is_given(offer->chosen) && !ct_contains(run, offer->chosen, name))
        return ct_format(run, "tool_choice rules out '%.*s'", STRING_ARGS(name));
    if (!offer->allows_several && parser->progress.accepted_count)
        return LITERAL("parallel_tool_calls allows only one call");
    return ct_undefined();
}

void ct_name_call(ct_parser *parser, ct_value name) {
    ParsedCall *call = current_call(parser);
    call->name = name;
    call->objection = objection_to(parser, name);
}

/* ---- A name inside an id ---- */

static ct_value without_counter(ct_value id) {
    const char *end = end_of(id);
    while (end > id.as.bytes && is_ascii_digit(end[-1]))
        end--;
    bool has_counter = end < end_of(id) && end - id.as.bytes > 1 && strchr(":._-", end[-1]);
    return has_counter ? up_to(id, end - 1) : id;
}

/* The prefix is the format's own word with any sign after it, or any word with a dot or a colon. */
static ct_value without_prefix(ct_value id, ct_value prefix) {
    size_t size = size_of(prefix);
    if (size > 1 && size_of(id) > size && same_bytes(id.as.bytes, prefix.as.bytes, size - 1) &&
        (uint8_t)id.as.bytes[size - 1] < 0x80 && !is_ascii_alphanumeric(id.as.bytes[size - 1]))
        return from(id, id.as.bytes + size);
    const char *sign = end_of(ct_first_unit(id));
    return end_of(id) - sign > 1 && strchr(".:", *sign) ? from(id, sign + 1) : id;
}

ct_value ct_name_in_id(const ct_parser *parser, ct_value id) {
    ct_value prefix = parser->format.id_prefix;
    const ct_value names[] = {without_prefix(without_counter(id), prefix), without_counter(id),
                              without_prefix(id, prefix), id};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (ct_is_offered(parser, names[i]))
            return names[i];
    return names[0];
}

/* ---- Calls that are not there ---- */

static bool has_word(ct_value text, ct_value word) {
    for (const char *at = text.as.bytes; size_of(word) && (at = find_text(from(text, at), word));
         at += size_of(word))
        if ((at == text.as.bytes || !is_word_byte(at[-1])) &&
            (at + size_of(word) == end_of(text) || !is_word_byte(at[size_of(word)])))
            return true;
    return false;
}

/* With no format for calls, an answer that names an offered tool may be a call that would be lost.
 */
static void refuse_unread_calls(const ct_parser *parser) {
    ct_run *run = parser->run;
    ct_entries tools = ct_entries_of(run, parser->offer.tools);
    for (size_t i = 0; i < tools.count; i++) {
        if (!has_word(grown_string(&parser->progress.content.text), tools.values[i].key))
            continue;
        ct_value problem = ct_string_at(run, parser->description, "call_failure");
        ct_value cause = size_of(problem)
                             ? ct_format(run, "fails on one (%.*s)", STRING_ARGS(problem))
                             : LITERAL("never writes one");
        ct_fail_setting(run, CT_ERROR_DATA, "reply_format",
                        "the output names the tool '%.*s', but no format for tool calls is known, "
                        "since this template %.*s; give it with {setting}",
                        STRING_ARGS(tools.values[i].key), STRING_ARGS(cause));
        return;
    }
}

void ct_check_missing_calls(ct_parser *parser) {
    const Offer *offer = &parser->offer;
    const Progress *progress = &parser->progress;
    if (parser->format.first_calls.count == 0 && is_given(offer->tools) &&
        offer->choice != CHOICE_NONE)
        refuse_unread_calls(parser);
    if (offer->choice != CHOICE_REQUIRED || progress->accepted_count || is_given(progress->errors))
        return;
    size_t size = progress->input.text.count - size_of(parser->started);
    ct_add_error(parser,
                 RECORD(parser->run, "message",
                        LITERAL("tool_choice requires a tool call, but the output has none"),
                        "offset", ct_integer((int64_t)size)));
}
