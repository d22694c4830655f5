/* The <picture> spell, which draws HTML as a PNG in the sandboxed browser. */
#include <inttypes.h>
#include <string.h>

#include "ext/host/files/files.h"
#include "ext/host/services/sandbox.h"
#include "ext/host/services/services.h"

ct_value ct_spell_picture(ct_run *run, const ct_value *args) {
    ct_text html = ct_text_of(args[0]);
    /* The path comes first, so that no browser starts for a picture that cannot be saved. */
    const char *path = ct_file_path(
        run, PLACE_CHOSEN, ct_format(run, "picture-%016" PRIx64 ".png", ct_fingerprint(html)));
    if (!path || !ct_may_start(run))
        return ct_nothing(run);
    ct_text png = ct_run_sandboxed(run, GUEST_BROWSER, html);
    return png.bytes && ct_file_save(run, path, png) ? ct_file_image(run, path) : ct_nothing(run);
}
