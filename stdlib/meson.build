core_sources += files(
  'library.c',
)
subdir('string')
subdir('jinja')
subdir('agent')
subdir('spells')
subdir('commands')
subdir('file_tools')
