executable('reply', 'reply.c', dependencies: static_host)
executable('parse', 'parse.c', dependencies: static_host)
executable('footprint', 'footprint.c', dependencies: static_host)
executable('empty', 'empty.c')

if libcjson.found()
  executable('floor', 'floor.c', dependencies: libcjson)
endif
