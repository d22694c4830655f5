core_sources += files(
  'api/answer.c',
  'api/anthropic.c',
  'api/decoder.c',
  'api/openai.c',
  'api/request.c',
  'api/responses.c',
  'config.c',
  'messages.c',
  'template.c',
  'tools.c',
)
