/* Some of the host's spells share a name with markup that prompts use for other ends. These
 * functions tell the two apart. They need no system, so the JavaScript package has them too. */
#ifndef CT_HOST_FILES_MARKUP_H
#define CT_HOST_FILES_MARKUP_H

#include "cantrip.h"

/* Whether a <file>, a <skills> or a <picture> with this body is the spell. */
bool ct_is_one_line(ct_text body);
bool ct_has_select_tag(ct_text body);
bool ct_is_picture_source(ct_text body);

/* Writes a <file> tag back as it was. Its body is the first argument. */
ct_value ct_keep_file_tag(ct_run *run, const ct_value *args);

#endif
