/* Markdown's code spans and fences in a model's content. A marker inside one is only mentioned. */
#ifndef CT_CHAT_FORMAT_CODE_H
#define CT_CHAT_FORMAT_CODE_H

#include "ext/chat/format/pattern.h"

/* What is open at the end of the content that has been looked at. Start it as `{0}`. */
typedef struct OpenCode {
    size_t seen;   /* how much of the content that is */
    char sign;     /* a backtick or a tilde; 0 outside code */
    size_t length; /* of the run of signs that opened it */
    bool is_fence;
} OpenCode;

/* Whether the text at `rest` is in code. `content` is all the content before it, which may only
 * grow from one call to the next. */
Verdict ct_is_in_code(OpenCode *code, ct_value content, Scan rest);

#endif
