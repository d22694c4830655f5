/* The passes in order: parse, fold, generate, assemble, load. */
#include "compiler/compiler.h"

static Program *compile(Compiler *compiler) {
    ct_run *run = compiler->run;
    Node *tree = ct_parse(run, compiler->name, &compiler->source, compiler->options);
    if (!tree || !ct_begin_unit(compiler, FUNCTION_TEMPLATE, EMPTY_TEXT))
        return NULL;
    ct_constant(compiler, LITERAL(""));
    ct_finish_list(compiler, 0, 0);
    if (compiler->optimizes)
        ct_fold(compiler, tree);
    Scope scope;
    ct_scope_open(compiler, &scope, tree);
    compiler->setting.is_top_level = true;
    ct_scope_scan(compiler, tree->child[0]);
    ct_scope_enter(compiler);
    ct_compile_statements(compiler, tree->child[0]);
    ct_scope_close(compiler);
    ct_end_unit(compiler, NULL, EMPTY_TEXT);
    for (const Node *tag = tree->child[1]; tag; tag = tag->next)
        ct_link(compiler, LINK_TEXT, tag->value, 0);
    ct_text section =
        run->failed ? (ct_text){0} : ct_assemble(compiler, tree->holds & HOLDS_INHERITANCE);
    return section.bytes ? ct_program_load(run, compiler->name, section, compiler->source) : NULL;
}

ct_options ct_settled_options(const ct_options *options) {
    ct_options settled = *options;
    if (options->dialect == CT_DIALECT_CHAT)
        settled.trim_blocks = settled.lstrip_blocks = true;
    else if (options->dialect != CT_DIALECT_JINJA)
        settled.keep_trailing_newline = true;
    return settled;
}

Program *ct_compile_template(ct_run *run, const char *name, ct_text source,
                             const ct_options *options) {
    ct_options settled = ct_settled_options(options);
    Compiler compiler = {.run = run,
                         .name = name,
                         .source = source,
                         .options = &settled,
                         .optimizes = !options->unoptimized,
                         .place = {1, 1},
                         .setting.escaping = options->autoescape ? ESCAPING_ON : ESCAPING_OFF};
    size_t position = arena_position(&run->arena);
    Program *program = run->failed ? NULL : compile(&compiler);
    if (!program)
        ct_fail_in(run, name, (ct_text){0}, 0);
    ct_arena_rewind(run, position);
    return program;
}
