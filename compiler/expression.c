/* Expressions, for their values. */
#include "compiler/compiler.h"

int32_t ct_compile_list(Compiler *compiler, const Node *nodes) {
    size_t start = compiler->pending.count;
    for (const Node *node = nodes; node; node = node->next)
        ct_push_operand(compiler, ct_compile_value(compiler, node));
    return ct_finish_list(compiler, start, 0);
}

static bool is_super(const Compiler *compiler, ct_value name) {
    return compiler->setting.block && string_is(name, "super");
}

bool ct_is_context_name(Compiler *compiler, const Node *node) {
    return node->kind == NODE_NAME && !ct_find_variable(compiler, node->value) &&
           !string_is(node->value, "self") && !is_super(compiler, node->value);
}

static void compile_name(Compiler *compiler, const Node *node, int32_t target) {
    const Symbol *symbol = ct_find_variable(compiler, node->value);
    if (symbol && symbol->scope->unit == compiler->unit)
        EMIT(MOVE, 0, target, symbol->slot);
    else if (symbol)
        ct_read_variable(compiler, symbol, target);
    else if (string_is(node->value, "self"))
        EMIT(SELF, 0, target);
    else if (is_super(compiler, node->value))
        EMIT(SUPER, 0, target, compiler->setting.block);
    else
        EMIT(NAME, 0, target, ct_link(compiler, LINK_NAME, node->value, 0));
}

/* FIELD_COUNT unless the node reads a field of the innermost loop. */
static LoopField loop_field_of(Compiler *compiler, const Node *node) {
    const Node *subject = node->subject;
    const LoopSite *loop = compiler->unit->loop;
    if (!compiler->optimizes || node->kind != NODE_MEMBER || subject->kind != NODE_NAME ||
        !subject->holds || !loop || !loop->symbol ||
        ct_find_variable(compiler, subject->value) != loop->symbol)
        return FIELD_COUNT;
    return ct_loop_field_named(node->value);
}

bool ct_is_plain_member(Compiler *compiler, const Node *node, ct_value *name) {
    if (node->kind == NODE_ITEM && node->key->kind == NODE_CONSTANT)
        *name = node->key->value;
    else if (node->kind == NODE_MEMBER && loop_field_of(compiler, node) == FIELD_COUNT &&
             !ct_is_node_variable(compiler, node))
        *name = node->value;
    else
        return false;
    return compiler->optimizes && is_string(*name) &&
           !ct_registry_find(compiler->run->registry, CT_MAP_METHOD, *name,
                             compiler->options->dialect);
}

static void compile_part(Compiler *compiler, const Node *node, int32_t target) {
    LoopField field = loop_field_of(compiler, node);
    if (field != FIELD_COUNT) {
        EMIT(LOOP_FIELD, field, target);
        return;
    }
    if (ct_is_node_variable(compiler, node)) {
        ct_compile_node_variable(compiler, node, target);
        return;
    }
    int32_t subject = ct_compile_owner(compiler, node->subject);
    ct_value name;
    if (ct_is_plain_member(compiler, node, &name))
        EMIT(MEMBER, node->kind == NODE_ITEM, target, subject, ct_constant(compiler, name));
    else if (node->kind == NODE_MEMBER)
        EMIT(ATTRIBUTE, 0, target, subject, ct_constant(compiler, node->value));
    else if (node->kind == NODE_ITEM)
        EMIT(ITEM, 0, target, subject, ct_compile_value(compiler, node->key));
    else
        EMIT(SLICE, 0, target, subject, ct_compile_list(compiler, node->bounds));
}

/* With a literal string in it, a sum is of strings or fails. No operand can then change an earlier
 * one, so all may be evaluated before any are added. */
bool ct_is_string_sum(const Node *node) {
    for (const Node *operand = node->items; node->kind == NODE_SUM && operand;
         operand = operand->next)
        if (operand->kind == NODE_CONSTANT && is_string(operand->value))
            return true;
    return false;
}

static void compile_sum(Compiler *compiler, const Node *node, int32_t target) {
    if (compiler->optimizes && ct_is_string_sum(node)) {
        EMIT(SUM, 0, target, ct_compile_list(compiler, node->items));
        return;
    }
    int32_t partial = ct_new_registers(compiler, 1), sum = ct_compile_value(compiler, node->items);
    for (const Node *operand = node->items->next; operand; operand = operand->next) {
        EMIT(OPERATE, OPERATOR_ADD, operand->next ? partial : target, sum,
             ct_compile_value(compiler, operand));
        sum = partial;
        ct_free_registers(compiler, partial + 1);
    }
}

/* `and` and `or` give the operand that decides them. */
static void compile_logic(Compiler *compiler, const Node *node, int32_t target) {
    int32_t result = ct_new_registers(compiler, 1), end = ct_new_label(compiler);
    for (const Node *operand = node->items; operand; operand = operand->next) {
        ct_compile_into(compiler, operand, result);
        if (operand->next)
            EMIT(IF, node->kind == NODE_OR, result, 0, 0, end);
    }
    ct_place_label(compiler, end);
    EMIT(MOVE, 0, target, result);
}

static void compile_comparison(Compiler *compiler, const Node *node, int32_t target) {
    const Node *relation = node->relations;
    int32_t left = ct_compile_value(compiler, node->left);
    if (!relation->next) {
        EMIT(COMPARE, relation->variant, target, left,
             ct_compile_value(compiler, relation->operand));
        return;
    }
    int32_t result = ct_new_registers(compiler, 1), end = ct_new_label(compiler);
    for (; relation; relation = relation->next) {
        int32_t right = ct_compile_value(compiler, relation->operand);
        compiler->place = relation->place;
        EMIT(COMPARE, relation->variant, result, left, right);
        if (relation->next)
            EMIT(IF, false, result, 0, 0, end);
        left = right;
    }
    ct_place_label(compiler, end);
    EMIT(MOVE, 0, target, result);
}

static void compile_choice(Compiler *compiler, const Node *node, int32_t target) {
    int32_t otherwise = ct_new_label(compiler), end = ct_new_label(compiler);
    bool was_conditional = compiler->setting.is_conditional;
    compiler->setting.is_conditional = true;
    ct_compile_jump(compiler, node->condition, false, otherwise);
    ct_compile_into(compiler, node->if_true, target);
    EMIT(JUMP, 0, 0, 0, 0, end);
    ct_place_label(compiler, otherwise);
    if (node->otherwise)
        ct_compile_into(compiler, node->otherwise, target);
    else
        EMIT(MOVE, 0, target, ct_constant(compiler, ct_undefined()));
    ct_place_label(compiler, end);
    compiler->setting.is_conditional = was_conditional;
}

static void compile_node(Compiler *compiler, const Node *node, int32_t target) {
    const Node *first = node->operand;
    switch (node->kind) {
    case NODE_CONSTANT:
        EMIT(MOVE, 0, target, ct_constant(compiler, node->value));
        break;
    case NODE_NAME:
        compile_name(compiler, node, target);
        break;
    case NODE_LIST:
    case NODE_TUPLE:
        EMIT(LIST, node->kind == NODE_TUPLE, target, ct_compile_list(compiler, first));
        break;
    case NODE_MAP:
        EMIT(MAP, 0, target, ct_compile_list(compiler, first));
        break;
    case NODE_MEMBER:
    case NODE_ITEM:
    case NODE_SLICE:
        compile_part(compiler, node, target);
        break;
    case NODE_SIGN:
        EMIT(SIGN, node->variant, target, ct_compile_value(compiler, first));
        break;
    case NODE_NOT:
        EMIT(NOT, 0, target, ct_compile_value(compiler, first));
        break;
    case NODE_OPERATOR: {
        int32_t left = ct_compile_value(compiler, first);
        EMIT(OPERATE, node->variant, target, left, ct_compile_value(compiler, node->right));
        break;
    }
    case NODE_SUM:
        compile_sum(compiler, node, target);
        break;
    case NODE_CONCATENATE:
        EMIT(CONCATENATE, compiler->setting.escaping == ESCAPING_ON, target,
             ct_compile_list(compiler, first));
        break;
    case NODE_AND:
    case NODE_OR:
        compile_logic(compiler, node, target);
        break;
    case NODE_COMPARE:
        compile_comparison(compiler, node, target);
        break;
    case NODE_CHOICE:
        compile_choice(compiler, node, target);
        break;
    case NODE_CAPTURE:
        EMIT(MOVE, 0, target, ct_compile_text(compiler, node->body));
        break;
    case NODE_COLLECT:
        ct_compile_collection(compiler, node, target);
        break;
    case NODE_ERROR: /* the code is only being checked */
        break;
    default:
        ct_compile_call(compiler, node, (CallSite){target, NO_OPERAND, NO_OPERAND});
    }
}

void ct_compile_into(Compiler *compiler, const Node *node, int32_t target) {
    int32_t first_free = compiler->unit->free_register;
    Place outer = compiler->place;
    compiler->place = node->place;
    compile_node(compiler, node, target);
    compiler->place = outer;
    ct_free_registers(compiler, first_free);
}

int32_t ct_compile_value(Compiler *compiler, const Node *node) {
    if (node->kind == NODE_CONSTANT)
        return ct_constant(compiler, node->value);
    const Symbol *symbol = node->kind == NODE_NAME ? ct_find_variable(compiler, node->value) : NULL;
    if (symbol)
        return ct_read_variable(compiler, symbol, -1);
    int32_t target = ct_new_registers(compiler, 1);
    ct_compile_into(compiler, node, target);
    return target;
}
