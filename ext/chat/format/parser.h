/* The reader of a model's output. It follows a description, and knows no model.
 *
 * It is a state machine over the text so far. A state's function either decides something for good,
 * or waits for more text where it stands. So no result depends on where the pieces were split. */
#ifndef CT_CHAT_FORMAT_PARSER_H
#define CT_CHAT_FORMAT_PARSER_H

#include "cantrip_chat.h"
#include "ext/chat/answer.h"
#include "ext/chat/format/code.h"
#include "runtime/incoming.h"

/* ---- format.c: a description, made ready for reading ---- */

/* One way to write a call. */
typedef struct CallForm {
    ct_value head; /* all before its arguments */
    Hole body;     /* HOLE_ARGUMENTS or HOLE_CALL; 0 if the head is all */
    ct_items foot; /* the pieces after its arguments */
    /* Text that matches this much of the head is meant as a call; SIZE_MAX if no part shows that.
     */
    size_t certain_size;
    bool is_unmarked; /* prose could look like it, so it must name an offered tool */
    bool has_late_id;
} CallForm;

typedef VECTOR(CallForm) CallForms;

/* An argument's pattern, cut at its value. The paddings are the white space next to the value. */
typedef struct ArgumentForm {
    ct_value head, left_padding, right_padding, closer;
} ArgumentForm;

typedef struct Format {
    ct_value reasoning_open, reasoning_close; /* "" for none */
    ct_items content_openers;
    ct_items droppable; /* the separators and the ends */
    CallForms first_calls, later_calls;
    ct_value between_calls;
    ct_items calls_close;
    ct_value name_key, arguments_key, id_key; /* in a HOLE_CALL; "" for none */
    ArgumentForm argument, string_argument;   /* each with an empty head if there is none */
    ct_value between_arguments;
    ct_value open_quote, close_quote; /* "" if the values of `argument` are raw */
    bool has_escapes;
    /* The bytes at which something other than text may start. */
    bool stops_content[256], stops_reasoning[256];
} Format;

bool ct_load_format(ct_run *run, ct_value description, ct_value eos, Format *format);

/* ---- notation.c: JSON, and what models write in its place ---- */

enum {
    DEEPEST_NOTATION = 200
};

typedef struct Notation {
    enum {
        WANTS_VALUE,
        WANTS_KEY,
        WANTS_COLON,
        WANTS_COMMA
    } wants;
    ct_value quote; /* that closes the string being read; undefined outside one */
    bool has_escapes;
    size_t depth;
    char closers[DEEPEST_NOTATION];
} Notation;

/* Reads on in one value, and adds it to `json`. Unless it matches, the scan is where it stopped. */
Verdict ct_read_notation(ct_run *run, const Format *format, Notation *notation, Scan *scan,
                         GrowingText *json);
static inline void start_notation(Notation *notation) {
    notation->wants = WANTS_VALUE;
    notation->quote = ct_undefined();
    notation->depth = 0;
}
/* The JSON for a text that is one whole value; undefined if it is not. */
ct_value ct_notation_as_json(ct_run *run, const Format *format, ct_value text);
/* Adds text as the inside of a JSON string. */
void ct_add_escaped(ct_run *run, GrowingText *json, ct_value text);

/* ---- parser.c and calls.c ---- */

/* Content or reasoning. It has no white space at its start, and that at its end is not given out.
 */
typedef struct Prose {
    GrowingText text;
    size_t solid_size, taken;
} Prose;

typedef struct ParsedCall {
    ct_value name, id;
    GrowingText arguments;
    size_t content_size; /* how much content came before it */
    size_t taken;        /* of its arguments */
    int64_t index;       /* in the stream; -1 until it has been announced */
    bool is_whole, is_withdrawn;
} ParsedCall;

/* Gives false if it must wait for more text. */
typedef bool State(ct_parser *parser);

/* The call that is being read, which is the last of `calls`. */
typedef struct OpenedCall {
    const CallForm *form;
    size_t start;
    bool is_doubtful; /* it is unmarked, and has named no offered tool yet */
    size_t member_count;
    ct_value key;
    const ArgumentForm *argument;
    size_t value_start, value_written; /* of a raw value */
    unsigned value_types;
    bool is_string, is_arguments;
    Notation notation;
    GrowingText member; /* the JSON of a member of a HOLE_CALL, other than its arguments */
} OpenedCall;

typedef struct Progress {
    Incoming input;
    size_t position;
    bool has_ended, is_cut;
    State *state;
    Prose content, reasoning;
    OpenCode code; /* in the content */
    VECTOR(ParsedCall) calls;
    OpenedCall call;
    size_t calls_taken;
    int64_t calls_announced;
    ct_value errors; /* a list, or undefined */
    bool has_given_errors;
} Progress;

struct ct_parser {
    ct_run *run; /* its own, which holds all of it */
    Format format;
    ct_value tools; /* the schema of each offered tool's parameters, by name */
    uint64_t seed;  /* for ids */
    bool starts_in_reasoning;
    size_t floor; /* the arena's position before any progress */
    Progress progress;
};

static inline Scan scan_of(const ct_parser *parser) {
    ct_value text = grown_string(&parser->progress.input.text);
    return (Scan){.at = text.as.bytes + parser->progress.position,
                  .end = end_of(text),
                  .is_last = parser->progress.has_ended};
}
static inline ct_value input_from(const ct_parser *parser, size_t start) {
    return make_string(grown_string(&parser->progress.input.text).as.bytes + start,
                       parser->progress.position - start, 0);
}
/* Goes on from where a scan has come to. */
static inline bool advance(ct_parser *parser, const Scan *scan, State *state) {
    parser->progress.position =
        (size_t)(scan->at - grown_string(&parser->progress.input.text).as.bytes);
    parser->progress.state = state;
    return true;
}

/* Before any text, and after each marker. */
State ct_read_boundary;
State ct_read_content;
void ct_add_prose(ct_run *run, Prose *prose, ct_value text);
/* Whether only separators and ends stand between a scan and the end, or something that starts. */
Verdict ct_match_ending(const ct_parser *parser, Scan scan);

/* Finds the longest head at a scan. If none matches but a call is surely meant, `*form` is NULL. */
Verdict ct_match_call(const ct_parser *parser, const CallForms *forms, Scan *scan,
                      const CallForm **form);
/* Starts on what that found, which begins at the parser's position. */
bool ct_open_call(ct_parser *parser, const Scan *scan, const CallForm *form);
/* For arguments.c. The first ends the call. The second makes it text, up to the scan, and reports
 * it. */
bool ct_close_call(ct_parser *parser, const Scan *scan);
bool ct_refuse_call(ct_parser *parser, const Scan *scan, const char *problem);
/* `is_delimited` says that the arguments have shown their own end. */
Verdict ct_match_foot(const ct_parser *parser, Scan *scan, bool is_delimited);
State ct_read_argument_list;

static inline ParsedCall *current_call(const ct_parser *parser) {
    return &parser->progress.calls.items[parser->progress.calls.count - 1];
}
static inline void add_json(ct_parser *parser, ct_value text) {
    ct_grow_text(parser->run, &current_call(parser)->arguments, text.as.bytes, size_of(text));
}

/* ---- deltas.c ---- */

/* Passes on to an answer what has become certain, with each call once it is whole. */
void ct_parser_pass_on(ct_run *run, ct_parser *parser, Answer *answer);

#endif
