host_sources += files('compose.c', 'layers.c', 'subagent.c', 'variables.c')
