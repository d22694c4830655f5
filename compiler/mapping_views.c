/* `keys()`, `values()` and `items()` each make a list. Where the mapping itself gives the same
 * answer, as in `name in table.keys()`, it is used instead, so that a loop of these stays linear.
 */
#include "compiler/compiler.h"

static bool is_view_call(const Node *node, ViewUse use) {
    if (node->kind != NODE_CALL || node->arguments || node->callee->kind != NODE_MEMBER)
        return false;
    ct_value method = node->callee->value;
    return string_is(method, "keys") ||
           (use == USES_SIZE && (string_is(method, "values") || string_is(method, "items")));
}

int32_t ct_compile_view(Compiler *compiler, const Node *node, ViewUse use) {
    if (!is_view_call(node, use) || !ct_may_inline(compiler, CT_MAP_METHOD, node->callee->value) ||
        !ct_may_inline(compiler, CT_TEST, LITERAL("mapping")))
        return ct_compile_value(compiler, node);
    Place outer = compiler->place;
    int32_t result = ct_new_registers(compiler, 2), is_mapping = result + 1;
    int32_t done = ct_new_label(compiler);
    EMIT(MOVE, 0, result, ct_compile_owner(compiler, node->callee->subject));
    compiler->place = node->place;
    size_t start = compiler->pending.count;
    ct_push_operand(compiler, result);
    int32_t operands = ct_finish_list(compiler, start, 0);
    EMIT(IF_TYPE, true, result, 1 << CT_MAP, 0, done);
    EMIT(FILTER, 0, is_mapping, ct_link(compiler, LINK_TEST, LITERAL("mapping"), 0), operands);
    EMIT(IF, true, is_mapping, 0, 0, done);
    EMIT(METHOD, 0, result, ct_link(compiler, LINK_METHOD, node->callee->value, 0), operands);
    ct_place_label(compiler, done);
    compiler->place = outer;
    return result;
}

int32_t ct_compile_filtered(Compiler *compiler, const Node *filter) {
    const Node *subject = filter->subject;
    if (filter->kind != NODE_FILTER || !is_view_call(subject, USES_SIZE))
        return ct_compile_value(compiler, subject);
    bool counts = string_is(filter->value, "length") || string_is(filter->value, "count");
    bool picks = string_is(filter->value, "first") || string_is(filter->value, "last");
    if ((!counts && !picks) || !ct_may_inline(compiler, CT_FILTER, filter->value))
        return ct_compile_value(compiler, subject);
    return ct_compile_view(compiler, subject, counts ? USES_SIZE : USES_KEYS);
}

int32_t ct_compile_compared(Compiler *compiler, const Node *relation) {
    return is_membership(relation->variant)
               ? ct_compile_view(compiler, relation->operand, USES_KEYS)
               : ct_compile_value(compiler, relation->operand);
}
