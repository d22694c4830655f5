/* Calls: gathering arguments from operands, and binding them to a macro's parameters. */
#include "vm/frame.h"

/* Arguments up to this many are gathered on the stack. */
enum {
    FEW_ARGUMENTS = 12
};

ALWAYS_INLINE bool execute_nested(ct_run *run, Frame *frame) {
    if (!frame)
        return false;
    if (run->depth >= run->limits.depth) {
        ct_fail_limit(run, "the depth of macros and includes passes", run->limits.depth, "depth");
        return false;
    }
    uint32_t site = run->site;
    const Frame *caller = run->frame;
    run->frame = frame;
    run->depth++;
    bool succeeded = ct_execute(run, frame);
    run->frame = caller;
    run->site = site;
    run->depth--;
    return succeeded;
}

bool ct_execute_nested(ct_run *run, Frame *frame) {
    return execute_nested(run, frame);
}

/* ---- Macros ---- */

static ct_value name_of(const Closure *macro) {
    ct_value name = macro->outer->program->constants[macro->function->name];
    return size_of(name) ? name : LITERAL("caller");
}

static const OperandList *parameters_of(const Closure *macro) {
    return operand_list(macro->outer->program, macro->function->parameters);
}

static bool refuse_keyword(ct_run *run, const Closure *macro, ct_value name) {
    const OperandList *parameters = parameters_of(macro);
    Suggestion suggestion = {.wanted = name};
    for (int32_t i = 0; i < parameters->count; i++) {
        ct_value parameter = macro->outer->program->constants[parameters->values[i]];
        if (same_string(parameter, name))
            return !ct_failed(ct_fail(run, "the macro '%.*s' was given '%.*s' twice",
                                      STRING_ARGS(name_of(macro)), STRING_ARGS(name)));
        ct_suggest(&suggestion, parameter);
    }
    if (string_is(name, "caller"))
        return !ct_failed(
            ct_fail(run, "the macro '%.*s' never uses caller(), so it cannot take a call block",
                    STRING_ARGS(name_of(macro))));
    ct_fail(run, "the macro '%.*s' takes no argument named '%.*s'", STRING_ARGS(name_of(macro)),
            STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
    return false;
}

/* A variable that is not yet set is still an argument that was given. */
static inline ct_value as_given(ct_value value) {
    return UNLIKELY(is_undefined(value)) ? without_flags(value, UNDEFINED_ABSENT) : value;
}

/* Binds the keyword arguments, and fills in `caller`, `kwargs` and `varargs`. */
static bool bind_rest(ct_run *run, const Closure *macro, const ct_arguments *arguments,
                      ct_value *registers) {
    const OperandList *parameters = parameters_of(macro);
    const ct_value *constants = macro->outer->program->constants;
    size_t count = (size_t)parameters->count, special = count;
    unsigned flags = macro->function->flags;
    ct_value *caller = flags & TAKES_CALLER ? &registers[special++] : NULL;
    ct_value *kwargs = flags & TAKES_KWARGS ? &registers[special++] : NULL;
    if (caller)
        *caller = UNDEFINED_BECAUSE("there is no caller: this macro was not used in a call block");
    if (kwargs && ct_failed(*kwargs = ct_map(run)))
        return false;
    for (size_t i = 0; i < arguments->named && spend(run, count); i++) {
        ct_value name = arguments->names[i],
                 value = as_given(arguments->values[arguments->count + i]);
        size_t at = arguments->count;
        while (at < count && !same_string(constants[parameters->values[at]], name))
            at++;
        if (at < count)
            registers[at] = value;
        else if (caller && string_is(name, "caller"))
            *caller = is_none(value) ? *caller : value;
        else if (kwargs ? !ct_map_put(run, kwargs->as.map, name, value)
                        : !refuse_keyword(run, macro, name))
            return false;
    }
    size_t extra = arguments->count > count ? arguments->count - count : 0;
    if (flags & TAKES_VARARGS)
        registers[special] =
            ct_list_of(run, extra ? arguments->values + count : NULL, extra, FLAVOR_TUPLE);
    else if (extra)
        ct_fail(run, "the macro '%.*s' takes at most %zu arguments, and was given %zu",
                STRING_ARGS(name_of(macro)), count, arguments->count);
    return !run->failed;
}

ALWAYS_INLINE Frame *bind_macro(ct_run *run, const Closure *macro, const ct_arguments *arguments) {
    const Function *function = macro->function;
    const OperandList *parameters = parameters_of(macro);
    Frame *frame = closure_frame(run, macro);
    if (!frame)
        return NULL;
    size_t count = (size_t)parameters->count;
    for (size_t i = 0; i < count; i++) {
        if (i < arguments->count) {
            frame->registers[i] = as_given(arguments->values[i]);
            continue;
        }
        ct_value name = frame->program->constants[parameters->values[i]];
        if (i >= function->required)
            frame->registers[i] = make_undefined(name, UNDEFINED_ABSENT);
        else if (ct_failed(frame->registers[i] =
                               as_language_has_it(run, make_undefined(name, UNDEFINED_PARAMETER))))
            return NULL;
    }
    bool is_plain = !function->flags && !arguments->named && arguments->count <= count;
    return is_plain || bind_rest(run, macro, arguments, frame->registers) ? frame : NULL;
}

/* A macro's result is only text, so all that it made since the checkpoint can go, unless it stored
 * something. */
ALWAYS_INLINE ct_value run_macro(ct_run *run, Frame *frame, Checkpoint checkpoint) {
    bool succeeded = execute_nested(run, frame);
    checkpoint_release(run, checkpoint);
    return succeeded ? written_text(run) : failure();
}

static ct_value call_macro(ct_run *run, void *self, const ct_arguments *arguments) {
    Checkpoint checkpoint = checkpoint_open(run);
    return run_macro(run, bind_macro(run, self, arguments), checkpoint);
}

static ct_value macro_attribute(ct_run *run, void *self, ct_value name) {
    const Closure *macro = self;
    const Function *function = macro->function;
    const ct_value *constants = macro->outer->program->constants;
    if (string_is(name, "name"))
        return size_of(constants[function->name]) ? constants[function->name] : ct_none();
    if (string_is(name, "caller"))
        return ct_boolean(function->flags & (TAKES_CALLER | NAMES_CALLER));
    if (string_is(name, "catch_kwargs") || string_is(name, "catch_varargs"))
        return ct_boolean(function->flags &
                          (string_is(name, "catch_kwargs") ? TAKES_KWARGS : TAKES_VARARGS));
    if (!string_is(name, "arguments"))
        return ct_undefined();
    const OperandList *parameters = parameters_of(macro);
    List *names = list_new(run, (size_t)parameters->count);
    for (int32_t i = 0; names && i < parameters->count; i++)
        names->items[i] = constants[parameters->values[i]];
    return names ? list_value(names, FLAVOR_TUPLE) : failure();
}

static ct_value macro_text(ct_run *run, void *self, bool quoted) {
    ct_value name = macro_attribute(run, self, LITERAL("name"));
    return is_none(name) ? LITERAL("<Macro anonymous>")
                         : ct_format(run, "<Macro '%.*s'>", STRING_ARGS(name));
}

const ct_class ct_macro_class = {
    .name = "Macro", .attribute = macro_attribute, .call = call_macro, .text = macro_text};

ct_value ct_closure(ct_run *run, const Function *function, const Frame *outer) {
    Closure *closure = allocate(run, sizeof *closure);
    if (!closure)
        return failure();
    *closure = (Closure){{&ct_macro_class, closure}, function, outer};
    return make_object(&closure->object);
}

/* ---- Call instructions ---- */

static bool is_repeated(const ct_arguments *arguments, ct_value name) {
    for (size_t i = 0; i < arguments->named; i++)
        if (same_string(arguments->names[i], name))
            return true;
    return false;
}

/* Replaces the last two positional arguments with what `*` and `**` make of them. */
static bool spread(ct_run *run, ct_arguments *arguments) {
    size_t plain = arguments->count - 2;
    ct_items items = ct_items_of(run, arguments->values[plain]);
    ct_entries entries = ct_entries_of(run, arguments->values[plain + 1]);
    size_t count = plain + items.count, named = arguments->named + entries.count;
    ct_value *values = run->failed ? NULL : allocate_array(run, count + named * 2, sizeof *values);
    if (!values)
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = i < plain ? arguments->values[i] : items.values[i - plain];
    ct_value *names = values + count + named;
    for (size_t i = 0; i < arguments->named; i++) {
        values[count + i] = arguments->values[arguments->count + i];
        names[i] = arguments->names[i];
    }
    for (size_t i = arguments->named; i < named && spend(run, arguments->named); i++) {
        const ct_entry *entry = &entries.values[i - arguments->named];
        if (!is_string(entry->key))
            ct_fail_type(run, "the name of an argument", "a string", entry->key);
        else if (is_repeated(arguments, entry->key))
            ct_fail(run, "the argument '%.*s' is given twice", STRING_ARGS(entry->key));
        values[count + i] = entry->value;
        names[i] = entry->key;
    }
    *arguments = (ct_arguments){values, count, names, named};
    return !run->failed;
}

static ct_value call_value(ct_run *run, ct_value callee, const ct_arguments *arguments) {
    if (!ct_is_callable(callee))
        return ct_call(run, callee, arguments); /* for its error */
    return callee.as.object->type->call(run, callee.as.object->self, arguments);
}

static ct_value call_method(ct_run *run, const Link *link, ct_arguments arguments) {
    ct_value receiver = arguments.values[0];
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the verifier saw that there is a receiver
    unsigned kind = (unsigned)ct_method_kind(receiver) - CT_STRING_METHOD;
    const Binding *method = kind < METHOD_KINDS ? link->rows[kind] : NULL;
    bool has_own = is_type(receiver, CT_OBJECT) && receiver.as.object->type->attribute;
    if (method && !has_own && ct_method_applies(run, method, receiver))
        return ct_bind_and_call(run, method, &arguments);
    ct_value callee = ct_member(run, receiver, link->name);
    if (has_flag(callee, CT_UNDEFINED, UNDEFINED_MEMBER) && kind < METHOD_KINDS) {
        Suggestion suggestion = {.wanted = link->name};
        ct_registry_suggest(run->registry, ct_method_kind(receiver), run->options.dialect,
                            &suggestion);
        ct_fail_as(run, CT_ERROR_UNDEFINED, "%s has no method '%.*s'", ct_type_name(receiver),
                   STRING_ARGS(link->name));
        ct_error_suggest(run, &suggestion);
    }
    arguments.values++;
    arguments.count--;
    return call_value(run, callee, &arguments);
}

static ct_value cast(ct_run *run, const Binding *spell, const OperandList *list,
                     const ct_arguments *arguments) {
    unsigned constants = 0;
    for (int32_t i = list->named; i-- > 0;)
        constants = constants << 1 | (list->values[list->count + i] < 0);
    return extension_of(run) ? extension_of(run)->cast(run, spell, arguments, constants)
                             : failure();
}

/* Whether the call gives each parameter its argument by position, and nothing else. */
ALWAYS_INLINE bool fits_exactly(const Closure *macro, const Instruction *call,
                                const OperandList *list) {
    return list->count == parameters_of(macro)->count &&
           !(list->named | macro->function->flags | (call->mode & CALL_SPREAD));
}

ct_value ct_call_value(ct_run *run, const Frame *frame, const Instruction *call) {
    const Program *program = frame->program;
    const OperandList *list = operand_list(program, call->c);
    ct_value callee = operand_of(frame, call->b);
    if (!is_type(callee, CT_OBJECT) || callee.as.object->type != &ct_macro_class ||
        !fits_exactly(callee.as.object->self, call, list))
        return ct_call_instruction(run, frame, call);
    const Closure *macro = callee.as.object->self;
    const Frame *outer = macro->outer;
    Checkpoint checkpoint = checkpoint_open(run);
    Frame *inner = blank_frame(run, macro->function, outer->context, outer->ancestor, outer);
    if (inner) {
        size_t count = (size_t)list->count;
        for (size_t i = 0; i < count; i++)
            inner->registers[i] = as_given(operand_of(frame, list->values[i]));
        clear_registers(inner, count);
    }
    run->place = place_of(program, call);
    return run_macro(run, inner, checkpoint);
}

ct_value ct_call_instruction(ct_run *run, const Frame *frame, const Instruction *call) {
    const Program *program = frame->program;
    const OperandList *list = operand_list(program, call->c);
    size_t count = (size_t)list->count, named = (size_t)list->named, total = count + named * 2;
    ct_value few[FEW_ARGUMENTS],
        *values = total <= FEW_ARGUMENTS ? few : allocate_array(run, total, sizeof *values);
    if (!values)
        return failure();
    for (size_t i = 0; i < total; i++)
        values[i] = operand_of(frame, list->values[i]);
    ct_arguments arguments = {values, count, values + count + named, named};
    run->place = place_of(program, call);
    if ((call->mode & CALL_SPREAD) && !spread(run, &arguments))
        return failure();
    if (call->opcode == OP_CALL)
        return call_value(run, operand_of(frame, call->b), &arguments);
    const Link *link = &program->links[call->b];
    if (call->opcode == OP_SPELL)
        return cast(run, link->rows[0], list, &arguments);
    if (call->opcode == OP_METHOD)
        return call_method(run, link, arguments);
    const Binding *row = link->rows[0];
    if (!row)
        row =
            ct_require(run, program->link_records[call->b].kind == LINK_TEST ? CT_TEST : CT_FILTER,
                       link->name);
    return row ? ct_bind_and_call(run, row, &arguments) : failure();
}
