core_sources += files(
  'arguments.c',
  'check.c',
  'example.c',
  'keywords.c',
  'names.c',
  'variants.c',
)
