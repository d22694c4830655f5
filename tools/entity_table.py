"""Prints the C data that stdlib/jinja/entities.h declares, from Python's list of HTML5 entities."""

import html.entities
import itertools
from collections.abc import Iterable


def array(declaration: str, numbers: Iterable[int]) -> str:
    return f"const {declaration} = {{{', '.join(map(str, numbers))}}};"


def windows_1252(code: int) -> int:
    """The five bytes that the code page leaves out stand for themselves."""
    return ord(bytes([code]).decode("cp1252", "ignore") or chr(code))


def main() -> None:
    records = [f"{name}\0{text}\0".encode() for name, text in sorted(html.entities.html5.items())]
    offsets = itertools.accumulate(map(len, records[:-1]), initial=0)
    print('#include "stdlib/jinja/entities.h"')
    print(array("uint8_t ct_entity_records[]", b"".join(records)))
    print(array("uint16_t ct_entity_offsets[]", offsets))
    print(f"const size_t ct_entity_count = {len(records)};")
    print(array("uint16_t ct_windows_1252[]", map(windows_1252, range(0x80, 0xA0))))


if __name__ == "__main__":
    main()
