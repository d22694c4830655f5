#!/bin/sh
# Times Cantrip beside two releases of MiniJinja: natively, and from Python.
#
#   bench/minijinja/run.sh PYTHON [FOLDER CONVERSATION]
#
# PYTHON must have Cantrip's package, Jinja2 and pip. With a folder of chat templates and a
# conversation, those are timed too. It needs cargo.
set -eu
python=$1
here=$(cd "$(dirname "$0")" && pwd)
bench=$(dirname "$here")
work=${CANTRIP_BUILD:-$bench/../build}/peers/minijinja

for version in 2.24.0 3.1.0; do
    cargo build --quiet --release --manifest-path "$here/Cargo.toml" --target-dir "$work/$version" \
        --features "release${version%%.*}"
    [ -d "$work/$version/python" ] ||
        "$python" -m pip install --quiet --target "$work/$version/python" "minijinja==$version"
done

driver() {
    echo "'$work/$1/release/minijinja-driver' $2"
}

"$python" "$bench/run.py" --peer "MiniJinja 2.24=$(driver 2.24.0 0.05)" \
    --peer "MiniJinja 3.1=$(driver 3.1.0 0.05)" ${CHART:+--chart "$CHART"}
for version in 2.24.0 3.1.0; do
    printf '\nBeside MiniJinja %s\n' "$version"
    PYTHONPATH=$work/$version/python${PYTHONPATH:+:$PYTHONPATH} \
        "$python" "$bench/from_python.py" --minijinja --rows 0
    [ $# -lt 3 ] || "$python" "$bench/corpus.py" "$2" "$3" --peer "$(driver "$version" 0.02)"
done
