#!/bin/sh
# Builds for other systems, libraries and Pythons, and tests what can run here: run.sh [PORT...]
# `./dev ports` calls it. Each port is a function below, and says what it showed.
set -eu
cd "$(dirname "$0")/../.."
ports=$PWD/build/ports
mkdir -p "$ports"
# These cases need libraries that the cross builds leave out.
cases=$(ls tests/cases/*.yaml | grep -vE 'documents|search|skills|defaults')
extension=$(find bindings/python/extension -name '*.c')

# install NAME PACKAGE...
install() {
    prefix=$ports/$1
    shift
    [ -d "$prefix/conda-meta" ] ||
        micromamba create -y -q -p "$prefix" -c conda-forge --override-channels "$@"
}

# ---- Other systems, with zig ----

# describe TARGET PACKAGE LIBRARIES [HEADERS] writes a pkg-config file for a target.
describe() {
    mkdir -p "$ports/$1"
    printf 'libdir=/usr/lib\nName: %s\nDescription: -\nVersion: %s\nCflags: -idirafter %s\nLibs: %s\n' \
        "$2" "$(pkg-config --modversion "$2")" "${4:-$ports/include}" "$3" >"$ports/$1/$2.pc"
}

# build TARGET SYSTEM PROCESSOR OUTPUTS [OPTION...]
build() {
    folder=$ports/$1
    cat >"$folder/cross.ini" <<END
[binaries]
c = ['$zig', 'cc', '-target', '$1', '-fno-sanitize=undefined']
ar = ['$zig', 'ar']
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
    output=$4
    shift 4
    [ -f "$folder/build/build.ninja" ] || "$ports/zig/bin/meson" setup "$folder/build" -Dc_args=-Werror \
        --cross-file "$folder/cross.ini" -Doptimization=1 -Dtests=false "$@"
    ninja -k 0 -C "$folder/build" $output
}

need_zig() {
    install zig zig=0.15 meson # Debian 12's meson does not know zig
    zig=$ports/zig/bin/zig
    mkdir -p "$ports/include"
    cp /usr/include/utf8proc.h "$ports/include"
}

# Neither Debian nor conda-forge has utf8proc for these targets.
stand_in_for_utf8proc() {
    describe "$1" libutf8proc "$ports/$1/libutf8proc.a"
    [ -f "$ports/unicode.c" ] || "$PYTHON" tools/unicode_stand_in.py >"$ports/unicode.c"
    "$zig" cc -target "$1" -O1 -c "$ports/unicode.c" -o "$ports/$1/unicode.o"
    "$zig" ar rcs "$ports/$1/libutf8proc.a" "$ports/$1/unicode.o"
}

port_wasm32() {
    need_zig
    stand_in_for_utf8proc wasm32-wasi
    build wasm32-wasi wasi wasm32 libcantrip.a
    "$zig" cc -target wasm32-wasi -O1 -s -Iinclude -Wl,-z,stack-size=8388608 tests/ports/core_case.c \
        "$folder/build/libcantrip.a" "$folder/libutf8proc.a" -o "$folder/core_case.wasm"
    PYTHONPATH=tests "$PYTHON" tests/ports/core_cases.py \
        "node --no-warnings tests/ports/wasi.js '$folder/core_case.wasm'" \
        $(echo "$cases" | grep -vE 'spell_files|file_tools')
    shown="the core's cases pass in Node"
}

port_musl() {
    need_zig
    describe x86_64-linux-musl libutf8proc "$(pkg-config --variable=libdir libutf8proc)/libutf8proc.a"
    # zig lacks the runtime that asks an x86 what it can do.
    build x86_64-linux-musl linux x86_64 cantrip -Dvectors=false
    "$PYTHON" tests/run_cases.py "$folder/build/cantrip" $cases
    shown="the cases pass"
}

port_aarch64() {
    need_zig
    install arm --platform linux-aarch64 libutf8proc
    describe aarch64-linux-gnu libutf8proc "-L$ports/arm/lib -lutf8proc"
    build aarch64-linux-gnu linux aarch64 cantrip
    cat >"$ports/emulated" <<END
#!/bin/sh
exec qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$ports/arm/lib" "$folder/build/cantrip" "\$@"
END
    chmod +x "$ports/emulated"
    "$PYTHON" tests/run_cases.py "$ports/emulated" $cases
    shown="the cases pass under qemu"
}

port_macos() {
    need_zig
    stand_in_for_utf8proc aarch64-macos
    # The optional libraries are opened at run time, so any system's headers will do.
    install_current
    for package in libcurl libsodium sqlite3 yaml-0.1 libzip; do
        describe aarch64-macos $package "" "$ports/current/include"
    done
    describe aarch64-macos libxml-2.0 "" "$ports/current/include/libxml2"
    build aarch64-macos darwin aarch64 "cantrip libcantrip-host.0.dylib" -Dauto_features=enabled -Dcjson=disabled
    clang-tidy --quiet ext/host/kernel_macos.c -- --target=arm64-apple-macos11 -std=c11 -include runtime/platform/macos.h \
        -I. -Iinclude -isystem "$ports/zig/lib/zig/libc/include/any-macos-any"
    CONDA_OVERRIDE_OSX=14 install macos --platform osx-arm64 --no-deps python=3.13
    for source in $extension; do
        "$zig" cc -target aarch64-macos -std=c11 -Wall -Werror -include runtime/platform/macos.h -I. -Iinclude \
            -I"$ports/macos/include/python3.13" -c "$source" -o "$folder/extension.o"
    done
    shown="the library, the host and the program compile and link; the Python extension compiles"
}

# ---- Other versions of the libraries ----

install_current() {
    install current gcc pkg-config libutf8proc libxml2-devel libzip libsodium libcurl yaml libsqlite zlib expat
}

# test_with NAME SCRIPT... builds with what is installed under that name.
test_with() {
    prefix=$ports/$1
    shift
    [ -f "$prefix/build/build.ninja" ] ||
        PATH=$prefix/bin:$PATH CC=gcc LDFLAGS=-Wl,-rpath,$prefix/lib PKG_CONFIG_PATH=$prefix/lib/pkgconfig \
            meson setup "$prefix/build" --werror -Dauto_features=enabled -Dcjson=disabled -Dtests=false
    PATH=$prefix/bin:$PATH ninja -C "$prefix/build" cantrip
    for script in "$@"; do
        "$PYTHON" "tests/$script.py" "$prefix/build/cantrip"
    done
}

port_current() {
    install_current
    test_with current documents encryption
    shown="the document and encryption tests pass with conda-forge's newest gcc and libraries"
}

port_oldest() {
    install oldest libutf8proc=2.7 libcurl=7.81 libsodium=1.0.18 sqlite=3.37 libxml2=2.9.12 yaml=0.2.2 libzip=1.7.3
    test_with oldest services store search documents encryption
    "$PYTHON" tests/run_cases.py "$prefix/build/cantrip" tests/cases/*.yaml
    shown="the cases and the tests of each library pass with the oldest versions that meson accepts"
}

# ---- Other Pythons ----

port_python_headers() {
    for version in 3.10 3.14; do
        install "headers-$version" --no-deps "python=$version"
        cc -fsyntax-only -std=c11 -Wall -Werror -I. -Iinclude -I"$prefix/include/python$version" $extension
    done
    shown="the extension compiles for Python 3.10 and 3.14"
}

# Each wheel is built from the source distribution, where re2c and Lemon would fail if they ran.
port_python() {
    rm -rf "$ports/dist"
    mkdir -p "$ports/dist/broken"
    "$PYTHON" -m build --sdist --no-isolation --skip-dependency-check --outdir "$ports/dist"
    ln -s /bin/false "$ports/dist/broken/re2c"
    ln -s /bin/false "$ports/dist/broken/lemon"
    for python in python=3.10 python=3.14 python-freethreading=3.14; do
        install "$(echo $python | tr = -)" $python pip meson-python jinja2 distributed pydantic greenlet
        PATH=$ports/dist/broken:$prefix/bin:$PATH CC=cc "$prefix/bin/python" -m pip install --quiet \
            --no-index --no-build-isolation --no-cache-dir --force-reinstall "$ports"/dist/*.tar.gz
        readelf --dynamic "$prefix"/lib/python3*/site-packages/cantrip/_core*.so >"$ports/dist/needs"
        if grep utf8proc "$ports/dist/needs"; then exit 1; fi
        "$prefix/bin/python" -m unittest discover -s bindings/python/tests
    done
    shown="the source distribution installs and passes on 3.10, 3.14 and free-threaded 3.14"
}

# ---- Another Debian ----

# The sandbox's tests cannot make namespaces under chroot, so this changes the root with pivot_root.
port_debian13() {
    root=$ports/debian13
    [ "$(id -u)" = 0 ] && as_root=env || as_root=sudo
    [ -x "$root/usr/bin/apt-get" ] || $as_root debootstrap --variant=minbase trixie "$root"
    $as_root rm -rf "$root/cantrip"
    $as_root git clone -q . "$root/cantrip"
    $as_root unshare --mount sh -euc '
        mount --bind "$0" "$0" && cd "$0"
        for folder in dev proc sys; do mount --rbind /$folder $folder; done
        cp /etc/hosts /etc/resolv.conf etc
        pivot_root . mnt && umount --lazy /mnt && cd /cantrip
        exec env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 CI=true sh -c "./dev demo && ./dev test"
    ' "$root"
    shown="./dev demo and ./dev test pass in a fresh system"
}

summary=
for port in ${*:-wasm32 musl aarch64 macos current oldest python_headers python debian13}; do
    "port_$port"
    summary="$summary$port: $shown\n"
done
printf '\n%b' "$summary"
