/* `ct_references`: where a source mentions one name, and which of those places mean one thing.
 *
 * Each place gets the id of its symbol. Where it is not certain that a scope's variable hides an
 * outer one, the two get one symbol, so that renaming a symbol never changes what a template means.
 */
#include "compiler/analysis/check.h"
#include "compiler/compiler.h"
#include "runtime/unicode.h"

#define TOP LITERAL("top")
#define BLOCK LITERAL("block")

typedef struct NameScope {
    struct NameScope *outer;
    ct_value symbol;     /* that the name has here; undefined until it is first mentioned */
    unsigned conditions; /* how many enclose the current place, within this scope */
} NameScope;

typedef struct Finder {
    ct_run *run;
    ct_text source;
    ct_value name;
    ct_value mentions, loads;
    ct_value imports; /* for each name that an import gives, its `template` and any `original` */
    NameScope *scope;
    bool reads_context;
} Finder;

/* ---- Places ---- */

static bool is_word_byte(const Finder *finder, size_t at) {
    char byte = at < finder->source.length ? finder->source.bytes[at] : '\0';
    return byte == '_' || (byte & 0x80) || is_ascii_letter(byte) || is_ascii_digit(byte);
}

static bool is_word_at(const Finder *finder, ct_value word, size_t at) {
    return at + size_of(word) <= finder->source.length &&
           same_bytes(finder->source.bytes + at, word.as.bytes, size_of(word)) &&
           !is_word_byte(finder, at - 1) && !is_word_byte(finder, at + size_of(word));
}

/* The tree has no place for a name inside a statement, so it is looked for. */
static size_t find_word(const Finder *finder, ct_value word, size_t from) {
    while (from < finder->source.length && !is_word_at(finder, word, from))
        from++;
    return from;
}

static size_t find_name_after(const Finder *finder, ct_value keyword, size_t from) {
    return find_word(finder, finder->name, find_word(finder, keyword, from) + size_of(keyword));
}

static size_t find_last_name(const Finder *finder, const Node *node) {
    size_t at = node->end;
    while (at > node->start && !is_word_at(finder, finder->name, --at))
        continue;
    return at;
}

static bool is_named(const Finder *finder, const Node *node) {
    return is_string(node->value) && same_string(node->value, finder->name);
}

/* `template` is the one whose symbol it is, or undefined for this one. */
static void mention(Finder *finder, size_t start, ct_value symbol, ct_value template,
                    bool defines) {
    if (is_word_at(finder, finder->name, start))
        ct_append(finder->run, finder->mentions,
                  RECORD(finder->run, "start", ct_integer((int64_t)start), "symbol", symbol,
                         "template", template, "defines", ct_boolean(defines)));
}

/* ---- Scopes ---- */

static ct_value symbol_now(const Finder *finder) {
    for (const NameScope *scope = finder->scope; scope; scope = scope->outer)
        if (is_string(scope->symbol))
            return scope->symbol;
    return TOP;
}

/* After a read, an assignment in any scope on the way goes on with the same symbol. */
static ct_value read_symbol(Finder *finder) {
    ct_value symbol = symbol_now(finder);
    for (NameScope *scope = finder->scope; scope && !is_string(scope->symbol);
         scope = scope->outer) {
        scope->symbol = symbol;
        finder->reads_context |= !scope->outer;
    }
    return symbol;
}

static ct_value assigned_symbol(Finder *finder, size_t start) {
    NameScope *scope = finder->scope;
    if (!is_string(scope->symbol) && scope->conditions == 0)
        scope->symbol = scope->outer ? ct_format(finder->run, "at %zu", start) : TOP;
    return read_symbol(finder);
}

static void assign(Finder *finder, size_t start) {
    mention(finder, start, assigned_symbol(finder, start), ct_undefined(), true);
}

/* Callers name a macro's parameters, so its symbol is one that they can work out. */
static ct_value parameter_symbol(ct_run *run, ct_value macro) {
    return ct_format(run, "in %.*s", STRING_ARGS(macro));
}

static void enter(Finder *finder, NameScope *scope) {
    *scope = (NameScope){.outer = finder->scope};
    finder->scope = scope;
}

static void leave(Finder *finder) {
    finder->scope = finder->scope->outer;
}

/* ---- The tree ---- */

static void visit(Finder *finder, const Node *nodes);

static void visit_children(Finder *finder, const Node *node) {
    for (int i = 0; i < MOST_CHILDREN; i++)
        visit(finder, node->children[i]);
}

static void visit_target(Finder *finder, const Node *target) {
    if (target->kind == NODE_TUPLE)
        for (const Node *item = target->items; item; item = item->next)
            visit_target(finder, item);
    else if (target->kind != NODE_NAME)
        visit_children(finder, target);
    else if (is_named(finder, target))
        assign(finder, find_word(finder, finder->name, target->start));
}

static void visit_scoped(Finder *finder, const Node *nodes) {
    NameScope scope;
    enter(finder, &scope);
    visit(finder, nodes);
    leave(finder);
}

static void visit_for(Finder *finder, const Node *loop) {
    NameScope scope;
    visit(finder, loop->clause->iterable);
    enter(finder, &scope);
    visit_target(finder, loop->clause->target);
    visit(finder, loop->clause->filter);
    visit(finder, loop->body);
    leave(finder);
    visit_scoped(finder, loop->otherwise);
}

static void visit_with(Finder *finder, const Node *with) {
    NameScope scope;
    for (const Node *binding = with->bindings; binding; binding = binding->next)
        visit(finder, binding->assigned);
    enter(finder, &scope);
    for (const Node *binding = with->bindings; binding; binding = binding->next)
        visit_target(finder, binding->target);
    visit(finder, with->body);
    leave(finder);
}

static void visit_macro(Finder *finder, const Node *macro) {
    NameScope scope;
    if (macro->kind == NODE_CALL_BLOCK)
        visit(finder, macro->call);
    else if (is_named(finder, macro))
        assign(finder, find_name_after(finder, LITERAL("macro"), macro->start));
    enter(finder, &scope);
    for (const Node *parameter = macro->parameters; parameter; parameter = parameter->next) {
        if (!is_named(finder, parameter))
            continue;
        if (macro->kind == NODE_MACRO)
            scope.symbol = parameter_symbol(finder->run, macro->value);
        assign(finder, find_word(finder, finder->name, parameter->start));
    }
    for (const Node *parameter = macro->parameters; parameter; parameter = parameter->next)
        visit(finder, parameter->operand);
    visit(finder, macro->body);
    leave(finder);
}

static void visit_block(Finder *finder, const Node *block) {
    if (is_named(finder, block))
        mention(finder, find_name_after(finder, LITERAL("block"), block->start), BLOCK,
                ct_undefined(), true);
    /* Unless it is scoped, a block sees only the variables of the top level. */
    NameScope *scope = finder->scope;
    while (!(block->variant & BLOCK_SCOPED) && finder->scope->outer)
        leave(finder);
    visit_scoped(finder, block->body);
    finder->scope = scope;
    if (!is_named(finder, block))
        return;
    size_t last = find_last_name(finder, block), before = last;
    while (before > 0 && (uint8_t)finder->source.bytes[before - 1] <= ' ')
        before--;
    if (before >= strlen("endblock") && before < last &&
        is_word_at(finder, LITERAL("endblock"), before - strlen("endblock")))
        mention(finder, last, BLOCK, ct_undefined(), true);
}

/* Notes each constant name that an expression may give. */
static void add_loads(Finder *finder, const Node *name, ct_value how, ct_value symbol) {
    if (name->kind == NODE_CONSTANT && is_string(name->value))
        ct_append(finder->run, finder->loads,
                  RECORD(finder->run, "template", name->value, "how", how, "symbol", symbol));
    bool is_list = name->kind == NODE_LIST || name->kind == NODE_TUPLE;
    for (const Node *item = is_list ? name->items : NULL; item; item = item->next)
        add_loads(finder, item, how, symbol);
    if (name->kind == NODE_CHOICE)
        add_loads(finder, name->if_true, how, symbol);
    if (name->kind == NODE_CHOICE && name->otherwise)
        add_loads(finder, name->otherwise, how, symbol);
}

static void visit_imported(Finder *finder, const Node *from, const Node *original,
                           ct_value source) {
    const Node *alias = original->operand;
    ct_put(finder->run, finder->imports, alias->value,
           RECORD(finder->run, "template", source, "original", original->value));
    if (is_named(finder, alias) && is_named(finder, original) && alias->start == original->start) {
        ct_value symbol = assigned_symbol(finder, alias->start);
        mention(finder, alias->start, symbol, ct_undefined(), false);
        add_loads(finder, from->template, LITERAL("import"), symbol);
        return;
    }
    if (is_named(finder, original) && is_string(source))
        mention(finder, original->start, TOP, source, false);
    if (is_named(finder, alias))
        assign(finder, alias->start);
}

static void visit_load(Finder *finder, const Node *node) {
    const Node *name = node->template;
    ct_value source = name->kind == NODE_CONSTANT ? name->value : ct_none();
    visit(finder, name);
    if (node->kind == NODE_EXTENDS)
        add_loads(finder, name, LITERAL("extends"), TOP);
    else if (node->variant & WITH_CONTEXT)
        add_loads(finder, name, LITERAL("context"), symbol_now(finder));
    if (node->kind == NODE_IMPORT) {
        ct_put(finder->run, finder->imports, node->value, RECORD(finder->run, "template", source));
        if (is_named(finder, node))
            assign(finder, find_name_after(finder, LITERAL("as"), name->end));
    }
    for (const Node *one = node->kind == NODE_FROM ? node->names : NULL; one; one = one->next)
        visit_imported(finder, node, one, source);
}

/* The template that a name is the module of; undefined if it is no module. */
static ct_value module_named(const Finder *finder, const Node *node) {
    ct_run *run = finder->run;
    ct_value import =
        node->kind == NODE_NAME ? ct_item(run, finder->imports, node->value) : ct_undefined();
    return is_undefined(ct_get(run, import, "original")) ? ct_get(run, import, "template")
                                                         : ct_undefined();
}

static void visit_member(Finder *finder, const Node *member) {
    visit(finder, member->subject);
    if (!is_named(finder, member))
        return;
    ct_value module = module_named(finder, member->subject);
    if (member->subject->kind == NODE_NAME && string_is(member->subject->value, "self"))
        mention(finder, find_last_name(finder, member), BLOCK, ct_undefined(), false);
    else if (is_string(module))
        mention(finder, find_last_name(finder, member), TOP, module, false);
}

static void mention_argument(Finder *finder, const Node *callee, const Node *argument) {
    ct_run *run = finder->run;
    ct_value macro = callee->value, template = ct_undefined();
    if (callee->kind == NODE_MEMBER) {
        template = module_named(finder, callee->subject);
        if (!is_string(template))
            return;
    } else if (callee->kind != NODE_NAME) {
        return;
    } else if (is_string(ct_get(run, ct_item(run, finder->imports, macro), "original"))) {
        template = ct_get(run, ct_item(run, finder->imports, macro), "template");
        macro = ct_get(run, ct_item(run, finder->imports, macro), "original");
    }
    mention(finder, argument->start, parameter_symbol(run, macro), template, false);
}

static void visit_call(Finder *finder, const Node *call) {
    visit_children(finder, call);
    for (const Node *argument = call->arguments; argument; argument = argument->next)
        if (argument->kind == NODE_KEYWORD && is_named(finder, argument))
            mention_argument(finder, call->callee, argument);
}

static void visit_assignment(Finder *finder, const Node *node) {
    /* What a block's body assigns stays inside it, but it counts as one with the outer variable. */
    finder->scope->conditions++;
    visit(finder, node->children[1]);
    visit(finder, node->children[2]);
    finder->scope->conditions--;
    visit_target(finder, node->target);
}

static void visit_node(Finder *finder, const Node *node) {
    switch (node->kind) {
    case NODE_NAME:
        if (is_named(finder, node))
            mention(finder, find_word(finder, finder->name, node->start), read_symbol(finder),
                    ct_undefined(), false);
        break;
    case NODE_MEMBER:
        visit_member(finder, node);
        break;
    case NODE_CALL:
        visit_call(finder, node);
        break;
    case NODE_SET:
    case NODE_SET_BLOCK:
        visit_assignment(finder, node);
        break;
    case NODE_FOR:
        visit_for(finder, node);
        break;
    case NODE_WITH:
        visit_with(finder, node);
        break;
    case NODE_MACRO:
    case NODE_CALL_BLOCK:
        visit_macro(finder, node);
        break;
    case NODE_BLOCK:
        visit_block(finder, node);
        break;
    case NODE_EXTENDS:
    case NODE_INCLUDE:
    case NODE_IMPORT:
    case NODE_FROM:
        visit_load(finder, node);
        break;
    default:
        finder->scope->conditions++;
        visit_children(finder, node);
        finder->scope->conditions--;
    }
}

static void visit(Finder *finder, const Node *nodes) {
    for (const Node *node = nodes; node && !finder->run->failed; node = node->next)
        visit_node(finder, node);
}

ct_value ct_find_references(ct_run *run, const char *name, ct_text source, const ct_options *given,
                            ct_value wanted) {
    ct_options options = ct_effective_options(given);
    options.keep_trailing_newline = true;
    ct_value errors = ct_list(run);
    const Node *tree = run->failed ? NULL : ct_parse(run, name, &source, &options, errors);
    NameScope top = {0};
    Finder finder = {.run = run,
                     .source = source,
                     .name = wanted,
                     .mentions = ct_list(run),
                     .loads = ct_list(run),
                     .imports = ct_map(run),
                     .scope = &top};
    if (tree && is_string(wanted) && size_of(wanted))
        visit(&finder, tree->body);
    ct_value found =
        RECORD(run, "mentions", finder.mentions, "loads", finder.loads, "reads_context",
               ct_boolean(finder.reads_context), "has_errors", ct_boolean(ct_truth(run, errors)));
    return report_outcome(run) ? found : failure();
}
