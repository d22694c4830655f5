/* A PowerPoint file whose slides are drawings. */
#ifndef CT_HOST_DOCUMENTS_PPTX_H
#define CT_HOST_DOCUMENTS_PPTX_H

#include "cantrip.h"

/* A program that cannot show the SVG shows the PNG. */
typedef struct Slide {
    ct_text svg, png;
    uint32_t width, height; /* of the PNG; not 0 */
} Slide;

/* These give bytes that last as a value does, and are NULL on failure. */

/* The SVG element in `text`, as a well-formed file that holds no script and reads nothing outside
 * itself. A notice quotes any text that will not be shown. `title` is for errors. */
ct_text ct_prepare_svg(ct_run *run, const char *title, ct_text text);
/* The page has the aspect ratio of the first slide, and the others are centred on it. */
ct_text ct_pack_slides(ct_run *run, const Slide *slides, size_t count);

#endif
