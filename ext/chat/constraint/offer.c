#include "ext/chat/constraint/offer.h"

#include "ext/chat/format/expectation.h"

CallableTools ct_callable_tools(ct_run *run, ct_value request) {
    Offer offer = ct_read_offer(run, request);
    CallableTools callable = {.tools = ct_map(run),
                              .is_required = offer.choice == CHOICE_REQUIRED,
                              .allows_several = offer.allows_several};
    bool has_tools = is_given(offer.tools) && offer.choice != CHOICE_NONE;
    ct_entries tools = has_tools ? ct_entries_of(run, offer.tools) : (ct_entries){0};
    for (size_t i = 0; i < tools.count; i++)
        if (is_undefined(offer.chosen) || ct_contains(run, offer.chosen, tools.values[i].key))
            ct_put(run, callable.tools, tools.values[i].key, tools.values[i].value);
    if (callable.is_required && tools.count == 0)
        ct_fail_as(run, CT_ERROR_DATA, "tool_choice requires a call, but there are no tools");
    return callable;
}
