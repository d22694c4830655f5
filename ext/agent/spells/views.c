/* Spells that choose which views their text is in, or that only protect it. */
#include "ext/agent/spells/spells.h"
#include "runtime/print.h"

enum {
    ONLY_TEXT = HIDDEN_FROM_HISTORY | HIDDEN_FROM_DISPLAY,
    ONLY_DISPLAY = HIDDEN_FROM_TEXT | HIDDEN_FROM_HISTORY,
};

static ct_value give_body(ct_run *run, const ct_value *args) {
    return args[0];
}

static ct_value only_text(ct_run *run, const ct_value *args) {
    return ct_write_hidden(run, args[0], ONLY_TEXT) ? ct_written() : failure();
}

static ct_value only_display(ct_run *run, const ct_value *args) {
    return ct_write_hidden(run, args[0], ONLY_DISPLAY) ? ct_written() : failure();
}

/* The tags stay in all views but `display`, so that a later node can find the part. */
static void write_tag(ct_run *run, const char *opening, const char *name) {
    size_t start = output_size(run);
    if (!write_text(run, opening) || !write_text(run, name) || !write_byte(run, '>'))
        return;
    hide_output(run, start, HIDDEN_FROM_DISPLAY);
    /* The source has this very tag, so it is no data. */
    if (run->tracing)
        ct_mark_output(run, start, (Mark){.flags = MARK_TEMPLATE});
}

static ct_value with_tags(ct_run *run, ct_value body, Views bits) {
    const char *name = run->callee->row->name;
    write_tag(run, "<", name);
    ct_write_hidden(run, body, bits);
    write_tag(run, "</", name);
    return ct_written();
}

static ct_value private_part(ct_run *run, const ct_value *args) {
    return with_tags(run, args[0], HIDDEN_FROM_DISPLAY);
}

/* Unclosed, it gains no closing tag that its source lacked. */
static ct_value hidden(ct_run *run, const ct_value *args) {
    if (is_string(args[1]))
        return private_part(run, args);
    write_tag(run, "<", "hidden");
    return ct_write_hidden(run, args[0], HIDDEN_FROM_DISPLAY) ? ct_written() : failure();
}

static ct_value labelled_part(ct_run *run, const ct_value *args) {
    return with_tags(run, args[0], 0);
}

static ct_value user_input(ct_run *run, const ct_value *args) {
    with_tags(run, args[0], 0);
    if (!agent_of(run)->reply)
        ct_change(run, CT_APPEND, body_value(run, args[0]), "nodes.*.inputs", ct_current_node(run));
    return ct_written();
}

static ct_value thinking(ct_run *run, const ct_value *args) {
    ct_event(run, "thinking", "text", body_value(run, args[0]), NULL);
    return nothing();
}

static ct_value mermaid(ct_run *run, const ct_value *args) {
    ct_write_hidden(run, args[1], HIDDEN_FROM_DISPLAY);
    size_t start = output_size(run);
    write_text(run, "<mermaid>");
    ct_write_escaped(run, without_flags(args[0], STRING_SAFE));
    write_text(run, "</mermaid>");
    return hide_output(run, start, ONLY_DISPLAY) ? ct_written() : failure();
}

static ct_value code_fence(ct_run *run, const ct_value *args) {
    return LITERAL("```");
}

#define PASSES_TEXT (CT_KEEPS_VIEWS | CT_ONLY_TEXT)
#define PART (PASSES_TEXT | CT_MAY_BE_TEXT)
#define THINKING(NAME)                                                    \
    SPELL("4.1", CT_AT_OUTPUT, NAME, "body", thinking,                    \
          "Gives nothing; the trimmed body becomes a `thinking` event."), \
        .shape = CT_SYNTAX, .form = CT_FORM_THINKING,                     \
        .traits = CT_EVERYDAY | CT_EXACT_BODY | CT_ONLY_TEXT

static const ct_intrinsic rows[] = {
    {SPELL("3.1", ANYWHERE, "hidden", "body, closer?", hidden,
           "Stays out of `display`, also when this output is printed later. Unclosed, it hides "
           "the rest."),
     .traits = PASSES_TEXT | CT_EVERYDAY | CT_RUNS_TO_END},
    {SPELL("3.2", ANYWHERE, "no_escaping", "body", give_body,
           "The body exactly; nothing in it runs, Jinja included."),
     .traits = PASSES_TEXT | CT_CODE_BODY},
    {THINKING("think")},
    {THINKING("thinking")},
    {THINKING("thought")},
    {THINKING("reasoning")},
    {SPELL("4.2", CT_AT_OUTPUT, "answer", "body", give_body,
           "The body, without the tags. Unclosed, it runs to the end."),
     .form = CT_FORM_ANSWER, .traits = PASSES_TEXT | CT_EVERYDAY | CT_RUNS_TO_END},
    {SPELL("4.3", ANYWHERE, "front_show", "body", only_display, "The body, in `display` only."),
     .traits = PART},
    {SPELL("16.3", CT_AT_OUTPUT, "```mermaid", "body, source", mermaid,
           "In `display`, `<mermaid>` around the HTML-escaped source; unchanged in the other "
           "views."),
     .shape = CT_SYNTAX, .form = CT_FORM_FENCE, .traits = PASSES_TEXT},
    {SPELL("19.1", ANYWHERE, "--__code__--", NULL, code_fence, "Three backticks."),
     .shape = CT_PLACEHOLDER, .traits = CT_ONLY_TEXT},
    {SPELL("19.2", ANYWHERE, "--code--", NULL, code_fence, "Three backticks."),
     .shape = CT_PLACEHOLDER, .traits = CT_ONLY_TEXT},
    {SPELL("22.4", CT_IN_TEMPLATES, "[[[", "body", only_text,
           "The body, in `text` only. Unclosed, or as a nested array, it is plain text."),
     .shape = CT_SYNTAX, .form = CT_FORM_BRACKETS, .traits = PART},
    {SPELL("22.6", ANYWHERE, "__abstract__", "body", labelled_part,
           "Marks the summary that `{all_pre_abstract}` collects. The tags stay out of `display`."),
     .traits = PART},
    {SPELL("22.7", ANYWHERE, "__content__", "body", labelled_part,
           "Marks the text that `{all_pre_content}` collects. The tags stay out of `display`."),
     .traits = PART},
    {SPELL("22.8", ANYWHERE, "用户输入", "body", user_input,
           "The tags stay out of `display`. In a template, the body also joins the current node's "
           "inputs."),
     .traits = PART},
    {SPELL("22.9", ANYWHERE, "前序任务输出", "body", private_part,
           "Stays out of `display`, also when this output is printed later."),
     .traits = PART},
    {SPELL("22.10", ANYWHERE, "__source_code__begin:", "body", give_body,
           "The body exactly; nothing in it runs, Jinja included."),
     .shape = CT_SYNTAX, .form = CT_FORM_VERBATIM, .traits = PASSES_TEXT | CT_CODE_BODY},
    {SPELL("22.11", CT_IN_TEMPLATES, "\\{", "body", give_body,
           "A plain brace. With the backslash doubled, a backslash and a brace."),
     .shape = CT_SYNTAX, .form = CT_FORM_ESCAPE, .traits = PASSES_TEXT},
};
DEFINE_TABLE(ct_view_spell_table, rows);
