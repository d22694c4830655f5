/* Reads any bytes as a Word document. Those that are no zip stand for its body instead, since a
 * zip's checksums would keep nearly every mutation from reaching the XML. */
#include <string.h>

#include "cantrip_agent.h"
#include "ext/host/documents/docx.h"
#include "ext/host/documents/office.h"
#include "ext/host/documents/revision.h"
#include "ext/host/documents/zip.h"

static ct_text document_around(ct_run *run, ct_text body) {
    static const char types[] = "<Types/>";
    static const char links[] = "<Relationships><Relationship Type='/officeDocument' "
                                "Target='word/document.xml'/></Relationships>";
    Package package = {0};
    ct_add_part(run, &package, "[Content_Types].xml", (ct_text){types, strlen(types)});
    ct_add_part(run, &package, "_rels/.rels", (ct_text){links, strlen(links)});
    ct_add_part(run, &package, "word/document.xml", body);
    return ct_zip(run, &package);
}

static bool check_image(ct_run *run, void *data, const char *name, ct_text content) {
    if (*name == '.' || strpbrk(name, "/\\"))
        __builtin_trap();
    return true;
}

/* Comments on the middle of the text, and then replaces it. */
static void revise(ct_run *run, ct_text file, ct_text text) {
    size_t start = ct_cut_text(text, text.length / 8).length;
    size_t end = ct_cut_text(text, text.length * 2 / 3).length;
    ct_text location = {text.bytes + start, end - start};
    Edit comment = {.text = text, .author = "A"};
    Edit replacement = {.text = {"a\nb\t", 4}, .earlier = &comment};
    const Original *original = start < end ? ct_original_open(run, "input", file) : NULL;
    if (original && ct_original_locate(run, original, location, &comment) &&
        ct_original_locate(run, original, location, &replacement))
        ct_docx_text(run, "copy", ct_original_revise(run, original, &replacement));
}

static ct_value examine(ct_run *run, void *data) {
    ct_text file = *(const ct_text *)data;
    if (file.length < 2 || memcmp(file.bytes, "PK", 2) != 0)
        file = document_around(run, file);
    ct_value text = ct_docx_text(run, "input", file);
    if (!ct_failed(text) && ct_docx_images(run, "input", file, check_image, NULL))
        revise(run, file, ct_text_of(text));
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = engine ? ct_run_new(engine) : NULL;
    if (run) {
        ct_run_limits(run)->file = 1 << 20;
        ct_run_limits(run)->steps = 5000000;
        ct_transact(run, examine, &(ct_text){(const char *)bytes, size});
    }
    ct_run_free(run);
    ct_engine_free(engine);
    return 0;
}
