core_sources += files(
  'agent.c',
  'calls.c',
  'command.c',
  'interrupts.c',
  'spell.c',
)

subdir('commands')
subdir('conversation')
subdir('file_tools')
subdir('front')
subdir('names')
subdir('reply')
subdir('spells')
subdir('state')
