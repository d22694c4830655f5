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

lexers = ['agent_lexer', 'command_lexer', 'spell_lexer', 'tag_lexer', 'text_lexer']
# Only a source distribution has this folder. It then needs neither re2c nor Lemon.
if filesystem.is_dir('generated')
  foreach lexer : lexers
    core_sources += configure_file(input: 'generated' / lexer + '.c', output: lexer + '.c', copy: true)
  endforeach
  foreach file : ['grammar.c', 'grammar.h']
    core_sources += configure_file(input: 'generated' / file, output: file, copy: true)
  endforeach
else
  re2c = [find_program('re2c', version: '>=3.0'), '--bit-vectors', '-W', '-Wno-match-empty-string',
          '--no-version', '--no-generation-date']
  lemon = find_program('lemon')
  foreach lexer : lexers
    core_sources += custom_target(input: lexer + '.re', output: lexer + '.c', depend_files: 'common.re',
      command: [re2c, '-I', '@CURRENT_SOURCE_DIR@', '-o', '@OUTPUT@', '@INPUT@'])
  endforeach
  core_sources += custom_target(input: 'grammar.y', output: ['grammar.c', 'grammar.h'],
    command: [lemon, '-q', '-d@OUTDIR@', '@INPUT@'])
  meson.add_dist_script('distribute.sh', lemon, re2c)
endif

core_sources += custom_target(input: '../tools/character_names.py', output: 'character_names.inc',
  command: [python, '@INPUT@', '@OUTPUT@'])
