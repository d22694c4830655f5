/* Reading `command=|<|name(key=value, …)|>|`, in a reply or in a template.
 *
 * The text is valid UTF-8 with a NUL after it. It may grow and move between calls, so a scanner
 * keeps offsets. It resumes where it stopped, and its answers are the same for every split. What it
 * keeps is in the run's arena, which must not be rewound until the command is read.
 *
 * Every opener holds a `<` and then a bar. So a search need stop only at such a `<`, and at the end
 * of the text so far, and ask `ct_command_look_back` where a command would start. */
#ifndef CT_GRAMMAR_COMMAND_H
#define CT_GRAMMAR_COMMAND_H

#include "runtime/run.h"
#include "runtime/unicode.h"

/* Whether a command's name may have this character. */
static inline bool is_command_character(int32_t code, bool first) {
    if (code >= 0x80)
        return ct_is_name_character(code, first);
    if (code == '-' || is_ascii_digit(code))
        return !first;
    return code == '_' || is_ascii_letter(code);
}

/* The message for a command, by name, that has a key twice. */
#define REPEATED_KEY "the command '%.*s' is malformed: '%.*s' is given twice; give it once"

typedef enum CommandStatus {
    COMMAND_NONE, /* it is text */
    COMMAND_MORE, /* call again when the text has grown or ended */
    COMMAND_OPEN,
    COMMAND_COMPLETE,
    COMMAND_MALFORMED,
} CommandStatus;

/* A string whose closing quote has not come. */
typedef struct OpenString {
    size_t start;
    size_t branches; /* of a template, that began in it and have not ended */
    uint8_t quote;   /* its Quote; 0 outside a string */
    uint8_t flags;   /* of its piece */
    bool is_key, is_raw;
    bool is_unpaired;      /* its inner quotes so far are odd in number */
    bool is_attached;      /* the unpaired one follows a letter or a digit, so it opens nothing */
    bool could_have_ended; /* an earlier quote could have closed it, had that one been paired */
    bool holds_marker;     /* of a command's start or end */
} OpenString;

/* All but `start` and `end` is private. */
typedef struct CommandScanner {
    ct_run *run;
    size_t start, end; /* `end` is known once the command is complete or malformed */
    size_t cursor;     /* all before it is read */
    size_t searched;   /* for a marker */
    size_t name, name_end;
    uint8_t phase;        /* of the opener */
    uint8_t expects;      /* an Expectation */
    bool is_template;     /* so the text may hold stand-ins */
    size_t frame, branch; /* the pieces that opened the innermost bracket and branch */
    size_t depth;
    OpenString string;
    VECTOR(struct CommandPiece) pieces;
    const char *problem; /* the first one, and where it is */
    size_t problem_at;
} CommandScanner;

/* Where a command would start whose `<` is at `at`, or whose opener is cut off by the text's end
 * at `at`. It is from `floor` to `at`, and `at` itself if nothing before that could be part of one.
 */
size_t ct_command_look_back(ct_text text, size_t floor, size_t at);

/* The scanner must be zeros, or one that was used before, whose memory it takes over. */
void ct_command_start(CommandScanner *scanner, ct_run *run, size_t start);
/* Whether a command opens at the start: NONE, MORE or OPEN. `is_last` says the text has ended. */
CommandStatus ct_command_opens(CommandScanner *scanner, ct_text text, bool is_last);
/* Finds the end of an open command: MORE, COMPLETE or MALFORMED. Go on from `scanner->end`. */
CommandStatus ct_command_scan(CommandScanner *scanner, ct_text text, bool is_last);

#endif
