/* Emitting instructions, and the tables that their operands refer to. */
#include "compiler/compiler.h"

#include "runtime/hash.h"
#include "runtime/list.h"
#include "runtime/text.h"

/* NULL on failure. The caller fills it in: one that was made on the stack would be slow to copy. */
static inline Instruction *append(Compiler *compiler, Place place) {
    Unit *unit = compiler->unit;
    if (!RESERVE(compiler->run, unit->code))
        return NULL;
    Emitted *emitted = &unit->code.items[unit->code.count++];
    emitted->place = place;
    return &emitted->instruction;
}

void ct_emit(Compiler *compiler, Opcode opcode, int mode, int32_t a, int32_t b, int32_t c,
             int32_t label) {
    ct_flush_text(compiler);
    Instruction *instruction = append(compiler, compiler->place);
    if (instruction)
        *instruction = (Instruction){(uint16_t)opcode, (uint16_t)mode, a, b, c, label};
}

void ct_place_label(Compiler *compiler, int32_t label) {
    ct_flush_text(compiler);
    if (!compiler->run->failed)
        compiler->labels.items[label - 1] = (int32_t)compiler->unit->code.count;
}

/* ---- Text and constants ---- */

ALWAYS_INLINE int32_t add_constant(Compiler *compiler, ct_value value, uint32_t line) {
    if (has_text(value))
        compiler->text_size += (uint32_t)size_of(value);
    return PUSH(compiler->run, compiler->constants, (Literal){.value = value, .line = line})
               ? -(int32_t)compiler->constants.count
               : EMPTY_TEXT;
}

void ct_emit_text(Compiler *compiler, ct_value text, bool is_literal) {
    Unit *unit = compiler->unit;
    if (!is_string(text) || size_of(text) == 0)
        return;
    /* Spans count lines from where a text starts, so only what keeps that count right is merged. */
    is_literal = is_literal && memchr(text.as.bytes, '\n', size_of(text));
    if (!compiler->optimizes || compiler->place.line != unit->text_place.line ||
        (unit->text_is_literal && !is_literal && memchr(text.as.bytes, '\n', size_of(text))))
        ct_flush_text(compiler);
    unit->text_is_literal = is_literal || (unit->text_is_literal && is_string(unit->text));
    if (is_string(unit->text)) {
        unit->text = ct_concatenate(compiler->run, (ct_value[]){unit->text, text}, 2);
    } else {
        unit->text = text;
        unit->text_place = compiler->place;
    }
}

int32_t ct_take_text(Compiler *compiler) {
    ct_value text = compiler->unit->text;
    compiler->unit->text = ct_undefined();
    if (!is_string(text))
        return EMPTY_TEXT;
    const Unit *unit = compiler->unit;
    return add_constant(compiler, text, unit->text_is_literal ? 0 : unit->text_place.line);
}

void ct_emit_queued_text(Compiler *compiler) {
    int32_t text = ct_take_text(compiler);
    Instruction *instruction = append(compiler, compiler->unit->text_place);
    if (instruction)
        *instruction = (Instruction){.opcode = OP_TEXT, .a = text};
}

ALWAYS_INLINE Atom **slot_for(const Compiler *compiler, ct_value text) {
    size_t mask = compiler->atom_capacity - 1;
    size_t at = hash_bytes(text.as.bytes, size_of(text), compiler->run->seed) & mask;
    while (compiler->atoms[at] && !same_string(compiler->atoms[at]->text, text))
        at = (at + 1) & mask;
    return &compiler->atoms[at];
}

NEVER_INLINE bool grow_atoms(Compiler *compiler) {
    Atom **old = compiler->atoms;
    size_t old_capacity = compiler->atom_capacity, capacity = old ? old_capacity * 4 : 128;
    Atom **atoms = allocate_array(compiler->run, capacity, sizeof(Atom *));
    if (!atoms)
        return false;
    compiler->atoms = memset(atoms, 0, capacity * sizeof(Atom *));
    compiler->atom_capacity = capacity;
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i])
            *slot_for(compiler, old[i]->text) = old[i];
    return true;
}

Atom *ct_find_atom(Compiler *compiler, ct_value text) {
    bool has_room = compiler->atom_count * 2 < compiler->atom_capacity || grow_atoms(compiler);
    Atom **slot = has_room ? slot_for(compiler, text) : NULL, *atom = slot ? *slot : NULL;
    if (!atom) {
        atom = slot ? *slot = allocate(compiler->run, sizeof *atom) : NULL;
        compiler->atom_count += atom != NULL;
        atom = atom ? atom : &compiler->spare_atom;
        *atom = (Atom){.text = text};
    }
    compiler->last_spelling = text;
    return compiler->last_atom = atom;
}

static int32_t constant_of(Compiler *compiler, Atom *atom) {
    if (!atom->constant)
        atom->constant = add_constant(compiler, atom->text, 0);
    return atom->constant;
}

/* Its members become constants first, and then a list of operands. */
NEVER_INLINE int32_t container_constant(Compiler *compiler, ct_value container) {
    bool is_map = is_type(container, CT_MAP);
    const ct_value *members =
        is_map ? (const ct_value *)container.as.map->entries : container.as.list->items;
    size_t start = compiler->pending.count,
           count = is_map ? (size_t)container.as.map->count * 2 : container.as.list->count;
    for (size_t i = 0; i < count; i++)
        ct_push_operand(compiler, ct_constant(compiler, members[i]));
    int32_t list = ct_finish_list(compiler, start, 0),
            constant = add_constant(compiler, container, 0);
    if (!compiler->run->failed)
        compiler->constants.items[~constant].members =
            (uint32_t)list + offsetof(OperandList, values) / sizeof(int32_t);
    return constant;
}

int32_t ct_constant(Compiler *compiler, ct_value value) {
    if (is_string(value))
        return constant_of(compiler, ct_atom(compiler, value));
    return is_type(value, CT_LIST) || is_type(value, CT_MAP) ? container_constant(compiler, value)
                                                             : add_constant(compiler, value, 0);
}

/* ---- Links ---- */

int32_t ct_link(Compiler *compiler, LinkKind kind, ct_value name, unsigned flags) {
    ct_run *run = compiler->run;
    Atom *atom = ct_atom(compiler, name);
    if (!atom->links[kind]) {
        Link link = ct_resolve_link(run->registry, kind, name, compiler->options->dialect);
        bool exists = !is_tag_link(kind) && linked_row(&link, kind);
        LinkRecord record = {(uint16_t)kind, exists ? LINK_NEEDED : 0, constant_of(compiler, atom)};
        if (!PUSH(run, compiler->links, record))
            return 0;
        atom->links[kind] = (int32_t)compiler->links.count;
    }
    compiler->links.items[atom->links[kind] - 1].flags |= (uint16_t)flags;
    return atom->links[kind] - 1;
}

bool ct_may_inline(Compiler *compiler, ct_intrinsic_kind kind, ct_value name) {
    const Binding *row =
        ct_registry_find(compiler->run->registry, kind, name, compiler->options->dialect);
    if (!compiler->optimizes || !row || !row->is_standard)
        return false;
    LinkKind link = LINK_METHOD;
    if (kind == CT_FILTER)
        link = LINK_FILTER;
    else if (kind == CT_TEST)
        link = LINK_TEST;
    ct_link(compiler, link, name, LINK_INLINED);
    return true;
}

/* ---- Lists of operands ---- */

int32_t ct_finish_list(Compiler *compiler, size_t start, size_t named) {
    ct_run *run = compiler->run;
    size_t offset = compiler->operands.count, total = compiler->pending.count - start;
    compiler->pending.count = start;
    if (run->failed || (total == 0 && offset > 0))
        return EMPTY_LIST;
    bool pushed = PUSH(run, compiler->operands, (int32_t)(total - named * 2)) &&
                  PUSH(run, compiler->operands, (int32_t)named);
    for (size_t i = 0; pushed && i < total; i++)
        pushed = PUSH(run, compiler->operands, compiler->pending.items[start + i]);
    return (int32_t)offset;
}

/* ---- Functions ---- */

bool ct_begin_unit(Compiler *compiler, FunctionKind kind, int32_t name) {
    Unit *unit = allocate(compiler->run, sizeof *unit);
    if (!unit || !PUSH(compiler->run, compiler->units, unit))
        return false;
    Unit *parent = kind == FUNCTION_BLOCK ? NULL : compiler->unit;
    *unit = (Unit){.parent = parent,
                   .index = (int32_t)compiler->units.count - 1,
                   .function = {.kind = (uint16_t)kind,
                                .name = name,
                                .parent = parent ? (uint32_t)parent->index : 0}};
    compiler->unit = unit;
    return true;
}

int32_t ct_end_unit(Compiler *compiler, Unit *outer, int32_t result) {
    int32_t index = compiler->unit->index;
    EMIT(RETURN, 0, result);
    compiler->unit = outer;
    return index;
}
