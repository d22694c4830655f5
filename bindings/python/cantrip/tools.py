"""A function as a tool: JSON becomes the arguments that its hints ask for, and its result JSON."""

import dataclasses
import datetime
import enum
import functools
import json
import numbers
from collections import abc
from typing import Any

from . import _core
from .errors import CommandError
from .schemas import hints_of, schema_for_apis, schema_of

__all__ = ["Tool", "schema_of", "to_json_value", "to_result"]

_BYTES = (bytes, bytearray, memoryview)
_NO_PICTURE = (
    "the call was made, but its result cannot be shown: bytes must be a PNG, JPEG, GIF or WebP "
    "picture, and must be the whole result or an item of its list"
)


def _to_json_key(key: Any) -> Any:
    plain = to_json_value(key)
    return str(key) if isinstance(plain, (list, dict)) else plain


def to_json_value(value: Any) -> Any:
    """A value as JSON can hold it. Nothing is refused but bytes that are no text.

    This serves plain commands, which need no pydantic, and objects that pydantic does not know."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, enum.Enum):
        return to_json_value(value.value)
    if hasattr(type(value), "__pydantic_serializer__"):
        return value.__pydantic_serializer__.to_python(value, mode="json", fallback=to_json_value)
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, abc.Mapping):
        return {_to_json_key(key): to_json_value(item) for key, item in value.items()}
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, _BYTES):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            raise CommandError(_NO_PICTURE) from None
    if isinstance(value, abc.Iterable) and not isinstance(value, str):
        return [to_json_value(item) for item in value]
    return str(value)


def _to_part(value: Any) -> Any:
    from .environment import plain_engine  # that module imports this one

    if not isinstance(value, _BYTES):
        plain = to_json_value(value)
        is_part = isinstance(plain, str) or isinstance(plain, dict) and "type" in plain
        return plain if is_part else json.dumps(plain, ensure_ascii=False)
    url = _core.picture_url(_core.new_session(plain_engine()), bytes(value))
    if url is None:
        raise CommandError(_NO_PICTURE)
    return {"type": "image_url", "image_url": {"url": url}}


def to_result(value: Any, write: abc.Callable[[Any], Any] = to_json_value) -> Any:
    """What a function gave, for the library. A picture becomes a part; `write` does the rest."""
    items = value if isinstance(value, (list, tuple)) else [value]
    if any(isinstance(item, _BYTES) for item in items):
        return [_to_part(item) for item in items]
    return write(value)


class Tool:
    """A command with a schema, which `Environment.tool` makes of a function."""

    def __init__(
        self, function: abc.Callable[..., Any], name: str | None = None, strict: bool = False
    ) -> None:
        self.function, self.name, self._strict = function, name or function.__name__, strict
        self._hints = hints_of(function, self.name)
        self.schema = schema_for_apis(function, self.name, self._hints, strict)
        functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tool, (self.function, self.name, self._strict)

    def convert(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return self._hints.convert(arguments)
        except ValueError as problem:
            raise CommandError(f"{self.name} was not run: {problem}") from None

    def write(self, result: Any) -> Any:
        """The result as JSON can hold it, by the serializers of its hint and its own class."""
        try:
            return self._hints.write(result, to_json_value)
        except UnicodeDecodeError:  # pydantic takes all bytes for UTF-8
            return to_json_value(result)
