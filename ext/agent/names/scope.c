/* Dotted names. `sys.chat_room.get_talks` is one row, and each dot on the way to it is a scope. */
#include "ext/agent/rows.h"
#include "runtime/text.h"

/* What going through every row is counted as. */
enum {
    SCAN_STEPS = 2000
};

typedef struct Scope {
    ct_value prefix;
    ct_value variables; /* a mapping, in a scope that has them */
} Scope;

static ct_value new_scope(ct_run *run, const ct_class *type, ct_value prefix, ct_value variables) {
    Scope *scope = run->failed ? NULL : allocate(run, sizeof *scope);
    if (!scope)
        return failure();
    *scope = (Scope){prefix, variables};
    return ct_object(run, type, scope);
}

/* The word after `prefix` in the name of a function or global; empty if it has no such word. */
static ct_value word_after(const ct_run *run, const Binding *binding, ct_value prefix) {
    ct_value name = binding->name;
    if (size_of(name) <= size_of(prefix) ||
        !same_bytes(name.as.bytes, prefix.as.bytes, size_of(prefix)) ||
        ct_registry_find(run->registry, CT_FUNCTION, name, run->options.dialect) != binding)
        return LITERAL("");
    const char *word = name.as.bytes + size_of(prefix);
    return substring(name, word, word + strcspn(word, "."));
}

/* A mapping whose keys are the scope's attributes. */
static ct_value names_in(ct_run *run, ct_value prefix) {
    ct_value names = spend(run, SCAN_STEPS) ? ct_map(run) : failure();
    for (size_t i = 0; i < REGISTRY_BUCKETS && !run->failed; i++) {
        for (const Binding *row = run->registry->buckets[i]; row; row = row->older) {
            ct_value word = word_after(run, row, prefix);
            if (size_of(word))
                ct_put(run, names, word, ct_none());
        }
    }
    return run->failed ? failure() : names;
}

ct_value ct_scope_row(ct_run *run, ct_value prefix, ct_value name) {
    ct_value whole = ct_concatenate(run, (ct_value[]){prefix, name}, 2);
    if (ct_failed(whole) || !spend(run, CALL_STEPS + size_of(name) / 16))
        return failure();
    const Binding *row =
        size_of(name) ? ct_registry_find(run->registry, CT_FUNCTION, whole, run->options.dialect)
                      : NULL;
    return row ? ct_global_value(run, row) : ct_undefined();
}

static ct_value scope_attribute(ct_run *run, void *self, ct_value name) {
    const Scope *scope = self;
    ct_value found = ct_scope_row(run, scope->prefix, name);
    if (!is_undefined(found))
        return found;
    ct_value names = names_in(run, scope->prefix);
    if (ct_failed(names))
        return names;
    if (ct_contains(run, names, name))
        return ct_dotted_scope(
            run, ct_concatenate(run, (ct_value[]){scope->prefix, name, LITERAL(".")}, 3));
    run->missed = names;
    return make_undefined(name, UNDEFINED_MEMBER);
}

static ct_value scope_text(ct_run *run, void *self, bool quoted) {
    const Scope *scope = self;
    return ct_format(run, "<%.*s>", (int)size_of(scope->prefix) - 1, scope->prefix.as.bytes);
}

ct_value ct_dotted_scope(ct_run *run, ct_value prefix) {
    static const ct_class scope_class = {
        .name = "scope", .attribute = scope_attribute, .text = scope_text};
    return new_scope(run, &scope_class, prefix, ct_undefined());
}

/* ---- Variables ---- */

static ct_value variable_item(ct_run *run, void *self, ct_value key) {
    ct_value found = ct_item(run, ((const Scope *)self)->variables, key);
    return is_undefined(found) ? ct_undefined() : found;
}

static ct_value variable_attribute(ct_run *run, void *self, ct_value name) {
    const Scope *scope = self;
    ct_value found = variable_item(run, self, name);
    return is_undefined(found) && size_of(scope->prefix) ? ct_scope_row(run, scope->prefix, name)
                                                         : found;
}

static int64_t variable_count(ct_run *run, void *self) {
    return ct_length(run, ((const Scope *)self)->variables);
}

static ct_value variable_entries(ct_run *run, void *self) {
    const Map *map = ct_as_map(run, ((const Scope *)self)->variables);
    return map ? map_value((Map *)map) : failure();
}

ct_value ct_variables(ct_run *run, ct_value mapping, ct_value prefix) {
    static const ct_class variables_class = {.name = "dict",
                                             .protocol = CT_MAPPING,
                                             .attribute = variable_attribute,
                                             .length = variable_count,
                                             .item = variable_item,
                                             .entries = variable_entries};
    return new_scope(run, &variables_class, prefix, ct_is_mapping(mapping) ? mapping : ct_map(run));
}
