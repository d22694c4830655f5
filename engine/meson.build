core_sources += files(
  'engine.c',
  'render.c',
  'templates.c',
)
