core_sources += files(
  'analysis.c',
  'engine.c',
  'reentry.c',
  'render.c',
  'result.c',
  'settings.c',
  'source.c',
  'templates.c',
)
