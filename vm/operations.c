#include "vm/operations.h"

#include "runtime/habits.h"
#include "runtime/print.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    FEW_OPERANDS = 16
};

static ct_value *gather(ct_run *run, const Frame *frame, const OperandList *list, ct_value *few) {
    size_t count = (size_t)list->count;
    ct_value *values = count <= FEW_OPERANDS ? few : allocate_array(run, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = operand_of(frame, list->values[i]);
    run->fuel -= list->count;
    return values;
}

ct_value ct_build_list(ct_run *run, const Frame *frame, const OperandList *items, Flavor flavor) {
    List *list = list_new(run, (size_t)items->count);
    for (int32_t i = 0; list && i < items->count; i++)
        list->items[i] = operand_of(frame, items->values[i]);
    return list ? list_value(list, flavor) : failure();
}

ct_value ct_build_map(ct_run *run, const Frame *frame, const OperandList *pairs) {
    Map *map = map_new(run, (size_t)pairs->count / 2);
    for (int32_t i = 0; map && i < pairs->count && spend(run, 4); i += 2)
        ct_map_put(run, map, operand_of(frame, pairs->values[i]),
                   operand_of(frame, pairs->values[i + 1]));
    return run->failed ? failure() : map_value(map);
}

ct_value ct_sum(ct_run *run, const Frame *frame, const OperandList *operands) {
    ct_value few[FEW_OPERANDS], *values = gather(run, frame, operands, few);
    if (!values)
        return failure();
    size_t count = (size_t)operands->count, plain = 0;
    while (plain < count && (values[plain].head & (TYPE_MASK | STRING_SAFE)) == CT_STRING)
        plain++;
    ct_value sum = plain > 1 ? ct_concatenate(run, values, plain) : values[0];
    for (size_t i = plain > 1 ? plain : 1; i < count && !ct_failed(sum); i++)
        sum = ct_operate(run, OPERATOR_ADD, sum, values[i]);
    return sum;
}

/* The agent language tells of an undefined name that it prints as nothing, once for each place. */
static void notice_undefined(ct_run *run, const Frame *frame, const Instruction *at,
                             ct_value value) {
    if (!is_undefined(value) || !has_agent_names(run->options.dialect) || run->options.strict ||
        (value.head & UNDEFINED_LENIENT) || size_of(value) == 0)
        return;
    bool has_reason = value.head & UNDEFINED_REASON;
    if (has_reason && !(value.head & UNDEFINED_NOTICED))
        return;
    ct_value key = ct_integer((int64_t)(intptr_t)at);
    run->place = place_of(frame->program, at);
    if (!is_undefined(ct_item(run, run->noticed, key)) ||
        !ct_remember(run, &run->noticed, key, ct_none()))
        return;
    Suggestion suggestion = {.wanted = make_string(value.as.bytes, size_of(value), 0)};
    if (value.head & UNDEFINED_MEMBER)
        ct_suggest_for_habit(&suggestion, HABIT_MEMBER);
    const ExtensionType *agent = run->extension->type;
    if (has_reason)
        agent->notice(run, "%.*s", STRING_ARGS(value));
    else if (suggestion.advice)
        agent->notice(run, "'%.*s' is undefined, so nothing was printed; %s", STRING_ARGS(value),
                      suggestion.advice);
    else
        agent->notice(run, "'%.*s' is undefined, so nothing was printed", STRING_ARGS(value));
}

bool ct_print(ct_run *run, const Frame *frame, const Instruction *at, ct_value value) {
    notice_undefined(run, frame, at, value);
    return ct_write_value(run, value) && !run->failed;
}

ct_value ct_join_operands(ct_run *run, const Frame *frame, const Instruction *concatenate) {
    const OperandList *operands = operand_list(frame->program, concatenate->b);
    ct_value few[FEW_OPERANDS], *values = gather(run, frame, operands, few);
    return values ? ct_join_texts(run, values, (size_t)operands->count, concatenate->mode)
                  : failure();
}

bool ct_set_attribute(ct_run *run, ct_value target, ct_value name, ct_value value) {
    if (!is_type(target, CT_NAMESPACE)) {
        ct_fail_type(run, "the owner of an attribute that is set", "a namespace()", target);
        return false;
    }
    if (is_frozen(run, target.as.map->birth))
        return !ct_failed(ct_fail(run, "this namespace belongs to another render"));
    write_barrier(run, target.as.map->birth);
    return ct_map_put(run, target.as.map, name, value);
}

ct_value ct_convert(ct_run *run, ct_value value, Conversion conversion) {
    bool is_conditional = conversion == CONVERT_ESCAPE_IF_ON || conversion == CONVERT_SAFE_IF_ON;
    if (is_conditional && !run->options.autoescape)
        return value;
    if (conversion == CONVERT_REQUIRE_STRING)
        return is_string(value) ? value
                                : ct_fail_type(run, "the result of this block", "a string", value);
    return conversion <= CONVERT_ESCAPE_IF_ON ? ct_escape(run, value)
                                              : ct_safe(ct_to_string(run, value));
}

bool ct_check_position(ct_run *run, ct_value position, size_t earliest) {
    size_t offset = (size_t)position.as.integer;
    if (is_type(position, CT_INTEGER) && offset >= earliest && offset <= output_size(run) &&
        (offset == output_size(run) || !is_continuation(run->output.start[offset])))
        return true;
    return ct_fail_damaged(run, "a capture has no start");
}

static void suggest_variable(ct_run *run, const Frame *frame, bool is_called) {
    const Program *program = frame->program;
    const Context *context = frame->context;
    Suggestion suggestion = {.wanted = run->failure.unknown};
    /* Reading a host's data needs a run that has not failed, and may not fail it anew. */
    if (is_type(context->data, CT_MAP))
        ct_suggest_keys(run, &suggestion, context->data);
    if (context->locals)
        ct_suggest_keys(run, &suggestion, map_value(context->locals));
    if (context->variables)
        ct_suggest_keys(run, &suggestion, map_value(context->variables));
    for (uint32_t i = 0; i < program->header.counts[PART_CONSTANTS]; i++)
        if (program->constant_records[i].flags & CONSTANT_IS_VARIABLE)
            ct_suggest(&suggestion, program->constants[~(int32_t)i]);
    ct_registry_suggest(run->registry, CT_FUNCTION, program->options.dialect, &suggestion);
    if (is_called)
        ct_suggest_for_habit(&suggestion, HABIT_FUNCTION);
    ct_error_suggest(run, &suggestion);
    run->failure.unknown = ct_undefined();
}

static const char *how_it_calls(Opcode opcode) {
    switch (opcode) {
    case OP_INCLUDE:
        return "included";
    case OP_IMPORT:
        return "imported";
    case OP_EXTENDS:
        return "extended";
    default:
        return "called";
    }
}

void ct_locate_failure(ct_run *run, const Frame *frame, const Instruction *instruction) {
    const Program *program = frame->program;
    Place place = *place_of(program, instruction);
    if (is_string(run->failure.unknown))
        suggest_variable(run, frame, instruction->opcode == OP_CALL);
    if (program->ciphertext_section.length)
        ct_error_conceal(run);
    if (instruction->opcode == OP_OPERATE && instruction->mode == OPERATOR_SUBTRACT &&
        !run->failure.error.line && program->options.dialect == CT_DIALECT_AGENT &&
        !is_number(operand_of(frame, instruction->b)) &&
        !is_number(operand_of(frame, instruction->c)))
        ct_error_append(run, "; if this is a node with a hyphen in its name, add a count, as in "
                             "{{fact-checker:1}}, or use the graph dialect");
    if (run->failure.error.line)
        ct_error_caller(run, program->name, place, how_it_calls(instruction->opcode));
    else
        ct_error_place(run, program->name, program->source, place);
    /* Loops that were cut short never closed their checkpoints. */
    ct_keep(run);
}
