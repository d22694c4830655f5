core_sources += files(
  'offer.c',
  'optional.c',
  'outcomes.c',
  'prompt.c',
  'steps.c',
  'transcript.c',
  'turns.c',
)
