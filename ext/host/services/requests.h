/* The two services' requests and responses. Each counts itself, and gives "" in a dry run. */
#ifndef CT_HOST_SERVICES_REQUESTS_H
#define CT_HOST_SERVICES_REQUESTS_H

#include "cantrip_host.h"

/* Bocha's hits, as JSON. */
ct_value ct_search_web(ct_run *run, const char *query, const char *freshness, int count);
/* The answer of an OpenAI-compatible server. `model` and `prompt` may be empty. */
ct_value ct_ask_model(ct_run *run, const char *model, const char *prompt, const char *question);

#endif
