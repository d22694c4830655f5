/* Jinja's rules for variables.
 *
 * A scope owns each name that is set anywhere in it, `if` branches included. Until it is set, such
 * a variable has the value of the outer one, if any scope further out names it. If none does, it
 * has the context's value, unless setting it is the first thing that the scope does with it and
 * that is unconditional: then it is undefined. A name that is only read needs no register. */
#include "compiler/compiler.h"

void ct_scope_open(Compiler *compiler, Scope *scope, const Node *owner) {
    *scope = (Scope){.outer = compiler->scope,
                     .unit = compiler->unit,
                     .first_register = compiler->unit->free_register,
                     .first_set = compiler->set.count,
                     .keeps_registers = owner->holds & HOLDS_CLOSURE,
                     .setting = compiler->setting};
    compiler->scope = scope;
    compiler->setting.is_conditional = compiler->setting.is_top_level = false;
}

/* A block sees no variables from outside itself. */
static Symbol *if_visible(const Compiler *compiler, Symbol *symbol) {
    const Unit *unit = compiler->unit;
    while (symbol && unit && unit != symbol->scope->unit)
        unit = unit->parent;
    return unit ? symbol : NULL;
}

static Symbol *declare(Compiler *compiler, Atom *atom, Origin origin) {
    Scope *scope = compiler->scope;
    Symbol *symbol = allocate(compiler->run, sizeof *symbol);
    if (!symbol)
        return NULL;
    *symbol = (Symbol){.atom = atom,
                       .hidden = atom->symbol,
                       .scope = scope,
                       .origin = origin,
                       .slot = -1,
                       .initializer = -1};
    *(scope->last ? &scope->last->next : &scope->first) = symbol;
    return atom->symbol = scope->last = symbol;
}

static Symbol *store(Compiler *compiler, ct_value name, Origin origin) {
    Atom *atom = ct_atom(compiler, name);
    Symbol *symbol = atom->symbol;
    if (!symbol || symbol->scope != compiler->scope) {
        const Symbol *outer = if_visible(compiler, symbol);
        if (outer && origin != FROM_ARGUMENT)
            origin = outer->slot < 0 ? FROM_CONTEXT : FROM_OUTER;
        symbol = declare(compiler, atom, origin);
    }
    if (symbol && symbol->slot < 0) {
        symbol->slot = ct_new_registers(compiler, 1);
        int32_t constant = ct_constant(compiler, name);
        if (!compiler->run->failed)
            compiler->constants.items[~constant].is_variable = true;
    }
    return symbol;
}

const Symbol *ct_scope_parameter(Compiler *compiler, ct_value name) {
    return store(compiler, name, FROM_ARGUMENT);
}

NEVER_INLINE void load(Compiler *compiler, ct_value name) {
    Atom *atom = ct_atom(compiler, name);
    if (!if_visible(compiler, atom->symbol))
        declare(compiler, atom, FROM_CONTEXT);
}

static void scan_target(Compiler *compiler, const Node *target, Origin origin, bool may_be_member) {
    if (target->kind == NODE_TUPLE) {
        for (const Node *item = target->items; item; item = item->next)
            scan_target(compiler, item, origin, may_be_member);
    } else if (target->kind == NODE_MEMBER && may_be_member && target->subject->kind == NODE_NAME) {
        load(compiler, target->subject->value);
    } else if (target->kind != NODE_NAME) {
        COMPILE_ERROR(compiler, target, "this cannot be assigned to; expected a name");
    } else if (compiler->setting.is_in_loop && string_is(target->value, "loop")) {
        COMPILE_ERROR(compiler, target, "'loop' cannot be assigned to inside a loop");
    } else {
        store(compiler, target->value, origin);
    }
}

void ct_scope_target(Compiler *compiler, const Node *target) {
    scan_target(compiler, target, FROM_ARGUMENT, false);
}

static void scan_node(Compiler *compiler, const Node *node, Origin origin);

ALWAYS_INLINE void scan(Compiler *compiler, const Node *nodes, Origin origin) {
    for (const Node *node = nodes; node; node = node->next) {
        if (node->kind == NODE_NAME)
            load(compiler, node->value);
        else if (node->kind != NODE_TEXT && node->kind != NODE_CONSTANT)
            scan_node(compiler, node, origin);
    }
}

/* Visits the parts of a node that belong to the scope around it, in the order that they run. */
static void scan_node(Compiler *compiler, const Node *node, Origin origin) {
    switch ((NodeKind)node->kind) {
    case NODE_PRINT:
    case NODE_MEMBER:
        scan(compiler, node->children[0], origin);
        break;
    case NODE_SET:
        scan(compiler, node->assigned, origin);
        scan_target(compiler, node->target, origin, true);
        break;
    case NODE_SET_BLOCK:
        scan_target(compiler, node->target, origin, true);
        break;
    case NODE_IF:
        scan(compiler, node->branches, FROM_CONTEXT);
        break;
    case NODE_FOR:
        scan(compiler, node->clause->iterable, origin);
        break;
    case NODE_CALL_BLOCK:
        scan(compiler, node->call, origin);
        break;
    case NODE_MESSAGE:
        scan(compiler, node->role, origin);
        break;
    case NODE_FILTER_BLOCK:
        scan(compiler, node->filter, origin);
        break;
    case NODE_WITH:
        for (const Node *binding = node->bindings; binding; binding = binding->next)
            scan(compiler, binding->assigned, origin);
        break;
    case NODE_IMPORT:
        scan(compiler, node->template, origin);
        /* fall through */
    case NODE_MACRO:
        store(compiler, node->value, origin);
        break;
    case NODE_FROM:
        scan(compiler, node->template, origin);
        for (const Node *name = node->names; name; name = name->next)
            scan_target(compiler, name->operand, origin, false);
        break;
    case NODE_MAP:
        /* What a hook reads must not change what the template's names mean. */
        scan(compiler, node->variant ? NULL : node->items, origin);
        break;
    case NODE_ERROR:
    case NODE_AUTOESCAPE:
    case NODE_GENERATION:
    case NODE_BLOCK:
        break;
    default:
        for (int i = 0; i < MOST_CHILDREN; i++)
            scan(compiler, node->children[i], origin);
    }
}

void ct_scope_scan(Compiler *compiler, const Node *nodes) {
    scan(compiler, nodes, FROM_NOWHERE);
}

int32_t ct_read_variable(Compiler *compiler, const Symbol *symbol, int32_t target) {
    int32_t levels = 0;
    for (const Unit *unit = compiler->unit; unit != symbol->scope->unit; unit = unit->parent)
        levels++;
    if (levels == 0)
        return symbol->slot;
    target = target < 0 ? ct_new_registers(compiler, 1) : target;
    EMIT(OUTER, 0, target, levels, symbol->slot);
    return target;
}

/* Every variable gets an instruction for its origin, which is dropped if nothing reads it unset. */
void ct_scope_enter(Compiler *compiler) {
    for (Symbol *symbol = compiler->scope->first; symbol; symbol = symbol->next) {
        if (symbol->slot < 0 || symbol->origin == FROM_ARGUMENT)
            continue;
        if (symbol->origin == FROM_NOWHERE)
            EMIT(UNSET, 0, symbol->slot, symbol->atom->constant);
        else if (symbol->origin == FROM_CONTEXT)
            EMIT(NAME, 1, symbol->slot); /* its link is made only if it stays */
        else if (symbol->hidden->scope->unit == compiler->unit)
            EMIT(MOVE, 0, symbol->slot, symbol->hidden->slot);
        else
            ct_read_variable(compiler, symbol->hidden, symbol->slot);
        symbol->initializer = (int32_t)compiler->unit->code.count - 1;
    }
}

static Symbol *note_read(Symbol *symbol) {
    symbol->is_read_unset |= !symbol->is_set;
    return symbol;
}

static void finish_initializer(Compiler *compiler, const Symbol *symbol) {
    Instruction *initializer = &compiler->unit->code.items[symbol->initializer].instruction;
    if (!symbol->is_read_unset && compiler->optimizes)
        initializer->opcode = OP_DROPPED;
    else if (symbol->origin == FROM_CONTEXT)
        initializer->b = ct_link(compiler, LINK_NAME, symbol->atom->text, 0);
    else if (symbol->origin == FROM_OUTER)
        note_read(symbol->hidden);
}

void ct_scope_close(Compiler *compiler) {
    Scope *scope = compiler->scope;
    for (Symbol *symbol = scope->first; symbol; symbol = symbol->next) {
        symbol->atom->symbol = symbol->hidden;
        if (symbol->initializer >= 0 && !compiler->run->failed)
            finish_initializer(compiler, symbol);
    }
    ct_forget_set(compiler, scope->first_set);
    if (scope->keeps_registers)
        compiler->unit->pinned = compiler->unit->free_register;
    ct_free_registers(compiler, scope->first_register);
    compiler->scope = scope->outer;
    compiler->setting = scope->setting;
}

void ct_compile_scoped(Compiler *compiler, const Node *owner, const Node *body) {
    Scope scope;
    ct_scope_open(compiler, &scope, owner);
    ct_scope_scan(compiler, body);
    ct_scope_enter(compiler);
    ct_compile_statements(compiler, body);
    ct_scope_close(compiler);
}

Symbol *ct_find_variable(Compiler *compiler, ct_value name) {
    Symbol *symbol = if_visible(compiler, ct_atom(compiler, name)->symbol);
    return symbol && symbol->slot >= 0 ? note_read(symbol) : NULL;
}

int32_t ct_slot_of(Compiler *compiler, ct_value name) {
    const Symbol *symbol = ct_atom(compiler, name)->symbol;
    return symbol ? symbol->slot : 0;
}

void ct_note_set(Compiler *compiler, ct_value name, bool is_import) {
    Symbol *symbol = ct_atom(compiler, name)->symbol;
    if (!symbol)
        return;
    if (!symbol->is_set)
        symbol->is_set = PUSH(compiler->run, compiler->set, symbol);
    if (compiler->setting.is_top_level)
        EMIT(EXPORT, is_import || name.as.bytes[0] == '_', symbol->atom->constant, symbol->slot);
}

void ct_forget_set(Compiler *compiler, size_t count) {
    while (compiler->set.count > count)
        compiler->set.items[--compiler->set.count]->is_set = false;
}

int32_t ct_list_variables(Compiler *compiler) {
    size_t start = compiler->pending.count, count = 0;
    /* The values, and then their names. */
    for (int pass = 0; pass < 2; pass++) {
        for (const Scope *scope = compiler->scope; scope && !compiler->run->failed;
             scope = scope->outer) {
            for (Symbol *symbol = scope->first; symbol; symbol = symbol->next) {
                if (symbol->slot < 0 || if_visible(compiler, symbol->atom->symbol) != symbol)
                    continue;
                ct_push_operand(compiler, pass ? symbol->atom->constant
                                               : ct_read_variable(compiler, note_read(symbol), -1));
                count += pass == 0;
            }
        }
    }
    return ct_finish_list(compiler, start, count);
}
