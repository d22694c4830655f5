/* Contexts, and running one template from another: include, import and extends. */
#include "vm/frame.h"

#include "runtime/print.h"

static const ct_entry *find_in(ct_run *run, const Map *map, ct_value name) {
    return map && map->count ? map_find_name(run, map, name) : NULL;
}

static ct_value look_in_data(ct_run *run, ct_value data, ct_value name) {
    if (is_type(data, CT_MAP)) {
        const ct_entry *entry = map_find_name(run, data.as.map, name);
        return entry ? entry->value : ct_undefined();
    }
    if (is_undefined(data))
        return data;
    return has_protocol(data, CT_MAPPING) ? host_item(run, data, name)
                                          : ct_attribute(run, data, name);
}

ct_value ct_look_up(ct_run *run, const Context *context, const Link *link) {
    const ct_entry *entry = find_in(run, context->variables, link->name);
    if (entry || (entry = find_in(run, context->locals, link->name)))
        return entry->value;
    ct_value found = look_in_data(run, context->data, link->name);
    if (!is_undefined(found))
        return found;
    if (has_language(run))
        return run->language->global(run, link->name);
    return global_or_node(run, link);
}

bool ct_export(ct_run *run, const Context *context, ct_value name, ct_value value, bool hidden) {
    write_barrier(run, context->variables->birth);
    if (!ct_map_put(run, context->variables, name, value) || !context->exports)
        return !run->failed;
    if (!hidden)
        return ct_map_put(run, context->exports, name, value);
    const ct_entry *entry = ct_map_find(run, context->exports, name);
    return !entry || ct_map_remove(run, context->exports, entry);
}

static bool put_all(ct_run *run, Map *target, const Map *source) {
    for (uint32_t i = 0; source && i < source->count && spend(run, 4); i++)
        ct_map_put(run, target, source->entries[i].key, source->entries[i].value);
    return !run->failed;
}

/* A variable that was set to another, unset one is undefined, but it is set. */
static bool is_unset(ct_value value, ct_value name) {
    return is_absent(value) && is_string(name) && same_string(value, name);
}

Context *ct_derive_context(ct_run *run, const Frame *frame, const OperandList *locals) {
    const Context *outer = frame->context;
    Context *context = allocate(run, sizeof *context);
    Map *map = map_new(run, (size_t)locals->named);
    if (!context || !map || !put_all(run, map, outer->locals) ||
        !put_all(run, map, outer->variables))
        return NULL;
    const int32_t *values = locals->values + locals->count;
    for (int32_t i = 0; i < locals->named && spend(run, 4); i++)
        if (!is_unset(operand_of(frame, values[i]), operand_of(frame, values[locals->named + i])))
            ct_map_put(run, map, operand_of(frame, values[locals->named + i]),
                       operand_of(frame, values[i]));
    *context = (Context){
        .data = outer->data, .locals = map->count ? map : NULL, .youngest = outer->youngest};
    return run->failed ? NULL : context;
}

ALWAYS_INLINE Ancestor *new_ancestor(ct_run *run, const Program *program) {
    if (UNLIKELY(run->tracing))
        program = ct_traced(run, program);
    Ancestor *ancestor = program ? allocate(run, sizeof *ancestor) : NULL;
    if (ancestor)
        *ancestor = (Ancestor){program, NULL};
    return ancestor;
}

ALWAYS_INLINE bool run_ancestors(ct_run *run, const Program *program, Context *context,
                                 bool nested) {
    Ancestor *ancestor = new_ancestor(run, program);
    if (!ancestor)
        return false;
    context->youngest = ancestor;
    if ((context->exports || program->header.flags & SECTION_INHERITS || has_language(run)) &&
        !(context->variables = map_new(run, 4)))
        return false;
    if (!context->variables && !context->locals && is_type(context->data, CT_MAP))
        context->only = context->data.as.map;
    ct_options outer = enter_options(run, program);
    bool succeeded = true;
    for (; ancestor && succeeded; ancestor = ancestor->parent) {
        Frame *frame = frame_new(run, ancestor->program->functions, context, ancestor, NULL);
        run->has_secrets |= ancestor->program->ciphertext_section.length != 0;
        succeeded = nested ? ct_execute_nested(run, frame) : frame && ct_execute(run, frame);
    }
    memcpy(&run->options, &outer, sizeof outer);
    return succeeded;
}

static bool run_in_context(ct_run *run, const Program *program, Context *context) {
    return run_ancestors(run, program, context, true);
}

ALWAYS_INLINE Context *new_context(ct_run *run, ct_value data) {
    Context *context = allocate(run, sizeof *context);
    if (context)
        *context = (Context){.data = data};
    return context;
}

bool ct_run_template(ct_run *run, const Program *program, ct_value data, bool nested) {
    Context *context = new_context(run, data);
    ct_value outer = run->data;
    run->data = data;
    if (has_language(run)) {
        /* Only a nested call notes its frame, which `ct_running_context` needs. */
        nested = true;
        run->options.strict |= run->language->is_strict;
    }
    bool succeeded = context && run_ancestors(run, program, context, nested);
    run->data = outer;
    return succeeded;
}

static const Program *find_template(ct_run *run, ct_value name) {
    if (has_language(run))
        return run->language->find_template(run, name, CT_ONE_TEMPLATE);
    name = scalar_of(run, name);
    if (is_string(name))
        return run->find_template(run, name);
    ct_fail_type(run, "a template's name", "a string", name);
    return NULL;
}

static bool is_not_found(const ct_run *run) {
    return run->failure.error.kind == CT_ERROR_NOT_FOUND && !run->failure.error.line;
}

/* The first template of a list that exists. */
static const Program *select_template(ct_run *run, ct_value names) {
    if (is_string(scalar_of(run, names)) || is_undefined(names))
        return find_template(run, names);
    ct_items items = ct_truth(run, names) ? ct_items_of(run, names) : (ct_items){0};
    for (size_t i = 0; i < items.count && !run->failed; i++) {
        const Program *program = is_undefined(items.values[i]) || is_immediate(items.values[i])
                                     ? NULL
                                     : find_template(run, items.values[i]);
        if (program)
            return program;
        if (run->failed && is_not_found(run))
            ct_recover(run);
    }
    ct_value listed = run->failed ? failure() : ct_to_string(run, names);
    if (!ct_failed(listed))
        ct_fail_as(run, CT_ERROR_NOT_FOUND, "none of the templates %.*s was found",
                   STRING_ARGS(listed));
    return NULL;
}

/* ---- Modules ---- */

typedef struct Module {
    Object object;
    const Program *program;
    Map *exports;
    ct_value text;
} Module;

static ct_value module_attribute(ct_run *run, void *self, ct_value name) {
    const Module *module = self;
    const ct_entry *entry = ct_map_find(run, module->exports, name);
    if (entry)
        return entry->value;
    run->missed = map_value(module->exports);
    return make_undefined(name, UNDEFINED_MEMBER);
}

static ct_value module_text(ct_run *run, void *self, bool quoted) {
    const Module *module = self;
    return quoted ? ct_format(run, "<TemplateModule '%s'>", module->program->name) : module->text;
}

static ct_value make_module(ct_run *run, const Program *program, Context *context) {
    static const ct_class module_class = {
        .name = "TemplateModule", .attribute = module_attribute, .text = module_text};
    Module *module = allocate(run, sizeof *module);
    if (!module || !context || !(context->exports = map_new(run, 4)))
        return failure();
    size_t start = output_size(run);
    run_in_context(run, program, context);
    *module = (Module){
        {&module_class, module}, program, context->exports, ct_capture(run, start, STRING_SAFE)};
    return run->failed ? failure() : make_object(&module->object);
}

ct_value ct_make_module(ct_run *run, const Program *program, ct_value data) {
    return make_module(run, program, new_context(run, data));
}

/* Without a context a template can only give one result, so it runs once in a render. */
static ct_value shared_module(ct_run *run, const Program *program) {
    ct_value key = ct_integer((int64_t)(intptr_t)program);
    ct_value module = ct_item(run, run->modules, key);
    if (!is_undefined(module))
        return module;
    module = ct_make_module(run, program, ct_undefined());
    return ct_remember(run, &run->modules, key, module) ? module : failure();
}

ct_value ct_import(ct_run *run, const Frame *frame, const Instruction *import) {
    const Program *program = find_template(run, operand_of(frame, import->b));
    if (!program)
        return failure();
    if (!(import->mode & LOAD_WITH_CONTEXT))
        return shared_module(run, program);
    return make_module(run, program,
                       ct_derive_context(run, frame, operand_list(frame->program, import->c)));
}

bool ct_include(ct_run *run, const Frame *frame, const Instruction *include) {
    ct_value names = operand_of(frame, include->a);
    ct_wanted wanted =
        include->mode & LOAD_IF_PRESENT ? CT_FIRST_TEMPLATE_OR_NONE : CT_FIRST_TEMPLATE;
    const Program *program = has_language(run) ? run->language->find_template(run, names, wanted)
                                               : select_template(run, names);
    if (!program) {
        if ((include->mode & (LOAD_IF_PRESENT | LOAD_OR_NOTICE)) && is_not_found(run))
            ct_recover(run);
        run->place = place_of(frame->program, include);
        if (!run->failed && (include->mode & LOAD_OR_NOTICE) && extension_of(run))
            extension_of(run)->missing(run, "%s", run->failure.message);
        return !run->failed;
    }
    if (!(include->mode & LOAD_WITH_CONTEXT))
        return ct_write_value(run, shared_module(run, program));
    Context *context = ct_derive_context(run, frame, operand_list(frame->program, include->b));
    return context && run_in_context(run, program, context);
}

bool ct_extend(ct_run *run, const Frame *frame, ct_value name) {
    size_t length = 0;
    for (const Ancestor *ancestor = frame->context->youngest; ancestor; ancestor = ancestor->parent)
        length++;
    if (frame->ancestor->parent)
        ct_fail(run, "a template can extend only one other");
    else if (length > run->limits.depth)
        ct_fail_limit(run, "the depth of inheritance passes", run->limits.depth, "depth");
    const Program *program = run->failed ? NULL : find_template(run, name);
    Ancestor *parent = program ? new_ancestor(run, program) : NULL;
    if (!parent)
        return false;
    frame->ancestor->parent = parent;
    ct_keep(run);
    return true;
}
