core_sources += files(
  'engine.c',
  'render.c',
  'source.c',
  'templates.c',
)
