core_sources += files(
  'entities.c',
  'generators.c',
  'globals.c',
  'html.c',
  'json.c',
  'lipsum.c',
  'list_methods.c',
  'map_methods.c',
  'pairs.c',
  'path.c',
  'pprint.c',
  'sequences.c',
  'sorting.c',
  'tables.c',
  'tests.c',
  'urls.c',
)

core_sources += custom_target(
  'entity_table',
  input: meson.project_source_root() / 'tools/entity_table.py',
  output: 'entity_table.c',
  command: [python, '@INPUT@'],
  capture: true,
)
