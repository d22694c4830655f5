host_sources += files('search.c')
if dependency('sqlite3', required: get_option('sqlite')).found()
  host_needs += dependency('libutf8proc')
  host_sources += files(
    'claims.c',
    'database.c',
    'forks.c',
    'read.c',
    'recent.c',
    'schema.c',
    'store.c',
    'upkeep.c',
    'words.c',
    'write.c',
  )
else
  host_sources += files('unbuilt.c')
endif
