core_sources += files(
  'flow.c',
  'format1.c',
  'grammar.c',
  'prompts.c',
  'template.c',
  'tools_prompt.c',
)
