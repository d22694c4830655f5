/* In a build without the headers of libzip and libxml2, these fail and name the packages. */
#include "ext/host/documents/docx.h"
#include "ext/host/documents/pptx.h"
#include "ext/host/documents/revision.h"
#include "ext/host/library.h"

static ct_value refuse(ct_run *run) {
    return ct_fail_unbuilt(run, "Office documents", "libzip-dev and libxml2-dev");
}

ct_value ct_docx_text(ct_run *run, const char *name, ct_text file) {
    return refuse(run);
}

bool ct_docx_images(ct_run *run, const char *name, ct_text file, ImageTaker *take, void *data) {
    return !ct_failed(refuse(run));
}

const Original *ct_original_open(ct_run *run, const char *name, ct_text file) {
    return refuse(run), NULL;
}

bool ct_original_locate(ct_run *run, const Original *original, ct_text location, Edit *edit) {
    return !ct_failed(refuse(run));
}

ct_text ct_original_revise(ct_run *run, const Original *original, const Edit *latest) {
    return refuse(run), (ct_text){0};
}

ct_text ct_prepare_svg(ct_run *run, const char *title, ct_text text) {
    return refuse(run), (ct_text){0};
}

ct_text ct_pack_slides(ct_run *run, const Slide *slides, size_t count) {
    return refuse(run), (ct_text){0};
}
