core_sources += files(
  'ast.c',
  'command/command.c',
  'command/literal.c',
  'command/nodes.c',
  'command/opener.c',
  'command/tokens.c',
  'jinja/delimiters.c',
  'jinja/literal.c',
  'lexer.c',
  'parser.c',
  'reference.c',
  'reply/commands.c',
  'reply/markdown.c',
  'reply/nodes.c',
  'reply/parse.c',
  'reply/segmenter.c',
  'reply/spells.c',
  'reply/thinking.c',
  'spell/pairing.c',
  'spell/pass.c',
)

lexers = ['agent_lexer', 'command/lexer', 'jinja/tag_lexer', 'jinja/text_lexer', 'spell/lexer']
# Only a source distribution has this folder. It then needs neither re2c nor Lemon.
if filesystem.is_dir('generated')
  foreach lexer : lexers
    generated = lexer.underscorify() + '.c'
    core_sources += configure_file(input: 'generated' / generated, output: generated, copy: true)
  endforeach
  foreach file : ['grammar.c', 'grammar.h']
    core_sources += configure_file(input: 'generated' / file, output: file, copy: true)
  endforeach
else
  re2c = [find_program('re2c', version: '>=3.0'), '--bit-vectors', '-W', '-Wno-match-empty-string',
          '--no-version', '--no-generation-date']
  lemon = find_program('lemon')
  foreach lexer : lexers
    core_sources += custom_target(input: lexer + '.re', output: lexer.underscorify() + '.c',
      depend_files: 'common.re',
      command: [re2c, '-I', '@CURRENT_SOURCE_DIR@', '-o', '@OUTPUT@', '@INPUT@'])
  endforeach
  core_sources += custom_target(input: 'grammar.y', output: ['grammar.c', 'grammar.h'],
    command: [lemon, '-q', '-d@OUTDIR@', '@INPUT@'])
  meson.add_dist_script('distribute.sh', lemon, re2c)
endif

core_sources += custom_target(input: '../tools/character_names.py', output: 'character_names.inc',
  command: [python, '@INPUT@', '@OUTPUT@'])
