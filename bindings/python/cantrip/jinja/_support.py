"""All that the extension takes from this package: see Support in jinja.h."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Mapping
from numbers import Number
from typing import Any, NamedTuple

from .. import _core, errors
from .._values import OPERATORS
from . import _causes, _constants, _filters, exceptions
from ._builtins import BUILTINS, POLICIES
from ._filters import dict_of_items
from ._rules import Rules
from ._waiting import current_user, resolved, wait_for, wait_through
from .loaders import is_not_found
from .runtime import PLAIN_UNDEFINED, Context, Undefined
from .utils import MARKS, Markup, escape, pass_context

__all__ = [
    "MARKS",
    "POLICIES",
    "Mapping",
    "Markup",
    "Number",
    "Undefined",
    "_causes",
    "_constants",
    "_filters",
    "current_user",
    "dict_of_items",
    "escape",
    "resolved",
    "wait_for",
    "wait_through",
]

# Jinja2 wraps words with textwrap, which changed in patch releases of Python 3.13 and 3.14.
TRIMS_FULL_LINES = textwrap.wrap("a bbb", 2)[0] == "a"
UNDEFINED_TYPES = PLAIN_UNDEFINED
# In the order of `builtin_name` in calls.c.
FUNCTIONS = tuple(
    BUILTINS["globals"][name] for name in "range dict namespace cycler joiner lipsum".split()
)
DICT_NAMES = frozenset(dir(dict))
_OTHER_NATIVES: list[object] = [Markup, int, float, list, tuple, range, None, {0: 0}.keys()]
OTHER_NAMES = frozenset(name for native in _OTHER_NATIVES for name in dir(native))
_ONE_TEMPLATE, _FIRST_TEMPLATE, _FIRST_TEMPLATE_OR_NONE = range(3)  # as ct_wanted has them
_ASSERTIONS = re.compile("no (filter|test) is named|twice|inside a loop|underscore|caller")


# ---- The engine's values as Python's ----


class _GroupTuple(NamedTuple):
    """An item of what `groupby` gives. It prints as a plain tuple."""

    grouper: Any
    list: Any

    def __repr__(self) -> str:
        return tuple.__repr__(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return make_group, (tuple(self),)


_GroupTuple.__module__ = "jinja2.filters"  # which `DebugUndefined` prints


def make_group(pair: tuple[Any, Any]) -> _GroupTuple:
    return _GroupTuple(*pair)


def make_context(
    root: Rules,
    rules: Rules,
    data: dict[str, Any] | None,
    given: dict[str, Any],
    assigned: dict[str, Any],
    escapes: bool,
) -> Context:
    parent: dict[str, Any] = {}
    for mapping in (*reversed(rules.globals), *reversed(root.globals), data or {}, given):
        parent.update(mapping)
    return Context(rules.environment, parent, assigned, rules.name, rules.eval_contexts[escapes])


# ---- What an environment decides ----


def attribute_alone(environment: Any, owner: object, name: str) -> object:
    if hasattr(owner, name):
        return environment.getattr(owner, name)
    return environment.undefined(obj=owner, name=name)


@pass_context
def intercept(context: Context, left: Any, sign: str, *right: Any) -> Any:
    sandbox: Any = context.environment
    if right and sign in sandbox.intercepted_binops:
        return sandbox.call_binop(context, sign, left, *right)
    if right:
        return OPERATORS[sign](left, *right)
    if sign in sandbox.intercepted_unops:
        return sandbox.call_unop(context, sign, left)
    return -left if sign == "-" else +left


def find_template(asker: Rules, name: Any, wanted: int) -> object:
    """The `_loaded` of what a template includes, imports or extends; None to do without."""
    environment = asker.environment
    try:
        if wanted == _ONE_TEMPLATE or isinstance(name, str):
            template = environment.get_template(name, asker.name)
        else:
            template = environment.get_or_select_template(name, asker.name)
    except LookupError as error:
        if wanted == _FIRST_TEMPLATE_OR_NONE and is_not_found(error):
            return None
        raise
    loaded = template._loaded
    if loaded[2].traits != asker.traits or loaded[2].undefined is not asker.undefined:
        raise exceptions.TemplateRuntimeError(
            f"{template!r} is from an environment with another sandbox, Undefined or enable_async"
        )
    return loaded


# ---- Errors ----


def make_error(*fields: Any) -> Exception:
    """Jinja2's exception for the fields of a `ct_error`. Its cause has the place and a caret."""
    error = errors.make_error(*fields)
    if not isinstance(error, errors.TemplateError):
        return error
    made = _translate(error)
    made.__cause__ = error
    return made


def _translate(error: errors.TemplateError) -> Exception:
    message = error.message
    if isinstance(error, errors.TemplateSyntaxError):
        if _ASSERTIONS.search(message):
            return exceptions.TemplateAssertionError(message, error.line)
        return exceptions.TemplateSyntaxError(message, error.line)
    if isinstance(error, errors.UndefinedError):
        return exceptions.UndefinedError(message)
    if isinstance(error, errors.LimitError):
        return exceptions.TemplateRuntimeError(message)
    if "by zero" in message:
        return exceptions.DivisionError(message)
    return exceptions.OperationError(message)


_core.set_support(sys.modules[__name__])
