/* Calling intrinsics and other callable values. */
#include "runtime/intrinsic.h"

#include "runtime/access.h"
#include "runtime/text.h"

static bool refuse_keyword(ct_run *run, const Binding *binding, ct_value name) {
    Suggestion suggestion = {.wanted = name};
    for (size_t i = binding->positional_only; i < binding->count; i++)
        ct_suggest(&suggestion, binding->parameters[i].name);
    ct_fail(run, "%s(%s) takes no argument named '%.*s'", binding->row->name,
            binding->row->parameters ? binding->row->parameters : "", STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
    return false;
}

/* Puts the keyword arguments in `args` or `extra`, and sets a bit in `given` for each parameter. */
static bool bind_keywords(ct_run *run, const Binding *binding, const ct_arguments *arguments,
                          ct_value *args, Map *extra, unsigned *given) {
    for (size_t i = 0; i < arguments->named; i++) {
        ct_value name = arguments->names[i], value = arguments->values[arguments->count + i];
        size_t at = binding->positional_only;
        while (at < binding->count && !same_string(binding->parameters[at].name, name))
            at++;
        if (at == binding->count) {
            if (extra ? !ct_map_put(run, extra, name, value) : !refuse_keyword(run, binding, name))
                return false;
        } else if (*given & 1U << at) {
            ct_fail(run, "%s was given '%.*s' twice", binding->row->name, STRING_ARGS(name));
            return false;
        } else {
            args[at] = value;
            *given |= 1U << at;
        }
    }
    return true;
}

ct_value ct_bind_and_call(ct_run *run, const Binding *binding, const ct_arguments *arguments) {
    const ct_intrinsic *row = binding->row;
    size_t count = binding->count, plain = arguments->count < count ? arguments->count : count;
    ct_value args[MOST_PARAMETERS];
    for (size_t i = 0; i < count; i++)
        args[i] = i < plain ? arguments->values[i] : binding->parameters[i].preset;
    if (binding->takes_rest)
        args[count++] = ct_list_of(run, arguments->count > plain ? arguments->values + plain : NULL,
                                   arguments->count - plain, FLAVOR_TUPLE);
    else if (arguments->count > plain)
        return ct_fail(run, "too many arguments for %s(%s)", row->name,
                       row->parameters ? row->parameters : "");
    Map *extra = binding->takes_keywords ? map_new(run, arguments->named) : NULL;
    if (extra)
        args[count] = map_value(extra);
    unsigned given = (1U << plain) - 1;
    if (run->failed ||
        (arguments->named && !bind_keywords(run, binding, arguments, args, extra, &given)))
        return failure();
    for (size_t i = plain; i < binding->required; i++)
        if (!(given & 1U << i))
            return ct_fail(run, "%s(%s) needs the argument '%.*s'", row->name, row->parameters,
                           STRING_ARGS(binding->parameters[i].name));
    return call_bound(run, binding, args);
}

ct_value ct_invoke(ct_run *run, const Binding *binding, const ct_arguments *arguments) {
    size_t start = output_size(run);
    return finish_call(run, start, ct_bind_and_call(run, binding, arguments));
}

ct_value ct_call_intrinsic(ct_run *run, ct_intrinsic_kind kind, const char *name,
                           const ct_arguments *arguments) {
    const Binding *binding = ct_require(run, kind, make_string(name, strlen(name), 0));
    return binding ? ct_invoke(run, binding, arguments) : failure();
}

bool ct_is_callable(ct_value value) {
    return is_type(value, CT_OBJECT) && value.as.object->type->call;
}

ct_value ct_call(ct_run *run, ct_value callee, const ct_arguments *arguments) {
    if (!ct_is_callable(callee))
        return ct_fail_type(run, "what is called", "a macro or a function", callee);
    size_t start = output_size(run);
    spend(run, CALL_STEPS);
    return finish_call(run, start,
                       callee.as.object->type->call(run, callee.as.object->self, arguments));
}

ct_value ct_global_value(ct_run *run, const Binding *binding) {
    if (binding->row->kind == CT_GLOBAL)
        return ct_invoke(run, binding, &(ct_arguments){0});
    return make_object((Object *)&binding->object);
}

void *ct_intrinsic_data(const ct_run *run) {
    return run->callee->row->data;
}

static bool refuse_argument(ct_run *run, ct_value value, const char *what, const char *expected) {
    if (is_undefined(value))
        ct_fail_undefined(run, value);
    ct_fail(run, "%s: %s must be %s, not %s", run->callee->row->name, what, expected,
            ct_type_name(value));
    return false;
}

bool ct_expect_string(ct_run *run, ct_value value, const char *what) {
    return is_string(value) || refuse_argument(run, value, what, "a string");
}

bool ct_expect_integer(ct_run *run, ct_value value, const char *what) {
    return is_integer(value) || refuse_argument(run, value, what, "a 64-bit integer");
}

/* ---- Methods ---- */

typedef struct BoundMethod {
    Object object;
    const Binding *method;
    ct_value receiver;
} BoundMethod;

static ct_value call_method(ct_run *run, void *self, const ct_arguments *arguments) {
    const BoundMethod *bound = self;
    size_t total = arguments->count + arguments->named;
    ct_value *values = allocate_array(run, total + 1, sizeof *values);
    if (!values)
        return failure();
    values[0] = bound->receiver;
    for (size_t i = 0; i < total; i++)
        values[i + 1] = arguments->values[i];
    return ct_invoke(
        run, bound->method,
        &(ct_arguments){values, arguments->count + 1, arguments->names, arguments->named});
}

static ct_value method_text(ct_run *run, void *self, bool quoted) {
    const BoundMethod *bound = self;
    return ct_format(run, "<built-in method %s of %s object>", bound->method->row->name,
                     ct_type_name(bound->receiver));
}

static const ct_class method_class = {.name = "method", .call = call_method, .text = method_text};

ct_intrinsic_kind ct_method_kind(ct_value receiver) {
    if (is_string(receiver))
        return CT_STRING_METHOD;
    if (ct_is_mapping(receiver))
        return CT_MAP_METHOD;
    if (ct_is_list(receiver))
        return CT_LIST_METHOD;
    return is_number(receiver) ? CT_NUMBER_METHOD : CT_FUNCTION;
}

bool ct_method_applies(ct_run *run, const Binding *method, ct_value receiver) {
    if (!method->row->mutates)
        return true;
    if (has_language(run) &&
        (run->language->forbids_changes || is_type(current(run, receiver), CT_OBJECT)))
        return false;
    return run->options.dialect != CT_DIALECT_CHAT && !ct_is_tuple(receiver) &&
           !ct_is_range(receiver);
}

ct_value ct_bind_method(ct_run *run, ct_value receiver, ct_value name) {
    ct_intrinsic_kind kind = ct_method_kind(receiver);
    if (kind == CT_FUNCTION || !spend(run, CALL_STEPS + size_of(name) / 16))
        return absent();
    const Binding *method = ct_registry_find_named(run->registry, kind, name, run->options.dialect);
    if (!method)
        return absent();
    if (!ct_method_applies(run, method, receiver))
        return run->options.dialect == CT_DIALECT_CHAT
                   ? UNDEFINED_BECAUSE("a chat template may not change a list or a mapping; build "
                                       "a new one, and keep it in a namespace")
                   : fall_back(run, receiver, name, CT_ACCESS_MEMBER, absent());
    BoundMethod *bound = allocate(run, sizeof *bound);
    if (!bound)
        return failure();
    *bound = (BoundMethod){{&method_class, bound}, method, receiver};
    return make_object(&bound->object);
}

static ct_value call_form(ct_run *run, ct_form form, ct_value name, ct_value receiver,
                          ct_value key) {
    const Binding *row = ct_registry_find_form(run->registry, ct_method_kind(receiver), form, name,
                                               run->options.dialect);
    ct_arguments arguments = {.values = (ct_value[]){receiver, key}, .count = 2};
    return row ? ct_invoke(run, row, &arguments) : absent();
}

ct_value ct_index_method(ct_run *run, ct_value method, ct_value key) {
    const BoundMethod *bound = ct_self(method, &method_class);
    if (!bound)
        return absent();
    return call_form(run, CT_FORM_INDEX, bound->method->name, bound->receiver, key);
}

ct_value ct_other_member(ct_run *run, ct_value list, ct_value name) {
    return call_form(run, CT_FORM_ANY_MEMBER, LITERAL(ROW_ANY_MEMBER), list, name);
}
