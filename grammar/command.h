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

typedef enum CommandStatus {
    COMMAND_NONE, /* it is text */
    COMMAND_MORE, /* call again when the text has grown or ended */
    COMMAND_OPEN,
    COMMAND_COMPLETE,
    COMMAND_MALFORMED,
} CommandStatus;

typedef struct CommandScanner {
    ct_run *run;
    size_t start, end; /* `end` is known once the command is complete or malformed */
} CommandScanner;

/* Where a command would start whose `<` is at `at`, or whose opener is cut off by the text's end
 * at `at`. It is from `floor` to `at`, and `at` itself if nothing before that could be part of one.
 */
size_t ct_command_look_back(ct_text text, size_t floor, size_t at);

void ct_command_start(CommandScanner *scanner, ct_run *run, size_t start);
/* Whether a command opens at the start: NONE, MORE or OPEN. `is_last` says the text has ended. */
CommandStatus ct_command_opens(CommandScanner *scanner, ct_text text, bool is_last);
/* Finds the end of an open command: MORE, COMPLETE or MALFORMED. Go on from `scanner->end`. */
CommandStatus ct_command_scan(CommandScanner *scanner, ct_text text, bool is_last);
/* Gives its name and a mapping of its arguments, which do not point into the text. If it is
 * malformed, or repeats a key, this fails the run in words that a model can act on. */
bool ct_command_read(CommandScanner *scanner, ct_text text, ct_value *name, ct_value *args);

#endif
