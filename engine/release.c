/* A template together with what it includes: its hash, and a bundle that holds all of it. */
#include <inttypes.h>

#include "engine/engine.h"
#include "runtime/hash.h"
#include "runtime/list.h"
#include "runtime/map.h"
#include "runtime/text.h"
#include "vm/bundle.h"

/* ---- The names that a template includes ---- */

/* The operand with the name, if the instruction includes, imports or extends a template. */
static const int32_t *name_operand_of(const Instruction *instruction) {
    if (instruction->opcode == OP_INCLUDE || instruction->opcode == OP_EXTENDS)
        return &instruction->a;
    return instruction->opcode == OP_IMPORT ? &instruction->b : NULL;
}

/* Whether what an instruction puts into its register is used at once as a template's name. That is
 * so for a list of names, and for each branch of `"a" if … else "b"`. */
static bool makes_name(const Instruction *instruction) {
    const Instruction *next = instruction + 1;
    while (next->opcode == OP_JUMP && next->d > 0)
        next += next->d;
    const int32_t *name = name_operand_of(next);
    return name && *name == instruction->a;
}

static void add_name(ct_run *run, ct_value names, const Program *program, int32_t operand) {
    ct_value name = operand < 0 ? program->constants[operand] : ct_undefined();
    if (is_string(name) && !memchr(name.as.bytes, '\0', size_of(name)))
        ct_append(run, names, ct_copy_string(run, name.as.bytes, size_of(name)));
}

/* Adds the names that are constants, whether or not a render would come to them. */
static void add_included_names(ct_run *run, ct_value names, const Program *program) {
    const Instruction *end = program->code + program->header.counts[PART_CODE];
    for (const Instruction *at = program->code; at < end; at++) {
        const int32_t *name = name_operand_of(at);
        if (name) {
            add_name(run, names, program, *name);
        } else if (at->opcode == OP_MOVE && makes_name(at)) {
            add_name(run, names, program, at->b);
        } else if (at->opcode == OP_LIST && makes_name(at)) {
            const OperandList *items = operand_list(program, at->b);
            for (int32_t i = 0; i < items->count; i++)
                add_name(run, names, program, items->values[i]);
        }
    }
}

ct_value ct_included_names(ct_run *run, const Program *program) {
    ct_value names = ct_list(run);
    add_included_names(run, names, program);
    return names;
}

/* ---- Walking through them ---- */

/* The names that one template leads to, directly or not. */
typedef struct Walk {
    ct_value names; /* a list, which grows as their templates are found */
    ct_value seen;  /* a mapping, of those that were handed out */
    size_t next;
} Walk;

static Walk start_walk(ct_run *run, const Program *program) {
    return (Walk){.names = ct_included_names(run, program), .seen = ct_map(run)};
}

/* The next name that is new; undefined at the end. */
static ct_value next_name(ct_run *run, Walk *walk) {
    while (!run->failed && walk->next < walk->names.as.list->count) {
        ct_value name = walk->names.as.list->items[walk->next++];
        if (!ct_map_find(run, walk->seen.as.map, name) && ct_put(run, walk->seen, name, ct_none()))
            return name;
    }
    return ct_undefined();
}

/* ---- The hash ---- */

/* The program of this name in `known`, or else the one that the engine finds for `top`, unless that
 * is NULL. The caller releases it. */
static Program *find_for_hash(ct_run *run, ct_value name, ct_value known, const Program *top) {
    const ct_entry *entry = is_type(known, CT_MAP) ? ct_map_find(run, known.as.map, name) : NULL;
    if (entry)
        return ct_program_retain(entry->value.as.object->self);
    const char *path = top ? ct_to_cstring(run, name) : NULL;
    Program *program = path ? ct_find_template(run, path, top) : NULL;
    /* A branch that was not taken may name what is missing or broken. */
    if (run->failed && is_recoverable(run))
        ct_recover(run);
    return program;
}

/* The hash is made from bytecode, so it is the same from a source as from a bundle. */
static uint64_t hash_program(const Program *program, uint64_t earlier) {
    return hash_bytes(program->section.bytes, program->section.length, earlier);
}

static uint64_t hash_walk(ct_run *run, Walk *walk, ct_value known, const Program *top,
                          uint64_t hash) {
    for (ct_value name; is_string(name = next_name(run, walk));) {
        Program *program = find_for_hash(run, name, known, top);
        if (!program)
            continue;
        hash = hash_program(program, hash);
        add_included_names(run, walk->names, program);
        ct_program_release(program);
    }
    return hash;
}

static ct_value identity_of(ct_run *run, const char *name, ct_value hash, const char *label) {
    return RECORD(run, "name", ct_mended_string(run, name, strlen(name)), "hash", hash, "label",
                  label ? ct_cstring(run, label) : ct_undefined());
}

static ct_value hash_text(ct_run *run, uint64_t hash) {
    return ct_format(run, "%016" PRIx64, hash);
}

ct_value ct_identify_rendered(ct_run *run, const Program *compiled) {
    ct_value used = run->templates;
    Walk walk = start_walk(run, compiled);
    uint64_t hash = hash_walk(run, &walk, used, compiled, hash_program(compiled, 0));
    /* Names that the data chose are known only from the render. */
    for (size_t i = 0; is_type(used, CT_MAP) && i < used.as.map->count; i++)
        ct_append(run, walk.names, used.as.map->entries[i].key);
    hash = hash_walk(run, &walk, used, compiled, hash);
    return identity_of(run, compiled->name, hash_text(run, hash), compiled->label);
}

static void release(void *program) {
    ct_program_release(program);
}

/* The run releases it. NULL on failure, and also for one that cannot be decrypted. */
static Program *inspect(ct_run *run, const ct_bundle *bundle, const char *name) {
    Member member;
    if (!name || !ct_read_member(run, bundle, name, &member))
        return NULL;
    bool is_encrypted = member.kind == SECTION_ENCRYPTED;
    Program *program = is_encrypted ? ct_program_decrypt(run, name, member.section)
                                    : ct_program_inspect(run, name, member.section, (ct_text){0});
    if (!program && is_encrypted && is_recoverable(run))
        ct_recover(run);
    return program && ct_defer(run, release, program) ? program : NULL;
}

/* `ct_bundle_names` reports its failure and recovers. This leaves the run failed. */
static ct_items names_in(ct_run *run, const ct_bundle *bundle) {
    ct_value names = ct_bundle_names(run, bundle);
    run->failed |= ct_failed(names);
    return run->failed ? (ct_items){0} : ct_items_of(run, names);
}

ct_value ct_describe_bundle(ct_run *run, const ct_bundle *bundle) {
    static const ct_class program_class = {.name = "Template"};
    ct_items names = names_in(run, bundle);
    ct_value programs = ct_map(run), identities = ct_list(run);
    for (size_t i = 0; i < names.count && !run->failed; i++) {
        Program *program = inspect(run, bundle, ct_to_cstring(run, names.values[i]));
        if (program)
            ct_put(run, programs, names.values[i], ct_object(run, &program_class, program));
    }
    for (size_t i = 0; i < names.count && !run->failed; i++) {
        const Program *program = ct_self(ct_item(run, programs, names.values[i]), &program_class);
        ct_value hash = ct_none();
        if (program) {
            Walk walk = start_walk(run, program);
            hash = hash_text(run, hash_walk(run, &walk, programs, NULL, hash_program(program, 0)));
        }
        const char *name = ct_to_cstring(run, names.values[i]);
        if (name)
            ct_append(run, identities, identity_of(run, name, hash, ct_bundle_label(bundle)));
    }
    return run->failed ? failure() : identities;
}

/* ---- Bundles ---- */

struct ct_packer {
    ct_run *run;
    ct_value positions; /* by name, where each is among the members */
    ct_value named;     /* as its keys, the names that did not come only as includes */
    VECTOR(Member) members;
};

ct_packer *ct_packer_new(ct_run *run) {
    ct_packer *packer = allocate(run, sizeof *packer);
    if (packer)
        *packer = (ct_packer){.run = run, .positions = ct_map(run), .named = ct_map(run)};
    return run->failed ? NULL : packer;
}

/* Copies the template, so that the packer needs nothing of its engine. False if a different one has
 * the name, or without memory. */
static bool add_member(ct_packer *packer, Member member) {
    ct_run *run = packer->run;
    const char *name = member.name;
    ct_value key = ct_mended_string(run, name, strlen(name));
    ct_value position = ct_item(run, packer->positions, key);
    if (is_integer(position))
        return ct_same_text(packer->members.items[position.as.integer].section, member.section);
    char *copy = allocate(run, strlen(name) + 1 + member.section.length);
    if (!copy)
        return false;
    member.name = copy;
    member.section.bytes =
        memcpy(stpcpy(copy, name) + 1, member.section.bytes, member.section.length);
    return ct_put(run, packer->positions, key, ct_integer((int64_t)packer->members.count)) &&
           PUSH(run, packer->members, member);
}

static void add_included(ct_run *run, ct_packer *packer, Walk *walk, ct_value name,
                         const Program *top) {
    const char *path = ct_to_cstring(run, name);
    Program *program = path ? ct_find_template(run, path, top) : NULL;
    if (!program) {
        if (run->failure.error.kind == CT_ERROR_NOT_FOUND)
            ct_recover(run);
        return;
    }
    if (add_member(packer, ct_member_of(path, program)))
        add_included_names(run, walk->names, program);
    else
        ct_fail_as(run, CT_ERROR_BUNDLE,
                   "%s includes '%s', but the bundle's template of that name is another file, or "
                   "has other settings",
                   top->name, path);
    ct_program_release(program);
}

/* For a template that the caller names. It may have come before only as an include. */
static void add_named(ct_run *run, ct_packer *packer, Member member) {
    ct_value key = ct_mended_string(packer->run, member.name, strlen(member.name));
    bool is_new = is_undefined(ct_item(packer->run, packer->named, key));
    if (!is_new || !ct_put(packer->run, packer->named, key, ct_none()) ||
        !add_member(packer, member))
        ct_fail_as(run, CT_ERROR_BUNDLE, "two templates are named '%s'", member.name);
}

ct_value ct_packer_merge(ct_packer *packer, const ct_bundle *bundle) {
    ct_run *run = packer->run;
    ct_items names = names_in(run, bundle);
    for (size_t i = 0; i < names.count && !run->failed; i++) {
        const char *name = ct_to_cstring(run, names.values[i]);
        Member member;
        if (name && ct_read_member(run, bundle, name, &member))
            add_named(run, packer, member);
    }
    return run->failed ? failure() : ct_list_of(run, names.values, names.count, FLAVOR_LIST);
}

bool ct_packer_add(ct_run *run, ct_packer *packer, const char *name, const ct_template *compiled) {
    add_named(run, packer, ct_member_of(name, compiled));
    Walk walk = start_walk(run, compiled);
    for (ct_value included; is_string(included = next_name(run, &walk));)
        add_included(run, packer, &walk, included, compiled);
    return !run->failed;
}

ct_text ct_packer_finish(ct_packer *packer, const char *label) {
    ct_run *run = packer->run;
    if (run->failed)
        return (ct_text){0};
    return ct_pack_members(run, packer->members.items, packer->members.count, label ? label : "");
}
