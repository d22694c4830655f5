"""Prints stdlib/string/unicode_tables.h: what Python knows of Unicode and utf8proc does not.

Run it with Python 3.11, whose strings are the measure, and pass the output through clang-format.
"""

import sys
import unicodedata
from collections.abc import Callable

CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]


def is_case_ignorable(character: str) -> bool:
    """Python shows this property only through the rule for a final sigma, which skips these."""
    skipped_before = ("A" + character + "Σ").lower().endswith("ς")
    skipped_after = ("AΣ" + character).lower()[1] == "ς"
    return skipped_before and skipped_after


def print_ranges(name: str, has_property: Callable[[str], bool], categories: str) -> None:
    """Prints the characters that have a property although their category does not imply it."""
    ranges: list[list[int]] = []
    for code, character in enumerate(CHARACTERS):
        if not has_property(character) or unicodedata.category(character) in categories.split():
            continue
        if ranges and ranges[-1][1] == code - 1:
            ranges[-1][1] = code
        else:
            ranges.append([code, code])
    rows = ", ".join(f"{{{first:#x}, {last:#x}}}" for first, last in ranges)
    print(f"\n/* Outside {categories}. */\nstatic const CodeRange {name}[] = {{{rows}}};")


def quote(text: str) -> str:
    return '"' + "".join(c if c.isascii() else f"\\u{ord(c):04x}" for c in text) + '"'


def print_expansions() -> None:
    rows = ", ".join(
        f"{{{ord(c):#x}, {quote(c.upper())}, {quote(c.title())}}}"
        for c in CHARACTERS
        if len(c.upper()) > 1
    )
    print("\n/* Letters whose upper case is more than one character. */")
    print(f"static const Expansion expansions[] = {{{rows}}};")


def main() -> None:
    print(f"/* Made by tools/unicode_tables.py from Unicode {unicodedata.unidata_version}. */")
    print("#ifndef CT_STDLIB_STRING_UNICODE_TABLES_H\n#define CT_STDLIB_STRING_UNICODE_TABLES_H")
    print("\n#include <stdint.h>")
    print("\ntypedef struct CodeRange { int32_t first, last; } CodeRange;")
    print("\ntypedef struct Expansion { int32_t code; char upper[8], title[8]; } Expansion;")
    print_ranges("other_lowercase", str.islower, "Ll")
    print_ranges("other_uppercase", str.isupper, "Lu")
    print_ranges("other_case_ignorable", is_case_ignorable, "Mn Me Cf Lm Sk")
    print_ranges("other_digits", str.isdigit, "Nd")
    print_ranges("other_numerals", str.isnumeric, "Nd Nl No")
    print_expansions()
    print("\n#endif")


if __name__ == "__main__":
    main()
