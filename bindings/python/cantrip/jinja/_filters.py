"""The rarer built-in filters and tests on foreign objects, and those with a changed policy.

builtins.c calls these by name. One whose first parameter is the environment gives the result.
Any other makes its subject native, and the engine's own filter finishes.
"""

from __future__ import annotations

import json
import math
import pprint
import random
import urllib.parse
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._builtins import BUILTINS, POLICIES
from ._causes import NO_ITEM
from ._formats import guard_format
from .exceptions import FilterArgumentError
from .utils import Markup, escape, is_undefined

if TYPE_CHECKING:
    from .environment import Environment

_HTML_SAFE = {ord(sign): f"\\u{ord(sign):04x}" for sign in "<>&'"}


def soft_text(value: object) -> str:
    """A string of any class stays itself."""
    return value if isinstance(value, str) else str(value)


def _native_text(text: Any) -> str:
    if not isinstance(text, str):
        text = text.__str__() if hasattr(text, "splitlines") else None
    if text is None:
        raise TypeError("this filter takes only text")
    return Markup(text) if isinstance(text, Markup) else str.__str__(text)


def text_to_indent(value: Any) -> str:
    return _native_text(value + "")


def text_to_wrap(value: Any) -> str:
    return "".join(value.splitlines(True))


def dict_of_items(mapping: Any) -> dict[Any, Any]:
    items = list(mapping.items())
    if len(plain := dict(items)) != len(items):
        raise ValueError(f"a key of this {type(mapping).__name__} has several values")
    return plain


def draw_seed() -> int:
    return random.getrandbits(63)


def interpolate(environment: Environment, text: Any, values: Any) -> Any:
    return text % values


def format_text(environment: Environment, text: Any, args: Any, kwargs: Any) -> Any:
    if args and kwargs:
        raise FilterArgumentError("format takes positional or keyword arguments, but not both")
    return soft_text(text) % (kwargs or args)


def fill_markup(environment: Environment, text: Markup, args: Any, kwargs: Any) -> Any:
    return guard_format(environment, text.format)(*args, **kwargs)


def fill_markup_from(environment: Environment, text: Markup, mapping: Any) -> Any:
    return guard_format(environment, text.format_map)(mapping)


def join(environment: Environment, separator: str, items: list[Any]) -> str:
    return separator.join(items)


def make_table(environment: Environment, text: str, *parts: Any) -> Any:
    while is_undefined(parts[-1]):  # an argument that was left out
        parts = parts[:-1]
    return text.maketrans(*parts)


def replace_markup(environment: Environment, text: Any, old: Any, new: Any, count: Any) -> str:
    """`replace` with autoescaping, where markup that is put in has the text escaped."""
    if hasattr(old, "__html__") or (hasattr(new, "__html__") and not hasattr(text, "__html__")):
        text = escape(text)
    return soft_text(text).replace(
        soft_text(old), soft_text(new), -1 if count is None else count
    )


def truncate(
    environment: Environment, text: Any, length: int, killwords: Any, end: str, leeway: Any
) -> Any:
    leeway = environment.policies["truncate.leeway"] if leeway is None else leeway
    if length < len(end) or leeway < 0:
        raise ValueError("truncate: the length is less than the ending, or the leeway is negative")
    if len(text) <= length + leeway:
        return text
    kept = text[: length - len(end)]
    return (kept if killwords else kept.rsplit(" ", 1)[0]) + end


def urlize(environment: Environment, text: Any, *options: Any) -> Any:
    limit, nofollow, target, rel, schemes = options
    policies = environment.policies
    if policies["urlize.rel"] != POLICIES["urlize.rel"]:
        raise NotImplementedError("the policy urlize.rel is not supported; pass urlize a rel")
    target = policies["urlize.target"] if target is None else target
    schemes = policies["urlize.extra_schemes"] if schemes is None else schemes
    return Markup(BUILTINS["filters"]["urlize"](text, limit, nofollow, target, rel, schemes))


def json_text(environment: Environment, value: Any, indent: Any) -> Markup:
    policies = environment.policies
    settings = policies["json.dumps_kwargs"] | ({} if indent is None else {"indent": indent})
    text = (policies["json.dumps_function"] or json.dumps)(value, **settings)
    return Markup(text.translate(_HTML_SAFE))


def _encoded(value: object) -> bytes:
    return value if isinstance(value, bytes) else soft_text(value).encode()


def urlencode(environment: Environment, value: Any) -> str:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return urllib.parse.quote(_encoded(value))
    pairs = value.items() if isinstance(value, dict) else value
    return urllib.parse.urlencode([(_encoded(key), _encoded(item)) for key, item in pairs])


def pretty(environment: Environment, value: Any) -> str:
    return pprint.pformat(value)


def round_toward(environment: Environment, number: Any, precision: int, method: str) -> Any:
    if method not in ("ceil", "floor"):
        raise FilterArgumentError("round: the method must be 'common', 'ceil' or 'floor'")
    return getattr(math, method)(number * 10**precision) / 10**precision


def dictsort(environment: Environment, mapping: Any, cased: Any, by: str, backward: Any) -> Any:
    if by not in ("key", "value"):
        raise FilterArgumentError("dictsort: by must be 'key' or 'value'")

    def key_of(pair: Any) -> Any:
        key = pair[by == "value"]
        return key.lower() if isinstance(key, str) and not cased else key

    return sorted(mapping.items(), key=key_of, reverse=backward)


def last(environment: Environment, items: Any) -> Any:
    for item in reversed(items):
        return item
    return environment.undefined(NO_ITEM.format("last"))


def reverse(environment: Environment, items: Any) -> Any:
    if isinstance(items, str):
        return items[::-1]
    try:
        return reversed(items)
    except TypeError:
        return list(items)[::-1]


def sum_in_place(environment: Environment, items: list[Any], attribute: None, total: Any) -> Any:
    for item in items:
        total += item
    return total


def choose(environment: Environment, items: Any) -> Any:
    try:
        return random.choice(items)
    except IndexError:
        return environment.undefined(NO_ITEM.format("random"))


def is_odd(environment: Environment, number: Any) -> Any:
    return number % 2 == 1


def is_even(environment: Environment, number: Any) -> Any:
    return number % 2 == 0


def is_divisible(environment: Environment, number: Any, divisor: Any) -> Any:
    return number % divisor == 0


def is_filter(environment: Environment, name: Any) -> bool:
    return name in environment.filters


def is_test(environment: Environment, name: Any) -> bool:
    return name in environment.tests
