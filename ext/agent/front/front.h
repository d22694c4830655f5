/* The agent language's part of the API for front ends, which is in cantrip_front.h. */
#ifndef CT_AGENT_FRONT_FRONT_H
#define CT_AGENT_FRONT_FRONT_H

#include "engine/settings.h"
#include "ext/agent/agent.h"

/* Sends a prompt through the chat template of the setup's `model`, as `ct_chat_apply` does. */
ct_value ct_apply_model(ct_run *run, ct_value prompt, ct_chat_result wanted);

/* These three are the functions of ExtensionType. */
bool ct_configure_setup(ct_run *run, ct_value settings);
void ct_prepare_result(ct_run *run);
void ct_add_to_result(ct_run *run, ct_value result);

#endif
