core_sources += files(
  'analysis.c',
  'engine.c',
  'render.c',
  'result.c',
  'settings.c',
  'source.c',
  'templates.c',
)
