/* The passes in order: parse, fold, generate, assemble, load. */
#include "compiler/compiler.h"

static Compiler new_compiler(ct_run *run, const char *name, ct_text source,
                             const ct_options *options) {
    return (Compiler){.run = run,
                      .name = name,
                      .source = source,
                      .options = options,
                      .optimizes = !options->unoptimized,
                      .place = {1, 1},
                      .setting.escaping = options->autoescape ? ESCAPING_ON : ESCAPING_OFF};
}

static void generate(Compiler *compiler, Node *tree) {
    if (!ct_begin_unit(compiler, FUNCTION_TEMPLATE, EMPTY_TEXT))
        return;
    ct_constant(compiler, LITERAL(""));
    ct_finish_list(compiler, 0, 0);
    if (compiler->optimizes)
        ct_fold(compiler, tree);
    Scope scope;
    ct_scope_open(compiler, &scope, tree);
    compiler->setting.is_top_level = true;
    ct_scope_scan(compiler, tree->body);
    ct_scope_enter(compiler);
    ct_compile_statements(compiler, tree->body);
    ct_scope_close(compiler);
    ct_end_unit(compiler, NULL, EMPTY_TEXT);
    for (const Node *tag = tree->unknown_tags; tag; tag = tag->next)
        ct_link(compiler, LINK_TEXT, tag->value, 0);
}

static Program *load(Compiler *compiler, const Node *tree) {
    ct_run *run = compiler->run;
    ct_text section =
        run->failed ? (ct_text){0} : ct_assemble(compiler, tree->holds & HOLDS_INHERITANCE);
    return section.bytes ? ct_program_load(run, compiler->name, section, compiler->source) : NULL;
}

ct_options ct_effective_options(const ct_options *options) {
    ct_options effective = *options;
    effective.unoptimized |= (options->hooks & (CT_HOOK_ACCESS | CT_HOOK_CONTEXT)) != 0;
    if (options->dialect == CT_DIALECT_CHAT)
        effective.trim_blocks = effective.lstrip_blocks = true;
    else if (options->dialect != CT_DIALECT_JINJA)
        effective.keep_trailing_newline = true;
    return effective;
}

Program *ct_compile_template(ct_run *run, const char *name, ct_text source,
                             const ct_options *options) {
    ct_options effective = ct_effective_options(options);
    size_t position = arena_position(&run->arena);
    Node *tree = run->failed ? NULL : ct_parse(run, name, &source, &effective, ct_undefined());
    Compiler compiler = new_compiler(run, name, source, &effective);
    if (tree && has_hook(&compiler, ~0U))
        ct_apply_hooks(run, name, tree, options);
    if (tree && !run->failed)
        generate(&compiler, tree);
    Program *program = tree ? load(&compiler, tree) : NULL;
    if (!program)
        ct_fail_in(run, name, (ct_text){0}, 0);
    ct_arena_rewind(run, position);
    return program;
}

Program *ct_compile_construct(ct_run *run, const Node *node) {
    static const ct_options options = {.dialect = CT_DIALECT_AGENT, .stage = CT_OUTPUT};
    size_t position = arena_position(&run->arena);
    Node alone = *node, tree = {.kind = NODE_TEMPLATE, .body = &alone};
    alone.next = NULL;
    Compiler compiler = new_compiler(run, "reply", (ct_text){0}, &options);
    compiler.is_reply = true;
    generate(&compiler, &tree);
    Program *program = load(&compiler, &tree);
    ct_arena_rewind(run, position);
    return program;
}

ct_value ct_variables_of(ct_run *run, const char *name, ct_text source, Node *tree,
                         const ct_options *options) {
    Compiler compiler = new_compiler(run, name, source, options);
    ct_value names = ct_list(run);
    compiler.optimizes = false;
    compiler.diagnostics = ct_list(run); /* what only compiling finds is no error here */
    generate(&compiler, tree);
    for (size_t i = 0; i < compiler.links.count; i++)
        if (compiler.links.items[i].kind == LINK_NAME)
            ct_append(run, names, compiler.constants.items[~compiler.links.items[i].name].value);
    return names;
}

Program *ct_check_tree(ct_run *run, const char *name, ct_text source, Node *tree,
                       const ct_options *options, ct_value diagnostics) {
    Compiler compiler = new_compiler(run, name, source, options);
    compiler.optimizes = false;
    compiler.diagnostics = diagnostics;
    generate(&compiler, tree);
    return ct_length(run, diagnostics) == 0 ? load(&compiler, tree) : NULL;
}
