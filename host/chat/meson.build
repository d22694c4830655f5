host_sources += files('chat.c', 'completion.c', 'gguf.c', 'images.c', 'model.c')
