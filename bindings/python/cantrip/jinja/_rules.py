"""What the extension needs to know of an environment, and the engine that serves it."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from ._builtins import BUILTINS
from .runtime import PLAIN_UNDEFINED, STRICT_UNDEFINED, EvalContext
from .utils import overrides

if TYPE_CHECKING:
    from .environment import Environment

# As ct_hook has them.
HOOK_ARITHMETIC, HOOK_PRINT, HOOK_MEMBERS, HOOK_LOCALS, HOOK_CALLS = 2, 4, 64, 128, 256
HOOK_LOOP_ELSE, HOOK_VARIABLES, HOOK_PRINTED_CONSTANTS, HOOK_OTHER_CONSTANTS = 512, 1024, 2048, 4096
# As Trait in jinja.h has them.
STRICT, OWN_UNDEFINED, SANDBOXED, IMMUTABLE, GUARDS_ACCESS, GUARDS_CALLS, ASYNC = (
    1 << bit for bit in range(7)
)

Syntax = tuple[str | None, ...]


class Rules(NamedTuple):
    """What a render needs to know of its template. The order is that of Rule in jinja.h."""

    environment: Environment
    traits: int
    undefined: type
    guarded_names: frozenset[str]
    filters: Functions | None
    tests: Functions | None
    policies: dict[str, Any] | None
    eval_contexts: tuple[EvalContext, EvalContext]
    name: str | None
    globals: list[Any]


class Functions(dict[str, Any]):
    """An environment's filters or tests. A change reaches the templates that exist already."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        super().__init__(items)
        self.snapshots: list[weakref.ref[Snapshot]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def watch(self, snapshot: Snapshot, kind: str) -> tuple[str, ...]:
        """Makes the snapshot stale at the next change. Gives the names that are not built in."""
        self.snapshots = [*(known for known in self.snapshots if known()), weakref.ref(snapshot)]
        own = BUILTINS[kind]
        added = [name for name, function in self.items() if own.get(name) is not function]
        return (*added, *(own.keys() - self.keys()))


def _watching(name: str) -> Callable[..., Any]:
    method = getattr(dict, name)

    def change(self: Functions, /, *args: Any, **kwargs: Any) -> Any:
        result = method(self, *args, **kwargs)
        while self.snapshots:
            if snapshot := self.snapshots.pop()():
                snapshot.is_stale = True
        return result

    return change


for _name in "__setitem__ __delitem__ __ior__ clear pop popitem setdefault update".split():
    setattr(Functions, _name, _watching(_name))


def _traits_of(environment: Environment) -> int:
    traits = ASYNC if environment.is_async else 0
    if environment.undefined in STRICT_UNDEFINED:
        traits |= STRICT
    elif environment.undefined not in PLAIN_UNDEFINED:
        traits |= OWN_UNDEFINED
    if overrides(environment, "getattr", "getitem"):
        traits |= GUARDS_ACCESS
    if environment.sandboxed:
        traits |= SANDBOXED | (IMMUTABLE if environment._is_immutable else 0)
        if overrides(environment, "is_safe_attribute"):
            traits |= GUARDS_ACCESS
        if overrides(environment, "is_safe_callable", "call"):
            traits |= GUARDS_ACCESS | GUARDS_CALLS
    return traits


class Snapshot(_core.Snapshot):
    """An environment as it was at one moment."""

    def __init__(self, environment: Environment) -> None:
        traits, made = _traits_of(environment), vars(environment)
        filters, tests = made.get("filters"), made.get("tests")
        self.environment_rules = (
            environment,
            traits,
            environment.undefined,
            environment._guarded_names,
            filters,
            tests,
            made.get("policies"),
            (EvalContext(environment, False), EvalContext(environment, True)),
        )
        self.hooks = HOOK_LOCALS | HOOK_LOOP_ELSE | HOOK_PRINTED_CONSTANTS
        self.hooks |= HOOK_VARIABLES if traits & OWN_UNDEFINED else 0
        self.hooks |= HOOK_MEMBERS if traits & GUARDS_ACCESS else 0
        self.hooks |= HOOK_CALLS if traits & GUARDS_CALLS else 0
        self._filters = () if filters is None else filters.watch(self, "filters")
        self._tests = () if tests is None else tests.watch(self, "tests")
        self._limits = tuple(environment.limits.items())

    def engine(self, syntax: Syntax) -> _core.Handle:
        return _engine(self._filters, self._tests, syntax, self._limits)


@functools.lru_cache(maxsize=64)
def _engine(
    filters: tuple[str, ...],
    tests: tuple[str, ...],
    syntax: Syntax,
    limits: tuple[tuple[str, int], ...],
) -> _core.Handle:
    engine = _core.new_engine((), [], None, dict(limits))
    _core.set_up_jinja(engine, filters, tests, syntax)
    return engine
