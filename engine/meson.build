core_sources += files(
  'commands.c',
  'engine.c',
  'perform.c',
  'render.c',
  'source.c',
  'reply.c',
  'templates.c',
)
