"""Objects of the kinds that real programs give to templates."""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import importlib
import importlib.util
import pathlib
import types
import uuid
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import markupsafe


class Speaker(str, enum.Enum):
    USER = "user"
    TOOL = "Tool <b>"


class Level(enum.IntEnum):
    LOW = 0
    HIGH = 1


class Colour(enum.Enum):
    RED = "red"


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2


class Masked(str):
    def __str__(self) -> str:
        return "***"


class Shouting(str):
    def lower(self) -> str:
        return self.upper()


class Caseless(str):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and self.lower() == other.lower()

    def __hash__(self) -> int:
        return hash(self.lower())


class Cents(int):
    def __str__(self) -> str:
        return f"${self / 100}"


class Share(float):
    pass


class Stack(list[Any]):
    def top(self) -> Any:
        return self[-1]


class Query(dict[str, Any]):
    def get(self, key: str, default: Any = None) -> Any:
        return f"got {key}"

    def __missing__(self, key: str) -> str:
        return f"no {key}"


class Point(NamedTuple):
    x: int
    name: str


@dataclasses.dataclass(order=True, unsafe_hash=True)
class Item:
    name: str
    x: int = 2
    _id: int = 7

    @property
    def broken(self) -> int:
        raise KeyError("broken")

    def greet(self, whom: object = "you") -> str:
        return f"{self.name} greets {whom!r}"


class Html:
    def __html__(self) -> str:
        return "<i>html</i>"

    def __repr__(self) -> str:
        return "<Html>"


class Row:
    """It has items, and neither a length nor `__iter__`."""

    def __getitem__(self, key: Any) -> Any:
        return {0: "first", 1: "second", "name": "row"}[key] if key != 2 else [][0]

    def __repr__(self) -> str:
        return "<Row>"


class Proxy:
    """It forwards what it can, as the `session` of a web framework does."""

    def __init__(self, target: Any) -> None:
        self._target = target

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._target)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)

    def __getitem__(self, key: Any) -> Any:
        return self._target[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._target)

    def __len__(self) -> int:
        return len(self._target)

    def __repr__(self) -> str:
        return repr(self._target)


def _echo(*args: Any, **kwargs: Any) -> Any:
    return [args, kwargs]


Maker = Callable[[], Any]
NATIVE: dict[str, Maker] = {
    "text": lambda: "Hello <b> wörld",
    "word": lambda: "name",
    "one": lambda: 1,
    "real": lambda: 2.5,
    "nothing": lambda: None,
    "numbers": lambda: [3, 1, 2],
    "pair": lambda: (1, "a"),
    "record": lambda: {"name": "Ada", "x": 1, "_id": 2, "user": 3},
}
FOREIGN: dict[str, Maker] = {
    "speaker": lambda: Speaker.USER,
    "tool": lambda: Speaker.TOOL,
    "level": lambda: Level.HIGH,
    "colour": lambda: Colour.RED,
    "access": lambda: Access.READ | Access.WRITE,
    "choices": lambda: Speaker,
    "masked": lambda: Masked("open sesame"),
    "shouting": lambda: Shouting("Hey"),
    "caseless": lambda: Caseless("USER"),
    "lazy": lambda: collections.UserString("user"),
    "cents": lambda: Cents(2),
    "share": lambda: Share(0.25),
    "stack": lambda: Stack([2, 1]),
    "query": lambda: Query(name="q", b="2"),
    "point": lambda: Point(1, "a"),
    "item": lambda: Item("pen"),
    "html": Html,
    "markup": lambda: markupsafe.Markup("<b>&amp;</b>"),
    "row": Row,
    "session": lambda: Proxy({"name": "ada", "x": 2}),
    "ordered": lambda: collections.OrderedDict(x=1, name="o"),
    "counts": lambda: collections.defaultdict(int, x=1),
    "queue": lambda: collections.deque([1, 2]),
    "wrapped": lambda: collections.UserString("user text"),
    "frozen": lambda: types.MappingProxyType({"name": "f"}),
    "space": lambda: types.SimpleNamespace(name="n", x=3, _id=4),
    "bag": lambda: {1},
    "keys": lambda: {"name": 1}.keys(),
    "span": lambda: range(1, 4),
    "data": lambda: b"by tes",
    "price": lambda: decimal.Decimal("1.25"),
    "whole": lambda: decimal.Decimal("1"),
    "third": lambda: fractions.Fraction(1, 3),
    "wave": lambda: 1 + 2j,
    "day": lambda: datetime.date(2020, 1, 2),
    "week": lambda: datetime.timedelta(7),
    "path": lambda: pathlib.PurePosixPath("a/b.txt"),
    "key": lambda: uuid.UUID(int=1),
    "stream": lambda: (number for number in (2, 1, 2)),
    "echo": lambda: _echo,
    "things": lambda: [Item("b", 1), Item("A", 3), Item("a", 1)],
    "speakers": lambda: [Speaker.TOOL, Speaker.USER, "user"],
    "points": lambda: [Point(2, "b"), Point(1, "a"), (1, "a")],
    "by_speaker": lambda: {Speaker.USER: Level.HIGH, "name": Speaker.TOOL},
}

if importlib.util.find_spec("numpy"):
    _numpy = importlib.import_module("numpy")
    FOREIGN["array"] = lambda: _numpy.array([1, 2])
    FOREIGN["score"] = lambda: _numpy.float32(0.5)
    FOREIGN["double"] = lambda: _numpy.float64(1.5)
    FOREIGN["count"] = lambda: _numpy.int64(1)

if importlib.util.find_spec("pydantic"):
    _model = importlib.import_module("pydantic").create_model("Model", name=(str, "m"), x=(int, 5))
    FOREIGN["model"] = _model
