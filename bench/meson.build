executable('reply', 'reply.c', dependencies: static_host)
executable('parse', 'parse.c', dependencies: static_host)
executable('footprint', 'footprint.c', dependencies: static_host)
executable('empty', 'empty.c')

cjson = dependency('libcjson', required: false)
if cjson.found()
  executable('floor', 'floor.c', dependencies: cjson)
endif
