#!/bin/sh
# Puts the generated lexers and parser in a source distribution: distribute.sh LEMON RE2C...
set -eu
cd "$MESON_PROJECT_DIST_ROOT/grammar"
mkdir generated
"$1" -q -dgenerated grammar.y
shift
for lexer in *_lexer.re; do
    "$@" -o "generated/${lexer%.re}.c" "$lexer"
done
