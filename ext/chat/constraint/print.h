/* Printing a grammar. The two syntaxes write sequences, choices and repeats alike, so each gives
 * only what is its own. */
#ifndef CT_CHAT_CONSTRAINT_PRINT_H
#define CT_CHAT_CONSTRAINT_PRINT_H

#include "ext/chat/constraint/terms.h"
#include "runtime/output.h"

typedef struct Printer Printer;

typedef struct GrammarSyntax {
    const char *start;      /* all that comes before the body of the first rule */
    const char *definition; /* between a rule's name and its body */
    void (*write_name)(ct_run *run, const Rule *rule);
    void (*write_characters)(ct_run *run, CharacterSet set);
    /* Writes the body of a rule that is free text or members. */
    void (*write_special)(Printer *printer, const Rule *rule);
    /* A term for a repeat that the engine can take; NULL if it takes all as they are. */
    Term *(*adapt_repeat)(Grammar *grammar, Term *repeat);
} GrammarSyntax;

struct Printer {
    Grammar *grammar;
    const GrammarSyntax *syntax;
    Terms rules; /* all that have been mentioned so far */
};

extern const GrammarSyntax ct_lark_syntax, ct_gbnf_syntax;

/* ---- print.c ---- */

/* Where a term stands, which decides whether it needs brackets. */
typedef enum Surrounding {
    AS_WHOLE_RULE,
    IN_SEQUENCE,
    IN_REPEAT,
} Surrounding;

void ct_write_term(Printer *printer, Term *term, Surrounding surrounding);
/* `*`, `{2,5}` and the like. */
void ct_write_counts(ct_run *run, size_t least, size_t most);
/* A set in square brackets. */
void ct_write_class(ct_run *run, CharacterSet set, void (*write_code)(ct_run *, int32_t));

/* ---- automaton.c and members.c: the same in plain rules ---- */

Term *ct_spell_out_free_text(Grammar *grammar, FreeText text);
Term *ct_spell_out_members(Grammar *grammar, Members members);

#endif
