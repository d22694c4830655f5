/* A rendered chat prompt as control tokens and the stretches of text between them. */
#ifndef CT_CHAT_TOKENS_SEGMENTS_H
#define CT_CHAT_TOKENS_SEGMENTS_H

#include "ext/chat/template.h"
#include "ext/chat/tokens/tokenizer.h"

/* A prompt, and the flags of each byte's mark. MARK_GENERATION is what the assistant writes. */
typedef struct MarkedPrompt {
    const Request *request;
    ct_value text;
    uint8_t *flags;
} MarkedPrompt;

typedef struct Segment {
    size_t start, end;
    ct_value token; /* its record; undefined for text */
} Segment;

typedef VECTOR(Segment) Segments;

/* The first bytes of some texts, so that a search for those can skip all others. Start it as `{0}`.
 */
typedef struct ByteSet {
    char bytes[UINT8_MAX + 2];
    size_t count;
} ByteSet;

/* ---- segments.c ---- */

void ct_add_first_bytes(ByteSet *set, ct_items texts);
/* The next position from `at` where one of those texts may start; or else the prompt's size. */
size_t ct_find_first_byte(const MarkedPrompt *prompt, size_t at, const ByteSet *set);

bool ct_render_marked(ct_run *run, const Request *request, ct_value messages, MarkedPrompt *prompt);
/* Whether these bytes are the template's own, but for a well-known role that it put among them. */
bool ct_is_own_text(const MarkedPrompt *prompt, size_t start, size_t end);
/* Marks what the assistant writes, unless the template has done so. */
void ct_mark_assistant(ct_run *run, const MarkedPrompt *prompt);
Segments ct_find_segments(ct_run *run, const MarkedPrompt *prompt);
/* The list for CT_CHAT_SEGMENTS, where text is also cut at the edges of what the assistant writes.
 */
ct_value ct_list_segments(ct_run *run, const MarkedPrompt *prompt, Segments segments);
/* `mask` may be NULL. */
bool ct_encode_segments(ct_run *run, const MarkedPrompt *prompt, Segments segments,
                        ct_tokenizer *tokenizer, Ids *ids, Ids *mask);

/* ---- forgery.c ---- */

/* The prompt as plain text. It fails if data would start or end a turn there. */
ct_value ct_render_guarded(ct_run *run, const Request *request, ct_value messages);

#endif
