"""MarkupSafe's `Markup` and `escape`, for a program that has not installed it."""

from __future__ import annotations

import html
import string
from collections.abc import Callable, Iterable, Mapping
from typing import Any

_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", 34: "&#34;", 39: "&#39;"}


def escape(value: Any) -> Markup:
    """What the value offers as markup, or else its text with HTML's signs as entities."""
    return Markup(value if hasattr(value, "__html__") else str(value).translate(_ENTITIES))


class EscapingFormatter(string.Formatter):
    """`str.format`, with each field put through `escape` unless that is None."""

    def __init__(self, escape: Callable[[Any], str] | None) -> None:
        self._escape = escape

    def format_field(self, value: Any, format_spec: str) -> str:
        if self._escape is None:
            return format(value, format_spec)
        if hasattr(value, "__html_format__"):
            return str(self._escape(value.__html_format__(format_spec)))
        if not hasattr(value, "__html__"):
            return str(self._escape(format(value, format_spec)))
        if format_spec:
            raise ValueError("in a safe format, a safe string cannot take a specification")
        return str(self._escape(value.__html__()))


class _Operand:
    """A value on the right of `%`. It is escaped when it becomes text, and not as a number."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __getitem__(self, key: Any) -> _Operand:
        return _Operand(self._value[key])

    def __str__(self) -> str:
        return str(escape(self._value))

    def __repr__(self) -> str:
        return str(escape(repr(self._value)))

    def __int__(self) -> int:
        return int(self._value)

    def __float__(self) -> float:
        return float(self._value)


class Markup(str):
    """Text that autoescaping leaves alone. Any other text is escaped as it goes in."""

    __slots__ = ()
    escape = staticmethod(escape)

    def __new__(cls, value: Any = "") -> Markup:
        return super().__new__(cls, value.__html__() if hasattr(value, "__html__") else value)

    def __html__(self) -> Markup:
        return self

    def __repr__(self) -> str:
        return f"Markup({super().__repr__()})"

    def __add__(self, other: Any) -> Any:
        is_text = isinstance(other, str) or hasattr(other, "__html__")
        return self[:0].join([self, other]) if is_text else NotImplemented

    def __radd__(self, other: Any) -> Any:
        is_text = isinstance(other, str) or hasattr(other, "__html__")
        return self[:0].join([other, self]) if is_text else NotImplemented

    def __mod__(self, values: Any) -> Markup:
        if isinstance(values, tuple):
            return Markup(super().__mod__(tuple(map(_Operand, values))))
        has_keys = hasattr(type(values), "__getitem__") and not isinstance(values, str)
        return Markup(super().__mod__(_Operand(values) if has_keys else (_Operand(values),)))

    def join(self, items: Iterable[Any]) -> Markup:
        return Markup(super().join(map(escape, items)))

    def format(self, /, *args: Any, **kwargs: Any) -> Markup:
        return Markup(EscapingFormatter(escape).vformat(self, args, kwargs))

    def format_map(self, mapping: Mapping[str, Any]) -> Markup:  # type: ignore[override]
        return Markup(EscapingFormatter(escape).vformat(self, (), mapping))

    def unescape(self) -> str:
        return html.unescape(str(self))

    def striptags(self) -> str:
        from ._builtins import BUILTINS

        return str(BUILTINS["filters"]["striptags"](self))


def _keeping_safe(name: str) -> Callable[..., Any]:
    """The method of `str`, which gives markup. What it puts in is its second argument."""
    method = getattr(str, name)
    puts_in = name in ("center", "ljust", "replace", "rjust")

    def apply(self: Markup, /, *args: Any, **kwargs: Any) -> Any:
        if puts_in and len(args) > 1:
            args = args[0], escape(args[1]), *args[2:]
        result = method(self, *args, **kwargs)
        return Markup(result) if isinstance(result, str) else type(result)(map(Markup, result))

    return apply


for _name in """__getitem__ __mul__ __rmul__ capitalize casefold center expandtabs ljust lower
lstrip partition removeprefix removesuffix replace rjust rpartition rsplit rstrip split splitlines
strip swapcase title translate upper zfill""".split():
    setattr(Markup, _name, _keeping_safe(_name))
