core_sources += files(
  'budget.c',
  'controls.c',
  'count.c',
  'estimate.c',
  'forgery.c',
  'history.c',
  'ids.c',
  'masks.c',
  'segments.c',
  'tokenizer.c',
  'trim.c',
  'words.c',
)
