/* Statements that reach other templates: block, extends, include and import. */
#include "compiler/compiler.h"

#include "runtime/unicode.h"

static void check_block(Compiler *compiler, const Node *node) {
    Atom *atom = ct_atom(compiler, node->value);
    if (atom->is_block)
        COMPILE_ERROR(compiler, node, "the block '%.*s' is defined twice",
                      STRING_ARGS(node->value));
    atom->is_block = true;
    for (const Node *part = node->body; part && (node->variant & BLOCK_REQUIRED); part = part->next)
        if (part->kind != NODE_TEXT || size_of(trimmed(part->value)) > 0)
            COMPILE_ERROR(compiler, part,
                          "a required block may hold only comments and white space");
}

void ct_compile_block(Compiler *compiler, const Node *node) {
    check_block(compiler, node);
    Unit *outer = compiler->unit;
    Setting setting = compiler->setting;
    int32_t name = ct_constant(compiler, node->value);
    if (!ct_begin_unit(compiler, FUNCTION_BLOCK, name))
        return;
    compiler->setting =
        (Setting){.escaping = compiler->options->autoescape ? ESCAPING_ON : ESCAPING_OFF,
                  .is_captured = true,
                  .is_in_loop = setting.is_in_loop,
                  .block = name};
    ct_compile_scoped(compiler, node, node->body);
    compiler->setting = setting;
    int32_t function = ct_end_unit(compiler, outer, EMPTY_TEXT);

    /* A child's blocks run where its parent puts them. */
    Extended extended = setting.is_top_level ? compiler->extended : EXTENDED_NO;
    if (extended == EXTENDED_YES)
        return;
    int32_t skip = ct_new_label(compiler);
    compiler->place = node->place;
    if (extended)
        EMIT(IF_EXTENDED, 0, 0, 0, 0, skip);
    EMIT(BLOCK, (node->variant & BLOCK_REQUIRED) != 0, function,
         node->variant & BLOCK_SCOPED ? ct_list_variables(compiler) : EMPTY_LIST);
    ct_place_label(compiler, skip);
}

void ct_compile_extends(Compiler *compiler, const Node *node) {
    if (!compiler->setting.is_top_level)
        COMPILE_ERROR(compiler, node, "'extends' must be at the top level, or in an 'if' there");
    EMIT(EXTENDS, 0, ct_compile_value(compiler, node->template));
    if (compiler->extended != EXTENDED_YES)
        compiler->extended = compiler->setting.is_conditional ? EXTENDED_PERHAPS : EXTENDED_YES;
}

static int32_t context_of(Compiler *compiler, const Node *node) {
    return node->variant & WITH_CONTEXT ? ct_list_variables(compiler) : EMPTY_LIST;
}

static int mode_of(const Node *node) {
    return (node->variant & WITH_CONTEXT ? LOAD_WITH_CONTEXT : 0) |
           (node->variant & IGNORE_MISSING ? LOAD_IF_PRESENT : 0) |
           (node->variant & NOTICE_MISSING ? LOAD_OR_NOTICE : 0);
}

void ct_compile_include(Compiler *compiler, const Node *node) {
    int32_t name = ct_compile_value(compiler, node->template);
    compiler->place = node->template->place;
    EMIT(INCLUDE, mode_of(node), name, context_of(compiler, node));
}

static void emit_import_hook(Compiler *compiler, int32_t target, int32_t module, int32_t key,
                             int32_t template, const Node *statement) {
    int32_t line = ct_constant(compiler, ct_integer(statement->place.line));
    const int32_t operands[] = {module, key, template, line};
    size_t start = compiler->pending.count;
    for (size_t i = 0; i < sizeof operands / sizeof *operands; i++)
        ct_push_operand(compiler, operands[i]);
    int32_t arguments = ct_finish_list(compiler, start, 0);
    EMIT(FILTER, 0, target, ct_link(compiler, LINK_FILTER, LITERAL("$import"), 0), arguments);
}

void ct_compile_import(Compiler *compiler, const Node *node) {
    int32_t name = ct_compile_value(compiler, node->template);
    int32_t module = node->kind == NODE_IMPORT ? ct_slot_of(compiler, node->value)
                                               : ct_new_registers(compiler, 1);
    compiler->place = node->template->place;
    EMIT(IMPORT, mode_of(node), module, name, context_of(compiler, node));
    if (node->kind == NODE_IMPORT)
        ct_note_set(compiler, node->value, true);
    for (const Node *wanted = node->names; wanted; wanted = wanted->next) {
        ct_value alias = wanted->operand->value;
        if (wanted->value.as.bytes[0] == '_')
            COMPILE_ERROR(
                compiler, wanted,
                "a name that starts with an underscore is private, and cannot be imported");
        compiler->place = wanted->place;
        int32_t target = ct_slot_of(compiler, alias), key = ct_constant(compiler, wanted->value);
        if (has_hook(compiler, CT_HOOK_VARIABLES))
            emit_import_hook(compiler, target, module, key, name, node);
        else
            EMIT(ATTRIBUTE, 0, target, module, key);
        ct_note_set(compiler, alias, true);
    }
}
