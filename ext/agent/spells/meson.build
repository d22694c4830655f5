core_sources += files(
  'checks.c',
  'flow.c',
  'outputs.c',
  'variables.c',
  'views.c',
)
