"""The engine's own filters, tests and globals, as the objects that an environment's dicts hold."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .. import _core
from ..environment import plain_engine


class Builtin:
    """One of them, as Python can call it."""

    def __init__(self, kind: str, name: str) -> None:
        self.kind, self.__name__ = kind, name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.kind == "globals":
            return _expression(f"{self.__name__}(*a, **k)")(a=args, k=kwargs)
        if self.kind == "tests":
            passed = _expression("[v] | select(n, *a) | list | length == 1")
            return passed(v=args[0], n=self.__name__, a=args[1:])
        return _expression(f"v | {self.__name__}(*a, **k)")(v=args[0], a=args[1:], k=kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _builtin, (self.kind, self.__name__)


@functools.lru_cache(maxsize=256)
def _expression(source: str) -> Callable[..., Any]:
    from .environment import Environment

    return Environment().compile_expression(source, undefined_to_none=False)


def _builtin(kind: str, name: str) -> Any:
    return BUILTINS[kind][name]


def _find_all() -> dict[str, dict[str, Any]]:
    kinds = ["filters", "tests", "globals"]  # in the order of ct_intrinsic_kind
    found: dict[str, dict[str, Any]] = {kind: {} for kind in kinds}
    for kind, name in _core.list_intrinsics(plain_engine()):
        if kind < len(kinds):
            found[kinds[kind]][name] = Builtin(kinds[kind], name)
    found["globals"].update(range=range, dict=dict)
    return found


BUILTINS = _find_all()
POLICIES: dict[str, Any] = {
    "compiler.ascii_str": True,
    "ext.i18n.trimmed": False,
    "json.dumps_function": None,
    "json.dumps_kwargs": {"sort_keys": True},
    "truncate.leeway": 5,
    "urlize.extra_schemes": None,
    "urlize.rel": "noopener",
    "urlize.target": None,
}
