/* The marks that end a prefix for Anthropic's cache. */
#ifndef CT_CHAT_API_CACHE_H
#define CT_CHAT_API_CACHE_H

#include "ext/chat/api/api.h"

/* The seconds of a lifetime such as "5m" or "1h"; 0 if it is no lifetime. */
int64_t ct_cache_seconds(ct_value lifetime);
/* Fails the run unless a value will do as a message's `cache`. */
bool ct_check_cache(ct_run *run, ct_value cache);

/* Puts a message's mark, if it has one, on the last of some blocks that can take one. */
void ct_mark_for_cache(ct_run *run, ct_value blocks, ct_value message);
/* Brings the marks of a whole request within the API's rules. Its blocks must be the run's own. */
void ct_settle_cache_marks(ct_run *run, ct_value body);

#endif
