"""Writes the metadata of a small .gguf."""

import struct
from collections.abc import Mapping

Value = str | int | list[str] | list[float]


def string(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()


def typed(value: Value) -> bytes:
    if isinstance(value, str):
        return struct.pack("<I", 8) + string(value)
    if isinstance(value, int):
        return struct.pack("<II", 4, value)
    head = struct.pack("<IIQ", 9, 8 if isinstance(value[0], str) else 6, len(value))
    items = (string(item) if isinstance(item, str) else struct.pack("<f", item) for item in value)
    return head + b"".join(items)


def metadata(entries: Mapping[str, Value]) -> bytes:
    body = b"".join(string(key) + typed(value) for key, value in entries.items())
    return b"GGUF" + struct.pack("<IQQ", 3, 0, len(entries)) + body
