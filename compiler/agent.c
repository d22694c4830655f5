/* What the agent language adds: spells, messages, and the expressions that mean a node. */
#include "compiler/compiler.h"

static bool is_plain_text(const Node *nodes) {
    return !nodes || (nodes->kind == NODE_TEXT && !nodes->next);
}

int32_t ct_compile_text(Compiler *compiler, const Node *nodes) {
    if (is_plain_text(nodes))
        return nodes ? ct_constant(compiler, nodes->value) : EMPTY_TEXT;
    int32_t text = ct_new_registers(compiler, 1);
    Place place = compiler->place;
    bool is_outermost = ct_begin_capture(compiler, text);
    ct_compile_statements(compiler, nodes);
    compiler->place = place;
    ct_end_capture(compiler, text, is_outermost);
    return text;
}

void ct_compile_collection(Compiler *compiler, const Node *node, int32_t target) {
    int32_t outer = compiler->collection;
    compiler->collection = ct_new_registers(compiler, 1);
    EMIT(LIST, 0, compiler->collection, EMPTY_LIST);
    ct_compile_statements(compiler, node->body);
    EMIT(MOVE, 0, target, compiler->collection);
    compiler->collection = outer;
}

static int32_t compile_source(Compiler *compiler, const Tag *tag, int32_t body) {
    size_t start = compiler->pending.count;
    int32_t source = ct_new_registers(compiler, 1);
    ct_push_operand(compiler, ct_constant(compiler, tag->spelling));
    ct_push_operand(compiler, body);
    ct_push_operand(compiler,
                    tag->closer ? ct_constant(compiler, tag->closer->spelling) : EMPTY_TEXT);
    EMIT(CONCATENATE, 0, source, ct_finish_list(compiler, start, 0));
    return source;
}

static void compile_spell(Compiler *compiler, const Node *node) {
    const Tag *tag = node->tag;
    ct_value names[MOST_ATTRIBUTES + 5];
    size_t start = compiler->pending.count, count = 0;
    for (const Node *attribute = node->attributes; attribute; attribute = attribute->next) {
        ct_push_operand(compiler, ct_compile_text(compiler, attribute->body));
        names[count++] = attribute->value;
    }
    int32_t body = NO_OPERAND, rest = NO_OPERAND;
    if (has_form(tag->spell, CT_FORM_ESCAPE))
        body = ct_constant(
            compiler, substring(tag->spelling, tag->spelling.as.bytes + 1, end_of(tag->spelling)));
    else if (has_body(tag))
        body = ct_compile_text(compiler, node->body);
    if (takes(tag->spell, "rest"))
        rest = ct_compile_text(compiler, node->rest);
    const struct {
        ct_value name;
        int32_t operand;
    } special[] = {
        {LITERAL("key"), is_string(tag->key) ? ct_constant(compiler, tag->key) : NO_OPERAND},
        {LITERAL("body"), body},
        {LITERAL("rest"), rest},
        {LITERAL("closer"), takes(tag->spell, "closer") && tag->closer
                                ? ct_constant(compiler, tag->closer->spelling)
                                : NO_OPERAND},
        {LITERAL("source"), takes(tag->spell, "source") && body != NO_OPERAND
                                ? compile_source(compiler, tag, body)
                                : NO_OPERAND},
    };
    for (size_t i = 0; i < COUNT_OF(special); i++) {
        if (special[i].operand != NO_OPERAND) {
            ct_push_operand(compiler, special[i].operand);
            names[count++] = special[i].name;
        }
    }
    for (size_t i = 0; i < count; i++)
        ct_push_operand(compiler, ct_constant(compiler, names[i]));
    int32_t list = ct_finish_list(compiler, start, count), result = ct_new_registers(compiler, 1);
    int32_t link = ct_link(compiler, LINK_SPELL, tag->name, ct_spell_signature(tag->spell));
    /* What a spell reads from the state is data, and is escaped as an expression's value is. */
    bool escapes = compiler->setting.escaping != ESCAPING_OFF &&
                   !has_trait(tag->spell, CT_KEEPS_VIEWS) && !node->variant &&
                   tag->spell->row->shape != CT_SYNTAX;
    EMIT(SPELL, escapes ? 0 : CALL_PRINT, result, link, list);
    if (escapes)
        ct_emit_print(compiler, EMPTY_TEXT, result);
    /* In a reply, the text after the spell has nodes of its own, since it streams. */
    if (rest != NO_OPERAND && !compiler->is_reply)
        EMIT(PRINT, 0, EMPTY_TEXT, rest);
}

static void compile_spell_or_command(Compiler *compiler, const Node *node) {
    if (node->kind == NODE_SPELL)
        compile_spell(compiler, node);
    else if (node->kind == NODE_COMMAND)
        ct_compile_statements(compiler, node->body);
}

/* A function for the node's code, so that the row which calls it can go on after a failure. */
static int32_t compile_attempt(Compiler *compiler, const Node *node) {
    Unit *outer = compiler->unit;
    int32_t closure = ct_new_registers(compiler, 1);
    if (!ct_begin_unit(compiler, FUNCTION_MACRO, EMPTY_TEXT))
        return closure;
    compile_spell_or_command(compiler, node);
    int32_t function = ct_end_unit(compiler, outer, EMPTY_TEXT);
    compiler->place = node->place;
    EMIT(CLOSURE, 0, closure, function);
    return closure;
}

void ct_compile_agent_statement(Compiler *compiler, const Node *node) {
    if (!compiler->is_reply) {
        compile_spell_or_command(compiler, node);
        return;
    }
    bool runs = node->kind == NODE_SPELL || node->kind == NODE_COMMAND;
    ct_value row = LITERAL(ROW_ATTEMPT);
    if (!runs)
        row = node->kind == NODE_ERROR ? LITERAL(ROW_REFUSE) : LITERAL(ROW_NOTICE);
    size_t start = compiler->pending.count;
    ct_push_operand(compiler,
                    runs ? compile_attempt(compiler, node) : ct_constant(compiler, node->value));
    if (node->kind != NODE_NOTICE) {
        ct_push_operand(compiler, ct_constant(compiler, ct_integer(node->start)));
        ct_push_operand(compiler, ct_constant(compiler, ct_integer(node->end)));
        ct_push_operand(compiler, ct_constant(compiler, node->tag ? node->tag->name : ct_none()));
    }
    int32_t arguments = ct_finish_list(compiler, start, 0),
            link = ct_link(compiler, LINK_BUILTIN, row, 0);
    EMIT(FILTER, CALL_PRINT, ct_new_registers(compiler, 1), link, arguments);
}

void ct_compile_message(Compiler *compiler, const Node *node) {
    int32_t message = ct_new_registers(compiler, 1), start = ct_new_registers(compiler, 1);
    EMIT(MESSAGE, 0, message, ct_compile_value(compiler, node->role));
    EMIT(POSITION, 0, start);
    ct_compile_unbreakable(compiler, node, node->body);
    EMIT(END_MESSAGE, 0, message, start);
}

const Node *ct_first_node_name(const ct_run *run, const Node *node) {
    if (node->kind != NODE_FILTER)
        return NULL;
    for (; node && node->kind == NODE_FILTER; node = node->subject)
        if (node->arguments ||
            ct_registry_find(run->registry, CT_FILTER, node->value, CT_DIALECT_AGENT))
            return NULL;
    return node && node->kind == NODE_NAME ? node : NULL;
}

static void push_members(Compiler *compiler, const Node *node) {
    if (node->kind == NODE_FILTER)
        push_members(compiler, node->subject);
    ct_push_operand(compiler, ct_constant(compiler, node->value));
    ct_push_operand(compiler, ct_constant(compiler, ct_integer(1)));
}

bool ct_compile_node_list(Compiler *compiler, const Node *node) {
    const Node *first = compiler->options->dialect == CT_DIALECT_AGENT
                            ? ct_first_node_name(compiler->run, node)
                            : NULL;
    if (!first || !ct_is_context_name(compiler, first))
        return false;
    int32_t value = ct_new_registers(compiler, 1), is_node = ct_new_label(compiler);
    /* On a variable of the data, it is a mistyped filter after all. */
    compiler->place = first->place;
    EMIT(NAME, 0, value, ct_link(compiler, LINK_DATA, first->value, 0));
    EMIT(IF_TYPE, true, value, 1 << CT_UNDEFINED, 0, is_node);
    bool was_conditional = compiler->setting.is_conditional;
    compiler->setting.is_conditional = true;
    ct_compile_into(compiler, node, value);
    compiler->setting.is_conditional = was_conditional;
    ct_place_label(compiler, is_node);
    size_t start = compiler->pending.count;
    ct_push_operand(compiler, ct_constant(compiler, ct_boolean(true)));
    push_members(compiler, node);
    EMIT(FILTER, 0, value, ct_link(compiler, LINK_BUILTIN, LITERAL(ROW_REFERENCE), 0),
         ct_finish_list(compiler, start, 0));
    ct_emit_print(compiler, EMPTY_TEXT, value);
    return true;
}

static bool is_part(const Node *node) {
    return node->kind == NODE_MEMBER || node->kind == NODE_ITEM;
}

const Binding *ct_root_named(const ct_run *run, ct_dialect dialect, const Node *node) {
    if (!has_agent_names(dialect) || node->kind != NODE_NAME)
        return NULL;
    return ct_registry_find_form(run->registry, CT_FUNCTION, CT_FORM_ROOT, node->value, dialect);
}

int32_t ct_compile_owner(Compiler *compiler, const Node *node) {
    if (!ct_root_named(compiler->run, compiler->options->dialect, node) ||
        !ct_is_context_name(compiler, node))
        return ct_compile_value(compiler, node);
    int32_t root = ct_new_registers(compiler, 1);
    EMIT(NAME, 0, root, ct_link(compiler, LINK_ROOT, node->value, 0));
    return root;
}

bool ct_is_node_variable(const Compiler *compiler, const Node *node) {
    if (!has_agent_names(compiler->options->dialect) || node->kind != NODE_MEMBER)
        return false;
    const Node *output = node->subject, *owner = output->subject;
    if (output->kind != NODE_MEMBER || !string_is(output->value, "output") || !is_part(owner))
        return false;
    const Binding *root = ct_root_named(compiler->run, compiler->options->dialect, owner->subject);
    return root && has_trait(root, CT_NAMES_NODES);
}

void ct_compile_node_variable(Compiler *compiler, const Node *node, int32_t target) {
    size_t start = compiler->pending.count;
    ct_push_operand(compiler, ct_compile_value(compiler, node->subject->subject));
    ct_push_operand(compiler, ct_constant(compiler, node->value));
    EMIT(FILTER, 0, target, ct_link(compiler, LINK_FILTER, LITERAL("{{output}}"), 0),
         ct_finish_list(compiler, start, 0));
}
