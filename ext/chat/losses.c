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

/* A model that was trained without something beside its calls is better off without it, and an
 * error would end every conversation in which it spoke there. So that gives a notice. */
static void check_answer_with_calls(ct_run *run, const Request *request, size_t position,
                                    bool is_missing, ct_value events) {
    ct_value message = ct_item(run, request->messages, ct_integer((int64_t)position));
    unsigned wanted = KEEPS_CALLS;
    if (!is_blank(ct_text_of_content(run, ct_get(run, message, "content"))))
        wanted = KEEPS_CALLS_BESIDE_CONTENT;
    if (is_missing)
        add_notice(run, events, position + 1, "the text beside the calls");
    else if (!(request->study->can.keeps & wanted))
        add_notice(run, events, position + 1, "the calls");
}

void ct_check_losses(ct_run *run, const Request *request, ct_value events) {
    if (run->failed || !(request->needs & ~request->study->can.keeps))
        return;
    ct_items messages = ct_items_of(run, request->messages);
    const bool *is_missing = find_missing(run, request, messages);
    for (size_t i = 0; is_missing && i < messages.count && !run->failed; i++) {
        ct_value role = ct_string_at(run, messages.values[i], "role");
        if (ct_items_at(run, messages.values[i], "tool_calls").count)
            check_answer_with_calls(run, request, i, is_missing[i], events);
        else if (is_missing[i])
            ct_fail_as(run, CT_ERROR_DATA,
                       "message %zu would be lost, since this template does not print a message "
                       "of the role '%.*s' there",
                       i + 1, STRING_ARGS(role));
    }
}
