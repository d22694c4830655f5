core_sources += files(
  'ast.c',
  'command.c',
  'command_literal.c',
  'command_nodes.c',
  'command_opener.c',
  'command_tokens.c',
  'delimiters.c',
  'lexer.c',
  'literal.c',
  'pairing.c',
  'parser.c',
  'reference.c',
  'spell_pass.c',
)

re2c = find_program('re2c')
foreach lexer : ['agent_lexer', 'command_lexer', 'spell_lexer', 'tag_lexer', 'text_lexer']
  core_sources += custom_target(input: lexer + '.re', output: lexer + '.c', depend_files: 'common.re',
    command: [re2c, '--bit-vectors', '-W', '-Wno-match-empty-string', '--no-version', '--no-generation-date',
              '-I', '@CURRENT_SOURCE_DIR@', '-o', '@OUTPUT@', '@INPUT@'])
endforeach

core_sources += custom_target(input: 'grammar.y', output: ['grammar.c', 'grammar.h'],
  command: [find_program('lemon'), '-q', '-d@OUTDIR@', '@INPUT@'])

core_sources += custom_target(input: '../tools/character_names.py', output: 'character_names.inc',
  command: [python, '@INPUT@', '@OUTPUT@'])
