/* The command line: what its commands share. */
#ifndef CT_CLI_CLI_H
#define CT_CLI_CLI_H

#include "cantrip_host.h"
#include "cli/commands.h"

typedef enum Status {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_USAGE,
    STATUS_PARTLY_FAILED,
    STATUS_SLOWER,
} Status;

typedef enum CommandId {
#define X(id, ...) COMMAND_##id,
    COMMANDS(X) COMMAND_COUNT
#undef X
} CommandId;

typedef enum OptionId {
#define X(id, ...) OPTION_##id,
    OPTIONS(X) OPTION_COUNT
#undef X
} OptionId;

#define ON(command) (1U << COMMAND_##command)
enum {
    MANY = INT32_MAX,
    MOST_THREADS = 256
};

typedef struct Given {
    OptionId id;
    const char *argument;
} Given;

/* One call of the program. */
typedef struct Cli {
    CommandId command;
    char **operands;
    int operand_count;
    const char *option[OPTION_COUNT]; /* the last argument given; "" for a flag; else NULL */
    Given *given;                     /* all options, in order, for those that repeat */
    size_t given_count;

    ct_engine *engine;
    ct_run *run;
    ct_options options;
    ct_host host;
    ct_store *store;
    uint64_t chunk, threads, budget, budget_step;
    ct_chat *chat;
    ct_folders *folders;
    ct_bundle_file *bundle;
    ct_template *compiled;
    const char *source_name;
    ct_text source; /* of `compiled`, unless that came from a bundle */
} Cli;

typedef struct Command {
    const char *name, *operands, *summary;
    int least, most;
    Status (*run)(Cli *cli);
} Command;

typedef struct Option {
    const char *name, *argument, *summary;
    unsigned commands;
    char letter;
} Option;

extern const Command cli_commands[COMMAND_COUNT];
extern const Option cli_options[OPTION_COUNT];

#define X(id, name, ...) Status cli_##name(Cli *cli);
COMMANDS(X)
#undef X

/* ---- options.c ---- */

/* Reads the command, its options and its operands. */
Status cli_read_arguments(Cli *cli, int argc, char **argv);
/* Finds a command by name, or reports it. */
Status cli_find_command(Cli *cli, const char *name, CommandId *command);
/* The position of an option's argument among those that its row lists; 0 if it was not given. */
int cli_choice(const Cli *cli, OptionId id);
/* Whether the first operand is a model, and not a template. */
bool cli_applies_model(const Cli *cli);
/* Puts the language options, the clock and the limits into effect. */
Status cli_apply_options(Cli *cli);
/* That part of it which sets `cli->options`. */
bool cli_read_language(Cli *cli);
/* That part of it which gives the engine its delimiters. */
Status cli_apply_syntax(const Cli *cli);
/* Reports wrong usage. */
Status cli_usage(const Cli *cli, const char *format, ...) CT_PRINTF(2);

/* ---- setup.c ---- */

/* Gives it a new engine and a new run; and frees those, with all that was loaded. Close it even
 * after a false. */
bool cli_open(Cli *cli);
void cli_close(Cli *cli);
/* The first of those, with no message on failure. */
bool cli_new_engine(Cli *cli);
/* Gives another run the limits, the setup and the clock of this one. */
void cli_copy_settings(const Cli *cli, ct_run *run);
/* A new run with those; NULL without memory. The caller frees it. */
ct_run *cli_copy_run(const Cli *cli);
/* Gives the run its state, its grants and its host. */
Status cli_set_up(Cli *cli);
/* Reads a file that holds a state, and checks its shape. */
bool cli_read_state(const Cli *cli, const char *path, ct_value *state);
/* Opens the store of --db for the run. */
bool cli_open_store(Cli *cli, bool will_write);

/* ---- settings.c ---- */

/* A mapping of the library's settings, from those of these options that were given. */
ct_value cli_settings(const Cli *cli, const OptionId *ids, size_t count);
/* What the command line calls a setting of the library's. */
ct_setting_name cli_name_setting(const char *setting);
/* Reads an option's argument as a count, where K, M and G are powers of 1024. If it is none, the
 * run fails. */
uint64_t cli_read_count(const Cli *cli, OptionId id);

/* ---- outputs.c ---- */

/* Refuses an output that is one of the command's inputs: now, or else when that input is read. It
 * also has a signal that ends the program remove the output's temporary file. */
Status cli_guard_outputs(const Cli *cli);

/* ---- print.c ---- */

/* An event that is a notice or an error, as a line with its place in the template `name`. */
ct_value cli_describe_event(ct_run *run, const char *name, ct_value event);
/* Writes notices and errors to standard error, unless `quietly`, and gives the exit status. */
Status cli_report_events(const Cli *cli, bool quietly);
/* Prints what a render or a reply gave: one view, or all as JSON. */
Status cli_print_result(const Cli *cli);
/* The same for a mapping such as `ct_result` gives. */
Status cli_print_mapping(const Cli *cli, ct_value result);

/* Write the page of --trace: for a run that went well, and for the run's last error. */
Status cli_write_trace(const Cli *cli);
void cli_write_failure_trace(const Cli *cli);

/* ---- chat.c, reference.c and completion.c ---- */

/* Sets `cli->chat`. */
bool cli_load_chat(Cli *cli, const char *path);
/* The variables of -D and of the options for chat templates. */
ct_value cli_chat_arguments(const Cli *cli);
/* What `ct_chat_apply` gives for the options. */
ct_value cli_apply_chat(const Cli *cli, ct_run *run, ct_value conversation, ct_value arguments);
/* How a row is written, as the reference has it. */
ct_value cli_spelling_of(ct_run *run, const ct_intrinsic *row);
void cli_print_completion(const Cli *cli);
/* `cantrip grammar --tools`. It is in call.c, since it needs the agent language. */
Status cli_command_grammar(Cli *cli);

/* ---- hints.c ---- */

/* These say on standard error what the user may have meant: after a render of `cli->source` with
 * this data went well, and after a render's error was reported. */
void cli_hint_at_slips(const Cli *cli, ct_value data);
void cli_hint_after_failure(const Cli *cli);
/* Warns if a reply that starts so is a chat API's answer. */
void cli_hint_at_format(const char *start);
/* Whether a file has the extension of JSON, JSON Lines or YAML. */
bool cli_is_named_as_data(const char *path);

/* ---- interrupts.c ---- */

/* These bracket a run. After an interrupt, the second ends the program by that signal. */
void cli_catch_interrupts(const Cli *cli);
void cli_pass_on_interrupt(void);

/* ---- io.c ---- */

/* Reports the run's last error, and recovers from it. A wrong setting is wrong usage. */
Status cli_report(const Cli *cli);
/* An error in one line, with its place, and with the number of its row unless that is 0. */
ct_value cli_describe_error(ct_run *run, const ct_error *error, uint64_t row);
/* Fails if the file that -o names could not be written, so that a run does not commit in vain. */
bool cli_check_output(const Cli *cli);
/* Writes to standard output, or to the file that -o names. */
Status cli_print(const Cli *cli, ct_text text);
Status cli_print_value(const Cli *cli, ct_value string);
/* Prints a value as a line of JSON. */
Status cli_print_json(const Cli *cli, ct_value value);
/* Passes all of an input to `feed`, in pieces of at most --chunk. False if either fails. */
bool cli_feed_input(const Cli *cli, int descriptor,
                    bool (*feed)(void *data, const char *bytes, size_t length), void *data);
/* Prints a line of JSON to standard output at once. */
bool cli_print_line(ct_run *run, ct_value value);
/* The extension starts with its dot. False for a NULL path. */
bool cli_has_extension(const char *path, const char *extension);
/* Seconds, from some moment in the past. */
double cli_clock(void);
/* Makes includes come from the folders of -I, or else from this one. */
bool cli_open_folders(Cli *cli, const char *fallback);
/* Sets `cli->compiled`, from a file or from --bundle, and sets up where its includes come from. */
bool cli_load_template(Cli *cli, const char *path);
/* The variables: those of a data file, if `path` is not NULL, and those of -D. */
ct_value cli_load_data(const Cli *cli, const char *path);
/* Puts the variables of -D over those of a row, if that is a mapping. */
void cli_define_in_row(ct_run *run, ct_value row, ct_value defined);
/* Adds the rows of --handler. */
Status cli_add_handlers(const Cli *cli);
/* Adds the intrinsics of --declare, each with a stand-in that does no work. */
bool cli_declare(Cli *cli);

static inline const char *cli_operand(const Cli *cli, int index) {
    return index < cli->operand_count ? cli->operands[index] : NULL;
}

#endif
