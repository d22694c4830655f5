#include "host/services/requests.h"

#include "host/library.h"

#if defined(CT_HAS_CJSON) && defined(CT_HAS_CURL)
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "host/services/http.h"
#include "host/services/services.h"

#define JSON_FUNCTIONS(X)               \
    X(cJSON_CreateObject)               \
    X(cJSON_AddArrayToObject)           \
    X(cJSON_AddItemToArray)             \
    X(cJSON_AddStringToObject)          \
    X(cJSON_AddNumberToObject)          \
    X(cJSON_AddTrueToObject)            \
    X(cJSON_PrintUnformatted)           \
    X(cJSON_ParseWithLength)            \
    X(cJSON_GetObjectItemCaseSensitive) \
    X(cJSON_GetStringValue) X(cJSON_IsArray) X(cJSON_IsObject) X(cJSON_Delete) X(cJSON_free)
CT_LIBRARY(Json, open_json, "libcjson.so.1", "libcjson1", JSON_FUNCTIONS)

#define BOCHA_URL "https://api.bochaai.com/v1/web-search"

enum {
    LONGEST_REASON = 300,
    /* A shorter key is a stand-in such as "ollama", which an answer may well use as a word. */
    SHORTEST_SECRET = 10,
};

typedef struct Exchange {
    ct_run *run;
    Service service;
    Json json;
    cJSON *request, *reply;
} Exchange;

static const cJSON *member(const Exchange *exchange, const cJSON *object, const char *name) {
    return exchange->json.cJSON_GetObjectItemCaseSensitive(object, name);
}

/* NULL unless the object has a string there. */
static const char *text_at(const Exchange *exchange, const cJSON *object, const char *name) {
    return exchange->json.cJSON_GetStringValue(member(exchange, object, name));
}

/* The first item of a list, or NULL. */
static const cJSON *first_at(const Exchange *exchange, const cJSON *object, const char *name) {
    const cJSON *list = member(exchange, object, name);
    return exchange->json.cJSON_IsArray(list) ? list->child : NULL;
}

/* A service may quote the key back; it is starred out in the reply's own tree. */
static ct_value without_key(const Exchange *exchange, const char *text, size_t shortest) {
    ct_text key = exchange->service.key;
    char *at = (char *)text, *end = at + strlen(text);
    while (key.length >= shortest && (at = memmem(at, (size_t)(end - at), key.bytes, key.length)))
        at = (char *)memset(at, '*', key.length) + key.length;
    return ct_mended_string(exchange->run, text, (size_t)(end - text));
}

static ct_value fail_refused(const Exchange *exchange, long status) {
    const cJSON *reply = exchange->reply;
    const char *reasons[] = {text_at(exchange, member(exchange, reply, "error"), "message"),
                             text_at(exchange, reply, "error"), text_at(exchange, reply, "message"),
                             text_at(exchange, reply, "msg")};
    ct_text reason = {"", 0};
    for (size_t i = 0; i < COUNT_OF(reasons) && !reason.length; i++)
        reason = reasons[i] ? ct_text_of(without_key(exchange, reasons[i], 1)) : reason;
    return ct_fail(
        exchange->run, "%s answered with status %ld%s%s%.*s", exchange->service.title, status,
        status / 100 == 3 ? ", and redirects are not followed" : "", reason.length ? ": " : "",
        reason.length < LONGEST_REASON ? (int)reason.length : LONGEST_REASON, reason.bytes);
}

static ct_value fail_unreadable(const Exchange *exchange) {
    return ct_fail(exchange->run, "%s sent an answer that is not in its documented form",
                   exchange->service.title);
}

static bool begin(Exchange *exchange, const char *key) {
    /* A key that was read from a file often has a line's end. */
    key = key ? key + strspn(key, " \t\r\n") : "";
    size_t length = strlen(key);
    while (length && strchr(" \t\r\n", key[length - 1]))
        length--;
    exchange->service.key = (ct_text){key, length};
    if (!ct_may_start(exchange->run) || !open_json(exchange->run, &exchange->json))
        return false;
    exchange->request = exchange->json.cJSON_CreateObject();
    return true;
}

/* Sends the request, if it was `built`, and gives what `read` makes of a good reply. */
static ct_value finish(Exchange *exchange, bool built, ct_value (*read)(const Exchange *)) {
    const Json *json = &exchange->json;
    char *text = built ? json->cJSON_PrintUnformatted(exchange->request) : NULL;
    ct_value result = ct_bare(CT_FAILED);
    Response response;
    if (!text) {
        ct_fail_as(exchange->run, CT_ERROR_MEMORY, "out of memory");
    } else if (ct_post(exchange->run, &exchange->service, text, &response)) {
        exchange->reply = json->cJSON_ParseWithLength(response.body.bytes, response.body.size);
        result =
            response.status / 100 == 2 ? read(exchange) : fail_refused(exchange, response.status);
    }
    json->cJSON_free(text);
    json->cJSON_Delete(exchange->request);
    json->cJSON_Delete(exchange->reply);
    return result;
}

/* ---- Bocha ---- */

static ct_value read_hits(const Exchange *exchange) {
    static const char *const fields[] = {"name",    "url",      "snippet",
                                         "summary", "siteName", "datePublished"};
    ct_run *run = exchange->run;
    /* An error can come with status 200; its code is then a number or a string. */
    const cJSON *code = member(exchange, exchange->reply, "code"),
                *data = member(exchange, exchange->reply, "data");
    long status = !code               ? 200
                  : code->valuestring ? strtol(code->valuestring, NULL, 10)
                                      : code->valueint;
    if (status != 200)
        return fail_refused(exchange, status);
    if (!exchange->json.cJSON_IsObject(data))
        return fail_unreadable(exchange);
    ct_value hits = ct_list(run);
    for (const cJSON *page = first_at(exchange, member(exchange, data, "webPages"), "value");
         page && !ct_has_failed(run); page = page->next) {
        ct_value hit = ct_map(run);
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            const char *text = text_at(exchange, page, fields[i]);
            if (text)
                ct_set(run, hit, fields[i], without_key(exchange, text, SHORTEST_SECRET));
        }
        ct_append(run, hits, hit);
    }
    return ct_to_json(run, hits);
}

ct_value ct_search_web(ct_run *run, const char *query, const char *freshness, int count) {
    const ct_host *host = ct_host_of(run);
    const char *url = host->search_url && *host->search_url ? host->search_url : BOCHA_URL;
    Exchange exchange = {.run = run, .service = {.title = "the search service", .url = url}};
    if (!ct_run_setup(run)->dry_run && (!host->search_key || !*host->search_key))
        return ct_fail(run, "web search is not set up here: the host must set BOCHA_API_KEY");
    if (!begin(&exchange, host->search_key))
        return ct_nothing(run);
    const Json *json = &exchange.json;
    bool built = json->cJSON_AddStringToObject(exchange.request, "query", query) &&
                 json->cJSON_AddStringToObject(exchange.request, "freshness", freshness) &&
                 json->cJSON_AddNumberToObject(exchange.request, "count", count) &&
                 json->cJSON_AddTrueToObject(exchange.request, "summary");
    return finish(&exchange, built, read_hits);
}

/* ---- Chat completions ---- */

static ct_value read_completion(const Exchange *exchange) {
    const cJSON *choice = first_at(exchange, exchange->reply, "choices"),
                *message = member(exchange, choice, "message");
    const char *content = text_at(exchange, message, "content"),
               *ending = text_at(exchange, choice, "finish_reason");
    content = content ? content : text_at(exchange, message, "refusal");
    if (!content)
        return member(exchange, exchange->reply, "error") ? fail_refused(exchange, 200)
                                                          : fail_unreadable(exchange);
    if (ending && strcmp(ending, "length") == 0)
        ct_notice(exchange->run, "the agent's answer was cut short at its model's token limit");
    return without_key(exchange, content, SHORTEST_SECRET);
}

static bool add_message(const Json *json, cJSON *messages, const char *role, const char *content) {
    cJSON *message = messages ? json->cJSON_CreateObject() : NULL;
    return json->cJSON_AddItemToArray(messages, message) &&
           json->cJSON_AddStringToObject(message, "role", role) &&
           json->cJSON_AddStringToObject(message, "content", content);
}

ct_value ct_ask_model(ct_run *run, const char *model, const char *prompt, const char *question) {
    const ct_host *host = ct_host_of(run);
    const char *base = host->model_url ? host->model_url : "";
    size_t length = strlen(base);
    if (!length && !ct_run_setup(run)->dry_run)
        return ct_fail(run, "agents cannot be called here: the host must set OPENAI_BASE_URL");
    while (length && base[length - 1] == '/')
        length--;
    const char *url =
        ct_to_cstring(run, ct_format(run, "%.*s/chat/completions", (int)length, base));
    Exchange exchange = {.run = run, .service = {.title = "the model's server", .url = url}};
    if (!begin(&exchange, host->model_key))
        return ct_nothing(run);
    const Json *json = &exchange.json;
    cJSON *messages = json->cJSON_AddArrayToObject(exchange.request, "messages");
    bool built = (!*model || json->cJSON_AddStringToObject(exchange.request, "model", model)) &&
                 (!*prompt || add_message(json, messages, "system", prompt)) &&
                 add_message(json, messages, "user", question);
    return finish(&exchange, built, read_completion);
}

#else

#define PACKAGES "libcurl4-openssl-dev and libcjson-dev"

ct_value ct_search_web(ct_run *run, const char *query, const char *freshness, int count) {
    return ct_fail_unbuilt(run, "web search", PACKAGES);
}

ct_value ct_ask_model(ct_run *run, const char *model, const char *prompt, const char *question) {
    return ct_fail_unbuilt(run, "calls to other agents", PACKAGES);
}

#endif
