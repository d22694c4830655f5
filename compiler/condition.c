/* Expressions, for their truth. The commonest tests become one instruction that also jumps. */
#include "compiler/compiler.h"

/* The types that pass a test which asks for nothing else, as bits; 0 for any other test. */
static int32_t types_passing(ct_value test) {
    if (string_is(test, "defined"))
        return ~(1 << CT_UNDEFINED);
    if (string_is(test, "undefined"))
        return 1 << CT_UNDEFINED;
    if (string_is(test, "none"))
        return 1 << CT_NONE;
    return string_is(test, "string") ? 1 << CT_STRING : 0;
}

static bool jump_on_type(Compiler *compiler, const Node *test, bool wanted, int32_t label) {
    int32_t types = test->arguments ? 0 : types_passing(test->value);
    if (!types || !ct_may_inline(compiler, CT_TEST, test->value))
        return false;
    EMIT(IF_TYPE, wanted, ct_compile_value(compiler, test->subject), types, 0, label);
    return true;
}

static void jump_on_equality(Compiler *compiler, const Node *left, const Node *right, int mode,
                             int32_t label) {
    ct_value name;
    if (right->kind == NODE_CONSTANT && is_string(right->value) &&
        ct_is_plain_member(compiler, left, &name)) {
        int32_t subject = ct_compile_owner(compiler, left->subject),
                key = ct_constant(compiler, name);
        compiler->place = left->place;
        EMIT(IF_MEMBER_IS, mode | (left->kind == NODE_ITEM) << 1, subject, key,
             ct_constant(compiler, right->value), label);
        return;
    }
    int32_t first = ct_compile_value(compiler, left);
    EMIT(IF_EQUAL, mode, first, ct_compile_value(compiler, right), 0, label);
}

static bool is_literal_list(const Node *node) {
    return (node->kind == NODE_LIST || node->kind == NODE_TUPLE) && are_literals(node->items);
}

static void jump_on_relation(Compiler *compiler, const Node *left, const Node *relation,
                             bool wanted, int32_t label) {
    Comparison comparison = relation->variant;
    const Node *right = relation->operand;
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_NOT_EQUAL) {
        int mode = comparison == COMPARE_EQUAL ? wanted : (!wanted) | ASKS_NOT_EQUAL;
        jump_on_equality(compiler, left, right, mode, label);
        return;
    }
    int32_t first = ct_compile_value(compiler, left);
    if (is_membership(comparison) && is_literal_list(right))
        EMIT(IF_AMONG, wanted == (comparison == COMPARE_IN), first,
             ct_compile_list(compiler, right->items), 0, label);
    else
        EMIT(IF_COMPARE, wanted, first, ct_compile_value(compiler, right), (int32_t)comparison,
             label);
}

static void jump_on_logic(Compiler *compiler, const Node *node, bool wanted, int32_t label) {
    bool decisive = node->kind == NODE_OR;
    int32_t decided = decisive == wanted ? label : ct_new_label(compiler);
    for (const Node *operand = node->items; operand; operand = operand->next)
        ct_compile_jump(compiler, operand, operand->next ? decisive : wanted,
                        operand->next ? decided : label);
    if (decisive != wanted)
        ct_place_label(compiler, decided);
}

static bool jump_directly(Compiler *compiler, const Node *node, bool wanted, int32_t label) {
    if (node->kind == NODE_NOT)
        ct_compile_jump(compiler, node->operand, !wanted, label);
    else if (node->kind == NODE_AND || node->kind == NODE_OR)
        jump_on_logic(compiler, node, wanted, label);
    else if (node->kind == NODE_COMPARE && !node->relations->next)
        jump_on_relation(compiler, node->left, node->relations, wanted, label);
    else
        return node->kind == NODE_TEST && jump_on_type(compiler, node, wanted, label);
    return true;
}

void ct_compile_jump(Compiler *compiler, const Node *node, bool wanted, int32_t label) {
    int32_t first_free = compiler->unit->free_register;
    Place outer = compiler->place;
    compiler->place = node->place;
    if (!compiler->optimizes || !jump_directly(compiler, node, wanted, label))
        EMIT(IF, wanted, ct_compile_value(compiler, node), 0, 0, label);
    compiler->place = outer;
    ct_free_registers(compiler, first_free);
}
