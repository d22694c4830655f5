/* --declare: tells the compiler of intrinsics that only the host which runs the bundle has. */
#include <limits.h>
#include <string.h>

#include "cli/cli.h"

static const char *const kinds[] = {
    [CT_FILTER] = "filter",
    [CT_TEST] = "test",
    [CT_FUNCTION] = "function",
    [CT_GLOBAL] = "global",
    [CT_STRING_METHOD] = "string_method",
    [CT_LIST_METHOD] = "list_method",
    [CT_MAP_METHOD] = "map_method",
    [CT_NUMBER_METHOD] = "number_method",
    [CT_SPELL] = "spell",
    [CT_COMMAND] = "command",
    NULL,
};
static const char *const shapes[] = {[CT_TAG] = "tag", [CT_PLACEHOLDER] = "placeholder", NULL};
/* These two are in the order of their bits. */
static const char *const places[] = {"template", "output", NULL};
static const char *const traits[] = {"everyday",     "name_body",   "exact_body",  "code_body",
                                     "runs_to_end",  "may_be_text", "keeps_views", "irreversible",
                                     "omits_blanks", "only_text",   "replayed",    NULL};

/* `bench` and `test` run templates without the host, so these stand in for its functions. */
static ct_value give_subject(ct_run *run, const ct_value *args) {
    return args[0];
}

static ct_value give_false(ct_run *run, const ct_value *args) {
    return ct_boolean(false);
}

static ct_value give_nothing(ct_run *run, const ct_value *args) {
    return ct_borrow_cstring("");
}

static void choose_stand_in(ct_intrinsic *row) {
    bool has_subject = row->kind != CT_FUNCTION && row->kind != CT_GLOBAL &&
                       row->kind != CT_SPELL && row->kind != CT_COMMAND;
    row->function = has_subject ? give_subject : give_nothing;
    if (row->kind == CT_TEST)
        row->function = give_false;
    if (has_subject && (!row->parameters || !*row->parameters))
        row->parameters = "subject, *arguments, **named";
    else if (row->kind == CT_FUNCTION && !row->parameters)
        row->parameters = "*arguments, **named";
}

static const char *text_field(ct_run *run, ct_value declaration, const char *key) {
    ct_value value = ct_get(run, declaration, key);
    return ct_type_of(value) == CT_STRING ? ct_to_cstring(run, value) : NULL;
}

/* The position of a field's word among `choices`; `preset` if it is missing, and -1 if unknown. */
static int choose(ct_run *run, ct_value word, const char *const *choices, int preset) {
    for (int i = 0; choices[i]; i++)
        if (ct_string_is(word, choices[i]))
            return i;
    return ct_type_of(word) == CT_UNDEFINED ? preset : -1;
}

/* Reads a list of words as bits, which stay as they are if it is missing. */
static bool read_bits(ct_run *run, ct_value words, const char *const *choices, unsigned *bits) {
    if (!ct_is_list(words))
        return ct_type_of(words) == CT_UNDEFINED;
    ct_items items = ct_items_of(run, words);
    *bits = 0;
    for (size_t i = 0; i < items.count; i++) {
        int position = choose(run, items.values[i], choices, -1);
        if (position < 0)
            return false;
        *bits |= 1U << position;
    }
    return true;
}

/* What is left out is as for a new name that --handler serves. */
static bool read_shape(ct_run *run, ct_value declaration, ct_intrinsic *row) {
    const char *grants[sizeof row->grants * CHAR_BIT + 1] = {NULL};
    for (unsigned bit = 0; ct_grant_name(1U << bit); bit++)
        grants[bit] = ct_grant_name(1U << bit);
    int shape = choose(run, ct_get(run, declaration, "shape"), shapes, CT_TAG);
    row->shape = shape == CT_PLACEHOLDER ? CT_PLACEHOLDER : CT_TAG;
    row->where = shape == CT_PLACEHOLDER ? CT_IN_TEMPLATES : CT_AT_OUTPUT;
    row->within = text_field(run, declaration, "within");
    row->closer = text_field(run, declaration, "closer");
    if (!row->parameters && shape == CT_TAG)
        row->parameters = row->kind == CT_SPELL ? "body?, **attributes" : "**args";
    return shape >= 0 && read_bits(run, ct_get(run, declaration, "where"), places, &row->where) &&
           read_bits(run, ct_get(run, declaration, "traits"), traits, &row->traits) &&
           read_bits(run, ct_get(run, declaration, "grants"), grants, &row->grants);
}

static bool declare(const Cli *cli, ct_value declaration) {
    ct_run *run = cli->run;
    int kind = choose(run, ct_get(run, declaration, "kind"), kinds, -1);
    const char *name = text_field(run, declaration, "name");
    ct_intrinsic *row = ct_allocate(run, sizeof *row);
    if (!row || kind < 0 || !name || !*name)
        return false;
    *row = (ct_intrinsic){.kind = (ct_intrinsic_kind)kind,
                          .name = name,
                          .parameters = text_field(run, declaration, "parameters")};
    choose_stand_in(row);
    return ((kind != CT_SPELL && kind != CT_COMMAND) || read_shape(run, declaration, row)) &&
           ct_define(cli->engine, row, 1);
}

bool cli_declare(Cli *cli) {
    ct_run *run = cli->run;
    const char *path = cli->option[OPTION_DECLARE];
    ct_value declarations = path ? ct_read_data(run, path) : ct_list(run);
    if (ct_failed(declarations))
        return false;
    ct_items items = ct_is_list(declarations) ? ct_items_of(run, declarations) : (ct_items){0};
    size_t done = 0;
    while (done < items.count && declare(cli, items.values[done]))
        done++;
    if (ct_is_list(declarations) && done == items.count)
        return true;
    ct_fail_as(run, CT_ERROR_DATA,
               "declaration %zu is not valid; expected a list of entries such as "
               "{\"kind\": \"filter\", \"name\": \"shout\", \"parameters\": \"text, times=1\"} or "
               "{\"kind\": \"spell\", \"name\": \"ticket\", \"parameters\": \"id, body?\", "
               "\"where\": [\"template\", \"output\"]}",
               done + 1);
    ct_fail_in(run, path, (ct_text){0}, 0);
    return false;
}
