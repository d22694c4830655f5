/* Jinja's library, apart from what works on strings and numbers. */
#include "stdlib/library.h"

extern const Table ct_generator_table, ct_global_table, ct_html_table, ct_json_table,
    ct_lipsum_table, ct_list_method_table, ct_map_method_table, ct_pprint_table, ct_sequence_table,
    ct_sorting_table, ct_test_table, ct_url_table;

const Table *const ct_jinja_tables[] = {
    &ct_generator_table,
    &ct_global_table,
    &ct_html_table,
    &ct_json_table,
    &ct_lipsum_table,
    &ct_list_method_table,
    &ct_map_method_table,
    &ct_pprint_table,
    &ct_sequence_table,
    &ct_sorting_table,
    &ct_test_table,
    &ct_url_table,
    NULL,
};
