host_sources += files('prefix.c', 'trace.c')
host_sources += custom_target(input: 'trace.html', output: 'pages.h', capture: true,
  command: [python, files(meson.project_source_root() / 'tools/embed_files.py'), '@INPUT@'])
