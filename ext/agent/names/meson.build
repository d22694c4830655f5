core_sources += files(
  'lists.c',
  'nodes.c',
  'references.c',
  'role.c',
  'scope.c',
  'system.c',
  'talks.c',
  'transcript.c',
)
