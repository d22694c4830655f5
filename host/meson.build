host_needs += dependency('yaml-0.1')
host_sources += files(
  'folders.c',
  'intrinsics.c',
  'system.c',
  'yaml.c',
)
