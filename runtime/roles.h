/* The roles that a message may have, which both `check` and a render hold it to. */
#ifndef CT_RUNTIME_ROLES_H
#define CT_RUNTIME_ROLES_H

#include "runtime/run.h"

/* Fails the run for any other. */
static inline bool check_message_role(ct_run *run, ct_value role) {
    const ct_value roles[] = {LITERAL("system"), LITERAL("developer"), LITERAL("user"),
                              LITERAL("assistant"), LITERAL("tool")};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (is_string(role) && same_string(role, roles[i]))
            return true;
    if (!is_string(role))
        return !ct_failed(ct_fail_type(run, "a message's role", "a string",
                                       is_undefined(role) ? ct_none() : role));
    ct_fail(run, "a message's role must be system, developer, user, assistant or tool, not '%.*s'",
            STRING_ARGS(role));
    ct_suggest_among(run, role, (ct_items){roles, COUNT_OF(roles)});
    return false;
}

#endif
