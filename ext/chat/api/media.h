/* Pictures and files, as they travel in JSON: in base64, or in a data URL. */
#ifndef CT_CHAT_API_MEDIA_H
#define CT_CHAT_API_MEDIA_H

#include "ext/chat/api/api.h"

/* Where a picture or a file is. Each field is a string, or else undefined. */
typedef struct Media {
    ct_value url;  /* as it was given, which may be a data URL */
    ct_value data; /* in base64 */
    ct_value type; /* such as "image/png", without parameters */
} Media;

/* Whatever the type is said to be, the first bytes of a picture or a PDF decide it. */
Media ct_media_of_data(ct_run *run, ct_value data, ct_value type);
Media ct_media_of_url(ct_run *run, ct_value url);
/* A URL for it, which is a data URL unless it is elsewhere. */
ct_value ct_url_of_media(ct_run *run, const Media *media);
/* The data decoded, if it is text; or else undefined. */
ct_value ct_text_of_media(ct_run *run, const Media *media);

/* Whether every API takes pictures of this type. */
static inline bool is_picture_type(ct_value type) {
    return ct_is_one_of(type, "image/png image/jpeg image/gif image/webp");
}

#endif
