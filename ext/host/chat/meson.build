host_sources += files('gguf.c', 'model.c')
if get_option('agent')
  host_sources += files('images.c')
endif
