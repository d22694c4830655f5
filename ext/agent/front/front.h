/* The agent language's part of the API for front ends, which is in cantrip_front.h. */
#ifndef CT_AGENT_FRONT_FRONT_H
#define CT_AGENT_FRONT_FRONT_H

#include "engine/settings.h"
#include "ext/agent/agent.h"

/* These three are the functions of ExtensionType. */
bool ct_configure_setup(ct_run *run, ct_value settings);
void ct_prepare_result(ct_run *run);
void ct_add_to_result(ct_run *run, ct_value result);

#endif
