# These are opened on first use (library.h), so the build takes only their headers and their sonames.
# Each is a feature option, and defines CT_HAS_ and that option's name in capitals, as its soname.
foreach feature, library : {
  'curl': {'package': 'libcurl', 'file': 'libcurl.so'},
  'sodium': {'package': 'libsodium', 'file': 'libsodium.so'},
  'sqlite': {'package': 'sqlite3', 'file': 'libsqlite3.so'},
  'xml': {'package': 'libxml-2.0', 'file': 'libxml2.so'},
  'yaml': {'package': 'yaml-0.1', 'file': 'libyaml.so'},
  'zip': {'package': 'libzip', 'file': 'libzip.so'},
}
  found = dependency(library['package'], method: 'pkg-config', required: get_option(feature))
  if found.found()
    entries = run_command(find_program('readelf'), '--dynamic',
      found.get_variable('libdir') / library['file'], env: {'LC_ALL': 'C'}, check: true).stdout()
    soname = entries.split('soname: [')[1].split(']')[0]
    host_needs += declare_dependency(
      compile_args: '-DCT_HAS_@0@="@1@"'.format(feature.to_upper(), soname),
      dependencies: found.partial_dependency(compile_args: true, includes: true))
  endif
endforeach

host_sources += files('beneath.c', 'folder.c', 'library.c', 'loader.c', 'system.c', 'yaml.c')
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
