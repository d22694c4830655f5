/* The table of intrinsics: adding rows and finding them. */
#include "runtime/intrinsic.h"

#include "runtime/habits.h"
#include "runtime/hash.h"
#include "runtime/number.h"

/* The memory for one call of `ct_registry_add`: its bindings, copies of a host's rows, and
 * the bindings' parameters. */
typedef struct RegistryBlock {
    struct RegistryBlock *older;
    Binding bindings[];
} RegistryBlock;

static ct_value call_function(ct_run *run, void *self, const ct_arguments *arguments) {
    return ct_invoke(run, self, arguments);
}

static ct_value function_text(ct_run *run, void *self, bool quoted) {
    return ct_format(run, "<function %s>", ((const Binding *)self)->row->name);
}

static const ct_class function_class = {
    .name = "function", .call = call_function, .text = function_text};

static size_t bucket_of(ct_value name) {
    return hash_bytes(name.as.bytes, size_of(name), 0) % REGISTRY_BUCKETS;
}

/* Reads a default, and steps past it. CT_FAILED if it is none that we know. */
static ct_value parse_preset(const char **cursor) {
    const char *start = *cursor;
    if (*start == '\'') {
        const char *close = strchr(start + 1, '\'');
        *cursor = close ? close + 1 : start;
        return close ? make_string(start + 1, (size_t)(close - start - 1), 0) : failure();
    }
    size_t size = strcspn(start, ", ");
    ct_value word = make_string(start, size, 0);
    *cursor += size;
    if (string_is(word, "none"))
        return ct_none();
    if (string_is(word, "true") || string_is(word, "false"))
        return ct_boolean(*start == 't');
    if (size == 0 || size > 15 || strspn(start, "-.0123456789") != size)
        return failure();
    double number = ct_parse_real(start, size);
    return memchr(start, '.', size) ? ct_float(number) : ct_integer((int64_t)number);
}

static bool parse_parameter(Binding *binding, Parameter *parameter, const char **cursor) {
    size_t size = strcspn(*cursor, "=?, ");
    *parameter = (Parameter){make_string(*cursor, size, 0), absent()};
    *cursor += size;
    if (**cursor == '=') {
        ++*cursor;
        parameter->preset = parse_preset(cursor);
    } else if (**cursor == '?') {
        ++*cursor;
    } else if (binding->required++ != binding->count) {
        return false;
    }
    binding->count++;
    return size > 0 && !ct_failed(parameter->preset) && !binding->takes_rest &&
           !binding->takes_keywords;
}

static bool parse_parameters(Binding *binding, Parameter *parameters) {
    const char *at = binding->row->parameters ? binding->row->parameters : "";
    binding->parameters = parameters;
    while (*(at += strspn(at, ", "))) {
        if (*at == '/')
            binding->positional_only = binding->count;
        else if (*at == '*' && at[1] == '*')
            binding->takes_keywords = true;
        else if (*at == '*')
            binding->takes_rest = true;
        else if (!parse_parameter(binding, &parameters[binding->count], &at))
            return false;
        if (binding->count + binding->takes_rest + binding->takes_keywords > MOST_PARAMETERS)
            return false;
        at += strcspn(at, ",");
    }
    return true;
}

/* A host may have been compiled when rows had fewer fields, so `row_size` says where each is. */
static const ct_intrinsic *row_at(const ct_intrinsic *rows, size_t index, size_t row_size) {
    return (const ct_intrinsic *)((const char *)rows + index * row_size);
}

static ct_form syntax_of(const ct_intrinsic *row) {
    bool has_own_syntax =
        row->form == CT_FORM_ROOT || row->form == CT_FORM_INDEX || row->form == CT_FORM_ANY_MEMBER;
    return has_own_syntax ? row->form : CT_FORM_PLAIN;
}

bool ct_registry_add(Registry *registry, const ct_allocator *allocator, const ct_intrinsic *rows,
                     size_t count, size_t row_size, bool is_standard) {
    size_t slots = count, copied = is_standard ? 0 : count;
    for (size_t i = 0; i < count; i++)
        for (const char *at = row_at(rows, i, row_size)->parameters; at && *at; at++)
            slots += *at == ',';
    RegistryBlock *block = heap_resize(allocator, NULL,
                                       sizeof *block + count * sizeof(Binding) +
                                           copied * sizeof *rows + slots * sizeof(Parameter));
    if (!block)
        return false;
    block->older = registry->blocks;
    registry->blocks = block;
    ct_intrinsic *copies = (ct_intrinsic *)(block->bindings + count);
    Parameter *parameters = (Parameter *)(copies + copied);
    for (size_t i = 0; i < count; parameters += block->bindings[i++].count) {
        const ct_intrinsic *row = row_at(rows, i, row_size);
        if (copied)
            row = copy_sized(&copies[i], sizeof *rows, row, row_size);
        Binding *binding = &block->bindings[i];
        *binding = (Binding){.function = row->function,
                             .is_standard = is_standard,
                             .syntax = (uint8_t)syntax_of(row),
                             .row = row,
                             .name = make_string(row->name, strlen(row->name), 0),
                             .object = {&function_class, binding}};
        if (!binding->function || !parse_parameters(binding, parameters))
            return false;
    }
    for (Binding *binding = block->bindings; binding < block->bindings + count; binding++) {
        const Binding **bucket = &registry->buckets[bucket_of(binding->name)];
        binding->older = *bucket;
        *bucket = binding;
        registry->has_own_map_methods |= !is_standard && binding->row->kind == CT_MAP_METHOD;
        if (binding->row->kind == CT_SPELL && binding->row->shape != CT_SYNTAX &&
            strchr(binding->row->name, '*')) {
            binding->older_pattern = registry->patterns;
            registry->patterns = binding;
        }
    }
    return true;
}

void ct_registry_free(Registry *registry, const ct_allocator *allocator) {
    while (registry->blocks) {
        RegistryBlock *block = registry->blocks;
        registry->blocks = block->older;
        heap_free(allocator, block);
    }
}

/* Functions and globals are both plain names to a template, so one hides the other. */
static bool serves(const Binding *binding, ct_intrinsic_kind kind, ct_dialect dialect) {
    const ct_intrinsic *row = binding->row;
    return (row->kind == kind || (row->kind == CT_GLOBAL && kind == CT_FUNCTION)) &&
           (!row->dialects || row->dialects & 1U << dialect);
}

const Binding *ct_registry_find_form(const Registry *registry, ct_intrinsic_kind kind, ct_form form,
                                     ct_value name, ct_dialect dialect) {
    for (const Binding *binding = registry->buckets[bucket_of(name)]; binding;
         binding = binding->older)
        if (same_string(binding->name, name) && binding->syntax == form &&
            serves(binding, kind, dialect))
            return binding;
    return NULL;
}

const Binding *ct_registry_find(const Registry *registry, ct_intrinsic_kind kind, ct_value name,
                                ct_dialect dialect) {
    return ct_registry_find_form(registry, kind, CT_FORM_PLAIN, name, dialect);
}

bool ct_is_visible(const Registry *registry, const Binding *binding, ct_dialect dialect) {
    return ct_registry_find_form(registry, binding->row->kind, (ct_form)binding->syntax,
                                 binding->name, dialect) == binding;
}

static bool can_be_named(const Binding *binding) {
    return binding->row->kind == CT_SPELL || has_form(binding, CT_FORM_PLAIN);
}

const Binding *ct_registry_find_named(const Registry *registry, ct_intrinsic_kind kind,
                                      ct_value name, ct_dialect dialect) {
    const Binding *binding = ct_registry_find(registry, kind, name, dialect);
    return binding && can_be_named(binding) ? binding : NULL;
}

void ct_registry_suggest(const Registry *registry, ct_intrinsic_kind kind, ct_dialect dialect,
                         Suggestion *suggestion) {
    for (size_t i = 0; i < REGISTRY_BUCKETS; i++)
        for (const Binding *binding = registry->buckets[i]; binding; binding = binding->older)
            if (serves(binding, kind, dialect) && can_be_named(binding))
                ct_suggest(suggestion, binding->name);
}

const char *ct_kind_name(ct_intrinsic_kind kind) {
    switch (kind) {
    case CT_FILTER:
        return "filter";
    case CT_TEST:
        return "test";
    case CT_FUNCTION:
        return "function";
    case CT_GLOBAL:
        return "global";
    case CT_SPELL:
        return "spell";
    case CT_COMMAND:
        return "command";
    case CT_FINISHER:
        return "finisher";
    default:
        return "method";
    }
}

void ct_fail_unknown(ct_run *run, ct_error_kind error, ct_intrinsic_kind kind, ct_value name,
                     ct_dialect dialect) {
    Suggestion suggestion = {.wanted = name};
    ct_registry_suggest(run->registry, kind, dialect, &suggestion);
    if (kind == CT_FILTER)
        ct_suggest_for_habit(&suggestion, HABIT_FILTER);
    ct_fail_as(run, error, "no %s is named '%.*s'", ct_kind_name(kind), STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
}

const Binding *ct_require(ct_run *run, ct_intrinsic_kind kind, ct_value name) {
    if (run->failed || !is_string(name)) {
        ct_fail_type(run, "the name of a filter or test", "a string", name);
        return NULL;
    }
    const Binding *binding =
        ct_registry_find_named(run->registry, kind, name, run->options.dialect);
    if (!binding)
        ct_fail_unknown(run, CT_ERROR_RUNTIME, kind, name, run->options.dialect);
    return binding;
}

const char *ct_grant_name(unsigned grant) {
    static const char names[][8] = {"write", "delete", "publish", "exec", "net", "agents"};
    return grant && (size_t)__builtin_ctz(grant) < COUNT_OF(names) ? names[__builtin_ctz(grant)]
                                                                   : NULL;
}
