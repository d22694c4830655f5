/* Searching the knowledge base. */
#ifndef CT_HOST_STORE_SEARCH_H
#define CT_HOST_STORE_SEARCH_H

#include "ext/host/intrinsics.h"

bool ct_define_search(ct_engine *engine);

/* Up to `count` pairs [position, score] among the state's `documents`, best first. */
ct_value ct_find_documents(ct_run *run, ct_value documents, ct_value query, ct_value category,
                           int64_t count);

#endif
