core_sources += files(
  'commands.c',
  'engine.c',
  'render.c',
  'source.c',
  'templates.c',
)
