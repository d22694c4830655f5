/* The parts of a presentation. Only numbers are written into them: a model's text is all in the
 * drawings, which are parts of their own. */
#include "ext/host/documents/pptx.h"

#include <inttypes.h>

#include "ext/host/documents/office.h"
#include "ext/host/documents/zip.h"
#include "ext/host/process.h"

/* In English Metric Units, 914,400 to the inch. */
enum {
    LONG_SIDE = 12192000,
    SHORTEST_SIDE = 914400,
    FIRST_SLIDE_ID = 256,
};

typedef struct Size {
    int64_t width, height;
} Size;

// clang-format off
#define PROLOGUE "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define DRAWING " xmlns:a='" SCHEMAS "drawingml/2006/main'"
#define SPACES DRAWING " xmlns:r='" RELATIONSHIPS "' xmlns:p='" SCHEMAS "presentationml/2006/main'"
#define LINKS(links) \
    PROLOGUE "<Relationships xmlns='" PACKAGE_RELATIONSHIPS "'>" links "</Relationships>"
#define LINK(id, type, target) \
    "<Relationship Id='" id "' Type='" RELATIONSHIPS "/" type "' Target='" target "'/>"
#define DEFAULT(extension, type) "<Default Extension='" extension "' ContentType='" type "'/>"
#define OVERRIDE(part, type) \
    "<Override PartName='/ppt/" part "' ContentType='" OFFICE_TYPE type "+xml'/>"
#define SHAPES(shapes) \
    "<p:cSld><p:spTree><p:nvGrpSpPr><p:cNvPr id='1' name=''/><p:cNvGrpSpPr/><p:nvPr/>" \
    "</p:nvGrpSpPr><p:grpSpPr/>" shapes "</p:spTree></p:cSld>"
#define COLOR(name, value) "<a:" name "><a:srgbClr val='" value "'/></a:" name ">"
#define FONT "<a:latin typeface='Arial'/><a:ea typeface=''/><a:cs typeface=''/>"
#define FILL "<a:solidFill><a:schemeClr val='phClr'/></a:solidFill>"
#define THRICE(style) style style style

/* What every presentation must have, though its slides use none of it. */
static const struct {
    const char *name, *content;
} fixed_parts[] = {
    {"_rels/.rels", LINKS(LINK("rId1", "officeDocument", "ppt/presentation.xml"))},
    {"ppt/presProps.xml", PROLOGUE "<p:presentationPr" SPACES "/>"},
    {"ppt/slideMasters/slideMaster1.xml",
     PROLOGUE "<p:sldMaster" SPACES ">" SHAPES("")
     "<p:clrMap bg1='lt1' tx1='dk1' bg2='lt2' tx2='dk2' accent1='accent1' accent2='accent2'"
     " accent3='accent3' accent4='accent4' accent5='accent5' accent6='accent6' hlink='hlink'"
     " folHlink='folHlink'/>"
     "<p:sldLayoutIdLst><p:sldLayoutId id='2147483649' r:id='rId1'/></p:sldLayoutIdLst>"
     "</p:sldMaster>"},
    {"ppt/slideMasters/_rels/slideMaster1.xml.rels",
     LINKS(LINK("rId1", "slideLayout", "../slideLayouts/slideLayout1.xml")
           LINK("rId2", "theme", "../theme/theme1.xml"))},
    {"ppt/slideLayouts/slideLayout1.xml",
     PROLOGUE "<p:sldLayout" SPACES " type='blank'>" SHAPES("") "</p:sldLayout>"},
    {"ppt/slideLayouts/_rels/slideLayout1.xml.rels",
     LINKS(LINK("rId1", "slideMaster", "../slideMasters/slideMaster1.xml"))},
    {"ppt/theme/theme1.xml",
     PROLOGUE "<a:theme" DRAWING " name='Plain'><a:themeElements><a:clrScheme name='Plain'>"
     COLOR("dk1", "000000") COLOR("lt1", "FFFFFF") COLOR("dk2", "333333") COLOR("lt2", "EEEEEE")
     COLOR("accent1", "2B6CB0") COLOR("accent2", "C05621") COLOR("accent3", "2F855A")
     COLOR("accent4", "B7791F") COLOR("accent5", "6B46C1") COLOR("accent6", "C53030")
     COLOR("hlink", "2B6CB0") COLOR("folHlink", "6B46C1")
     "</a:clrScheme><a:fontScheme name='Plain'>"
     "<a:majorFont>" FONT "</a:majorFont><a:minorFont>" FONT "</a:minorFont>"
     "</a:fontScheme><a:fmtScheme name='Plain'>"
     "<a:fillStyleLst>" THRICE(FILL) "</a:fillStyleLst>"
     "<a:lnStyleLst>" THRICE("<a:ln w='9525'>" FILL "</a:ln>") "</a:lnStyleLst>"
     "<a:effectStyleLst>" THRICE("<a:effectStyle><a:effectLst/></a:effectStyle>")
     "</a:effectStyleLst>"
     "<a:bgFillStyleLst>" THRICE(FILL) "</a:bgFillStyleLst>"
     "</a:fmtScheme></a:themeElements></a:theme>"},
};

/* The `%s` in each of these three is an entry for every slide. */
#define TYPES \
    PROLOGUE "<Types xmlns='" SCHEMAS "package/2006/content-types'>" \
    DEFAULT("rels", "application/vnd.openxmlformats-package.relationships+xml") \
    DEFAULT("xml", "application/xml") DEFAULT("png", "image/png") DEFAULT("svg", "image/svg+xml") \
    OVERRIDE("presentation.xml", "presentationml.presentation.main") \
    OVERRIDE("presProps.xml", "presentationml.presProps") \
    OVERRIDE("slideMasters/slideMaster1.xml", "presentationml.slideMaster") \
    OVERRIDE("slideLayouts/slideLayout1.xml", "presentationml.slideLayout") \
    OVERRIDE("theme/theme1.xml", "theme") "%s</Types>"
#define PRESENTATION \
    PROLOGUE "<p:presentation" SPACES ">" \
    "<p:sldMasterIdLst><p:sldMasterId id='2147483648' r:id='rId1'/></p:sldMasterIdLst>" \
    "<p:sldIdLst>%s</p:sldIdLst><p:sldSz cx='%" PRId64 "' cy='%" PRId64 "'/>" \
    "<p:notesSz cx='6858000' cy='9144000'/></p:presentation>"
#define PRESENTATION_LINKS \
    LINKS(LINK("rId1", "slideMaster", "slideMasters/slideMaster1.xml") \
          LINK("rId2", "theme", "theme/theme1.xml") LINK("rId3", "presProps", "presProps.xml") "%s")

#define SLIDE \
    PROLOGUE "<p:sld" SPACES ">" SHAPES( \
    "<p:pic><p:nvPicPr><p:cNvPr id='2' name='Drawing'/>" \
    "<p:cNvPicPr><a:picLocks noChangeAspect='1'/></p:cNvPicPr><p:nvPr/></p:nvPicPr>" \
    "<p:blipFill><a:blip r:embed='rId2'><a:extLst>" \
    "<a:ext uri='{96DAC541-7B7A-43D3-8B79-37D633B846F1}'><asvg:svgBlip r:embed='rId3'" \
    " xmlns:asvg='http://schemas.microsoft.com/office/drawing/2016/SVG/main'/></a:ext>" \
    "</a:extLst></a:blip><a:stretch><a:fillRect/></a:stretch></p:blipFill>" \
    "<p:spPr><a:xfrm><a:off x='%" PRId64 "' y='%" PRId64 "'/>" \
    "<a:ext cx='%" PRId64 "' cy='%" PRId64 "'/></a:xfrm>" \
    "<a:prstGeom prst='rect'><a:avLst/></a:prstGeom></p:spPr></p:pic>") "</p:sld>"
#define SLIDE_LINKS \
    LINKS(LINK("rId1", "slideLayout", "../slideLayouts/slideLayout1.xml") \
          LINK("rId2", "image", "../media/slide%zu.png") \
          LINK("rId3", "image", "../media/slide%zu.svg"))
// clang-format on

/* The largest size that has the slide's aspect ratio and fits in `room`. */
static Size fit(const Slide *slide, Size room) {
    int64_t height = room.width * slide->height / slide->width;
    return height <= room.height ? (Size){room.width, height}
                                 : (Size){room.height * slide->width / slide->height, room.height};
}

static void add_text(ct_run *run, Package *package, const char *name, ct_value text) {
    if (!ct_failed(text))
        ct_add_part(run, package, name, ct_text_of(text));
}

static void add_slide(ct_run *run, Package *package, const Slide *slide, size_t number, Size page) {
    Size size = fit(slide, page);
    add_text(run, package, ct_print_name(run, "ppt/slides/slide%zu.xml", number),
             ct_format(run, SLIDE, (page.width - size.width) / 2, (page.height - size.height) / 2,
                       size.width, size.height));
    add_text(run, package, ct_print_name(run, "ppt/slides/_rels/slide%zu.xml.rels", number),
             ct_format(run, SLIDE_LINKS, number, number));
    ct_add_part(run, package, ct_print_name(run, "ppt/media/slide%zu.png", number), slide->png);
    ct_add_part(run, package, ct_print_name(run, "ppt/media/slide%zu.svg", number), slide->svg);
}

static void add_entry(ct_run *run, ct_buffer *list, ct_value entry) {
    if (!ct_failed(entry))
        ct_collect(run, list, ct_text_of(entry), "the document");
}

ct_text ct_pack_slides(ct_run *run, const Slide *slides, size_t count) {
    ct_buffer types = {0}, ids = {0}, links = {0};
    for (size_t number = 1; number <= count; number++) {
        size_t id = FIRST_SLIDE_ID + number;
        add_entry(run, &types,
                  ct_format(run, OVERRIDE("slides/slide%zu.xml", "presentationml.slide"), number));
        add_entry(run, &ids, ct_format(run, "<p:sldId id='%zu' r:id='rId%zu'/>", id, id));
        add_entry(run, &links,
                  ct_format(run, LINK("rId%zu", "slide", "slides/slide%zu.xml"), id, number));
    }
    if (ct_has_failed(run))
        return (ct_text){0};
    Size page = fit(slides, (Size){LONG_SIDE, LONG_SIDE});
    page.width = page.width > SHORTEST_SIDE ? page.width : SHORTEST_SIDE;
    page.height = page.height > SHORTEST_SIDE ? page.height : SHORTEST_SIDE;

    Package package = {0};
    add_text(run, &package, "[Content_Types].xml", ct_format(run, TYPES, types.bytes));
    add_text(run, &package, "ppt/presentation.xml",
             ct_format(run, PRESENTATION, ids.bytes, page.width, page.height));
    add_text(run, &package, "ppt/_rels/presentation.xml.rels",
             ct_format(run, PRESENTATION_LINKS, links.bytes));
    for (size_t i = 0; i < sizeof fixed_parts / sizeof *fixed_parts; i++)
        add_text(run, &package, fixed_parts[i].name, ct_cstring(run, fixed_parts[i].content));
    for (size_t i = 0; i < count; i++)
        add_slide(run, &package, &slides[i], i + 1, page);
    return ct_zip(run, &package);
}
