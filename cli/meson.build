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
  'lsp/cursor.c',
  'lsp/features.c',
  'lsp/names.c',
  'lsp/protocol.c',
  'lsp/server.c',
  'main.c',
  'options.c',
  'parse.c',
  'prefix.c',
  'print.c',
  'profile.c',
  'project.c',
  'reference.c',
  'render.c',
  'rows.c',
  'setup.c',
  'sources.c',
)
if get_option('agent')
  cli_sources += files('call.c', 'compose.c', 'encrypt.c', 'reply.c', 'result.c', 'state.c')
else
  cli_sources += files('without_agent.c')
endif
