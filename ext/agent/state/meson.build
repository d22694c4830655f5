core_sources += files(
  'change.c',
  'commit.c',
  'draft.c',
  'effects.c',
  'lookup.c',
  'plain.c',
  'read.c',
  'retries.c',
  'shape.c',
  'transaction.c',
  'views.c',
)
