#!/bin/sh
# Puts the generated lexers and parser in a source distribution: distribute.sh LEMON RE2C...
set -eu
cd "$MESON_PROJECT_DIST_ROOT/grammar"
mkdir generated
"$1" -q -dgenerated grammar.y
shift
for lexer in *lexer.re */*lexer.re; do
    "$@" -I . -o "generated/$(echo "${lexer%.re}" | tr / _).c" "$lexer"
done
