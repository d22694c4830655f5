/* The tools that a prompt offers, and what its reply may therefore run.
 *
 * A tool here is a mapping as ext/chat/api/offered.h has it. One that names a command also has
 * `by_name`. One that is a function of the host's also has `function`, a list of ids: see ct_setup.
 */
#ifndef CT_AGENT_CONVERSATION_OFFER_H
#define CT_AGENT_CONVERSATION_OFFER_H

#include "ext/agent/command.h"

/* The command of this name as a tool. The run fails if there is none. */
ct_value ct_tool_of_command(ct_run *run, ct_value name);
/* A list of tools, from a list of schemas and of commands' names. */
ct_value ct_read_tools(ct_run *run, ct_value given);
/* The setup's tools; undefined if it has none. */
ct_value ct_setup_tools(ct_run *run);
/* After a prompt: has its node remember what `ct_setup_tools` gave, until its next prompt. */
bool ct_remember_offer(ct_run *run, ct_value offered);
/* For a reply: the list of tools that its prompt offered. It is none if that prompt offered no
 * tools, and undefined if nothing is known of any prompt. */
ct_value ct_recall_offer(ct_run *run);

/* The name of the offered tool that a native call means. It differs from the name in the call if
 * the API did not allow the tool's own. */
ct_value ct_name_as_offered(ct_run *run, ct_value name);
/* Whether a provider's namespace or toolset of this name was offered. */
bool ct_is_offered_group(ct_run *run, ct_value group);

/* Decides what serves a call. On entry, `call->row` is the row of that name, if there is one.
 * Afterwards the call has a row, or a function, or neither if the caller must run it. Gives the
 * tool that was offered for it, or undefined. The run fails if the call must be refused. */
ct_value ct_choose_server(ct_run *run, Call *call);

#endif
