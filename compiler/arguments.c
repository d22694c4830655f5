/* Calls, filters and tests. */
#include "compiler/compiler.h"

static const Node *find_spread(const Node *arguments, int stars) {
    while (arguments && (arguments->kind != NODE_SPREAD || arguments->variant != stars))
        arguments = arguments->next;
    return arguments;
}

/* What `*` or `**` spreads; an empty list or mapping where the call has only the other one. */
static int32_t compile_spread(Compiler *compiler, const Node *arguments, int stars) {
    const Node *spread = find_spread(arguments, stars);
    if (spread)
        return ct_compile_value(compiler, spread->operand);
    int32_t empty = ct_new_registers(compiler, 1);
    ct_emit(compiler, stars == 1 ? OP_LIST : OP_MAP, 0, empty, EMPTY_LIST, 0, 0);
    return empty;
}

static size_t push_names(Compiler *compiler, const Node *arguments) {
    size_t count = 0;
    uint32_t list = ++compiler->lists_seen;
    for (const Node *argument = arguments; argument; argument = argument->next) {
        if (argument->kind != NODE_KEYWORD)
            continue;
        Atom *atom = ct_atom(compiler, argument->value);
        if (atom->seen == list)
            COMPILE_ERROR(compiler, argument, "the argument '%.*s' is given twice",
                          STRING_ARGS(argument->value));
        atom->seen = list;
        ct_push_operand(compiler, ct_constant(compiler, argument->value));
        count++;
    }
    return count;
}

static int32_t compile_arguments(Compiler *compiler, const Node *arguments, int32_t subject,
                                 int32_t caller, bool spreads) {
    size_t start = compiler->pending.count;
    if (subject != NO_OPERAND)
        ct_push_operand(compiler, subject);
    for (const Node *argument = arguments; argument; argument = argument->next)
        if (argument->kind != NODE_KEYWORD && argument->kind != NODE_SPREAD)
            ct_push_operand(compiler, ct_compile_value(compiler, argument));
    for (int stars = 1; spreads && stars <= 2; stars++)
        ct_push_operand(compiler, compile_spread(compiler, arguments, stars));
    for (const Node *argument = arguments; argument; argument = argument->next)
        if (argument->kind == NODE_KEYWORD)
            ct_push_operand(compiler, ct_compile_value(compiler, argument->operand));
    if (caller != NO_OPERAND)
        ct_push_operand(compiler, caller);
    size_t named = push_names(compiler, arguments);
    if (caller != NO_OPERAND)
        ct_push_operand(compiler, ct_constant(compiler, LITERAL("caller")));
    return ct_finish_list(compiler, start, named + (caller != NO_OPERAND));
}

static int32_t link_filter(Compiler *compiler, const Node *node) {
    ct_run *run = compiler->run;
    ct_intrinsic_kind kind = node->kind == NODE_TEST ? CT_TEST : CT_FILTER;
    int32_t link = ct_link(compiler, kind == CT_TEST ? LINK_TEST : LINK_FILTER, node->value, 0);
    if (!run->failed && !compiler->links.items[link].flags && !compiler->setting.is_conditional &&
        is_undefined(compiler->diagnostics)) {
        ct_fail_unknown(run, CT_ERROR_SYNTAX, kind, node->value, compiler->options->dialect);
        ct_error_place(run, compiler->name, compiler->source, node->place);
    }
    return link;
}

/* In a block's chain of filters, the innermost has no subject of its own. */
static int32_t compile_subject(Compiler *compiler, const Node *filter, int32_t body) {
    const Node *subject = filter->subject;
    if (!subject || body == NO_OPERAND)
        return subject ? ct_compile_value(compiler, subject) : body;
    int32_t target = ct_new_registers(compiler, 1);
    ct_compile_call(compiler, subject, (CallSite){target, body, NO_OPERAND});
    return target;
}

void ct_compile_call(Compiler *compiler, const Node *node, CallSite site) {
    const Node *first = node->subject, *arguments = node->arguments;
    int32_t first_free = compiler->unit->free_register, subject = NO_OPERAND, callee;
    Opcode opcode = OP_FILTER;
    if (node->kind == NODE_CALL)
        opcode = first->kind == NODE_MEMBER ? OP_METHOD : OP_CALL;
    if (node->kind == NODE_BUILTIN) {
        callee = ct_link(compiler, LINK_BUILTIN, node->value, 0);
    } else if (opcode == OP_FILTER) {
        subject = compile_subject(compiler, node, site.subject);
        callee = link_filter(compiler, node);
    } else if (opcode == OP_METHOD) {
        subject = ct_compile_owner(compiler, first->subject);
        callee = ct_link(compiler, LINK_METHOD, first->value, 0);
    } else {
        callee = ct_compile_value(compiler, first);
    }
    bool spreads = find_spread(arguments, 1) || find_spread(arguments, 2),
         prints = site.target == NO_OPERAND;
    int32_t list = compile_arguments(compiler, arguments, subject, site.caller, spreads);
    compiler->place = node->place;
    ct_emit(compiler, opcode, (prints ? CALL_PRINT : 0) | (spreads ? CALL_SPREAD : 0),
            prints ? ct_new_registers(compiler, 1) : site.target, callee, list, 0);
    ct_free_registers(compiler, first_free);
}
