/* Tools' names and calls' ids in the forms that the APIs allow. */
#ifndef CT_CHAT_API_NAMES_H
#define CT_CHAT_API_NAMES_H

#include "ext/chat/api/api.h"

/* The name by which every API knows a tool. It is the tool's own, if that has at most 64 letters,
 * digits, `_` and `-`. Otherwise it is the nearest such name, and then a hash of the tool's own. */
ct_value ct_allowed_name(ct_run *run, ct_value name);

bool ct_is_allowed_id(ct_api api, ct_value id);
/* Nine letters and digits, which is the one form that every server takes. The same text and number
 * always give the same id. */
ct_value ct_new_call_id(ct_run *run, ct_value text, uint64_t number);

#endif
