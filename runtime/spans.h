/* Spans. While they are on, the mark of all output has the number of the site that printed it. Only
 * the template's own text is ever marked as such, so a byte whose history is lost counts as data.
 */
#ifndef CT_RUNTIME_SPANS_H
#define CT_RUNTIME_SPANS_H

#include "cantrip_tools.h"
#include "runtime/output.h"

/* The number of a new site, from 1; 0 on failure. */
uint32_t ct_new_site(ct_run *run, Site site);
/* A copy of source text that starts at a site, with a site for each of its lines. The text must
 * not be empty, and must have no marks. */
ct_value ct_mark_lines(ct_run *run, ct_value text, Site site);

#endif
