core_sources += files(
  'checks.c',
  'flow.c',
  'outputs.c',
  'tables.c',
  'variables.c',
  'views.c',
)
