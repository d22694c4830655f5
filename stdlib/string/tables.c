#include "stdlib/string/methods.h"

const Table *const ct_string_tables[] = {&ct_case_table,
                                         &ct_format_table,
                                         &ct_layout_table,
                                         &ct_number_table,
                                         &ct_percent_table,
                                         &ct_predicate_table,
                                         &ct_replace_table,
                                         &ct_search_table,
                                         &ct_split_table,
                                         &ct_wrap_table,
                                         NULL};
