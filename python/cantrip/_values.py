"""How a template sees objects that are not plain dicts, lists, strings or numbers."""

import contextlib
import enum
import functools
import itertools
import numbers
import operator
import types
from collections import abc
from decimal import Decimal
from typing import Any, cast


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
_MOST_ITEMS = 10_000_000  # an iterable may have no end


class Markup(str):
    """Text that autoescaping leaves alone. MarkupSafe's class of this name serves as well."""

    def __html__(self) -> "Markup":
        return self

    @staticmethod
    def text_of(markup: Any) -> str:
        return str.__str__(markup.__html__())


class Listed(abc.Sequence[Any]):
    """Any other iterable, as a sequence with its attributes. It is read only when needed."""

    def __init__(self, whole: abc.Iterable[Any]) -> None:
        self._whole = whole

    @functools.cached_property
    def _items(self) -> list[Any]:
        items = list(itertools.islice(self._whole, _MOST_ITEMS + 1))
        if len(items) > _MOST_ITEMS:
            raise OverflowError(f"a {type(self._whole).__name__} has over {_MOST_ITEMS:,} items")
        return items

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __bool__(self) -> bool:
        return bool(self._whole)

    def __str__(self) -> str:
        return str(self._whole)

    def __repr__(self) -> str:
        return repr(self._whole)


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
    (abc.Iterable, Kind.COLLECTION),
]
_CONTAINERS = (dict, list, abc.MutableMapping, abc.MutableSequence, abc.Mapping)
_CONTAINER_METHODS = {name for kind in _CONTAINERS for name in dir(kind)}


@functools.lru_cache(maxsize=1024)
def kind_of(kind: type) -> int:
    if issubclass(kind, str) and hasattr(kind, "__html__"):
        return Kind.MARKUP
    if hasattr(kind, "__fields_set__") or hasattr(kind, "model_fields_set"):
        return Kind.RECORD  # pydantic's models can be iterated, but are meant as records
    return next((found for bases, found in _KINDS if issubclass(kind, bases)), Kind.RECORD)


def attribute(owner: object, name: str) -> object:
    if isinstance(owner, Listed):
        owner = owner._whole
    if name.startswith("_") or (name == "mro" and isinstance(owner, type)):
        return UNDEFINED
    # The engine has these methods, and its own change only a copy.
    if name in _CONTAINER_METHODS and isinstance(owner, (abc.Mapping, abc.MutableSequence)):
        return UNDEFINED
    if isinstance(owner, str) and name in ("format", "format_map"):
        return UNDEFINED  # Python's would follow `{0.__class__}`
    found = getattr(owner, name, UNDEFINED) if owner is not str else UNDEFINED
    # A database's row has its columns as items. The engine asks a mapping itself.
    if (
        found is UNDEFINED
        and hasattr(type(owner), "__getitem__")
        and not isinstance(owner, abc.Mapping)
    ):
        with contextlib.suppress(TypeError, LookupError):
            return operator.getitem(cast(Any, owner), name)
    return found


def scalar(value: object) -> object:
    """The string or number that an object stands for, if any."""
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value, (str, int, float)) else UNDEFINED
    return float(value) if isinstance(value, (Decimal, numbers.Real)) else UNDEFINED
