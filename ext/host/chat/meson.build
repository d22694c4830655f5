host_sources += files('model.c')
if get_option('agent')
  host_sources += files('images.c')
endif
