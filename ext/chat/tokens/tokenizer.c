/* The host's tokenizer is slow beside all else here, so it is asked only for text that it has not
 * seen. The cache holds whole stretches, which the next turn of a conversation has again. If the
 * tokenizer encodes each word by itself, it holds words too, which a new conversation has again.
 *
 * The cache has two generations. New entries go to the young one, and so does one that is found in
 * the old. When the young one is half of the cache's size, the old one is dropped and they swap. */
#include "ext/chat/tokens/tokenizer.h"

#include <pthread.h>
#include <stdlib.h>

#include "ext/chat/runs.h"
#include "ext/chat/tokens/words.h"

typedef struct Generation {
    ct_run *keeper;
    ct_value entries[STRETCH_KINDS]; /* from a text to the bytes of its ids */
} Generation;

struct ct_tokenizer {
    ct_encode *encode; /* one of these two is set */
    ct_encode_batch *encode_batch;
    void *data;
    Spaces spaces; /* it has counts if the tokenizer encodes each word by itself */
    size_t cache_size;
    pthread_mutex_t lock; /* for the generations */
    Generation young, old;
};

static void clear(Generation *generation) {
    ct_run_reset(generation->keeper);
    for (size_t kind = 0; kind < STRETCH_KINDS; kind++)
        generation->entries[kind] = ct_map(generation->keeper);
}

static ct_tokenizer *new_tokenizer(ct_run *run, void *data, size_t cache_size) {
    ct_tokenizer *tokenizer = malloc(sizeof *tokenizer);
    if (tokenizer)
        *tokenizer = (ct_tokenizer){.data = data,
                                    .cache_size = cache_size,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .young.keeper = ct_run_new(run->engine),
                                    .old.keeper = ct_run_new(run->engine)};
    if (!tokenizer || !tokenizer->young.keeper || !tokenizer->old.keeper) {
        ct_tokenizer_free(tokenizer);
        ct_fail_memory(run);
        return NULL;
    }
    clear(&tokenizer->young);
    clear(&tokenizer->old);
    return tokenizer;
}

ct_tokenizer *ct_tokenizer_new(ct_run *run, ct_encode *encode, void *data, size_t cache_size) {
    ct_tokenizer *tokenizer = new_tokenizer(run, data, cache_size);
    if (tokenizer)
        tokenizer->encode = encode;
    return tokenizer;
}

ct_tokenizer *ct_batch_tokenizer_new(ct_run *run, ct_encode_batch *encode, void *data,
                                     size_t cache_size, const uint8_t *spaces, size_t id_count) {
    ct_tokenizer *tokenizer = new_tokenizer(run, data, cache_size);
    if (!tokenizer)
        return NULL;
    tokenizer->encode_batch = encode;
    if (!spaces || id_count == 0)
        return tokenizer;
    tokenizer->spaces = (Spaces){malloc(id_count), id_count};
    if (!tokenizer->spaces.counts) {
        ct_tokenizer_free(tokenizer);
        ct_fail_memory(run);
        return NULL;
    }
    memcpy(tokenizer->spaces.counts, spaces, id_count);
    return tokenizer;
}

void ct_tokenizer_free(ct_tokenizer *tokenizer) {
    if (!tokenizer)
        return;
    ct_run_free(tokenizer->young.keeper);
    ct_run_free(tokenizer->old.keeper);
    pthread_mutex_destroy(&tokenizer->lock);
    free(tokenizer->spaces.counts);
    free(tokenizer);
}

bool ct_encodes_batches(const ct_tokenizer *tokenizer) {
    return tokenizer->encode_batch != NULL;
}

/* ---- The cache. Its functions need the lock. ---- */

static size_t kind_of(ct_stretch stretch) {
    return (size_t)stretch.place * 2 + stretch.has_tokens;
}

static ct_value key_of(ct_stretch stretch) {
    return make_string(stretch.text.bytes, stretch.text.length, 0);
}

/* Ids are kept as the bytes of a string. These are the ones from `start`. */
static ct_value packed_ids(const Ids *ids, size_t start) {
    if (start == ids->count)
        return LITERAL("");
    return make_string((const char *)(ids->items + start),
                       (ids->count - start) * sizeof *ids->items, 0);
}

static bool add_packed_ids(ct_run *run, Ids *ids, ct_value packed) {
    size_t count = size_of(packed) / sizeof *ids->items;
    while (ids->count + count > ids->capacity)
        if (!ct_vector_grow(run, &ids->items, &ids->capacity, sizeof *ids->items))
            return false;
    if (count > 0)
        memcpy(ids->items + ids->count, packed.as.bytes, size_of(packed));
    ids->count += count;
    return true;
}

static void remember(ct_tokenizer *tokenizer, ct_stretch stretch, ct_value packed) {
    size_t size = stretch.text.length + size_of(packed);
    if (size > tokenizer->cache_size / 4)
        return;
    if (arena_position(&tokenizer->young.keeper->arena) + size > tokenizer->cache_size / 2 ||
        tokenizer->young.keeper->failed) {
        Generation dropped = tokenizer->old;
        tokenizer->old = tokenizer->young;
        tokenizer->young = dropped;
        clear(&tokenizer->young);
    }
    ct_run *keeper = tokenizer->young.keeper;
    ct_put(keeper, tokenizer->young.entries[kind_of(stretch)],
           ct_copy_string(keeper, stretch.text.bytes, stretch.text.length),
           ct_copy_string(keeper, packed.as.bytes, size_of(packed)));
}

static const ct_entry *find_entry(ct_run *owner, const ct_value *maps, ct_stretch stretch) {
    ct_value map = maps[kind_of(stretch)];
    return is_type(map, CT_MAP) ? ct_map_find(owner, map.as.map, key_of(stretch)) : NULL;
}

/* Adds the ids of a stretch if they are known. */
static bool recall(const Encoder *encoder, ct_stretch stretch, Ids *ids) {
    ct_tokenizer *tokenizer = encoder->tokenizer;
    const ct_entry *entry = find_entry(tokenizer->young.keeper, tokenizer->young.entries, stretch);
    if (entry)
        return add_packed_ids(encoder->run, ids, entry->value);
    entry = find_entry(encoder->run, encoder->asked, stretch);
    if (!entry)
        entry = find_entry(tokenizer->old.keeper, tokenizer->old.entries, stretch);
    size_t start = ids->count;
    if (!entry || !is_string(entry->value) || !add_packed_ids(encoder->run, ids, entry->value))
        return false;
    remember(tokenizer, stretch, packed_ids(ids, start));
    return true;
}

/* ---- Asking the host ---- */

static void wait_for(Encoder *encoder, ct_stretch stretch) {
    ct_run *run = encoder->run;
    ct_value *asked = &encoder->asked[kind_of(stretch)];
    if (find_entry(run, encoder->asked, stretch))
        return;
    if (is_undefined(*asked))
        *asked = ct_map(run);
    /* The text may lie in the output, which the next render overwrites. */
    ct_value text = ct_copy_string(run, stretch.text.bytes, stretch.text.length);
    if (!ct_put(run, *asked, text, ct_none()))
        return;
    stretch.text = ct_text_of(text);
    PUSH(run, encoder->waiting, stretch);
}

static Ids read_ids(ct_run *run, ct_value answer) {
    if (!run->failed && !ct_is_list(answer))
        ct_fail_type(run, "what a tokenizer gives", "a list of ids", answer);
    ct_items given = run->failed ? (ct_items){0} : ct_items_of(run, answer);
    uint32_t *ids = allocate_array(run, given.count + 1, sizeof *ids);
    for (size_t i = 0; i < given.count && !run->failed; i++) {
        ct_value id = given.values[i];
        if (!is_type(id, CT_INTEGER) || (uint64_t)id.as.integer > UINT32_MAX)
            ct_fail_as(run, CT_ERROR_DATA, "a tokenizer's ids must be whole numbers from 0");
        ids[i] = (uint32_t)id.as.integer;
    }
    return run->failed ? (Ids){0} : (Ids){.items = ids, .count = given.count};
}

static void take_ids(Encoder *encoder, ct_stretch stretch, const uint32_t *ids, size_t count) {
    if (!encoder->run->failed)
        ct_put(encoder->run, encoder->asked[kind_of(stretch)], key_of(stretch),
               make_string((const char *)ids, count * sizeof *ids, 0));
}

static void ask_one_by_one(Encoder *encoder) {
    ct_run *run = encoder->run;
    const ct_tokenizer *tokenizer = encoder->tokenizer;
    for (size_t i = 0; i < encoder->waiting.count && !run->failed; i++) {
        ct_stretch stretch = encoder->waiting.items[i];
        Ids ids = read_ids(run, tokenizer->encode(run, tokenizer->data, stretch.text,
                                                  stretch.place == CT_AT_START));
        take_ids(encoder, stretch, ids.items, ids.count);
    }
}

/* Gives each word of a phrase its ids. If they cannot be told apart, the words wait again. */
static void take_phrase(Encoder *encoder, Phrase phrase, Ids ids) {
    size_t ends[MOST_WORDS_IN_PHRASE] = {ids.count};
    bool is_split =
        phrase.count == 1 || ct_split_phrase(phrase, encoder->tokenizer->spaces, ids, ends);
    for (size_t i = 0, start = 0; i < phrase.count; start = ends[i++]) {
        if (is_split)
            take_ids(encoder, phrase.words[i], ids.items + start, ends[i] - start);
        else
            PUSH(encoder->run, encoder->waiting, phrase.words[i]);
    }
}

static void ask_at_once(Encoder *encoder, bool joins_words) {
    ct_run *run = encoder->run;
    const ct_tokenizer *tokenizer = encoder->tokenizer;
    Phrases phrases = ct_make_phrases(run, encoder->waiting, joins_words);
    ct_stretch *texts = allocate_array(run, phrases.count, sizeof *texts);
    encoder->waiting = (Stretches){0};
    if (run->failed)
        return;
    for (size_t i = 0; i < phrases.count; i++)
        texts[i] = phrases.items[i].whole;
    ct_value given = tokenizer->encode_batch(run, tokenizer->data, texts, phrases.count);
    ct_items answers = ct_is_list(given) ? ct_items_of(run, given) : (ct_items){0};
    if (!run->failed && answers.count != phrases.count)
        ct_fail_as(run, CT_ERROR_DATA, "a tokenizer must give a list of ids for each text");
    for (size_t i = 0; i < answers.count && !run->failed; i++) {
        Ids ids = read_ids(run, answers.values[i]);
        if (!run->failed)
            take_phrase(encoder, phrases.items[i], ids);
    }
}

bool ct_encode_waiting(Encoder *encoder) {
    if (!ct_encodes_batches(encoder->tokenizer)) {
        ask_one_by_one(encoder);
        encoder->waiting.count = 0;
    }
    for (bool joins_words = true; encoder->waiting.count && !encoder->run->failed;
         joins_words = false)
        ask_at_once(encoder, joins_words);
    return !encoder->run->failed;
}

/* ---- Stretches and words ---- */

/* Adds the ids of a stretch from those of its words. Each word that is not known waits. */
static bool recall_words(Encoder *encoder, ct_stretch stretch, Ids *ids) {
    const char *end = stretch.text.bytes + stretch.text.length;
    ct_stretch word = stretch;
    bool is_known = true;
    for (const char *at = stretch.text.bytes; at < end && !encoder->run->failed;) {
        word.text = (ct_text){at, (size_t)(ct_end_of_word(at, end) - at)};
        if (!recall(encoder, word, ids)) {
            wait_for(encoder, word);
            is_known = false;
        }
        at += word.text.length;
        word.place = CT_AFTER_WORD;
    }
    return is_known && !encoder->run->failed;
}

static bool recall_or_wait(Encoder *encoder, ct_stretch stretch, Ids *ids) {
    ct_tokenizer *tokenizer = encoder->tokenizer;
    size_t start = ids->count;
    pthread_mutex_lock(&tokenizer->lock);
    bool is_known = recall(encoder, stretch, ids);
    if (!is_known && tokenizer->spaces.counts && !stretch.has_tokens) {
        is_known = recall_words(encoder, stretch, ids);
        if (is_known)
            remember(tokenizer, stretch, packed_ids(ids, start));
        else
            ids->count = start;
    } else if (!is_known) {
        wait_for(encoder, stretch);
    }
    pthread_mutex_unlock(&tokenizer->lock);
    return is_known;
}

bool ct_encode_stretch(Encoder *encoder, ct_stretch stretch, Ids *ids) {
    if (stretch.text.length == 0)
        return !encoder->run->failed;
    /* A word that was in the cache at first may have left it by the time that the others are known.
     * Each time round, more of the stretch is in `asked`, so this ends. */
    while (!recall_or_wait(encoder, stretch, ids))
        if (encoder->defers || !ct_encode_waiting(encoder))
            return false;
    return !encoder->run->failed;
}

int64_t ct_count_tokens(ct_run *run, ct_tokenizer *tokenizer, ct_value text) {
    if (!is_string(text) || size_of(text) == 0)
        return 0;
    if (!tokenizer)
        return ct_estimate_tokens(text);
    Encoder encoder = {.run = run, .tokenizer = tokenizer};
    Ids ids = {0};
    ct_encode_stretch(&encoder, (ct_stretch){ct_text_of(text), CT_AT_START, false}, &ids);
    return (int64_t)ids.count;
}
