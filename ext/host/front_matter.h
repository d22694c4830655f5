/* The YAML between `---` lines at the top of a Markdown file. */
#ifndef CT_HOST_FRONT_MATTER_H
#define CT_HOST_FRONT_MATTER_H

#include "cantrip_host.h"

/* It starts where the file does, so that lines keep their numbers, and ends before the closing
 * line. NULL bytes if there is none. */
ct_text ct_front_matter(ct_text file);
/* A field as one line, so that no description can add an item to a list. "" for none. */
ct_value ct_one_line(ct_run *run, ct_value field);

#endif
