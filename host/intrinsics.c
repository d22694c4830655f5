#include "host/intrinsics.h"

#include "host/files/files.h"
#include "host/store/search.h"

const ct_host *ct_host_of(ct_run *run) {
    static const ct_host none;
    const ct_host *host = ct_run_setup(run)->host;
    return host ? host : &none;
}

bool ct_host_define(ct_engine *engine) {
    bool defined = true;
    defined = defined && ct_define_files(engine);
    defined = defined && ct_define_search(engine);
    return defined;
}
