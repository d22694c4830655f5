core_sources += files(
  'functions.c',
  'results.c',
  'settings.c',
  'whole_state.c',
)
