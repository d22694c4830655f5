#include "host/intrinsics.h"

#include "host/encryption.h"
#include "host/files/files.h"
#include "host/services/services.h"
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
    defined = defined && ct_define_services(engine);
    ct_set_source_hook(engine, ct_decrypt, NULL);
    return defined;
}
