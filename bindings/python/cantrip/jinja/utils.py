"""Decorators and small helpers."""

import importlib.util
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from ._own_markup import Markup, escape
else:
    try:
        from markupsafe import Markup, escape
    except ImportError:
        from ._own_markup import Markup, escape

__all__ = [
    "Markup",
    "escape",
    "is_undefined",
    "missing",
    "pass_context",
    "pass_environment",
    "pass_eval_context",
    "select_autoescape",
]

Function = TypeVar("Function", bound=Callable[..., Any])


class _Missing:
    def __repr__(self) -> str:
        return "missing"

    def __reduce__(self) -> str:
        return "missing"


missing: Any = _Missing()


def _marks() -> tuple[object, ...]:
    """Where Jinja2 is installed, either library understands the other's decorators."""
    kinds = ("context", "eval_context", "environment")
    if not importlib.util.find_spec("jinja2"):
        return kinds
    jinja2 = importlib.import_module("jinja2")
    return tuple(getattr(jinja2, f"pass_{kind}")(lambda: None).jinja_pass_arg for kind in kinds)


def _passing(mark: object) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        setattr(function, "jinja_pass_arg", mark)
        return function

    return decorate


MARKS = _marks()
pass_context = _passing(MARKS[0])
pass_eval_context = _passing(MARKS[1])
pass_environment = _passing(MARKS[2])

_standard: set[object] = set()


def standard(method: Function) -> Function:
    """Marks a method whose work the extension does itself, unless it is overridden."""
    _standard.add(method)
    return method


def overrides(environment: object, *names: str) -> bool:
    for name in names:
        method = getattr(environment, name, None)
        if method is not None and getattr(method, "__func__", None) not in _standard:
            return True
    return False


def is_undefined(obj: object) -> bool:
    return hasattr(type(obj), "_fail_with_undefined_error")


def select_autoescape(
    enabled_extensions: Collection[str] = ("html", "htm", "xml"),
    disabled_extensions: Collection[str] = (),
    default_for_string: bool = True,
    default: bool = False,
) -> Callable[[str | None], bool]:
    """An `autoescape` that goes by the ending of a template's name."""

    def has_one_of(name: str, extensions: Collection[str]) -> bool:
        return name.lower().endswith(tuple("." + one.lstrip(".").lower() for one in extensions))

    def escapes(name: str | None) -> bool:
        if name is None:
            return default_for_string
        if has_one_of(name, enabled_extensions):
            return True
        return False if has_one_of(name, disabled_extensions) else default

    return escapes
