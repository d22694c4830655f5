/* The parts of a message's content, and of a tool's result.
 *
 * A part may be written for any of the three APIs or for MCP. It is stored as it was given, and is
 * put into the right shape when a request is written. */
#ifndef CT_CHAT_API_CONTENT_H
#define CT_CHAT_API_CONTENT_H

#include "ext/chat/api/media.h"

typedef enum ContentKind {
    CONTENT_TEXT,
    CONTENT_PICTURE,
    CONTENT_FILE,
    CONTENT_SOUND,
    CONTENT_OTHER,
} ContentKind;

/* Its values are undefined where the part has none. */
typedef struct ContentPart {
    ContentKind kind;
    ct_value given;
    unsigned apis; /* a bit for each ct_api whose own shape `given` has */
    ct_value text; /* also of a file that was given as text */
    Media media;
    ct_value file_id; /* of a file that was uploaded to OpenAI */
    ct_value name;    /* of a file */
    ct_value detail;  /* how closely OpenAI is to look at a picture */
} ContentPart;

static inline bool is_in_shape_of(const ContentPart *part, ct_api api) {
    return part->apis & 1U << api;
}

/* A word such as "picture". */
const char *ct_content_kind_name(ContentKind kind);
/* A string is a text part. */
ContentPart ct_read_content_part(ct_run *run, ct_value given);
/* Fails the run unless each item is a part that has what its type needs. */
bool ct_check_content_parts(ct_run *run, ct_items parts);

/* The texts of the parts, with blank lines between them. With `names_others`, a part that is no
 * text stands there as a word such as "[picture]". */
ct_value ct_words_of_parts(ct_run *run, ct_items parts, bool names_others);
bool ct_has_only_text(ct_run *run, ct_items parts);

/* The parts that a tool's result stands for, if it is an MCP result, a list of parts or a picture.
 * For any other result, which is data, it gives undefined. */
ct_value ct_parts_of_result(ct_run *run, ct_value result);
/* Whether it is an MCP result which says that the tool failed. */
bool ct_is_failed_result(ct_run *run, ct_value result);

#endif
