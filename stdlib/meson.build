core_sources += files(
  'library.c',
)
subdir('string')
subdir('jinja')
