/* Loops. The test for the next item is at the bottom, so a pass costs one jump:
 *
 *          LOOP      -> next
 *    body: ...
 *    next: NEXT      -> body
 *    end:  END_LOOP  -> done
 *          ... the `else` body
 *    done:                                                                                     */
#include "compiler/compiler.h"

static bool holds(const Node *nodes, unsigned what) {
    while (nodes && !(nodes->holds & what))
        nodes = nodes->next;
    return nodes != NULL;
}

static bool is_pair(const Node *target) {
    const Node *first = target->kind == NODE_TUPLE ? target->items : NULL;
    return first && first->kind == NODE_NAME && first->next && first->next->kind == NODE_NAME &&
           !first->next->next;
}

/* A filter that the loop object need not know of is just an `if` at the top of the body. */
static bool filters_inline(const Compiler *compiler, const Node *node) {
    return compiler->optimizes && !node->variant && !node->otherwise &&
           !holds(node->body, HOLDS_LOOP) && !(node->clause->filter->holds & HOLDS_LOOP);
}

/* Any other filter is a function, which runs as items are asked for. */
static int32_t compile_loop_filter(Compiler *compiler, const Node *clause, int32_t items) {
    Unit *outer = compiler->unit;
    if (!ct_begin_unit(compiler, FUNCTION_FILTER, EMPTY_TEXT))
        return items;
    int32_t item = ct_new_registers(compiler, 1);
    Scope scope;
    ct_scope_open(compiler, &scope, clause);
    ct_scope_target(compiler, clause->target);
    ct_compile_assignment(compiler, clause->target, item);
    int32_t passed = ct_compile_value(compiler, clause->filter);
    ct_scope_close(compiler);
    int32_t function = ct_end_unit(compiler, outer, passed),
            filtered = ct_new_registers(compiler, 1);
    EMIT(FILTER_ITEMS, 0, filtered, items, function);
    return filtered;
}

/* The mapping of `mapping.items()` or `mapping | items`, whose tuples need never be made. */
static const Node *mapping_of(Compiler *compiler, const Node *iterable, LoopMode *mode) {
    const Node *callee = iterable->subject;
    if (iterable->arguments)
        return NULL;
    if (iterable->kind == NODE_FILTER && string_is(iterable->value, "items") &&
        ct_may_inline(compiler, CT_FILTER, iterable->value)) {
        *mode = LOOP_ITEMS_FILTER;
        return callee;
    }
    if (iterable->kind == NODE_CALL && callee->kind == NODE_MEMBER &&
        string_is(callee->value, "items") &&
        ct_may_inline(compiler, CT_MAP_METHOD, callee->value)) {
        *mode = LOOP_ITEMS_METHOD;
        return callee->subject;
    }
    return NULL;
}

static void compile_passes(Compiler *compiler, const Node *node, int32_t items, LoopMode mode,
                           const Node *filter, int32_t done) {
    const Node *clause = node->clause, *target = clause->target;
    LoopSite site = {.outer = compiler->unit->loop,
                     .next = ct_new_label(compiler),
                     .end = ct_new_label(compiler),
                     .capture = -1};
    int32_t body = ct_new_label(compiler);
    Scope scope;
    ct_scope_open(compiler, &scope, node);
    compiler->setting.is_in_loop = true;
    int32_t base = compiler->unit->free_register;
    if (node->variant || holds(node->body, HOLDS_LOOP))
        site.symbol = ct_scope_parameter(compiler, LITERAL("loop"));
    else
        ct_new_registers(compiler, 1);
    ct_scope_target(compiler, target);
    int32_t item = target->kind == NODE_NAME ? ct_slot_of(compiler, target->value)
                                             : ct_new_registers(compiler, 1);
    compiler->place = clause->place;
    EMIT(LOOP, mode, base, items, 0, site.next);
    ct_place_label(compiler, body);
    if (!is_pair(target))
        ct_compile_assignment(compiler, target, item);
    if (filter)
        ct_compile_jump(compiler, filter, false, site.next);
    ct_scope_scan(compiler, node->body);
    ct_scope_enter(compiler);
    compiler->unit->loop = &site;
    ct_compile_statements(compiler, node->body);
    compiler->unit->loop = site.outer;
    bool counts_whole_passes = node->otherwise && has_hook(compiler, CT_HOOK_LOOP_ELSE);
    if (counts_whole_passes)
        EMIT(WHOLE_PASS, 0, 0);
    ct_place_label(compiler, site.next);
    compiler->place = clause->place;
    if (is_pair(target))
        EMIT(NEXT_PAIR, 0, ct_slot_of(compiler, target->items->value),
             ct_slot_of(compiler, target->items->next->value), 0, body);
    else
        EMIT(NEXT, 0, item, 0, 0, body);
    ct_place_label(compiler, site.end);
    EMIT(END_LOOP, counts_whole_passes, 0, 0, 0, done);
    ct_scope_close(compiler);
}

static void compile_loop(Compiler *compiler, const Node *node, int32_t items, LoopMode mode,
                         const Node *inline_filter) {
    int32_t done = ct_new_label(compiler);
    if (node->clause->filter && !inline_filter)
        items = compile_loop_filter(compiler, node->clause, items);
    compile_passes(compiler, node, items, mode, inline_filter, done);
    if (node->otherwise)
        ct_compile_scoped(compiler, node, node->otherwise);
    ct_place_label(compiler, done);
}

static void compile_recursive(Compiler *compiler, const Node *node) {
    Unit *outer = compiler->unit;
    if (!ct_begin_unit(compiler, FUNCTION_LOOP, EMPTY_TEXT))
        return;
    size_t start = compiler->pending.count;
    ct_push_operand(compiler, ct_constant(compiler, LITERAL("iterable")));
    compiler->unit->function.parameters = (uint32_t)ct_finish_list(compiler, start, 0);
    compile_loop(compiler, node, ct_new_registers(compiler, 2), LOOP_RECURSIVE, NULL);
    int32_t function = ct_end_unit(compiler, outer, EMPTY_TEXT),
            closure = ct_new_registers(compiler, 1);
    compiler->place = node->place;
    EMIT(CLOSURE, 0, closure, function);
    EMIT(CALL, CALL_PRINT, closure, closure, ct_compile_list(compiler, node->clause->iterable));
}

void ct_compile_for(Compiler *compiler, const Node *node) {
    if (node->variant) {
        compile_recursive(compiler, node);
        return;
    }
    const Node *iterable = node->clause->iterable, *filter = node->clause->filter;
    const Node *inline_filter = filter && filters_inline(compiler, node) ? filter : NULL;
    LoopMode mode = LOOP_PLAIN;
    const Node *mapping = filter == inline_filter ? mapping_of(compiler, iterable, &mode) : NULL;
    compile_loop(compiler, node, ct_compile_value(compiler, mapping ? mapping : iterable), mode,
                 inline_filter);
}

void ct_compile_loop_exit(Compiler *compiler, const Node *node) {
    const LoopSite *loop = compiler->unit->loop;
    if (!loop || loop->forbids_break) {
        COMPILE_ERROR(compiler, node, "'%s' must be directly inside a loop",
                      node->kind == NODE_BREAK ? "break" : "continue");
        return;
    }
    /* What an unfinished `set` or `filter` block has written is dropped. */
    if (loop->capture >= 0)
        EMIT(CAPTURE, 0, loop->capture, loop->capture);
    EMIT(JUMP, 0, 0, 0, 0, node->kind == NODE_BREAK ? loop->end : loop->next);
}
