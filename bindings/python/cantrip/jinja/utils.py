"""Decorators and small helpers."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from .._values import Markup
else:
    try:
        from markupsafe import Markup
    except ImportError:
        from .._values import Markup

__all__ = [
    "Markup",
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


def _passing(kind: str) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        setattr(function, "jinja_pass_arg", kind)
        return function

    return mark


pass_context = _passing("context")
pass_eval_context = _passing("eval_context")
pass_environment = _passing("environment")


def first_argument_of(function: object) -> str | None:
    """Which of the three a function asks for. Jinja2's own decorators serve as well."""
    for owner in (function, getattr(type(function), "__call__", None)):
        kind = getattr(owner, "jinja_pass_arg", None)
        name = getattr(kind, "name", kind)
        if isinstance(name, str) and name in ("context", "eval_context", "environment"):
            return name
    return None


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
        return has_one_of(name, enabled_extensions) or (
            default and not has_one_of(name, disabled_extensions)
        )

    return escapes
