/* Statements: output, conditions, assignments, and the blocks that have a scope of their own. */
#include "compiler/compiler.h"

static void compile_output(Compiler *compiler, const Node *node) {
    Extended extended = compiler->setting.is_captured ? EXTENDED_NO : compiler->extended;
    if (extended == EXTENDED_YES)
        return;
    int32_t skip = extended ? ct_new_label(compiler) : 0;
    if (extended)
        EMIT(IF_EXTENDED, 0, 0, 0, 0, skip);
    if (node->kind == NODE_TEXT)
        ct_emit_text(compiler, node->value, false);
    else if (node->kind == NODE_MESSAGES)
        ct_compile_call(compiler, node->operand, (CallSite){NO_OPERAND, NO_OPERAND, NO_OPERAND});
    else if (node->kind != NODE_PRINT)
        ct_compile_agent_statement(compiler, node);
    for (const Node *value = node->kind == NODE_PRINT ? node->items : NULL; value;
         value = value->next)
        if (!ct_compile_node_list(compiler, value))
            ct_compile_print(compiler, value);
    if (extended)
        ct_place_label(compiler, skip);
}

static void compile_if(Compiler *compiler, const Node *node) {
    int32_t end = ct_new_label(compiler);
    bool was_conditional = compiler->setting.is_conditional;
    LoopSite *loop = node->variant && compiler->unit->loop ? compiler->unit->loop : &(LoopSite){0};
    bool forbade_break = loop->forbids_break;
    loop->forbids_break = true;
    compiler->setting.is_conditional = true;
    for (const Node *branch = node->branches; branch; branch = branch->next) {
        int32_t next = branch->next ? ct_new_label(compiler) : end;
        size_t set = compiler->set.count;
        if (branch->condition)
            ct_compile_jump(compiler, branch->condition, false, next);
        ct_compile_statements(compiler, branch->body);
        ct_forget_set(compiler, set);
        if (branch->next) {
            EMIT(JUMP, 0, 0, 0, 0, end);
            ct_place_label(compiler, next);
        }
    }
    ct_place_label(compiler, end);
    compiler->setting.is_conditional = was_conditional;
    loop->forbids_break = forbade_break;
}

void ct_compile_assignment(Compiler *compiler, const Node *target, int32_t value) {
    compiler->place = target->place;
    if (target->kind == NODE_NAME) {
        if (ct_slot_of(compiler, target->value) != value)
            EMIT(MOVE, 0, ct_slot_of(compiler, target->value), value);
        ct_note_set(compiler, target->value, false);
    } else if (target->kind == NODE_MEMBER) {
        int32_t owner = ct_compile_value(compiler, target->subject);
        EMIT(STORE, 0, owner, ct_constant(compiler, target->value), value);
    } else if (target->kind == NODE_TUPLE) {
        int32_t count = 0;
        for (const Node *item = target->items; item; item = item->next)
            count++;
        int32_t first = ct_new_registers(compiler, count ? count : 1);
        EMIT(UNPACK, 0, first, value, count);
        for (const Node *item = target->items; item; item = item->next)
            ct_compile_assignment(compiler, item, first++);
    }
}

static void compile_set(Compiler *compiler, const Node *node) {
    const Node *target = node->target;
    if (target->kind != NODE_NAME) {
        ct_compile_assignment(compiler, target, ct_compile_value(compiler, node->assigned));
        return;
    }
    ct_compile_into(compiler, node->assigned, ct_slot_of(compiler, target->value));
    ct_note_set(compiler, target->value, false);
}

bool ct_begin_capture(Compiler *compiler, int32_t target) {
    LoopSite *loop = compiler->unit->loop;
    bool is_outermost = loop && loop->capture < 0;
    if (is_outermost)
        loop->capture = target;
    EMIT(POSITION, 0, target);
    return is_outermost;
}

void ct_end_capture(Compiler *compiler, int32_t target, bool is_outermost) {
    EMIT(CAPTURE, 0, target, target);
    if (is_outermost)
        compiler->unit->loop->capture = -1;
}

/* Compiles a body in its own scope, and leaves its text, filtered, in `result`. */
static void compile_capture(Compiler *compiler, const Node *node, const Node *body,
                            const Node *filter, int32_t result) {
    Scope scope;
    ct_scope_open(compiler, &scope, node);
    compiler->setting.is_captured |= node->kind == NODE_SET_BLOCK;
    ct_scope_scan(compiler, body);
    ct_scope_scan(compiler, filter);
    ct_scope_enter(compiler);
    bool is_outermost = ct_begin_capture(compiler, result);
    ct_compile_statements(compiler, body);
    compiler->place = node->place;
    ct_end_capture(compiler, result, is_outermost);
    if (filter && compiler->setting.escaping != ESCAPING_OFF)
        EMIT(CONVERT, compiler->setting.escaping == ESCAPING_ON ? CONVERT_SAFE : CONVERT_SAFE_IF_ON,
             result, result);
    if (filter)
        ct_compile_call(compiler, filter, (CallSite){result, result, NO_OPERAND});
    ct_scope_close(compiler);
}

static void compile_set_block(Compiler *compiler, const Node *node) {
    int32_t result = ct_new_registers(compiler, 1);
    compile_capture(compiler, node, node->body, node->filter, result);
    EMIT(CONVERT, CONVERT_SAFE_IF_ON, result, result);
    ct_compile_assignment(compiler, node->target, result);
}

static void compile_filter_block(Compiler *compiler, const Node *node) {
    int32_t result = ct_new_registers(compiler, 1);
    compile_capture(compiler, node, node->body, node->filter, result);
    EMIT(CONVERT, CONVERT_REQUIRE_STRING, result, result);
    EMIT(PRINT, 0, EMPTY_TEXT, result);
}

static void compile_with(Compiler *compiler, const Node *node) {
    /* The values see only the variables outside. */
    size_t start = compiler->pending.count, at = start;
    for (const Node *binding = node->bindings; binding; binding = binding->next)
        ct_push_operand(compiler, ct_compile_value(compiler, binding->assigned));
    Scope scope;
    ct_scope_open(compiler, &scope, node);
    compiler->setting.is_in_loop = false;
    for (const Node *binding = node->bindings; binding; binding = binding->next)
        ct_scope_target(compiler, binding->target);
    compiler->setting.is_in_loop = scope.setting.is_in_loop;
    ct_scope_scan(compiler, node->body);
    ct_scope_enter(compiler);
    for (const Node *binding = node->bindings; binding && !compiler->run->failed;
         binding = binding->next)
        ct_compile_assignment(compiler, binding->target, compiler->pending.items[at++]);
    compiler->pending.count = start;
    ct_compile_statements(compiler, node->body);
    ct_scope_close(compiler);
}

static void compile_autoescape(Compiler *compiler, const Node *node) {
    const Node *setting = node->setting;
    Escaping outer = compiler->setting.escaping;
    int32_t saved = ct_new_registers(compiler, 1);
    EMIT(AUTOESCAPE, 0, saved, ct_compile_value(compiler, setting));
    if (has_hook(compiler, CT_HOOK_PRINTED_CONSTANTS) && setting->kind != NODE_CONSTANT &&
        ct_may_be_constant(setting))
        COMPILE_ERROR(compiler, setting,
                      "autoescape takes a literal or a variable, not an expression of constants");
    if (setting->kind != NODE_CONSTANT)
        compiler->setting.escaping = ESCAPING_UNKNOWN;
    else if (outer != ESCAPING_UNKNOWN)
        compiler->setting.escaping =
            ct_truth(compiler->run, setting->value) ? ESCAPING_ON : ESCAPING_OFF;
    ct_compile_scoped(compiler, node, node->body);
    compiler->setting.escaping = outer;
    EMIT(AUTOESCAPE, 0, saved, saved);
}

void ct_compile_unbreakable(Compiler *compiler, const Node *owner, const Node *body) {
    LoopSite *loop = compiler->unit->loop;
    bool forbade_break = loop && loop->forbids_break;
    if (loop)
        loop->forbids_break = true;
    ct_compile_scoped(compiler, owner, body);
    if (loop)
        loop->forbids_break = forbade_break;
}

static void compile_generation(Compiler *compiler, const Node *node) {
    int32_t start = ct_new_registers(compiler, 1);
    EMIT(POSITION, 0, start);
    ct_compile_unbreakable(compiler, node, node->body);
    EMIT(MARK, 0, start, MARK_GENERATION);
}

static void compile_statement(Compiler *compiler, const Node *node) {
    switch (node->kind) {
    case NODE_IF:
        compile_if(compiler, node);
        break;
    case NODE_FOR:
        ct_compile_for(compiler, node);
        break;
    case NODE_BREAK:
    case NODE_CONTINUE:
        ct_compile_loop_exit(compiler, node);
        break;
    case NODE_SET:
        compile_set(compiler, node);
        break;
    case NODE_SET_BLOCK:
        compile_set_block(compiler, node);
        break;
    case NODE_FILTER_BLOCK:
        compile_filter_block(compiler, node);
        break;
    case NODE_WITH:
        compile_with(compiler, node);
        break;
    case NODE_AUTOESCAPE:
        compile_autoescape(compiler, node);
        break;
    case NODE_GENERATION:
        compile_generation(compiler, node);
        break;
    case NODE_MESSAGE:
        ct_compile_message(compiler, node);
        break;
    case NODE_MACRO:
        ct_compile_macro(compiler, node);
        break;
    case NODE_CALL_BLOCK:
        ct_compile_call_block(compiler, node);
        break;
    case NODE_BLOCK:
        ct_compile_block(compiler, node);
        break;
    case NODE_EXTENDS:
        ct_compile_extends(compiler, node);
        break;
    case NODE_INCLUDE:
        ct_compile_include(compiler, node);
        break;
    case NODE_IMPORT:
    case NODE_FROM:
        ct_compile_import(compiler, node);
        break;
    case NODE_APPEND: {
        int32_t item = ct_compile_value(compiler, node->operand);
        EMIT(APPEND, 0, compiler->collection, item);
        break;
    }
    case NODE_DO:
        ct_compile_value(compiler, node->operand);
        break;
    default:
        compile_output(compiler, node);
    }
}

void ct_compile_statements(Compiler *compiler, const Node *nodes) {
    for (const Node *node = nodes; node && !compiler->run->failed; node = node->next) {
        int32_t first_free = compiler->unit->free_register;
        compiler->place = node->place;
        compile_statement(compiler, node);
        ct_free_registers(compiler, first_free);
    }
}
