/* Jinja2's rules for constant expressions: see CT_HOOK_PRINTED_CONSTANTS. The tally of data is kept
 * here, and cantrip.jinja._constants has the rules. */
#include "bindings/python/extension/jinja/jinja.h"

static ct_value ask(ct_run *run, const char *name, const ct_value *values, size_t count) {
    Entry entry = py_enter(run);
    return py_leave(entry, py_call_helper(entry.session, py_support.constants, name,
                                          (ct_items){values, count}));
}

static int64_t *tally_of(const ct_run *run) {
    return &py_session_of(run)->jinja->data_tally;
}

static ct_value hook_tally(ct_run *run, const ct_value *args) {
    return ct_integer(*tally_of(run));
}

static ct_value hook_data(ct_run *run, const ct_value *args) {
    ++*tally_of(run);
    return args[0];
}

static ct_value hook_used(ct_run *run, const ct_value *args) {
    return ct_truth(run, ask(run, "runs_while_compiling", args + 1, 2)) ? args[0]
                                                                        : hook_data(run, args);
}

static ct_value hook_print_constant(ct_run *run, const ct_value *args) {
    bool is_constant = args[0].as.integer == *tally_of(run);
    ct_value printed = is_constant ? ask(run, "print_constant", args + 1, 2) : ct_none();
    if (ct_type_of(printed) != CT_NONE)
        return printed;
    ct_arguments value = {.values = &args[1], .count = 1};
    return ct_call_intrinsic(run, CT_FILTER, "$print", &value);
}

static ct_value hook_join_constants(ct_run *run, const ct_value *args) {
    bool is_constant = args[0].as.integer == *tally_of(run);
    return ask(run, is_constant ? "join_as_text" : "join_as_markup", args + 1, 1);
}

static ct_value hook_text(ct_run *run, const ct_value *args) {
    return ct_running_options(run)->autoescape ? ct_safe(args[0]) : args[0];
}

bool py_define_constant_hooks(ct_engine *engine) {
    static const ct_intrinsic rows[] = {
        {CT_FILTER, "$tally", "nothing", .function = hook_tally},
        {CT_FILTER, "$data", "value", .function = hook_data},
        {CT_FILTER, "$used", "value, kind, name", .function = hook_used},
        {CT_FILTER, "$print_constant", "tally, value, escapes", .function = hook_print_constant},
        {CT_FILTER, "$join_constants", "tally, *operands", .function = hook_join_constants},
        {CT_FILTER, "$text", "text", .function = hook_text},
    };
    return ct_define(engine, rows, sizeof rows / sizeof *rows);
}
