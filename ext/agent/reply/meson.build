core_sources += files(
  'constructs.c',
  'reply.c',
  'stream.c',
)
