host_sources += files(
  'package.c',
)
if (dependency('libzip', required: get_option('zip')).found()
    and dependency('libxml-2.0', required: get_option('xml')).found())
  host_sources += files(
    'docx.c',
    'xml.c',
    'zip.c',
  )
else
  host_sources += files('unbuilt.c')
endif
