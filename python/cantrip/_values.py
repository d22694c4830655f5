"""How a template sees objects that are not plain dicts, lists, strings or numbers."""

import dataclasses
import datetime
import enum
import functools
import numbers
import types
from collections import abc
from decimal import Decimal
from typing import Any


class Undefined:
    """What a filter or a test gets for a name that is not there."""

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        return ""

    def __repr__(self) -> str:
        return "UNDEFINED"

    def __iter__(self) -> abc.Iterator[Any]:
        return iter(())

    def __len__(self) -> int:
        return 0


UNDEFINED = Undefined()


class Markup(str):
    """Text that autoescaping leaves alone. MarkupSafe's class of this name serves as well."""

    def __html__(self) -> "Markup":
        return self

    @staticmethod
    def text_of(markup: Any) -> str:
        return str.__str__(markup.__html__())


class Kind(enum.IntEnum):
    """In the order that objects.c has them."""

    RECORD = 0
    CALLABLE = enum.auto()
    SEQUENCE = enum.auto()
    MAPPING = enum.auto()
    COLLECTION = enum.auto()
    ITERATOR = enum.auto()
    HIDDEN = enum.auto()
    STRING = enum.auto()
    MARKUP = enum.auto()
    INTEGER = enum.auto()
    FLOAT = enum.auto()


# A frame leads to the globals, and so to everything, by names with no underscore.
_KINDS: list[tuple[Any, Kind]] = [
    ((Undefined, types.FrameType, types.CodeType, types.TracebackType), Kind.HIDDEN),
    ((enum.Enum, bytes), Kind.RECORD),
    (str, Kind.STRING),
    (numbers.Integral, Kind.INTEGER),
    (float, Kind.FLOAT),
    (abc.Mapping, Kind.MAPPING),
    (abc.Sequence, Kind.SEQUENCE),
    (abc.Iterator, Kind.ITERATOR),
    (abc.Callable, Kind.CALLABLE),
    (abc.Collection, Kind.COLLECTION),
]
_CONTAINERS = (dict, list, abc.MutableMapping, abc.MutableSequence, abc.Mapping)
_CONTAINER_METHODS = {name for kind in _CONTAINERS for name in dir(kind)}


@functools.lru_cache(maxsize=1024)
def kind_of(kind: type) -> int:
    if issubclass(kind, str) and hasattr(kind, "__html__"):
        return Kind.MARKUP
    return next((found for bases, found in _KINDS if issubclass(kind, bases)), Kind.RECORD)


def attribute(owner: object, name: str) -> object:
    if name.startswith("_") or (name == "mro" and isinstance(owner, type)):
        return UNDEFINED
    # The engine has these methods, and its own change only a copy.
    if name in _CONTAINER_METHODS and isinstance(owner, (abc.Mapping, abc.MutableSequence)):
        return UNDEFINED
    if isinstance(owner, str) and name in ("format", "format_map"):
        return UNDEFINED  # Python's would follow `{0.__class__}`
    return getattr(owner, name, UNDEFINED) if owner is not str else UNDEFINED


def comparable(value: Any) -> object:
    """The plain value that an object compares as; UNDEFINED if it equals only itself."""
    kind: Any = type(value)
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value, (str, int, float)) else UNDEFINED
    if isinstance(value, (Decimal, numbers.Real)):
        return float(value)
    if isinstance(value, datetime.datetime):
        return "datetime", *value.utctimetuple()[:6], value.microsecond
    if isinstance(value, datetime.timedelta):
        return "timedelta", value.days, value.seconds, value.microseconds
    if kind.__eq__ is object.__eq__:
        return UNDEFINED
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value) if field.compare)
        return id(kind), *(getattr(value, name) for name in fields)
    # Dates, paths and UUIDs are equal when their texts are, and sort as those do.
    return id(kind), vars(value) if kind.__hash__ is None else str(value)
