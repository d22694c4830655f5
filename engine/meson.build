core_sources += files(
  'check.c',
  'check_data.c',
  'check_source.c',
  'commands.c',
  'engine.c',
  'perform.c',
  'render.c',
  'source.c',
  'reply.c',
  'templates.c',
)
