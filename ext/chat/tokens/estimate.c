/* Estimating the tokens of a text, where there is no tokenizer.
 *
 * Vocabularies have whole words for English and code, and little more than syllables or bytes for
 * the rest. So each ASCII word has a low cost and a high one. A stretch of words gets the low cost
 * as far as it has words that show it to be English or code. Other characters cost what their
 * script does in the vocabulary that is worst for it. docs/tokens.md says how this was checked. */
#include "ext/chat/tokens/tokenizer.h"
#include "runtime/unicode.h"

/* Costs are in hundredths of a token. */
enum {
    WHOLE = 100,
    FURTHER_SPACE = 12,

    /* A word of English or code. */
    LETTERS_IN_ONE_TOKEN = 4,
    FURTHER_LETTER = 15,
    FURTHER_LETTER_OF_NAME = 45, /* of a word that starts with a capital */
    CONSONANT_IN_CLUSTER = 50,   /* words have few clusters, and names and codes have many */
    FURTHER_CAPITAL = 60,

    /* A word of another language. */
    FOREIGN_WORD = 50,
    FOREIGN_LETTER = 50,
    FOREIGN_CAPITAL = 80,

    WORDS_IN_STRETCH = 24,
    WORDS_FOR_EACH_SIGN = 6, /* one sign of English or code makes so many words cheap */
    SIGN_SIZE = 8,           /* a longer word is known by so many of its letters */
};

/* ---- Characters beyond ASCII ---- */

typedef struct Script {
    int32_t first, last;
    int cost;
    int space; /* the cost of a space before it */
} Script;

/* No vocabulary takes more than a token for each byte, which is the cost of all that is not here.
 */
static const Script scripts[] = {
    {0x00a0, 0x00ff, 100, 50},  /* Latin, with the accents of western Europe */
    {0x0100, 0x017f, 130, 50},  /* and those of central Europe */
    {0x0386, 0x03ce, 115, 100}, /* Greek */
    {0x0410, 0x044f, 80, 20},   /* Cyrillic, as Russian has it */
    {0x0450, 0x045f, 130, 50},  /* and as its neighbours do */
    {0x05d0, 0x05ea, 118, 100}, /* Hebrew */
    {0x0621, 0x064a, 110, 100}, /* Arabic */
    {0x0900, 0x097f, 125, 100}, /* Devanagari */
    {0x0980, 0x09ff, 150, 100}, /* Bengali */
    {0x0b80, 0x0bff, 165, 100}, /* Tamil */
    {0x0c00, 0x0cff, 215, 100}, /* Telugu and Kannada */
    {0x0e00, 0x0e7f, 115, 100}, /* Thai */
    {0x1000, 0x10ff, 250, 100}, /* Burmese and Georgian */
    {0x2010, 0x2026, 100, 50},  /* dashes and quotation marks */
    {0x3000, 0x30ff, 115, 100}, /* East Asian punctuation, and Japanese kana */
    {0x4e00, 0x9fff, 190, 100}, /* Chinese characters */
    {0xac00, 0xd7a3, 185, 100}, /* Korean */
    {0xff01, 0xff1f, 110, 100}, /* full-width punctuation */
};

static int cost_of_character(int32_t code, size_t bytes, bool follows_space) {
    for (const Script *script = scripts; script < scripts + COUNT_OF(scripts); script++)
        if (code >= script->first && code <= script->last)
            return script->cost + (follows_space ? script->space : 0);
    return ((int)bytes + follows_space) * WHOLE;
}

/* ---- Words ---- */

/* Common words of English and of code that are rare in other languages, in alphabetical order. */
// clang-format off
static const char signs[][SIGN_SIZE + 1] = {
    "about", "after", "all", "also", "and", "any", "are", "array", "because", "been", "before",
    "being", "between", "boolean", "both", "but", "by", "can", "char", "class", "const", "could",
    "def", "define", "descript", "did", "does", "each", "else", "error", "every", "false", "first",
    "from", "function", "get", "had", "has", "have", "her", "here", "him", "his", "how", "if",
    "import", "include", "int", "integer", "into", "it", "its", "just", "know", "let", "like",
    "make", "many", "may", "more", "much", "must", "name", "need", "new", "none", "not", "now",
    "null", "number", "object", "of", "one", "only", "or", "other", "our", "out", "over", "please",
    "private", "properti", "public", "required", "return", "same", "self", "shall", "she", "should",
    "some", "static", "string", "struct", "such", "than", "thanks", "that", "the", "their", "them",
    "then", "there", "these", "they", "this", "those", "through", "true", "two", "type", "under",
    "up", "use", "used", "value", "very", "void", "want", "was", "were", "what", "when", "where",
    "which", "while", "who", "why", "will", "with", "without", "would", "you", "your",
};
// clang-format on

/* Letters as a number that sorts as they do. */
static uint64_t number_of(const char letters[SIGN_SIZE]) {
    const uint8_t *bytes = (const uint8_t *)letters;
    return (uint64_t)bytes[0] << 56 | (uint64_t)bytes[1] << 48 | (uint64_t)bytes[2] << 40 |
           (uint64_t)bytes[3] << 32 | (uint64_t)bytes[4] << 24 | (uint64_t)bytes[5] << 16 |
           (uint64_t)bytes[6] << 8 | bytes[7];
}

static bool is_sign(const char *word, size_t size) {
    uint64_t wanted = 0;
    for (size_t i = 0; i < size && i < SIGN_SIZE; i++)
        wanted |= (uint64_t)(word[i] | 0x20) << (SIGN_SIZE - 1 - i) * 8;
    size_t first = 0;
    for (size_t count = COUNT_OF(signs); count > 1; count -= count / 2)
        if (number_of(signs[first + count / 2]) <= wanted)
            first += count / 2;
    return number_of(signs[first]) == wanted;
}

static bool is_capital(char letter) {
    return letter <= 'Z';
}

static bool is_consonant(char letter) {
    const uint32_t vowels = 1 << ('a' - 'a') | 1 << ('e' - 'a') | 1 << ('i' - 'a') |
                            1 << ('o' - 'a') | 1 << ('u' - 'a') | 1 << ('y' - 'a');
    return !(vowels >> ((letter | 0x20) - 'a') & 1);
}

/* Some words in a row, with their cost if they are English or code, and if they are not. */
typedef struct Stretch {
    int64_t low, high;
    int words, signs;
} Stretch;

/* Adds the word that starts at `start`, and gives its end. In camelCase a capital starts a word. */
static const char *add_word(Stretch *stretch, const char *start, const char *end) {
    int64_t low = WHOLE, high = FOREIGN_WORD + FOREIGN_LETTER;
    int consonants = is_consonant(*start);
    const char *at = start + 1;
    for (; at < end && is_ascii_letter(*at) && (!is_capital(*at) || is_capital(at[-1])); at++) {
        consonants = is_consonant(*at) ? consonants + 1 : 0;
        high += is_capital(*at) ? FOREIGN_CAPITAL : FOREIGN_LETTER;
        if (is_capital(*at))
            low += FURTHER_CAPITAL;
        else if (consonants >= 3)
            low += CONSONANT_IN_CLUSTER;
        else if (is_capital(*start) && at - start >= LETTERS_IN_ONE_TOKEN - 1)
            low += FURTHER_LETTER_OF_NAME;
        else if (at - start >= LETTERS_IN_ONE_TOKEN)
            low += FURTHER_LETTER;
    }
    bool is_identifier = at < end && (*at == '_' || *at == '(');
    bool is_whole = at == end || (uint8_t)*at < 0x80;
    bool is_known = is_whole && is_sign(start, (size_t)(at - start));
    stretch->low += is_known && !is_capital(at[-1]) ? WHOLE : low;
    stretch->high += high;
    stretch->words++;
    stretch->signs += is_identifier || is_known;
    return at;
}

static int64_t cost_of_stretch(Stretch stretch) {
    int cheap = stretch.signs * WORDS_FOR_EACH_SIGN;
    if (cheap >= stretch.words)
        return stretch.low;
    return stretch.high - (stretch.high - stretch.low) * cheap / stretch.words;
}

/* ---- The whole ---- */

/* For ASCII other than letters. A space before a word is part of its first token. */
static int cost_of_symbol(char symbol, char previous) {
    if (symbol != ' ')
        return is_ascii_digit(symbol) && previous == ' ' ? 2 * WHOLE : WHOLE;
    if (previous == ' ')
        return FURTHER_SPACE;
    return previous == '\n' ? WHOLE : 0;
}

int64_t ct_estimate_tokens(ct_value text) {
    /* Some tokenizers put a space before a text, and a part of a token counts as a whole one. */
    int64_t cost = size_of(text) ? 2 * WHOLE - 1 : 0;
    Stretch stretch = {0};
    char previous = '\n';
    for (const char *at = text.as.bytes, *start; at < end_of(text); previous = at[-1]) {
        if ((uint8_t) * (start = at) >= 0x80) {
            int32_t code = utf8_next(&at);
            cost += cost_of_character(code, (size_t)(at - start), previous == ' ');
        } else if (is_ascii_letter(*at)) {
            at = add_word(&stretch, at, end_of(text));
        } else {
            cost += cost_of_symbol(*at++, previous);
        }
        if (stretch.words == WORDS_IN_STRETCH) {
            cost += cost_of_stretch(stretch);
            stretch = (Stretch){0};
        }
    }
    return (cost + cost_of_stretch(stretch)) / WHOLE;
}
