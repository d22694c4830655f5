cli_sources = files(
  'bench.c',
  'compile.c',
  'declare.c',
  'help.c',
  'io.c',
  'main.c',
  'options.c',
  'reference.c',
  'render.c',
  'reply.c',
  'setup.c',
  'sources.c',
)
