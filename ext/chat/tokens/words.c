/* A tokenizer spends several times as long on starting a text as on a word of it. So new words go
 * to it in phrases, and the ids are then shared out by counting spaces: each word starts with a
 * space, and so does the first of its ids. */
#include "ext/chat/tokens/words.h"

#include "ext/chat/format/markers.h"
#include "runtime/unicode.h"

/* SentencePiece writes a space as this character, so its vocabularies take it for one. */
#define LOWER_BLOCK_TEXT "\xe2\x96\x81"
enum {
    LOWER_BLOCK = 0x2581,
    LONGEST_JOINED = 100, /* in bytes; a longer word is worth a text of its own */
};

/* Whether a space at this place would start a new word. */
static bool follows_word(const char *at) {
    int32_t code = utf8_previous(&at);
    if (code < 0x80)
        return code > ' ' && code != '>'; /* Gemma has a token for "> </" */
    return !is_space(code) && code != LOWER_BLOCK;
}

const char *ct_end_of_word(const char *start, const char *end) {
    for (const char *at = start + 1; at < end; at++)
        if (*at == ' ' && follows_word(at))
            return at;
    return end;
}

static bool can_join(ct_stretch word) {
    return word.place == CT_AFTER_WORD && word.text.length <= LONGEST_JOINED &&
           follows_word(word.text.bytes + word.text.length) &&
           !find_text(make_string(word.text.bytes, word.text.length, 0), LITERAL(LOWER_BLOCK_TEXT));
}

static Phrase join(ct_run *run, const ct_stretch *words, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += words[i].text.length;
    char *bytes = allocate(run, size + 1), *end = bytes;
    for (size_t i = 0; bytes && i < count; end += words[i++].text.length)
        memcpy(end, words[i].text.bytes, words[i].text.length);
    if (bytes)
        *end = '\0';
    return (Phrase){{{bytes, size}, CT_AFTER_WORD, false}, words, count};
}

Phrases ct_make_phrases(ct_run *run, Stretches stretches, bool joins_words) {
    ct_stretch *all = stretches.items;
    size_t joinable = 0; /* those come first */
    for (size_t i = 0; joins_words && i < stretches.count; i++) {
        ct_stretch stretch = all[i];
        if (can_join(stretch)) {
            all[i] = all[joinable];
            all[joinable++] = stretch;
        }
    }
    Phrases phrases = {0};
    for (size_t i = 0; i < joinable; i += MOST_WORDS_IN_PHRASE) {
        size_t count = joinable - i < MOST_WORDS_IN_PHRASE ? joinable - i : MOST_WORDS_IN_PHRASE;
        PUSH(run, phrases, join(run, all + i, count));
    }
    for (size_t i = joinable; i < stretches.count; i++)
        PUSH(run, phrases, (Phrase){all[i], &all[i], 1});
    return phrases;
}

/* A tokenizer may add a space of its own after an added token. The counts then do not come out. */
bool ct_split_phrase(Phrase phrase, Spaces spaces, Ids ids, size_t *ends) {
    size_t at = 0;
    for (size_t i = 0; i < phrase.count; i++) {
        ct_text word = phrase.words[i].text;
        size_t left = 0;
        for (const char *byte = word.bytes; byte < word.bytes + word.length; byte++)
            left += *byte == ' ';
        for (; at < ids.count && ids.items[at] < spaces.id_count; at++) {
            if (spaces.counts[ids.items[at]] > left)
                break;
            left -= spaces.counts[ids.items[at]];
        }
        if (left > 0)
            return false;
        ends[i] = at;
    }
    return at == ids.count;
}
