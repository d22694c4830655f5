core_sources += files(
  'file_tools.c',
  'readers.c',
  'writers.c',
)
