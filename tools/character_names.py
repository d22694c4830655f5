"""Writes the table that resolves \\N{NAME} in string literals.

Each entry is a hash of the name above the 21 bits of its code point: a third of the names' size.
The ideographs, whose names hold their code, are left to the C code.
"""

import sys
import unicodedata
from pathlib import Path

CODE_BITS = 21


def entry(name: str, code: int) -> int:
    digest = 0xCBF29CE484222325  # FNV-1a
    for byte in name.encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return (digest << CODE_BITS) % 2**64 | code


def main() -> None:
    names = {unicodedata.name(chr(code), ""): code for code in range(sys.maxunicode + 1)}
    entries = sorted(
        entry(name, code)
        for name, code in names.items()
        if name and not name.startswith("CJK UNIFIED IDEOGRAPH-")
    )
    Path(sys.argv[1]).write_text("".join(f"{number:#x}U,\n" for number in entries))


if __name__ == "__main__":
    main()
