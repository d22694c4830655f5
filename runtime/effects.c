#include "runtime/effects.h"
ct_value ct_effects_open(ct_run *run) {
    return ct_fail(run, "no state yet");
}
ct_value ct_effects_close(ct_run *run, const ct_text views[CT_DISPLAY + 1]) {
    return ct_fail(run, "no state yet");
}
bool ct_record_output(ct_run *run, ct_value text, ct_value history) {
    return !ct_failed(ct_fail(run, "no state yet"));
}
ct_value ct_state_after(ct_run *run) {
    return ct_fail(run, "no state yet");
}
