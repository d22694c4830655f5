/* A binding's functions as filters, tests, globals, commands and spells. */
#include "ext/agent/front/front.h"

static ct_value apply(ct_run *run, const ct_host_function *function, ct_value positional,
                      ct_value named) {
    return run->failed ? failure() : function->apply(run, function->self, positional, named);
}

static ct_value serve_filter(ct_run *run, const ct_value *args) {
    return apply(run, ct_intrinsic_data(run), args[0], args[1]);
}

static ct_value serve_global(ct_run *run, const ct_value *args) {
    const ct_host_function *function = ct_intrinsic_data(run);
    return apply(run, function, ct_tuple(ct_list(run)), ct_map(run));
}

static ct_value serve_command(ct_run *run, const ct_value *args) {
    const ct_host_function *function = ct_intrinsic_data(run);
    if (setup_of(run)->dry_run)
        return ct_undefined();
    return apply(run, function, ct_tuple(ct_list(run)), args[0]);
}

static ct_value serve_prompt_spell(ct_run *run, const ct_value *args) {
    const ct_host_function *function = ct_intrinsic_data(run);
    ct_value body = ct_list(run);
    if (!is_undefined(args[0]))
        ct_append(run, body, args[0]);
    ct_value result = apply(run, function, ct_tuple(body), args[1]);
    if (is_undefined(result) || is_none(result))
        return LITERAL("");
    return ct_failed(result) || is_string(result) ? result : ct_to_json(run, result);
}

static ct_value serve_spell(ct_run *run, const ct_value *args) {
    return setup_of(run)->dry_run ? LITERAL("") : serve_prompt_spell(run, args);
}

/* What may have effects is irreversible, so that a streamed reply calls it once, at its end. */
static const ct_intrinsic rows_by_role[] = {
    [CT_ROLE_FILTER] = {CT_FILTER, .parameters = "*args, **kwargs", .function = serve_filter},
    [CT_ROLE_TEST] = {CT_TEST, .parameters = "*args, **kwargs", .function = serve_filter},
    [CT_ROLE_GLOBAL] = {CT_GLOBAL, .function = serve_global},
    [CT_ROLE_COMMAND] = {CT_COMMAND, .parameters = "**args", .function = serve_command,
                         .traits = CT_IRREVERSIBLE},
    [CT_ROLE_SPELL] = {CT_SPELL, .parameters = "body?, **attributes", .function = serve_spell,
                       .traits = CT_IRREVERSIBLE, .where = CT_AT_OUTPUT},
    [CT_ROLE_PROMPT_SPELL] = {CT_SPELL, .parameters = "body?, **attributes",
                              .function = serve_prompt_spell, .where = CT_IN_TEMPLATES},
    [CT_ROLE_TOOL] = {CT_COMMAND, .parameters = "**args", .function = serve_command,
                      .traits = CT_IRREVERSIBLE | CT_FUNCTION_TOOL},
};

/* A function that replaces a built-in needs the same grants. */
static void inherit_grants(void *data, const ct_intrinsic *built_in) {
    ct_intrinsic *row = data;
    if (built_in->kind == row->kind && strcmp(built_in->name, row->name) == 0)
        row->grants = built_in->grants;
}

bool ct_define_function(ct_engine *engine, const ct_host_function *function) {
    ct_intrinsic row = rows_by_role[function->role];
    row.name = function->name;
    row.summary = function->summary;
    row.schema = function->schema;
    row.data = (void *)function;
    if (row.kind == CT_COMMAND || row.kind == CT_SPELL)
        ct_each_intrinsic(engine, CT_DIALECT_AGENT, inherit_grants, &row);
    return ct_define(engine, &row, 1);
}
