#include "ext/host/intrinsics.h"

#include "ext/host/documents/office.h"
#include "ext/host/encryption.h"
#include "ext/host/files/files.h"
#include "ext/host/services/services.h"
#include "ext/host/store/search.h"

const ct_host *ct_host_of(ct_run *run) {
    static const ct_host none;
    const ct_host *host = ct_run_setup(run)->host;
    return host ? host : &none;
}

/* FNV-1a. */
uint64_t ct_fingerprint(ct_text text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.bytes[i]) * 0x100000001b3;
    return hash;
}

bool ct_host_define(ct_engine *engine) {
    bool defined = true;
    defined = defined && ct_define_files(engine);
    defined = defined && ct_define_search(engine);
    defined = defined && ct_define_services(engine);
    defined = defined && ct_define_word(engine) && ct_define_slides(engine);
    ct_set_source_hook(engine, ct_decrypt, NULL);
    return defined;
}

ct_value ct_string_method(ct_run *run, const char *name, ct_value string) {
    if (ct_has_failed(run))
        return ct_bare(CT_FAILED);
    return ct_call_intrinsic(run, CT_STRING_METHOD, name, &(ct_arguments){&string, 1, NULL, 0});
}
