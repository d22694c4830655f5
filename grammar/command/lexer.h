/* What the parts of the command reader share: the lexer's tokens, and the pieces made of them.
 *
 * No token, and no look past a quote, reaches beyond a `<|` or a `|>`. So the lexer runs only once
 * such a marker has arrived, on the text up to it, and never has to stop within a token. */
#ifndef CT_GRAMMAR_COMMAND_LEXER_H
#define CT_GRAMMAR_COMMAND_LEXER_H

#include "grammar/command/command.h"
#include "runtime/text.h"

/* In a template's command, each tag is one of these stand-ins. UTF-8 has no such bytes. */
enum {
    STANDS_FOR_HOLE = 0xf8, /* what prints: an expression, a spell, an include */
    STANDS_FOR_BEGIN,       /* the first branch of an `if` or a `for` */
    STANDS_FOR_NEXT,
    STANDS_FOR_END,
    STANDS_FOR_STATEMENT, /* what prints nothing */
};

static inline bool is_stand_in(char byte) {
    return (uint8_t)byte >= STANDS_FOR_HOLE;
}

typedef enum PieceKind {
    PIECE_ARGUMENTS, /* the first piece: the command's own parenthesis */
    PIECE_CALL,      /* its text is the name */
    PIECE_ARTIFACT,
    PIECE_MAP,
    PIECE_LIST,
    PIECE_TUPLE,
    PIECE_CLOSE,
    PIECE_KEY,
    PIECE_TEXT,
    PIECE_WORD, /* a value without quotes */
    PIECE_CONTROL,
    PIECE_KIND_COUNT,
} PieceKind;

/* Whether a bracket holds items without keys. */
static inline bool holds_items(PieceKind bracket) {
    return bracket == PIECE_LIST || bracket == PIECE_TUPLE;
}
static inline bool holds_arguments(PieceKind bracket) {
    return bracket == PIECE_ARGUMENTS || bracket == PIECE_CALL;
}

enum {
    PIECE_HAS_ESCAPES = 1,
    PIECE_HAS_HOLES = 2,
    /* What a bracket holds so far. */
    FRAME_HAS_ITEM = 4,
    FRAME_HAS_COMMA = 8,
    FRAME_HAS_COLON = 16,
    FRAME_HAS_EQUALS = 32,
    FRAME_IS_FULL = 64,
};

typedef struct CommandPiece {
    uint8_t kind, flags;
    uint8_t before, after; /* of a branch: what was expected at its start, and at the first's end */
    size_t outer;          /* the bracket that it is in or closes; of a branch, the one around it */
    size_t start, end;
} CommandPiece;

typedef enum Lexeme {
    LEXEME_OTHER,
    LEXEME_SPACE,
    LEXEME_LINE,
    LEXEME_CONTROL,
    LEXEME_COMMA,
    LEXEME_SEMICOLON, /* or `、`: a comma anywhere but in a value without quotes */
    LEXEME_PARENTHESIS,
    LEXEME_BRACKET,
    LEXEME_BRACE,
    LEXEME_END,
    LEXEME_OPENER,
    /* These start a value. */
    LEXEME_QUOTE,
    LEXEME_CALL,
    LEXEME_ARTIFACT,
    LEXEME_MAP,
    LEXEME_LIST,
    LEXEME_TUPLE,
    LEXEME_BAD_QUOTE,
    /* These follow a key, and are looked for only there. */
    LEXEME_EQUALS,
    LEXEME_COLON,
    LEXEME_COUNT,
} Lexeme;

static inline bool is_gap(Lexeme lexeme) {
    return lexeme == LEXEME_SPACE || lexeme == LEXEME_LINE || lexeme == LEXEME_CONTROL;
}
static inline bool is_separator(Lexeme lexeme) {
    return lexeme == LEXEME_COMMA || lexeme == LEXEME_SEMICOLON;
}
static inline bool is_closing_bracket(Lexeme lexeme) {
    return lexeme == LEXEME_PARENTHESIS || lexeme == LEXEME_BRACKET || lexeme == LEXEME_BRACE;
}

typedef struct Lexed {
    Lexeme lexeme;
    const char *end;
} Lexed;

typedef enum Literal {
    LITERAL_TEXT,
    LITERAL_HOLE,
    LITERAL_PLACEHOLDER,
    LITERAL_INTEGER,
    LITERAL_FLOAT,
    LITERAL_TRUE,
    LITERAL_FALSE,
    LITERAL_NULL,
} Literal;

/* ---- lexer.re ---- */

Lexed ct_lex_command(const char *cursor);
/* Whether what follows a LEXEME_TUPLE bears it out: `(1, 2)` and `("a",)` do, but not `(1+2)*3`. */
bool ct_is_tuple_start(const char *cursor);
/* The end of a key without quotes; NULL if none starts here. */
const char *ct_lex_key(const char *cursor);
/* The sign after a key; LEXEME_OTHER if there is none. */
Lexed ct_lex_sign(const char *cursor);
/* Where the end marker ends, if only closing brackets stand before it; else NULL. */
const char *ct_lex_tail(const char *cursor);
Literal ct_lex_literal(const char *start, const char *end);
/* Starts the string whose opening quote is at the cursor. */
void ct_open_string(CommandScanner *scanner, const char *text, bool is_key);
/* Reads on in the open string, up to `limit`. Gives the offset of its closing quote, or else 0. */
size_t ct_lex_string(CommandScanner *scanner, const char *text, size_t limit);
/* Steps over a value without quotes, and gives the flags of its piece. */
unsigned ct_lex_word(CommandScanner *scanner, const char *text, size_t limit);

/* Notes a problem, unless there is one. The scanner then only looks for the command's end. */
static inline void refuse_command(CommandScanner *scanner, size_t at, const char *problem) {
    if (!scanner->problem) {
        scanner->problem = problem;
        scanner->problem_at = at;
    }
}

/* Counts the branches that a template opens. False if one from outside ends. */
static inline bool count_branch(size_t *branches, uint8_t stand_in) {
    if ((stand_in == STANDS_FOR_NEXT || stand_in == STANDS_FOR_END) && *branches == 0)
        return false;
    *branches += stand_in == STANDS_FOR_BEGIN;
    *branches -= stand_in == STANDS_FOR_END;
    return true;
}

#define BRANCH_PROBLEM                                                                           \
    "an `if` or a `for` must enclose whole arguments, whole items or part of a string, and end " \
    "in the brackets and quotes where it began"

/* ---- literal.c ---- */

/* Fails the run with the scanner's problem. */
void ct_fail_command(const CommandScanner *scanner, ct_text text);
ct_value ct_command_unescape(ct_run *run, const char *start, const char *end);
ct_value ct_command_word(ct_run *run, const char *bytes, const char *end);

/* A copy of text from a command, with its escapes decoded if `flags` says that it has any. */
static inline ct_value command_text(ct_run *run, const char *start, const char *end,
                                    unsigned flags) {
    return flags & PIECE_HAS_ESCAPES ? ct_command_unescape(run, start, end)
                                     : ct_copy_string(run, start, (size_t)(end - start));
}

#endif
