"""Jinja2's `Environment`."""

from __future__ import annotations

import builtins
import copy
import functools
import operator
import types
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from .. import _core
from ..loaders import check_folders_of, check_loader
from ._builtins import BUILTINS, POLICIES
from ._formats import guard_format
from ._rules import HOOK_ARITHMETIC, HOOK_OTHER_CONSTANTS, HOOK_PRINT, Functions, Snapshot
from .exceptions import SecurityError, TemplatesNotFound, TemplateSyntaxError, UndefinedError
from .loaders import BaseLoader, is_not_found
from .meta import Parsed
from .runtime import Undefined
from .templates import Settings, Template, options_of
from .utils import is_undefined, missing, overrides, standard

Globals = Mapping[str, Any] | None

_EXTENSIONS = {"do", "loopcontrols", "ExprStmtExtension", "LoopControlExtension"}
# These work on Jinja2's tokens, nodes or Python code, so an override of one would never run.
_UNSUPPORTED = """compile lex _parse _generate _compile _tokenize code_generator_class context_class
concat handle_exception call_filter call_test _load_template""".split()
_SCOPES = ("f_locals", "f_globals", "f_builtins")
_CHECKED = ("loader", "bytecode_cache", "newline_sequence", "filters", "tests")
_syntax_of = operator.attrgetter(
    *("block_start_string", "block_end_string", "variable_start_string", "variable_end_string"),
    *("comment_start_string", "comment_end_string"),
    *("line_statement_prefix", "line_comment_prefix", "newline_sequence"),
)


def _checked(name: str, value: Any) -> Any:
    if name == "bytecode_cache" and value is not None:
        raise NotImplementedError("Cantrip has no bytecode cache; it compiles in microseconds")
    if name == "newline_sequence" and value not in ("\n", "\r\n", "\r"):
        raise ValueError("newline_sequence must be a line feed, a carriage return, or both")
    if name in ("filters", "tests") and not isinstance(value, Functions):
        return Functions(value)
    return check_loader(value) if name == "loader" and value is not None else value


def _lasting(value: Any) -> Any:
    """A lazy filter's result lasts only for its render, so its items are taken now."""
    return iter(list(value)) if type(value).__name__ == "BorrowedIterator" else value


class Environment:
    """Settings, a loader and your own functions. A template keeps the delimiters, the rules for
    white space and the autoescaping that it was compiled with."""

    sandboxed = overlayed = shared = False
    linked_to: Environment | None = None
    template_class = Template
    # Cantrip's own: see `cantrip.Environment`.
    limits: Mapping[str, int] = {}
    # Beside those that start with an underscore, the attributes that `_guard` is asked about.
    _guarded_names: frozenset[str] = frozenset()
    _is_immutable = False
    _current: Snapshot | None = None

    block_start_string: str
    block_end_string: str
    variable_start_string: str
    variable_end_string: str
    trim_blocks: bool
    lstrip_blocks: bool
    keep_trailing_newline: bool
    optimized: bool
    undefined: type[Undefined]
    finalize: Callable[..., Any] | None
    autoescape: bool | Callable[[str | None], bool]
    loader: Any
    cache_size: int
    auto_reload: bool
    is_async: bool
    globals: dict[str, Any]
    extensions: dict[str, Any]
    cache: dict[str, Template]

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
        settings = dict(locals())
        del settings["self"], settings["enable_async"]
        settings.update(is_async=enable_async, extensions={}, cache={})
        settings["globals"] = dict(BUILTINS["globals"])
        for name in ("loader", "bytecode_cache", "newline_sequence"):
            _checked(name, settings[name])
        for name, value in settings.items():
            object.__setattr__(self, name, value)
        for extension in extensions:
            self.add_extension(extension)
        if type(self).__module__.rpartition(".")[0] != __package__:
            for name in filter(functools.partial(overrides, self), _UNSUPPORTED):
                raise NotImplementedError(f"Cantrip cannot honour an override of {name!r}")

    # These three are made when they are first asked for, so most environments never pay for them.

    @functools.cached_property
    def filters(self) -> dict[str, Any]:
        self._note_change()
        return Functions(BUILTINS["filters"])

    @functools.cached_property
    def tests(self) -> dict[str, Any]:
        self._note_change()
        return Functions(BUILTINS["tests"])

    @functools.cached_property
    def policies(self) -> dict[str, Any]:
        self._note_change()
        return {**POLICIES, "json.dumps_kwargs": dict(POLICIES["json.dumps_kwargs"])}

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, _checked(name, value) if name in _CHECKED else value)
        if name == "loader":
            object.__setattr__(self, "cache", {})
        self._note_change()

    def _note_change(self) -> None:
        if self._current:
            self._current.is_stale = True

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_current": None, "cache": {}}

    def _snapshot(self) -> Snapshot:
        snapshot = self._current
        if snapshot is None or snapshot.is_stale:
            snapshot = vars(self)["_current"] = Snapshot(self)
        return snapshot

    def _settings(self, name: str | None) -> Settings:
        """What a template of this name is compiled with."""
        escapes = self.autoescape(name) if callable(self.autoescape) else self.autoescape
        hooks = 0 if self.finalize is None else HOOK_PRINT
        hooks |= HOOK_OTHER_CONSTANTS if self.optimized else 0
        sandbox: Any = self
        if self.sandboxed and (sandbox.intercepted_binops or sandbox.intercepted_unops):
            hooks |= HOOK_ARITHMETIC
        flags = self.trim_blocks, self.lstrip_blocks, self.keep_trailing_newline, bool(escapes)
        return _syntax_of(self), flags, hooks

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
        for name, value in attributes.items():
            if not hasattr(self, name):
                setattr(self, name, value)

    def overlay(self, **settings: Any) -> Environment:
        """A copy with other settings. It shares the filters, tests, globals and policies."""
        if unknown := settings.keys() - {*vars(self), "enable_async"}:
            raise TypeError(f"there is no setting {min(unknown)!r}")
        shared = {"filters": self.filters, "tests": self.tests, "policies": self.policies}
        other = copy.copy(self)
        for extension in settings.pop("extensions", ()):
            other.add_extension(extension)
        other.is_async = settings.pop("enable_async", self.is_async)
        for name, value in {**shared, **settings, "overlayed": True, "linked_to": self}.items():
            setattr(other, name, value)
        return other

    # ---- Attributes and items ----

    def _guard(self, obj: Any, name: str, value: Any) -> Any:
        """What a template gets for an attribute that may lead to Python's own machinery."""
        is_scope = isinstance(obj, types.FrameType) and name in _SCOPES
        if is_scope or name.startswith("__"):
            raise SecurityError(f"the attribute {name!r} is out of reach")
        return guard_format(self, value)

    @standard
    def getattr(self, obj: Any, attribute: str) -> Any:
        """`obj.attribute` in a template: the attribute, or else the item."""
        value = builtins.getattr(obj, attribute, missing)
        if value is not missing:
            return self._guard(obj, attribute, value)
        try:
            return obj[attribute]
        except (TypeError, LookupError, AttributeError):
            return self.undefined(obj=obj, name=attribute)

    @standard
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

    @standard
    def call_filter(
        self, name: str, value: Any, args: Sequence[Any] = (), kwargs: Globals = None
    ) -> Any:
        return self.compile_expression(f"v | {name}(*a, **k)", False)(
            v=value, a=args or (), k=kwargs or {}
        )

    @standard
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
        origin = self.preprocess(source), None, None
        kind = template_class or self.template_class
        return kind._make(self, None, origin, self.make_globals(globals), self._settings(None))

    def make_globals(self, d: Any) -> Any:
        """A template's own globals, over the environment's. Later changes to either show."""
        return ChainMap({} if d is None else d, self.globals)

    def _load_from(self, loader: Any, name: str, globals: Any) -> Template:
        check_folders_of(loader, name)
        text, filename, is_current = loader.get_source(self, name)
        origin = self.preprocess(text, name, filename), filename, is_current
        return self.template_class._make(self, name, origin, globals, self._settings(name))

    def _load_anew(self, name: str, globals: Globals) -> Template:
        if self.loader is None:
            hint = "; for a template's own text, use from_string" if "{" in name else ""
            raise TypeError(f"this environment has no loader, so it cannot find {name!r}{hint}")
        template: Template
        if isinstance(self.loader, BaseLoader):
            template = self.loader.load(self, name, self.make_globals(globals))
        else:
            template = self._load_from(self.loader, name, self.make_globals(globals))
        if self.cache_size and self.cache is not None:
            self.cache[name] = template
            for oldest in list(self.cache)[:1] if 0 < self.cache_size < len(self.cache) else ():
                self.cache.pop(oldest, None)
        return template

    def get_template(
        self, name: str | Template, parent: str | None = None, globals: Globals = None
    ) -> Template:
        if isinstance(name, Template):
            return name
        if not isinstance(name, str) and is_undefined(name):
            name._fail_with_undefined_error()
        name = name if parent is None else self.join_path(name, parent)
        known = self.cache.get(name) if self.cache else None
        if known is None or (self.auto_reload and not known.is_up_to_date):
            return self._load_anew(name, globals)
        if globals:
            known.globals.update(globals)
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
            template.render(dict(*args, **kwargs), _give=lambda one: values.append(_lasting(one)))
            return None if undefined_to_none and is_undefined(values[0]) else values[0]

        return evaluate

    def parse(self, source: str, name: str | None = None, filename: str | None = None) -> Parsed:
        """Checks the syntax, and gives what `cantrip.jinja.meta` needs."""
        source, (syntax, flags, _) = self.preprocess(source, name, filename), self._settings(name)
        engine, options = self._snapshot().engine(syntax), options_of(flags, 0)
        try:
            found = _core.outline(engine, filename or name or "<template>", source, options)
        except TemplateSyntaxError as error:
            error.name, error.filename, error.source = name, filename, source
            raise
        return Parsed(
            frozenset(found["variables"]) - self.globals.keys(), tuple(found["templates"])
        )

    @standard
    def lex(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("Cantrip makes neither Jinja2's tokens nor Python code")

    compile = compile_templates = lex
