/* Full-text search, on SQLite's FTS5.
 *
 * None of FTS5's tokenizers finds a Chinese word of two characters, so text is split into tokens
 * here, and FTS5 only reduces English ones to their stems. A script that is written without spaces
 * gives each pair of neighbouring characters (a bigram), and then its last character alone. Tokens
 * hold only letters and digits, so nothing in a query can be FTS5's syntax.
 *
 * FTS5 is asked only for the documents that hold any token of the query. Matching phrases and
 * ranking are done here, where the work can be counted against the run's limit on steps. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "ext/host/store/store.h"

enum {
    /* Every document found costs time for each term of the query. */
    MOST_QUERY_TOKENS = 512,
    MOST_TERMS = 2 * MOST_QUERY_TOKENS, /* with the other forms of English words */
    LONGEST_LISTED_WORD = 24,           /* in characters */
    DOCUMENT_BYTE_STEPS = 2,
    QUERY_BYTE_STEPS = 16,
    TERM_STEPS = 2000,    /* to look a term up in the index */
    DOCUMENT_STEPS = 200, /* to fetch a document's length and rank it */
    POSTING_STEPS = 8,    /* for each term that a document holds, on each pass */
};

/* ---- Splitting text into tokens ---- */

typedef enum Script {
    SEPARATOR,
    SPACED,
    UNSPACED,
} Script;

/* Code points in lower case and compatibility form, so that "Ａ" is "a". */
typedef struct Codes {
    int32_t *values;
    size_t count;
} Codes;

/* Consecutive letters and digits of one kind of script. */
typedef struct Span {
    const int32_t *start, *end;
    Script script;
} Span;

/* Memory for the caller to free. The run's own would keep a copy of every document indexed. */
static void *allocate_scratch(ct_run *run, size_t size) {
    uint64_t limit = ct_run_limits(run)->memory;
    if (size > limit)
        ct_fail_limit(run, "the memory to index a text passes", limit, "memory");
    void *memory = ct_has_failed(run) ? NULL : malloc(size);
    if (!memory)
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    return memory;
}

static const utf8proc_option_t folding =
    UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;

/* Gives the number of code points, and writes them if `target` has values. It goes a character at a
 * time, since utf8proc takes quadratic time to sort a long row of combining marks. */
static size_t decompose(ct_text text, Codes target) {
    size_t count = 0;
    for (size_t at = 0; at < text.length;) {
        int32_t code;
        at += (size_t)utf8proc_iterate((const uint8_t *)text.bytes + at, -1, &code);
        count += (size_t)utf8proc_decompose_char(
            code, target.values ? target.values + count : &code,
            target.values ? (utf8proc_ssize_t)(target.count - count) : 0, folding, NULL);
    }
    return count;
}

/* The caller frees the values, which are NULL on failure. */
static Codes fold(ct_run *run, ct_text text) {
    Codes codes = {.count = ct_has_failed(run) ? 0 : decompose(text, (Codes){0})};
    if (!(codes.values = allocate_scratch(run, (codes.count + 1) * sizeof(int32_t))))
        return (Codes){0};
    decompose(text, codes);
    codes.count =
        (size_t)utf8proc_normalize_utf32(codes.values, (utf8proc_ssize_t)codes.count, folding);
    return codes;
}

static Script script_of(int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)
        return SEPARATOR;
    /* Once folded, the wide letters are those of Chinese, Japanese and Korean. */
    bool is_thai_or_lao = code >= 0xe00 && code <= 0xeff;
    return is_thai_or_lao || utf8proc_charwidth(code) == 2 ? UNSPACED : SPACED;
}

/* Moves to the next span; false at the end of the text. */
static bool next_span(Span *span, Codes codes) {
    const int32_t *at = span->end, *end = codes.values + codes.count;
    while (at < end && script_of(*at) == SEPARATOR)
        at++;
    if (at == end)
        return false;
    *span = (Span){at, at, script_of(*at)};
    while (span->end < end && script_of(*span->end) == span->script)
        span->end++;
    return true;
}

/* Writes UTF-8, and gives its end. */
static char *encode(char *target, const int32_t *start, const int32_t *end) {
    for (; start < end; start++)
        target += utf8proc_encode_char(*start, (uint8_t *)target);
    return target;
}

/* ---- Indexing ---- */

static bool is_ascii(ct_text text) {
    size_t at = 0;
    while (at < text.length && (unsigned char)text.bytes[at] < 0x80)
        at++;
    return at == text.length;
}

static char *write_tokens(char *target, Codes codes) {
    for (Span span = {.end = codes.values}; next_span(&span, codes);) {
        for (const int32_t *at = span.start; span.script == UNSPACED && at + 1 < span.end; at++)
            target = stpcpy(encode(target, at, at + 2), " ");
        const int32_t *last = span.script == UNSPACED ? span.end - 1 : span.start;
        target = stpcpy(encode(target, last, span.end), " ");
    }
    return target;
}

static ct_value text_or_none(ct_run *run, ct_value field) {
    if (ct_type_of(field) <= CT_NONE)
        return ct_none();
    return ct_type_of(field) == CT_STRING ? field : ct_to_json(run, field);
}

/* A field's tokens, with spaces between. The caller frees `*memory` once it has used them. */
static ct_value tokens_of(ct_run *run, ct_value field, char **memory) {
    field = text_or_none(run, field);
    ct_text text = ct_text_of(field);
    /* FTS5 splits ASCII in the same way by itself. */
    if (!ct_spend(run, text.length * DOCUMENT_BYTE_STEPS) || is_ascii(text))
        return field;
    Codes codes = fold(run, text);
    /* A character is written at most twice, in four bytes each, and with one space. */
    char *start = *memory = codes.values ? allocate_scratch(run, 9 * codes.count + 1) : NULL;
    size_t length = start ? (size_t)(write_tokens(start, codes) - start) : 0;
    free(codes.values);
    return start ? ct_borrow(start, length, false) : ct_bare(CT_FAILED);
}

bool ct_index_document(Database *database, int64_t position, ct_value document) {
    ct_run *run = database->run;
    char *title = NULL, *content = NULL;
    QUERY(database, "REPLACE INTO words(rowid, title, content, category) VALUES(?, ?, ?, ?)",
          ct_integer(position), tokens_of(run, ct_get(run, document, "title"), &title),
          tokens_of(run, ct_get(run, document, "content"), &content),
          text_or_none(run, ct_get(run, document, "category")));
    free(title);
    free(content);
    return !ct_has_failed(run);
}

/* ---- Word lists ---- */

/* Words that shape a question but do not say what it is about. They match, with little weight. */
static const char stop_words[] =
    " a about am an and any are as at be been but by can could did do does for from get had has"
    " have how i if in is it its me much my of on or our please should so that the their there"
    " these they this to was we were what when where which who why will with would you your"
    " 的 了 吗 呢 吧 啊 呀 是 在 有 和 与 或 我 你 您 他 她 它 谁 哪 几 该 要 能 想 把 被 都 还"
    " 我们 你们 他们 这个 那个 一个 一下 什么 为什 怎么 么样 么办 怎样 如何 为何 多少 多久 哪里"
    " 哪儿 哪些 哪个 时候 请问 可以 是否 能否 没有 应该 需要 如果 ";

/* English words whose forms FTS5's Porter stemmer does not reduce to one stem. Each entry starts
 * with the base form, and ends in a comma. */
static const char irregular_words[] =
    "add added adding,appendix appendices,bad worse worst,become became,begin began begun,"
    "bend bent,big bigger biggest,bind bound,bite bitten,blow blew blown,break broke broken,"
    "bring brought,build built,burn burnt,buy bought,calf calves,catch caught,"
    "cheap cheaper cheapest,child children,choose chose chosen,come came,criterion criteria,"
    "cry cries cried,deal dealt,die dies died dying,dig dug,draw drew drawn,drink drank drunk,"
    "drive drove driven,dry dries dried,early earlier earliest,easy easier easiest,eat ate eaten,"
    "fall fell fallen,fast faster fastest,feed fed,feel felt,few fewer fewest,fight fought,"
    "find found,fly flies flew flown,foot feet,forbid forbade forbidden,forget forgot forgotten,"
    "forgive forgave forgiven,free freed,freeze froze frozen,fry fries fried,get got gotten,"
    "give gave given,go goes went gone,good better best,goose geese,grow grew grown,half halves,"
    "hang hung,hear heard,heavy heavier heaviest,hide hid hidden,high higher highest,hold held,"
    "index indices,keep kept,knife knives,know knew known,large larger largest,late later latest,"
    "lay laid,lead led,leaf leaves,learn learnt,leave left,lend lent,lie lies lied lying,"
    "life lives,light lit,loaf loaves,long longer longest,lose lost,low lower lowest,make made,"
    "man men,matrix matrices,mean meant,meet met,mistake mistook mistaken,mouse mice,"
    "near nearer nearest,new newer newest,old older oldest,overpay overpaid,pay paid,"
    "person people,phenomenon phenomena,prepay prepaid,quick quicker quickest,quiz quizzes,"
    "rebuild rebuilt,repay repaid,resend resent,rewrite rewrote rewritten,ride rode ridden,"
    "ring rang rung,rise rose risen,run ran,safe safer safest,say said,see saw seen,seek sought,"
    "sell sold,send sent,shake shook shaken,shelf shelves,shoot shot,short shorter shortest,"
    "show shown,shrink shrank shrunk,sing sang sung,sink sank sunk,sit sat,sky skies,sleep slept,"
    "slow slower slowest,small smaller smallest,speak spoke spoken,spend spent,spy spies spied,"
    "stand stood,steal stole stolen,stick stuck,strike struck,strong stronger strongest,"
    "swim swam swum,take took taken,teach taught,tear tore torn,tell told,thief thieves,"
    "think thought,throw threw thrown,tie ties tied tying,tooth teeth,try tries tried,"
    "understand understood,vertex vertices,wake woke woken,wear wore worn,wife wives,win won,"
    "withdraw withdrew withdrawn,withhold withheld,wolf wolves,write wrote written,";

/* Pairs of singular and plural endings that the stemmer also misses. */
static const char *const plural_endings[] = {"us",  "uses", "as",  "ases",
                                             "sis", "ses",  "man", "men"};

static bool is_stop_word(const int32_t *start, const int32_t *end) {
    char word[4 * LONGEST_LISTED_WORD + 3] = " ";
    if (end - start > LONGEST_LISTED_WORD)
        return false;
    *encode(word + 1, start, end) = ' ';
    return strstr(stop_words, word) != NULL;
}

/* Whether a character of an unspaced span is part of a stop word, or is outside the span. */
static bool ends_a_word(Span span, ptrdiff_t index) {
    if (index < 0 || index >= span.end - span.start)
        return true;
    const int32_t *at = span.start + index;
    return is_stop_word(at, at + 1) || (index > 0 && is_stop_word(at - 1, at + 1)) ||
           (at + 1 < span.end && is_stop_word(at, at + 2));
}

/* Whether `word` is `base` itself, or `base` with a regular ending: "takes", "taking", "running".
 */
static bool is_regular_form(const char *word, ct_text base) {
    char last = base.bytes[base.length - 1];
    if (strncmp(word, base.bytes, base.length - 1) != 0)
        return false;
    const char *ending = word + base.length - 1;
    if (*ending != last)
        return last == 'e' && strcmp(ending, "ing") == 0;
    ending++;
    return !*ending || strcmp(ending, "s") == 0 || strcmp(ending + (*ending == last), "ing") == 0;
}

/* ---- Reading a query ---- */

/* One token of a query. A word is one term, or several in a row, as "gpt-4" is. */
typedef struct Term {
    size_t word_length; /* in terms; 0 if it continues a word */
    double weight;      /* of the word that it starts */
    int64_t documents;  /* how many hold it */
    /* For another form of a word, which is only a guess at what was meant: the word as it was
     * typed.
     */
    struct Term *typed;
    const char *spelling; /* of a typed word that may have other forms */
    int longest;          /* for one that has: the length of the longest document that holds it */
    double guessed;       /* and what those forms have added to the current document's score */
    Fts5PhraseIter occurrences;
    int column, offset; /* of the current occurrence; the column is negative after the last */
} Term;

typedef struct Query {
    ct_run *run;
    ct_value words; /* a mapping whose keys are the words so far */
    ct_value parts; /* each term in FTS5's syntax */
    Term *terms;
    size_t count, capacity;
    size_t tokens;         /* read so far, with those that were repeats */
    double average_length; /* of all documents; 0 until the first one is ranked */
} Query;

static const double stop_word_weight = 0.05;
/* For a character that may be a word, or may be only a part of one. */
static const double lone_character_weight = 0.3;

/* Adds a word unless the query has it. Spaces separate its tokens. */
static void add_word(Query *query, ct_value word, bool is_prefix, double weight) {
    ct_run *run = query->run;
    if (ct_failed(word) || ct_type_of(ct_item(run, query->words, word)) != CT_UNDEFINED)
        return;
    ct_put(run, query->words, word, ct_none());
    ct_text text = ct_text_of(word);
    Term *first = query->terms + query->count;
    for (size_t at = 0, end; at < text.length && query->count < query->capacity; at = end + 1) {
        for (end = at; end < text.length && text.bytes[end] != ' ';)
            end++;
        ct_append(
            run, query->parts,
            ct_format(run, "\"%.*s\"%s", (int)(end - at), text.bytes + at, is_prefix ? "*" : ""));
        query->terms[query->count++] = (Term){.weight = weight};
        first->word_length++;
    }
}

static ct_value string_of(ct_run *run, const int32_t *start, const int32_t *end) {
    char *bytes = ct_allocate(run, 4 * (size_t)(end - start) + 1), *top = bytes;
    if (!bytes)
        return ct_bare(CT_FAILED);
    for (; start < end; start++)
        top = script_of(*start) == SEPARATOR ? stpcpy(top, " ") : encode(top, start, start + 1);
    return ct_borrow(bytes, (size_t)(top - bytes), false);
}

/* If `word` is among the forms in this entry of `irregular_words`, adds the others. */
static void add_irregular_forms(Query *query, const char *word, const char *entry, double weight) {
    const char *own = NULL, *end = strchr(entry, ',');
    for (const char *form = entry; form < end; form += strcspn(form, " ,") + 1) {
        size_t length = strcspn(form, " ,");
        if (form == entry ? is_regular_form(word, (ct_text){form, length})
                          : strncmp(word, form, length) == 0 && !word[length])
            own = form;
    }
    for (const char *form = entry; own && form < end; form += strcspn(form, " ,") + 1)
        if (form != own)
            add_word(query, ct_borrow(form, strcspn(form, " ,"), true), false, weight);
}

static void add_other_forms(Query *query, const char *word, double weight) {
    for (const char *entry = irregular_words; *entry; entry = strchr(entry, ',') + 1)
        add_irregular_forms(query, word, entry, weight);
    for (size_t i = 0; i < COUNT_OF(plural_endings); i++) {
        int stem = (int)strlen(word) - (int)strlen(plural_endings[i]);
        if (stem > 0 && strcmp(word + stem, plural_endings[i]) == 0)
            add_word(query, ct_format(query->run, "%.*s%s", stem, word, plural_endings[i ^ 1]),
                     false, weight);
    }
}

static bool is_apostrophe(int32_t code) {
    return code == '\'' || code == 0x2019;
}

/* Extends a span over the parts of a word such as "don't" or "gpt-4". */
static void join_parts(Query *query, Span *word, Codes codes) {
    for (Span next = *word; query->tokens <= MOST_QUERY_TOKENS && next_span(&next, codes);) {
        int32_t between = *word->end;
        if (next.script != SPACED || next.start != word->end + 1 ||
            !(between == '-' || between == '_' || between == '.' || is_apostrophe(between)))
            return;
        word->end = next.end;
        query->tokens++;
    }
}

static void add_spaced(Query *query, Span word) {
    bool is_possessive =
        word.end - word.start > 2 && word.end[-1] == 's' && is_apostrophe(word.end[-2]);
    word.end -= is_possessive ? 2 : 0;
    double weight = is_stop_word(word.start, word.end) ? stop_word_weight : 1;
    ct_value text = string_of(query->run, word.start, word.end);
    size_t first = query->count;
    add_word(query, text, false, weight);
    if (query->count > first && word.end - word.start <= LONGEST_LISTED_WORD)
        query->terms[first].spelling = ct_to_cstring(query->run, text);
    query->tokens++;
}

/* These come last, so that a form which was typed too is no guess. */
static void add_guesses(Query *query) {
    for (size_t i = 0, typed_count = query->count; i < typed_count; i++) {
        Term *typed = &query->terms[i];
        size_t first = query->count;
        if (typed->spelling && ct_spend(query->run, TERM_STEPS))
            add_other_forms(query, typed->spelling, typed->weight);
        for (size_t j = first; j < query->count; j++)
            query->terms[j].typed = typed;
        if (query->count == first)
            typed->spelling = NULL;
    }
}

/* Nothing shows where the words of such a span end, so every bigram counts as one. So does a single
 * character between stop words, as 税 in 税怎么算; it is found as the start of a bigram. */
static void add_unspaced(Query *query, Span span) {
    ptrdiff_t length = span.end - span.start;
    for (ptrdiff_t i = 0; i < length && ++query->tokens <= MOST_QUERY_TOKENS; i++) {
        const int32_t *at = span.start + i;
        bool is_stop = ends_a_word(span, i), precedes_stop = ends_a_word(span, i + 1);
        if (i + 1 < length)
            add_word(query, string_of(query->run, at, at + 2), false,
                     is_stop && precedes_stop ? stop_word_weight : 1);
        if (length == 1)
            add_word(query, string_of(query->run, at, at + 1), true,
                     is_stop ? stop_word_weight : 1);
        else if (length > 2 && !is_stop && precedes_stop && ends_a_word(span, i - 1))
            add_word(query, string_of(query->run, at, at + 1), true, lone_character_weight);
    }
}

static bool read_query(ct_run *run, Query *query, ct_text text) {
    Codes codes = ct_spend(run, text.length * QUERY_BYTE_STEPS) ? fold(run, text) : (Codes){0};
    /* No word adds more terms than twice its characters. */
    size_t capacity = codes.count < MOST_TERMS / 2 ? 2 * codes.count + 1 : MOST_TERMS;
    *query = (Query){run, ct_map(run), ct_list(run), ct_allocate(run, capacity * sizeof(Term)),
                     .capacity = capacity};
    for (Span span = {.end = codes.values};
         !ct_has_failed(run) && query->tokens <= MOST_QUERY_TOKENS && next_span(&span, codes);) {
        if (span.script == UNSPACED) {
            add_unspaced(query, span);
        } else {
            join_parts(query, &span, codes);
            add_spaced(query, span);
        }
    }
    free(codes.values);
    add_guesses(query);
    if (query->tokens > MOST_QUERY_TOKENS)
        ct_notice(run, "the query is too long, so only its first words were searched for");
    return ct_spend(run, query->count * TERM_STEPS);
}

/* ---- Ranking, by BM25 ---- */

#define RANKING_FUNCTIONS(X) X(sqlite3_bind_pointer) X(sqlite3_value_int) X(sqlite3_result_double)
CT_LIBRARY(RankingCalls, open_ranking_calls, CT_HAS_SQLITE, RANKING_FUNCTIONS)

/* The search under way. FTS5's callback finds it in a slot of the run. */
typedef struct Search {
    RankingCalls sqlite;
    Query query;
    Term *counted; /* the term whose documents are being counted */
    const Fts5ExtensionApi *api;
    Fts5Context *document;
} Search;

static Search *current_search(ct_run *run) {
    static const char key;
    return ct_slot(run, &key, sizeof(Search));
}

static int count_document(const Fts5ExtensionApi *api, Fts5Context *document, void *data) {
    Search *search = data;
    Term *term = search->counted;
    int length = 0;
    term->documents++;
    if (term->spelling && ct_spend(search->query.run, DOCUMENT_STEPS) &&
        api->xColumnSize(document, -1, &length) == SQLITE_OK && length > term->longest)
        term->longest = length;
    return ct_spend(search->query.run, POSTING_STEPS) ? SQLITE_OK : SQLITE_DONE;
}

/* Multiplies each word's weight by its inverse document frequency. A word of several terms is taken
 * to be as common as the rarest of them. */
static bool weigh_words(Search *search) {
    Query *query = &search->query;
    sqlite3_int64 documents = 0, tokens = 0;
    if (search->api->xRowCount(search->document, &documents) ||
        search->api->xColumnTotalSize(search->document, -1, &tokens))
        return false;
    query->average_length = (double)(tokens + 1) / (double)documents;
    for (size_t i = 0; i < query->count && !ct_has_failed(query->run); i++) {
        search->counted = &query->terms[i];
        if (search->api->xQueryPhrase(search->document, (int)i, search, count_document))
            return false;
    }
    for (Term *word = query->terms; word < query->terms + query->count; word += word->word_length) {
        int64_t holders = word->documents;
        for (size_t i = 1; i < word->word_length; i++)
            holders = word[i].documents < holders ? word[i].documents : holders;
        word->weight *= log((double)(documents + 1) / ((double)holders + 0.5));
    }
    return true;
}

static void next_occurrence(const Search *search, Term *term, uint64_t *steps) {
    search->api->xPhraseNext(search->document, &term->occurrences, &term->column, &term->offset);
    *steps += 2;
}

/* Whether the word's other terms come right after the current occurrence of its first. */
static bool is_whole_word(const Search *search, Term *word, uint64_t *steps) {
    for (Term *term = word + 1; term < word + word->word_length; term++, ++*steps) {
        int offset = word->offset + (int)(term - word);
        while (term->column >= 0 && (term->column < word->column ||
                                     (term->column == word->column && term->offset < offset)))
            next_occurrence(search, term, steps);
        if (term->column != word->column || term->offset != offset)
            return false;
    }
    return true;
}

/* How often the document holds a word. An occurrence in the title, column 0, counts twice. */
static double frequency_of(const Search *search, Term *word, uint64_t *steps) {
    for (Term *term = word; term < word + word->word_length; term++) {
        term->column = -1;
        search->api->xPhraseFirst(search->document, (int)(term - search->query.terms),
                                  &term->occurrences, &term->column, &term->offset);
        *steps += term->column >= 0 ? POSTING_STEPS : 0;
    }
    double frequency = 0;
    for (; word->column >= 0; next_occurrence(search, word, steps))
        if (is_whole_word(search, word, steps))
            frequency += word->column == 0 ? 2 : 1;
    return frequency;
}

static double score_word(const Query *query, const Term *word, double frequency, int length) {
    const double k1 = 1.2, b = 0.75; /* BM25's usual parameters */
    double damping = k1 * (1 - b + b * length / query->average_length);
    return word->weight * frequency * (k1 + 1) / (frequency + damping);
}

/* "LED" may not be a form of "lead" at all. So together, the other forms of a word count for a
 * little less than the word itself does in any document that holds it. */
static double limit_guess(const Query *query, Term *typed, double score) {
    const double share = 0.9;
    if (!typed->documents)
        return score;
    score = fmin(score, share * score_word(query, typed, 1, typed->longest) - typed->guessed);
    typed->guessed += score;
    return score;
}

static double score_document(Search *search, int length) {
    const Query *query = &search->query;
    double score = 0;
    for (Term *word = query->terms; word < query->terms + query->count; word += word->word_length) {
        uint64_t steps = 0;
        double frequency = frequency_of(search, word, &steps);
        if (steps && !ct_spend(query->run, steps))
            break;
        double share = score_word(query, word, frequency, length);
        word->guessed = 0;
        score += word->typed ? limit_guess(query, word->typed, share) : share;
    }
    return score;
}

/* The SQL function `relevance(words, is_wanted)`. It gives 0 for a document that is not wanted. */
static void relevance(const Fts5ExtensionApi *api, Fts5Context *document, sqlite3_context *result,
                      int count, sqlite3_value **arguments) {
    Database *database = api->xUserData(document);
    Search *search = current_search(database->run);
    if (!search || !ct_spend(database->run, DOCUMENT_STEPS + 3 * search->query.count))
        return;
    search->api = api;
    search->document = document;
    int length = 0;
    if (!search->sqlite.sqlite3_value_int(arguments[0]))
        search->sqlite.sqlite3_result_double(result, 0);
    else if ((search->query.average_length > 0 || weigh_words(search)) &&
             api->xColumnSize(document, -1, &length) == SQLITE_OK)
        search->sqlite.sqlite3_result_double(result, score_document(search, length));
    else
        ct_fail(database->run, "cannot use %s: its search index cannot be read", database->name);
}

/* Defines `relevance` on a connection, unless an earlier search has. */
static bool define_relevance(Database *database, const RankingCalls *calls) {
    const Sqlite *sqlite = &database->sqlite;
    if (!sqlite->sqlite3_exec(database->handle, "SELECT relevance() WHERE 0", NULL, NULL, NULL))
        return true;
    fts5_api *fts5 = NULL;
    sqlite3_stmt *request = NULL;
    if (!sqlite->sqlite3_prepare_v2(database->handle, "SELECT fts5(?)", -1, &request, NULL) &&
        !calls->sqlite3_bind_pointer(request, 1, &fts5, "fts5_api_ptr", NULL))
        sqlite->sqlite3_step(request);
    sqlite->sqlite3_finalize(request);
    return (fts5 && !fts5->xCreateFunction(fts5, "relevance", database, relevance, NULL)) ||
           ct_database_fail(database);
}

ct_value ct_search_words(Database *database, ct_value query, ct_value category, int64_t count) {
    ct_run *run = database->run;
    Search *search = current_search(run);
    ct_value hits = ct_list(run);
    bool is_ready = search && read_query(run, &search->query, ct_text_of(query)) &&
                    search->query.count > 0 && open_ranking_calls(run, &search->sqlite) &&
                    define_relevance(database, &search->sqlite);
    for (bool found = is_ready &&
                      QUERY(database,
                            "SELECT rowid, relevance(words, ?2 IS NULL OR category = ?2) AS score"
                            " FROM words WHERE words MATCH ?1 ORDER BY score DESC, rowid LIMIT ?3",
                            ct_join(run, search->query.parts, " OR "), text_or_none(run, category),
                            ct_integer(count));
         found; found = ct_next_row(database)) {
        double score = database->sqlite.sqlite3_column_double(database->row, 1);
        if (score > 0) {
            ct_value hit = ct_list(run);
            ct_append(run, hit, ct_integer(ct_column_integer(database, 0)));
            ct_append(run, hit, ct_float(score));
            ct_append(run, hits, hit);
        }
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : hits;
}
