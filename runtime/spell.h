/* Finding the row for a spell as it is written. */
#ifndef CT_RUNTIME_SPELL_H
#define CT_RUNTIME_SPELL_H

#include "runtime/intrinsic.h"

/* The row for a tag's name or a placeholder, or NULL. `*key` is what its `*` stood for. */
const Binding *ct_find_spell(const Registry *registry, ct_value name, ct_dialect dialect,
                             ct_value *key);
/* The position of a parameter; -1 if the row has none of that name. */
int ct_parameter_named(const Binding *row, ct_value name);

static inline bool takes(const Binding *spell, const char *name) {
    return ct_parameter_named(spell, make_string(name, strlen(name), 0)) >= 0;
}
static inline bool needs_body(const Binding *spell) {
    int position = ct_parameter_named(spell, LITERAL("body"));
    return position >= 0 && position < spell->required;
}

/* All that decides how text with this spell in it is parsed, as a number that is never 0. Bundles
 * store it, so its bits must keep their meaning. */
uint16_t ct_spell_signature(const Binding *spell);

#endif
