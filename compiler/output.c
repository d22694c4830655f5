/* Expressions, for printing. Where it can, a value goes straight to the output. */
#include "compiler/compiler.h"

void ct_emit_print(Compiler *compiler, int32_t text, int32_t value) {
    if (compiler->setting.escaping != ESCAPING_OFF) {
        int32_t escaped = ct_new_registers(compiler, 1);
        EMIT(CONVERT,
             compiler->setting.escaping == ESCAPING_ON ? CONVERT_ESCAPE : CONVERT_ESCAPE_IF_ON,
             escaped, value);
        value = escaped;
    }
    EMIT(PRINT, 0, text, value);
}

static void print_operand(Compiler *compiler, const Node *node) {
    if (!compiler->optimizes)
        ct_flush_text(compiler);
    /* Nothing that an expression does can tell that the text before it comes late. */
    int32_t text = ct_take_text(compiler);
    ct_emit_print(compiler, text, ct_compile_value(compiler, node));
}

static void print_choice(Compiler *compiler, const Node *node) {
    int32_t otherwise = ct_new_label(compiler), end = ct_new_label(compiler);
    bool was_conditional = compiler->setting.is_conditional;
    compiler->setting.is_conditional = true;
    ct_compile_jump(compiler, node->condition, false, otherwise);
    ct_compile_print(compiler, node->if_true);
    EMIT(JUMP, 0, 0, 0, 0, end);
    ct_place_label(compiler, otherwise);
    if (node->otherwise)
        ct_compile_print(compiler, node->otherwise);
    ct_place_label(compiler, end);
    compiler->setting.is_conditional = was_conditional;
}

/* A later call could change a list that an earlier operand holds, before `~` has printed it. */
static bool may_print_in_turn(const Compiler *compiler, const Node *chain) {
    const Node *operand = chain->items;
    while (operand && operand->kind == NODE_CONSTANT)
        operand = operand->next;
    bool is_called_later = false;
    for (operand = operand ? operand->next : NULL; operand; operand = operand->next)
        is_called_later |= (operand->holds & HOLDS_CALL) != 0;
    return !is_called_later || compiler->options->dialect == CT_DIALECT_CHAT;
}

static bool print_directly(Compiler *compiler, const Node *node) {
    ct_value name;
    if (node->kind == NODE_CONSTANT) {
        ct_emit_text(compiler, ct_to_string(compiler->run, node->value), true);
    } else if (node->kind == NODE_CONCATENATE && may_print_in_turn(compiler, node)) {
        for (const Node *operand = node->items; operand; operand = operand->next)
            ct_compile_print(compiler, operand);
    } else if (node->kind == NODE_CHOICE) {
        print_choice(compiler, node);
    } else if (node->kind == NODE_CALL || node->kind == NODE_FILTER) {
        ct_compile_call(compiler, node, (CallSite){NO_OPERAND, NO_OPERAND, NO_OPERAND});
    } else if (ct_is_string_sum(node)) {
        int32_t text = ct_take_text(compiler);
        EMIT(PRINT_SUM, 0, text, ct_compile_list(compiler, node->items));
    } else if (ct_is_context_name(compiler, node)) {
        int32_t text = ct_take_text(compiler);
        EMIT(PRINT_NAME, 0, text, ct_link(compiler, LINK_NAME, node->value, 0));
    } else if (ct_is_plain_member(compiler, node, &name)) {
        int32_t text = ct_take_text(compiler), subject = ct_compile_owner(compiler, node->subject);
        EMIT(PRINT_MEMBER, node->kind == NODE_ITEM, text, subject, ct_constant(compiler, name));
    } else {
        return false;
    }
    return true;
}

void ct_compile_print(Compiler *compiler, const Node *node) {
    int32_t first_free = compiler->unit->free_register;
    compiler->place = node->place;
    if (!compiler->optimizes || compiler->setting.escaping != ESCAPING_OFF ||
        !print_directly(compiler, node))
        print_operand(compiler, node);
    ct_free_registers(compiler, first_free);
}
