/* Lark, as llguidance reads it. A name in capitals is a lexeme's. */
#include "ext/chat/constraint/print.h"
#include "runtime/number.h"
#include "runtime/unicode.h"

enum {
    /* A rule's parameter has a bit for each member that has been written. */
    PARAMETER_BITS = 64,
    /* For fewer members, plain rules are shorter. */
    FEWEST_WITH_PARAMETER = 3,
};

static void write_name(ct_run *run, const Rule *rule) {
    for (const char *at = rule->name; *at; at++)
        write_byte(run, (char)(rule->is_lexeme ? *at - 'a' + 'A' : *at));
    write_byte(run, '_');
    write_integer(run, (int64_t)rule->number);
}

/* ---- Regular expressions ---- */

static void write_code(ct_run *run, int32_t code) {
    if (code <= ' ' || code >= 0x7f) {
        ct_write_format(run, "\\x{%x}", (unsigned)code);
        return;
    }
    if (strchr("\\/.+*?()|[]{}^$#&-~", code))
        write_byte(run, '\\');
    write_byte(run, (char)code);
}

static void write_characters(ct_run *run, CharacterSet set) {
    write_byte(run, '/');
    ct_write_class(run, set, write_code);
    write_byte(run, '/');
}

static void write_avoided(ct_run *run, ct_value sign, bool has_loose_spaces) {
    for (const char *at = sign.as.bytes; at < end_of(sign);) {
        int32_t code = utf8_next(&at);
        if (code == ' ' && has_loose_spaces)
            write_text(run, "[ \\t\\r\\n]*");
        else
            write_code(run, code);
    }
}

static void write_free_text(ct_run *run, FreeText text) {
    ct_items avoided = ct_items_of(run, text.avoided);
    write_byte(run, '/');
    ct_write_class(run, text.alphabet, write_code);
    ct_write_counts(run, text.least, text.most);
    write_text(run, text.avoids_only_whole ? "/ & ~/" : "/ & ~(/(?s:.*)(");
    for (size_t i = 0; i < avoided.count; i++) {
        write_text(run, i ? "|" : "");
        write_avoided(run, avoided.values[i], !text.avoids_only_whole);
    }
    /* `(~"")?` is any bytes. With `.*`, which is any characters, llguidance does not see that the
     * text has ended after a sign, and fails an assertion if a token must come next. */
    write_text(run, text.avoids_only_whole ? "/" : ")/ (~\"\")?)");
}

/* ---- Members in any order ---- */

/* The members' terms, with the required ones first. */
static Terms in_order_of_bits(ct_run *run, Members members) {
    Terms terms = {0};
    for (int is_required = 1; is_required >= 0; is_required--)
        for (size_t i = 0; i < members.listed.count; i++)
            if (members.listed.items[i].is_required == is_required)
                PUSH(run, terms, members.listed.items[i].term);
    return terms;
}

/* Writes a term, and after it the start of a reference to the rule for the remaining members. */
static void write_before_rest(Printer *printer, Term *term, const Rule *rule) {
    ct_write_term(printer, term, IN_SEQUENCE);
    write_text(printer->grammar->run, " rest_");
    write_integer(printer->grammar->run, (int64_t)rule->number);
    write_text(printer->grammar->run, "::");
}

static void write_members(Printer *printer, const Rule *rule) {
    Grammar *grammar = printer->grammar;
    ct_run *run = grammar->run;
    Members members = rule->body->as.members;
    Terms terms = in_order_of_bits(run, members);
    size_t required_count = 0;
    for (size_t i = 0; i < members.listed.count; i++)
        required_count += members.listed.items[i].is_required;

    for (size_t i = 0; i < terms.count; i++) {
        write_text(run, i ? " | " : "");
        write_before_rest(printer, terms.items[i], rule);
        ct_write_format(run, "0x%llx", 1ULL << i);
    }
    ct_write_format(run, "\nrest_%zu::_: \"\"", rule->number);
    if (required_count)
        ct_write_format(run, " %%if is_ones([0:%zu])", required_count);
    for (size_t i = 0; i < terms.count; i++) {
        write_text(run, "\n  | ");
        write_before_rest(printer, SEQUENCE(grammar, members.separator, terms.items[i]), rule);
        ct_write_format(run, "set_bit(%zu) %%if bit_clear(%zu)", i, i);
    }
}

static void write_special(Printer *printer, const Rule *rule) {
    if (rule->body->kind == TERM_FREE_TEXT) {
        write_free_text(printer->grammar->run, rule->body->as.free_text);
        return;
    }
    Members members = rule->body->as.members;
    if (members.listed.count >= FEWEST_WITH_PARAMETER && members.listed.count <= PARAMETER_BITS)
        write_members(printer, rule);
    else
        ct_write_term(printer, ct_spell_out_members(printer->grammar, members), AS_WHOLE_RULE);
}

/* Servers that take several syntaxes know this one by its first line. */
const GrammarSyntax ct_lark_syntax = {
    .start = "%llguidance {}\nstart: ",
    .definition = ": ",
    .write_name = write_name,
    .write_characters = write_characters,
    .write_special = write_special,
};
