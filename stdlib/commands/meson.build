core_sources += files(
  'flow.c',
  'prompts.c',
  'tables.c',
  'template.c',
  'tools_prompt.c',
)
