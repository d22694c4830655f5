# These are opened on first use (library.h), so the build takes only their headers. Each is a feature
# option, and defines CT_HAS_ and that option's name in capitals.
foreach feature, package : {
  'curl': 'libcurl',
  'sodium': 'libsodium',
  'sqlite': 'sqlite3',
  'xml': 'libxml-2.0',
  'yaml': 'yaml-0.1',
  'zip': 'libzip',
}
  found = dependency(package, required: get_option(feature))
  if found.found()
    host_needs += declare_dependency(compile_args: '-DCT_HAS_' + feature.to_upper(),
      dependencies: found.partial_dependency(compile_args: true, includes: true))
  endif
endforeach

host_sources += files('folder.c', 'library.c', 'loader.c', 'system.c', 'yaml.c')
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
