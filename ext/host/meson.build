# These are opened on first use (library.h), so the build takes only their headers and their sonames.
# Each is a feature option, and defines CT_HAS_ and that option's name in capitals, as its soname.
# `./dev ports oldest` tests each floor.
foreach feature, library : {
  'curl': {'package': 'libcurl', 'file': 'libcurl', 'floor': '7.81'},
  'sodium': {'package': 'libsodium', 'file': 'libsodium', 'floor': '1.0.18'},
  'sqlite': {'package': 'sqlite3', 'file': 'libsqlite3', 'floor': '3.37'},
  'xml': {'package': 'libxml-2.0', 'file': 'libxml2', 'floor': '2.9.12'},
  'yaml': {'package': 'yaml-0.1', 'file': 'libyaml', 'floor': '0.2.2'},
  'zip': {'package': 'libzip', 'file': 'libzip', 'floor': '1.7.3'},
}
  found = dependency(library['package'], version: '>=' + library['floor'], method: 'pkg-config',
    required: get_option(feature))
  if found.found()
    path = found.get_variable('libdir') / library['file']
    if kernel == 'linux'
      entries = run_command(find_program('readelf'), '--dynamic', path + '.so',
        env: {'LC_ALL': 'C'}, check: true).stdout()
      soname = entries.split('soname: [')[1].split(']')[0]
    elif filesystem.exists(path + '.dylib')
      soname = run_command(find_program('otool'), '-D', path + '.dylib', check: true).stdout().split()[-1]
    else
      soname = path + '.dylib' # macOS's own libraries have a path, and no file
    endif
    host_needs += declare_dependency(
      compile_args: '-DCT_HAS_@0@="@1@"'.format(feature.to_upper(), soname),
      dependencies: found.partial_dependency(compile_args: true, includes: true))
  endif
endforeach

host_sources += files('beneath.c', 'folder.c', 'guard.c', 'kernel_@0@.c'.format(kernel),
  'library.c', 'loader.c', 'system.c', 'yaml.c')
subdir('authoring')
subdir('chat')
if not get_option('agent')
  host_sources += files('without_agent.c')
  subdir_done()
endif

host_sources += files('encryption.c', 'front_matter.c', 'intrinsics.c', 'process.c')
subdir('compose')
subdir('documents')
subdir('files')
subdir('store')
subdir('services')
