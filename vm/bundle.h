/* A bundle's members, for the engine. */
#ifndef CT_VM_BUNDLE_H
#define CT_VM_BUNDLE_H

#include "vm/program.h"

enum {
    SECTION_BYTECODE = 1,
    SECTION_ENCRYPTED = 2,
    SECTION_LABEL = 3, /* the entry after those of the templates; its name is the label */
};

/* One entry of a bundle's directory. */
typedef struct Member {
    const char *name;
    uint32_t kind, delimiters;
    ct_text section;
} Member;

/* It points into the name and the program. */
Member ct_member_of(const char *name, const Program *program);
/* Reads one of a bundle's templates, which lasts as long as the run's values. False on failure. */
bool ct_read_member(ct_run *run, const ct_bundle *bundle, const char *name, Member *member);
/* Sorts the members, and gives the bundle's bytes, which are NULL on failure. */
ct_text ct_pack_members(ct_run *run, Member *members, size_t count, const char *label);

#endif
