cli_sources = files(
  'batch.c',
  'bench.c',
  'chat.c',
  'check.c',
  'compile.c',
  'completion.c',
  'declare.c',
  'handlers.c',
  'help.c',
  'io.c',
  'main.c',
  'options.c',
  'parse.c',
  'prefix.c',
  'print.c',
  'profile.c',
  'reference.c',
  'render.c',
  'rows.c',
  'setup.c',
  'sources.c',
  'trace.c',
)
if get_option('agent')
  cli_sources += files('call.c', 'compose.c', 'encrypt.c', 'reply.c', 'result.c', 'state.c')
else
  cli_sources += files('without_agent.c')
endif
cli_sources += custom_target(input: 'trace.html', output: 'pages.h', capture: true,
  command: [python, files('../tools/embed_files.py'), '@INPUT@'])
