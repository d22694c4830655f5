/* Words, for a tokenizer that encodes each by itself. cantrip_chat.h says what a word is. */
#ifndef CT_CHAT_TOKENS_WORDS_H
#define CT_CHAT_TOKENS_WORDS_H

#include "ext/chat/tokens/tokenizer.h"

enum {
    MOST_WORDS_IN_PHRASE = 64
};

/* For each id, how many spaces its token has. */
typedef struct Spaces {
    uint8_t *counts;
    size_t id_count;
} Spaces;

/* Some words that the tokenizer gets as one text; or else a single stretch. */
typedef struct Phrase {
    ct_stretch whole;
    const ct_stretch *words;
    size_t count;
} Phrase;

typedef VECTOR(Phrase) Phrases;

/* The end of the word that starts at `start`, in a text that lasts to `end`. */
const char *ct_end_of_word(const char *start, const char *end);
/* Puts each of the stretches in one phrase. It changes their order. */
Phrases ct_make_phrases(ct_run *run, Stretches stretches, bool joins_words);
/* Sets `ends` to where each word ends among the phrase's ids. False if that cannot be told. */
bool ct_split_phrase(Phrase phrase, Spaces spaces, Ids ids, size_t *ends);

#endif
