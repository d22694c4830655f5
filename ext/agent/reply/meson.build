core_sources += files(
  'constructs.c',
  'markdown.c',
  'reply.c',
  'segmenter.c',
  'thinking.c',
)
