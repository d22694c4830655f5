/* How a model is taught to write a command, and is held to that. */
#ifndef CT_AGENT_COMMANDS_SYNTAX_H
#define CT_AGENT_COMMANDS_SYNTAX_H

#include "runtime/access.h"

/* Fails the run unless a command can have this name. `number` counts the tools from 1. */
bool ct_check_command_name(ct_run *run, ct_value name, size_t number);
/* Whether a key can be written without quotes. */
bool ct_is_bare_key(ct_value key);

#endif
