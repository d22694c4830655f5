/* Estimating the tokens of a text, where there is no tokenizer. */
#include "ext/chat/tokens/tokenizer.h"

#include "runtime/unicode.h"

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

int64_t ct_estimate_tokens(ct_value text) {
    int64_t cost = size_of(text) ? 2 * WHOLE - 1 : 0;
    size_t letters = 0;
    for (const char *at = text.as.bytes; at < end_of(text); at++) {
        cost += cost_of(at, letters, at > text.as.bytes ? at[-1] : '\n');
        letters = is_letter(*at) ? letters + 1 : 0;
    }
    return cost / WHOLE;
}
