host_sources += files(
  'office.c',
  'package.c',
  'slides.c',
  'word.c',
)
if (dependency('libzip', required: get_option('zip')).found()
    and dependency('libxml-2.0', required: get_option('xml')).found())
  host_needs += dependency('libutf8proc')
  host_sources += files(
    'characters.c',
    'comments.c',
    'docx.c',
    'equation.c',
    'layout.c',
    'numbering.c',
    'numerals.c',
    'pptx.c',
    'revision.c',
    'svg.c',
    'xml.c',
    'zip.c',
  )
else
  host_sources += files('unbuilt.c')
endif
