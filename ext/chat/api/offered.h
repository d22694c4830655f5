/* The tools of a request. */
#ifndef CT_CHAT_API_OFFERED_H
#define CT_CHAT_API_OFFERED_H

#include "ext/chat/api/request.h"

/* As `ct_tool_of`, but it also keeps what only some API takes:
 *
 *   api      the name of the API that the schema was written for, if it has any of the following
 *   fields   a mapping of the schema's further fields
 *   own      the whole schema, if the tool is the provider's own and no function
 */
ct_value ct_offered_tool(ct_run *run, ct_value schema);

/* A list of the request's tools as its API takes them; undefined if there are none. */
ct_value ct_write_tools(const ApiRequest *request);

/* The tools much as any API is sent them, to count their tokens. */
ct_value ct_tools_for_counting(ct_run *run, ct_items tools);

/* ---- parameters.c ---- */

/* A tool's `parameters` in a form that the API takes. A call is still checked against the schema as
 * it was given, so the model hears of whatever this form lets through. */
ct_value ct_write_parameters(ct_run *run, ct_value tool, ct_api api);

#endif
