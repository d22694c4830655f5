/* Tools that are offered to a model. */
#ifndef CT_CHAT_TOOLS_H
#define CT_CHAT_TOOLS_H

#include "runtime/access.h"

/* A tool as `{name, description, parameters, strict}`, from its schema for either of OpenAI's APIs,
 * Anthropic's or MCP. The name may be missing. */
ct_value ct_tool_of(ct_run *run, ct_value schema);
/* The one of a list of such tools that has this name; undefined if none has. */
ct_value ct_find_tool(ct_run *run, ct_value tools, ct_value name);

/* The schema that a pointer such as `#/$defs/Order` names; undefined if there is none. */
ct_value ct_follow_reference(ct_run *run, ct_value schema, ct_value pointer);

#endif
