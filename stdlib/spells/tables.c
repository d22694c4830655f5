/* PowerCore's spells, apart from those that touch files, programs or services. */
#include "stdlib/library.h"

extern const Table ct_check_spell_table, ct_flow_spell_table, ct_output_spell_table,
    ct_variable_spell_table, ct_view_spell_table;

const Table *const ct_spell_tables[] = {
    &ct_check_spell_table,    &ct_flow_spell_table, &ct_output_spell_table,
    &ct_variable_spell_table, &ct_view_spell_table, NULL,
};
