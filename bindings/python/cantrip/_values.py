"""How a template sees objects that are not plain dicts, lists, strings or numbers."""

import collections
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

    def __contains__(self, item: object) -> bool:
        return item in (self._whole if isinstance(self._whole, abc.Container) else self._items)

    def __bool__(self) -> bool:
        return bool(self._whole)

    def __str__(self) -> str:
        return str(self._whole)

    def __repr__(self) -> str:
        return repr(self._whole)


class Kind(enum.IntEnum):
    """In the order that records.c has them."""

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
    TEXT = enum.auto()  # a string that prints as something else, or has other habits of its own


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
OPERATORS: dict[str, abc.Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


def _overrides(kind: type, *methods: str) -> bool:
    """Whether one of these methods is neither Python's own nor NumPy's, whose numbers are plain."""
    owners = (next(base for base in kind.__mro__ if name in vars(base)) for name in methods)
    standard = ("builtins", "collections", "collections.abc", "numpy")
    return any(owner.__module__ not in standard for owner in owners)


def kind_of(kind: type) -> int:
    if hasattr(kind, "_fail_with_undefined_error"):
        return Kind.HIDDEN  # one of Jinja2's undefined values
    if issubclass(kind, str) and hasattr(kind, "__html__"):
        return Kind.MARKUP
    if hasattr(kind, "__fields_set__") or hasattr(kind, "model_fields_set"):
        return Kind.RECORD  # pydantic's models can be iterated, but are meant as records
    if issubclass(kind, str) and _overrides(kind, "__str__", "__repr__", "__iter__", "__len__"):
        return Kind.TEXT
    if issubclass(kind, (int, float)) and _overrides(kind, "__str__", "__repr__"):
        return Kind.RECORD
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
    """The number that a record stands for, if any."""
    return float(value) if isinstance(value, (Decimal, numbers.Real)) else UNDEFINED


def iterate(container: Any) -> object:
    """What a loop goes through, if that may differ from the items."""
    kind: Any = type(container)
    is_own = issubclass(kind, (dict, list, tuple)) and _overrides(kind, "__iter__")
    if is_own or isinstance(container, str):
        return list(itertools.islice(container, _MOST_ITEMS))
    return UNDEFINED


def missing(owner: Any, key: Any) -> object:
    """An item that only Python's own subscript finds. Reading never adds to a defaultdict."""
    if isinstance(owner, collections.defaultdict) and not _overrides(type(owner), "__missing__"):
        return owner.default_factory() if owner.default_factory else UNDEFINED
    if isinstance(owner, type):
        return UNDEFINED
    try:
        return owner[key]
    except (TypeError, LookupError):
        return UNDEFINED


def mend(text: str) -> str:
    """Joins the halves of surrogate pairs, and puts U+FFFD for a half that is alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Halves:
    """Joins the halves of a surrogate pair that came in two pieces of a stream."""

    def __init__(self) -> None:
        self._half = ""

    def join(self, piece: str) -> bytes:
        """The UTF-8 of what is whole so far."""
        text, self._half = self._half + piece, ""
        try:
            return text.encode()
        except UnicodeEncodeError:
            if "\ud800" <= text[-1] <= "\udbff":
                text, self._half = text[:-1], text[-1]
            return mend(text).encode()

    def rest(self) -> bytes:
        half, self._half = self._half, ""
        return mend(half).encode() if half else b""
