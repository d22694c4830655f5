"""`str.format` as a function that a template may hold. Python's own would follow any attribute."""

from __future__ import annotations

import _string  # type: ignore[import]
import types
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._own_markup import EscapingFormatter
from .utils import Markup, escape

if TYPE_CHECKING:
    from .environment import Environment

_METHODS = (
    types.BuiltinMethodType,
    types.MethodType,
    types.MethodDescriptorType,
    types.FunctionType,
)
_UNBOUND = (str.format, str.format_map, Markup.format, Markup.format_map)


class _Formatter(EscapingFormatter):
    """Follows a field's attributes by the environment's rules."""

    def __init__(self, environment: Environment, text: str) -> None:
        super().__init__(getattr(text, "escape", escape) if hasattr(text, "__html__") else None)
        self._environment = environment

    def _attribute(self, owner: Any, name: str) -> Any:
        if self._environment.sandboxed:
            return self._environment.getattr(owner, name)
        return self._environment._guard(owner, name, getattr(owner, name))

    def _item(self, owner: Any, key: Any) -> Any:
        return self._environment.getitem(owner, key) if self._environment.sandboxed else owner[key]

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        first, steps = _string.formatter_field_name_split(field_name)
        value = self.get_value(first, args, kwargs)
        for is_attribute, key in steps:
            value = self._attribute(value, key) if is_attribute else self._item(value, key)
        return value, first


def guard_format(environment: Environment, value: Any) -> Any:
    """What stands for the method `format` or `format_map` of strings. Any other value is itself."""
    if not isinstance(value, _METHODS) or value.__name__ not in ("format", "format_map"):
        return value
    bound_to = getattr(value, "__self__", None)
    is_standard = getattr(value, "__func__", value) in _UNBOUND
    if isinstance(bound_to, str):
        is_standard |= environment.sandboxed or isinstance(value, types.BuiltinMethodType)
    if not is_standard:
        return value

    def fill(*args: Any, **kwargs: Any) -> str:
        text: Any
        values: Sequence[Any]
        text, values = (args[0], args[1:]) if bound_to is None else (bound_to, args)
        if value.__name__ == "format_map":
            if kwargs or len(values) != 1:
                raise TypeError("format_map takes one argument, without a name")
            kwargs = values[0]
            values = ()
        if not environment.sandboxed and not isinstance(text, Markup) and "{" not in text:
            return str.format(text)  # Python may give the string itself, in its own class
        filled = _Formatter(environment, text).vformat(text, values, kwargs)
        keeps_class = environment.sandboxed or isinstance(text, Markup)
        result: str = type(text)(filled) if keeps_class else filled
        return result

    return fill
