core_sources += files(
  'budget.c',
  'forgery.c',
  'segments.c',
  'tokenizer.c',
)
