/* A grammar for constrained decoding, as a tree of terms. Both syntaxes are printed from it.
 *
 * NULL is the term that allows nothing. A sequence that holds it is NULL too, and a choice leaves
 * it out. So what a schema makes impossible vanishes from the tree, with no test at each step.
 *
 * llguidance cuts the output into lexemes. It reads on for as long as any lexeme could go on, and
 * never steps back. So free text must be one lexeme with the text that ends it, which `JOINED` sees
 * to. Elsewhere each text is a lexeme of its own. To llama.cpp a lexeme is just a rule. */
#ifndef CT_CHAT_CONSTRAINT_TERMS_H
#define CT_CHAT_CONSTRAINT_TERMS_H

#include "runtime/access.h"

#define UNLIMITED SIZE_MAX

typedef struct Term Term;
typedef VECTOR(Term *) Terms;

/* What all parts of one grammar share while it is built. */
typedef struct Grammar {
    ct_run *run;
    ct_entries tokens;  /* the markers that are written as tokens, with their ids */
    ct_value subject;   /* whose schema is being read, in words for a notice */
    ct_value notices;   /* a mapping, used as an ordered set of messages */
    ct_value positions; /* in `remembered`, by key */
    Terms remembered;
} Grammar;

/* ---- characters.c ---- */

typedef struct CodeRange {
    int32_t first, last;
} CodeRange;

/* Its ranges are in order, and do not touch. No function changes a set that it is given. */
typedef VECTOR(CodeRange) CharacterSet;

/* All but NUL. */
CharacterSet ct_all_characters(ct_run *run);
/* `ranges` has the first and the last ASCII character of each, as "09AF" does. */
CharacterSet ct_set_of_ranges(ct_run *run, const char *ranges);
CharacterSet ct_set_with(ct_run *run, CharacterSet set, int32_t first, int32_t last);
CharacterSet ct_set_without(ct_run *run, CharacterSet set, int32_t first, int32_t last);
CharacterSet ct_set_complement(ct_run *run, CharacterSet set);
bool ct_set_has(CharacterSet set, int32_t code);
/* Leaves out one character of each sign in a list, so that none of them can be spelt. */
CharacterSet ct_set_without_signs(ct_run *run, CharacterSet set, ct_value signs);

/* ---- terms.c ---- */

typedef enum TermKind {
    TERM_TEXT,
    TERM_TOKEN,
    TERM_CHARACTER, /* one of a set */
    TERM_FREE_TEXT,
    TERM_SEQUENCE,
    TERM_CHOICE,
    TERM_REPEAT,
    TERM_RULE,
    TERM_MEMBERS,
} TermKind;

typedef struct FreeText {
    CharacterSet alphabet;
    size_t least, most; /* characters */
    /* A list of signs, which the text must not hold. A space in one stands for any white space or
     * none. With `avoids_only_whole`, they are names, and the text must only not be one of them;
     * `most` may then be passed by the length of a name. */
    ct_value avoided;
    bool avoids_only_whole;
} FreeText;

typedef struct Member {
    ct_value name;
    Term *term;
    bool is_required;
} Member;

/* One or more members of an object: in any order, and each at most once. */
typedef struct Members {
    VECTOR(Member) listed;
    Term *separator;
} Members;

typedef struct Rule {
    const char *name; /* a word in lower case, which need not be unique */
    Term *body;
    bool is_lexeme;
    bool was_recalled; /* `ct_recall_term` has given it out */
    size_t number;     /* 0 until the printer meets it */
} Rule;

struct Term {
    TermKind kind;
    bool is_regular; /* it has no token and no rule but lexemes, so it can be part of a lexeme */
    bool may_be_empty;
    union {
        ct_value text;
        int64_t token;
        CharacterSet characters;
        FreeText free_text;
        Terms items;
        struct {
            Term *body;
            size_t least, most;
        } repeat;
        Rule rule;
        Members members;
    } as;
};

Grammar ct_start_grammar(ct_run *run);

Term *ct_text_term(Grammar *grammar, ct_value text);
static inline Term *empty_term(Grammar *grammar) {
    return ct_text_term(grammar, LITERAL(""));
}
/* A format's own text, in which the markers that are tokens become those. */
Term *ct_marked_text(Grammar *grammar, ct_value text);
Term *ct_one_character(Grammar *grammar, int32_t code);
Term *ct_character_term(Grammar *grammar, CharacterSet set);
Term *ct_free_text(Grammar *grammar, FreeText text);
/* Any text without these signs. */
Term *ct_prose(Grammar *grammar, ct_value avoided);
/* All members of an object. `other` is one with a name that is not listed. Those come last, or a
 * model that misspelt a required name could go on adding members, and never be able to end. */
Term *ct_members_term(Grammar *grammar, Members members, Term *other);

Term *ct_sequence(Grammar *grammar, Term *const *items, size_t count);
Term *ct_choice(Grammar *grammar, Term *const *items, size_t count);
/* A sequence in which each stretch of regular terms is one lexeme. */
Term *ct_joined(Grammar *grammar, Term *const *items, size_t count);
#define TERM_LIST(...) (Term *[]){__VA_ARGS__}, sizeof((Term *[]){__VA_ARGS__}) / sizeof(Term *)
#define SEQUENCE(grammar, ...) ct_sequence(grammar, TERM_LIST(__VA_ARGS__))
#define CHOICE(grammar, ...) ct_choice(grammar, TERM_LIST(__VA_ARGS__))
#define JOINED(grammar, ...) ct_joined(grammar, TERM_LIST(__VA_ARGS__))

Term *ct_repeat(Grammar *grammar, Term *body, size_t least, size_t most);
static inline Term *optional_term(Grammar *grammar, Term *body) {
    return ct_repeat(grammar, body, 0, 1);
}

/* These give a term a name, so that it is printed once. A lexeme's body must be regular. */
Term *ct_rule(Grammar *grammar, const char *name, Term *body);
Term *ct_lexeme(Grammar *grammar, const char *name, Term *body);
/* A rule whose body is set later, so that the body can refer to it. */
Term *ct_open_rule(Grammar *grammar, const char *name);

/* Keeps a term for its next use, and gives it back. */
Term *ct_remember_term(Grammar *grammar, ct_value key, Term *term);
bool ct_recall_term(Grammar *grammar, ct_value key, Term **term);

void ct_add_grammar_notice(Grammar *grammar, ct_value message);

/* ---- print.c ---- */

/* Gives a mapping of `text` and `events`. `syntax` is "lark" or "gbnf". */
ct_value ct_print_grammar(Grammar *grammar, Term *start, ct_value syntax);

#endif
