# This library links the host program's own cJSON, so that both use one allocator.
cjson_sources = files('read.c', 'write.c')
cjson_archive = static_library('cantrip-cjson', cjson_sources,
  dependencies: [libcjson, static_core], pic: true, kwargs: library_settings)
cjson_library = shared_library('cantrip-cjson',
  objects: cjson_archive.extract_all_objects(recursive: false),
  dependencies: [libcjson, compiler.find_library('m', required: false)],
  link_with: core.get_shared_lib(), kwargs: library_settings + versioned)
static_cjson = declare_dependency(link_with: cjson_archive, dependencies: [static_core, libcjson])
meson.override_dependency('cantrip-cjson', static_cjson)
