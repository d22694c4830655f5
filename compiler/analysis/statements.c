/* The analysis of statements. */
#include "compiler/analysis/analysis.h"

#include "runtime/access.h"
#include "runtime/text.h"

/* Each call of a macro is followed anew, until this many nodes have been visited, or this many
 * statements are open. After that each macro is only studied once, on its own. */
enum {
    MOST_VISITS = 200000,
    DEEPEST = 300
};

typedef struct Macro {
    const Node *node;
    VariableScope *names;
    Document *document;
    bool is_open, was_called;
} Macro;

static const ct_class macro_class = {.name = "Macro"};
const ct_class ct_import_class = {.name = "Import"};

void ct_note(Analysis *analysis, Subject subject, ct_value name, Place place, bool is_optional) {
    ct_run *run = analysis->run;
    const ct_entry *known = run->failed ? NULL : ct_map_find(run, analysis->found[subject], name);
    Finding *finding = known ? finding_of(known) : allocate(run, sizeof *finding);
    if (!finding || run->failed)
        return;
    if (!known) {
        *finding = (Finding){.document = analysis->document, .place = place};
        ct_map_put(run, analysis->found[subject], name,
                   (ct_value){CT_INTEGER, {.object = (Object *)finding}});
    }
    finding->is_optional |= is_optional;
    finding->is_certain |= analysis->conditions == 0;
}

/* ---- Variables ---- */

/* Gives the scope to go back to. */
static VariableScope *enter(Analysis *analysis, VariableScope *outer) {
    VariableScope *before = analysis->names, *names = allocate(analysis->run, sizeof *names);
    if (names && (names->variables = map_new(analysis->run, 4))) {
        names->outer = outer;
        names->sees_data = outer && outer->sees_data;
        analysis->names = names;
    }
    return before;
}

static void bind(Analysis *analysis, ct_value name, ct_value paths) {
    if (!analysis->run->failed)
        ct_map_put(analysis->run, analysis->names->variables, name, paths);
}

void ct_set_field(Analysis *analysis, ct_value name, ct_value paths) {
    const ct_entry *old = ct_map_find(analysis->run, analysis->fields, name);
    ct_map_put(analysis->run, analysis->fields, name,
               old ? ct_either_paths(analysis, old->value, paths) : paths);
}

static void assign(Analysis *analysis, const Node *target, ct_value paths) {
    if (target->kind == NODE_NAME) {
        bind(analysis, target->value, paths);
    } else if (target->kind == NODE_MEMBER) {
        ct_paths_of(analysis, target->subject, false);
        ct_set_field(analysis, target->value, paths);
    }
    /* In `for key, value in …items()`, only the second is part of the data. */
    for (const Node *item = target->kind == NODE_TUPLE ? target->items : NULL; item;
         item = item->next)
        assign(analysis, item,
               item == target->items ? ct_undefined() : ct_item_paths(analysis, paths));
}

static void visit_scoped(Analysis *analysis, const Node *nodes) {
    VariableScope *outer = enter(analysis, analysis->names);
    ct_visit_statements(analysis, nodes);
    analysis->names = outer;
}

static void visit_conditional(Analysis *analysis, const Node *nodes) {
    analysis->conditions++;
    visit_scoped(analysis, nodes);
    analysis->conditions--;
}

/* `a, b = x, y` pairs them up; all of the values are found before any is bound. */
static void visit_set(Analysis *analysis, const Node *target, const Node *value) {
    if (target->kind != NODE_TUPLE || (value->kind != NODE_TUPLE && value->kind != NODE_LIST)) {
        assign(analysis, target, ct_paths_of(analysis, value, false));
        return;
    }
    ct_value paths = ct_list(analysis->run);
    for (const Node *item = value->items; item; item = item->next)
        ct_append(analysis->run, paths, ct_paths_of(analysis, item, false));
    int64_t position = 0;
    for (const Node *item = target->items; item; item = item->next)
        assign(analysis, item, ct_item(analysis->run, paths, ct_integer(position++)));
}

/* After an `if`, a variable is whatever any branch left it as. */
static void visit_if(Analysis *analysis, const Node *node) {
    ct_run *run = analysis->run;
    Map *merged = map_new(run, 4), *counts = map_new(run, 4);
    int64_t branches = 1; /* one for doing nothing, unless there is an `else` */
    size_t conditions = analysis->conditions;
    for (const Node *branch = node->branches; branch && !run->failed; branch = branch->next) {
        ct_paths_of(analysis, branch->condition, true);
        analysis->conditions = conditions + 1;
        branches += branch->condition != NULL;
        VariableScope *outer = enter(analysis, analysis->names);
        ct_visit_statements(analysis, branch->body);
        const Map *set = analysis->names->variables;
        analysis->names = outer;
        for (const ct_entry *entry = set->entries;
             entry < set->entries + set->count && !run->failed; entry++) {
            ct_map_put(run, merged, entry->key,
                       ct_either_paths(analysis, entry->value,
                                       ct_item(run, map_value(merged), entry->key)));
            const ct_entry *count = ct_map_find(run, counts, entry->key);
            ct_map_put(run, counts, entry->key,
                       ct_integer(count ? count->value.as.integer + 1 : 1));
        }
    }
    analysis->conditions = conditions;
    for (uint32_t i = 0; !run->failed && i < merged->count; i++) {
        ct_entry entry = merged->entries[i];
        if (counts->entries[i].value.as.integer < branches) {
            ct_note(analysis, FOUND_TESTED, entry.key, node->place, true);
            entry.value =
                ct_either_paths(analysis, entry.value, ct_paths_of_name(analysis, entry.key));
        }
        bind(analysis, entry.key, entry.value);
    }
}

static void visit_for(Analysis *analysis, const Node *node) {
    const Node *clause = node->clause;
    ct_value items = ct_item_paths(analysis, ct_paths_of(analysis, clause->iterable, false));
    VariableScope *outer = enter(analysis, analysis->names);
    assign(analysis, clause->target, items);
    ct_paths_of(analysis, clause->filter, true);
    bind(analysis, LITERAL("loop"), ct_undefined());
    analysis->conditions += clause->filter != NULL;
    ct_visit_statements(analysis, node->body);
    analysis->conditions -= clause->filter != NULL;
    analysis->names = outer;
    visit_conditional(analysis, node->otherwise);
}

static void visit_with(Analysis *analysis, const Node *node) {
    VariableScope *outer = enter(analysis, analysis->names), *inner = analysis->names;
    for (const Node *binding = node->bindings; binding; binding = binding->next) {
        analysis->names = outer;
        ct_value paths = ct_paths_of(analysis, binding->assigned, false);
        analysis->names = inner;
        assign(analysis, binding->target, paths);
    }
    ct_visit_statements(analysis, node->body);
    analysis->names = outer;
}

/* ---- Macros ---- */

static void visit_macro(Analysis *analysis, Macro *macro, ct_value positional, ct_value named) {
    static const char special[][8] = {"varargs", "kwargs"};
    ct_run *run = analysis->run;
    Document *document = analysis->document;
    VariableScope *outer = enter(analysis, macro->names);
    analysis->document = macro->document;
    macro->is_open = macro->was_called = true;
    for (size_t i = 0; i < COUNT_OF(special); i++)
        bind(analysis, make_string(special[i], strlen(special[i]), 0), ct_undefined());
    bind(analysis, LITERAL("caller"), analysis->caller);
    analysis->caller = ct_undefined();
    int64_t position = 0;
    for (const Node *parameter = macro->node->parameters; parameter; parameter = parameter->next) {
        ct_value given = ct_either_paths(analysis, ct_item(run, positional, ct_integer(position++)),
                                         ct_item(run, named, parameter->value));
        bind(analysis, parameter->value,
             ct_either_paths(analysis, given, ct_paths_of(analysis, parameter->operand, false)));
    }
    ct_visit_statements(analysis, macro->node->body);
    macro->is_open = false;
    analysis->document = document;
    analysis->names = outer;
}

void ct_follow_call(Analysis *analysis, ct_value callee, const Node *arguments) {
    ct_run *run = analysis->run;
    ct_value positional = ct_list(run), named = ct_map(run), caller = analysis->caller;
    analysis->caller = ct_undefined();
    for (const Node *argument = arguments; argument; argument = argument->next) {
        ct_value paths = ct_paths_of(analysis, argument, false);
        if (argument->kind == NODE_KEYWORD)
            ct_put(run, named, argument->value, paths);
        else
            ct_append(run, positional, paths);
    }
    analysis->caller = caller;
    Macro *macro = ct_self(callee, &macro_class);
    if (macro && !macro->is_open && !run->failed && analysis->visits < MOST_VISITS &&
        analysis->depth < DEEPEST)
        visit_macro(analysis, macro, positional, named);
}

static void define_macro(Analysis *analysis, const Node *node) {
    Macro *macro = allocate(analysis->run, sizeof *macro);
    if (!macro || !PUSH(analysis->run, analysis->macros, macro))
        return;
    *macro = (Macro){.node = node, .names = analysis->names, .document = analysis->document};
    if (node->kind == NODE_MACRO) {
        bind(analysis, node->value, ct_object(analysis->run, &macro_class, macro));
        return;
    }
    /* The body of a `call` block is followed from where its macro calls it, if that can be seen. */
    analysis->caller = ct_object(analysis->run, &macro_class, macro);
    ct_paths_of(analysis, node->call, false);
    analysis->caller = ct_undefined();
    if (!macro->was_called)
        visit_macro(analysis, macro, ct_undefined(), ct_undefined());
}

/* ---- Other templates ---- */

static VariableScope *visit_other(Analysis *analysis, const Node *name, unsigned variant);

/* A parent runs after its child, and sees what that has set. */
static void visit_document(Analysis *analysis) {
    const Document *document = analysis->document;
    ct_visit_statements(analysis, document->tree ? document->tree->body : NULL);
    if (document->parent)
        visit_other(analysis, document->parent, WITH_CONTEXT);
}

/* Studies a template that has a constant name, and gives its top-level names. */
static VariableScope *visit_other(Analysis *analysis, const Node *name, unsigned variant) {
    ct_paths_of(analysis, name, false);
    VariableScope *found = NULL;
    if (name->kind == NODE_CHOICE) {
        found = visit_other(analysis, name->if_true, variant);
        if (name->otherwise)
            found = visit_other(analysis, name->otherwise, variant);
    } else if (name->kind == NODE_LIST || name->kind == NODE_TUPLE) {
        for (const Node *item = name->items; item && !found; item = item->next)
            found = visit_other(analysis, item, variant | (item->next ? IGNORE_MISSING : 0));
    } else if (name->kind == NODE_CONSTANT && is_string(name->value)) {
        ct_note(analysis, FOUND_INCLUDE, name->value, name->place, false);
        Document *outer_document = analysis->document,
                 *other = analysis->load(analysis, name->value, name->place, variant);
        if (!other || other->is_open || analysis->visits >= MOST_VISITS * 4 ||
            analysis->depth >= DEEPEST)
            return NULL;
        VariableScope *outer = enter(analysis, variant & WITH_CONTEXT ? analysis->names : NULL);
        analysis->document = other;
        other->is_open = true;
        visit_document(analysis);
        other->is_open = false;
        found = analysis->names;
        analysis->document = outer_document;
        analysis->names = outer;
    }
    return found;
}

static void visit_import(Analysis *analysis, const Node *node) {
    VariableScope *names = visit_other(analysis, node->template, node->variant);
    if (node->kind == NODE_IMPORT)
        bind(analysis, node->value,
             names ? ct_object(analysis->run, &ct_import_class, names) : ct_undefined());
    for (const Node *wanted = node->names; wanted; wanted = wanted->next) {
        const ct_entry *entry =
            names ? ct_map_find(analysis->run, names->variables, wanted->value) : NULL;
        assign(analysis, wanted->operand, entry ? entry->value : ct_undefined());
    }
}

/* ---- Spells and commands ---- */

static void visit_spell(Analysis *analysis, const Node *node) {
    const Tag *tag = node->tag;
    const char *row = tag->spell->row->name, *colon = strchr(row, ':');
    analysis->grants |= tag->spell->row->grants;
    ct_note(analysis, FOUND_SPELL, tag->spell->name, node->place, false);
    if (has_form(tag->spell, CT_FORM_NODE_PART) || has_form(tag->spell, CT_FORM_NODE_COUNT)) {
        ct_note(analysis, FOUND_NODE, tag->key, node->place,
                has_form(tag->spell, CT_FORM_NODE_COUNT));
    } else if (is_string(tag->key) && colon) {
        ct_value variable = ct_concatenate(
            analysis->run,
            (ct_value[]){make_string(colon + 1, strcspn(colon + 1, "*"), 0), tag->key}, 2);
        ct_note(analysis, has_body(tag) ? FOUND_WRITTEN : FOUND_STATE, variable, node->place,
                false);
    }
    for (const Node *attribute = node->attributes; attribute; attribute = attribute->next) {
        const Node *value = attribute->body;
        if (string_is(attribute->value, "nodename") && value && value->kind == NODE_TEXT &&
            !value->next)
            ct_note(analysis, FOUND_NODE, value->value, node->place, true);
        ct_visit_statements(analysis, value);
    }
    ct_visit_statements(analysis, node->body);
    ct_visit_statements(analysis, node->rest);
}

static void visit_command(Analysis *analysis, const Node *node) {
    const Binding *row = ct_registry_find(analysis->run->registry, CT_COMMAND, node->value,
                                          analysis->options.dialect);
    analysis->grants |= row ? row->row->grants : 0;
    ct_note(analysis, FOUND_COMMAND, node->value, node->place, false);
    ct_visit_statements(analysis, node->body);
}

static void visit_statement(Analysis *analysis, const Node *node) {
    switch (node->kind) {
    case NODE_TEXT:
    case NODE_ERROR: /* the variables that it would have bound are not known */
        break;
    case NODE_IF:
        if (node->variant)
            ct_note(analysis, FOUND_OPTIONAL,
                    ct_format(analysis->run, "%s:%u", analysis->document->name, node->place.line),
                    node->place, false);
        visit_if(analysis, node);
        break;
    case NODE_FOR:
        visit_for(analysis, node);
        break;
    case NODE_WITH:
        visit_with(analysis, node);
        break;
    case NODE_SET:
        visit_set(analysis, node->target, node->assigned);
        break;
    case NODE_BLOCK: /* a child may replace it */
        visit_conditional(analysis, node->body);
        break;
    case NODE_SET_BLOCK:
        visit_scoped(analysis, node->body);
        ct_paths_of(analysis, node->filter, false);
        assign(analysis, node->target, ct_undefined());
        break;
    case NODE_CALL_BLOCK:
    case NODE_MACRO:
        define_macro(analysis, node);
        break;
    case NODE_EXTENDS:
        analysis->document->parent = node->template;
        break;
    case NODE_INCLUDE:
        visit_other(analysis, node->template, node->variant);
        break;
    case NODE_IMPORT:
    case NODE_FROM:
        visit_import(analysis, node);
        break;
    case NODE_SPELL:
        visit_spell(analysis, node);
        break;
    case NODE_COMMAND:
        visit_command(analysis, node);
        break;
    default:
        for (int i = 0; i < MOST_CHILDREN; i++) {
            if (node->children[i] && is_statement(node->children[i]))
                visit_scoped(analysis, node->children[i]);
            for (const Node *value = node->children[i]; value && !is_statement(value);
                 value = value->next)
                ct_paths_of(analysis, value, false);
        }
    }
}

void ct_visit_statements(Analysis *analysis, const Node *nodes) {
    analysis->depth++;
    for (const Node *node = nodes; node && !analysis->run->failed;
         node = node->next, analysis->visits++)
        visit_statement(analysis, node);
    analysis->depth--;
}

void ct_analyze(Analysis *analysis, Document *document) {
    ct_run *run = analysis->run;
    for (int subject = 0; subject < SUBJECT_COUNT; subject++)
        analysis->found[subject] = map_new(run, 4);
    analysis->fields = map_new(run, 4);
    analysis->document = document;
    enter(analysis, NULL);
    if (run->failed)
        return;
    analysis->names->sees_data = document->is_open = true;
    visit_document(analysis);
    analysis->conditions++;
    for (size_t i = 0; i < analysis->macros.count && !run->failed; i++)
        if (!analysis->macros.items[i]->was_called)
            visit_macro(analysis, analysis->macros.items[i], ct_undefined(), ct_undefined());
}
