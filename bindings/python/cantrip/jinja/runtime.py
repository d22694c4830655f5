"""What a template's functions are given: undefined values, and the context."""

from __future__ import annotations

import importlib.util
import logging
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from .exceptions import TemplateRuntimeError, UndefinedError
from .utils import MARKS, is_undefined, missing

if TYPE_CHECKING:
    from .environment import Environment


def _describe(owner: object) -> str:
    kind = type(owner)
    module = "" if kind.__module__ == "builtins" else f"{kind.__module__}."
    return "None" if owner is None else f"{module}{kind.__name__} object"


class Undefined:
    """Prints as nothing, is false and empty, and raises on any other use."""

    __slots__ = ("_undefined_hint", "_undefined_obj", "_undefined_name", "_undefined_exception")

    def __init__(
        self,
        hint: str | None = None,
        obj: Any = missing,
        name: str | None = None,
        exc: type[TemplateRuntimeError] = UndefinedError,
    ) -> None:
        self._undefined_hint, self._undefined_obj = hint, obj
        self._undefined_name, self._undefined_exception = name, exc

    @property
    def _undefined_message(self) -> str:
        if self._undefined_hint or self._undefined_obj is missing:
            return self._undefined_hint or f"{self._undefined_name!r} is undefined"
        owner, name = _describe(self._undefined_obj), self._undefined_name
        if isinstance(name, str):
            return f"{owner!r} has no attribute {name!r}"
        return f"{owner} has no element {name!r}"

    def _fail_with_undefined_error(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self._undefined_exception(self._undefined_message)

    def __getattr__(self, name: str) -> Any:
        # Python's own protocols, such as copying, must find that they are not there.
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        return self._fail_with_undefined_error()

    # The operators are bound to this class's own method. So, as in Jinja2, a subclass that replaces
    # `_fail_with_undefined_error` changes only what an attribute gives.
    _fail: Any = _fail_with_undefined_error
    __call__ = __getitem__ = __lt__ = __le__ = __gt__ = __ge__ = _fail
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _fail
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _fail
    __pos__ = __neg__ = __int__ = __float__ = __complex__ = _fail

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def __str__(self) -> str:
        return ""

    def __repr__(self) -> str:
        return "Undefined"

    def __len__(self) -> int:
        return 0

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    async def __aiter__(self) -> AsyncIterator[Any]:
        for item in self:
            yield item

    def __bool__(self) -> bool:
        return False


class StrictUndefined(Undefined):
    """Raises on any use but a test for being defined."""

    __slots__ = ()
    __str__ = __len__ = __iter__ = __bool__ = __contains__ = Undefined._fail
    __eq__ = __ne__ = __hash__ = Undefined._fail


class ChainableUndefined(Undefined):
    """Its attributes and items are itself."""

    __slots__ = ()

    def __html__(self) -> str:
        return str(self)

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) if name.startswith("__") and name.endswith("__") else self

    def __getitem__(self, *args: Any, **kwargs: Any) -> Any:
        return self


class DebugUndefined(Undefined):
    """Prints what was asked for, so that a later render can fill it in."""

    __slots__ = ()

    def __str__(self) -> str:
        if self._undefined_hint:
            return "{{ undefined value printed: %s }}" % self._undefined_hint
        if self._undefined_obj is missing:
            return "{{ %s }}" % self._undefined_name
        return "{{ no such element: %s[%r] }}" % (
            _describe(self._undefined_obj),
            self._undefined_name,
        )


def make_logging_undefined(
    logger: logging.Logger | None = None, base: type[Undefined] = Undefined
) -> type[Undefined]:
    """A subclass that logs a warning when it is printed, looped over or tested, and its errors."""
    log = logger or logging.getLogger(__name__)

    def logged(name: str) -> Any:
        def method(self: Undefined) -> Any:
            log.warning("Template variable warning: %s", self._undefined_message)
            return getattr(base, name)(self)

        return method

    def fail(self: Undefined, *args: Any, **kwargs: Any) -> None:
        log.error("Template variable error: %s", self._undefined_message)
        base._fail_with_undefined_error(self)

    methods = {name: logged(name) for name in ("__str__", "__iter__", "__bool__")}
    return type("LoggingUndefined", (base,), methods | {"_fail_with_undefined_error": fail})


def _with_original(kind: type[Undefined]) -> tuple[type, ...]:
    """The class, and Jinja2's of its name if that is installed."""
    if not importlib.util.find_spec("jinja2"):
        return (kind,)
    return kind, getattr(importlib.import_module("jinja2"), kind.__name__)


# The engine's own undefined values stand for objects of just these classes.
PLAIN_UNDEFINED, STRICT_UNDEFINED = _with_original(Undefined), _with_original(StrictUndefined)


@dataclass
class EvalContext:
    environment: Environment
    autoescape: bool
    volatile: bool = False


class _Variables(dict[str, Any]):
    """A copy of a template's variables. A change would not reach the template, so it is refused."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("a function cannot set a template's variables; return the value instead")

    __setitem__ = __delitem__ = update = setdefault = pop = _refuse  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Context(Mapping[str, Any]):
    """The data and the globals in `parent`, and what the template has set in `vars`."""

    def __init__(
        self,
        environment: Environment,
        parent: Mapping[str, Any],
        vars: Mapping[str, Any],
        name: str | None,
        eval_ctx: EvalContext,
    ) -> None:
        self.environment, self.name, self.eval_ctx = environment, name, eval_ctx
        self.parent, self.vars = _Variables(parent), _Variables(vars)

    def get_all(self) -> dict[str, Any]:
        return {**self.parent, **self.vars}

    def get(self, key: str, default: Any = None) -> Any:
        return self.vars[key] if key in self.vars else self.parent.get(key, default)

    def resolve_or_missing(self, key: str) -> Any:
        return self.get(key, missing)

    def resolve(self, key: str) -> Any:
        return self[key] if key in self else self.environment.undefined(name=key)

    def derived(self, locals: Mapping[str, Any] | None = None) -> Context:
        parent = {**self.parent, **self.vars, **(locals or {})}
        return Context(self.environment, parent, {}, self.name, self.eval_ctx)

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Calls a function, with what it asks for before its arguments."""
        owners = () if is_undefined(function) else (getattr(function, "__call__", None), function)
        for owner in owners:
            if (mark := getattr(owner, "jinja_pass_arg", None)) in MARKS:
                first = (self, self.eval_ctx, self.environment)[MARKS.index(mark)]
                return function(first, *args, **kwargs)
        return function(*args, **kwargs)

    def __getitem__(self, key: str) -> Any:
        return self.vars[key] if key in self.vars else self.parent[key]

    def __contains__(self, key: object) -> bool:
        return key in self.vars or key in self.parent

    def __iter__(self) -> Iterator[str]:
        return iter(self.get_all())

    def __len__(self) -> int:
        return len(self.get_all())

    __eq__, __hash__ = object.__eq__, object.__hash__
