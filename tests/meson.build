# Debian's Jinja2 is for Debian's Python, which need not be the first on the path.
test_python = find_program('/usr/bin/python3', 'python3')
sanitized = get_option('b_sanitize') != 'none'

# Each of these is a program that takes the path of `cantrip`, and exits with 0 if all is well.
foreach script : [
  'call',
  'documents',
  'encryption',
  'files',
  'programs',
  'hostile_data',
  'reference',
  'run_cases',
  'services',
  'store',
  'test_results',
]
  test(script, test_python, args: [files(script + '.py'), cantrip], timeout: 1800,
    env: {'PYTHONDONTWRITEBYTECODE': '1', 'CANTRIP_SANITIZED': sanitized ? '1' : ''})
endforeach

# Each of these is a C program that uses the public headers, and check.h.
foreach program : [
  'host_programs',
  'state',
  'agent_names',
  'commands',
]
  test(program, executable(program, program + '.c', dependencies: static_host),
    args: meson.current_source_dir(), timeout: 1800)
endforeach
