core_sources += files(
  'analysis.c',
  'engine.c',
  'reentry.c',
  'release.c',
  'render.c',
  'result.c',
  'settings.c',
  'source.c',
  'templates.c',
)
