host_sources += files(
  'agents.c',
  'code.c',
  'handler.c',
  'http.c',
  'picture.c',
  'requests.c',
  'sandbox_@0@.c'.format(kernel),
  'search.c',
  'services.c',
)

host_sources += custom_target(
  input: ['draw_page.py', 'run_code.py'],
  output: 'guests.h',
  command: [python, files(meson.project_source_root() / 'tools/embed_files.py'), '@INPUT@'],
  capture: true,
)
