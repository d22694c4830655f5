core_sources += files(
  'adapt.c',
  'apply.c',
  'config.c',
  'conversation.c',
  'gguf.c',
  'losses.c',
  'messages.c',
  'parts.c',
  'template.c',
  'tools.c',
)

subdir('api')
subdir('constraint')
subdir('format')
subdir('schema')
subdir('tokens')
