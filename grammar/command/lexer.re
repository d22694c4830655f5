/* The lexer of a command's arguments. It settles where a sloppy string or a bare value ends. */
#include "grammar/command/lexer.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

/*!include:re2c "common.re" */
/*!re2c
    hole = "\xf8";
    control = [\xf9-\xfc];
    gap = (space | control)*;
    bar = "|" | "｜";
    end = bar ">" bar?;
    comma = "," | "，";
    semicolon = ";" | "；" | "、";
    equals = "=" | "＝";
    colon = ":" | "：";
    left = "(" | "（";
    right = ")" | "）";
    right_bracket = "]" | "］" | "】";
    right_brace = "}" | "｝";
    closer = right | right_bracket | right_brace;
    wide_double = "“" | "”" | "＂";
    wide_single = "‘" | "’";
    quote = ["'] | wide_double | wide_single;
    tail = gap ((comma gap)? closer gap)* ((comma | semicolon) gap)? end;

    // Beyond ASCII, all but the blocks of punctuation and symbols.
    more = [\x80-\xbf];
    letter = [a-zA-Z_$] | [\xc3-\xdf] more | [\xe0\xe1\xe4-\xed] more more | "\xe3" [\x81-\xbf] more
           | "\xef" [\xa4-\xb7] more | "\xf0" [\x90-\x9e\xa0-\xbf] more more;
    name = letter (letter | [-0-9])*;
    key = (letter | hole) (letter | hole | [-.0-9])*;
    quoted_key = quote [^\x00\n"'<>\xe2]* quote;
    assigned = key space* equals [^=];
    // What shows that `name(` is a call, and not the start of some text.
    keywords = gap (right | assigned | key space* colon space* quote);
*/

typedef enum Quote { QUOTE_DOUBLE = 1, QUOTE_SINGLE, QUOTE_WIDE_DOUBLE, QUOTE_WIDE_SINGLE, QUOTE_THREE_DOUBLE, QUOTE_THREE_SINGLE } Quote;

static size_t offset_in(const char *text, const char *at) {
    return (size_t)(at - text);
}

bool ct_is_tuple_start(const char *cursor) {
    const char *marker;
    /*!re2c
        gap right                                                     { return true; }
        (space | control | left)* (quote | [[{] | name left keywords) { return true; }
        (space | control | left)* [^\x00()[\]{}<>,\xef]* comma        { return true; }
        *                                                             { return false; }
    */
}

static bool has_keywords(const char *cursor) {
    const char *marker;
    /*!re2c
        keywords { return true; }
        *        { return false; }
    */
}

Lexed ct_lex_command(const char *cursor) {
    const char *marker, *start = cursor;
    /*!re2c
        [\r\n]                    { return (Lexed){LEXEME_LINE, cursor}; }
        space                     { return (Lexed){LEXEME_SPACE, cursor}; }
        control                   { return (Lexed){LEXEME_CONTROL, cursor}; }
        comma                     { return (Lexed){LEXEME_COMMA, cursor}; }
        semicolon                 { return (Lexed){LEXEME_SEMICOLON, cursor}; }
        right                     { return (Lexed){LEXEME_PARENTHESIS, cursor}; }
        right_bracket             { return (Lexed){LEXEME_BRACKET, cursor}; }
        right_brace               { return (Lexed){LEXEME_BRACE, cursor}; }
        end                       { return (Lexed){LEXEME_END, cursor}; }
        "<" bar                   { return (Lexed){LEXEME_OPENER, cursor}; }
        quote | [ru] ["']         { return (Lexed){LEXEME_QUOTE, cursor}; }
        [f\\] ["']                { return (Lexed){LEXEME_BAD_QUOTE, cursor}; }
        "**"? ("{" | "｛")         { return (Lexed){LEXEME_MAP, cursor}; }
        "[" | "［"                 { return (Lexed){LEXEME_LIST, cursor}; }
        "【" space* (["'{] | "“")  { return (Lexed){LEXEME_LIST, start + 3}; }
        left                      { return (Lexed){LEXEME_TUPLE, cursor}; }
        name left                 { return (Lexed){has_keywords(cursor) ? LEXEME_CALL : LEXEME_OTHER, cursor}; }
        name                      { return (Lexed){LEXEME_OTHER, cursor}; }
        "@artifact" space* left (space* "path" space* (equals | colon))? {
            return (Lexed){LEXEME_ARTIFACT, cursor};
        }
        *                         { return (Lexed){LEXEME_OTHER, cursor}; }
    */
}

const char *ct_lex_key(const char *cursor) {
    const char *marker;
    /*!re2c
        [0-9]* key | [0-9]+ { return cursor; }
        *                   { return NULL; }
    */
}

Lexed ct_lex_sign(const char *cursor) {
    const char *marker;
    /*!re2c
        space* equals { return (Lexed){LEXEME_EQUALS, cursor}; }
        space* colon  { return (Lexed){LEXEME_COLON, cursor}; }
        *             { return (Lexed){LEXEME_OTHER, cursor}; }
    */
}

const char *ct_lex_tail(const char *cursor) {
    const char *marker;
    /*!re2c
        tail { return cursor; }
        *    { return NULL; }
    */
}

static Literal whole(Literal literal, const char *cursor, const char *end) {
    return cursor == end ? literal : LITERAL_TEXT;
}

Literal ct_lex_literal(const char *cursor, const char *end) {
    const char *marker;
    /*!re2c
        integer = "-"? ("0" | [1-9] [0-9]*);
        exponent = [eE] sign? [0-9]+;

        integer { return whole(LITERAL_INTEGER, cursor, end); }
        (integer | "-"?) "." [0-9]+ exponent? | integer exponent {
            return whole(LITERAL_FLOAT, cursor, end);
        }
        'true'              { return whole(LITERAL_TRUE, cursor, end); }
        'false'             { return whole(LITERAL_FALSE, cursor, end); }
        'null' | "None"     { return whole(LITERAL_NULL, cursor, end); }
        "..." "."* | "…"+   { return whole(LITERAL_PLACEHOLDER, cursor, end); }
        hole                { return whole(LITERAL_HOLE, cursor, end); }
        *                   { return LITERAL_TEXT; }
    */
}

/* What comes after a place where a value could end. */
typedef enum Follower {
    FOLLOWS_TEXT,
    FOLLOWS_LINE,
    FOLLOWS_STRING,
    FOLLOWS_SEPARATOR,
    FOLLOWS_COLON_KEY,
    FOLLOWS_QUOTED_KEY,
    FOLLOWS_KEY,
    FOLLOWS_END,
} Follower;

static Follower follower(const char *cursor) {
    const char *marker;
    /*!re2c
        apart = (space | control) gap | gap (comma | semicolon) gap;

        tail                                           { return FOLLOWS_END; }
        apart assigned | key equals quote              { return FOLLOWS_KEY; }
        apart quoted_key space* (colon | equals)       { return FOLLOWS_QUOTED_KEY; }
        apart key space* colon                         { return FOLLOWS_COLON_KEY; }
        gap (comma | closer | [\xfa\xfb])              { return FOLLOWS_SEPARATOR; }
        (apart | gap "+" gap) quote                    { return FOLLOWS_STRING; }
        [ \t]* [\r\n]                                  { return FOLLOWS_LINE; }
        *                                              { return FOLLOWS_TEXT; }
    */
}

static PieceKind frame_kind(const CommandScanner *scanner) {
    return scanner->problem ? PIECE_ARGUMENTS : scanner->pieces.items[scanner->frame].kind;
}

/* ---- Strings ---- */

static Quote match_quote(const char *cursor, const char **end) {
    const char *marker;
    Quote quote = 0;
    /*!re2c
        ["]         { quote = QUOTE_DOUBLE; goto done; }
        [']         { quote = QUOTE_SINGLE; goto done; }
        ["]{3}      { quote = QUOTE_THREE_DOUBLE; goto done; }
        [']{3}      { quote = QUOTE_THREE_SINGLE; goto done; }
        wide_double { quote = QUOTE_WIDE_DOUBLE; goto done; }
        wide_single { quote = QUOTE_WIDE_SINGLE; goto done; }
        *           { goto done; }
    */
done:
    *end = cursor;
    return quote;
}

void ct_open_string(CommandScanner *scanner, const char *text, bool is_key) {
    const char *at = text + scanner->cursor, *end;
    Quote quote = match_quote(at + (*at == 'r' || *at == 'u'), &end);
    scanner->cursor = offset_in(text, end);
    scanner->string = (OpenString){.start = scanner->cursor, .quote = (uint8_t)quote, .is_key = is_key, .is_raw = *at == 'r'};
}

/* Steps over what is at `*at`, and gives where the quote in it starts, if it is of the string's
 * kind. Models mix curly quotes with straight ones, so a curly string takes both. */
static const char *take_quote(Quote opener, const char **at) {
    const char *start = (*at)++, *end;
    if (opener == QUOTE_THREE_DOUBLE || opener == QUOTE_THREE_SINGLE) {
        while (**at == *start)
            ++*at;
        return *at - start >= 3 ? *at - 3 : NULL;
    }
    if ((uint8_t)*start < 0x80)
        return start;
    if (match_quote(start, &end) != opener)
        return NULL;
    *at = end;
    return start;
}

/* Whether a quote stands where a value would start: after `=`, or after `":`. */
static bool starts_value(const char *start, const char *quote) {
    while (quote > start && quote[-1] == ' ')
        quote--;
    return quote - start >= 2 && (quote[-1] == '=' || (quote[-1] == ':' && (quote[-2] == '"' || quote[-2] == '\'')));
}

/* A quote closes its string if the inner ones pair up, and what follows can follow a value. After
 * an unpaired one, only the command's end closes it, and only if nothing else could have. */
static bool closes(CommandScanner *scanner, const char *text, const char *quote, const char *after) {
    OpenString *string = &scanner->string;
    if (string->is_key || (!string->is_unpaired && (*after == ',' || *after == ')' || *after == '}')))
        return true;
    PieceKind frame = frame_kind(scanner);
    Follower next = follower(after);
    string->is_unpaired = !string->is_unpaired;
    if (string->is_unpaired) {
        string->is_attached = is_ascii_alphanumeric(quote[-1]);
        return next == FOLLOWS_LINE ? holds_items(frame) : next != FOLLOWS_TEXT;
    }
    bool is_nested = frame != PIECE_ARGUMENTS, is_ambiguous;
    if (next == FOLLOWS_END) {
        is_ambiguous = string->could_have_ended || string->holds_marker;
    } else {
        is_ambiguous = next == FOLLOWS_KEY || (next == FOLLOWS_QUOTED_KEY && frame == PIECE_MAP) ||
                       (next != FOLLOWS_TEXT && is_nested && string->is_attached) ||
                       starts_value(text + string->start, quote);
        bool is_before_key = next == FOLLOWS_KEY || next == FOLLOWS_QUOTED_KEY || next == FOLLOWS_COLON_KEY;
        string->could_have_ended |= is_nested ? next != FOLLOWS_TEXT : is_before_key;
    }
    if (is_ambiguous)
        refuse_command(scanner, offset_in(text, quote), "it is unclear where a string ends; close each string, and put a backslash before a quote inside one");
    return next == FOLLOWS_END && !string->holds_marker;
}

size_t ct_lex_string(CommandScanner *scanner, const char *text, size_t limit) {
    /* The first bytes of an escape, and of each quote that may close the string. */
    static const char stops[][5] = {
        [QUOTE_DOUBLE] = "\\\"",              [QUOTE_SINGLE] = "\\'",
        [QUOTE_WIDE_DOUBLE] = "\\\"\xe2\xef", [QUOTE_WIDE_SINGLE] = "\\'\xe2",
        [QUOTE_THREE_DOUBLE] = "\\\"",        [QUOTE_THREE_SINGLE] = "\\'",
    };
    OpenString *string = &scanner->string;
    const char *at = text + scanner->cursor, *end = text + limit, *quote = NULL;
    while (!quote) {
        const char *stop = at + ct_scan_any(at, offset_in(at, end), stops[string->quote]);
        for (; UNLIKELY(scanner->is_template) && at < stop; at++) {
            string->flags |= is_stand_in(*at) ? PIECE_HAS_HOLES : 0;
            if (!count_branch(&string->branches, (uint8_t)*at))
                refuse_command(scanner, offset_in(text, at), BRANCH_PROBLEM);
        }
        at = stop;
        if (at == end) {
            string->holds_marker = true;
            scanner->cursor = limit;
            return 0;
        }
        if (*at == '\\') {
            string->flags |= string->is_raw ? 0 : PIECE_HAS_ESCAPES;
            at += 1 + (at[1] == '\\' || at[1] == '"' || at[1] == '\'');
        } else if ((quote = take_quote(string->quote, &at)) && !closes(scanner, text, quote, at)) {
            quote = NULL;
        }
    }
    if (string->branches)
        refuse_command(scanner, offset_in(text, quote), BRANCH_PROBLEM);
    scanner->cursor = offset_in(text, at);
    string->quote = 0;
    return offset_in(text, quote);
}

/* ---- Values without quotes ---- */

typedef enum WordPart { PART_TEXT, PART_HOLE, PART_QUOTE, PART_OPEN, PART_CLOSE, PART_MARKER, PART_SPACE, PART_COMMA, PART_CONTROL } WordPart;

static WordPart word_part(const char **at) {
    const char *marker, *cursor = *at;
    WordPart part = PART_TEXT;
    /*!re2c
        (letter | [-.0-9])+               { goto done; }
        hole                              { part = PART_HOLE; goto done; }
        ["]                               { part = PART_QUOTE; goto done; }
        left | [[{] | "［" | "【" | "｛"    { part = PART_OPEN; goto done; }
        closer                            { part = PART_CLOSE; goto done; }
        end | "<" bar                     { part = PART_MARKER; goto done; }
        space+                            { part = PART_SPACE; goto done; }
        comma | semicolon                 { part = PART_COMMA; goto done; }
        control                           { part = PART_CONTROL; goto done; }
        *                                 { goto done; }
    */
done:
    *at = cursor;
    return part;
}

/* The white space and the stand-ins at `at`, and the token after them. */
typedef struct Gap {
    const char *end, *after;
    Lexeme next;
    bool breaks_line;
} Gap;

static Gap gap_at(const char *at) {
    bool breaks_line = false;
    Lexed next;
    for (; is_gap((next = ct_lex_command(at)).lexeme); at = next.end)
        breaks_line |= next.lexeme == LEXEME_LINE;
    return (Gap){at, next.end, next.lexeme, breaks_line};
}

/* Whether a value that is `literal` so far ends at `at`. An argument may be a sentence, so there a
 * comma or a new line ends it only before the next key. */
static bool ends_word(CommandScanner *scanner, const char *text, const char *at, const Gap *gap, Literal literal) {
    const CommandPiece *frame = &scanner->pieces.items[scanner->frame];
    Follower next = follower(at);
    bool has_comma = gap->next == LEXEME_COMMA;
    if (next == FOLLOWS_END || (!holds_arguments(frame->kind) && (has_comma || gap->breaks_line)))
        return true;
    bool is_constant = literal != LITERAL_TEXT && literal != LITERAL_HOLE;
    bool is_apart = has_comma || gap->next == LEXEME_SEMICOLON || gap->breaks_line || literal != LITERAL_TEXT;
    if (next == FOLLOWS_KEY && !is_apart)
        refuse_command(scanner, offset_in(text, at), "it is unclear where a value ends; put it in quotes, with a comma after it");
    if (next == FOLLOWS_KEY || (next == FOLLOWS_QUOTED_KEY && is_apart))
        return true;
    if (next == FOLLOWS_COLON_KEY && is_apart && (frame->flags & FRAME_HAS_COLON || is_constant))
        return true;
    if (!has_comma)
        return false;
    Gap rest = gap_at(gap->after);
    if (is_separator(rest.next) || is_closing_bracket(rest.next) || rest.next == LEXEME_END ||
        rest.next == LEXEME_OPENER || rest.next == LEXEME_QUOTE)
        return true;
    /* A comma and a space end a number, but the comma in `1,000` does not. */
    return is_constant && rest.end > gap->after;
}

/* Brackets may be text here, so one that is missing or extra at the end cannot be repaired. */
static bool has_ambiguous_end(const CommandScanner *scanner, const char *at, WordPart last) {
    Gap gap = gap_at(at);
    if (gap.next == LEXEME_END)
        return last == PART_CLOSE || gap.after[-1] == '>';
    size_t closers = 0;
    for (; closers <= scanner->depth && is_closing_bracket(gap.next); closers++)
        gap = gap_at(gap.after);
    return closers > scanner->depth;
}

unsigned ct_lex_word(CommandScanner *scanner, const char *text, size_t limit) {
    const char *start = text + scanner->cursor, *end = start, *decided = start;
    unsigned flags = 0;
    size_t depth = 0, branches = 0;
    bool is_quoted = false;
    WordPart last = PART_TEXT;
    for (const char *at = start, *next = at; at < text + limit && !scanner->problem; at = next) {
        WordPart part = word_part(&next);
        bool may_end = part == PART_SPACE || part == PART_COMMA || part == PART_CONTROL;
        if (may_end && depth == 0 && at >= decided && (branches == 0 || part == PART_COMMA)) {
            Gap gap = gap_at(at);
            if (ends_word(scanner, text, at, &gap, decided == start ? ct_lex_literal(start, at) : LITERAL_TEXT))
                break;
            decided = gap.end;
        }
        if (part == PART_MARKER || (part == PART_CLOSE && depth == 0 && !is_quoted) ||
            (part == PART_CONTROL && !count_branch(&branches, (uint8_t)*at)))
            break;
        is_quoted ^= part == PART_QUOTE;
        depth += part == PART_OPEN && !is_quoted;
        depth -= part == PART_CLOSE && !is_quoted;
        if (part == PART_HOLE || part == PART_CONTROL)
            flags = PIECE_HAS_HOLES;
        if (part != PART_SPACE) {
            end = next;
            last = part;
        }
    }
    scanner->cursor = offset_in(text, end);
    Literal literal = ct_lex_literal(start, end);
    if (branches)
        refuse_command(scanner, scanner->cursor, BRANCH_PROBLEM);
    else if (literal == LITERAL_PLACEHOLDER)
        refuse_command(scanner, offset_in(text, start), "this is a placeholder; write the values themselves");
    else if (literal == LITERAL_TEXT && (is_quoted || depth || has_ambiguous_end(scanner, end, last)))
        refuse_command(scanner, offset_in(text, start), "the quotes or brackets of a value do not pair up; put the value in quotes");
    return flags;
}
