"""Writes the metadata of a small .gguf."""

import struct
from collections.abc import Mapping

Value = str | int | list[str] | list[int] | list[float]


def string(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()


def typed(value: Value) -> bytes:
    if isinstance(value, str):
        return struct.pack("<I", 8) + string(value)
    if isinstance(value, int):
        return struct.pack("<II", 4, value)
    kind, letter = (
        (8, "")
        if isinstance(value[0], str)
        else (5, "<i") if isinstance(value[0], int) else (6, "<f")
    )
    items = (string(item) if isinstance(item, str) else struct.pack(letter, item) for item in value)
    return struct.pack("<IIQ", 9, kind, len(value)) + b"".join(items)


def metadata(entries: Mapping[str, Value]) -> bytes:
    body = b"".join(string(key) + typed(value) for key, value in entries.items())
    return b"GGUF" + struct.pack("<IQQ", 3, 0, len(entries)) + body
