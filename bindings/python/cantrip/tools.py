"""A function as a tool: JSON becomes the arguments that its hints ask for, and its result JSON."""

import contextlib
import dataclasses
import datetime
import decimal
import enum
import functools
import numbers
import typing
from collections import abc
from typing import Any

from .errors import CommandError
from .schemas import FORMATS, TYPES, hints_of, is_class, is_record, schema_of, split_hint

__all__ = ["Tool", "schema_of", "to_json_value"]


def _record_from(kind: Any, value: Any) -> Any:
    if hasattr(kind, "model_validate"):
        return kind.model_validate(value)
    hints = typing.get_type_hints(kind)
    return kind(**{key: _from_json(hints.get(key, Any), item) for key, item in value.items()})


def _scalar_from(kind: type, value: Any) -> Any:
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    if kind in (int, float) and isinstance(value, str):
        return kind(value)
    raise TypeError(f"it must be of type {TYPES[kind]}")


def _union_from(members: tuple[Any, ...], value: Any) -> Any:
    for member in sorted(members, key=lambda member: member is not type(value)):
        with contextlib.suppress(TypeError, ValueError, ArithmeticError):
            return _from_json(member, value)
    raise TypeError("it fits none of its types")


def _items_from(origin: Any, members: tuple[Any, ...], items: Any) -> Any:
    if not isinstance(items, list):
        raise TypeError("it must be a list")
    is_fixed = origin is tuple and members and ... not in members
    hints = members if is_fixed else (members[:1] or (Any,)) * len(items)
    converted = [_from_json(hint, item) for hint, item in zip(hints, items, strict=True)]
    return converted if origin.__module__ == "collections.abc" else origin(converted)


def _from_json(hint: Any, value: Any) -> Any:
    origin, members = split_hint(hint)
    if origin is typing.Union:
        return _union_from(members, value)
    if origin is typing.Literal:
        by_value = {to_json_value(member): member for member in members}
        if value not in list(by_value):
            raise ValueError(f"it must be one of {list(by_value)}")
        return by_value[value]
    if origin in TYPES:
        return _scalar_from(origin, value)
    if is_class(origin, datetime.date, datetime.time):
        return origin.fromisoformat(str(value).replace("Z", "+00:00"))
    if origin is decimal.Decimal or origin in FORMATS or is_class(origin, enum.Enum):
        return origin(value if is_class(origin, enum.Enum) else str(value))
    if (is_record(origin) or is_class(origin, abc.Mapping)) and not isinstance(value, dict):
        raise TypeError("it must be an object")
    if is_record(origin):
        return _record_from(origin, value)
    if is_class(origin, abc.Mapping) and members:
        return {_from_json(members[0], key): _from_json(members[1], value[key]) for key in value}
    if is_class(origin, abc.Iterable) and not is_class(origin, str, bytes, abc.Mapping):
        return _items_from(origin, members, value)
    return value


def _to_json_key(key: Any) -> Any:
    plain = to_json_value(key)
    return str(key) if isinstance(plain, (list, dict)) else plain


def to_json_value(value: Any) -> Any:
    """A result as JSON can hold it. The tool has run by now, so nothing is refused."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, enum.Enum):
        return to_json_value(value.value)
    if hasattr(value, "model_dump"):
        return to_json_value(value.model_dump())
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, abc.Mapping):
        return {_to_json_key(key): to_json_value(item) for key, item in value.items()}
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, abc.Iterable) and not isinstance(value, str):
        return [to_json_value(item) for item in value]
    return str(value)


class Tool:
    """A command with a schema, which `Environment.tool` makes of a function."""

    def __init__(self, function: abc.Callable[..., Any], name: str | None = None) -> None:
        self.function, self.name = function, name or function.__name__
        self.schema = schema_of(function, self.name, is_standard=True)
        self._hints = hints_of(function)
        functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tool, (self.function, self.name)

    def convert(self, arguments: dict[str, Any]) -> dict[str, Any]:
        converted = {}
        for key, value in arguments.items():
            try:
                converted[key] = _from_json(self._hints.get(key, Any), value)
            except (TypeError, ValueError, ArithmeticError) as problem:
                message = f"{self.name} was not run: the argument '{key}' is wrong: {problem}"
                raise CommandError(message) from None
        return converted
