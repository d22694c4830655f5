/* The spells that start a program or a request, and the registry of agents. */
#ifndef CT_HOST_SERVICES_SERVICES_H
#define CT_HOST_SERVICES_SERVICES_H

#include "ext/host/intrinsics.h"

/* Adds their rows. False without memory. */
bool ct_define_services(ct_engine *engine);

/* Counts a program or a request that is about to start. False in a dry run and after a failure,
 * and the spell then gives `ct_nothing`. */
bool ct_may_start(ct_run *run);
/* "", or CT_FAILED if the run has failed. */
ct_value ct_nothing(ct_run *run);
/* Reads JSON. `title` is what an error calls it. */
ct_value ct_parse_foreign_json(ct_run *run, ct_text json, const char *title);
/* Whether the value is a string with this word, in any case of ASCII letters. */
bool ct_is_word(ct_value value, const char *word);

ct_function ct_spell_run, ct_spell_set_by_code, ct_spell_picture, ct_spell_web_search,
    ct_spell_call_agent, ct_spell_copy_agent, ct_spell_create_agent;
#endif
