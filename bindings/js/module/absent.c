/* The standard host's spells and commands need files, programs, the network or SQLite. Here they
 * keep their shapes, so that a source or a bundle is read as it is elsewhere, and they fail. */
#include "bindings/js/module/module.h"

ct_value js_refuse_absent(ct_run *run, const ct_value *args) {
    return ct_fail(run,
                   "'%s' needs files, programs, the network or SQLite, which the JavaScript "
                   "package does not have; the command line and the Python package do",
                   (const char *)ct_intrinsic_data(run));
}

bool js_define_absent(ct_engine *engine) {
    return ct_define(engine, js_absent_rows, js_absent_row_count);
}
