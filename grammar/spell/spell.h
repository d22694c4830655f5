/* Spells as they are written, in a template or a reply. The lexers give tags as flat nodes, and a
 * stack pairs them: nesting them in the grammar would make any stray tag a conflict. */
#ifndef CT_GRAMMAR_SPELL_H
#define CT_GRAMMAR_SPELL_H

#include "grammar/ast.h"
#include "runtime/map.h"
#include "runtime/spell.h"

enum {
    MOST_ATTRIBUTES = 16
};

typedef struct Attribute {
    ct_value name, value; /* the value as it is written, between its quotes */
} Attribute;

typedef struct Tag {
    const Binding *spell;
    ct_value spelling; /* all of it */
    ct_value name;     /* as the lexer looked it up; a closing tag has its opener's */
    ct_value key;      /* what the `*` in its row's name stood for, or undefined */
    const Attribute *attributes;
    size_t attribute_count;
    bool closes;
    bool is_enclosing;   /* it has been given a body */
    bool is_whole;       /* it needs no closing tag: it ends in `/>`, or is no tag at all */
    const char *problem; /* why it cannot run; NULL if it can */
    size_t start, end;   /* in the source; `end` moves past the closing tag when that is found */
    const struct Tag *closer;
    struct Tag *parent; /* the opener whose body it is in */
    struct Tag *outer;  /* the lexer's, while it is inside an attribute */
    size_t next_attribute;
} Tag;

static inline bool has_body(const Tag *tag) {
    return tag->is_enclosing;
}

/* ---- lexer.re ---- */

/* Where the text is, and what is known of the spells around it. */
typedef struct SpellSite {
    ct_run *run;
    ct_text text; /* with a NUL after it */
    bool is_last; /* no more text will come */
    bool is_reply;
    bool has_jinja;
    ct_dialect dialect;
    unsigned where; /* the ct_where bits of the spells that run here */
    Tag *parent;    /* the last opener that has not closed, which a spell may have to be `within` */
    size_t no_array_end; /* a scan found no `]]]` in an array before this */
} SpellSite;

typedef enum Match {
    MATCH_NONE,
    MATCH_UNKNOWN, /* text, though a host could have a spell of this `name` */
    MATCH_MORE,    /* it depends on text that has not come */
    MATCH_TAG,
} Match;

/* Reads the tag or placeholder at `offset`. */
Match ct_match_spell(SpellSite *site, size_t offset, Tag *tag);
/* A tag for syntax that has a row of this name; false if the row does not run here. */
bool ct_syntax_tag(const SpellSite *site, ct_value name, size_t start, size_t end, Tag *tag);
/* Whether the tag at `offset` closes `opener`. */
Match ct_match_closer(const SpellSite *site, size_t offset, const Tag *opener, Tag *closer);
/* Looks for the end of a body in which nothing is a tag. `*offset` moves on as it goes, so that a
 * call with more text resumes there. */
Match ct_find_closer(const SpellSite *site, size_t *offset, const Tag *opener, Tag *closer);
/* Keeps `site->parent` up to date, once a tag has been taken. */
void ct_track_parent(SpellSite *site, Tag *tag);
/* Whether the body of this opener is exact, so that it ends only at `ct_find_closer`'s tag. */
bool ct_is_opaque(const SpellSite *site, const Tag *opener);

/* ---- pairing.c ---- */

typedef struct Opener {
    Node *node;
    ct_value hidden; /* the position of the last one with its name, or undefined */
} Opener;

/* Pairs the tags of one body as its nodes come. A NODE_TAG ends as a NODE_SPELL, as text, or as a
 * NODE_ERROR. */
typedef struct Pairing {
    const SpellSite *site;
    Node *first, *last;
    VECTOR(Opener) open;
    Map *open_names; /* for each name, its latest position in `open` */
    Map *bare;       /* for each name, the latest tag that took no body */
    Map *abandoned;  /* the names that were left unclosed; a template's bodies share it */
} Pairing;

/* False for a closing tag that closes nothing here, which is added as text. */
bool ct_pairing_add(Pairing *pairing, Node *node);
/* Whether a closing tag of this name would end something, rightly or as a near miss. */
bool ct_pairing_is_open(const Pairing *pairing, ct_value name);
/* Decides the tags that are still open, which end at `offset`. */
void ct_pairing_finish(Pairing *pairing, size_t offset);
/* Turns a tag or a spell into a NODE_ERROR, with a message that names it and the problem. */
void ct_refuse_tag(ct_run *run, Node *node, const char *problem);
/* Turns a tag back into its text. */
void ct_revert_to_text(Pairing *pairing, Node *node);

#endif
