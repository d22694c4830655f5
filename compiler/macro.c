/* Macros, and the bodies of call blocks, which are macros without a name. */
#include "compiler/compiler.h"

static const char special_names[][8] = {"caller", "kwargs", "varargs"};

static unsigned special_flag(ct_value name) {
    for (unsigned i = 0; i < COUNT_OF(special_names); i++)
        if (string_is(name, special_names[i]))
            return 1U << i;
    return 0;
}

/* Adds to `*used` the special names that are read before anything else takes them. */
static void find_special(const Node *nodes, bool is_target, unsigned *open, unsigned *used) {
    for (const Node *node = nodes; node; node = node->next) {
        bool defines = node->kind == NODE_MACRO || node->kind == NODE_CALL_BLOCK;
        if (!(node->holds & HOLDS_MACRO_NAME) && !(is_target && node->kind == NODE_KEYWORD))
            continue;
        if (is_target && (node->kind == NODE_NAME || node->kind == NODE_KEYWORD))
            *open &= ~special_flag(node->value);
        else if (node->kind == NODE_NAME)
            *used |= *open & special_flag(node->value);
        bool assigns = defines || node->kind == NODE_SET || node->kind == NODE_SET_BLOCK ||
                       node->kind == NODE_CLAUSE || (is_target && node->kind == NODE_TUPLE);
        if (node->kind == NODE_CALL_BLOCK)
            find_special(node->call, false, open, used);
        for (int i = 0; i < MOST_CHILDREN; i++)
            if (i < 2 || !defines)
                find_special(node->children[i], assigns && i == 0, open, used);
    }
}

static void declare_parameters(Compiler *compiler, const Node *node) {
    Function *function = &compiler->unit->function;
    unsigned open = TAKES_CALLER | TAKES_KWARGS | TAKES_VARARGS, used = 0;
    find_special(node->body, false, &open, &used);
    size_t start = compiler->pending.count;
    uint32_t count = 0;
    for (const Node *parameter = node->parameters; parameter;
         parameter = parameter->next, count++) {
        const Symbol *symbol = ct_scope_parameter(compiler, parameter->value);
        unsigned special = special_flag(parameter->value) & used;
        if (symbol && symbol->slot != (int32_t)count)
            COMPILE_ERROR(compiler, parameter, "there are two parameters named '%.*s'",
                          STRING_ARGS(parameter->value));
        else if (!parameter->operand && function->required++ != count)
            COMPILE_ERROR(compiler, parameter,
                          "a parameter without a default cannot follow one that has a default");
        else if (!parameter->operand && special == TAKES_CALLER)
            COMPILE_ERROR(compiler, parameter,
                          "the parameter 'caller' must be left out, or be given a default");
        used = (used & ~special) | (special == TAKES_CALLER ? NAMES_CALLER : 0);
        ct_push_operand(compiler, ct_constant(compiler, parameter->value));
    }
    function->parameters = (uint32_t)ct_finish_list(compiler, start, 0);
    function->flags = (uint16_t)used;
    for (unsigned i = 0; i < COUNT_OF(special_names); i++)
        if (used & 1U << i)
            ct_scope_parameter(compiler,
                               make_string(special_names[i], strlen(special_names[i]), 0));
}

static void compile_defaults(Compiler *compiler, const Node *parameters) {
    int32_t slot = 0;
    for (const Node *parameter = parameters; parameter; parameter = parameter->next, slot++) {
        if (!parameter->operand)
            continue;
        int32_t given = ct_new_label(compiler);
        EMIT(IF_GIVEN, 0, slot, 0, 0, given);
        ct_compile_into(compiler, parameter->operand, slot);
        ct_place_label(compiler, given);
    }
}

static void compile_closure(Compiler *compiler, const Node *node, int32_t name, int32_t target) {
    Unit *outer = compiler->unit;
    if (!ct_begin_unit(compiler, FUNCTION_MACRO, name))
        return;
    Scope scope;
    ct_scope_open(compiler, &scope, node);
    compiler->setting.is_captured = true;
    declare_parameters(compiler, node);
    ct_scope_scan(compiler, node->parameters);
    ct_scope_scan(compiler, node->body);
    ct_scope_enter(compiler);
    compile_defaults(compiler, node->parameters);
    ct_compile_statements(compiler, node->body);
    ct_scope_close(compiler);
    int32_t function = ct_end_unit(compiler, outer, EMPTY_TEXT);
    compiler->place = node->place;
    EMIT(CLOSURE, 0, target, function);
}

void ct_compile_macro(Compiler *compiler, const Node *node) {
    compile_closure(compiler, node, ct_constant(compiler, node->value),
                    ct_slot_of(compiler, node->value));
    ct_note_set(compiler, node->value, false);
}

void ct_compile_call_block(Compiler *compiler, const Node *node) {
    const Node *call = node->call;
    if (call->kind != NODE_CALL) {
        COMPILE_ERROR(compiler, call, "expected a call, such as 'name()'");
        return;
    }
    int32_t caller = ct_new_registers(compiler, 1);
    compile_closure(compiler, node, EMPTY_TEXT, caller);
    ct_compile_call(compiler, call, (CallSite){caller, NO_OPERAND, caller});
    EMIT(CONVERT, CONVERT_REQUIRE_STRING, caller, caller);
    EMIT(PRINT, 0, EMPTY_TEXT, caller);
}
