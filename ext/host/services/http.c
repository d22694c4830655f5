#include "ext/host/services/http.h"

#include "ext/host/library.h"

#ifdef CT_HAS_CURL
#include <curl/curl.h>
#include <poll.h>
#include <pthread.h>

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_strerror) \
    X(curl_easy_cleanup) X(curl_slist_append) X(curl_slist_free_all) \
    X(curl_multi_init) X(curl_multi_add_handle) X(curl_multi_perform) X(curl_multi_poll) \
    X(curl_multi_info_read) X(curl_multi_remove_handle) X(curl_multi_cleanup)
// clang-format on
/* These are also macros, which check their arguments only in a direct call. */
#undef curl_easy_setopt
#undef curl_easy_getinfo
CT_LIBRARY(Curl, open_curl, CT_HAS_CURL, CURL_FUNCTIONS)

enum {
    MOST_ATTEMPTS = 3,
    FIRST_PAUSE_MILLISECONDS = 250,
    /* A run that waits looks this often for an interrupt. */
    WAKING_MILLISECONDS = 50,
    /* The values that are read from a response can take many times the size of its text. */
    LARGEST_RESPONSE = 8 << 20,
};

typedef struct Transfer {
    ct_run *run;
    const Service *service;
    Response *response;
    int64_t deadline;
    Curl curl;
    CURL *handle;
    struct curl_slist *headers;
} Transfer;

#define SET(transfer, option, value) \
    ((transfer)->curl.curl_easy_setopt((transfer)->handle, CURLOPT_##option, value) == CURLE_OK)

static size_t receive(char *bytes, size_t one, size_t size, void *data) {
    Transfer *transfer = data;
    ct_buffer *body = &transfer->response->body;
    if (body->size + size > LARGEST_RESPONSE)
        ct_fail_as(transfer->run, CT_ERROR_LIMIT, "%s sent more than %d bytes",
                   transfer->service->title, LARGEST_RESPONSE);
    else if (ct_collect(transfer->run, body, (ct_text){bytes, size}, transfer->service->title))
        return size;
    return 0;
}

static bool add_header(Transfer *transfer, const char *header) {
    struct curl_slist *longer =
        header ? transfer->curl.curl_slist_append(transfer->headers, header) : NULL;
    transfer->headers = longer ? longer : transfer->headers;
    return longer != NULL;
}

static bool add_key(Transfer *transfer) {
    ct_run *run = transfer->run;
    ct_text key = transfer->service->key;
    for (size_t i = 0; i < key.length; i++)
        if ((unsigned char)key.bytes[i] < ' ' || (unsigned char)key.bytes[i] > '~')
            return !ct_failed(ct_fail(run, "the key for %s holds a character that no key has",
                                      transfer->service->title));
    ct_value header = ct_format(run, "Authorization: Bearer %.*s", (int)key.length, key.bytes);
    return !key.length || add_header(transfer, ct_to_cstring(run, header));
}

static bool allow_only_http(Transfer *transfer) {
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    return SET(transfer, PROTOCOLS_STR, "http,https");
#else
    return SET(transfer, PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
}

/* libcurl's defaults check the certificate and the host's name, and follow no redirect. */
static bool prepare(Transfer *transfer, const char *json) {
    return add_header(transfer, "Content-Type: application/json") &&
           add_header(transfer, "Accept: application/json") && add_header(transfer, "Expect:") &&
           add_key(transfer) && SET(transfer, HTTPHEADER, transfer->headers) &&
           SET(transfer, URL, transfer->service->url) && allow_only_http(transfer) &&
           SET(transfer, DEFAULT_PROTOCOL, "https") &&
           SET(transfer, USERAGENT, "cantrip/" CT_VERSION) && SET(transfer, POSTFIELDS, json) &&
           SET(transfer, ACCEPT_ENCODING, "") && SET(transfer, NOSIGNAL, 1L) &&
           SET(transfer, WRITEFUNCTION, receive) && SET(transfer, WRITEDATA, transfer);
}

/* As `curl_easy_perform`, which can take a whole second to notice that it must stop. */
static CURLcode exchange(Transfer *transfer) {
    const Curl *curl = &transfer->curl;
    CURLM *multi = curl->curl_multi_init();
    if (!multi)
        return CURLE_OUT_OF_MEMORY;
    int running = 0, queued = 0;
    CURLMcode status = curl->curl_multi_add_handle(multi, transfer->handle);
    while (status == CURLM_OK && ct_may_continue(transfer->run)) {
        status = curl->curl_multi_perform(multi, &running);
        if (status != CURLM_OK || !running)
            break;
        status = curl->curl_multi_poll(multi, NULL, 0, WAKING_MILLISECONDS, NULL);
    }
    const CURLMsg *outcome = curl->curl_multi_info_read(multi, &queued);
    CURLcode code = outcome ? outcome->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl->curl_multi_remove_handle(multi, transfer->handle);
    curl->curl_multi_cleanup(multi);
    return code;
}

static CURLcode attempt(Transfer *transfer) {
    const Curl *curl = &transfer->curl;
    long left = (long)(transfer->deadline - ct_milliseconds());
    transfer->response->body.size = 0;
    CURLcode code =
        left > 0 && SET(transfer, TIMEOUT_MS, left) ? exchange(transfer) : CURLE_OPERATION_TIMEDOUT;
    curl->curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &transfer->response->status);
    return code;
}

static bool is_worth_retrying(CURLcode code, long status) {
    if (code == CURLE_OK)
        return status == 408 || status == 429 || status / 100 == 5;
    /* These are the ways in which a dropped connection shows. */
    return code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
           code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2_STREAM;
}

/* Waits for the next attempt; false if that would be in vain, or too late. */
static bool pause_after(Transfer *transfer, int attempts) {
    if (attempts == MOST_ATTEMPTS)
        return false;
    curl_off_t asked = 0;
    transfer->curl.curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &asked);
    asked = asked < INT32_MAX ? asked : INT32_MAX;
    int64_t end =
        ct_milliseconds() + (asked > 0 ? asked * 1000 : FIRST_PAUSE_MILLISECONDS << (attempts - 1));
    if (end >= transfer->deadline)
        return false;
    while (ct_milliseconds() < end && ct_may_continue(transfer->run))
        poll(NULL, 0, WAKING_MILLISECONDS);
    return !ct_has_failed(transfer->run);
}

static void perform(Transfer *transfer) {
    CURLcode code = attempt(transfer);
    for (int attempts = 1;
         is_worth_retrying(code, transfer->response->status) && pause_after(transfer, attempts);
         attempts++)
        code = attempt(transfer);
    if (code == CURLE_OPERATION_TIMEDOUT)
        ct_fail_late(transfer->run, transfer->service->title);
    else if (code != CURLE_OK)
        ct_fail_as(transfer->run, CT_ERROR_IO, "the request to %s failed: %s",
                   transfer->service->title, transfer->curl.curl_easy_strerror(code));
}

bool ct_post(ct_run *run, const Service *service, const char *json, Response *response) {
    Transfer transfer = {
        .run = run, .service = service, .response = response, .deadline = ct_deadline(run)};
    *response = (Response){0};
    if (!open_curl(run, &transfer.curl))
        return false;
    /* The first handle sets the library up, which is safe among threads only since libcurl 7.84. */
    static pthread_mutex_t setup = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&setup);
    transfer.handle = transfer.curl.curl_easy_init();
    pthread_mutex_unlock(&setup);
    if (transfer.handle && prepare(&transfer, json))
        perform(&transfer);
    else
        ct_fail(run, "libcurl could not set up the request to %s", service->title);
    transfer.curl.curl_easy_cleanup(transfer.handle);
    transfer.curl.curl_slist_free_all(transfer.headers);
    return !ct_has_failed(run);
}

#else

bool ct_post(ct_run *run, const Service *service, const char *json, Response *response) {
    return !ct_failed(
        ct_fail_unbuilt(run, "web search and calls to other agents", "libcurl4-openssl-dev"));
}

#endif
