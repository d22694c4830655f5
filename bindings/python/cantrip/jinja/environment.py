"""Jinja2's `Environment`."""

from __future__ import annotations

import builtins
import copy
import functools
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from .. import _core
from . import _bridge, _policies
from ._formats import guarded_format
from .exceptions import SecurityError, TemplatesNotFound, UndefinedError
from .loaders import is_not_found
from .meta import Parsed
from .runtime import Undefined
from .templates import Template
from .utils import is_undefined, missing

Globals = Mapping[str, Any] | None

_EXTENSIONS = {"do", "loopcontrols", "ExprStmtExtension", "LoopControlExtension"}
# These work on Jinja2's tokens, nodes or Python code, so an override of one would never run.
_UNSUPPORTED = """compile lex _parse _generate _compile _tokenize code_generator_class context_class
concat handle_exception call_filter call_test _load_template""".split()


class _Watched(dict[str, Any]):
    """A dict whose changes reach the templates that exist already."""

    def __init__(self, items: Mapping[str, Any], environment: Environment) -> None:
        super().__init__(items)
        self.environment = environment

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _watching(name: str) -> Callable[..., Any]:
    def change(self: _Watched, /, *args: Any, **kwargs: Any) -> Any:
        result = getattr(dict, name)(self, *args, **kwargs)
        self.environment._current = None
        return result

    return change


for _name in "__setitem__ __delitem__ __ior__ clear pop popitem setdefault update".split():
    setattr(_Watched, _name, _watching(_name))


class Environment:
    """Settings, a loader and your own functions. A setting may be changed at any time."""

    sandboxed = overlayed = shared = False
    linked_to: Environment | None = None
    template_class = Template
    # Cantrip's own: see `cantrip.Environment`.
    limits: Mapping[str, int] = {}

    block_start_string: str
    block_end_string: str
    variable_start_string: str
    variable_end_string: str
    trim_blocks: bool
    lstrip_blocks: bool
    keep_trailing_newline: bool
    undefined: type[Undefined]
    finalize: Callable[..., Any] | None
    autoescape: bool | Callable[[str | None], bool]
    loader: Any
    cache_size: int
    auto_reload: bool
    _current: _bridge.Bridge | None

    def __init__(
        self,
        block_start_string: str = "{%",
        block_end_string: str = "%}",
        variable_start_string: str = "{{",
        variable_end_string: str = "}}",
        comment_start_string: str = "{#",
        comment_end_string: str = "#}",
        line_statement_prefix: str | None = None,
        line_comment_prefix: str | None = None,
        trim_blocks: bool = False,
        lstrip_blocks: bool = False,
        newline_sequence: str = "\n",
        keep_trailing_newline: bool = False,
        extensions: Sequence[Any] = (),
        optimized: bool = True,
        undefined: type[Undefined] = Undefined,
        finalize: Callable[..., Any] | None = None,
        autoescape: bool | Callable[[str | None], bool] = False,
        loader: Any = None,
        cache_size: int = 400,
        auto_reload: bool = True,
        bytecode_cache: Any = None,
        enable_async: bool = False,
    ) -> None:
        settings = {name: value for name, value in locals().items() if name != "self"}
        self.extensions: dict[str, Any] = {}
        self.is_async = False
        self._unnamed: weakref.WeakValueDictionary[str, Template] = weakref.WeakValueDictionary()
        self._templates: dict[str, Template] = {}
        own: dict[str, Any] = _bridge.builtins()
        self.filters: dict[str, Any] = own["filters"]
        self.tests: dict[str, Any] = own["tests"]
        self.globals: dict[str, Any] = own["globals"]
        self.policies = _policies.DEFAULTS
        self._configure(settings)
        if overridden := [name for name in _UNSUPPORTED if _bridge.overrides(self, name)]:
            raise NotImplementedError(f"Cantrip cannot honour an override of {overridden[0]!r}")

    def _configure(self, settings: dict[str, Any]) -> None:
        for extension in settings.pop("extensions", ()):
            self.add_extension(extension)
        self.is_async = settings.pop("enable_async", self.is_async)
        for name, value in settings.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "bytecode_cache" and value is not None:
            raise NotImplementedError("Cantrip has no bytecode cache; it compiles in microseconds")
        if name == "newline_sequence" and value not in ("\n", "\r\n", "\r"):
            raise ValueError("newline_sequence must be a line feed, a carriage return, or both")
        if name == "policies":
            value = {
                key: _Watched(one, self) if isinstance(one, dict) else one
                for key, one in value.items()
            }
        is_watched = name in ("filters", "tests", "globals", "policies")
        object.__setattr__(self, name, _Watched(value, self) if is_watched else value)
        if name != "_current":
            object.__setattr__(self, "_current", None)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("_current", "_unnamed", "_templates")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._unnamed, self._templates = weakref.WeakValueDictionary(), {}
        for name, value in state.items():
            setattr(self, name, value)

    def _bridge(self) -> _bridge.Bridge:
        bridge = self._current
        if bridge is None:
            bridge = self._current = _bridge.Bridge(self)
        return bridge

    def add_extension(self, extension: Any) -> None:
        """`do`, `break` and `continue` always work, so only their extensions are accepted."""
        name = (
            extension
            if isinstance(extension, str)
            else f"{extension.__module__}.{extension.__name__}"
        )
        if name.removeprefix("jinja2.ext.") not in _EXTENSIONS:
            raise NotImplementedError(f"Cantrip cannot run the extension {name}")
        self.extensions = self.extensions | {name: extension}

    def extend(self, **attributes: Any) -> None:
        self._configure(
            {name: value for name, value in attributes.items() if not hasattr(self, name)}
        )

    def overlay(self, **settings: Any) -> Environment:
        """A copy with other settings. It starts with the same filters, tests and globals."""
        if unknown := settings.keys() - {*vars(self), "enable_async"}:
            raise TypeError(f"there is no setting {min(unknown)!r}")
        other = copy.copy(self)
        other._configure(settings | {"overlayed": True, "linked_to": self})
        return other

    # ---- Attributes and items ----

    def _guard(self, obj: Any, name: str, value: Any) -> Any:
        """Python's own `format` would follow `{0.__class__}`, so the engine's takes its place."""
        if name.startswith("__"):
            return self.undefined(
                f"the attribute {name!r} is out of reach", obj, name, SecurityError
            )
        if name in ("format", "format_map") and (isinstance(obj, str) or obj is str):
            return guarded_format(self, obj, name)
        return value

    def getattr(self, obj: Any, attribute: str) -> Any:
        """`obj.attribute` in a template: the attribute, or else the item."""
        value = builtins.getattr(obj, attribute, missing)
        if value is not missing:
            return self._guard(obj, attribute, value)
        try:
            return obj[attribute]
        except (TypeError, LookupError, AttributeError):
            return self.undefined(obj=obj, name=attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """`obj[argument]` in a template: the item, or else the attribute."""
        try:
            return obj[argument]
        except (TypeError, LookupError, AttributeError):
            value = (
                builtins.getattr(obj, argument, missing) if isinstance(argument, str) else missing
            )
        return (
            self.undefined(obj=obj, name=argument)
            if value is missing
            else self._guard(obj, argument, value)
        )

    def call_filter(
        self, name: str, value: Any, args: Sequence[Any] = (), kwargs: Globals = None
    ) -> Any:
        return self.compile_expression(f"v | {name}(*a, **k)", False)(
            v=value, a=args or (), k=kwargs or {}
        )

    def call_test(
        self, name: str, value: Any, args: Sequence[Any] = (), kwargs: Globals = None
    ) -> Any:
        return self.compile_expression(f"v is {name}(*a, **k)")(
            v=value, a=args or (), k=kwargs or {}
        )

    # ---- Templates ----

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        """For a subclass to change each source before it is compiled."""
        return source

    def join_path(self, template: str, parent: str) -> str:
        """For a subclass to make a name relative to the template that asks for it."""
        return template

    def from_string(
        self, source: str, globals: Globals = None, template_class: type[Template] | None = None
    ) -> Template:
        if not isinstance(source, str):
            raise TypeError(f"a template's source must be str, not {type(source).__name__}")
        return (template_class or self.template_class)._make(
            self, None, (self.preprocess(source), None, None), globals
        )

    def get_template(
        self, name: str | Template, parent: str | None = None, globals: Globals = None
    ) -> Template:
        if isinstance(name, Template):
            return name
        if is_undefined(name):
            builtins.getattr(name, "_fail_with_undefined_error")()
        name = name if parent is None else self.join_path(name, parent)
        source, known = self._bridge().source_of(name), self._templates.get(name)
        if known is None or known._origin is not source:
            known = self._templates[name] = self.template_class._make(self, name, source, None)
        if globals:
            known.globals.update(globals)
            known._load()
        return known

    def select_template(
        self, names: Iterable[str | Template], parent: str | None = None, globals: Globals = None
    ) -> Template:
        if is_undefined(names):
            builtins.getattr(names, "_fail_with_undefined_error")()
        for name in (names := list(names)):
            try:
                return self.get_template(name, parent, globals)
            except (LookupError, UndefinedError) as error:
                if isinstance(error, LookupError) and not is_not_found(error):
                    raise
        raise TemplatesNotFound(names)

    def get_or_select_template(
        self, template_name_or_list: Any, parent: str | None = None, globals: Globals = None
    ) -> Template:
        is_one = isinstance(template_name_or_list, (str, Template)) or is_undefined(
            template_name_or_list
        )
        return (self.get_template if is_one else self.select_template)(
            template_name_or_list, parent, globals
        )

    def list_templates(
        self,
        extensions: Collection[str] | None = None,
        filter_func: Callable[[str], bool] | None = None,
    ) -> list[str]:
        if extensions is not None and filter_func is not None:
            raise TypeError("give either extensions or filter_func")
        names: list[str] = self.loader.list_templates()
        if extensions is not None:
            return [name for name in names if "." in name and name.rpartition(".")[2] in extensions]
        return list(filter(filter_func, names))

    def _statement(self, text: str) -> str:
        return f"{self.block_start_string} {text} {self.block_end_string}"

    def compile_expression(self, source: str, undefined_to_none: bool = True) -> Callable[..., Any]:
        """A function from variables, given as for `render`, to the expression's value."""
        # Alone in a list, the source cannot close the statement and start another.
        self.parse(self._statement(f"do [{source}]"))
        template = self.from_string(self._statement(f"do _give(({source}))"))

        def evaluate(*args: Any, **kwargs: Any) -> Any:
            values: list[Any] = []
            template.render(dict(*args, **kwargs), _give=values.append)
            return None if undefined_to_none and is_undefined(values[0]) else values[0]

        return evaluate

    def parse(self, source: str, name: str | None = None, filename: str | None = None) -> Parsed:
        """Checks the syntax, and gives what `cantrip.jinja.meta` needs."""
        bridge, source = self._bridge(), self.preprocess(source, name, filename)
        found = _core.outline(
            bridge.handle, filename or name or "<template>", source, bridge.options(name, "")
        )
        return Parsed(
            frozenset(found["variables"]) - self.globals.keys(), tuple(found["templates"])
        )

    def lex(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("Cantrip makes neither Jinja2's tokens nor Python code")

    compile = compile_templates = lex


@functools.lru_cache(maxsize=256)
def _expression(source: str) -> Callable[..., Any]:
    return Environment().compile_expression(source, undefined_to_none=False)


def evaluate(source: str, /, **variables: Any) -> Any:
    """An expression's value with the engine's own filters and methods."""
    return _expression(source)(variables)
