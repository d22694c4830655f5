/* From the segments of prompts to their ids, and from what the assistant writes to a mask of those.
 *
 * The host's tokenizer is fastest when it gets many texts at once. So all prompts are first gone
 * through only to learn which texts are needed. The host encodes those, and the prompts that lacked
 * some are gone through again. Each function here returns false while it lacks a text. */
#include "ext/chat/format/markers.h"
#include "ext/chat/tokens/segments.h"

enum {
    /* An answer may show that another text is needed. After so many rounds, few still do. */
    ROUNDS_IN_BATCHES = 4,
    LONGEST_TOKEN = 32, /* in characters, of those that are looked for across an edge */
    CONTEXT_SIZE = 32,  /* in characters, of the text that is taken to affect the ids after it */
};

typedef struct Job {
    Encoder *encoder;
    const MarkedPrompt *prompt;
} Job;

/* A part of the prompt that the tokenizer gets as one text. */
typedef struct Passage {
    size_t start, end;
    bool has_tokens;
} Passage;

static ct_stretch stretch_of(const Job *job, Passage passage) {
    return (ct_stretch){{job->prompt->text.as.bytes + passage.start, passage.end - passage.start},
                        passage.start == 0 ? CT_AT_START : CT_AFTER_TOKEN,
                        passage.has_tokens};
}

/* ---- Ids ---- */

/* The text of a control token that the passage spells, and that is among its ids from `first`.
 * Undefined if there is none. A token of one character cannot be written in any other way. */
static ct_value spelt_token(const Job *job, Passage passage, const Ids *ids, size_t first) {
    const Study *study = job->prompt->request->study;
    ct_value text = text_between(job->prompt, passage.start, passage.end);
    for (size_t i = first; i < ids->count; i++) {
        if (!may_be_control(study, ids->items[i]))
            continue;
        ct_value token =
            ct_item(job->encoder->run, study->control_texts, ct_integer(ids->items[i]));
        if (is_string(token) && string_length(job->encoder->run, token) > 1 &&
            find_text(text, token))
            return token;
    }
    return ct_undefined();
}

/* A vocabulary may have a control token as an ordinary word too. Text that would give it is cut
 * after the token's first character, and so cannot. */
static bool encode_passage(const Job *job, Passage passage, Ids *ids) {
    size_t first = ids->count;
    if (!ct_encode_stretch(job->encoder, stretch_of(job, passage), ids))
        return false;
    const char *text = job->prompt->text.as.bytes;
    ct_value token = passage.has_tokens ? ct_undefined() : spelt_token(job, passage, ids, first);
    if (!is_given(token))
        return true;
    ids->count = first;
    ct_value rest = text_between(job->prompt, passage.start, passage.end);
    if (!nest(job->encoder->run))
        return false;
    bool is_known = true;
    while (size_of(rest) > 0) {
        const char *cut = find_text(rest, token);
        if (cut)
            utf8_next(&cut);
        else
            cut = end_of(rest);
        Passage piece = {(size_t)(rest.as.bytes - text), (size_t)(cut - text), false};
        is_known &= encode_passage(job, piece, ids);
        rest = from(rest, cut);
    }
    unnest(job->encoder->run);
    return is_known;
}

/* ---- Masks ---- */

/* A place in a passage where one id ends and the next starts. */
typedef struct Boundary {
    size_t position; /* in the prompt */
    size_t count;    /* of the passage's ids before it */
} Boundary;

/* A search for the ids that lie before an edge, where the assistant starts or stops writing. */
typedef struct EdgeSearch {
    Passage passage;
    const uint32_t *ids; /* the passage's */
    size_t id_count;
    Boundary known; /* the last boundary that was found */
    /* What the search found: */
    size_t count_before; /* the ids that lie wholly before the edge */
    bool is_crossed;     /* whether the next one starts before it */
    bool has_boundary;   /* whether `known` is now at the edge, or just before it */
} EdgeSearch;

static size_t step_back(const Job *job, size_t position, size_t least, int characters) {
    const char *text = job->prompt->text.as.bytes, *at = text + position;
    for (int i = 0; i < characters && at > text + least; i++)
        utf8_previous(&at);
    return (size_t)(at - text);
}

/* A tokenizer does not say where its ids start. But if the text up to some place gives the same ids
 * as the passage does, then that place is a boundary. The edge is tried first, and then each place
 * before it. The text is taken from `start`, and its first `skipped` ids lie before `known`. */
static bool search_back(const Job *job, EdgeSearch *search, size_t edge, size_t start,
                        size_t skipped) {
    const Boundary known = search->known;
    search->count_before = known.count;
    search->has_boundary = false;
    size_t end = edge;
    for (int tries = 0; tries <= LONGEST_TOKEN && !search->has_boundary; tries++) {
        Ids ids = {0};
        if (!encode_passage(job, (Passage){start, end, search->passage.has_tokens}, &ids))
            return false;
        size_t same = skipped, count = known.count;
        for (; same < ids.count && count < search->id_count; same++, count++)
            if (ids.items[same] != search->ids[count])
                break;
        if (count > search->count_before)
            search->count_before = count;
        search->has_boundary = same == ids.count;
        search->is_crossed = !search->has_boundary || end < edge;
        if (search->has_boundary)
            search->known = (Boundary){end, count};
        end = step_back(job, end, known.position, 1);
    }
    return true;
}

/* To encode the passage from its start for each edge would take quadratic time. So the text is
 * taken from a little before the last boundary, unless that turns out to give other ids. */
static bool find_edge(const Job *job, EdgeSearch *search, size_t edge) {
    const Passage passage = search->passage;
    const Boundary known = search->known;
    size_t start = step_back(job, known.position, passage.start, CONTEXT_SIZE);
    if (start > passage.start && known.count > 0) {
        Ids context = {0};
        if (!encode_passage(job, (Passage){start, known.position, passage.has_tokens}, &context))
            return false;
        if (context.count > 0 && context.items[context.count - 1] == search->ids[known.count - 1]) {
            if (!search_back(job, search, edge, start, context.count))
                return false;
            if (search->has_boundary)
                return true;
        }
    }
    search->known = (Boundary){passage.start, 0};
    return search_back(job, search, edge, passage.start, 0);
}

/* Extends the mask over the ids that a passage has just added. An id belongs to the assistant if
 * any of its text does. */
static bool mask_passage(const Job *job, Passage passage, const Ids *ids, Ids *mask) {
    const MarkedPrompt *prompt = job->prompt;
    size_t first = mask->count;
    if (first == ids->count)
        return true;
    EdgeSearch search = {.passage = passage,
                         .ids = ids->items + first,
                         .id_count = ids->count - first,
                         .known = {passage.start, 0}};
    for (size_t start = passage.start, end; start < passage.end; start = end) {
        end = ct_next_edge(prompt, start, passage.end);
        bool is_assistants = is_assistant(prompt, start);
        size_t stop = ids->count;
        if (end < passage.end) {
            if (!find_edge(job, &search, end))
                return false;
            stop = first + search.count_before + (search.is_crossed && is_assistants);
        }
        while (mask->count < stop && mask->count < ids->count)
            if (!PUSH(job->encoder->run, *mask, is_assistants))
                return false;
    }
    return true;
}

/* ---- Prompts ---- */

static bool add_passage(const Job *job, Passage passage, PromptIds *target) {
    size_t first = target->ids.count, masked = target->mask.count;
    if (encode_passage(job, passage, &target->ids) &&
        (!target->wants_mask || mask_passage(job, passage, &target->ids, &target->mask)))
        return true;
    /* The ids and the mask must stay in step, for the passages that follow. */
    target->ids.count = first;
    target->mask.count = masked;
    return false;
}

static bool add_segment(const Job *job, Segment segment, PromptIds *target) {
    ct_run *run = job->encoder->run;
    ct_value id =
        is_given(segment.token) ? token_field(run, segment.token, LITERAL("id")) : ct_undefined();
    if (!is_given(id))
        return add_passage(job, (Passage){segment.start, segment.end, false}, target);
    return PUSH(run, target->ids, (uint32_t)id.as.integer) &&
           (!target->wants_mask ||
            PUSH(run, target->mask, is_assistant(job->prompt, segment.end - 1)));
}

/* Most tokens are found first, and the text between them is then encoded apart. But whether a
 * `normalized` or `single_word` token is found at all, and what becomes of the spaces around it,
 * depends on the text beside it. Only the tokenizer can tell. */
static bool needs_context(const Job *job, Segment segment) {
    ct_run *run = job->encoder->run;
    return is_given(segment.token) && ct_encodes_batches(job->encoder->tokenizer) &&
           (is_given(token_field(run, segment.token, LITERAL("normalized"))) ||
            is_given(token_field(run, segment.token, LITERAL("single_word"))));
}

/* Sets `*is_harmless` to false if the tokenizer would find a control token in this text. */
static bool check_text(const Job *job, Segment segment, bool *is_harmless) {
    Ids plain = {0}, trusted = {0};
    bool is_known = encode_passage(job, (Passage){segment.start, segment.end, false}, &plain);
    is_known &= encode_passage(job, (Passage){segment.start, segment.end, true}, &trusted);
    *is_harmless &= plain.count == trusted.count &&
                    (plain.count == 0 ||
                     memcmp(plain.items, trusted.items, plain.count * sizeof *plain.items) == 0);
    return is_known;
}

/* Adds some texts with tokens between them that need their context. The tokenizer gets them as one
 * passage, unless the texts would give it a token too. */
static bool add_in_context(const Job *job, const Segment *first, const Segment *end,
                           PromptIds *target) {
    bool is_known = true, is_harmless = true;
    for (const Segment *segment = first; segment < end; segment++)
        if (!is_given(segment->token))
            is_known &= check_text(job, *segment, &is_harmless);
    if (!is_known)
        return false;
    if (is_harmless)
        return add_passage(job, (Passage){first->start, end[-1].end, true}, target);
    for (const Segment *segment = first; segment < end; segment++)
        is_known &= add_segment(job, *segment, target);
    return is_known;
}

static bool encode_prompt(Encoder *encoder, PromptIds *target) {
    const Job job = {encoder, &target->prompt};
    const Segment *segments = target->segments.items;
    bool is_known = true;
    target->ids.count = target->mask.count = 0;
    for (size_t at = 0, end; at < target->segments.count && !encoder->run->failed; at = end) {
        bool has_token = false;
        for (end = at; end < target->segments.count; end++) {
            if (needs_context(&job, segments[end]))
                has_token = true;
            else if (is_given(segments[end].token))
                break;
        }
        if (has_token) {
            is_known &= add_in_context(&job, segments + at, segments + end, target);
        } else {
            is_known &= add_segment(&job, segments[at], target);
            end = at + 1;
        }
    }
    return is_known;
}

bool ct_encode_prompts(ct_run *run, ct_tokenizer *tokenizer, PromptIds *prompts, size_t count) {
    Encoder encoder = {.run = run, .tokenizer = tokenizer};
    bool is_done = false;
    for (int round = 0; !is_done && ct_encode_waiting(&encoder); round++) {
        encoder.defers = round < ROUNDS_IN_BATCHES && ct_encodes_batches(tokenizer);
        is_done = true;
        for (PromptIds *prompt = prompts; prompt < prompts + count; prompt++) {
            prompt->is_done = prompt->is_done || encode_prompt(&encoder, prompt);
            is_done &= prompt->is_done;
        }
    }
    return !run->failed;
}
