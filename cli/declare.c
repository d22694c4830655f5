/* --declare: tells the compiler of intrinsics that only the host which runs the bundle has. */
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
};

static ct_value only_declared(ct_run *run, const ct_value *args) {
    return ct_fail(run, "'%s' is declared, but this program does not have it",
                   (const char *)ct_intrinsic_data(run));
}

static const char *text_field(ct_run *run, ct_value declaration, const char *key) {
    ct_value value = ct_get(run, declaration, key);
    return ct_type_of(value) == CT_STRING ? ct_to_cstring(run, value) : NULL;
}

static bool declare(const Cli *cli, ct_value declaration) {
    ct_run *run = cli->run;
    const char *kind = text_field(run, declaration, "kind"),
               *name = text_field(run, declaration, "name");
    size_t position = 0, count = sizeof kinds / sizeof *kinds;
    while (kind && position < count && strcmp(kinds[position], kind) != 0)
        position++;
    ct_intrinsic *row = ct_allocate(run, sizeof *row);
    if (!row || !kind || !name || position == count)
        return false;
    *row = (ct_intrinsic){.kind = (ct_intrinsic_kind)position,
                          .name = name,
                          .function = only_declared,
                          .parameters = text_field(run, declaration, "parameters"),
                          .data = (void *)name};
    return ct_define(cli->engine, row, 1);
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
               "{\"kind\": \"filter\", \"name\": \"shout\", \"parameters\": \"text, times=1\"}",
               done + 1);
    ct_fail_in(run, path, (ct_text){0}, 0);
    return false;
}
