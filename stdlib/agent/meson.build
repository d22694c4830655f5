core_sources += files(
  'conceal.c',
  'lists.c',
  'nodes.c',
  'references.c',
  'role.c',
  'scope.c',
  'system.c',
  'tables.c',
  'talks.c',
)
