/* The reader of a model's output. It follows a description, and knows no model.
 *
 * It is a state machine over the text so far. A state's function either decides something for good,
 * or waits for more text where it stands. So no result depends on where the pieces were split. */
#ifndef CT_CHAT_FORMAT_PARSER_H
#define CT_CHAT_FORMAT_PARSER_H

#include "cantrip_chat.h"
#include "ext/chat/answer.h"
#include "ext/chat/format/code.h"
#include "ext/chat/format/expectation.h"
#include "ext/chat/format/format.h"
#include "ext/chat/schema/schema.h"

enum {
    DEEPEST_NOTATION = 200
};

/* One value of JSON, or of what models write in its place, while it is being read. */
typedef struct Notation {
    enum {
        WANTS_VALUE,
        WANTS_KEY,
        WANTS_COLON,
        WANTS_COMMA
    } wants;
    ct_value quote; /* that closes the string being read; undefined outside one */
    bool has_escapes;
    bool is_in_quotation; /* between two quotes inside the string, which the model did not escape */
    bool is_argument;     /* it is in a list of arguments, so the rest of the call must follow it */
    unsigned types;       /* the JsonType bits that the whole value should have */
    size_t depth;
    char closers[DEEPEST_NOTATION];
} Notation;

/* Content or reasoning. Only the text from `start` to `solid_size` is given out. Before that is
 * blank text or the prompt's, and after it is white space that may turn out to be the end. */
typedef struct Prose {
    GrowingText text;
    size_t start, solid_size;
    size_t taken;     /* by deltas */
    ct_value padding; /* the spaces that the template puts before it */
} Prose;

typedef struct ParsedCall {
    ct_value name, id;
    GrowingText arguments;
    size_t content_size; /* how much content came before it */
    size_t taken;        /* of its arguments */
    int64_t index;       /* in the stream; -1 until it has been announced */
    ct_value objection;  /* why the request rules it out; undefined if it does not */
    bool is_whole, is_withdrawn;
} ParsedCall;

/* Gives false if it must wait for more text. */
typedef bool State(ct_parser *parser);

/* The value of one argument in a list. */
typedef struct OpenedValue {
    ArgumentForm form;
    Schema schema;
    unsigned types;
    size_t start, written; /* of a raw value: where it starts, and how much is in the JSON */
    bool is_flowing;       /* it is known to be a string, whose opening quote has been written */
    bool is_cdata;
    bool may_be_all; /* it may hold all the arguments, so its key has not been written */
    size_t nesting;  /* of elements that have the argument's own name */
} OpenedValue;

/* The call that is being read, which is the last of `calls`. */
typedef struct OpenedCall {
    const CallForm *form;
    size_t start;
    bool is_doubtful; /* it is unmarked, and has named no offered tool yet */
    size_t member_count;
    ct_value key;
    Notation notation;
    GrowingText member; /* the JSON of a value that does not go straight into the arguments */

    /* For JSON objects. */
    bool is_arguments, is_encoded; /* the member is the arguments; and they are in a string */
    bool is_nested;                /* the name and the arguments are in an inner object */
    ct_value others;               /* the JSON of each other member, by key; or undefined */

    /* For a list of arguments. */
    OpenedValue value;
    size_t written_count;
    /* Where raw values hold an argument's opener that has no closer of its own. Once the end of
     * the last value has been found, `ends_are_known`, and each of these ends a value. */
    VECTOR(size_t) openers;
    size_t next_opener;
    bool ends_are_known;
} OpenedCall;

/* Calls in reasoning that has not been closed. drafts.c explains. */
typedef struct Draft {
    bool is_open;
    size_t start, first_call;
    size_t earliest; /* no draft starts before this position */
    size_t searched; /* up to here there is no closer of the reasoning */
} Draft;

typedef struct Progress {
    Incoming input;
    SeenTokens tokens;
    CallForms first_calls; /* those of the format's that count in this output */
    size_t position;
    State *state;

    Prose content, reasoning;
    OpenCode code; /* in the content */
    Draft draft;
    VECTOR(ParsedCall) calls;
    OpenedCall call;
    size_t accepted_count;
    ct_value errors; /* a list, or undefined */

    size_t calls_taken;
    int64_t calls_announced;
    bool has_given_errors;

    bool reads_segments, has_ended;
    bool is_truncated; /* the caller said that the output was cut short */
    bool has_cut_call;
    bool keeps_markers;           /* the content is the rest of a call that was refused */
    bool is_in_fence, is_in_list; /* the model has put a code fence, or `[`, before its calls */
} Progress;

struct ct_parser {
    ct_run *run; /* its own, which holds all of it */
    ct_value description;
    Format format;
    Offer offer;
    bool passes_all_names;   /* the caller itself refuses a tool that was not offered */
    ct_value control_tokens; /* as one text, with a line break on both sides of each */
    uint64_t seed;           /* for ids */
    ct_value started;        /* the part of the answer that the prompt has, which is read first */
    bool starts_in_reasoning;
    size_t floor; /* the arena's position before any progress */
    Progress progress;
};

static inline size_t position_of(const ct_parser *parser, const Scan *scan) {
    return (size_t)(scan->at - grown_string(&parser->progress.input.text).as.bytes);
}
static inline Scan scan_at(const ct_parser *parser, size_t position) {
    const Progress *progress = &parser->progress;
    ct_value text = grown_string(&progress->input.text);
    return (Scan){.at = text.as.bytes + position,
                  .end = end_of(text),
                  .is_last = progress->has_ended,
                  .tokens = progress->reads_segments ? &progress->tokens : NULL};
}
static inline Scan scan_of(const ct_parser *parser) {
    return scan_at(parser, parser->progress.position);
}
static inline ct_value input_between(const ct_parser *parser, size_t start, size_t end) {
    return make_string(grown_string(&parser->progress.input.text).as.bytes + start, end - start, 0);
}
/* Goes on from where a scan has come to. */
static inline bool advance(ct_parser *parser, const Scan *scan, State *state) {
    parser->progress.position = position_of(parser, scan);
    parser->progress.state = state;
    return true;
}
static inline ParsedCall *current_call(const ct_parser *parser) {
    return &parser->progress.calls.items[parser->progress.calls.count - 1];
}
static inline void add_text(ct_run *run, GrowingText *target, ct_value text) {
    ct_grow_text(run, target, text.as.bytes, size_of(text));
}
/* Adds to the arguments of the call that is being read. */
static inline void add_json(ct_parser *parser, ct_value text) {
    add_text(parser->run, &current_call(parser)->arguments, text);
}

/* ---- prose.c: content and reasoning ---- */

/* Before any text, and after each marker. */
State ct_read_boundary;
State ct_read_content;
State ct_read_reasoning;
/* At the start of an output whose prompt has opened the reasoning. */
State ct_read_opened_reasoning;
/* Adds the input from `start` up to the parser's position. */
void ct_add_prose(ct_parser *parser, Prose *prose, size_t start);
/* White space before a marker is not the indentation of content that starts after it. */
void ct_forget_blank_content(ct_parser *parser);
/* Passes separators, ends and white space. It is MATCH_YES if nothing else is left. */
Verdict ct_skip_ends(const ct_parser *parser, Scan *scan);
/* Whether only separators and ends stand between a scan and the end, or something that starts. */
Verdict ct_match_ending(const ct_parser *parser, Scan scan);

/* ---- drafts.c ---- */

/* Looks for a call at a scan in reasoning, and starts to read it as a draft. */
Verdict ct_open_draft(ct_parser *parser, Scan scan);
/* While a draft is open, this comes before each step. */
void ct_watch_draft(ct_parser *parser);
/* Takes the draft for reasoning after all. `scan` is how far it was read. */
bool ct_abandon_draft(ct_parser *parser, const Scan *scan);
State ct_read_after_draft;

/* ---- offers.c: what the request says of calls ---- */

bool ct_is_offered(const ct_parser *parser, ct_value name);
/* The schema of the current call's arguments. */
Schema ct_parameters_of_call(const ct_parser *parser);
bool ct_lists_argument(const ct_parser *parser, ct_value key);
/* Gives the current call its name, and an objection if the request rules it out. */
void ct_name_call(ct_parser *parser, ct_value name);
/* The name of the tool that an id such as `functions.f:0` holds. */
ct_value ct_name_in_id(const ct_parser *parser, ct_value id);
/* At the end: reports a call that was required, or fails for one that cannot have been read. */
void ct_check_missing_calls(ct_parser *parser);

/* ---- calls.c: where a call starts and ends ---- */

/* Finds the longest head at a scan. If none matches but a call is surely meant, `*form` is NULL. */
Verdict ct_match_call(const ct_parser *parser, const CallForms *forms, Scan *scan,
                      const CallForm **form);
/* Starts on what that found, which begins at the parser's position. */
bool ct_open_call(ct_parser *parser, const Scan *scan, const CallForm *form);
bool ct_close_call(ct_parser *parser, const Scan *scan);
/* Makes the call text, up to the scan, and reports it. */
bool ct_refuse_call(ct_parser *parser, const Scan *scan, const char *problem);
void ct_add_error(ct_parser *parser, ct_value error);
/* Keeps an id that the model wrote, unless it is only a counter. */
void ct_keep_id(ct_parser *parser, ct_value id);
/* `is_delimited` says that the arguments have shown their own end. */
Verdict ct_match_foot(const ct_parser *parser, Scan *scan, bool is_delimited);
/* After arguments that have shown their own end. */
State ct_read_foot;

/* ---- objects.c: a call, or its arguments, as a JSON object ---- */

State ct_read_call_object;
State ct_read_arguments_object;

/* ---- arguments.c: arguments that are written one by one ---- */

State ct_read_argument_list;
Verdict ct_match_argument(const ct_parser *parser, Scan *scan, const ArgumentForm **form);
/* Whether another argument or the call's end comes next. */
Verdict ct_match_rest_of_call(const ct_parser *parser, Scan scan);
/* Adds the current argument, whose value is this JSON. */
void ct_add_argument(ct_parser *parser, ct_value json);
/* Adds its key, so that the value can follow in pieces. */
void ct_add_key(ct_parser *parser);

/* ---- raw_values.c ---- */

State ct_read_raw_value;

/* ---- typing.c: what a raw value means ---- */

/* Whether a raw value that starts so can only be a string, whatever follows. */
bool ct_is_surely_string(const Format *format, unsigned types, ct_value start);
/* The JSON for a whole raw value that is to have one of these types. */
ct_value ct_json_of_raw(const ct_parser *parser, Schema schema, unsigned types, ct_value raw);
/* Undoes the template's escapes for HTML, if it has any. */
ct_value ct_unescape_raw(const ct_parser *parser, ct_value raw);

/* ---- notation.c: JSON, and what models write in its place ---- */

static inline void start_notation(Notation *notation, unsigned types, bool is_argument) {
    notation->wants = WANTS_VALUE;
    notation->quote = ct_undefined();
    notation->is_argument = is_argument;
    notation->types = types;
    notation->depth = 0;
}
/* Reads on in one value, and adds it to `json`. Unless it matches, the scan is where it stopped. */
Verdict ct_read_notation(const ct_parser *parser, Notation *notation, Scan *scan,
                         GrowingText *json);
/* The JSON for a text that is one whole value; undefined if it is not. */
ct_value ct_notation_as_json(const ct_parser *parser, ct_value text, unsigned types);
/* Adds text as the inside of a JSON string. */
void ct_add_escaped(ct_run *run, GrowingText *json, ct_value text);
/* Adds it as a whole string. */
void ct_add_quoted(ct_run *run, GrowingText *json, ct_value text);

/* ---- deltas.c ---- */

/* Passes on to an answer what has become certain, with each call once it is whole. */
void ct_parser_pass_on(ct_run *run, ct_parser *parser, Answer *answer);

#endif
