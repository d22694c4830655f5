/* The tools that study a source, and what the parts of `ct_check` share. */
#ifndef CT_COMPILER_ANALYSIS_CHECK_H
#define CT_COMPILER_ANALYSIS_CHECK_H

#include "compiler/analysis/analysis.h"

/* How `check` reaches the templates that another includes, and those that are encrypted. */
typedef struct SourceReader {
    bool (*load)(ct_run *run, const char *name, ct_source *source);
    /* False for a source in the clear. For an encrypted one it fails the run if that does not
     * compile. */
    bool (*check_encrypted)(ct_run *run, const char *name, ct_text source,
                            const ct_options *options);
} SourceReader;

/* `ct_check`, with options that are not NULL. */
ct_value ct_check_template(ct_run *run, const SourceReader *reader, const char *name,
                           ct_text source, const ct_options *options, ct_value data,
                           ct_value state);

/* Likewise `ct_outline` and `ct_definitions`. */
ct_value ct_outline_source(ct_run *run, const char *name, ct_text source, const ct_options *given);
ct_value ct_find_definitions(ct_run *run, const char *name, ct_text source,
                             const ct_options *given);
ct_value ct_find_references(ct_run *run, const char *name, ct_text source, const ct_options *given,
                            ct_value wanted);

typedef struct Check {
    Analysis analysis; /* first, so that its `load` can find the rest */
    const SourceReader *reader;
    ct_value errors, warnings, missing;
    ct_value nodes;     /* of the state, where a bare name can be one */
    ct_value documents; /* by the name that includes use; none for one that could not be loaded */
    ct_value looked_up; /* the names that the first template's code looks for in the data */
    ct_value assigned,
        tested; /* for calls.c: the names that a source binds, and the members that it tests */
} Check;

/* Moves the run's failure to a list of diagnostics, at this place if it has none. */
void ct_check_report(Check *check, ct_value list, const char *code, const Document *document,
                     Place place);
/* Parses a source, and reports all that is wrong with it. NULL on failure. */
Document *ct_check_source(Check *check, const char *name, ct_text source);
void ct_check_calls(Check *check, const Document *document);
/* Warns of `{name}` for `{{ name }}`, and of a number that the data has as text. */
void ct_check_slips(Check *check, const Document *document);
/* These report what the template reads and they lack. */
void ct_check_data(Check *check, ct_value data);
void ct_check_against_state(Check *check, ct_value state);

#endif
