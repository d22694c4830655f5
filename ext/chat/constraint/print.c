#include "ext/chat/constraint/print.h"

#include "engine/settings.h"
#include "runtime/number.h"
#include "runtime/unicode.h"

static void write_literal(ct_run *run, ct_value text) {
    static const char plain[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    write_byte(run, '"');
    for (const char *at = text.as.bytes; at < end_of(text); at++) {
        bool is_control = (uint8_t)*at < ' ' || *at == 0x7f;
        if (!is_control && *at != '"' && *at != '\\') {
            write_byte(run, *at);
            continue;
        }
        const char *known = *at ? strchr(plain, *at) : NULL;
        if (known)
            write_bytes(run, (char[]){'\\', letters[known - plain]}, 2);
        else
            ct_write_format(run, "\\u%04x", (unsigned)*at);
    }
    write_byte(run, '"');
}

void ct_write_class(ct_run *run, CharacterSet set, void (*write_code)(ct_run *, int32_t)) {
    bool is_negated = set.count && set.items[set.count - 1].last == LAST_CODE_POINT;
    if (is_negated)
        set = ct_set_complement(run, set);
    write_text(run, is_negated ? "[^" : "[");
    for (size_t i = 0; i < set.count; i++) {
        write_code(run, set.items[i].first);
        if (set.items[i].last > set.items[i].first + 1)
            write_byte(run, '-');
        if (set.items[i].last > set.items[i].first)
            write_code(run, set.items[i].last);
    }
    write_byte(run, ']');
}

void ct_write_counts(ct_run *run, size_t least, size_t most) {
    if (least == 0 && most == 1)
        write_byte(run, '?');
    else if (least <= 1 && most == UNLIMITED)
        write_byte(run, least ? '+' : '*');
    else if (most == UNLIMITED)
        ct_write_format(run, "{%zu,}", least);
    else if (least == most)
        ct_write_format(run, "{%zu}", least);
    else
        ct_write_format(run, "{%zu,%zu}", least, most);
}

static void write_reference(Printer *printer, Term *rule) {
    if (rule->as.rule.number == 0 && PUSH(printer->grammar->run, printer->rules, rule))
        rule->as.rule.number = printer->rules.count;
    printer->syntax->write_name(printer->grammar->run, &rule->as.rule);
}

static void write_group(Printer *printer, const Term *term, Surrounding surrounding) {
    ct_run *run = printer->grammar->run;
    bool is_choice = term->kind == TERM_CHOICE;
    bool has_brackets = is_choice ? surrounding != AS_WHOLE_RULE : surrounding == IN_REPEAT;
    write_text(run, has_brackets ? "(" : "");
    for (size_t i = 0; i < term->as.items.count; i++) {
        if (i > 0)
            write_text(run, is_choice ? " | " : " ");
        ct_write_term(printer, term->as.items.items[i], IN_SEQUENCE);
    }
    write_text(run, has_brackets ? ")" : "");
}

static void write_repeat(Printer *printer, Term *term, Surrounding surrounding) {
    ct_run *run = printer->grammar->run;
    Term *adapted = printer->syntax->adapt_repeat
                        ? printer->syntax->adapt_repeat(printer->grammar, term)
                        : term;
    if (adapted != term) {
        ct_write_term(printer, adapted, surrounding);
        return;
    }
    write_text(run, surrounding == IN_REPEAT ? "(" : "");
    ct_write_term(printer, term->as.repeat.body, IN_REPEAT);
    ct_write_counts(run, term->as.repeat.least, term->as.repeat.most);
    write_text(run, surrounding == IN_REPEAT ? ")" : "");
}

void ct_write_term(Printer *printer, Term *term, Surrounding surrounding) {
    ct_run *run = printer->grammar->run;
    if (!term || run->failed)
        return;
    switch (term->kind) {
    case TERM_TEXT:
        write_literal(run, term->as.text);
        break;
    case TERM_TOKEN:
        write_text(run, "<[");
        write_integer(run, term->as.token);
        write_text(run, "]>");
        break;
    case TERM_CHARACTER:
        printer->syntax->write_characters(run, term->as.characters);
        break;
    case TERM_SEQUENCE:
    case TERM_CHOICE:
        write_group(printer, term, surrounding);
        break;
    case TERM_REPEAT:
        write_repeat(printer, term, surrounding);
        break;
    case TERM_RULE:
        write_reference(printer, term);
        break;
    case TERM_FREE_TEXT:
    case TERM_MEMBERS:
        break; /* each is always the whole body of a rule */
    }
}

static void write_rule(Printer *printer, const Rule *rule) {
    ct_run *run = printer->grammar->run;
    printer->syntax->write_name(run, rule);
    write_text(run, printer->syntax->definition);
    if (rule->body->kind == TERM_FREE_TEXT || rule->body->kind == TERM_MEMBERS)
        printer->syntax->write_special(printer, rule);
    else
        ct_write_term(printer, rule->body, AS_WHOLE_RULE);
    write_byte(run, '\n');
}

static ct_value events_of(const Grammar *grammar) {
    ct_run *run = grammar->run;
    ct_entries notices = ct_entries_of(run, grammar->notices);
    ct_value events = ct_list(run);
    for (size_t i = 0; i < notices.count; i++)
        ct_append(run, events,
                  RECORD(run, "type", LITERAL("notice"), "message", notices.values[i].key));
    return events;
}

ct_value ct_print_grammar(Grammar *grammar, Term *start, ct_value syntax) {
    static const char *const names[] = {"lark", "gbnf", NULL};
    static const GrammarSyntax *const syntaxes[] = {&ct_lark_syntax, &ct_gbnf_syntax};
    ct_run *run = grammar->run;
    int chosen = run->failed ? -1 : ct_read_choice(run, "syntax", names, syntax);
    if (chosen < 0)
        return failure();
    if (!start)
        return ct_fail_as(run, CT_ERROR_DATA,
                          "no answer can satisfy this request, since its schemas allow no value");
    Printer printer = {.grammar = grammar, .syntax = syntaxes[chosen]};
    size_t text_start = output_size(run);
    write_text(run, printer.syntax->start);
    ct_write_term(&printer, start, AS_WHOLE_RULE);
    write_byte(run, '\n');
    for (size_t i = 0; i < printer.rules.count && !run->failed; i++)
        write_rule(&printer, &printer.rules.items[i]->as.rule);
    ct_value text = ct_capture(run, text_start, 0);
    return run->failed ? failure() : RECORD(run, "text", text, "events", events_of(grammar));
}
