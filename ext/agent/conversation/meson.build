core_sources += files(
  'optional.c',
  'prompt.c',
  'steps.c',
  'transcript.c',
  'turns.c',
)
