core_sources += files(
  'commands.c',
  'engine.c',
  'render.c',
  'templates.c',
)
