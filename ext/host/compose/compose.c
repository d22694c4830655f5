/* Joins fragments into a prompt. They become one template, in which their text is string literals
 * and the values are JSON; rendering it or packing it then gives the same prompt. */
#include "ext/host/compose/compose.h"

#include <string.h>

enum {
    LONGEST_VARIABLE = 256
};

#define MAIN_NAME "prompt"

/* Keeps the first of each row of empty lines. */
static const char tidying[] =
    "{% for line in _text.strip().split('\\n') %}{% if line or loop.previtem %}"
    "{{ '\\n' if not loop.first }}{{ line }}{% endif %}{% endfor %}";

typedef struct Composition {
    const ct_layers *layers;
    ct_value data, variables;
    bool is_for_bundle;
    ct_text bundle;
    const Selection *selection;
    size_t count; /* of templates; the main one is last */
    const char *names[MOST_FRAGMENTS + 1];
    ct_template *templates[MOST_FRAGMENTS + 1];
    ct_value template_data[MOST_FRAGMENTS + 1];
} Composition;

static void release(void *compiled) {
    ct_template_release(compiled);
}

static bool add_template(ct_run *run, Composition *composition, const char *name, const char *label,
                         ct_value source, const ct_options *options) {
    ct_template *compiled = ct_failed(source) ? NULL
                                              : ct_compile(run, label, source.as.bytes,
                                                           ct_text_of(source).length, options);
    if (!compiled || !ct_defer(run, release, compiled))
        return false;
    composition->names[composition->count] = name;
    composition->template_data[composition->count] = composition->variables;
    composition->templates[composition->count++] = compiled;
    return true;
}

static void add_literal(ct_run *run, ct_value parts, const char *before, ct_value text,
                        const char *after) {
    ct_append(run, parts, ct_cstring(run, before));
    ct_append(run, parts, ct_to_json(run, ct_to_string(run, text)));
    ct_append(run, parts, ct_cstring(run, after));
}

/* A value goes through JSON, so that it keeps its type and spans count it as data. */
static void add_value(ct_run *run, const Composition *composition, ct_value parts, ct_value value,
                      const char *after) {
    value = composition->layers->options ? value : ct_to_string(run, value);
    add_literal(run, parts, "", ct_to_json(run, value), " | fromjson");
    ct_append(run, parts, ct_cstring(run, after));
}

/* Whether the main template can have a variable of this name, beside those that it uses itself. */
static bool is_variable(ct_run *run, ct_value name) {
    static const char taken[] = " true false none True False None not loop self joiner sys ";
    if (ct_type_of(name) != CT_STRING ||
        !ct_truth(run, ct_string_method(run, "isidentifier", name)))
        return false;
    const char *word = ct_to_cstring(run, ct_format(run, " %.*s ", CT_STRING_ARGS(name)));
    return word && word[1] != '_' && !strstr(taken, word);
}

/* A bundle is shipped, so it must not carry values that it has no use for. */
static bool is_named(const Selection *selection, ct_text name) {
    /* `AICODE_PROJECT_RULES` is by default this one. */
    static const char implied[] = "AICODE_PROJECT_RULES_PROJECT";
    if (name.length == sizeof implied - 1 && memcmp(name.bytes, implied, name.length) == 0)
        name.length -= strlen("_PROJECT");
    for (int number = 0; number < MOST_FRAGMENTS; number++) {
        ct_text body = ct_text_of(selection->fragments[number].body);
        if (body.length && memmem(body.bytes, body.length, name.bytes, name.length))
            return true;
    }
    return false;
}

/* A bundle's data can override these, and its date is that of the render. */
static void add_defaults(ct_run *run, const Composition *composition, ct_value parts) {
    ct_entries variables = ct_entries_of(run, composition->variables);
    for (const ct_entry *entry = variables.values;
         entry && entry < variables.values + variables.count; entry++) {
        if (!is_variable(run, entry->key) ||
            !is_named(composition->selection, ct_text_of(entry->key)))
            continue;
        bool was_given = ct_type_of(ct_item(run, composition->data, entry->key)) != CT_UNDEFINED;
        ct_append(run, parts,
                  ct_format(run, "{%% set %.*s = %.*s | default(", CT_STRING_ARGS(entry->key),
                            CT_STRING_ARGS(entry->key)));
        if (!was_given && ct_equal(run, entry->key, TEXT("AICODE_DATE")))
            ct_append(run, parts, TEXT("sys.date()) %}"));
        else if (!was_given && ct_equal(run, entry->key, TEXT("AICODE_PROJECT_RULES")))
            ct_append(run, parts, TEXT("AICODE_PROJECT_RULES_PROJECT) %}"));
        else
            add_value(run, composition, parts, entry->value, ") %}");
    }
}

static void add_plain_body(ct_run *run, const Composition *composition, ct_value parts,
                           ct_text body) {
    const char *plain = body.bytes, *limit = plain + body.length;
    for (const char *at = plain;
         ct_spend(run, 16) && (at = memmem(at, (size_t)(limit - at), "{{", 2)); at++) {
        const char *close = memmem(
            at, limit - at < LONGEST_VARIABLE ? (size_t)(limit - at) : LONGEST_VARIABLE, "}}", 2);
        ct_value name = ct_borrow(at + 2, close ? (size_t)(close - at) - 2 : 0, false);
        ct_value value = close ? ct_item(run, composition->variables, name) : ct_undefined();
        if (ct_type_of(value) == CT_UNDEFINED)
            continue;
        add_literal(run, parts, "{{ ", ct_borrow(plain, (size_t)(at - plain), false), " }}");
        ct_append(run, parts, TEXT("{{ "));
        if (composition->is_for_bundle && is_variable(run, name))
            ct_append(run, parts, ct_format(run, "%.*s }}", CT_STRING_ARGS(name)));
        else
            add_value(run, composition, parts, value, " }}");
        plain = close + 2;
        at = close + 1;
    }
    add_literal(run, parts, "{{ ", ct_borrow(plain, (size_t)(limit - plain), false), " }}");
}

/* The summary becomes blank lines, so that errors have the file's line numbers. */
static void add_template_body(ct_run *run, Composition *composition, ct_value parts,
                              const Fragment *fragment) {
    ct_value source = ct_list(run);
    ct_text skipped = ct_text_of(fragment->skipped);
    for (size_t i = 0; i < skipped.length; i++)
        if (skipped.bytes[i] == '\n')
            ct_append(run, source, TEXT("\n"));
    ct_append(run, source, fragment->body);
    if (composition->is_for_bundle)
        add_literal(run, parts, "{% include ", ct_cstring(run, fragment->name), " %}");
    else
        ct_append(run, parts, ct_format(run, "{{ _fragment(%zu) }}", composition->count));
    add_template(run, composition, fragment->name, fragment->path, ct_join(run, source, ""),
                 composition->layers->options);
}

/* Only the last part of a subagent's prompt gets its name, unless the data gives one. */
static void name_subagent(ct_run *run, Composition *composition, ct_value parts) {
    static const char key[] = "AICODE_SUBAGENT_NAME";
    if (ct_type_of(ct_get(run, composition->data, key)) != CT_UNDEFINED)
        return;
    ct_entries entries = ct_entries_of(run, composition->variables);
    composition->variables = ct_map(run);
    for (size_t i = 0; i < entries.count; i++)
        ct_put(run, composition->variables, entries.values[i].key, entries.values[i].value);
    ct_set(run, composition->variables, key, composition->selection->subagent);
    if (!composition->is_for_bundle || !is_named(composition->selection, ct_ctext(key)))
        return;
    ct_append(run, parts, ct_format(run, "{%% set %s = %s or ", key, key));
    add_value(run, composition, parts, composition->selection->subagent, " %}");
}

/* A template, or a part of a subagent's prompt, is left out if it turns out to be blank. */
static void add_fragment(ct_run *run, Composition *composition, ct_value parts,
                         const Fragment *fragment) {
    bool is_template = composition->layers->options && !fragment->is_plain;
    bool may_vanish = is_template || ct_is_string(composition->selection->subagent);
    ct_append(run, parts, may_vanish ? TEXT("{% set _body %}") : TEXT("{{ _gap() }}"));
    if (is_template)
        add_template_body(run, composition, parts, fragment);
    else
        add_plain_body(run, composition, parts, ct_text_of(fragment->body));
    if (may_vanish)
        ct_append(
            run, parts,
            TEXT("{% endset %}{% if _body.strip() %}{{ _gap() }}{{ _body.strip() }}{% endif %}"));
}

static bool compile_all(ct_run *run, Composition *composition) {
    composition->selection = ct_select_fragments(run, composition->layers);
    if (!composition->selection || ct_failed(composition->variables = ct_aicode_variables(
                                                 run, composition->layers, composition->data)))
        return false;
    ct_value parts = ct_list(run);
    if (composition->is_for_bundle)
        add_defaults(run, composition, parts);
    ct_append(run, parts, TEXT("{% set _gap = joiner('\\n\\n') %}{% set _text %}"));
    for (int number = 0; number < MOST_FRAGMENTS; number++) {
        const Fragment *fragment = &composition->selection->fragments[number];
        if (!fragment->name || ct_text_of(fragment->body).length == 0)
            continue;
        if (number == SUBAGENT_CONTEXT)
            name_subagent(run, composition, parts);
        add_fragment(run, composition, parts, fragment);
    }
    ct_append(run, parts,
              ct_format(run, "{%% endset %%}%s",
                        composition->selection->tidies ? tidying : "{{ _text }}"));
    return add_template(run, composition, MAIN_NAME, MAIN_NAME, ct_join(run, parts, ""),
                        &(ct_options){.generated = true});
}

static ct_value render_fragment(ct_run *run, void *self, const ct_arguments *arguments) {
    const Composition *composition = self;
    int64_t index = arguments->values[0].as.integer;
    return ct_render_value(run, composition->templates[index], composition->template_data[index]);
}

static ct_value render_all(ct_run *run, void *data) {
    static const ct_class renderer = {.name = "fragment", .call = render_fragment};
    Composition *composition = data;
    if (!compile_all(run, composition))
        return ct_bare(CT_FAILED);
    ct_value own = ct_map(run);
    ct_set(run, own, "_fragment", ct_object(run, &renderer, composition));
    return ct_render_value(run, composition->templates[composition->count - 1], own);
}

bool ct_compose(ct_run *run, const ct_layers *layers, ct_value data) {
    return ct_transact(run, render_all, &(Composition){.layers = layers, .data = data});
}

static ct_value compile_only(ct_run *run, void *data) {
    Composition *composition = data;
    ct_packer *packer = compile_all(run, composition) ? ct_packer_new(run) : NULL;
    for (size_t i = 0; packer && i < composition->count; i++)
        ct_packer_add(run, packer, composition->names[i], composition->templates[i]);
    if (packer)
        composition->bundle = ct_packer_finish(packer, NULL);
    return TEXT("");
}

ct_text ct_compose_bundle(ct_run *run, const ct_layers *layers, ct_value data) {
    Composition composition = {.layers = layers, .data = data, .is_for_bundle = true};
    return ct_transact(run, compile_only, &composition) ? composition.bundle : (ct_text){0};
}

static ct_value list_only(ct_run *run, void *data) {
    static const char *const layer_names[LAYER_COUNT] = {"project", "global", "local", "builtin"};
    Composition *composition = data;
    const Selection *selection = ct_select_fragments(run, composition->layers);
    composition->data = ct_list(run);
    for (int number = 0; selection && number < NUMBERS; number++) {
        const Fragment *fragment = &selection->fragments[number];
        if (!fragment->name)
            continue;
        ct_value row = ct_map(run);
        ct_set(run, row, "number",
               composition->layers->fragment ? ct_none() : ct_format(run, "%02d", number));
        ct_set(run, row, "layer", ct_cstring(run, layer_names[fragment->layer]));
        ct_set(run, row, "path", ct_mended_string(run, fragment->path, strlen(fragment->path)));
        ct_set(run, row, "summary", fragment->summary);
        ct_set(run, row, "empty", ct_boolean(ct_text_of(fragment->body).length == 0));
        ct_set(run, row, "hides", fragment->hidden);
        ct_append(run, composition->data, row);
    }
    return TEXT("");
}

ct_value ct_list_fragments(ct_run *run, const ct_layers *layers) {
    Composition composition = {.layers = layers};
    return ct_transact(run, list_only, &composition) ? composition.data : ct_bare(CT_FAILED);
}
