core_sources += files(
  'apply.c',
  'config.c',
  'conversation.c',
  'messages.c',
  'template.c',
  'tools.c',
)

subdir('api')
subdir('format')
subdir('tokens')
