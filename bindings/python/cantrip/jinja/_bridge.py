"""Between an environment and the engine.

The engine does all the work itself, unless the environment changes what an operation means, or a
template may change its data. That template is compiled with hooks, which call back into Python.
"""

from __future__ import annotations

import asyncio
import functools
import inspect
import re
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import _core, errors
from .._values import OPERATORS, UNDEFINED, attribute
from ..loaders import Source, check_folders_of
from . import exceptions
from ._policies import filters_for
from .loaders import is_not_found
from .runtime import Borrowed, Context, EvalContext
from .utils import Markup, first_argument_of, is_undefined

if TYPE_CHECKING:
    from .environment import Environment

# As ct_hook has them.
ACCESS, ARITHMETIC, PRINT, CONTEXT, TEMPLATES, CALLEES = (1 << bit for bit in range(6))
DELIMITERS = [
    *(
        f"{kind}_{end}_string"
        for kind in ("block", "variable", "comment")
        for end in ("start", "end")
    ),
    *("line_statement_prefix", "line_comment_prefix", "newline_sequence"),
]
_JINJA = 1
_CHANGING = (
    r"add|append\w*|clear|discard|extend\w*|insert|pop\w*|remove|reverse|rotate|setdefault|sort"
    r"|\w*update"
)
# A false alarm only makes the template slower.
_NEEDS_PYTHON = re.compile(
    rf"""\.\s*(?:_|(?:{_CHANGING})\s*[(%}}|]|(?:real|imag|encode|bit_length)\b)"""
    rf"""|(?:\[|attr\s*\()\s*["'](?:_|(?:{_CHANGING})["'])"""
)
_ASSERTIONS = re.compile("no (filter|test) is named|twice|inside a loop|underscore|caller")

# What the running coroutine gives a render, to wait for an async function's result.
waiting = threading.local()


class Builtin:
    """One of the engine's own filters, tests or globals, as Python can call it."""

    def __init__(self, kind: str, name: str) -> None:
        self.kind, self.__name__ = kind, name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        from .environment import evaluate

        if self.kind == "globals":
            return evaluate(f"{self.__name__}(*a, **k)", a=args, k=kwargs)
        if self.kind == "tests":
            return evaluate(
                "[v] | select(n, *a) | list != []", v=args[0], n=self.__name__, a=args[1:]
            )
        return evaluate(f"v | {self.__name__}(*a, **k)", v=args[0], a=args[1:], k=kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _builtin, (self.kind, self.__name__)


def _builtin(kind: str, name: str) -> Builtin:
    return builtins()[kind][name]


@functools.cache
def builtins() -> dict[str, dict[str, Builtin]]:
    kinds = ["filters", "tests", "globals", "globals"]
    found: dict[str, dict[str, Builtin]] = {kind: {} for kind in kinds}
    for kind, name in _core.list_intrinsics(_core.new_engine((), [], None, {})):
        if kind < len(kinds):
            found[kinds[kind]][name] = Builtin(kinds[kind], name)
    return found


class Own:
    """A filter or a test, which the sandbox need not ask about."""

    def __init__(self, function: Any) -> None:
        self.function, self.is_plain = function, first_argument_of(function) is None


def _removed(kind: str, name: str) -> Callable[..., None]:
    def refuse(*args: Any, **kwargs: Any) -> None:
        raise exceptions.TemplateRuntimeError(f"{name!r} was removed from the {kind}")

    return refuse


def overrides(environment: Environment, *names: str) -> bool:
    methods = (getattr(environment, name, None) for name in names)
    return any(
        method and not getattr(method, "__module__", "").startswith(__package__)
        for method in methods
    )


def _is_standard(undefined: type, name: str) -> bool:
    return undefined.__name__ == name and undefined.__module__ in (
        "jinja2.runtime",
        f"{__package__}.runtime",
    )


class Bridge:
    """An environment as it was at one moment. It keeps alive all that the library borrows."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.sources: dict[str, Source] = {}
        self.last_missing = threading.local()
        self.is_strict = _is_standard(environment.undefined, "StrictUndefined")
        self.rows = tuple(self._rows())
        self.hooks = self._hooks()
        self.syntax = tuple(getattr(environment, name) for name in DELIMITERS)
        self.find = self._find
        self.handle = _core.new_engine(self.rows, self.find, None, dict(environment.limits))
        _core.set_bridge(self.handle, self, self.syntax)

    def _rows(self) -> list[tuple[int, str, Any]]:
        environment, rows = self.environment, []
        for role, (kind, own) in enumerate(builtins().items()):
            given = getattr(environment, kind)
            added = {name: value for name, value in given.items() if own.get(name) is not value}
            added |= {
                name: UNDEFINED if role == 2 else _removed(kind, name)
                for name in own.keys() - given.keys()
            }
            added = filters_for(environment.policies, own) | added if kind == "filters" else added
            rows += [
                (role, name, value if role == 2 else Own(value)) for name, value in added.items()
            ]
        hooks = {
            "$attribute": environment.getattr,
            "$item": environment.getitem,
            "$operator": self._operate,
            "$print": environment.finalize,
            "$template": self._name_template,
        }
        return rows + [(0, name, Own(hook)) for name, hook in hooks.items()]

    def _hooks(self) -> int:
        environment = self.environment
        is_plain = self.is_strict or _is_standard(environment.undefined, "Undefined")
        guards = (
            "getattr",
            "getitem",
            "is_safe_attribute",
            "unsafe_undefined",
            "is_safe_callable",
            "call",
        )
        functions = (
            getattr(value, "function", value) for _, name, value in self.rows if name != "$operator"
        )
        intercepts = getattr(environment, "intercepted_binops", ()) or getattr(
            environment, "intercepted_unops", ()
        )
        return (
            ACCESS * (not is_plain or overrides(environment, *guards))
            | ARITHMETIC * bool(intercepts)
            | PRINT * (environment.finalize is not None)
            | CONTEXT * any(first_argument_of(function) == "context" for function in functions)
            | TEMPLATES * overrides(environment, "join_path")
        )

    def options(self, name: str | None, source: str) -> _core.Options:
        environment = self.environment
        escapes = (
            environment.autoescape(name)
            if callable(environment.autoescape)
            else environment.autoescape
        )
        flags = (
            environment.trim_blocks,
            environment.lstrip_blocks,
            environment.keep_trailing_newline,
        )
        hooks = self.hooks | CALLEES | ACCESS * bool(_NEEDS_PYTHON.search(source))
        return _JINJA, 0, self.is_strict, *flags, bool(escapes), hooks

    # ---- Templates ----

    def source_of(self, name: str) -> Source:
        environment, known = self.environment, self.sources.get(name)
        if (
            known
            and environment.cache_size
            and not (environment.auto_reload and known[2] and not known[2]())
        ):
            return known
        if environment.loader is None:
            raise TypeError("this environment has no loader")
        check_folders_of(environment.loader, name)
        text, filename, is_current = environment.loader.get_source(environment, name)
        source = self.sources[name] = (
            environment.preprocess(text, name, filename),
            filename,
            is_current,
        )
        return source

    def _find(self, name: str) -> tuple[str, str, _core.Options] | None:
        if given := self.environment._unnamed.get(name):
            return given._origin[0], given._label, self.options(given.name, given._origin[0])
        try:
            text, filename, _ = self.source_of(name)
        except LookupError as error:
            if not is_not_found(error):
                raise
            self.last_missing.name = name
            return None
        return text, str(filename or name), self.options(name, text)

    # ---- Hooks ----

    def _name_of(self, label: str) -> str | None:
        return next(
            (name for name, source in self.sources.items() if str(source[1] or name) == label), None
        )

    def _name_template(self, name: Any, label: str) -> Any:
        if isinstance(name, (list, tuple)):
            return [self._name_template(one, label) for one in name]
        parent = self._name_of(label)
        return (
            self.environment.join_path(name, parent) if isinstance(name, str) and parent else name
        )

    def _operate(self, context: Context, left: Any, sign: str, *right: Any) -> Any:
        sandbox: Any = self.environment
        if sign in (sandbox.intercepted_binops if right else sandbox.intercepted_unops):
            return (sandbox.call_binop if right else sandbox.call_unop)(context, sign, left, *right)
        return OPERATORS[sign if right else {"+": "pos", "-": "neg"}[sign]](left, *right)

    setattr(_operate, "jinja_pass_arg", "context")

    # ---- What the extension calls ----

    def call(
        self,
        function: Any,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        frame: list[Any],
        escapes: bool,
    ) -> Any:
        environment = self.environment
        is_own = type(function) is Own
        if is_own and function.is_plain:
            result = function.function(*args, **kwargs)
        else:
            template, data, assigned = frame
            assigned = {name: value for name, value in assigned.items() if not is_undefined(value)}
            context = Context(
                environment,
                environment.globals | data,
                assigned,
                template.name,
                EvalContext(environment, escapes),
            )
            if is_own or not environment.sandboxed:
                result = context.call(function.function if is_own else function, *args, **kwargs)
            else:
                result = getattr(environment, "call")(context, function, *args, **kwargs)
        if environment.is_async and inspect.isawaitable(result):
            wait_for: Any = getattr(waiting, "wait_for", asyncio.run)
            return wait_for(result)
        return result

    def attribute(self, owner: object, name: str) -> object:
        if is_undefined(owner):
            return self.environment.getattr(owner, name)
        found = attribute(owner, name)
        return found if found is UNDEFINED else self.environment._guard(owner, name, found)

    def undefined(self, name: str) -> object:
        if " " in name:
            return self.environment.undefined(hint=name)
        return self.environment.undefined(name=name or None)

    borrow, markup = Borrowed, Markup
    first_argument_of = staticmethod(first_argument_of)

    def error(
        self, kind: int, message: bytes, name: bytes, line: int, column: int, report: bytes
    ) -> Exception:
        error = errors.make_error(kind, message, name, line, column, report)
        if not isinstance(error, errors.TemplateError):
            return error
        made = self._translate(error)
        made.__cause__ = error
        return made

    def _translate(self, error: errors.TemplateError) -> Exception:
        message = error.message
        if isinstance(error, errors.TemplateSyntaxError):
            is_assertion = _ASSERTIONS.search(message)
            kind = (
                exceptions.TemplateAssertionError
                if is_assertion
                else exceptions.TemplateSyntaxError
            )
            name = self._name_of(error.name)
            made = kind(message, error.line, name, name and self.sources[name][1])
            made.report, made.source = str(error), name and self.sources[name][0]
            return made
        if isinstance(error, errors.TemplateNotFound):
            if message.startswith("none of"):
                return exceptions.TemplatesNotFound(re.findall("'(.*?)'", message), message)
            return exceptions.TemplateNotFound(getattr(self.last_missing, "name", None))
        if isinstance(error, errors.UndefinedError):
            return exceptions.UndefinedError(message)
        if isinstance(error, errors.LimitError):
            return exceptions.TemplateRuntimeError(message)
        return (exceptions.DivisionError if "by zero" in message else exceptions.OperationError)(
            message
        )
