/* The spells that make a PowerPoint file from drawings, and link to one. */
#include <arpa/inet.h>
#include <string.h>

#include "ext/host/documents/office.h"
#include "ext/host/documents/pptx.h"
#include "ext/host/documents/zip.h"
#include "ext/host/files/files.h"
#include "ext/host/process.h"
#include "ext/host/services/sandbox.h"
#include "ext/host/services/services.h"

/* ---- Gathering the slides ---- */

/* A <slide> runs before the <ppt_merge> around it, which finds it in this list. If slides were read
 * from the text of the body instead, data that holds "<slide>" could add one. */
typedef struct PendingSlide {
    ct_value source;
    const struct PendingSlide *earlier, **latest;
} PendingSlide;

static ct_value prepare_nothing(ct_run *run, void *data) {
    return ct_undefined();
}

static void discard_slide(ct_run *run, void *data) {
    const PendingSlide *slide = data;
    *slide->latest = slide->earlier;
}

static const ct_staging staging = {.prepare = prepare_nothing, .discard = discard_slide};

static const PendingSlide **latest_slide(ct_run *run) {
    return ct_slot(run, &staging, sizeof(const PendingSlide *));
}

static ct_value add_slide(ct_run *run, const ct_value *args) {
    const PendingSlide **latest = latest_slide(run);
    PendingSlide *slide = ct_allocate(run, sizeof *slide);
    if (latest && slide) {
        ct_text source = ct_text_of(args[0]);
        *slide = (PendingSlide){ct_string(run, source.bytes, source.length), *latest, latest};
        *latest = slide;
        ct_stage_work(run, &staging, slide);
    }
    return ct_nothing(run);
}

/* The pending slides, in order and with their SVG checked; NULL on failure. */
static Slide *take_slides(ct_run *run, size_t *count) {
    const PendingSlide **latest = latest_slide(run);
    if (!latest)
        return NULL;
    for (const PendingSlide *pending = *latest; pending; pending = pending->earlier)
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

static bool draw(ct_run *run, Slide *slide, size_t number) {
    const char *title = ct_print_name(run, "drawing slide %zu", number);
    slide->png = title ? ct_draw_sandboxed(run, title, slide->svg) : (ct_text){0};
    return slide->png.bytes &&
           (read_size(slide) || !ct_failed(ct_fail(run, "%s gave no PNG", title)));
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

/* A presentation that this run has made, and that a <ppt_download> can still name. */
typedef struct Deck {
    const char *path; /* NULL if there is none */
    ct_text file;
} Deck;

static void restore_deck(ct_run *run, void *earlier);
static const ct_staging deck_staging = {.prepare = prepare_nothing, .discard = restore_deck};

static Deck *unnamed_deck(ct_run *run) {
    return ct_slot(run, &deck_staging, sizeof(Deck));
}

static void restore_deck(ct_run *run, void *earlier) {
    Deck *deck = unnamed_deck(run);
    if (deck)
        *deck = *(const Deck *)earlier;
}

/* The change is undone if the spell's effects are discarded. */
static bool set_unnamed_deck(ct_run *run, Deck deck) {
    Deck *current = unnamed_deck(run), *earlier = ct_allocate(run, sizeof *earlier);
    if (!current || !earlier)
        return false;
    *earlier = *current;
    *current = deck;
    return ct_stage_work(run, &deck_staging, earlier);
}

static void report_stray_text(ct_run *run, ct_value body) {
    body = ct_call_intrinsic(run, CT_FILTER, "trim", &(ct_arguments){&body, 1, NULL, 0});
    ct_text quote = ct_cut_text(ct_text_of(body), LONGEST_QUOTE);
    if (quote.length)
        ct_notice(run, "no slide shows the text \"%.*s\": it is outside <slide> and </slide>",
                  (int)quote.length, quote.bytes);
}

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
    if (ct_has_failed(run) || !ct_file_save(run, path, file) ||
        !set_unnamed_deck(run, (Deck){path, file}))
        return ct_bare(CT_FAILED);
    report_stray_text(run, args[0]);
    return ct_file_link(run, path);
}

/* Saves the new deck under the name that was asked for. It never replaces another file. */
static const char *name_deck(ct_run *run, Deck deck, ct_value name) {
    const char *path = ct_document_path(run, name);
    if (!path || strcmp(path, deck.path) == 0)
        return path;
    ct_text stem = ct_text_of(name);
    if (ct_has_extension(path, ".pptx .ppt"))
        stem.length -= strlen(strrchr(path, '.'));
    path = ct_document_path(run, ct_format(run, "%.*s.pptx", (int)stem.length, stem.bytes));
    if (ct_file_exists(run, path))
        path = ct_new_document_path(run, stem, (ct_text){deck.path, strlen(deck.path)}, ".pptx");
    return ct_file_save(run, path, deck.file) && set_unnamed_deck(run, (Deck){0}) ? path : NULL;
}

static ct_value link_presentation(ct_run *run, const ct_value *args) {
    const Deck *deck = unnamed_deck(run);
    const char *path =
        deck && deck->path ? name_deck(run, *deck, args[0]) : ct_find_file(run, args[0]);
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
                "A Markdown link to a .pptx in the user's folder, or else in `documents/`. After a "
                "`<ppt_merge>`, it names the new deck.")},
};

bool ct_define_slides(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows));
}
