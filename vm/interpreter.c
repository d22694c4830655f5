/* The interpreter. Each instruction does its commonest case here, and leaves the rest to a call. */
#include "runtime/number.h"
#include "runtime/print.h"
#include "vm/loop.h"
#include "vm/operations.h"

/* The quick ways below call nothing, and the slow ones take their operands by address. So no value
 * has to be kept across a call, which would cost the quick way a store for each. */

ALWAYS_INLINE bool has_own_entries(const ct_run *run, ct_value subject) {
    return LIKELY(is_current(run, subject, CT_MAP)) || is_type(subject, CT_NAMESPACE);
}

NEVER_INLINE ct_value other_member(ct_run *run, ct_value subject, ct_value name, bool subscript) {
    if (!has_protocol(subject, CT_MAPPING) || subject.as.object->type->attribute ||
        LATER_FUNCTION(subject, missing))
        return subscript ? ct_subscript(run, subject, name) : ct_member(run, subject, name);
    ct_value item = host_item(run, subject, name);
    if (!is_undefined(item))
        return item;
    return fall_back(run, subject, name, subscript ? CT_ACCESS_SUBSCRIPT : CT_ACCESS_MEMBER, item);
}

NEVER_INLINE ct_value searched_member(ct_run *run, const ct_value *subject, const ct_value *name,
                                      bool subscript) {
    const ct_entry *entry = ct_map_search(run, subject->as.map, *name);
    if (entry)
        return entry->value;
    run->missed = *subject;
    if (!has_language(run))
        return make_undefined(*name, UNDEFINED_MEMBER);
    return other_member(run, *subject, *name, subscript);
}

/* Whether a mapping is sure to lack a key. It only compares tags, which is all that a miss needs.
 */
ALWAYS_INLINE bool surely_lacks(const Map *map, ct_value name) {
    if (map->index)
        return false;
    for (const ct_entry *entry = map->entries, *end = entry + map->count; entry < end; entry++)
        if (same_tag(entry->key, name))
            return false;
    return true;
}

/* `subject.name`, where `name` is no method of mappings. It is `subject[name]` if the instruction's
 * mode has the bit `subscript`. */
ALWAYS_INLINE ct_value member_of(ct_run *run, const ct_value *subject, const ct_value *name,
                                 const Instruction *at, unsigned subscript) {
    if (UNLIKELY(!has_own_entries(run, *subject)))
        return other_member(run, *subject, *name, at->mode & subscript);
    const ct_entry *entry = map_hinted_entry(run, subject->as.map, *name);
    if (LIKELY(entry != NULL))
        return entry->value;
    if (has_language(run) || !surely_lacks(subject->as.map, *name))
        return searched_member(run, subject, name, at->mode & subscript);
    run->missed = *subject;
    return make_undefined(*name, UNDEFINED_MEMBER);
}

ALWAYS_INLINE ct_value item_of(ct_run *run, ct_value subject, ct_value key) {
    if (is_current(run, subject, CT_LIST) && is_type(key, CT_INTEGER)) {
        const List *list = subject.as.list;
        uint64_t index = (uint64_t)key.as.integer + (key.as.integer < 0 ? list->count : 0);
        if (LIKELY(index < list->count))
            return list->items[index];
    }
    const ct_entry *entry = is_current(run, subject, CT_MAP) && is_string(key)
                                ? map_find_string(run, subject.as.map, key)
                                : NULL;
    if (entry)
        return entry->value;
    return ct_subscript(run, subject, key);
}

NEVER_INLINE ct_value searched_variable(ct_run *run, const Map *data, const Link *link) {
    const ct_entry *entry = ct_map_search(run, data, link->name);
    return entry ? entry->value : global_or_node(run, link);
}

ALWAYS_INLINE ct_value variable(ct_run *run, const Context *context, const Link *link) {
    if (UNLIKELY(!context->only))
        return ct_look_up(run, context, link);
    const ct_entry *entry = map_hinted_entry(run, context->only, link->name);
    return LIKELY(entry != NULL) ? entry->value : searched_variable(run, context->only, link);
}

ALWAYS_INLINE bool truth_of(ct_run *run, ct_value value) {
    if (LIKELY(is_type(value, CT_BOOLEAN)))
        return value.as.integer != 0;
    if (is_string(value))
        return size_of(value) != 0;
    return is_undefined(value) && !run->options.strict ? false : ct_truth(run, value);
}

/* The instruction's mode says whether the template asked `==` or `!=`. */
ALWAYS_INLINE bool are_equal(ct_run *run, ct_value left, ct_value right, const Instruction *at) {
    if (is_string(left) && is_string(right) && size_of(right) <= 64)
        return same_string(left, right);
    if (is_type(left, CT_INTEGER) && is_type(right, CT_INTEGER))
        return left.as.integer == right.as.integer;
    if (has_language(run) && at->mode & ASKS_NOT_EQUAL)
        return !ct_compare(run, COMPARE_NOT_EQUAL, left, right);
    return ct_equal(run, left, right);
}

ALWAYS_INLINE bool compare(ct_run *run, Comparison comparison, ct_value left, ct_value right) {
    if (!is_membership(comparison) && is_type(left, CT_INTEGER) && is_type(right, CT_INTEGER))
        return order_satisfies(order_integers(left.as.integer, right.as.integer), comparison);
    if (is_membership(comparison) && is_current(run, right, CT_MAP) && is_string(left))
        return (map_find_string(run, right.as.map, left) != NULL) == (comparison == COMPARE_IN);
    if (is_membership(comparison))
        return ct_contains(run, right, left) == (comparison == COMPARE_IN);
    return ct_compare(run, comparison, left, right);
}

/* A comparison that a foreign object decides need not give a boolean. */
NEVER_INLINE ct_value compare_in_language(ct_run *run, Comparison comparison,
                                          const ct_value *given_left, const ct_value *given_right) {
    ct_value left = *given_left, right = *given_right;
    bool is_ordering = comparison >= COMPARE_LESS && comparison <= COMPARE_GREATER_EQUAL;
    if (is_ordering && ct_find_deciding_pair(run, &left, &right) && run->failed)
        return failure();
    if (!is_membership(comparison) && (is_foreign(left) || is_foreign(right)))
        return ct_compare_foreign(run, comparison, left, right);
    bool holds = compare(run, comparison, left, right);
    return run->failed ? failure() : ct_boolean(holds);
}

/* Most arithmetic in templates steps an index or a counter. */
ALWAYS_INLINE ct_value operate(ct_run *run, Operator operation, ct_value left, ct_value right) {
    int64_t result;
    if (left.head == CT_INTEGER && right.head == CT_INTEGER &&
        (operation == OPERATOR_ADD
             ? !__builtin_add_overflow(left.as.integer, right.as.integer, &result)
             : operation == OPERATOR_SUBTRACT &&
                   !__builtin_sub_overflow(left.as.integer, right.as.integer, &result)))
        return ct_integer(result);
    return ct_operate(run, operation, left, right);
}

ALWAYS_INLINE ct_value field_of(ct_run *run, Loop *loop, LoopField field) {
    if (field == FIELD_INDEX0 || field == FIELD_INDEX)
        return ct_integer(loop->index + (field == FIELD_INDEX));
    if (field == FIELD_LAST && loop->list && !may_have_stand_in(run, loop->list))
        return ct_boolean(loop->index + 1 >= loop->list->count);
    return field == FIELD_FIRST ? ct_boolean(loop->index == 0) : ct_loop_field(run, loop, field);
}

ALWAYS_INLINE bool is_short_text(const ct_value *text) {
    const uint64_t long_or_marked = (uint64_t)-TEXT_PADDING << 32 | STRING_MARKED;
    return !(text->head & long_or_marked);
}

ALWAYS_INLINE bool is_plain_string(ct_value value) {
    return (value.head & (TYPE_MASK | STRING_MARKED)) == CT_STRING;
}

/* A constant is followed by padding, and the output by slack, so a short one is copied in blocks.
 */
ALWAYS_INLINE bool print_text(ct_run *run, const ct_value *text) {
    if (!is_short_text(text))
        return write_string(run, *text);
    char *target = run->output.top, *end = target + size_of(*text);
    if (UNLIKELY(end > run->output.end))
        return ct_write_value(run, *text);
    run->output.top = end;
    const size_t half = TEXT_PADDING / 2;
    const char *bytes = text->as.bytes;
    memcpy(target, bytes, half);
    if (end > target + half)
        memcpy(target + half, bytes + half, half);
    return true;
}

ALWAYS_INLINE bool print_value(ct_run *run, const Frame *frame, const Instruction *at,
                               ct_value value) {
    if (LIKELY(is_plain_string(value)))
        return write_bytes(run, value.as.bytes, size_of(value));
    return LIKELY(value.head == CT_INTEGER) ? write_integer(run, value.as.integer)
                                            : ct_print(run, frame, at, value);
}

/* Strings that are added only to be printed need no sum of their own. */
ALWAYS_INLINE bool print_sum(ct_run *run, const Frame *frame, const ct_value *constants,
                             const OperandList *list) {
    size_t start = output_size(run);
    for (int32_t i = 0; i < list->count; i++) {
        ct_value piece = *operand_at(frame->registers, constants, list->values[i]);
        if (UNLIKELY((piece.head & (TYPE_MASK | STRING_SAFE)) != CT_STRING)) {
            output_truncate(run, start);
            return ct_write_value(run, ct_sum(run, frame, list));
        }
        if (!write_string(run, piece))
            return false;
    }
    run->fuel -= list->count;
    return true;
}

/* Calls a row directly where the arguments need only their defaults added. */
ALWAYS_INLINE ct_value call_row(ct_run *run, const Frame *frame, const Instruction *call,
                                const Binding *row) {
    const OperandList *list = operand_list(frame->program, call->c);
    if (UNLIKELY(!row || row->row->kind == CT_FUNCTION || list->named ||
                 (call->mode & CALL_SPREAD) || list->count < row->required ||
                 list->count > row->count || row->takes_rest || row->takes_keywords))
        return ct_call_instruction(run, frame, call);
    ct_value args[MOST_PARAMETERS];
    for (int32_t i = 0; i < row->count; i++)
        copy_value(&args[i],
                   i < list->count
                       ? operand_at(frame->registers, frame->program->constants, list->values[i])
                       : &row->parameters[i].preset);
    return call_bound(run, row, args);
}

/* A method that needs no more checks for this receiver, or NULL. */
ALWAYS_INLINE const Binding *plain_method(const Link *link, ct_value receiver) {
    if (is_string(receiver))
        return link->rows[0];
    const Binding *row =
        is_type(receiver, CT_MAP) ? link->rows[CT_MAP_METHOD - CT_STRING_METHOD] : NULL;
    return row && !row->row->mutates ? row : NULL;
}

/* Ends a pass of the loop. It counts a step for each instruction that `next` jumps back over. */
ALWAYS_INLINE bool end_pass(ct_run *run, Frame *frame, Loop *loop, const Instruction *next) {
    if (UNLIKELY(arena_position(&run->arena) - loop->checkpoint.position > LOOP_SLACK))
        ct_loop_release(run, frame, loop);
    return spend(run, (uint64_t)(1 - (int64_t)next->d));
}

/* These leave nothing in the output, and take nothing from it, so spans need not know of them. The
 * ranges cannot change, since bundles store the opcodes' numbers. */
#define IS_SILENT(opcode)                                      \
    (((opcode) >= OP_MOVE && (opcode) <= OP_COMPARE) ||        \
     ((opcode) >= OP_CLOSURE && (opcode) <= OP_IF_EXTENDED) || \
     ((opcode) >= OP_LOOP && (opcode) <= OP_EXPORT))

#define CASE(name) op_##name:
#define DISPATCH() __extension__({ goto *table[at->opcode]; })
#define NEXT()      \
    do {            \
        at++;       \
        DISPATCH(); \
    } while (0)
#define JUMP()       \
    do {             \
        at += at->d; \
        DISPATCH();  \
    } while (0)
#define CHECK(succeeded)            \
    do {                            \
        if (UNLIKELY(!(succeeded))) \
            goto fail;              \
    } while (0)
/* Two dispatches rather than one, so that the processor predicts each way by itself. */
#define BRANCH(truth)                  \
    do {                               \
        if ((truth) == (at->mode & 1)) \
            JUMP();                    \
        NEXT();                        \
    } while (0)
/* The same for a test that can fail the run. */
#define JUMP_IF(truth)        \
    do {                      \
        bool holds = (truth); \
        CHECK(!run->failed);  \
        BRANCH(holds);        \
    } while (0)
/* A register never holds CT_FAILED. */
#define GIVE(value)               \
    do {                          \
        ct_value given = (value); \
        CHECK(!ct_failed(given)); \
        registers[at->a] = given; \
        NEXT();                   \
    } while (0)
#define VALUE(operand) (*operand_at(registers, constants, at->operand))
#define TEXT(operand) (constants[at->operand])
#define LIST(operand) operand_list(program, at->operand)
#define LINK(operand) (&program->links[at->operand])

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity)
bool ct_execute(ct_run *run, Frame *frame) {
#define X(name, ...) __extension__ &&op_##name,
    static const void *const handlers[] = {OPCODES(X)};
#undef X
    /* With one of these tables in its place, tracing costs nothing while it is off. */
#define X(name, ...) __extension__ &&trace,
    static const void *const tracers[] = {OPCODES(X)};
#undef X
#define X(name, ...) __extension__(IS_SILENT(OP_##name) ? &&op_##name : &&trace),
    static const void *const output_tracers[] = {OPCODES(X)};
#undef X
    const void *const *table = handlers;
    if (UNLIKELY(run->probe || run->tracing))
        table = run->probe ? tracers : output_tracers;
    const Program *program = frame->program;
    const ct_value *constants = program->constants;
    ct_value *registers = frame->registers;
    const Instruction *at = program->code + frame->function->start;
    const size_t entry_position = output_size(run);
    Loop *loop = NULL;
    size_t call_position;
    ct_value result;
    DISPATCH();

trace:
    CHECK(ct_trace_step(run, program, at));
    __extension__({ goto *handlers[at->opcode]; });

    CASE(RETURN)
    {
        if (frame->function->kind == FUNCTION_FILTER)
            frame->passed = truth_of(run, VALUE(a));
        CHECK(!run->failed);
        return true;
    }

    /* ---- Variables and their parts ---- */

    CASE(MOVE)
    {
        copy_value(&registers[at->a], &VALUE(b));
        NEXT();
    }
    CASE(UNSET)
    {
        registers[at->a] = make_undefined(TEXT(b), UNDEFINED_ABSENT);
        NEXT();
    }
    CASE(NAME)
    {
        result = variable(run, frame->context, LINK(b));
        GIVE(at->mode && is_undefined(result) ? with_flags(result, UNDEFINED_ABSENT) : result);
    }
    CASE(OUTER)
    {
        const Frame *outer = frame;
        for (int32_t level = 0; level < at->b; level++)
            outer = outer->outer;
        registers[at->a] = outer->registers[at->c];
        NEXT();
    }
    CASE(MEMBER)
    { GIVE(member_of(run, &VALUE(b), &TEXT(c), at, 1)); }
    CASE(ATTRIBUTE)
    { GIVE(ct_member(run, VALUE(b), TEXT(c))); }
    CASE(ITEM)
    { GIVE(item_of(run, VALUE(b), VALUE(c))); }
    CASE(SLICE)
    {
        const int32_t *bounds = LIST(c)->values;
        GIVE(ct_slice(run, VALUE(b), operand_of(frame, bounds[0]), operand_of(frame, bounds[1]),
                      operand_of(frame, bounds[2])));
    }
    CASE(STORE)
    {
        ct_value owner = VALUE(a), value = VALUE(c);
        ct_entry *entry = is_type(owner, CT_NAMESPACE) && is_immediate(value) &&
                                  !is_frozen(run, owner.as.map->birth)
                              ? map_find_name(run, owner.as.map, TEXT(b))
                              : NULL;
        /* A counter or a flag points to no memory, so the pass may still give its own back. */
        if (entry)
            copy_value(&entry->value, &value);
        else
            CHECK(ct_set_attribute(run, owner, TEXT(b), value));
        NEXT();
    }
    CASE(UNPACK)
    {
        CHECK(ct_unpack(run, VALUE(b), registers + at->a, (size_t)at->c));
        NEXT();
    }

    /* ---- Operators ---- */

    CASE(LIST)
    { GIVE(ct_build_list(run, frame, LIST(b), at->mode ? FLAVOR_TUPLE : FLAVOR_LIST)); }
    CASE(MAP)
    { GIVE(ct_build_map(run, frame, LIST(b))); }
    CASE(APPEND)
    {
        List *list = is_type(VALUE(a), CT_LIST) ? ct_list_mutable(run, VALUE(a)) : NULL;
        CHECK(list && ct_list_push(run, list, VALUE(b)));
        NEXT();
    }
    CASE(OPERATE)
    { GIVE(operate(run, at->mode, VALUE(b), VALUE(c))); }
    CASE(SUM)
    { GIVE(ct_sum(run, frame, LIST(b))); }
    CASE(CONCATENATE)
    { GIVE(ct_join_operands(run, frame, at)); }
    CASE(SIGN)
    { GIVE(ct_apply_sign(run, VALUE(b), at->mode)); }
    CASE(NOT)
    {
        result = ct_boolean(!truth_of(run, VALUE(b)));
        goto checked;
    }
    CASE(COMPARE)
    {
        if (has_language(run))
            GIVE(compare_in_language(run, at->mode, &VALUE(b), &VALUE(c)));
        result = ct_boolean(compare(run, at->mode, VALUE(b), VALUE(c)));
    checked:
        CHECK(!run->failed);
        registers[at->a] = result;
        NEXT();
    }

    /* ---- Calls ---- */

    CASE(FILTER)
    {
        call_position = output_size(run);
        result = call_row(run, frame, at, LINK(b)->rows[0]);
        goto called;
    }
    CASE(METHOD)
    {
        call_position = output_size(run);
        result =
            call_row(run, frame, at, plain_method(LINK(b), operand_of(frame, LIST(c)->values[0])));
        goto called;
    }
    CASE(SPELL)
    CASE(CALL)
    {
        call_position = output_size(run);
        result = at->opcode == OP_CALL ? ct_call_value(run, frame, at)
                                       : ct_call_instruction(run, frame, at);
    called:
        CHECK(!run->failed);
        if (!(at->mode & CALL_PRINT))
            GIVE(finish_call(run, call_position, result));
        CHECK(is_type(result, CT_WRITTEN) || print_value(run, frame, at, result));
        NEXT();
    }
    CASE(CLOSURE)
    { GIVE(ct_closure(run, &program->functions[at->b], frame)); }

    /* ---- Jumps ---- */

    CASE(JUMP)
    { JUMP(); }
    CASE(IF)
    {
        if (LIKELY(is_type(VALUE(a), CT_BOOLEAN)))
            BRANCH(VALUE(a).as.integer != 0);
        JUMP_IF(truth_of(run, VALUE(a)));
    }
    CASE(IF_TYPE)
    { BRANCH((uint32_t)at->b >> ct_type_of(VALUE(a)) & 1); }
    CASE(IF_EQUAL)
    { JUMP_IF(are_equal(run, VALUE(a), VALUE(b), at)); }
    CASE(IF_COMPARE)
    { JUMP_IF(compare(run, (Comparison)at->c, VALUE(a), VALUE(b))); }
    CASE(IF_AMONG)
    {
        const OperandList *list = LIST(b);
        int32_t i = 0;
        while (i < list->count &&
               !are_equal(run, VALUE(a), *operand_at(registers, constants, list->values[i]), at))
            i++;
        run->fuel -= i;
        JUMP_IF(i < list->count);
    }
    CASE(IF_MEMBER_IS)
    {
        result = member_of(run, &VALUE(a), &TEXT(b), at, 2);
        if (LIKELY(is_string(result)) && size_of(result) != size_of(TEXT(c)))
            BRANCH(false);
        JUMP_IF(are_equal(run, result, TEXT(c), at));
    }
    CASE(IF_GIVEN)
    {
        if (is_absent(VALUE(a)))
            NEXT();
        JUMP();
    }
    CASE(IF_EXTENDED)
    {
        if (frame->ancestor->parent)
            JUMP();
        NEXT();
    }

    /* ---- Output ---- */

    CASE(TEXT)
    {
        CHECK(print_text(run, &TEXT(a)));
        NEXT();
    }
    CASE(PRINT)
    {
        CHECK(print_text(run, &TEXT(a)) && print_value(run, frame, at, VALUE(b)));
        NEXT();
    }
    CASE(PRINT_NAME)
    {
        CHECK(print_text(run, &TEXT(a)) &&
              print_value(run, frame, at, variable(run, frame->context, LINK(b))));
        NEXT();
    }
    CASE(PRINT_MEMBER)
    {
        CHECK(print_text(run, &TEXT(a)) &&
              print_value(run, frame, at, member_of(run, &VALUE(b), &TEXT(c), at, 1)));
        NEXT();
    }
    CASE(PRINT_SUM)
    {
        CHECK(print_text(run, &TEXT(a)) && print_sum(run, frame, constants, LIST(b)));
        NEXT();
    }
    CASE(POSITION)
    {
        registers[at->a] = ct_integer((int64_t)output_size(run));
        NEXT();
    }
    CASE(CAPTURE)
    {
        CHECK(ct_check_position(run, VALUE(b), entry_position));
        GIVE(ct_capture(run, (size_t)VALUE(b).as.integer, 0));
    }
    CASE(MARK)
    {
        CHECK(ct_check_position(run, VALUE(a), entry_position));
        if (run->tracing)
            CHECK(
                ct_mark_output(run, (size_t)VALUE(a).as.integer, (Mark){.flags = (uint32_t)at->b}));
        NEXT();
    }
    CASE(MESSAGE)
    {
        run->place = place_of(frame->program, at);
        GIVE(extension_of(run) ? extension_of(run)->begin_section(run, VALUE(b)) : failure());
    }
    CASE(END_MESSAGE)
    {
        CHECK(ct_check_position(run, VALUE(b), entry_position) && extension_of(run) &&
              extension_of(run)->end_section(run, VALUE(a), (size_t)VALUE(b).as.integer));
        NEXT();
    }
    CASE(CONVERT)
    { GIVE(ct_convert(run, VALUE(b), at->mode)); }
    CASE(AUTOESCAPE)
    {
        result = ct_boolean(run->options.autoescape);
        run->options.autoescape = truth_of(run, VALUE(b));
        goto checked;
    }

    /* ---- Loops ---- */

    CASE(LOOP)
    {
        loop = ct_loop_begin(run, frame, at, loop);
        CHECK(loop);
        JUMP();
    }
    CASE(NEXT)
    {
        CHECK(end_pass(run, frame, loop, at));
        const List *list = loop->list;
        if (LIKELY(list && !may_have_stand_in(run, list))) {
            int64_t index = loop->index + 1;
            if (UNLIKELY(index >= list->count))
                NEXT();
            loop->index = index;
            registers[at->a] = list->items[index];
            JUMP();
        }
        result = loop_next(run, frame, loop);
        if (is_type(result, CT_DONE))
            NEXT();
        CHECK(!ct_failed(result));
        registers[at->a] = result;
        JUMP();
    }
    CASE(NEXT_PAIR)
    {
        CHECK(end_pass(run, frame, loop, at));
        if (LIKELY(loop->map && loop->map->count == loop->walk.size &&
                   !may_have_stand_in(run, loop->map))) {
            if (loop->index + 1 >= loop->map->count)
                NEXT();
            const ct_entry *entry = &loop->map->entries[++loop->index];
            registers[at->a] = entry->key;
            registers[at->b] = entry->value;
            JUMP();
        }
        ct_entry pair;
        if (!ct_loop_next_pair(run, frame, loop, &pair)) {
            CHECK(!run->failed);
            NEXT();
        }
        registers[at->a] = pair.key;
        registers[at->b] = pair.value;
        JUMP();
    }
    CASE(END_LOOP)
    {
        bool ran = at->mode ? loop->has_whole_pass : loop->index >= 0;
        checkpoint_close(run, loop->checkpoint);
        loop = loop->outer;
        if (ran)
            JUMP();
        NEXT();
    }
    CASE(WHOLE_PASS)
    {
        loop->has_whole_pass = true;
        NEXT();
    }
    CASE(LOOP_FIELD)
    {
        result = field_of(run, loop, at->mode);
        goto checked;
    }
    CASE(FILTER_ITEMS)
    { GIVE(ct_filter_items(run, VALUE(b), &program->functions[at->c], frame)); }

    /* ---- Other templates ---- */

    CASE(EXPORT)
    {
        CHECK(!frame->context->variables ||
              ct_export(run, frame->context, TEXT(a), VALUE(b), at->mode));
        NEXT();
    }
    CASE(INCLUDE)
    {
        CHECK(ct_include(run, frame, at));
        NEXT();
    }
    CASE(IMPORT)
    { GIVE(ct_import(run, frame, at)); }
    CASE(EXTENDS)
    {
        CHECK(ct_extend(run, frame, VALUE(a)));
        NEXT();
    }
    CASE(BLOCK)
    {
        CHECK(ct_run_block(run, frame, at));
        NEXT();
    }
    CASE(SELF)
    { GIVE(ct_self_reference(run, frame)); }
    CASE(SUPER)
    { GIVE(ct_super_reference(run, frame, TEXT(b))); }

fail:
    /* A host's function may give CT_FAILED and forget to say why. */
    ct_fail(run, "a function failed");
    ct_locate_failure(run, frame, at);
    return false;
}
