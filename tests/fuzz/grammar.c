/* Any request, with any description of a format, gives a grammar in both syntaxes or is refused. */
#include "cantrip_grammar.h"
#include "tests/fuzz/fuzz.h"

static void check_outcome(ct_run *run, ct_value result) {
    if (ct_failed(result)) {
        require(*ct_last_error(run)->report, "a failure has a report");
        return;
    }
    ct_text text = ct_text_of(ct_get(run, result, "text"));
    require(text.length > 0 && !memchr(text.bytes, 0, text.length), "a grammar is text");
    require(!ct_failed(ct_string(run, text.bytes, text.length)) ||
                ct_last_error(run)->kind == CT_ERROR_LIMIT,
            "a grammar is UTF-8");
}

static void try_syntax(const uint8_t *bytes, size_t size, const char *name) {
    ct_run *run = fuzz_run();
    ct_value syntax = ct_cstring(run, name);
    ct_value config = CT_RECORD_OF(run, "chat_template", ct_cstring(run, "{{ messages }}"));
    ct_value request = ct_parse_json(run, "request", (const char *)bytes, size);
    ct_chat *chat = ct_is_mapping(request) ? ct_chat_new(run, "model", config) : NULL;
    if (chat) {
        check_outcome(run, ct_chat_grammar(run, chat, ct_list(run), request, syntax));
        check_outcome(run, ct_command_grammar(run, ct_get(run, request, "tools"),
                                              CT_RECORD_OF(run, "syntax", syntax)));
    }
    ct_chat_free(chat);
    ct_run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    try_syntax(bytes, size, "lark");
    try_syntax(bytes, size, "gbnf");
    return 0;
}
