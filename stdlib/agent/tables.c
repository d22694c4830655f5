/* The agent language's names: `sys`, `role`, node references, and what lists gain. */
#include "stdlib/library.h"

extern const Table ct_list_member_table, ct_reference_table, ct_role_table, ct_system_table,
    ct_talk_table;

const Table *const ct_agent_tables[] = {
    &ct_list_member_table, &ct_reference_table, &ct_role_table,
    &ct_system_table,      &ct_talk_table,      NULL,
};
