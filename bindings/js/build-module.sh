#!/bin/sh
# Builds libcantrip and the files of module/ into build/js/cantrip.wasm. `./dev js` calls it, after
# the usual build, whose list of the host's rows it needs.
set -eu
cd "$(dirname "$0")/../.."
work=$PWD/build/js
mkdir -p "$work/include"

# zig is a C compiler that brings WebAssembly's C library along. Debian 12's meson does not know it.
if [ ! -x "$work/tools/bin/meson" ]; then
    "${PYTHON:-python3}" -m venv "$work/tools"
    "$work/tools/bin/pip" install --quiet ziglang==0.15.2 'meson>=1.6,<2'
fi
ZIG=$("$work/tools/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/zig
export ZIG
compile=$PWD/bindings/js/compile.sh

# No registry has utf8proc for WebAssembly, so a table of this machine's answers stands in for it.
cp -p "$(pkg-config --variable=includedir libutf8proc)/utf8proc.h" "$work/include"
printf 'Name: libutf8proc\nDescription: -\nVersion: %s\nCflags: -idirafter %s\n' \
    "$(pkg-config --modversion libutf8proc)" "$work/include" >"$work/libutf8proc.pc"
if [ ! -s "$work/unicode.c" ] || [ tools/unicode_stand_in.py -nt "$work/unicode.c" ]; then
    "${PYTHON:-python3}" tools/unicode_stand_in.py >"$work/unicode.new"
    mv "$work/unicode.new" "$work/unicode.c"
fi

if [ ! -f "$work/library/build.ninja" ]; then
    cat >"$work/cross.ini" <<END
[binaries]
c = '$compile'
ar = ['$ZIG', 'ar']
strip = 'true'
pkg-config = 'pkg-config'
[properties]
pkg_config_libdir = '$work'
[built-in options]
c_args = ['-DCT_WITHOUT_CHARACTER_NAMES', '-DCT_WITHOUT_LANGUAGES',
          '-Dlocaltime_r=js_localtime_r', '-Dmemchr=js_memchr']
[host_machine]
system = 'wasi'
cpu_family = 'wasm32'
cpu = 'wasm32'
endian = 'little'
END
    "$work/tools/bin/meson" setup "$work/library" --cross-file "$work/cross.ini" \
        -Doptimization=s -Db_staticpic=false -Dtests=false
fi
ninja -C "$work/library" libcantrip.a

# The stack lies below all data, so that an overflow traps and damages nothing. Memory stops at
# 2 GiB, so that JavaScript can treat an address as a signed number. The linker only warns of a
# call with the wrong convention, so anything that it prints is a failure.
"$compile" -std=c11 -D_GNU_SOURCE -O2 -s -Wall -Werror -I. -Iinclude -mexec-model=reactor \
    -Wl,-z,stack-size=2097152 -Wl,--max-memory=2147483648 -Wl,--export=__stack_pointer \
    $(ls bindings/js/module/*.c | grep -v list_host_rows) build/bindings/js/absent_rows.c \
    ext/host/files/markup.c "$work/unicode.c" "$work/library/libcantrip.a" \
    -o "$work/linked.wasm" 2>&1 | { ! grep . >&2; }

# Packing the data's zeros away would make the file larger once it is compressed.
bindings/js/node_modules/.bin/wasm-opt -Oz --converge --skip-pass=memory-packing --enable-simd \
    --enable-bulk-memory --enable-sign-ext --enable-nontrapping-float-to-int \
    --enable-mutable-globals "$work/linked.wasm" -o "$work/cantrip.wasm"
