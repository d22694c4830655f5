/* Runs at build time. It prints C for the rows that the standard host adds, as absent.c wants them.
 */
#include <stdio.h>

#include "cantrip_host.h"
#include "cantrip_values.h"
#include "ext/host/files/markup.h"

typedef struct Search {
    const ct_intrinsic *wanted;
    bool found;
} Search;

static void find_row(void *data, const ct_intrinsic *row) {
    Search *search = data;
    search->found |= row->kind == search->wanted->kind && row->function == search->wanted->function;
}

static void print_string(const char *field, const char *text) {
    if (!text)
        return;
    printf(" .%s = \"", field);
    for (; *text; text++)
        printf("\\%03o", (unsigned char)*text);
    printf("\",");
}

/* A test that is not listed here gets a name that fails the build. */
static const char *name_of_test(bool (*accepts)(ct_text body)) {
    if (accepts == ct_is_one_line)
        return "ct_is_one_line";
    if (accepts == ct_has_select_tag)
        return "ct_has_select_tag";
    if (accepts == ct_is_picture_source)
        return "ct_is_picture_source";
    return accepts ? "a_test_that_is_not_in_markup_h" : "NULL";
}

static void print_row(void *core, const ct_intrinsic *row) {
    Search search = {row, false};
    ct_each_intrinsic(core, CT_DIALECT_AGENT, find_row, &search);
    if (search.found || row->kind == CT_FINISHER)
        return;
    /* Without a root folder, <file> is only markup, on any host. */
    bool is_markup = row->kind == CT_SPELL && strcmp(row->name, "file") == 0;
    printf("    {.kind = %d, .function = %s, .accepts = %s,", row->kind,
           is_markup ? "ct_keep_file_tag" : "js_refuse_absent", name_of_test(row->accepts));
    printf(" .dialects = %u, .traits = %u, .shape = %d, .where = %u, .form = %d,", row->dialects,
           row->traits, row->shape, row->where, row->form);
    print_string("name", row->name);
    print_string("data", row->name);
    print_string("parameters", row->parameters);
    print_string("within", row->within);
    print_string("closer", row->closer);
    printf("},\n");
}

int main(void) {
    ct_engine *core = ct_engine_new(NULL), *hosted = ct_engine_new(NULL);
    bool is_ready = core && hosted && ct_host_define(hosted);
    if (is_ready) {
        puts("#include \"bindings/js/module/module.h\"\n#include \"ext/host/files/markup.h\"\n");
        puts("const ct_intrinsic js_absent_rows[] = {");
        ct_each_intrinsic(hosted, CT_DIALECT_AGENT, print_row, core);
        puts("};\nconst size_t js_absent_row_count = sizeof js_absent_rows / sizeof "
             "*js_absent_rows;");
    }
    ct_engine_free(core);
    ct_engine_free(hosted);
    return !is_ready;
}
