#include "ext/host/services/requests.h"

#include <stdlib.h>
#include <string.h>

#include "ext/host/services/http.h"
#include "ext/host/services/services.h"

#define BOCHA_URL "https://api.bochaai.com/v1/web-search"

enum {
    LONGEST_REASON = 300,
    /* A shorter key is a stand-in such as "ollama", which an answer may well use as a word. */
    SHORTEST_SECRET = 10,
};

/* A service may quote the key back, so it is starred out. */
static ct_value without_key(ct_run *run, const Service *service, ct_text text, size_t shortest) {
    ct_text key = service->key;
    char *copy = ct_allocate(run, text.length + 1);
    if (!copy)
        return ct_bare(CT_FAILED);
    char *at = memcpy(copy, text.bytes, text.length), *end = copy + text.length;
    while (key.length >= shortest && (at = memmem(at, (size_t)(end - at), key.bytes, key.length)))
        at = (char *)memset(at, '*', key.length) + key.length;
    return ct_mended_string(run, copy, text.length);
}

/* Undefined if it is not JSON. */
static ct_value parse_body(ct_run *run, const Response *response) {
    ct_value text = ct_mended_string(run, response->body.bytes, response->body.size);
    ct_value body = ct_failed(text) ? text
                                    : ct_parse_json(run, "the response", text.as.bytes,
                                                    ct_text_of(text).length);
    if (ct_failed(body) && ct_last_error(run)->kind == CT_ERROR_DATA)
        ct_recover(run);
    return ct_failed(body) ? ct_undefined() : body;
}

static ct_value fail_refused(ct_run *run, const Service *service, ct_value body, long status) {
    ct_value error = ct_get(run, body, "error");
    const ct_value reasons[] = {ct_get(run, error, "message"), error, ct_get(run, body, "message"),
                                ct_get(run, body, "msg")};
    ct_text reason = {"", 0};
    for (size_t i = 0; i < COUNT_OF(reasons) && !reason.length; i++)
        if (ct_type_of(reasons[i]) == CT_STRING)
            reason = ct_text_of(without_key(run, service, ct_text_of(reasons[i]), 1));
    return ct_fail_as(
        run, CT_ERROR_IO, "%s answered with status %ld%s%s%.*s", service->title, status,
        status / 100 == 3 ? ", and redirects are not followed" : "", reason.length ? ": " : "",
        reason.length < LONGEST_REASON ? (int)reason.length : LONGEST_REASON, reason.bytes);
}

/* False in a dry run, and unless the service answers with success. */
static bool post(ct_run *run, Service *service, const char *key, ct_value request,
                 Response *response) {
    /* A key that was read from a file often has a line's end. */
    key = key ? key + strspn(key, " \t\r\n") : "";
    size_t length = strlen(key);
    while (length && strchr(" \t\r\n", key[length - 1]))
        length--;
    service->key = (ct_text){key, length};
    const char *json = ct_to_cstring(run, ct_to_json(run, request));
    if (!ct_may_start(run) || !ct_post(run, service, json, response))
        return false;
    if (response->status / 100 != 2)
        fail_refused(run, service, parse_body(run, response), response->status);
    return !ct_has_failed(run);
}

/* ---- Bocha ---- */

static ct_value read_hits(ct_run *run, const Service *service, ct_value body) {
    static const char *const fields[] = {"name",    "url",      "snippet",
                                         "summary", "siteName", "datePublished"};
    /* An error can come with status 200; its code is then a number or a string. */
    ct_value code = ct_get(run, body, "code"), data = ct_get(run, body, "data");
    const char *digits = ct_is_given(code) ? ct_to_cstring(run, code) : NULL;
    long status = digits ? strtol(digits, NULL, 10) : 200;
    if (status != 200)
        return fail_refused(run, service, body, status);
    if (!ct_is_mapping(data))
        return ct_fail_as(run, CT_ERROR_IO, "%s sent an answer that is not in its documented form",
                          service->title);
    ct_value hits = ct_list(run), list = ct_get(run, ct_get(run, data, "webPages"), "value");
    ct_items pages = ct_is_list(list) ? ct_items_of(run, list) : (ct_items){0};
    for (size_t page = 0; page < pages.count; page++) {
        ct_value hit = ct_map(run);
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            ct_value text = ct_get(run, pages.values[page], fields[i]);
            if (ct_type_of(text) == CT_STRING)
                ct_set(run, hit, fields[i],
                       without_key(run, service, ct_text_of(text), SHORTEST_SECRET));
        }
        ct_append(run, hits, hit);
    }
    return ct_to_json(run, hits);
}

ct_value ct_search_web(ct_run *run, const char *query, const char *freshness, int count) {
    const ct_host *host = ct_host_of(run);
    Service service = {.title = "the search service",
                       .url = host->search_url && *host->search_url ? host->search_url : BOCHA_URL};
    if (!ct_run_setup(run)->dry_run && (!host->search_key || !*host->search_key))
        return ct_fail_setting(run, CT_ERROR_RUNTIME, "search_key",
                               "web search is not set up here: the host must set {setting}");
    ct_value request = ct_map(run);
    ct_set(run, request, "query", ct_cstring(run, query));
    ct_set(run, request, "freshness", ct_cstring(run, freshness));
    ct_set(run, request, "count", ct_integer(count));
    ct_set(run, request, "summary", ct_boolean(true));
    Response response;
    return post(run, &service, host->search_key, request, &response)
               ? read_hits(run, &service, parse_body(run, &response))
               : ct_nothing(run);
}

/* ---- Chat completions ---- */

/* Processes the answer as any reply, in a run that may do nothing but think and answer. */
static bool process_answer(ct_run *apart, const Response *response, bool *is_cut) {
    static const char state[] = "{\"nodes\": {\"main\": {\"allowed\": [\"answer\"]}}}";
    ct_run_setup(apart)->state = ct_parse_json(apart, "state", state, strlen(state));
    ct_reply_options options = {.syntax = CT_READS_THINKING | CT_READS_SPELLS};
    ct_completion *completion = ct_reply_begin(apart, &options) ? ct_completion_begin(apart) : NULL;
    if (completion) {
        ct_completion_feed(completion, response->body.size ? response->body.bytes : "",
                           response->body.size);
        ct_completion_end(completion, is_cut);
    }
    return ct_reply_end(apart, *is_cut);
}

static ct_value read_answer(ct_run *run, const Service *service, const Response *response) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *apart = engine ? ct_run_new(engine) : NULL;
    bool is_cut = false;
    ct_value text = ct_bare(CT_FAILED);
    if (!apart) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    } else if (!process_answer(apart, response, &is_cut)) {
        const char *message = ct_last_error(apart)->message;
        ct_value reason = without_key(run, service, (ct_text){message, strlen(message)}, 1);
        ct_fail_as(run, CT_ERROR_IO, "%s gave no answer: %.*s", service->title,
                   CT_STRING_ARGS(reason));
    } else if (is_cut) {
        ct_fail_as(run, CT_ERROR_IO, "the agent's answer was cut short (%.*s)",
                   CT_STRING_ARGS(ct_get(apart, ct_details(apart), "finish")));
    } else {
        text = without_key(run, service, ct_output(apart, CT_TEXT), SHORTEST_SECRET);
    }
    ct_run_free(apart);
    ct_engine_free(engine);
    return text;
}

static void add_message(ct_run *run, ct_value messages, const char *role, const char *content) {
    ct_value message = ct_map(run);
    ct_set(run, message, "role", ct_cstring(run, role));
    ct_set(run, message, "content", ct_cstring(run, content));
    ct_append(run, messages, message);
}

/* The base may have a query, as Azure's does. */
static const char *completions_url(ct_run *run, const char *base) {
    size_t path = strcspn(base, "?"), length = path;
    while (length && base[length - 1] == '/')
        length--;
    return ct_to_cstring(run,
                         ct_format(run, "%.*s/chat/completions%s", (int)length, base, base + path));
}

ct_value ct_ask_model(ct_run *run, const char *model, const char *prompt, const char *question) {
    const ct_host *host = ct_host_of(run);
    const char *base = host->model_url ? host->model_url : "";
    if (!*base && !ct_run_setup(run)->dry_run)
        return ct_fail_setting(run, CT_ERROR_RUNTIME, "model_url",
                               "agents cannot be called here: the host must set {setting}");
    Service service = {.title = "the model's server", .url = completions_url(run, base)};
    ct_value request = ct_map(run), messages = ct_list(run);
    if (*prompt)
        add_message(run, messages, "system", prompt);
    add_message(run, messages, "user", question);
    ct_set(run, request, "messages", messages);
    if (*model)
        ct_set(run, request, "model", ct_cstring(run, model));
    Response response;
    return post(run, &service, host->model_key, request, &response)
               ? read_answer(run, &service, &response)
               : ct_nothing(run);
}
