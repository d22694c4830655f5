core_sources += files(
  'answer.c',
  'anthropic.c',
  'decoder.c',
  'openai.c',
  'request.c',
  'responses.c',
)
