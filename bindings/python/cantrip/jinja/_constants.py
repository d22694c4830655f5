"""What Jinja2 makes of a constant expression, which it works out while it compiles.

constants.c calls these by name.
"""

from __future__ import annotations

import inspect
from typing import Any

from ._builtins import BUILTINS
from ._filters import soft_text
from .utils import MARKS, Markup, escape

_CONTEXT, _EVAL_CONTEXT, _ENVIRONMENT = MARKS
# Jinja2's own filters that take the context, and those that wait in an async environment.
_TAKE_CONTEXT = frozenset("map random reject rejectattr select selectattr".split())
_WAIT = frozenset("first groupby join list slice sum unique".split())


def runs_while_compiling(environment: Any, kind: str, name: str) -> bool:
    """Whether a filter, a test or an operator gives a constant when its operands are constants."""
    if kind == "operator":
        return name not in environment.intercepted_binops
    if kind == "sign":
        return name not in environment.intercepted_unops
    function = (environment.filters if kind == "filter" else environment.tests)[name]
    if function is BUILTINS["filters"].get(name):
        return name not in _TAKE_CONTEXT and not (environment.is_async and name in _WAIT)
    if environment.is_async and inspect.iscoroutinefunction(function):
        return False
    return getattr(function, "jinja_pass_arg", None) is not _CONTEXT


def print_constant(environment: Any, value: Any, escapes: bool) -> Markup | None:
    """It is escaped before `finalize`, and not after. None if it prints as data does."""
    finalize: Any = environment.finalize or str
    mark = getattr(finalize, "jinja_pass_arg", None)
    if mark in (_CONTEXT, _EVAL_CONTEXT):
        return None
    first = (environment,) if mark is _ENVIRONMENT else ()
    try:
        return Markup(str(finalize(*first, escape(value) if escapes else value)))
    except Exception:  # Jinja2 then leaves the expression to the render
        return None


def join_as_text(environment: Any, operands: list[Any]) -> str:
    return "".join(map(str, operands))


def join_as_markup(environment: Any, operands: list[Any]) -> str:
    texts = list(map(soft_text, operands))
    is_any_safe = any(hasattr(text, "__html__") for text in texts)
    return (Markup() if is_any_safe else "").join(texts)
