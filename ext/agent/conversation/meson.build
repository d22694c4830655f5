core_sources += files(
  'offer.c',
  'optional.c',
  'prompt.c',
  'steps.c',
  'transcript.c',
  'turns.c',
)
