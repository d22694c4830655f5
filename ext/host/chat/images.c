/* Pictures for a chat API, which cannot read the root. */
#include <string.h>

#include "ext/host/intrinsics.h"
#include "ext/host/system.h"

static const char *media_type(ct_text image) {
    static const char *const signatures[][2] = {
        {"\x89PNG", "png"}, {"\xff\xd8\xff", "jpeg"}, {"GIF8", "gif"}, {"RIFF", "webp"}};
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (image.length >= 4 &&
            memcmp(image.bytes, signatures[i][0], strlen(signatures[i][0])) == 0)
            return signatures[i][1];
    return NULL;
}

static char *put_base64(char *target, ct_text bytes) {
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.length; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < bytes.length ? (uint8_t)bytes.bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            *target++ = at + i <= bytes.length ? letters[group >> (18 - 6 * i) & 63] : '=';
    }
    return target;
}

ct_value ct_host_image_url(ct_run *run, ct_value path) {
    const char *name = ct_to_cstring(run, path), *root = ct_host_of(run)->root;
    if (!name || !root)
        return name ? path : ct_bare(CT_FAILED);
    ct_text image = ct_read_beneath(run, root, name);
    if (!image.bytes)
        return ct_bare(CT_FAILED);
    const char *type = media_type(image);
    char *url = type ? ct_allocate(run, image.length / 3 * 4 + 40) : NULL;
    if (!url)
        return ct_fail_as(run, CT_ERROR_DATA, "%s is not a PNG, JPEG, GIF or WebP picture", name);
    char *end = put_base64(stpcpy(stpcpy(stpcpy(url, "data:image/"), type), ";base64,"), image);
    return ct_borrow(url, (size_t)(end - url), true);
}
