/* Pictures for a chat API, which cannot read the root. */
#include "ext/host/intrinsics.h"
#include "ext/host/system.h"

ct_value ct_host_image_url(ct_run *run, ct_value path) {
    const char *name = ct_to_cstring(run, path), *root = ct_host_of(run)->root;
    if (!name || !root)
        return name ? path : ct_bare(CT_FAILED);
    ct_text image = ct_read_beneath(run, root, name);
    if (!image.bytes)
        return ct_bare(CT_FAILED);
    ct_value url = ct_picture_url(run, image.bytes, image.length);
    if (ct_type_of(url) == CT_UNDEFINED)
        return ct_fail_as(run, CT_ERROR_DATA, "%s is not a PNG, JPEG, GIF or WebP picture", name);
    return url;
}
