"""`str.format` as a function that a template may hold. Python's own would follow any attribute."""

from __future__ import annotations

import _string  # type: ignore[import]
import string
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .exceptions import SecurityError

if TYPE_CHECKING:
    from .environment import Environment


class _Formatter(string.Formatter):
    """Follows a field's attributes by the environment's rules."""

    def __init__(self, environment: Environment, text: str) -> None:
        self._environment = environment
        self._escape = getattr(text, "escape", None) if hasattr(text, "__html__") else None

    def _attribute(self, owner: Any, name: str) -> Any:
        if self._environment.sandboxed:
            return self._environment.getattr(owner, name)
        if name.startswith("__"):
            raise SecurityError(f"the attribute {name!r} is out of reach")
        return getattr(owner, name)

    def _item(self, owner: Any, key: Any) -> Any:
        return self._environment.getitem(owner, key) if self._environment.sandboxed else owner[key]

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        first, steps = _string.formatter_field_name_split(field_name)
        value = self.get_value(first, args, kwargs)
        for is_attribute, key in steps:
            value = self._attribute(value, key) if is_attribute else self._item(value, key)
        return value, first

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


def guarded_format(environment: Environment, owner: Any, name: str) -> Callable[..., str]:
    """What stands for the method `format` or `format_map` of a string, or of a class of strings."""

    def fill(*args: Any, **kwargs: Any) -> str:
        text, values = (args[0], args[1:]) if isinstance(owner, type) else (owner, args)
        if name == "format_map":
            if kwargs or len(values) != 1:
                raise TypeError("format_map takes one argument, without a name")
            values, kwargs = (), values[0]
        filled = _Formatter(environment, text).vformat(text, values, kwargs)
        return str(filled) if not hasattr(text, "__html__") else type(text)(filled)

    return fill
