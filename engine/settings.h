/* Reading a mapping of settings into a struct, by a table that has a row for each setting. */
#ifndef CT_ENGINE_SETTINGS_H
#define CT_ENGINE_SETTINGS_H

#include "cantrip_front.h"
#include "runtime/access.h"

/* What a setting takes, and so the type of its field. */
typedef enum SettingKind {
    SETTING_FLAG,   /* bool */
    SETTING_COUNT,  /* uint64_t, from `least` to `most` */
    SETTING_NAME,   /* const char *, which is not empty */
    SETTING_TEXT,   /* const char *; any NUL in the text becomes U+FFFD */
    SETTING_WORD,   /* const char *, which is one of the `choices` */
    SETTING_CHOICE, /* an enum: the position of one of the `choices` */
    SETTING_BITS,   /* unsigned: a bit for each of the `choices` that is named */
    SETTING_VALUE,  /* ct_value, which whatever uses it must check */
} SettingKind;

typedef struct Setting {
    const char *name; /* NULL ends a table */
    SettingKind kind;
    size_t offset;              /* of its field */
    const char *const *choices; /* they end with NULL */
    uint64_t least, most;
} Setting;

bool ct_read_settings(ct_run *run, const Setting *table, ct_value settings, void *target);
/* The position of a name among the choices of a setting. If it is none of them, the run fails and
 * this gives -1. */
int ct_read_choice(ct_run *run, const char *setting, const char *const *choices, ct_value name);

#endif
