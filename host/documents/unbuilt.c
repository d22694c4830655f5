/* What stands in for the code that needs libzip and libxml2, in a build without their headers. */
#include "host/documents/docx.h"
#include "host/library.h"

static ct_value refuse(ct_run *run) {
    return ct_fail_unbuilt(run, "Office documents", "libzip-dev and libxml2-dev");
}

ct_value ct_docx_text(ct_run *run, const char *name, ct_text file) {
    return refuse(run);
}

bool ct_docx_images(ct_run *run, const char *name, ct_text file, ImageTaker *take, void *data) {
    return !ct_failed(refuse(run));
}
