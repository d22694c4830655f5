#!/bin/sh
# Builds for other systems with zig, and runs the core's cases where it can. `./dev ports` calls it.
set -eu
cd "$(dirname "$0")/.."
ports=$PWD/build/ports
# These cases need libraries that the builds below leave out.
cases=$(ls tests/cases/*.yaml | grep -vE 'documents|search|skills|defaults')

install() {
    prefix=$ports/$1
    shift
    [ -d "$prefix" ] || micromamba create -y -q -p "$prefix" -c conda-forge --override-channels "$@"
}

# build TARGET SYSTEM PROCESSOR UTF8PROC OUTPUT [OPTION]
build() {
    folder=$ports/$1
    mkdir -p "$folder/include"
    cp /usr/include/utf8proc.h "$folder/include"
    printf 'Name: utf8proc\nDescription: -\nVersion: 2\nCflags: -I%s\nLibs: %s\n' \
        "$folder/include" "$4" >"$folder/libutf8proc.pc"
    cat >"$folder/cross.ini" <<END
[binaries]
c = ['$ports/zig/bin/zig', 'cc', '-target', '$1', '-fno-sanitize=undefined']
ar = 'ar'
pkg-config = 'pkg-config'
[properties]
pkg_config_libdir = '$folder'
needs_exe_wrapper = false
[host_machine]
system = '$2'
cpu_family = '$3'
cpu = '$3'
endian = 'little'
END
    [ -f "$folder/build/build.ninja" ] || "$ports/zig/bin/meson" setup "$folder/build" -Dc_args=-Werror \
        --cross-file "$folder/cross.ini" -Doptimization=1 -Dauto_features=disabled -Dtests=false ${6:-}
    ninja -k 0 -C "$folder/build" "$5"
}

# Debian 12's meson does not know zig.
install zig zig meson
build x86_64-linux-musl linux x86_64 /usr/lib/x86_64-linux-gnu/libutf8proc.a cantrip \
    -Dvectors=false # zig lacks the runtime that asks an x86 what it can do
"$PYTHON" tests/run_cases.py "$ports/x86_64-linux-musl/build/cantrip" $cases
echo "musl: the cases pass"

install arm --platform linux-aarch64 libutf8proc
build aarch64-linux-gnu linux aarch64 "-L$ports/arm/lib -lutf8proc" cantrip
cat >"$ports/emulated" <<END
#!/bin/sh
exec qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$ports/arm/lib" \\
    "$ports/aarch64-linux-gnu/build/cantrip" "\$@"
END
chmod +x "$ports/emulated"
"$PYTHON" tests/run_cases.py "$ports/emulated" $cases
echo "aarch64: the cases pass under qemu"

build aarch64-macos darwin aarch64 "" libcantrip.a
echo "macOS: the core compiles"

install current gcc pkg-config libutf8proc libxml2-devel libzip libsodium libcurl yaml libsqlite zlib expat
[ -f "$ports/current/build/build.ninja" ] ||
    PATH=$ports/current/bin:$PATH CC=gcc LDFLAGS=-Wl,-rpath,$ports/current/lib \
        meson setup "$ports/current/build" --werror -Dauto_features=enabled -Dtests=false
PATH=$ports/current/bin:$PATH ninja -C "$ports/current/build" cantrip
"$PYTHON" tests/documents.py "$ports/current/build/cantrip"
"$PYTHON" tests/encryption.py "$ports/current/build/cantrip"
echo "conda-forge's gcc and libraries: the document and encryption tests pass"
