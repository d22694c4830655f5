project('cantrip', 'c',
  version: '0.3.0',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11', 'warning_level=2', 'buildtype=release', 'b_ndebug=if-release',
  ],
)

compiler = meson.get_compiler('c')
python = find_program('python3', version: '>=3.9')
filesystem = import('fs')
kernel = {'linux': 'linux', 'darwin': 'macos'}.get(host_machine.system(), '')
assert(host_machine.endian() == 'little', 'Cantrip needs a little-endian machine')
assert(compiler.has_type('__int128'), 'Cantrip needs gcc or clang, with __int128')

if kernel == 'macos'
  add_project_arguments('-D_DARWIN_C_SOURCE',
    '-include', meson.current_source_dir() / 'runtime/platform/macos.h', language: 'c')
elif host_machine.system() == 'wasi'
  add_project_arguments('-include', meson.current_source_dir() / 'runtime/platform/wasi.h', language: 'c')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCT_VERSION="@0@"'.format(meson.project_version()),
  compiler.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wvla', '-Wformat=2', '-Wno-format-nonliteral',
    # Callbacks share one signature, and few need all of it.
    '-Wno-unused-parameter',
    # A value is stored as two words; a vector load of it would stall until both have landed.
    '-fno-tree-slp-vectorize',
    '-fno-semantic-interposition', '-fno-plt',
    # Each of the interpreter's instructions keeps its own jump to the next, which is predicted apart.
    '-fno-crossjumping',
  ),
  get_option('vectors') ? [] : '-DCT_PORTABLE',
  get_option('agent') ? '-DCT_HAS_AGENT' : [],
  language: 'c',
)

public_headers = include_directories('include')
all_headers = [public_headers, include_directories('.')]

# ---- libcantrip ----

core_sources = []
core_needs = [
  # The floor is utf8proc 2.7, but a pkg-config file may give the lower version of its ABI, as
  # Debian's does. A wheel must not need it on the machine.
  dependency('libutf8proc', version: '>=2.5', static: get_option('wheel')),
  dependency('threads'),
  compiler.find_library('m', required: false),
]
subdir('runtime')
subdir('grammar')
subdir('vm')
subdir('compiler')
subdir('stdlib')
subdir('engine')
core_sources += files('ext/extensions.c')
subdir('ext/chat')
if get_option('agent')
  subdir('ext/agent')
endif

library_settings = {
  'include_directories': all_headers,
  'gnu_symbol_visibility': 'hidden',
  'install': not meson.is_subproject() and not get_option('wheel'),
}
versioned = {
  'version': meson.project_version(),
  'link_depends': files('tools/symbols.map'),
  'link_args': compiler.get_supported_link_arguments(
    '-Wl,--version-script=' + meson.current_source_dir() / 'tools/symbols.map'),
}
core = both_libraries('cantrip', core_sources,
  dependencies: core_needs, kwargs: library_settings + versioned)

if kernel == ''
  message('The host and the program need Linux or macOS, so only libcantrip is built')
  subdir_done()
endif

# ---- libcantrip-host ----

host_sources = []
host_needs = [dependency('threads'), compiler.find_library('m', required: false)]
subdir('ext/host')
# The static library is made apart, so that it draws in the static core and not the shared one.
static_core = declare_dependency(
  link_with: core.get_static_lib(), dependencies: core_needs, include_directories: public_headers)
host_archive = static_library('cantrip-host', host_sources,
  dependencies: [host_needs, static_core], pic: true, kwargs: library_settings)
host = shared_library('cantrip-host', objects: host_archive.extract_all_objects(recursive: false),
  dependencies: host_needs, link_with: core.get_shared_lib(), kwargs: library_settings + versioned)
static_host = declare_dependency(link_with: host_archive, dependencies: [static_core, host_needs])

# ---- libcantrip-cjson ----

# Since 1.7.13, cJSON adds an item in constant time, and says whether it could.
libcjson = dependency('libcjson', version: '>=1.7.13',
  required: get_option('cjson').disable_auto_if(get_option('wheel')))
if libcjson.found()
  subdir('ext/cjson')
endif

# A project that has this one as a subproject gets the static libraries.
meson.override_dependency('cantrip', static_core)
meson.override_dependency('cantrip-host', static_host)
if meson.is_subproject()
  subdir_done()
endif

# ---- The program ----

# It links the libraries statically, since each shared one slows every start.
subdir('cli')
cantrip = executable('cantrip', cli_sources,
  include_directories: all_headers, dependencies: static_host, install: true)

# ---- The Python package, whose wheel also has the program ----

if get_option('agent')
  subdir('bindings/python')
endif
if get_option('wheel')
  subdir_done()
endif

# ---- What else is installed ----

install_subdir('include', install_dir: get_option('includedir'), strip_directory: true)
install_subdir('ext/chat/formats', install_dir: get_option('datadir') / 'cantrip')
pkgconfig = import('pkgconfig')
pkgconfig.generate(core, description: 'A template compiler and bytecode VM for LLM prompts')
pkgconfig.generate(host, description: 'The standard host for Cantrip', requires: 'cantrip')
if libcjson.found()
  pkgconfig.generate(cjson_library, description: 'cJSON trees as Cantrip\'s values',
    requires: ['cantrip', libcjson])
endif

custom_target(output: 'cantrip.1', command: [cantrip, 'help', '--man'], capture: true,
  install: true, install_dir: get_option('mandir') / 'man1')

custom_target(output: 'cantrip.bash', command: [cantrip, 'help', '--completion=bash'], capture: true,
  install: true, install_dir: get_option('datadir') / 'bash-completion/completions')
custom_target(output: '_cantrip', command: [cantrip, 'help', '--completion=zsh'], capture: true,
  install: true, install_dir: get_option('datadir') / 'zsh/site-functions')

if get_option('tests')
  example_server = executable('server', 'examples/server.c', dependencies: static_core)
  if libcjson.found() and get_option('agent')
    executable('embed', 'examples/embed.c', dependencies: static_cjson)
  endif
endif
if get_option('agent')
  subdir('bindings/js')
endif
if get_option('tests') and get_option('agent')
  subdir('bench')
  subdir('tests')
endif
