/* Filler text. */
#include "stdlib/library.h"

enum {
    WORDS_PER_COMMA = 7,
    WORDS_PER_SENTENCE = 12,
};

static const char words[][10] = {
    "aqua",   "arbor",  "astrum", "aurora",  "caelum",  "campus", "cantat", "carmen",
    "clara",  "cum",    "currit", "dormit",  "et",      "fabula", "flumen", "folium",
    "hortus", "ignis",  "inter",  "ipsum",   "lapis",   "lente",  "lorem",  "lucet",
    "luna",   "manet",  "mare",   "memoria", "navis",   "nebula", "nova",   "nunc",
    "parva",  "per",    "porta",  "quoque",  "scribit", "semper", "silva",  "sine",
    "sub",    "tacita", "terra",  "umbra",   "ventus",  "verbum", "via",    "viridis",
};

static void write_paragraph(ct_run *run, int64_t count) {
    bool opens_sentence = true;
    size_t choice = 0;
    for (int64_t i = 0; i < count && spend(run, 8) && !run->failed; i++) {
        /* Stepping less than the whole way round never gives one word twice in a row. */
        choice = (choice + 1 + ct_random(run) % (COUNT_OF(words) - 1)) % COUNT_OF(words);
        const char *word = words[choice];
        write_byte(run, (char)(opens_sentence ? word[0] - 'a' + 'A' : word[0]));
        write_text(run, word + 1);
        opens_sentence = !opens_sentence && ct_random(run) % WORDS_PER_SENTENCE == 0;
        if (i + 1 < count && opens_sentence)
            write_text(run, ". ");
        else if (i + 1 < count)
            write_text(run, ct_random(run) % WORDS_PER_COMMA ? " " : ", ");
    }
    write_byte(run, '.');
}

static ct_value global_lipsum(ct_run *run, const ct_value *args) {
    if (!ct_expect_integer(run, args[0], "n") || !ct_expect_integer(run, args[2], "min") ||
        !ct_expect_integer(run, args[3], "max"))
        return failure();
    int64_t paragraphs = args[0].as.integer, fewest = args[2].as.integer;
    bool html = ct_truth(run, args[1]);
    if (paragraphs > 0 && fewest >= args[3].as.integer)
        return ct_fail(run, "lipsum: min must be less than max");
    uint64_t spread = (uint64_t)args[3].as.integer - (uint64_t)fewest;
    for (int64_t i = 0; i < paragraphs && spend(run, 8) && !run->failed; i++) {
        if (i > 0)
            write_text(run, html ? "\n" : "\n\n");
        write_text(run, html ? "<p>" : "");
        write_paragraph(run, (int64_t)((uint64_t)fewest + ct_random(run) % spread));
        write_text(run, html ? "</p>" : "");
    }
    return with_flags(ct_written(), STRING_ASCII | (html ? STRING_SAFE : 0));
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FUNCTION, "lipsum", "n=5, html=true, min=20, max=100", global_lipsum,
         "`n` paragraphs of random Latin, each of at least `min` and fewer than `max` words.")},
};
DEFINE_TABLE(ct_lipsum_table, rows);
