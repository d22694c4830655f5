# Outside a wheel the extension is only compiled, so that the compiler and the linter see it.
interpreter = import('python').find_installation(required: get_option('wheel'), pure: false)
python_headers = interpreter.found() ? interpreter.dependency(
  required: get_option('wheel'), include_type: 'system', version: '>=3.10') : dependency('', required: false)
if not python_headers.found()
  subdir_done()
endif

interpreter.extension_module('_core',
  'extension/agent.c', 'extension/chat.c', 'extension/engine.c', 'extension/keeper.c',
  'extension/module.c', 'extension/tokenizers.c',
  'extension/objects.c', 'extension/lists.c', 'extension/dicts.c',
  'extension/render.c', 'extension/results.c',
  'extension/platform.c', 'extension/session.c', 'extension/stores.c',
  'extension/protocols.c', 'extension/records.c',
  'extension/jinja/builtins.c', 'extension/jinja/calls.c', 'extension/jinja/engine.c',
  'extension/jinja/foreign.c', 'extension/jinja/handover.c', 'extension/jinja/language.c',
  'extension/jinja/loans.c', 'extension/jinja/constants.c',
  include_directories: all_headers, dependencies: [static_host, python_headers],
  link_args: compiler.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  install: get_option('wheel'), subdir: 'cantrip')

if get_option('wheel')
  install_subdir('cantrip', install_dir: interpreter.get_install_dir(),
    exclude_directories: ['__pycache__', 'jinja/__pycache__'])
endif
