/* What the parts of `ct_check` share. */
#ifndef CT_ENGINE_CHECK_H
#define CT_ENGINE_CHECK_H

#include "compiler/analysis.h"

typedef struct Check {
    Analysis analysis; /* first, so that its `load` can find the rest */
    ct_value errors, warnings, missing;
    ct_value nodes;     /* of the state, where a bare name can be one */
    ct_value documents; /* by the name that includes use; none for one that could not be loaded */
} Check;

/* Moves the run's failure to a list of problems, at this place if it has none. */
void ct_check_report(Check *check, ct_value problems, const Document *document, Place place);
/* Reports all that is wrong with a source, and parses what is left of it. NULL on failure. */
Document *ct_check_source(Check *check, const char *name, ct_text source);
/* These report what the template reads and they lack. */
void ct_check_data(Check *check, ct_value data);
void ct_check_against_state(Check *check, ct_value state);

#endif
