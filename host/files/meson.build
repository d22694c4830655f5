host_sources += files(
  'changes.c',
  'finish.c',
  'links.c',
  'listing.c',
  'paths.c',
  'prefixes.c',
  'prepare.c',
  'reading.c',
  'skills.c',
  'text.c',
  'tree.c',
  'writing.c',
)
