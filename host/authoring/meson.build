host_sources += files('prefix.c', 'trace.c')
host_sources += custom_target(input: 'trace.html', output: 'pages.h', capture: true,
  command: [python, files('../../tools/embed_files.py'), '@INPUT@'])
