/* Commands in bundles of format 1, whose code builds the arguments one step at a time through these
 * two rows. The compiler no longer emits them. */
#include "ext/agent/command.h"
#include "ext/agent/rows.h"

/* The bundles hold these numbers. */
typedef enum Step {
    STEP_OPEN,
    STEP_ADD,   /* an item; or in turn a key and its value */
    STEP_ITEMS, /* the items of a list */
    /* These close the innermost bracket. */
    STEP_LIST,
    STEP_MAP,
    STEP_ARGUMENTS,
} Step;

typedef struct Builder {
    ct_value name;
    VECTOR(ct_value) open; /* for each open bracket, the list of its members so far */
} Builder;

static const ct_class builder_class = {.name = "command"};

static ct_value start(ct_run *run, const ct_value *args) {
    Builder *builder =
        ct_expect_string(run, args[0], "the name") ? allocate(run, sizeof *builder) : NULL;
    if (!builder)
        return failure();
    *builder = (Builder){.name = args[0]};
    return ct_object(run, &builder_class, builder);
}

static ct_value build(ct_run *run, const ct_value *args) {
    Builder *builder = ct_self(args[0], &builder_class);
    uint64_t step = is_integer(args[1]) ? (uint64_t)args[1].as.integer : UINT64_MAX;
    size_t needed = step == STEP_OPEN ? 0 : step == STEP_LIST || step == STEP_MAP ? 2 : 1;
    if (!builder || step > STEP_ARGUMENTS || builder->open.count < needed)
        return ct_fail(run, "this is no step of a command");
    ct_keep(run);
    if (step == STEP_OPEN)
        return PUSH(run, builder->open, ct_list(run)) ? LITERAL("") : failure();
    ct_value value = step >= STEP_LIST    ? builder->open.items[--builder->open.count]
                     : step == STEP_ITEMS ? ct_command_items(run, args[2])
                                          : ct_command_argument(run, args[2]);
    if (step >= STEP_MAP)
        value = ct_command_mapping(run, builder->name, ct_items_of(run, value));
    if (step == STEP_ARGUMENTS)
        return !run->failed && ct_run_command(run, builder->name, value, ct_undefined())
                   ? LITERAL("")
                   : failure();
    ct_items added = step == STEP_ITEMS ? ct_items_of(run, value) : (ct_items){&value, 1};
    for (size_t i = 0; i < added.count; i++)
        ct_append(run, builder->open.items[builder->open.count - 1], added.values[i]);
    return run->failed ? failure() : LITERAL("");
}

#define FORMAT1_ROW(...) \
    AGENT_ROW(CT_FILTER, __VA_ARGS__), .form = CT_FORM_INTERNAL, .traits = CT_KEEPS_VIEWS

static const ct_intrinsic rows[] = {
    {FORMAT1_ROW("#command", "name", start, "Starts a command.")},
    {FORMAT1_ROW("#build", "builder, step, value", build, "Takes a step; the last one runs it.")},
};
DEFINE_TABLE(ct_format1_command_table, rows);
