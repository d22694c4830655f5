/* `cantrip reference`: the table of intrinsics, as Markdown. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static const char introduction[] =
    "# Reference\n\n"
    "Everything that a template or a reply can call. `cantrip reference` prints this page from "
    "the engine's own table.\n\n"
    "Parameters read as in Python. One that ends in `?` may be left out, and those before a `/` "
    "cannot be given by name.\n";

static const char about_spells[] =
    "№ is the number in PowerCore's manual. A **T** spell runs in a template, at either stage; an "
    "**O** spell runs at the output stage, in a reply or a template. Anywhere else it is text. "
    "Needs lists the grants for `--allow`; file spells also need `--root`. An attribute in "
    "brackets may be left out.\n\n"
    "PowerCore's source is not public, and its manual leaves many formats open. These are "
    "therefore Cantrip's own, and may differ from PowerCore's:\n\n"
    "- the text that these spells give: 2.2, 5.4, 5.6, 5.7, 5.10 to 5.13, 9.16, 12.2, 13.1, 14.2, "
    "14.3, 15.1 to 15.3, 16.1 to 16.3, 17.1 to 17.3 and 20.1 to 20.3;\n"
    "- the variables that 9.17 and 17.4 set, and the variables that the code of 6.6 and 8.1 "
    "reads;\n"
    "- the files that 9.16 and 15.1 to 15.3 read, the JSON that 14.3 takes, and the documents that "
    "10.2, 10.3 and 16.1 write;\n"
    "- every event, and the cipher after `AIPOWER:` (18.1), which `cantrip encrypt` writes.\n\n"
    "`__no_escaping__` (3.3) is plain text. A body that is saved to a file loses the `llm` of "
    "`<llmbset:…>`, and of `<llm` before any other spell's name (22.5).\n";

static const char about_commands[] =
    "A command is written `command=|<|name(key=value, …)|>|`, and runs at the output stage. One "
    "that is not listed here is an event for the caller to run.\n";

static const struct Section {
    ct_intrinsic_kind kind;
    const char *title, *about;
} sections[] = {
    {CT_SPELL, "Spells", about_spells},
    {CT_COMMAND, "Commands", about_commands},
    {CT_FUNCTION, "Functions and globals", NULL},
    {CT_FILTER, "Filters", "The filtered value comes first: `value|name(…)`.\n"},
    {CT_TEST, "Tests", "The tested value comes first: `value is name(…)`.\n"},
    {CT_STRING_METHOD, "String methods", NULL},
    {CT_LIST_METHOD, "List methods", NULL},
    {CT_MAP_METHOD, "Mapping methods", NULL},
    {CT_NUMBER_METHOD, "Number methods", NULL},
};

static const char *const dialect_names[] = {"agent", "jinja", "chat", "spell", "graph"};

/* How the spells of these forms are written, which is not as a tag. */
static const char *const spellings[CT_FORM_PATH + 1] = {
    [CT_FORM_BRACKETS] = "[[[…]]]",
    [CT_FORM_ESCAPE] = "\\{ \\}",
    [CT_FORM_VERBATIM] = "__source_code__begin:…__source_code__end:",
    [CT_FORM_FENCE] = "```mermaid … ```",
};

/* ---- Gathering the rows of one section ---- */

typedef struct Entry {
    const ct_intrinsic *row;
    unsigned dialects; /* those in which no other row hides it */
} Entry;

typedef struct Listing {
    ct_intrinsic_kind kind;
    ct_dialect dialect;
    Entry *entries; /* NULL while the rows are only counted */
    size_t count;
} Listing;

static void gather(void *data, const ct_intrinsic *row) {
    Listing *listing = data;
    if ((row->kind == CT_GLOBAL ? CT_FUNCTION : row->kind) != listing->kind ||
        row->form == CT_FORM_INTERNAL)
        return;
    if (!listing->entries) {
        listing->count++;
        return;
    }
    size_t at = 0;
    while (at < listing->count && listing->entries[at].row != row)
        at++;
    if (at == listing->count)
        listing->entries[listing->count++] = (Entry){row, 0};
    listing->entries[at].dialects |= 1U << listing->dialect;
}

static void gather_dialects(const ct_engine *engine, Listing *listing) {
    listing->count = 0;
    for (size_t i = 0; i < COUNT_OF(dialect_names); i++) {
        listing->dialect = (ct_dialect)i;
        ct_each_intrinsic(engine, listing->dialect, gather, listing);
    }
}

/* Orders the manual's numbers, so that 2.9 comes before 2.10 and 11.1. */
static long position_of(const char *number) {
    char *end;
    long chapter = strtol(number, &end, 10);
    return chapter * 1000 + (*end == '.' ? strtol(end + 1, NULL, 10) : 0);
}

static int compare_entries(const void *first, const void *second) {
    const Entry *left = first, *right = second;
    const char *one = left->row->number ? left->row->number : "",
               *other = right->row->number ? right->row->number : "";
    int order = (int)(position_of(one) - position_of(other));
    order = order ? order : strcmp(one, other);
    order = order ? order : strcmp(left->row->name, right->row->name);
    order = order ? order : (int)left->row->form - (int)right->row->form;
    return order ? order : (int)left->dialects - (int)right->dialects;
}

/* ---- Writing ---- */

/* A bar would end the table's cell. `star` stands in for `*`, unless it is NULL. */
static void put_text(FILE *page, const char *text, const char *star) {
    for (const char *at = text ? text : ""; *at; at++) {
        if (*at == '|' || (*at == '*' && star))
            fputs(*at == '|' ? "\\|" : star, page);
        else
            fputc(*at, page);
    }
}

static bool is_word(const char *start, size_t length, const char *word) {
    return strlen(word) == length && strncmp(start, word, length) == 0;
}

static void put_tag(FILE *page, const ct_intrinsic *row) {
    bool has_body = false, needs_body = false;
    fputc('<', page);
    put_text(page, row->name, "NAME");
    for (const char *at = row->parameters ? row->parameters : ""; *(at += strspn(at, ", "));
         at += strcspn(at, ",")) {
        size_t length = strcspn(at, "=?, ");
        bool is_optional = at[length] == '?' || at[length] == '=';
        if (is_word(at, length, "body")) {
            has_body = true;
            needs_body = !is_optional;
        } else if (!is_word(at, length, "key") && !is_word(at, length, "rest") &&
                   !is_word(at, length, "closer")) {
            fprintf(page, is_optional ? " [%.*s=\"…\"]" : " %.*s=\"…\"", (int)length, at);
        }
    }
    fputs(!has_body ? " />" : needs_body ? ">…</" : ">[…</", page);
    if (has_body) {
        put_text(page, row->name, "NAME");
        fputs(needs_body ? ">" : ">]", page);
    }
}

static void put_spell(FILE *page, const ct_intrinsic *row) {
    const char *spelling = row->shape == CT_PLACEHOLDER || row->form == CT_FORM_PATH
                               ? row->name
                               : spellings[row->form];
    bool has_backticks = row->form == CT_FORM_FENCE;
    fputs(has_backticks ? "`` " : "`", page);
    if (spelling)
        put_text(page, spelling, "NAME");
    else
        put_tag(page, row);
    fputs(has_backticks ? " ``" : "`", page);
    if (row->within)
        fprintf(page, " in `<%s>`", row->within);
}

/* A method's subject is not written among its arguments. */
static const char *without_subject(const char *parameters) {
    parameters += strcspn(parameters, ",");
    parameters += strspn(parameters, ", ");
    return *parameters == '/' ? parameters + strspn(parameters, "/, ") : parameters;
}

static void put_signature(FILE *page, const ct_intrinsic *row) {
    const char *name = row->name, *parameters = row->parameters ? row->parameters : "";
    if (row->kind >= CT_STRING_METHOD && row->kind <= CT_NUMBER_METHOD)
        parameters = without_subject(parameters);
    if (row->form == CT_FORM_INDEX)
        fprintf(page, "`%s[%s]`", name, parameters);
    else if (row->kind == CT_GLOBAL || row->form == CT_FORM_ANY_MEMBER)
        fprintf(page, "`%s`", name);
    else
        fprintf(page, "`%s(%s)`", name, parameters);
}

ct_value cli_spelling_of(ct_run *run, const ct_intrinsic *row) {
    char text[512] = "";
    FILE *page = fmemopen(text, sizeof text - 1, "w");
    if (page) {
        (row->kind == CT_SPELL ? put_spell : put_signature)(page, row);
        fclose(page);
    }
    const char *start = text + strspn(text, "`");
    return ct_mended_string(run, start, strcspn(start, "`"));
}

static void put_grants(FILE *page, unsigned grants) {
    const char *separator = "";
    for (unsigned grant = 1; ct_grant_name(grant); grant *= 2) {
        if (grants & grant) {
            fprintf(page, "%s%s", separator, ct_grant_name(grant));
            separator = ", ";
        }
    }
}

/* `graph` has no expressions, so it is never worth naming. */
static void put_dialects(FILE *page, unsigned dialects) {
    const unsigned all = (1U << CT_DIALECT_GRAPH) - 1;
    const char *separator = " Only in: ";
    for (unsigned i = 0; i < CT_DIALECT_GRAPH && (dialects & all) != all; i++) {
        if (dialects & 1U << i) {
            fprintf(page, "%s`%s`", separator, dialect_names[i]);
            separator = ", ";
        }
    }
    fputs(*separator == ',' ? "." : "", page);
}

static void put_entry(FILE *page, Entry entry) {
    static const char *const places[] = {"", "T", "O", "T O"};
    const ct_intrinsic *row = entry.row;
    fputs("| ", page);
    if (row->kind == CT_SPELL) {
        fprintf(page, "%s | ", row->number ? row->number : "");
        put_spell(page, row);
        fprintf(page, " | %s", places[row->where % COUNT_OF(places)]);
    } else {
        put_signature(page, row);
    }
    bool has_effects = row->kind == CT_SPELL || row->kind == CT_COMMAND;
    if (has_effects) {
        fputs(" | ", page);
        put_grants(page, row->grants);
    }
    fputs(" | ", page);
    put_text(page, row->summary, NULL);
    if (!has_effects)
        put_dialects(page, entry.dialects);
    fputs(" |\n", page);
}

static bool put_section(const Cli *cli, FILE *page, const struct Section *section) {
    Listing listing = {.kind = section->kind};
    gather_dialects(cli->engine, &listing);
    if (!(listing.entries = ct_allocate(cli->run, (listing.count + 1) * sizeof(Entry))))
        return false;
    gather_dialects(cli->engine, &listing);
    qsort(listing.entries, listing.count, sizeof(Entry), compare_entries);
    fprintf(page, "\n## %s\n\n", section->title);
    if (section->about)
        fprintf(page, "%s\n", section->about);
    fputs(section->kind == CT_SPELL
              ? "| № | Spell | Where | Needs | Result or effect |\n|---|---|---|---|---|\n"
          : section->kind == CT_COMMAND ? "| Command | Needs | Effect |\n|---|---|---|\n"
                                        : "| Name | Result |\n|---|---|\n",
          page);
    for (size_t i = 0; i < listing.count; i++)
        put_entry(page, listing.entries[i]);
    return true;
}

Status cli_reference(Cli *cli) {
    char *bytes = NULL;
    size_t length = 0;
    FILE *page = open_memstream(&bytes, &length);
    bool is_whole = page && fputs(introduction, page) >= 0;
    for (size_t i = 0; is_whole && i < COUNT_OF(sections); i++)
        is_whole = put_section(cli, page, &sections[i]) && !ferror(page);
    if ((page && fclose(page) != 0) || !is_whole)
        ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory");
    Status status =
        ct_has_failed(cli->run) ? cli_report(cli) : cli_print(cli, (ct_text){bytes, length});
    free(bytes);
    return status;
}
