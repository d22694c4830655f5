/* Reading a regular expression, in the dialect of JSON Schema's `pattern`. */
#include "ext/chat/constraint/values.h"
#include "runtime/unicode.h"

enum {
    DEEPEST_GROUP = 12, /* llguidance limits the nesting of brackets */
    LARGEST_COUNT = 1000000,
};

typedef struct RegexReader {
    Grammar *grammar;
    const Quoting *quoting; /* NULL if characters stand for themselves */
    const char *at, *end;
    int depth;
    bool is_unsupported;
} RegexReader;

static bool is_next(const RegexReader *reader, const char *text) {
    size_t size = strlen(text);
    return (size_t)(reader->end - reader->at) >= size && memcmp(reader->at, text, size) == 0;
}

static bool take(RegexReader *reader, const char *text) {
    if (!is_next(reader, text))
        return false;
    reader->at += strlen(text);
    return true;
}

static bool has_stopped(const RegexReader *reader) {
    return reader->at == reader->end || reader->is_unsupported || reader->grammar->run->failed;
}

static int32_t take_character(RegexReader *reader) {
    reader->is_unsupported |= reader->at == reader->end;
    return reader->at == reader->end ? ' ' : utf8_next(&reader->at);
}

/* ---- Characters ---- */

static int32_t read_hexadecimal(RegexReader *reader, int count) {
    int32_t code = 0;
    for (int i = 0; i < count; i++) {
        int digit = digit_value(take_character(reader));
        reader->is_unsupported |= digit >= 16;
        code = code * 16 + digit % 16;
    }
    reader->is_unsupported |= is_surrogate(code);
    return code;
}

/* The character that a backslash and this one stand for. */
static int32_t read_escaped(RegexReader *reader, int32_t code) {
    static const char letters[] = "tnrfv", controls[] = "\t\n\r\f\v";
    if (!is_ascii_alphanumeric(code))
        return code;
    if (code == 'x' || code == 'u')
        return read_hexadecimal(reader, code == 'x' ? 2 : 4);
    const char *known = strchr(letters, code);
    reader->is_unsupported |= !known;
    return known ? controls[known - letters] : code;
}

/* One character, or an escape such as `\d` that stands for many. */
static CharacterSet read_characters(RegexReader *reader) {
    static const char letters[] = "dwsDWS", *const classes[] = {"09", "09AZaz__", "\t\r  "};
    ct_run *run = reader->grammar->run;
    int32_t code = take_character(reader);
    if (code == '\\') {
        code = take_character(reader);
        const char *letter = is_ascii_letter(code) ? strchr(letters, code) : NULL;
        if (letter) {
            size_t position = (size_t)(letter - letters);
            CharacterSet set = ct_set_of_ranges(run, classes[position % COUNT_OF(classes)]);
            return position < COUNT_OF(classes) ? set : ct_set_complement(run, set);
        }
        code = read_escaped(reader, code);
    }
    return ct_set_with(run, (CharacterSet){0}, code, code);
}

static bool is_single(CharacterSet set) {
    return set.count == 1 && set.items[0].first == set.items[0].last;
}

static CharacterSet read_class(RegexReader *reader) {
    ct_run *run = reader->grammar->run;
    bool is_negated = take(reader, "^");
    CharacterSet set = {0};
    reader->is_unsupported |= is_next(reader, "]"); /* dialects disagree on what that means */
    while (!has_stopped(reader) && !is_next(reader, "]")) {
        reader->is_unsupported |= is_next(reader, "[:");
        CharacterSet item = read_characters(reader);
        if (is_single(item) && !is_next(reader, "-]") && take(reader, "-")) {
            CharacterSet last = read_characters(reader);
            if (is_single(last) && last.items[0].last >= item.items[0].first)
                item.items[0].last = last.items[0].last;
            else
                reader->is_unsupported = true;
        }
        for (size_t i = 0; i < item.count; i++)
            set = ct_set_with(run, set, item.items[i].first, item.items[i].last);
    }
    reader->is_unsupported |= !take(reader, "]");
    return is_negated ? ct_set_complement(run, set) : set;
}

static Term *term_of_set(const RegexReader *reader, CharacterSet set) {
    set = ct_set_without(reader->grammar->run, set, 0, 0);
    if (reader->quoting)
        return ct_string_character(reader->grammar, reader->quoting, set);
    return ct_character_term(reader->grammar, set);
}

/* ---- Structure ---- */

static Term *read_choices(RegexReader *reader);

static Term *read_group(RegexReader *reader) {
    bool looks_behind = is_next(reader, "?<=") || is_next(reader, "?<!");
    if (!looks_behind && (take(reader, "?<") || take(reader, "?P<"))) {
        while (!has_stopped(reader) && !take(reader, ">"))
            take_character(reader);
    } else if (!take(reader, "?:")) {
        reader->is_unsupported |= is_next(reader, "?");
    }
    reader->is_unsupported |= reader->depth == DEEPEST_GROUP;
    if (reader->is_unsupported)
        return NULL;
    reader->depth++;
    Term *term = read_choices(reader);
    reader->depth--;
    reader->is_unsupported |= !take(reader, ")");
    return term;
}

static Term *read_atom(RegexReader *reader) {
    ct_run *run = reader->grammar->run;
    if (take(reader, "("))
        return read_group(reader);
    if (take(reader, "["))
        return term_of_set(reader, read_class(reader));
    if (take(reader, "."))
        return term_of_set(reader, ct_set_complement(run, ct_set_of_ranges(run, "\n\n\r\r")));
    reader->is_unsupported |= *reader->at && strchr("^$*+?{", *reader->at);
    return term_of_set(reader, read_characters(reader));
}

static size_t read_count(RegexReader *reader) {
    size_t count = 0;
    reader->is_unsupported |= has_stopped(reader) || !is_ascii_digit(*reader->at);
    while (!has_stopped(reader) && is_ascii_digit(*reader->at)) {
        count = count * 10 + (size_t)(*reader->at++ - '0');
        reader->is_unsupported |= count > LARGEST_COUNT;
    }
    return count;
}

static Term *read_repeat(RegexReader *reader) {
    Term *atom = read_atom(reader);
    size_t least = 0, most = UNLIMITED;
    if (take(reader, "?")) {
        most = 1;
    } else if (take(reader, "+")) {
        least = 1;
    } else if (take(reader, "{")) {
        least = most = read_count(reader);
        if (take(reader, ","))
            most = is_next(reader, "}") ? UNLIMITED : read_count(reader);
        reader->is_unsupported |= !take(reader, "}");
    } else if (!take(reader, "*")) {
        return atom;
    }
    take(reader, "?"); /* a lazy repeat matches the same texts */
    /* llama.cpp refuses a loop that need not advance. */
    reader->is_unsupported |= atom && atom->may_be_empty && most > 1;
    return ct_repeat(reader->grammar, atom, least, most);
}

/* A schema's pattern may match anywhere in a string, unless it has anchors. */
static Term *read_margin(RegexReader *reader, const char *anchor) {
    Grammar *grammar = reader->grammar;
    if (reader->depth > 0 || take(reader, anchor))
        return empty_term(grammar);
    return ct_repeat(grammar, term_of_set(reader, ct_all_characters(grammar->run)), 0, UNLIMITED);
}

static Term *read_sequence(RegexReader *reader) {
    ct_run *run = reader->grammar->run;
    Terms items = {0};
    Term *margin = read_margin(reader, "^");
    PUSH(run, items, margin);
    while (!has_stopped(reader) && !is_next(reader, "|") && !is_next(reader, ")") &&
           !is_next(reader, "$")) {
        Term *item = read_repeat(reader);
        PUSH(run, items, item);
    }
    margin = read_margin(reader, "$");
    PUSH(run, items, margin);
    return ct_sequence(reader->grammar, items.items, items.count);
}

static Term *read_choices(RegexReader *reader) {
    Terms choices = {0};
    do {
        Term *choice = read_sequence(reader);
        PUSH(reader->grammar->run, choices, choice);
    } while (take(reader, "|"));
    return ct_choice(reader->grammar, choices.items, choices.count);
}

Term *ct_regex_term(Grammar *grammar, const Quoting *quoting, ct_value pattern) {
    RegexReader reader = {grammar, quoting, pattern.as.bytes, end_of(pattern), 0, false};
    Term *term = read_choices(&reader);
    return reader.is_unsupported || reader.at < reader.end ? NULL : term;
}

Term *ct_fixed_pattern(Grammar *grammar, const char *name, const char *pattern) {
    Term *term;
    ct_value key = ct_borrow_cstring(pattern);
    if (ct_recall_term(grammar, key, &term))
        return term;
    /* It is read as if it stood in brackets, and so gets no margins. */
    RegexReader reader = {grammar, NULL, pattern, end_of(key), 1, false};
    return ct_remember_term(grammar, key, ct_lexeme(grammar, name, read_choices(&reader)));
}
