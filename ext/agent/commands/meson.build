core_sources += files(
  'flow.c',
  'format1.c',
  'prompts.c',
  'template.c',
  'tools_prompt.c',
)
