/* Full-text search, on FTS5.
 *
 * None of its tokenizers finds a Chinese word of two characters, so text is cut into tokens here.
 * Scripts that are written without spaces give each pair of neighbours, and then the last character
 * alone; a word in them is found as the phrase of its pairs. Tokens hold only letters and digits,
 * so nothing in a query can be FTS5's syntax. */
#include <string.h>
#include <utf8proc.h>

#include "host/store/store.h"

enum {
    /* Ranking costs the query's tokens times their hits, inside FTS5 where no limit can stop it. */
    MOST_QUERY_TOKENS = 512,
    BYTE_STEPS = 6,
    /* FTS5 ranks a row within one of SQLite's instructions, so these stand for that work. */
    MATCH_STEPS = 16,
    WORD_STEPS = 4,
};

typedef enum Script {
    SEPARATOR,
    SPACED,
    UNSPACED,
} Script;

/* Text in lower case and compatibility form, so that "Ａ" is "a". */
typedef struct Codes {
    int32_t *values;
    size_t count;
} Codes;

/* A stretch of letters of one kind of script. */
typedef struct Stretch {
    const int32_t *start, *end;
    Script script;
} Stretch;

static Codes fold(ct_run *run, ct_value string) {
    const utf8proc_option_t options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
    ct_text text = ct_text_of(string);
    if (ct_failed(string) || !ct_spend(run, text.length * BYTE_STEPS))
        return (Codes){0};
    /* A character at a time, since putting a long row of marks in order takes quadratic time. */
    Codes codes = {0};
    for (int pass = 0; pass < 2; pass++) {
        size_t room = codes.count;
        if (pass && !(codes.values = ct_allocate(run, (room + 1) * sizeof(int32_t))))
            return (Codes){0};
        codes.count = 0;
        for (size_t at = 0; at < text.length;) {
            int32_t code;
            at += (size_t)utf8proc_iterate((const uint8_t *)text.bytes + at, -1, &code);
            codes.count += (size_t)utf8proc_decompose_char(
                code, pass ? codes.values + codes.count : &code,
                pass ? (utf8proc_ssize_t)(room - codes.count) : 0, options, NULL);
        }
    }
    codes.count =
        (size_t)utf8proc_normalize_utf32(codes.values, (utf8proc_ssize_t)codes.count, options);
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

/* Moves to the next stretch; false at the end of the text. */
static bool next_stretch(Stretch *stretch, const int32_t *end) {
    const int32_t *at = stretch->end;
    while (at < end && script_of(*at) == SEPARATOR)
        at++;
    if (at == end)
        return false;
    *stretch = (Stretch){at, at, script_of(*at)};
    while (stretch->end < end && script_of(*stretch->end) == stretch->script)
        stretch->end++;
    return true;
}

static char *put_token(char *target, const int32_t *start, const int32_t *end) {
    for (; start < end; start++)
        target += utf8proc_encode_char(*start, (uint8_t *)target);
    *target++ = ' ';
    return target;
}

/* Writes a stretch's tokens, but for the last character of an unspaced one. */
static char *put_tokens(char *target, Stretch stretch) {
    if (stretch.script == SPACED)
        return put_token(target, stretch.start, stretch.end);
    for (const int32_t *at = stretch.start; at + 1 < stretch.end; at++)
        target = put_token(target, at, at + 2);
    return target;
}

/* A character is written at most twice, with a space; or once, within a query's ` OR ""*`. An ASCII
 * word shares that with the separator before it. */
static char *room_for(ct_run *run, Codes codes) {
    size_t size = 8;
    for (size_t i = 0; i < codes.count; i++)
        size += codes.values[i] < 0x80 ? 4 : 16;
    return ct_has_failed(run) ? NULL : ct_allocate(run, size);
}

static ct_value tokens_of(ct_run *run, ct_value field) {
    if (ct_type_of(field) <= CT_NONE)
        return ct_none();
    Codes codes = fold(run, ct_type_of(field) == CT_STRING ? field : ct_to_json(run, field));
    char *start = room_for(run, codes), *top = start;
    if (!start)
        return ct_bare(CT_FAILED);
    for (Stretch stretch = {.end = codes.values};
         next_stretch(&stretch, codes.values + codes.count);) {
        top = put_tokens(top, stretch);
        if (stretch.script == UNSPACED)
            top = put_token(top, stretch.end - 1, stretch.end);
    }
    return ct_borrow(start, (size_t)(top - start), false);
}

static ct_value category_text(ct_run *run, ct_value category) {
    if (ct_type_of(category) <= CT_NONE)
        return ct_none();
    return ct_type_of(category) == CT_STRING ? category : ct_to_json(run, category);
}

bool ct_index_document(Database *database, int64_t position, ct_value document) {
    ct_run *run = database->run;
    QUERY(database, "REPLACE INTO words(rowid, title, content, category) VALUES(?, ?, ?, ?)",
          ct_integer(position), tokens_of(run, ct_get(run, document, "title")),
          tokens_of(run, ct_get(run, document, "content")),
          category_text(run, ct_get(run, document, "category")));
    return !ct_has_failed(run);
}

/* Whether two stretches are one word, such as "don't" or "gpt-4". */
static bool are_joined(Stretch left, Stretch right) {
    return left.script == SPACED && right.script == SPACED && right.start == left.end + 1 &&
           (*left.end == '-' || *left.end == '_' || *left.end == '.' || *left.end == '\'' ||
            *left.end == 0x2019);
}

/* FTS5's expression for any of a query's words, each with ` OR ` before it. */
typedef struct Expression {
    char *start, *word, *top;
    ct_value words;
    int64_t tokens;
} Expression;

/* Drops the last word if it came before. */
static void end_word(ct_run *run, Expression *expression) {
    ct_value word =
        ct_borrow(expression->word, (size_t)(expression->top - expression->word), false);
    if (ct_type_of(ct_item(run, expression->words, word)) == CT_UNDEFINED)
        ct_put(run, expression->words, word, ct_none());
    else
        expression->top = expression->word;
    expression->word = expression->top;
}

static Expression expression_of(ct_run *run, ct_value query) {
    Codes codes = fold(run, query);
    char *start = room_for(run, codes);
    Expression expression = {start, start, start, ct_map(run), 0};
    if (!start || ct_has_failed(run))
        return expression;
    for (Stretch stretch = {.end = codes.values}, last = {0};
         next_stretch(&stretch, codes.values + codes.count); last = stretch) {
        int64_t length = stretch.end - stretch.start;
        bool is_lone = stretch.script == UNSPACED && length == 1;
        expression.tokens += stretch.script == UNSPACED && !is_lone ? length - 1 : 1;
        if (expression.tokens > MOST_QUERY_TOKENS) {
            ct_notice(run, "the query is too long, so only its first words were searched for");
            break;
        }
        if (!are_joined(last, stretch))
            end_word(run, &expression);
        char *top = stpcpy(expression.top, are_joined(last, stretch) ? "+\"" : " OR \"");
        top = is_lone ? put_token(top, stretch.start, stretch.end) : put_tokens(top, stretch);
        expression.top = stpcpy(top - 1, is_lone ? "\"*" : "\"");
    }
    end_word(run, &expression);
    return expression;
}

ct_value ct_search_words(Database *database, ct_value query, ct_value category, int64_t count) {
    ct_run *run = database->run;
    Expression expression = expression_of(run, query);
    ct_value hits = ct_list(run);
    if (expression.top == expression.start || ct_has_failed(run))
        return ct_has_failed(run) ? ct_bare(CT_FAILED) : hits;
    const char *first = expression.start + strlen(" OR ");
    ct_value match = ct_borrow(first, (size_t)(expression.top - first), false);
    database->surcharge = MATCH_STEPS + WORD_STEPS * (uint64_t)ct_length(run, expression.words);
    for (bool found = QUERY(database,
                            "SELECT rowid, -bm25(words, 2, 1) AS score FROM words"
                            " WHERE words MATCH ?1 AND (?2 IS NULL OR category = ?2)"
                            " ORDER BY score DESC, rowid LIMIT ?3",
                            match, category_text(run, category), ct_integer(count));
         found; found = ct_next_row(database)) {
        ct_value hit = ct_list(run);
        ct_append(run, hit, ct_integer(ct_column_integer(database, 0)));
        ct_append(run, hit, ct_float(database->sqlite.sqlite3_column_double(database->row, 1)));
        ct_append(run, hits, hit);
    }
    database->surcharge = 0;
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : hits;
}
