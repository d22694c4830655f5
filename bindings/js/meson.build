# build-module.sh builds these for WebAssembly. Here they are only compiled, so that the compiler and
# the linter see them.
static_library('js-module',
  files(
    'module/absent.c',
    'module/agent.c',
    'module/chat.c',
    'module/engine.c',
    'module/memchr.c',
    'module/objects.c',
    'module/reading.c',
    'module/session.c',
    'module/stores.c',
    'module/utf16.c',
    'module/writing.c',
  ),
  include_directories: all_headers)

list_host_rows = executable('list_host_rows', 'module/list_host_rows.c',
  include_directories: all_headers, dependencies: static_host)
custom_target(output: 'absent_rows.c', command: list_host_rows, capture: true, build_by_default: true)
