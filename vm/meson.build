core_sources += files(
  'block.c',
  'bundle.c',
  'call.c',
  'context.c',
  'disassemble.c',
  'interpreter.c',
  'loop.c',
  'operations.c',
  'program.c',
  'trace.c',
  'verify.c',
)
