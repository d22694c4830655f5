/* Finding the messages that a template would leave out.
 *
 * The probes show which kinds of message it surely prints. If a conversation has another kind, it
 * is rendered once more with a nonsense word for the text of each message, to see which words come.
 */
#include "ext/chat/format/markers.h"
#include "ext/chat/messages.h"
#include "ext/chat/template.h"

#define WORD_START "Zqmessage"

/* Undefined if the message has no text. */
static ct_value with_word(ct_run *run, ct_value message, size_t number) {
    ct_value content = ct_get(run, message, "content");
    if (!ct_is_mapping(message) || is_blank(ct_text_of_content(run, content)))
        return ct_undefined();
    ct_value word = ct_format(run, WORD_START "%zu.", number);
    if (ct_is_list(content))
        word = ct_list_of(run, (ct_value[]){RECORD(run, "type", LITERAL("text"), "text", word)}, 1,
                          FLAVOR_LIST);
    return ct_with_item(run, message, LITERAL("content"), word);
}

/* Clears the flag of each message whose word is in the text. */
static void find_words(ct_value text, bool *is_missing, size_t count) {
    while (size_of(text = text_after(text, LITERAL(WORD_START)))) {
        size_t number = 0;
        for (const char *at = text.as.bytes;
             at < end_of(text) && is_ascii_digit(*at) && number <= count; at++)
            number = number * 10 + (size_t)digit_value(*at);
        if (number >= 1 && number <= count)
            is_missing[number - 1] = false;
    }
}

/* Gives a flag for each message; NULL if the template refuses them, as it will the real ones. */
static const bool *find_missing(ct_run *run, const Request *request, ct_items messages) {
    bool *is_missing = allocate_array(run, messages.count + 1, sizeof *is_missing);
    ct_value worded = ct_list(run);
    for (size_t i = 0; i < messages.count && !run->failed; i++) {
        ct_value message = with_word(run, messages.values[i], i + 1);
        is_missing[i] = is_given(message);
        ct_append(run, worded, is_given(message) ? message : messages.values[i]);
    }
    Request whole = *request;
    whole.continues = false;
    ct_value text = run->failed ? failure() : ct_render_request(run, &whole, worded, false);
    if (ct_failed(text))
        return NULL;
    find_words(text, is_missing, messages.count);
    return is_missing;
}

static void add_notice(ct_run *run, ct_value events, size_t number, const char *what) {
    ct_append(
        run, events,
        RECORD(run, "type", LITERAL("notice"), "message",
               ct_format(run, "the template does not print %s of message %zu", what, number)));
}

/* What the template leaves out of an answer with calls; NULL if nothing. A model that was trained
 * without text beside its calls is better off without it, and an error would end every conversation
 * in which it spoke there. So this gives only a notice. */
static const char *lost_part(ct_run *run, const Request *request, ct_value message,
                             bool lacks_text) {
    bool has_text = !is_blank(ct_text_of_content(run, ct_get(run, message, "content")));
    if (lacks_text)
        return "the text beside the calls";
    unsigned wanted = has_text ? KEEPS_CALLS_BESIDE_CONTENT : KEEPS_CALLS;
    return request->study->can.keeps & wanted ? NULL : "the calls";
}

/* The number that a message has in the request, from which a budget may have dropped others. */
static size_t number_in_request(ct_run *run, const Request *request, ct_items kept,
                                size_t position) {
    ct_items all = ct_items_of(run, request->messages);
    for (size_t i = position; i + kept.count <= all.count + position; i++)
        if (ct_identical(all.values[i], kept.values[position]))
            return i + 1;
    return all.count - kept.count + position + 1;
}

void ct_check_losses(ct_run *run, const Request *request, ct_value kept, ct_value events) {
    /* A template that does not print a user's messages is not meant to print the conversation. */
    unsigned keeps = request->study->can.keeps;
    if (run->failed || !(request->needs & ~keeps) || !(keeps & KEEPS_USER))
        return;
    ct_items messages = ct_items_of(run, kept);
    const bool *is_missing = find_missing(run, request, messages);
    bool has_noticed = false;
    for (size_t i = 0; is_missing && i < messages.count && !run->failed; i++) {
        ct_value message = messages.values[i], role = ct_string_at(run, message, "role");
        bool has_calls = ct_items_at(run, message, "tool_calls").count > 0;
        const char *lost = has_calls ? lost_part(run, request, message, is_missing[i]) : NULL;
        /* The first notice stands for all, since the same happens to each such message. */
        if (lost && !has_noticed)
            add_notice(run, events, number_in_request(run, request, messages, i), lost);
        has_noticed |= lost != NULL;
        if (is_missing[i] && !has_calls)
            ct_fail_as(run, CT_ERROR_DATA,
                       "message %zu would be lost, since this template does not print a message "
                       "of the role '%.*s' there",
                       number_in_request(run, request, messages, i), STRING_ARGS(role));
    }
}
