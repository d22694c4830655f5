/* What other filters need to know of the lazy ones. */
#ifndef CT_STDLIB_JINJA_GENERATORS_H
#define CT_STDLIB_JINJA_GENERATORS_H

#include "runtime/language.h"
#include "runtime/sweep.h"

bool ct_reads_host_iterator(ct_value iterator);

/* Whether the items may be made one by one by a binding's language, so that a reader should sweep.
 */
static inline bool is_stream(const ct_run *run, ct_value source) {
    return is_type(source, CT_OBJECT) && run->keeper && ct_reads_host_iterator(source);
}

#endif
