/* The lexer of templates. */
#ifndef CT_GRAMMAR_LEXER_H
#define CT_GRAMMAR_LEXER_H

#include "grammar/spell/spell.h"

/* Lemon numbers the other tokens, in grammar.h. */
enum {
    TOKEN_END = 0,
    TOKEN_ERROR = -1,
    MOST_TOKENS = 128
};

typedef struct Token {
    Place place;
    uint32_t start, end; /* its bytes in the source */
    ct_value value;      /* of a literal or of text; for any other token, its spelling */
} Token;

typedef enum LexerMode {
    IN_TEXT,
    IN_EXPRESSION,
    IN_STATEMENT,
    IN_ANGLES, /* `<<…>>` */
    IN_SPELL,  /* between the attributes of a tag */
} LexerMode;

typedef enum Opening {
    OPENS_NOTHING,
    OPENS_EXPRESSION,
    OPENS_STATEMENT,
    OPENS_COMMENT,
    OPENS_RAW,
    OPENS_ANGLES,
    OPENS_REFERENCE,
    OPENS_SPELL
} Opening;

typedef struct Lexer {
    ct_run *run;
    const ct_options *options;
    const ct_syntax *syntax; /* NULL for the usual delimiters */
    bool is_line;            /* the statement began with a line's prefix, and ends with the line */
    const char *name;
    ct_text source; /* with a NUL after it */
    const char *cursor, *limit;
    LexerMode mode;
    Opening opening; /* that ended the last text and is at the cursor, if any */
    const char *opening_end;
    Place opened; /* where the current tag began */
    const char *tag_start;
    size_t brackets;    /* open in this tag */
    int previous;       /* the last token */
    bool after_operand; /* so a word such as `if` is an operator here, and not a name */
    bool in_test_name;
    const char *counted;   /* the byte that `place` is the place of */
    const char *plain_end; /* from there to here, each byte is one column of the same line */
    Place place;

    SpellSite site;
    bool has_spells;
    Tag found;                        /* by the last search */
    Tag *tag;                         /* whose attribute this is in */
    const Tag *code, *exact, *fence;  /* the openers of such bodies that this is in */
    VECTOR(const Binding *) unclosed; /* code spells with no closing tag from here on */
    VECTOR(ct_value) unknown;         /* names that were left as text, for lack of a spell */
} Lexer;

/* The lexer must be all zeros before. */
void ct_lexer_start(Lexer *lexer, ct_run *run, const char *name, ct_text source,
                    const ct_options *options);

/* Moves `counted` on to a byte past `plain_end`. */
void ct_lexer_count(Lexer *lexer, const char *at);
/* The place of a byte. Calls must go forward through the source. */
static inline Place ct_lexer_place(Lexer *lexer, const char *at) {
    if (at > lexer->plain_end)
        ct_lexer_count(lexer, at);
    return (Place){lexer->place.line, lexer->place.column + (uint32_t)(at - lexer->counted)};
}
static inline uint32_t source_offset(const Lexer *lexer, const char *at) {
    return (uint32_t)(at - lexer->source.bytes);
}
/* The delimiter that ends a tag of the current kind. */
const char *ct_closing_delimiter(const Lexer *lexer);
/* After an error inside a tag: goes on at that tag's end, or at the next tag if that is first. */
void ct_lexer_skip_tag(Lexer *lexer, uint32_t from);
/* Places the run's failure, and gives TOKEN_ERROR. */
int ct_lexer_fail(Lexer *lexer, Place place);
#define SYNTAX_ERROR(lexer, place, ...) \
    (ct_fail_as((lexer)->run, CT_ERROR_SYNTAX, __VA_ARGS__), ct_lexer_fail(lexer, place))

/* The two halves of the lexer: between tags, and inside one, which remembers its last token. */
int ct_lex_text(Lexer *lexer, Token *token);
int ct_lex_tag(Lexer *lexer, Token *token);
/* Steps over the white space that a tag's end takes, given the `-` or `+` before it. */
void ct_lexer_close_tag(Lexer *lexer, char sign, bool is_block);
/* The value of a string literal with Python's escapes, from the bytes between its quotes. */
ct_value ct_unescape(Lexer *lexer, const char *start, const char *end);

/* Where text ends, once the tag at `tag` has taken the white space that it is owed. */
const char *ct_trim_before(const Lexer *lexer, const char *start, const char *tag, char sign,
                           bool is_block);
/* The name of a statement, just inside its opening delimiter. */
int ct_lex_statement(Lexer *lexer, Token *token);

/* ---- delimiters.c ---- */

int ct_lex_delimited_text(Lexer *lexer, Token *token);
/* The end of the current tag, if that comes next; or else TOKEN_END. */
int ct_lex_delimited_end(Lexer *lexer, Token *token);
ct_value ct_with_newlines(const Lexer *lexer, const char *start, const char *end);

/* ---- agent_lexer.re ---- */

/* The token that starts at `at` and ends at `*end`: TOKEN_TEXT if it is nothing of the dialect's.
 */
int ct_match_addition(Lexer *lexer, const char *at, const char **end);
/* The tag that was just found; its next attribute, or its end; the body of a code spell. */
int ct_lex_spell(Lexer *lexer, Token *token);
int ct_lex_attribute(Lexer *lexer, Token *token);
int ct_lex_code(Lexer *lexer, Token *token);

/* A TOKEN_SPELL carries the address of its tag in place of a value. */
static inline ct_value tag_value(Tag *tag) {
    return (ct_value){CT_INTEGER, {.object = (Object *)tag}};
}
static inline Tag *tag_of(const Token *token) {
    return (Tag *)token->value.as.object;
}

static inline int next_token(Lexer *lexer, Token *token) {
    if (lexer->mode != IN_TEXT && lexer->mode != IN_SPELL)
        return ct_lex_tag(lexer, token);
    int type = lexer->mode == IN_TEXT ? ct_lex_text(lexer, token) : ct_lex_attribute(lexer, token);
    lexer->after_operand = lexer->in_test_name = false;
    lexer->previous = type;
    return type;
}

#endif
