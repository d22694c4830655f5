/* `cantrip prefix`: how much of one prompt a prompt cache could reuse for the next. */
#include <string.h>

#include "cli/cli.h"

enum {
    SHOWN_BYTES = 60
};
/* The second prompt is made this much later, so that a clock in the template shows. */
enum {
    SECONDS_LATER = 61
};

typedef struct Prompt {
    ct_value text, spans, sources;
} Prompt;

static bool render_prompt(const Cli *cli, const char *data_path, Prompt *prompt) {
    ct_run *run = cli->run;
    if (!ct_render(run, cli->compiled, cli_load_data(cli, data_path)))
        return false;
    ct_text text = ct_output(run, CT_TEXT);
    /* Making these after the render keeps all of it past the next. */
    *prompt =
        (Prompt){ct_string(run, text.bytes, text.length), ct_spans(run), ct_span_sources(run)};
    return !ct_failed(prompt->text) && !ct_failed(prompt->spans) && !ct_failed(prompt->sources);
}

static size_t character_start(ct_text text, size_t offset) {
    while (offset > 0 && offset < text.length && (text.bytes[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

static ct_value span_at(ct_run *run, const Prompt *prompt, size_t offset) {
    ct_items spans = ct_items_of(run, prompt->spans);
    for (size_t i = 0; i < spans.count; i++)
        if (ct_get(run, spans.values[i], "end").as.integer > (int64_t)offset)
            return spans.values[i];
    return ct_undefined();
}

static bool is_data(ct_run *run, ct_value span) {
    return ct_equal(run, ct_get(run, span, "origin"), ct_cstring(run, "data"));
}

/* The tag that a place is in or starts; else the rest of its line. */
static ct_value expression_at(ct_run *run, ct_text source, int64_t line, int64_t column,
                              ct_value *whole_line) {
    const char *start = source.bytes, *limit = start + source.length;
    for (const char *newline; line > 1 && (newline = memchr(start, '\n', (size_t)(limit - start)));
         line--)
        start = newline + 1;
    const char *end = memchr(start, '\n', (size_t)(limit - start)), *at = start;
    end = end ? end : limit;
    *whole_line = ct_borrow(start, (size_t)(end - start), false);
    while (at < end && ((*at & 0xc0) == 0x80 || --column > 0))
        at++;
    for (const char *open = at;
         open > source.bytes &&
         !(open[-1] == '}' && open - 1 > source.bytes && strchr("}%", open[-2]));
         open--) {
        const char *close = open - 2 >= source.bytes && memcmp(open - 2, "{{", 2) == 0
                                ? memmem(at, (size_t)(limit - at), "}}", 2)
                                : NULL;
        if (close)
            return ct_borrow(open - 2, (size_t)(close + 4 - open), false);
    }
    const char *close = at < end && (*at == '<' || *at == '{')
                            ? memchr(at, *at == '<' ? '>' : '}', (size_t)(end - at))
                            : NULL;
    close += close && close + 1 < end && close[1] == *close;
    return ct_borrow(at, (size_t)((close ? close + 1 : end) - at), false);
}

static ct_value describe_parting(ct_run *run, const Prompt *prompts, size_t shared) {
    /* Where one has data and the other has gone on to text, the data is the cause. */
    ct_value span = span_at(run, &prompts[0], shared), other = span_at(run, &prompts[1], shared);
    if (!is_data(run, span) && is_data(run, other))
        span = other;
    ct_value parting = ct_map(run), name = ct_get(run, span, "template"), line = ct_none(),
             expression = ct_none();
    ct_value source = ct_item(run, prompts[0].sources, name);
    source = ct_type_of(source) == CT_STRING ? source : ct_item(run, prompts[1].sources, name);
    if (ct_type_of(source) == CT_STRING)
        expression = expression_at(run, ct_text_of(source), ct_get(run, span, "line").as.integer,
                                   ct_get(run, span, "column").as.integer, &line);
    static const char *const copied[] = {"template", "line", "column", "origin"};
    for (size_t i = 0; i < sizeof copied / sizeof *copied; i++)
        ct_set(run, parting, copied[i], ct_get(run, span, copied[i]));
    ct_set(run, parting, "source", line);
    ct_set(run, parting, "expression", is_data(run, span) ? expression : ct_none());
    for (int i = 0; i < 2; i++) {
        ct_text text = ct_text_of(prompts[i].text);
        size_t end = character_start(text, text.length - shared > SHOWN_BYTES ? shared + SHOWN_BYTES
                                                                              : text.length);
        ct_set(run, parting, i ? "second" : "first",
               ct_borrow(text.bytes + shared, end - shared, false));
    }
    return parting;
}

static Status print_for_people(const Cli *cli, size_t shared, size_t first, ct_value parting) {
    ct_run *run = cli->run;
    ct_value lines = ct_list(run), expression = ct_get(run, parting, "expression"),
             source = ct_get(run, parting, "source");
    ct_append(run, lines,
              ct_format(run,
                        "%zu of the first prompt's %zu bytes (%zu%%) are a prefix of the second.\n",
                        shared, first, first ? shared * 100 / first : 100));
    if (!ct_is_mapping(parting))
        return cli_print_value(cli, ct_join(run, lines, ""));
    ct_append(run, lines,
              ct_format(run, "%.*s:%d:%d: they part ", TEXT_ARGS(ct_get(run, parting, "template")),
                        (int)ct_get(run, parting, "line").as.integer,
                        (int)ct_get(run, parting, "column").as.integer));
    ct_append(run, lines,
              ct_truth(run, expression)
                  ? ct_format(run, "at %.*s\n", TEXT_ARGS(expression))
                  : ct_cstring(run, is_data(run, parting)
                                        ? "in data\n"
                                        : "where a branch or a loop goes another way\n"));
    if (ct_truth(run, source))
        ct_append(run, lines, ct_format(run, "  %.*s\n", TEXT_ARGS(source)));
    ct_append(run, lines,
              ct_format(run, "  first goes on:  %.*s\n  second goes on: %.*s\n",
                        TEXT_ARGS(ct_to_json(run, ct_get(run, parting, "first"))),
                        TEXT_ARGS(ct_to_json(run, ct_get(run, parting, "second")))));
    return cli_print_value(cli, ct_join(run, lines, ""));
}

Status cli_prefix(Cli *cli) {
    ct_run *run = cli->run;
    Prompt prompts[2];
    int64_t now = ct_now(run);
    ct_run_setup(run)->dry_run = true;
    ct_set_spans(run, true);
    ct_set_now(run, now);
    if (!cli_load_template(cli, cli->operands[0]) ||
        !render_prompt(cli, cli->operands[1], &prompts[0]))
        return cli_report(cli);
    ct_set_now(run, now + (cli->option[OPTION_NOW] ? 0 : SECONDS_LATER));
    if (!render_prompt(cli, cli->operands[2], &prompts[1]))
        return cli_report(cli);
    ct_text first = ct_text_of(prompts[0].text), second = ct_text_of(prompts[1].text);
    size_t shared = 0;
    while (shared < first.length && shared < second.length &&
           first.bytes[shared] == second.bytes[shared])
        shared++;
    shared = character_start(first, shared);
    ct_value parting = shared < first.length ? describe_parting(run, prompts, shared) : ct_none();
    if (!cli->option[OPTION_JSON])
        return print_for_people(cli, shared, first.length, parting);
    ct_value result = ct_map(run);
    ct_set(run, result, "shared", ct_integer((int64_t)shared));
    ct_set(run, result, "first", ct_integer((int64_t)first.length));
    ct_set(run, result, "second", ct_integer((int64_t)second.length));
    ct_set(run, result, "parting", parting);
    return cli_print_json(cli, result);
}
