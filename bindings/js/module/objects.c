/* JavaScript's functions, dates and instances of classes, which templates read in place. */
#include "bindings/js/module/module.h"

/* An object's `self` is its index plus one, so that it is never NULL. */
static int32_t index_in(const void *self) {
    return (int32_t)(intptr_t)self - 1;
}

ct_value js_call(ct_run *run, int32_t index, ct_value positional, ct_value named) {
    ct_items items = ct_items_of(run, positional);
    ct_value arguments = ct_list(run);
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, arguments, items.values[i]);
    if (ct_is_mapping(named) && ct_length(run, named) > 0)
        ct_append(run, arguments, named);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : js_ask(ASK_CALL, index, arguments);
}

static ct_value call(ct_run *run, void *self, const ct_arguments *arguments) {
    ct_value positional = ct_list(run), named = ct_map(run);
    for (size_t i = 0; i < arguments->count; i++)
        ct_append(run, positional, arguments->values[i]);
    for (size_t i = 0; i < arguments->named; i++)
        ct_put(run, named, arguments->names[i], arguments->values[arguments->count + i]);
    return js_call(run, index_in(self), positional, named);
}

static ct_value property(ct_run *run, void *self, ct_value name) {
    return ct_is_string(name) ? js_ask(ASK_PROPERTY, index_in(self), name) : ct_undefined();
}

static ct_value entries(ct_run *run, void *self) {
    return js_ask(ASK_ENTRIES, index_in(self), ct_none());
}

static int64_t count_entries(ct_run *run, void *self) {
    ct_value mapping = entries(run, self);
    return ct_failed(mapping) ? -1 : ct_length(run, mapping);
}

static bool always_true(ct_run *run, void *self) {
    return true;
}

static ct_value as_string(ct_run *run, void *self) {
    return js_ask(ASK_TEXT, index_in(self), ct_none());
}

static ct_value text(ct_run *run, void *self, bool quoted) {
    return as_string(run, self);
}

/* An instance prints by its own `toString`. Without one, it prints as its properties do. */
static ct_value instance_text(ct_run *run, void *self, bool quoted) {
    ct_value own = as_string(run, self);
    return ct_type_of(own) == CT_UNDEFINED ? ct_to_string(run, entries(run, self)) : own;
}

static const ct_class classes[] = {
    [OBJECT_FUNCTION] = {"function", CT_RECORD, .call = call},
    [OBJECT_INSTANCE] = {"object", CT_MAPPING, .attribute = property, .length = count_entries,
                         .item = property, .entries = entries, .text = instance_text,
                         .truth = always_true},
    /* A date stands for its ISO text, so it compares, sorts and goes into JSON as that. */
    [OBJECT_DATE] = {"Date", CT_RECORD, .attribute = property, .text = text, .scalar = as_string},
};

ct_value js_object(ct_run *run, ObjectKind kind, int32_t index) {
    return ct_object(run, &classes[kind], (void *)(intptr_t)(index + 1));
}

int32_t js_index_of(ct_value value) {
    for (size_t kind = 0; kind < sizeof classes / sizeof *classes; kind++) {
        const void *self = ct_self(value, &classes[kind]);
        if (self)
            return index_in(self);
    }
    return -1;
}

/* ---- Tokenizers ---- */

static ct_value encode(ct_run *run, void *function, ct_text plain, bool is_start) {
    ct_value arguments = ct_list(run);
    ct_append(run, arguments, ct_borrow_text(plain));
    return js_call(run, index_in(function), arguments, ct_undefined());
}

static void free_tokenizer(void *tokenizer) {
    ct_tokenizer_free(tokenizer);
}

ct_tokenizer *js_tokenizer(ct_run *run, ct_value function) {
    /* Fitting a budget counts each message several times. */
    const size_t cache_size = 1 << 20;
    void *self = ct_self(function, &classes[OBJECT_FUNCTION]);
    ct_tokenizer *tokenizer = self ? ct_tokenizer_new(run, encode, self, cache_size) : NULL;
    return tokenizer && ct_defer(run, free_tokenizer, tokenizer) ? tokenizer : NULL;
}
