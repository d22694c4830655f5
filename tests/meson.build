# Debian's Jinja2 is for Debian's Python, which need not be the first on the path.
test_python = find_program('/usr/bin/python3', 'python3')
sanitized = get_option('b_sanitize') != 'none' or get_option('b_coverage')

# Each of these is a program that takes the path of `cantrip`, and exits with 0 if all is well.
foreach script : [
  'authoring',
  'bench',
  'bundles',
  'call',
  'chat',
  'command_line',
  'conversations',
  'differential',
  'documents',
  'encryption',
  'files',
  'grammars',
  'hints',
  'install',
  'json_data',
  'kernels',
  'layers',
  'limits',
  'lsp',
  'lsp_rename',
  'manual',
  'manual_numbers',
  'model_files',
  'own_files',
  'parse',
  'programs',
  'hostile_data',
  'reference',
  'run_cases',
  'schemas',
  'search',
  'services',
  'snapshots',
  'store',
  'test_results',
  'tokens',
  'workers',
]
  test(script, test_python, args: [files(script + '.py'), cantrip], timeout: 1800,
    depends: example_server,
    env: {'PYTHONDONTWRITEBYTECODE': '1', 'CANTRIP_SANITIZED': sanitized ? '1' : ''})
endforeach

# Each of these is a C program that uses check.h.
foreach program : [
  'allocation',
  'api',
  'host_programs',
  'reply_splits',
  'scanning',
  'state',
  'agent_names',
  'commands',
  'completions',
  'threads',
]
  test(program, executable(program, program + '.c', dependencies: static_host,
      include_directories: all_headers),
    args: meson.current_source_dir(), timeout: 1800)
endforeach

if libcjson.found()
  test('cjson', executable('cjson', 'cjson.c', dependencies: static_cjson))
endif

subdir('fuzz')
