/* How much of one prompt a prompt cache could reuse for the next. */
#include <string.h>

#include "cantrip_host.h"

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

static bool render_prompt(ct_run *run, const ct_template *compiled, ct_value data, Prompt *prompt) {
    if (!ct_render(run, compiled, data))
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
    return ct_string_is(ct_get(run, span, "origin"), "data");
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

/* Whether the tag at a place is one of these statements. */
static bool is_statement(const char *tag, const char *first, const char *second) {
    const char *name = tag + 2 + strspn(tag + 2, "-+ \t\n");
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    return (size == strlen(first) && memcmp(name, first, size) == 0) ||
           (size == strlen(second) && memcmp(name, second, size) == 0);
}

/* Points a parting at the innermost `if` or `for` around a span's text; false if there is none. */
static bool name_branch(ct_run *run, ct_value parting, ct_value span, ct_value sources) {
    ct_value given = ct_item(run, sources, ct_get(run, span, "template")), line;
    const char *source = ct_type_of(given) == CT_STRING ? ct_to_cstring(run, given) : NULL;
    ct_text text = {source, ct_text_of(given).length};
    const char *at = source;
    for (int64_t number = ct_get(run, span, "line").as.integer; at && number > 1; number--)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    for (int64_t column = ct_get(run, span, "column").as.integer;
         at && *at && ((*at & 0xc0) == 0x80 || --column > 0);)
        at++;
    for (int depth = 0; at && at-- > source;) {
        if (strncmp(at, "{%", 2) != 0 || !strstr(at, "%}") ||
            (depth += is_statement(at, "endif", "endfor") - is_statement(at, "if", "for")) >= 0)
            continue;
        int64_t number = 1, column = 1;
        for (const char *byte = source; byte < at; byte++) {
            number += *byte == '\n';
            column = *byte == '\n' ? 1 : column + ((*byte & 0xc0) != 0x80);
        }
        expression_at(run, text, number, column, &line);
        ct_set(run, parting, "template", ct_get(run, span, "template"));
        ct_set(run, parting, "line", ct_integer(number));
        ct_set(run, parting, "column", ct_integer(column));
        ct_set(run, parting, "source", line);
        return ct_set(run, parting, "expression",
                      ct_borrow(at, (size_t)(strstr(at, "%}") + 2 - at), false));
    }
    return false;
}

static int64_t order_of(ct_run *run, ct_value span) {
    return ct_get(run, span, "line").as.integer << 32 | ct_get(run, span, "column").as.integer;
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
    /* Of two texts of the template, the earlier one is in the branch that the other has passed
     * over. */
    bool is_first_earlier = !ct_is_mapping(other) || order_of(run, span) <= order_of(run, other);
    if (!is_data(run, span) && !name_branch(run, parting, is_first_earlier ? span : other,
                                            prompts[!is_first_earlier].sources))
        name_branch(run, parting, is_first_earlier ? other : span,
                    prompts[is_first_earlier].sources);
    for (int i = 0; i < 2; i++) {
        ct_text text = ct_text_of(prompts[i].text);
        size_t end = character_start(text, text.length - shared > SHOWN_BYTES ? shared + SHOWN_BYTES
                                                                              : text.length);
        ct_set(run, parting, i ? "second" : "first",
               ct_borrow(text.bytes + shared, end - shared, false));
    }
    return parting;
}

ct_value ct_compare_prompts(ct_run *run, const ct_template *compiled, ct_value first_data,
                            ct_value second_data, bool fixes_clock) {
    Prompt prompts[2];
    int64_t now = ct_now(run);
    ct_run_setup(run)->dry_run = true;
    ct_set_spans(run, true);
    ct_set_now(run, now);
    if (!render_prompt(run, compiled, first_data, &prompts[0]))
        return ct_bare(CT_FAILED);
    ct_set_now(run, now + (fixes_clock ? 0 : SECONDS_LATER));
    if (!render_prompt(run, compiled, second_data, &prompts[1]))
        return ct_bare(CT_FAILED);
    ct_text first = ct_text_of(prompts[0].text), second = ct_text_of(prompts[1].text);
    size_t shared = 0;
    while (shared < first.length && shared < second.length &&
           first.bytes[shared] == second.bytes[shared])
        shared++;
    shared = character_start(first, shared);
    ct_value parting = shared < first.length ? describe_parting(run, prompts, shared) : ct_none();
    ct_value result = ct_map(run);
    ct_set(run, result, "shared", ct_integer((int64_t)shared));
    ct_set(run, result, "first", ct_integer((int64_t)first.length));
    ct_set(run, result, "second", ct_integer((int64_t)second.length));
    ct_set(run, result, "parting", parting);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : result;
}
