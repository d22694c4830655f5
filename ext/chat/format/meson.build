core_sources += files(
  'arguments.c',
  'calls.c',
  'deltas.c',
  'describe.c',
  'describe_calls.c',
  'describe_turns.c',
  'format.c',
  'markers.c',
  'notation.c',
  'parser.c',
  'pattern.c',
  'probe.c',
)
