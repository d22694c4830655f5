core_sources += files(
  'analysis.c',
  'engine.c',
  'render.c',
  'source.c',
  'templates.c',
)
