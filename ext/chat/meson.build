core_sources += files(
  'apply.c',
  'config.c',
  'conversation.c',
  'gguf.c',
  'messages.c',
  'template.c',
  'tools.c',
)

subdir('api')
subdir('format')
subdir('tokens')
