"""The sandboxed environments. The engine's limits on steps and memory hold in every environment."""

import operator
import types
from collections import abc, deque
from typing import Any

from .._values import OPERATORS
from .environment import Environment
from .exceptions import SecurityError
from .runtime import Context, Undefined
from .utils import standard

__all__ = ["ImmutableSandboxedEnvironment", "SandboxedEnvironment", "SecurityError", "unsafe"]

MAX_RANGE = 100_000

_CHANGES: list[tuple[type, str]] = [
    (
        abc.MutableSet,
        "add clear difference_update discard intersection_update "
        "pop remove symmetric_difference_update update",
    ),
    (abc.MutableMapping, "clear pop popitem setdefault update"),
    (deque, "appendleft extendleft popleft rotate"),
    (abc.MutableSequence, "append clear extend insert pop remove reverse sort"),
]


def unsafe(function: Any) -> Any:
    """Marks a function that no sandboxed template may call."""
    function.unsafe_callable = True
    return function


def safe_range(*args: int) -> range:
    if len(numbers := range(*args)) > MAX_RANGE:
        raise OverflowError(f"in the sandbox, a range has at most {MAX_RANGE} numbers")
    return numbers


def is_internal_attribute(obj: Any, attr: str) -> bool:
    """Whether it leads to Python's own machinery."""
    if isinstance(obj, (types.CodeType, types.FrameType, types.TracebackType)):
        return True
    if isinstance(
        obj, (types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType)
    ) and attr.endswith(("_frame", "_code")):
        return True
    return attr.startswith("__") or (attr == "mro" and isinstance(obj, type))


def modifies_known_mutable(obj: Any, attr: str) -> bool:
    return any(isinstance(obj, kind) and attr in names.split() for kind, names in _CHANGES)


class SandboxedEnvironment(Environment):
    sandboxed = True
    intercepted_binops: frozenset[str] = frozenset()
    intercepted_unops: frozenset[str] = frozenset()
    default_binop_table = dict(OPERATORS)
    default_unop_table: dict[str, Any] = {"+": operator.pos, "-": operator.neg}
    _guarded_names = frozenset("mro gi_frame gi_code cr_frame cr_code ag_frame ag_code".split())

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.globals["range"] = safe_range
        self.binop_table, self.unop_table = dict(self.default_binop_table), dict(
            self.default_unop_table
        )

    @standard
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return not attr.startswith("_") and not is_internal_attribute(obj, attr)

    @standard
    def is_safe_callable(self, obj: Any) -> bool:
        return not any(getattr(obj, mark, False) for mark in ("unsafe_callable", "alters_data"))

    def unsafe_undefined(self, obj: Any, attribute: str) -> Undefined:
        hint = f"access to attribute {attribute!r} of {type(obj).__name__!r} object is unsafe."
        return self.undefined(hint, obj=obj, name=attribute, exc=SecurityError)

    def _guard(self, obj: Any, name: str, value: Any) -> Any:
        return (
            super()._guard(obj, name, value)
            if self.is_safe_attribute(obj, name, value)
            else self.unsafe_undefined(obj, name)
        )

    @standard
    def call(self, context: Context, obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not self.is_safe_callable(obj):
            raise SecurityError(f"{obj!r} is unsafe to call")
        return context.call(obj, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return self.binop_table[operator](left, right)

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return self.unop_table[operator](arg)


class ImmutableSandboxedEnvironment(SandboxedEnvironment):
    """No list, dict or set can be changed in it."""

    _is_immutable = True
    _guarded_names = SandboxedEnvironment._guarded_names.union(
        *(names.split() for _, names in _CHANGES)
    )

    @standard
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return super().is_safe_attribute(obj, attr, value) and not modifies_known_mutable(obj, attr)
