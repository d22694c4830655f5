/* Y-Agent's commands, and the prompts that teach them. */
#include "stdlib/library.h"

extern const Table ct_flow_command_table, ct_prompt_table, ct_template_command_table,
    ct_tools_prompt_table;

const Table *const ct_command_tables[] = {
    &ct_flow_command_table,
    &ct_prompt_table,
    &ct_template_command_table,
    &ct_tools_prompt_table,
    NULL,
};
