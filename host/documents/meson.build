host_sources += files(
  'office.c',
  'package.c',
  'slides.c',
  'word.c',
)
if (dependency('libzip', required: get_option('zip')).found()
    and dependency('libxml-2.0', required: get_option('xml')).found())
  host_sources += files(
    'comments.c',
    'docx.c',
    'pptx.c',
    'revision.c',
    'svg.c',
    'xml.c',
    'zip.c',
  )
else
  host_sources += files('unbuilt.c')
endif
