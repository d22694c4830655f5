core_sources += files(
  'results.c',
  'settings.c',
  'whole_state.c',
)
