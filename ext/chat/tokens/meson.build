core_sources += files(
  'budget.c',
  'controls.c',
  'estimate.c',
  'forgery.c',
  'ids.c',
  'masks.c',
  'segments.c',
  'tokenizer.c',
  'trim.c',
)
