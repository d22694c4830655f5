host_sources += files('compose.c', 'layers.c', 'variables.c')
