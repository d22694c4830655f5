host_sources += files('gguf.c', 'images.c', 'model.c')
