/* `cantrip parse`. */
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

typedef struct Parsing {
    const Cli *cli;
    ct_parser *parser;
    ct_run *scratch; /* for the deltas, so that a long stream takes no more memory than its text */
} Parsing;

static void print_deltas(const Parsing *parsing) {
    ct_run *scratch = parsing->scratch;
    if (!scratch)
        return;
    ct_run_reset(scratch);
    ct_value deltas = ct_parser_deltas(scratch, parsing->parser);
    ct_items items = ct_failed(deltas) ? (ct_items){0} : ct_items_of(scratch, deltas);
    bool is_printed = !ct_failed(deltas);
    for (size_t i = 0; i < items.count && is_printed; i++)
        is_printed = cli_print_line(scratch, items.values[i]);
    if (!is_printed)
        ct_fail_as(parsing->cli->run, CT_ERROR_IO, "cannot write the output");
}

static bool feed(void *data, const char *bytes, size_t length) {
    const Parsing *parsing = data;
    if (!ct_parser_feed(parsing->cli->run, parsing->parser, bytes, length))
        return false;
    print_deltas(parsing);
    return !ct_has_failed(parsing->cli->run);
}

static Status read_output(Parsing *parsing, int descriptor) {
    const Cli *cli = parsing->cli;
    if (!cli_feed_input(cli, descriptor, feed, parsing))
        return cli_report(cli);
    bool has_ended = cli->option[OPTION_TRUNCATED]
                         ? ct_parser_end_truncated(cli->run, parsing->parser)
                         : ct_parser_end(cli->run, parsing->parser);
    if (!has_ended)
        return cli_report(cli);
    print_deltas(parsing);
    ct_value message =
        ct_has_failed(cli->run) ? ct_bare(CT_FAILED) : ct_parser_message(cli->run, parsing->parser);
    if (ct_failed(message))
        return cli_report(cli);
    Status status = parsing->scratch ? STATUS_DONE : cli_print_json(cli, message);
    return status == STATUS_DONE && ct_is_list(ct_get(cli->run, message, "errors"))
               ? STATUS_PARTLY_FAILED
               : status;
}

/* A model may have a template for tools beside its default one, and calls show only in that. */
static Status describe(const Cli *cli, ct_value arguments) {
    ct_run *run = cli->run;
    ct_value conversation =
        cli_operand(cli, 1) ? ct_read_data(run, cli->operands[1]) : ct_undefined();
    if (ct_failed(conversation) || ct_failed(arguments))
        return cli_report(cli);
    ct_set(run, arguments, "tools",
           cli_operand(cli, 1) ? ct_get(run, conversation, "tools") : ct_list(run));
    ct_value description = ct_chat_describe(run, cli->chat, arguments);
    return ct_failed(description) ? cli_report(cli) : cli_print_json(cli, description);
}

Status cli_parse(Cli *cli) {
    ct_run *run = cli->run;
    const char *path = cli_operand(cli, 2) ? cli->operands[2] : "-";
    if (!cli->option[OPTION_DESCRIBE] &&
        (!cli_operand(cli, 1) || (strcmp(cli->operands[1], "-") == 0 && strcmp(path, "-") == 0)))
        return cli_usage(cli, "expected MODEL CONVERSATION [OUTPUT], of which one can be standard "
                              "input; or MODEL --describe");
    if (cli->option[OPTION_STREAM] && cli->option[OPTION_OUTPUT])
        return cli_usage(cli, "--stream prints to standard output, so it takes no -o");
    if (!cli_load_chat(cli, cli->operands[0]))
        return cli_report(cli);
    ct_value arguments = cli_chat_arguments(cli);
    if (cli->option[OPTION_DESCRIBE])
        return describe(cli, arguments);
    ct_value conversation = ct_failed(arguments) ? arguments : ct_read_data(run, cli->operands[1]);
    Parsing parsing = {cli, ct_parser_new(run, cli->chat, conversation, arguments), NULL};
    if (parsing.parser && cli->option[OPTION_STREAM] &&
        !(parsing.scratch = ct_run_new(cli->engine)))
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    cli->source_name = path;
    int descriptor = parsing.parser && !ct_has_failed(run) ? ct_open_input(cli->run, path) : -1;
    Status status = descriptor < 0 ? cli_report(cli) : read_output(&parsing, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    ct_run_free(parsing.scratch);
    ct_parser_free(parsing.parser);
    return status;
}
