/* An Office file is a zip of named parts. These unpack and pack one, in memory. */
#ifndef CT_HOST_DOCUMENTS_ZIP_H
#define CT_HOST_DOCUMENTS_ZIP_H

#include "cantrip.h"

typedef struct Part {
    const char *name;
    ct_text content;
} Part;

/* Start it as `{0}`. All that it holds lasts as a value does. */
typedef struct Package {
    Part *parts;
    size_t count, capacity;
} Package;

/* Unpacks all parts, which together stay within the limit on files. An entry that is a folder,
 * repeats a name, or has a path that leads out of the zip is left out. `name` is for errors. */
bool ct_unzip(ct_run *run, const char *name, ct_text file, Package *package);
/* The same parts give the same bytes, which are NULL on failure. */
ct_text ct_zip(ct_run *run, const Package *package);

/* Ignores case, as Office does. NULL if there is no such part. */
Part *ct_find_part(const Package *package, const char *name);
/* Adds a part, without copying. A NULL name or content means that the run has failed already. */
bool ct_add_part(ct_run *run, Package *package, const char *name, ct_text content);
/* Whether a name ends in one of the extensions, in any case. They are given as ".png .jpg". */
bool ct_has_extension(const char *name, const char *extensions);

#endif
