/* The model's side of an inference server, with the sampler left out:
 *
 *     server TEMPLATE_SOURCE REQUEST_JSON < what-the-model-wrote
 *
 * It prints the prompt to standard error, and the answer as OpenAI's server-sent events. */
#include <stdio.h>
#include <string.h>

#include "cantrip_chat.h"

static bool send_deltas(ct_run *run, ct_parser *parser) {
    ct_value deltas = ct_parser_deltas(run, parser);
    ct_items items = ct_failed(deltas) ? (ct_items){0} : ct_items_of(run, deltas);
    for (size_t i = 0; i < items.count; i++) {
        ct_text json = ct_text_of(ct_to_json(run, items.values[i]));
        printf("data: {\"choices\": [{\"index\": 0, \"delta\": %.*s}]}\n\n", (int)json.length,
               json.bytes);
    }
    return !ct_failed(deltas);
}

static bool serve(ct_run *run, const ct_chat *chat, const char *body) {
    ct_value request = ct_parse_json(run, "request", body, strlen(body)), arguments = ct_map(run);
    ct_set(run, arguments, "add_generation_prompt", ct_boolean(true));
    /* A server with a tokenizer would ask ct_chat_apply for CT_CHAT_IDS instead. */
    ct_text prompt = ct_chat_render(run, chat, request, arguments);
    if (!prompt.bytes)
        return false;
    fwrite(prompt.bytes, 1, prompt.length, stderr);

    ct_parser *parser = ct_parser_new(run, chat, request, arguments);
    bool is_going = parser != NULL;
    char token[8];
    for (size_t size; is_going && (size = fread(token, 1, sizeof token, stdin)) > 0;) {
        ct_run_reset(run); /* the parser keeps all that it needs */
        is_going = ct_parser_feed(run, parser, token, size) && send_deltas(run, parser);
    }
    is_going = is_going && ct_parser_end(run, parser) && send_deltas(run, parser);
    ct_parser_free(parser);
    return is_going && puts("data: [DONE]\n") >= 0;
}

int main(int argc, char **argv) {
    ct_engine *engine = argc == 3 ? ct_engine_new(NULL) : NULL;
    ct_run *run = engine ? ct_run_new(engine) : NULL;
    if (!run) {
        fputs("usage: server TEMPLATE_SOURCE REQUEST_JSON < OUTPUT\n", stderr);
        ct_engine_free(engine);
        return 2;
    }
    ct_value config = ct_map(run);
    ct_set(run, config, "chat_template", ct_cstring(run, argv[1]));
    ct_chat *chat = ct_chat_new(run, "model", config); /* once, for all threads */
    bool served = chat && serve(run, chat, argv[2]);
    if (!served)
        fputs(ct_last_error(run)->report, stderr);
    ct_chat_free(chat);
    ct_run_free(run);
    ct_engine_free(engine);
    return !served;
}
