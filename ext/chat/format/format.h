/* A description, made ready for reading. docs/parsing.md has a description's keys. */
#ifndef CT_CHAT_FORMAT_FORMAT_H
#define CT_CHAT_FORMAT_FORMAT_H

#include "ext/chat/format/pattern.h"

/* One way to write a call. */
typedef struct CallForm {
    ct_value head; /* all before its arguments */
    Hole body;     /* HOLE_ARGUMENTS or HOLE_CALL; 0 if the head is all */
    ct_items foot; /* the pieces after its arguments */
    /* Text that matches this much of the head is meant as a call. It is SIZE_MAX if no part of the
     * head shows that. */
    size_t certain_size;
    bool starts_marked; /* a marker comes before the name */
    bool is_unmarked;   /* it has no marker, so it must name an offered tool to differ from prose */
    bool needs_object;  /* the head counts only if a JSON object follows it */
    bool has_late_id;
} CallForm;

typedef VECTOR(CallForm) CallForms;

typedef enum ValueStyle {
    VALUE_RAW,      /* any text, up to its closer */
    VALUE_NOTATION, /* it shows its own end, by quotes or brackets */
    VALUE_EITHER,   /* the template writes it raw with no closer, but models put quotes around it */
} ValueStyle;

/* An argument's pattern, cut at its value. The paddings are the white space next to the value. */
typedef struct ArgumentForm {
    ct_value head, left_padding, right_padding, closer;
    ValueStyle style;
    unsigned types; /* the JsonType bits of the values that the template writes in this form */
} ArgumentForm;

typedef VECTOR(ArgumentForm) ArgumentForms;

typedef struct Format {
    ct_value reasoning_open, reasoning_close; /* "" for none */
    ct_items reasoning_openers;               /* `reasoning_open`, and what is taken for it */
    ct_items content_openers;
    ct_items sure_content_openers; /* those with a control token, which end open reasoning too */
    ct_items droppable;            /* the separators and the ends */
    ct_items strays;               /* what is dropped even in the middle of content */
    /* The spaces that the template puts before content, reasoning, and content after reasoning. */
    ct_value content_padding, reasoning_padding, later_content_padding;

    CallForms first_calls, later_calls;
    ct_value between_calls;
    ct_value no_calls; /* a list of calls that is empty; "" if that would be plain text */
    ct_items calls_close;
    ct_value name_key, arguments_key, id_key; /* in a HOLE_CALL; "" for none */
    ct_value id_prefix;                       /* what comes before the name, if the id holds it */

    ArgumentForms arguments; /* the first that matches counts; none if they are a JSON object */
    ct_value between_arguments;
    ct_value open_quote, close_quote; /* "" if the format has none of its own */
    bool has_escapes;                 /* between those quotes */
    bool has_inner_escapes;           /* the same, inside a list or a mapping */
    bool has_cdata, has_entities;
    /* If containers are written as elements, the patterns of one item and one member. Otherwise
     * their heads are empty. */
    ArgumentForm item, member;

    /* The bytes at which something other than text may start. */
    bool stops_content[256], stops_reasoning[256], stops_value[256];
} Format;

/* A format whose quote is a token has a notation of its own, in which a word is a string too. */
static inline bool has_bare_words(const Format *format) {
    return size_of(format->open_quote) > 1;
}

/* ---- format.c ---- */

bool ct_load_format(ct_run *run, ct_value description, ct_value eos, Format *format);
/* Whether a pattern has a marker, which may be one that a hole cuts, such as `<function=`. */
bool ct_has_marker(ct_value pattern);

/* ---- variants.c: the ways in which models stray from a template's patterns ---- */

/* Each adds patterns to a list that has the description's own. */
void ct_add_header_variants(ct_run *run, ct_value openers, bool is_content);
void ct_add_reasoning_variants(ct_run *run, ct_value openers, ct_value opener, ct_value closer);
/* `opening` is what opens the list of calls. */
void ct_add_call_variants(ct_run *run, ct_value patterns, ct_value opening, bool has_argument_list);
/* `openers` are those of the content. */
void ct_add_end_variants(ct_run *run, ct_value ends, ct_items openers);
void ct_add_argument_variants(ct_run *run, Format *format);
/* A header without its tokens, such as `final`. It is "" unless the header is a word between two
 * markers. */
ct_value ct_word_of_header(ct_value header);

#endif
