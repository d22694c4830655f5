/* Patterns: a format's own text, with holes for what the model fills in.
 *
 * A description spells a hole as `{name}`. In memory it is one control byte. White space in a
 * pattern is optional in the text, and the text may have more around any marker or punctuation. */
#ifndef CT_CHAT_FORMAT_PATTERN_H
#define CT_CHAT_FORMAT_PATTERN_H

#include "ext/chat/format/markers.h"
#include "runtime/incoming.h"

typedef enum Hole {
    HOLE_NAME = 14, /* the bytes from here are clear of all white space */
    HOLE_ID,
    HOLE_KEY,
    HOLE_NUMBER,
    HOLE_WORD,
    HOLE_ANY, /* a few bytes of any kind */
    /* A pattern is cut at each of these, since they have readers of their own. */
    HOLE_VALUE,
    HOLE_ARGUMENTS,
    HOLE_CALL,
    END_OF_HOLES,
} Hole;

enum {
    /* Nothing in a pattern matches more bytes, so a match that waits can start again cheaply. */
    LONGEST_HOLE = 256,
    LONGEST_MARKER = 64
};

static inline bool is_hole(char byte) {
    return byte >= HOLE_NAME && byte < END_OF_HOLES;
}
/* A hole as a string. */
ct_value ct_hole(Hole hole);
/* From a description's spelling of a pattern, and back to it. */
ct_value ct_read_holes(ct_run *run, ct_value spelled);
ct_value ct_spell_holes(ct_run *run, ct_value pattern);

typedef enum Verdict {
    MATCH_NO,
    MATCH_YES,
    MATCH_UNDECIDED, /* it depends on text that has not come yet */
} Verdict;

typedef struct TokenPlace {
    size_t start, size;
} TokenPlace;

/* For an output that came as tokens. A marker that is a control token matches only where that token
 * came, and not where the model spelt it out. */
typedef struct SeenTokens {
    const GrowingText *text;
    VECTOR(TokenPlace) places; /* of the control tokens in that text, in order */
    size_t prompt_size;        /* this much of the text is the prompt's, whose markers all count */
    ct_items named;            /* the control tokens that the format's markers are made of */
    bool starts_named[256];    /* their first bytes */
} SeenTokens;

/* A place in the text so far. */
typedef struct Scan {
    const char *at, *end;
    bool is_last;             /* no more text will come */
    const SeenTokens *tokens; /* NULL if the text came as text */
    /* What those holes matched. One that has a value must match the same again. */
    ct_value name, id, key;
    ct_value word; /* what the last {word} matched */
} Scan;

/* What a reader gives when it runs out of text. */
static inline Verdict out_of_text(const Scan *scan) {
    return scan->is_last ? MATCH_NO : MATCH_UNDECIDED;
}
static inline bool is_layout(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}
static inline void skip_layout(Scan *scan) {
    for (int count = 0; count < LONGEST_HOLE && scan->at < scan->end && is_layout(*scan->at);
         count++)
        scan->at++;
}

/* A quick test, which is false only if the pattern cannot match. */
static inline bool may_match(const Scan *scan, ct_value pattern) {
    for (size_t i = 0; i < 2 && i < size_of(pattern) && scan->at + i < scan->end; i++) {
        char wanted = pattern.as.bytes[i];
        if (wanted != scan->at[i])
            return (uint8_t)wanted <= ' ' || is_layout(scan->at[i]) || wanted == '"';
    }
    return true;
}

/* The size of the control token that came where a scan stands; 0 if none did. */
size_t ct_size_of_token(const Scan *scan);
/* Whether a pattern starts with a control token that did not come where the scan stands. */
bool ct_lacks_token(const Scan *scan, ct_value pattern);
/* Passes any one marker, such as `<|end|>` or `[INST]`. */
Verdict ct_match_marker(Scan *scan);

/* Advances the scan as far as it gets, and gives in `*reached` how much of the pattern that was. */
Verdict ct_match_part(Scan *scan, ct_value pattern, size_t *reached);
/* Changes the scan only if the pattern matches. */
Verdict ct_match(Scan *scan, ct_value pattern);
/* The same for the longest of several. */
Verdict ct_match_any(Scan *scan, ct_items patterns);

#endif
