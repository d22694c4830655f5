/* Posting JSON to a service, with libcurl. */
#ifndef CT_HOST_SERVICES_HTTP_H
#define CT_HOST_SERVICES_HTTP_H

#include "ext/host/process.h"

typedef struct Service {
    const char *title; /* what errors call it. They never show the address, which may be secret. */
    const char *url;
    ct_text key; /* empty for none */
} Service;

typedef struct Response {
    long status;
    ct_buffer body;
} Response;

/* Tries again after 408, 429, 5xx and a dropped connection, all within `ct_limits.seconds`, and
 * follows no redirect. False only if there is no response. */
bool ct_post(ct_run *run, const Service *service, const char *json, Response *response);

#endif
