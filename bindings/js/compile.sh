#!/bin/sh
# The C compiler for the WebAssembly module. $ZIG names zig's program.
#
# The library is compiled for size, but for the files in which renders spend their time.
# module/calling.h says why the module has a calling convention of its own.
for argument; do
    case $argument in
    */vm/interpreter.c | */vm/loop.c | */runtime/arena.c | */runtime/json_write.c | \
        */runtime/list.c | */runtime/map.c | */runtime/output.c | */runtime/run.c | \
        */runtime/filling.c | */runtime/scan.c | */engine/render.c)
        speed=-O2
        ;;
    esac
done
exec "$ZIG" cc -target wasm32-wasi -mcpu=generic+simd128-multivalue -fno-sanitize=undefined -g0 \
    -Xclang -target-abi -Xclang experimental-mv -include "$(dirname "$0")/module/calling.h" \
    "$@" ${speed:-}
