core_sources += files(
  'config.c',
  'messages.c',
  'template.c',
)
