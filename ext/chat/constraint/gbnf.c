/* GBNF, as llama.cpp reads it. */
#include "ext/chat/constraint/print.h"
#include "runtime/number.h"
#include "runtime/unicode.h"

enum {
    /* llama.cpp makes a rule for each repetition, and refuses a repeat that needs 2,000. */
    LARGEST_COUNT = 256
};

static void write_name(ct_run *run, const Rule *rule) {
    write_text(run, rule->name);
    write_byte(run, '-');
    write_integer(run, (int64_t)rule->number);
}

static void write_code(ct_run *run, int32_t code) {
    if (code >= ' ' && code < 0x7f && !strchr("\\[]^-\"", code))
        write_byte(run, (char)code);
    else if (code <= 0xff)
        ct_write_format(run, "\\x%02x", (unsigned)code);
    else
        ct_write_format(run, "\\U%08x", (unsigned)code);
}

static void write_characters(ct_run *run, CharacterSet set) {
    ct_write_class(run, set, write_code);
}

static void write_special(Printer *printer, const Rule *rule) {
    Term *plain = rule->body->kind == TERM_FREE_TEXT
                      ? ct_spell_out_free_text(printer->grammar, rule->body->as.free_text)
                      : ct_spell_out_members(printer->grammar, rule->body->as.members);
    ct_write_term(printer, plain, AS_WHOLE_RULE);
}

/* A long repeat, as whole blocks and then a remainder. */
static Term *in_blocks(Grammar *grammar, Term *body, size_t least, size_t most) {
    Term *block = ct_rule(grammar, "block", ct_repeat(grammar, body, LARGEST_COUNT, LARGEST_COUNT));
    Term *needed =
        SEQUENCE(grammar, ct_repeat(grammar, block, least / LARGEST_COUNT, least / LARGEST_COUNT),
                 ct_repeat(grammar, body, least % LARGEST_COUNT, least % LARGEST_COUNT));
    size_t spare = most == UNLIMITED ? UNLIMITED : most - least;
    if (spare <= LARGEST_COUNT || spare == UNLIMITED)
        return SEQUENCE(grammar, needed, ct_repeat(grammar, body, 0, spare));
    size_t blocks = spare / LARGEST_COUNT;
    Term *fewer = SEQUENCE(grammar, ct_repeat(grammar, block, 0, blocks - 1),
                           ct_repeat(grammar, body, 0, LARGEST_COUNT - 1));
    Term *all = SEQUENCE(grammar, ct_repeat(grammar, block, blocks, blocks),
                         ct_repeat(grammar, body, 0, spare % LARGEST_COUNT));
    return SEQUENCE(grammar, needed, CHOICE(grammar, fewer, all));
}

static Term *adapt_repeat(Grammar *grammar, Term *repeat) {
    Term *body = repeat->as.repeat.body;
    size_t least = repeat->as.repeat.least, most = repeat->as.repeat.most;
    size_t largest = most == UNLIMITED ? least : most;
    /* The rules of what stands in brackets would count towards that limit at each repetition. */
    bool needs_brackets =
        body->kind == TERM_SEQUENCE || body->kind == TERM_CHOICE || body->kind == TERM_REPEAT;
    if (largest > 1 && needs_brackets)
        return ct_repeat(grammar, ct_rule(grammar, "item", body), least, most);
    return largest > LARGEST_COUNT ? in_blocks(grammar, body, least, most) : repeat;
}

const GrammarSyntax ct_gbnf_syntax = {
    .start = "root ::= ",
    .definition = " ::= ",
    .write_name = write_name,
    .write_characters = write_characters,
    .write_special = write_special,
    .adapt_repeat = adapt_repeat,
};
