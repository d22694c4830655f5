/* The registry of intrinsics, and calling one: binding arguments to its parameters. */
#ifndef CT_RUNTIME_INTRINSIC_H
#define CT_RUNTIME_INTRINSIC_H

#include "runtime/output.h"

enum {
    MOST_PARAMETERS = 12,
    REGISTRY_BUCKETS = 1024,
    CALL_STEPS = 6
};

typedef struct Parameter {
    ct_value name, preset; /* `preset` is the default */
} Parameter;

/* A row, with its parameters parsed. */
struct Binding {
    ct_function *function;
    uint8_t count;           /* of plain parameters; `*args` and `**kwargs` follow them */
    uint8_t required;        /* the first so many have no default */
    uint8_t positional_only; /* the first so many cannot be named */
    bool takes_rest, takes_keywords;
    bool is_standard; /* from the standard library, so the compiler may inline it */
    uint8_t syntax;   /* the row's form, if only syntax of its own finds it; else CT_FORM_PLAIN */
    const Parameter *parameters;
    const ct_intrinsic *row;
    ct_value name;
    Object object;        /* the function as a value */
    const Binding *older; /* in the same bucket */
    const Binding *older_pattern;
};

static inline bool has_trait(const Binding *binding, unsigned traits) {
    return binding->row->traits & traits;
}
static inline bool has_form(const Binding *binding, ct_form form) {
    return binding->row->form == form;
}

struct Registry {
    const Binding *buckets[REGISTRY_BUCKETS];
    const Binding *patterns; /* the spells with a `*` in their names */
    struct RegistryBlock *blocks;
    bool has_own_map_methods; /* the host has added one, which a bundle may not have known */
};

bool ct_registry_add(Registry *registry, const ct_allocator *allocator, const ct_intrinsic *rows,
                     size_t count, size_t row_size, bool is_standard);
void ct_registry_free(Registry *registry, const ct_allocator *allocator);
/* The newest row of this kind and name in the dialect, or NULL. */
const Binding *ct_registry_find(const Registry *registry, ct_intrinsic_kind kind, ct_value name,
                                ct_dialect dialect);
/* The same among the rows that only their own syntax finds: roots, indexes and any member. */
const Binding *ct_registry_find_form(const Registry *registry, ct_intrinsic_kind kind, ct_form form,
                                     ct_value name, ct_dialect dialect);
/* Whether the dialect has this row, and no newer one hides it. */
bool ct_is_visible(const Registry *registry, const Binding *binding, ct_dialect dialect);
/* `ct_registry_find` for a name that a template or its data has spelled. It finds no internal row.
 */
const Binding *ct_registry_find_named(const Registry *registry, ct_intrinsic_kind kind,
                                      ct_value name, ct_dialect dialect);
/* Offers every name of this kind in the dialect. */
void ct_registry_suggest(const Registry *registry, ct_intrinsic_kind kind, ct_dialect dialect,
                         Suggestion *suggestion);
const char *ct_kind_name(ct_intrinsic_kind kind);

/* Fails the run for a name that no row has, with "did you mean". */
void ct_fail_unknown(ct_run *run, ct_error_kind error, ct_intrinsic_kind kind, ct_value name,
                     ct_dialect dialect);
/* Finds a row for the running template's dialect, or fails the run. */
const Binding *ct_require(ct_run *run, ct_intrinsic_kind kind, ct_value name);
/* A function or global as a value. */
ct_value ct_global_value(ct_run *run, const Binding *binding);
/* The kind of the methods that a value has; CT_FUNCTION if it has none. */
ct_intrinsic_kind ct_method_kind(ct_value receiver);
/* Whether this receiver may use a method of its kind: a tuple or `chat` may change nothing. */
bool ct_method_applies(ct_run *run, const Binding *method, ct_value receiver);
/* A method as a value; `absent` if the receiver has none of that name. */
ct_value ct_bind_method(ct_run *run, ct_value receiver, ct_value name);
/* `method[key]`, from the CT_FORM_INDEX row that has the method's name; else `absent`. */
ct_value ct_index_method(ct_run *run, ct_value method, ct_value key);
/* `list.name` for a name that is no method, from the CT_FORM_ANY_MEMBER row; else `absent`. */
#define ROW_ANY_MEMBER "KEY"
ct_value ct_other_member(ct_run *run, ct_value list, ct_value name);
bool ct_is_callable(ct_value value);

ct_value ct_call_within_views(ct_run *run, const Binding *binding, const ct_value *args);

/* Calls a row whose `args` are already one for each parameter. The result may be CT_WRITTEN. */
ALWAYS_INLINE ct_value call_bound(ct_run *run, const Binding *binding, const ct_value *args) {
    run->callee = binding;
    run->fuel -= CALL_STEPS;
    return UNLIKELY(run->has_hidden_values) ? ct_call_within_views(run, binding, args)
                                            : binding->function(run, args);
}
/* Binds and calls. The result may be CT_WRITTEN. */
ct_value ct_bind_and_call(ct_run *run, const Binding *binding, const ct_arguments *arguments);
/* Binds and calls, and gives an ordinary value. */
ct_value ct_invoke(ct_run *run, const Binding *binding, const ct_arguments *arguments);

/* Turns a result that was written from `start` into a string. Flags on CT_WRITTEN become its. */
static inline ct_value finish_call(ct_run *run, size_t start, ct_value result) {
    if (is_type(result, CT_WRITTEN))
        return ct_capture(run, start, result.head & FLAG_MASK);
    return UNLIKELY(run->failed) ? failure() : result;
}

/* For intrinsics: each checks an argument's type, and otherwise fails the run in words that name
 * the intrinsic being called and `what`. */
bool ct_expect_string(ct_run *run, ct_value value, const char *what);
bool ct_expect_integer(ct_run *run, ct_value value, const char *what);

#endif
