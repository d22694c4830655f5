/* The cache has two generations. New entries go to the young one, and so does one that is found in
 * the old. When the young one is half of the cache's size, the old one is dropped and they swap. */
#include "ext/chat/tokens/tokenizer.h"

#include <pthread.h>
#include <stdlib.h>

#include "ext/chat/runs.h"
#include "runtime/unicode.h"

typedef struct Generation {
    ct_run *keeper;
    ct_value entries[2]; /* by `is_start`: from a text to the bytes of its ids */
} Generation;

struct ct_tokenizer {
    ct_encode *encode;
    void *data;
    size_t cache_size;
    pthread_mutex_t lock;
    Generation young, old;
};

static void clear(Generation *generation) {
    ct_run_reset(generation->keeper);
    generation->entries[false] = ct_map(generation->keeper);
    generation->entries[true] = ct_map(generation->keeper);
}

ct_tokenizer *ct_tokenizer_new(ct_run *run, ct_encode *encode, void *data, size_t cache_size) {
    ct_tokenizer *tokenizer = malloc(sizeof *tokenizer);
    if (tokenizer)
        *tokenizer = (ct_tokenizer){encode,
                                    data,
                                    cache_size,
                                    PTHREAD_MUTEX_INITIALIZER,
                                    {.keeper = ct_run_new(run->engine)},
                                    {.keeper = ct_run_new(run->engine)}};
    if (!tokenizer || !tokenizer->young.keeper || !tokenizer->old.keeper) {
        ct_tokenizer_free(tokenizer);
        ct_fail_memory(run);
        return NULL;
    }
    clear(&tokenizer->young);
    clear(&tokenizer->old);
    return tokenizer;
}

void ct_tokenizer_free(ct_tokenizer *tokenizer) {
    if (!tokenizer)
        return;
    ct_run_free(tokenizer->young.keeper);
    ct_run_free(tokenizer->old.keeper);
    pthread_mutex_destroy(&tokenizer->lock);
    free(tokenizer);
}

static void remember(ct_tokenizer *tokenizer, ct_value text, bool is_start, const uint32_t *ids,
                     size_t count) {
    size_t size = size_of(text) + count * sizeof *ids;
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
    ct_put(keeper, tokenizer->young.entries[is_start],
           ct_copy_string(keeper, text.as.bytes, size_of(text)),
           ct_copy_string(keeper, (const char *)ids, count * sizeof *ids));
}

static bool recall(ct_run *run, const Generation *generation, ct_value text, bool is_start,
                   Ids *ids) {
    ct_value map = generation->entries[is_start];
    const ct_entry *entry =
        is_type(map, CT_MAP) ? ct_map_find(generation->keeper, map.as.map, text) : NULL;
    size_t count = entry ? size_of(entry->value) / sizeof *ids->items : 0;
    while (ids->count + count > ids->capacity)
        if (!ct_vector_grow(run, &ids->items, &ids->capacity, sizeof *ids->items))
            return false;
    if (entry)
        memcpy(ids->items + ids->count, entry->value.as.bytes, size_of(entry->value));
    ids->count += count;
    return entry;
}

static ct_items call_encoder(ct_run *run, const ct_tokenizer *tokenizer, ct_value text,
                             bool is_start) {
    ct_value encoded = run->failed
                           ? failure()
                           : tokenizer->encode(run, tokenizer->data, ct_text_of(text), is_start);
    if (!ct_is_list(encoded) && !run->failed)
        ct_fail_type(run, "what a tokenizer gives", "a list of ids", encoded);
    return run->failed ? (ct_items){0} : ct_items_of(run, encoded);
}

bool ct_encode_text(ct_run *run, ct_tokenizer *tokenizer, ct_value text, bool is_start, Ids *ids) {
    size_t start = ids->count;
    pthread_mutex_lock(&tokenizer->lock);
    bool is_young = recall(run, &tokenizer->young, text, is_start, ids),
         is_known = is_young || recall(run, &tokenizer->old, text, is_start, ids);
    pthread_mutex_unlock(&tokenizer->lock);
    ct_items encoded = is_known ? (ct_items){0} : call_encoder(run, tokenizer, text, is_start);
    for (size_t i = 0; i < encoded.count && !run->failed; i++) {
        if (!is_type(encoded.values[i], CT_INTEGER) ||
            (uint64_t)encoded.values[i].as.integer > UINT32_MAX)
            ct_fail_as(run, CT_ERROR_DATA, "a tokenizer's ids must be whole numbers from 0");
        PUSH(run, *ids, (uint32_t)encoded.values[i].as.integer);
    }
    if (is_young || run->failed || ids->count == start)
        return !run->failed;
    pthread_mutex_lock(&tokenizer->lock);
    remember(tokenizer, text, is_start, ids->items + start, ids->count - start);
    pthread_mutex_unlock(&tokenizer->lock);
    return true;
}

/* ---- The estimate ---- */

/* Costs are in hundredths of a token. docs/tokens.md says what they were fitted to. */
enum {
    WHOLE = 100,
    LETTERS_IN_ONE_TOKEN = 4,
    FURTHER_LETTER = 25,
    CONSONANT_IN_CLUSTER = 50, /* words have few clusters, and names and codes have many */
    FURTHER_CAPITAL = 60,
    FURTHER_SPACE = 12,
    BYTE_OF_WIDE_CHARACTER = 80,
};

static bool is_letter(char byte) {
    return digit_value(byte) >= 10 && digit_value(byte) < 36;
}

static bool is_consonant(char byte) {
    return is_letter(byte) && !strchr("aeiouy", byte | 0x20);
}

/* `letters` is how many came right before this byte. */
static int cost_of(const char *at, size_t letters, char previous) {
    if ((uint8_t)*at >= 0x80)
        return (uint8_t)*at >= 0xf0 ? 2 * WHOLE : BYTE_OF_WIDE_CHARACTER;
    if (*at == ' ')
        return previous == ' ' ? FURTHER_SPACE : previous == '\n' ? WHOLE : 0;
    if (!is_letter(*at))
        return is_ascii_digit(*at) && previous == ' ' ? 2 * WHOLE : WHOLE;
    if (letters == 0 || (*at <= 'Z' && previous >= 'a'))
        return WHOLE;
    if (*at <= 'Z')
        return FURTHER_CAPITAL;
    if (letters >= 2 && is_consonant(*at) && is_consonant(at[-1]) && is_consonant(at[-2]))
        return CONSONANT_IN_CLUSTER;
    return letters >= LETTERS_IN_ONE_TOKEN ? FURTHER_LETTER : 0;
}

static int64_t estimate(ct_value text) {
    int64_t cost = size_of(text) ? 2 * WHOLE - 1 : 0;
    size_t letters = 0;
    for (const char *at = text.as.bytes; at < end_of(text); at++) {
        cost += cost_of(at, letters, at > text.as.bytes ? at[-1] : '\n');
        letters = is_letter(*at) ? letters + 1 : 0;
    }
    return cost / WHOLE;
}

int64_t ct_count_tokens(ct_run *run, ct_tokenizer *tokenizer, ct_value text) {
    if (!is_string(text) || size_of(text) == 0)
        return 0;
    return tokenizer ? (int64_t)call_encoder(run, tokenizer, text, true).count : estimate(text);
}
