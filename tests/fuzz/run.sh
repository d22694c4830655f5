#!/bin/sh
# Runs the fuzz targets at once, under ASan and UBSan: run.sh SECONDS [TARGET...]
# A find is left as build-fuzz/TARGET-crash-…; once it is fixed, it belongs in seeds/TARGET.
set -eu
cd "$(dirname "$0")/../.."
seconds=$1
shift
[ -d build-fuzz ] || CC=clang meson setup build-fuzz -Dfuzz=true -Db_sanitize=address,undefined \
    -Db_lundef=false -Doptimization=1 -Ddebug=true -Dc_args=-fsanitize=fuzzer-no-link
targets=${*:-answer bundle describe docx gguf grammar json output reply template}
ninja -C build-fuzz cantrip $(printf 'tests/fuzz/%s ' $targets)
"${PYTHON:-python3}" tests/fuzz/harvest.py build-fuzz/cantrip build-fuzz/corpus
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
# With this many features, the entropic schedule takes nine tenths of the time.
jobs=
for target in $targets; do
    mkdir -p "build-fuzz/corpus/$target"
    "build-fuzz/tests/fuzz/$target" "build-fuzz/corpus/$target" "tests/fuzz/seeds/$target" \
        -max_total_time="$seconds" -max_len=4096 -timeout=60 -entropic=0 \
        -artifact_prefix="build-fuzz/$target-" >"build-fuzz/$target.log" 2>&1 &
    jobs="$jobs $!"
done
status=0
for job in $jobs; do
    wait "$job" || status=1
done
for target in $targets; do
    echo "$target: $(tail -n 1 "build-fuzz/$target.log")"
done
exit $status
