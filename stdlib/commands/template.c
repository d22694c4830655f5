/* What a command in a template is compiled to. No template can spell these filters' names. */
#include "runtime/builder.h"
#include "runtime/command.h"
#include "runtime/effects.h"
#include "stdlib/agent/agent.h"

static const ct_class builder_class = {.name = "command"};

static ct_value start(ct_run *run, const ct_value *args) {
    Builder *builder =
        ct_expect_string(run, args[0], "the name") ? allocate(run, sizeof *builder) : NULL;
    if (!builder)
        return failure();
    *builder = (Builder){.run = run, .name = args[0]};
    return ct_object(run, &builder_class, builder);
}

/* An undefined value is what printing it gives: nothing, with a notice. */
static ct_value member(ct_run *run, ct_value value, BuildStep step) {
    if (!is_undefined(value))
        return ct_plain(run, value);
    if (tolerate(run, value) && size_of(value) &&
        !(value.head & (UNDEFINED_LENIENT | UNDEFINED_REASON)))
        ct_notice(run, "'%.*s' is undefined, so the command got nothing for it",
                  STRING_ARGS(value));
    return step == BUILD_ITEMS ? ct_list(run) : LITERAL("");
}

static ct_value build(ct_run *run, const ct_value *args) {
    Builder *builder = ct_self(args[0], &builder_class);
    if (!builder || !is_integer(args[1]) || (uint64_t)args[1].as.integer > BUILD_ARGUMENTS)
        return ct_fail(run, "this is no step of a command");
    BuildStep step = (BuildStep)args[1].as.integer;
    ct_build(builder, step, member(run, args[2], step));
    ct_keep(run);
    if (step == BUILD_ARGUMENTS && !run->failed)
        ct_run_command(run, builder->name, builder->arguments);
    return run->failed ? failure() : LITERAL("");
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_FILTER, START_COMMAND, "name", start, "Starts a command.")},
    {AGENT_ROW(CT_FILTER, BUILD_COMMAND, "builder, step, value", build,
               "Takes a step in building a command; the last one runs it.")},
};
DEFINE_TABLE(ct_template_command_table, rows);
