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

/* A prompt that is being encoded. Set the first three fields, and zero the rest. */
typedef struct PromptIds {
    MarkedPrompt prompt;
    Segments segments;
    bool wants_mask;
    Ids ids, mask;
    bool is_done;
} PromptIds;

static inline ct_value text_between(const MarkedPrompt *prompt, size_t start, size_t end) {
    return make_string(prompt->text.as.bytes + start, end - start, 0);
}
static inline bool is_assistant(const MarkedPrompt *prompt, size_t at) {
    return prompt->flags[at] & MARK_GENERATION;
}
/* A field of a control token's record; none if it lacks that. */
ALWAYS_INLINE ct_value token_field(ct_run *run, ct_value token, ct_value name) {
    const ct_entry *entry = map_find_name(run, token.as.map, tagged(name));
    return entry ? entry->value : ct_none();
}

/* ---- segments.c ---- */

void ct_add_first_bytes(ByteSet *set, ct_items texts);
/* The next position from `at` where one of those texts may start; or else the prompt's size. */
size_t ct_find_first_byte(const MarkedPrompt *prompt, size_t at, const ByteSet *set);

/* The prompt's text lasts until the run's next render. */
bool ct_render_marked(ct_run *run, const Request *request, ct_value messages, MarkedPrompt *prompt);
/* The second half of that: it makes `flags` from the marks of the last render. */
bool ct_flag_bytes(ct_run *run, MarkedPrompt *prompt);
/* Whether these bytes are the template's own, but for a well-known role that it put among them. */
bool ct_is_own_text(const MarkedPrompt *prompt, size_t start, size_t end);
/* If the template itself wrote this text at a position, the end of it; or else 0. */
size_t ct_own_text_at(const MarkedPrompt *prompt, size_t at, ct_value text);
/* Where the assistant next starts or stops writing, up to `end`. */
size_t ct_next_edge(const MarkedPrompt *prompt, size_t start, size_t end);
/* Data gives control tokens only if the request has `trust_data`. */
Segments ct_find_segments(ct_run *run, const MarkedPrompt *prompt);
/* A list of the control tokens that are spelt out in the segments of text, each once. */
ct_value ct_control_strings_in_data(ct_run *run, const MarkedPrompt *prompt, Segments segments);
/* The list for CT_CHAT_SEGMENTS, where text is also cut at the edges of what the assistant writes.
 */
ct_value ct_list_segments(ct_run *run, const MarkedPrompt *prompt, Segments segments);

/* ---- masks.c ---- */

/* As `ct_render_marked`, with MARK_GENERATION on all that the model is to learn to write. */
bool ct_render_masked(ct_run *run, const Request *request, ct_value messages, MarkedPrompt *prompt);

/* ---- ids.c ---- */

bool ct_encode_prompts(ct_run *run, ct_tokenizer *tokenizer, PromptIds *prompts, size_t count);

/* ---- trim.c ---- */

/* The request's messages that fit its budget. It adds `tokens`, `estimated` and events to `result`.
 */
ct_value ct_trim_conversation(ct_run *run, const Request *request, ct_tokenizer *tokenizer,
                              ct_value result);

/* ---- forgery.c ---- */

/* The prompt as plain text. It fails if data would start or end a turn there. */
ct_value ct_render_guarded(ct_run *run, const Request *request, ct_value messages);

#endif
