/* Models' chat templates. */
#include "bindings/js/module/module.h"

OPERATION(read_chat_config) {
    return ct_chat_config(run, args[0]);
}

OPERATION(new_chat) {
    return js_handle(ct_chat_new(run, "<chat template>", args[0]));
}

EXPORT(free_chat) void js_free_chat(ct_chat *chat) {
    ct_chat_free(chat);
}

OPERATION(chat_config) {
    return ct_chat_config_of(js_pointer(args[0]));
}

/* The arguments are the chat, the conversation, the template's arguments, a ct_chat_result, a
 * tokenizer, and whether spans are wanted. */
OPERATION(apply_chat) {
    bool has_spans = ct_truth(run, args[5]);
    ct_set_spans(run, has_spans);
    ct_value result = ct_chat_apply(run, js_pointer(args[0]), args[1], args[2],
                                    (ct_chat_result)args[3].as.integer, js_tokenizer(run, args[4]));
    if (has_spans && !ct_failed(result))
        ct_set(run, result, "spans", ct_spans(run));
    ct_set_spans(run, false);
    return result;
}

OPERATION(describe_chat) {
    return ct_chat_describe(run, js_pointer(args[0]), args[1]);
}

/* The arguments are the chat, the conversation, the template's arguments and the syntax. */
OPERATION(chat_grammar) {
    return ct_chat_grammar(run, js_pointer(args[0]), args[1], args[2], args[3]);
}

/* ---- Parsers ---- */

OPERATION(new_parser) {
    return js_handle(ct_parser_new(run, js_pointer(args[0]), args[1], args[2]));
}

EXPORT(free_parser) void js_free_parser(ct_parser *parser) {
    ct_parser_free(parser);
}

/* Takes the parser and a piece, and gives the new deltas. For a segment, the third argument says
 * whether it is a control token. For the last piece, the fourth says whether it was cut short. */
OPERATION(feed_parser) {
    ct_parser *parser = js_pointer(args[0]);
    ct_text piece = ct_text_of(args[1]);
    if (ct_is_given(args[2]))
        ct_parser_feed_segment(run, parser, piece.bytes, piece.length, ct_truth(run, args[2]));
    else if (piece.length > 0)
        ct_parser_feed(run, parser, piece.bytes, piece.length);
    if (ct_is_given(args[3]) && !ct_has_failed(run))
        (ct_truth(run, args[3]) ? ct_parser_end_truncated : ct_parser_end)(run, parser);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_parser_deltas(run, parser);
}

OPERATION(parser_message) {
    return ct_parser_message(run, js_pointer(args[0]));
}
