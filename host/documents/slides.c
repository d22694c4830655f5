/* The spells that make a PowerPoint file from drawings, and link to one. */
#include <arpa/inet.h>
#include <string.h>

#include "host/documents/office.h"
#include "host/documents/pptx.h"
#include "host/documents/zip.h"
#include "host/files/files.h"
#include "host/process.h"
#include "host/services/services.h"

/* ---- Gathering the slides ---- */

/* A <slide> runs before its <ppt_merge>, and waits for it here. If it went through the body's text
 * instead, data could pass for one. */
typedef struct Waiting {
    ct_value source;
    const struct Waiting *earlier, **latest;
} Waiting;

static ct_value prepare_nothing(ct_run *run, void *data) {
    return ct_undefined();
}

static void take_back(ct_run *run, void *data) {
    const Waiting *slide = data;
    *slide->latest = slide->earlier;
}

static const ct_staging staging = {.prepare = prepare_nothing, .discard = take_back};

static const Waiting **latest_slide(ct_run *run) {
    return ct_slot(run, &staging, sizeof(const Waiting *));
}

static ct_value add_slide(ct_run *run, const ct_value *args) {
    const Waiting **latest = latest_slide(run);
    Waiting *slide = ct_allocate(run, sizeof *slide);
    if (latest && slide) {
        ct_text source = ct_text_of(args[0]);
        *slide = (Waiting){ct_string(run, source.bytes, source.length), *latest, latest};
        *latest = slide;
        ct_stage_work(run, &staging, slide);
    }
    return ct_nothing(run);
}

/* The slides that wait, in order and with their SVG checked; NULL on failure. */
static Slide *take_slides(ct_run *run, size_t *count) {
    const Waiting **latest = latest_slide(run);
    if (!latest)
        return NULL;
    for (const Waiting *waiting = *latest; waiting; waiting = waiting->earlier)
        ++*count;
    if (*count == 0)
        return ct_fail(run, "<ppt_merge> needs at least one <slide>SVG</slide>"), NULL;
    Slide *slides = ct_allocate(run, *count * sizeof *slides);
    for (size_t i = *count; slides && *latest; *latest = (*latest)->earlier)
        slides[--i] = (Slide){.svg = ct_text_of((*latest)->source)};
    for (size_t i = 0; slides && i < *count && !ct_has_failed(run); i++)
        slides[i].svg = ct_prepare_svg(run, ct_print_name(run, "slide %zu", i + 1), slides[i].svg);
    return ct_has_failed(run) ? NULL : slides;
}

/* ---- Drawing them ---- */

static bool read_size(Slide *slide) {
    static const char start[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    uint32_t size[2];
    if (slide->png.length < sizeof start - 1 + sizeof size ||
        memcmp(slide->png.bytes, start, sizeof start - 1) != 0)
        return false;
    memcpy(size, slide->png.bytes + sizeof start - 1, sizeof size);
    slide->width = ntohl(size[0]);
    slide->height = ntohl(size[1]);
    return slide->width && slide->height;
}

/* The SVG goes in on standard input: given a path, the program would read the files beside it. */
static bool draw(ct_run *run, Slide *slide, size_t number) {
    static const char *const words[] = {"rsvg-convert",
                                        "--width=1920",
                                        "--height=1920",
                                        "--keep-aspect-ratio",
                                        "--background-color=white",
                                        NULL};
    ct_process process = {.words = words,
                          .title = ct_print_name(run, "drawing slide %zu", number),
                          .package = "librsvg2-bin",
                          .input = slide->svg};
    ct_outcome outcome;
    if (!process.title || !ct_run_process(run, &process, &outcome))
        return false;
    slide->png = outcome.output;
    return (outcome.status == 0 && read_size(slide)) ||
           !ct_failed(ct_fail_process(run, &process, &outcome));
}

/* A dry run draws nothing, and gives a file with no bytes. */
static ct_text make_presentation(ct_run *run, Slide *slides, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!ct_may_start(run))
            return (ct_text){0};
    for (size_t i = 0; i < count; i++)
        if (!draw(run, &slides[i], i + 1))
            return (ct_text){0};
    return ct_pack_slides(run, slides, count);
}

/* ---- The spells ---- */

static ct_value merge_slides(ct_run *run, const ct_value *args) {
    size_t count = 0;
    Slide *slides = take_slides(run, &count);
    ct_buffer all = {0};
    for (size_t i = 0; slides && i < count; i++)
        ct_collect(run, &all, slides[i].svg, "the slides");
    const char *path = ct_has_failed(run)
                           ? NULL
                           : ct_new_document_path(run, (ct_text){"slides", strlen("slides")},
                                                  (ct_text){all.bytes, all.size}, ".pptx");
    ct_text file = slides && path ? make_presentation(run, slides, count) : (ct_text){0};
    return !ct_has_failed(run) && ct_file_save(run, path, file) ? ct_file_link(run, path)
                                                                : ct_bare(CT_FAILED);
}

static ct_value link_presentation(ct_run *run, const ct_value *args) {
    const char *path = ct_find_file(run, args[0]);
    if (path && !ct_has_extension(path, ".pptx .ppt"))
        return ct_fail(run, "%s is not a PowerPoint file", path);
    return ct_file_link(run, path);
}

static const ct_intrinsic rows[] = {
    {FILE_SPELL("16.1", CT_AT_OUTPUT, "ppt_merge", "body", merge_slides,
                "Saves a .pptx with a slide for each `<slide>`, and gives a Markdown link to it."),
     .grants = CT_ALLOW_WRITE, .traits = CT_IRREVERSIBLE},
    {FILE_SPELL("16.1", CT_AT_OUTPUT, "slide", "body", add_slide, "One slide, as SVG."),
     .within = "ppt_merge", .traits = CT_EXACT_BODY},
    {FILE_SPELL("16.2", CT_AT_OUTPUT, "ppt_download", "filename", link_presentation,
                "A Markdown link to a .pptx in the user's folder, or else in `documents/`."),
     .grants = CT_ALLOW_WRITE},
};

bool ct_define_slides(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows));
}
